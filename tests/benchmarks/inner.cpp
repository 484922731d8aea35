#include "machine/detect/detect.h"
#include "monitor/monitor_tab.h"
#include "os/native.h"
#include "simulated_server.h"
#include "style/theme.h"
#include "window/main_window.h"

#include <QApplication>
#include <benchmark/benchmark.h>
#include <malloc.h>

namespace turboscope {
namespace {

/// The simulator's own work is in this figure too, and grows in the same way.
void sample(benchmark::State& state) {
    Server server(state.range(0), [](const Update&) {});
    while (state.KeepRunning()) {
        server.run(1);
    }
}

/// In use a second passes between samples, and leaves none of them in the core's cache. In the loop above, a small
/// machine's counters stay there and a large one's do not.
void coldSample(benchmark::State& state) {
    constexpr std::size_t cacheLineBytes = 64;
    Server server(state.range(0), [](const Update&) {});
    std::vector<char> otherWork(std::size_t{16} << 20U);
    while (state.KeepRunning()) {
        state.PauseTiming();
        for (std::size_t i = 0; i < otherWork.size(); i += cacheLineBytes) {
            benchmark::DoNotOptimize(++otherWork[i]);
        }
        state.ResumeTiming();
        server.run(1);
    }
}

/// One look at all of this machine's programs, after a rest, and with a new process id to find each time.
void programScan(benchmark::State& state) {
    ProgramFollower follower(*nativeOs(), {});
    while (state.KeepRunning()) {
        state.PauseTiming();
        std::jthread([] { QThread::msleep(50); }).join();
        state.ResumeTiming();
        benchmark::DoNotOptimize(follower.take({}, {}));
    }
}

/// The Monitor shows the present only of a feed that is live.
struct PresentFeed : Feed {
    [[nodiscard]] bool isLive() const override { return true; }
};

void frame(benchmark::State& state) {
    PresentFeed feed;
    Server server(state.range(0), [&](const Update& update) { feed.push(update); });
    server.monitor.followPrograms(ProgramFocus());
    server.run(History::liveCapacity + 10);
    ViewState view;
    MonitorTab tab({feed, view});
    tab.resize(1280, 620);
    tab.show();
    const auto draw = [&] {
        feed.publish();
        view.setExtent(feed.timeline().history.extent());
        tab.display();
        QApplication::sendPostedEvents(&tab);
        tab.repaint();
    };
    QApplication::processEvents();
    draw();
    while (state.KeepRunning()) {
        state.PauseTiming();
        server.run(1);
        state.ResumeTiming();
        draw();
    }
}

/// The peak of the last half hour, because thinning makes the figure a sawtooth.
void historyMemory(benchmark::State& state) {
    constexpr int lastMinutes = 30;
    while (state.KeepRunning()) {
        Timeline timeline;
        Server server(64, [&](const Update& update) { timeline.apply(update); });
        const auto startBytes = static_cast<double>(mallinfo2().uordblks);
        server.run(3600 * state.range(0) - 60 * lastMinutes);
        double peakBytes = 0;
        for (int second = 0; second < 60 * lastMinutes; ++second) {
            server.run(1);
            peakBytes = std::max(peakBytes, static_cast<double>(mallinfo2().uordblks) - startBytes);
        }
        state.counters["peak_mib"] = peakBytes / (1U << 20U);
    }
}

/// The whole Monitor over a usual day of the desktop demo, in each of its spans. The figures are the peaks of the
/// second hour, when the history has filled, and of the last.
void dayMemory(benchmark::State& state) {
    constexpr int hours = 24;
    constexpr int secondsInFrame = 10;
    constexpr std::array spans{liveSpanS, liveSpanS, liveSpanS, liveSpanS, hourSpanS, daySpanS};
    PresentFeed feed;
    Simulator os("desktop", Simulator::Clock::Fake);
    Monitor monitor(os, {}, 1, true, [&](const Update& update) { feed.push(update); });
    monitor.followPrograms(ProgramFocus());
    ViewState view;
    const auto startBytes = static_cast<double>(mallinfo2().uordblks);
    MonitorTab tab({feed, view});
    tab.resize(1366, 720);
    tab.show();
    while (state.KeepRunning()) {
        for (int second = 1; second <= 3600 * hours; ++second) {
            os.sleep(1);
            monitor.tick();
            if (second % secondsInFrame == 0) {
                feed.publish();
                view.setExtent(feed.timeline().history.extent());
            }
            if (second % 120 == 0) {
                view.showLatest(spans.at(second / 120 % spans.size()));
                QApplication::processEvents();
                double& peakMib = state.counters[fmt::format("hour_{}_mib", (second - 1) / 3600 + 1)].value;
                peakMib = std::max(peakMib, (static_cast<double>(mallinfo2().uordblks) - startBytes) / (1U << 20U));
            }
        }
    }
}

std::unique_ptr<MainWindow> demoWindow(const std::string& model, double intervalS) {
    auto window = std::make_unique<MainWindow>(std::make_unique<Session>(MachineChoice{.demo = model}),
                                               WindowOptions{intervalS, false});
    window->show();
    return window;
}

/// How long a key could have to wait, with 512 simulated CPUs at 20 samples a second and every real CPU loaded.
void longestStall(benchmark::State& state) {
    const Machine real = detectMachine(*nativeOs());
    const auto load = startLoad(*nativeOs(), real, {.workload = "integer", .cpus = real.usable()});
    const auto window = demoWindow("server:512", shortestIntervalS);
    QApplication::processEvents();
    qint64 longestMs = 0;
    while (state.KeepRunning()) {
        QThread::msleep(5);
        QElapsedTimer stall;
        stall.start();
        QApplication::processEvents();
        longestMs = std::max(longestMs, stall.elapsed());
    }
    state.counters["stall_ms"] = static_cast<double>(longestMs);
}

/// Cycles loads, knobs and reports. The heap after all cycles is set against that after half, when the history
/// of settings is full.
void soak(benchmark::State& state) {
    const auto window = demoWindow("hybrid", 0.1);
    while (window->feed().timeline().history.all().size() < 10) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    LiveMachine& live = *window->live();
    live.feed.setInterval(longestIntervalS); // Or the growing history would pass for a leak.
    for (benchmark::IterationCount cycle = 1; state.KeepRunning(); ++cycle) {
        live.loads.start({.workload = "vector", .cpus = {0, 8}});
        live.whatIf.set({"turbo", "off"});
        live.whatIf.revert("");
        while (live.whatIf.working()) {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        live.loads.stop(CpuScope::all());
        benchmark::DoNotOptimize(window->reportMaker()({})->image());
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        state.counters[cycle <= state.max_iterations / 2 ? "early_mib" : "late_mib"] =
            static_cast<double>(mallinfo2().uordblks) / (1U << 20U);
    }
}

BENCHMARK(longestStall)->Iterations(1500);
BENCHMARK(soak)->Iterations(220);
BENCHMARK(sample)->Arg(512)->Arg(4096)->Unit(benchmark::kMillisecond)->MinTime(2);
BENCHMARK(coldSample)->Arg(512)->Arg(4096)->Unit(benchmark::kMillisecond)->Iterations(100);
BENCHMARK(frame)->Arg(8)->Arg(512)->Unit(benchmark::kMillisecond)->Iterations(150);
BENCHMARK(programScan)->Unit(benchmark::kMillisecond)->Iterations(20);
BENCHMARK(dayMemory)->Iterations(1);
BENCHMARK(historyMemory)->Arg(1)->Arg(24)->Unit(benchmark::kMillisecond)->Iterations(1);

} // namespace
} // namespace turboscope

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    benchmark::Initialize(&argc, argv);
    const QApplication application(argc, argv);
    turboscope::applyTheme(turboscope::ThemeChoice::Light);
    benchmark::RunSpecifiedBenchmarks();
}
