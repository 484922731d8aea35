#include "sampling/wakers/waker_counts.h"

#include "sampling/wakers/waker_source.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

int takeId(std::string_view& text) {
    return static_cast<int>(parseUnsigned(takeWord(text, " ")).value_or(maxCpus));
}

/// A name may hold anything, brackets and line ends too, so the fields are counted from the last bracket.
std::optional<ThreadCount> parseLinuxThread(std::string_view stat, std::string_view status) {
    constexpr std::string_view sleepsLabel = "\nvoluntary_ctxt_switches:";
    constexpr std::size_t cpuField = 39 - 3; // See proc(5). The third field is the first after the name.
    const std::size_t open = stat.find('(');
    const std::size_t close = stat.rfind(')');
    const std::size_t label = status.rfind(sleepsLabel);
    if (close == std::string_view::npos || open > close || label == std::string_view::npos) {
        return std::nullopt;
    }
    auto fields = words(stat.substr(close + 1));
    if (fields.size() <= cpuField) {
        return std::nullopt;
    }
    status.remove_prefix(label + sleepsLabel.size());
    return ThreadCount{.name = std::string(stat.substr(open + 1, close - open - 1)),
                       .lastCpu = takeId(fields[cpuField]),
                       .sleeps = parseNumber(takeWord(status))};
}

ThreadCounts readLinuxThreads(Os& os, const ThreadCounts& last) {
    ThreadCounts threads;
    for (const std::string& process : os.list("/proc")) {
        for (const std::string& id : parseUnsigned(process) ? os.list("/proc/" + process + "/task") : Strings()) {
            const int tid = static_cast<int>(parseUnsigned(id).value_or(0));
            const std::string folder = fmt::format("/proc/{}/task/{}/", process, id);
            const std::string scheduled = os.text(folder + "schedstat");
            const double runs = parseNumber(scheduled.substr(scheduled.rfind(' ') + 1));
            if (const auto before = last.find(tid); before != last.end() && runs > 0 && before->second.runs == runs) {
                threads.insert(*before);
            } else if (auto thread = parseLinuxThread(os.text(folder + "stat"), os.text(folder + "status"))) {
                thread->pid = tid;
                thread->runs = runs;
                threads.emplace(tid, std::move(*thread));
            }
        }
    }
    return threads;
}

/// The seam prints a line for each thread: its id, its process, its last CPU, its sleeps and its name.
ThreadCounts readFreeBsdThreads(Os& os) {
    ThreadCounts threads;
    const std::string table = os.text("kern.proc.all");
    for (std::string_view line : words(table, "\n")) {
        ThreadCount& thread = threads[takeId(line)];
        thread.pid = takeId(line);
        thread.lastCpu = takeId(line);
        thread.sleeps = parseNumber(takeWord(line, " "));
        thread.name = trim(line);
    }
    return threads;
}

class CountedWakers : public WakerSource {
public:
    CountedWakers(Os& os, MachinePtr machine) : os_(os), machine_(std::move(machine)) {
        const bool isLinux = os.platform() == Platform::Linux;
        readers_.push_back(isLinux ? openProcStat(os) : openCpTimes(os, *machine_));
        readers_.push_back(isLinux ? openProcInterrupts(os) : openInterruptCounts(os));
        readers_.push_back(isLinux ? openCpuidle(os, *machine_) : openCxCounters(os, *machine_));
        std::erase(readers_, nullptr);
        for (const Cpu& cpu : machine_->cpus) {
            for (std::size_t depth = 0; depth < cpu.idleStates.size(); ++depth) {
                targetsUs_[{cpu.id, cpu.idleStates[depth].name}] =
                    os.number(fmt::format("{}/cpu{}/cpuidle/state{}/residency", cpuFolder, cpu.id, depth));
            }
        }
        last_ = read();
    }

    [[nodiscard]] WakerMethod method() const override { return WakerMethod::Counts; }

    WakersPtr take(std::size_t mostCauses) override {
        constexpr double shortestSpanS = 0.1;
        if (os_.now().steadyS - last_.counters.time.steadyS < shortestSpanS) {
            return nullptr;
        }
        const WakerCounts before = std::exchange(last_, read());
        Wakers wakers = estimateWakers(*machine_, before, last_, mostCauses);
        for (CpuWakers& cpu : wakers.cpus) {
            for (StateSleeps& sleeps : cpu.sleeps) {
                sleeps.targetUs = targetsUs_.at({cpu.cpu, sleeps.state});
            }
        }
        return std::make_shared<const Wakers>(std::move(wakers));
    }

private:
    WakerCounts read() {
        WakerCounts counts;
        counts.counters.time = os_.now();
        counts.counters.cpus.resize(machine_->cpus.empty() ? 0 : machine_->cpus.back().id + 1);
        for (const ReaderPtr& reader : readers_) {
            reader->read(counts.counters);
        }
        counts.devices = readDeviceCounts(os_);
        counts.threads = readThreadCounts(os_, last_.threads);
        return counts;
    }

    Os& os_;
    MachinePtr machine_;
    std::vector<ReaderPtr> readers_;
    std::map<std::pair<int, std::string>, double> targetsUs_;
    WakerCounts last_;
};

} // namespace

ThreadCounts readThreadCounts(Os& os, const ThreadCounts& last) {
    return os.platform() == Platform::Linux ? readLinuxThreads(os, last) : readFreeBsdThreads(os);
}

std::map<int, DeviceCount> readDeviceCounts(Os& os) {
    const std::string table = os.text("/proc/interrupts");
    std::string_view text = table;
    const auto columns = words(takeUntil(text, '\n'));
    std::map<int, DeviceCount> devices;
    while (!text.empty()) {
        std::string_view line = takeUntil(text, '\n');
        const auto irq = parseUnsigned(takeUntil(line, ':'));
        if (!irq) {
            continue;
        }
        DeviceCount& device = devices[static_cast<int>(*irq)];
        for (std::string_view column : columns) {
            column.remove_prefix(std::min(column.size(), std::string_view("CPU").size()));
            if (const double count = parseNumber(takeWord(line, " ")); count > 0) {
                device.byCpu[takeId(column)] = count;
            }
        }
        // Two blanks come before the handlers' names, which may hold single ones (show_interrupts in
        // kernel/irq/proc.c).
        line = trim(line);
        const std::size_t gap = line.rfind("  ");
        device.name = line.substr(gap != std::string_view::npos ? gap + 2 : line.rfind(' ') + 1);
    }
    return devices;
}

std::unique_ptr<WakerSource> openWakerCounts(Os& os, MachinePtr machine) {
    return std::make_unique<CountedWakers>(os, std::move(machine));
}

} // namespace turboscope
