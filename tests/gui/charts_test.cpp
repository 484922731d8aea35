#include "charts/chart_data.h"
#include "charts/line_charts.h"
#include "samples/format/figure_text.h"
#include "style/theme.h"
#include "support/rig.h"

namespace turboscope {
namespace {

TEST(Charts, TheCeilingIsThatOfTheExplainersActiveCores) {
    struct Case {
        double duty;
        bool heldInC1;
        int activeCores;
    };
    for (const auto [duty, heldInC1, activeCores] :
         {Case{0.1, false, 1}, {0.3, false, 2}, {0.7, false, 2}, {0, true, 2}}) {
        SCOPED_TRACE(duty);
        Rig rig("hybrid");
        rig.load({0});
        rig.load({2}, duty);
        if (heldInC1) {
            rig.changer.set(parseChange("idle-limit=C1E@2-3"));
        }
        const Timeline timeline = rig.watch();
        ChartDataBuilder builder;
        const ChartData& data = builder.build(timeline, timeline.history.extent(), CpuSet{0}, ClockFigure::Busy);
        EXPECT_EQ(explainSpan(timeline, {}).activeCores, activeCores);
        EXPECT_EQ(data.columns.back()->ceilingMhz, timeline.machine->kinds.front().ceilingMhz(activeCores));
    }
}

TEST(Charts, TheCeilingIsTheBaseClockWhileTurboIsOff) {
    Rig rig("hybrid");
    rig.load({0});
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    for (const char* turbo : {"on", "off"}) {
        rig.changer.set({"turbo", turbo});
        monitor.refreshSettings(turbo);
        rig.os.sleep(monitor.secondsUntilDue());
        monitor.tick();
    }
    const auto& kinds = timeline.machine->kinds;
    ChartDataBuilder builder;
    builder.wantLanes(true);
    const ChartData& data = builder.build(timeline, timeline.history.extent(), CpuSet{0}, ClockFigure::Busy);
    EXPECT_EQ(data.columns.front()->ceilingMhz, kinds[0].ceilingMhz(1));
    EXPECT_EQ(data.columns.back()->ceilingMhz, kinds[0].baseMhz);
    EXPECT_THAT(data.groupCeilingsMhz, testing::ElementsAre(kinds[0].baseMhz, kinds[1].baseMhz));
}

TEST(Charts, EveryIdleStateHasAColourOfItsOwn) {
    const Strings names{"busy", "stolen", "POLL", "C1", "C1E", "C2", "C3", "C6", "C7", "C8", "C9", "C10"};
    for (const ThemeChoice choice : {ThemeChoice::Dark, ThemeChoice::Light}) {
        applyTheme(choice);
        for (std::size_t i = 0; i < names.size(); ++i) {
            for (std::size_t k = 0; k < i; ++k) {
                const QColor a = theme().state(names[i], i, names.size());
                const QColor b = theme().state(names[k], k, names.size());
                EXPECT_GT(std::hypot(a.red() - b.red(), a.green() - b.green(), a.blue() - b.blue()), 30)
                    << names[i] << " and " << names[k];
            }
        }
    }
}

TEST(Charts, ShowEveryFigureThatNamesOne) {
    Sample sample{.timeS = 1, .durationS = 1, .cpus = {{}}, .packages = {{}}};
    Strings expected;
    float next = 10;
    const auto fill = [&](auto& owner, const auto& figures) {
        for (const auto& figure : figures) {
            owner.*figure.value = ++next;
            if (figure.line.chart != FigureChart::None) {
                expected.push_back(fmt::format("{} {}", figure.title, formatFigure(figure.unit, next)));
            }
        }
    };
    fill(sample.cpus[0], cpuFigures);
    fill(sample.packages[0], packageFigures);
    Timeline timeline;
    timeline.apply(std::make_shared<const Machine>(Machine{.cpus = {{}}}));
    timeline.apply(std::make_shared<const Sample>(sample));
    ChartDataBuilder builder;
    const ChartData& data = builder.build(timeline, timeline.history.extent(), CpuScope::all(), ClockFigure::Busy);
    Strings shown;
    for (const auto& chart : makeTimeCharts()) {
        if (qobject_cast<LineChart*>(chart.get()) != nullptr && chart->hasData(data)) {
            chart->display(data, false, false);
            for (const Reading& reading : chart->readingsAt(*data.columns.at(0))) {
                shown.push_back((reading.name + ' ' + reading.value).toStdString());
            }
        }
    }
    EXPECT_THAT(shown, testing::UnorderedElementsAreArray(expected));
}

} // namespace
} // namespace turboscope
