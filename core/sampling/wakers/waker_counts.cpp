#include "sampling/wakers/waker_counts.h"

#include "helper/wake_tally.h"
#include "os/tasks.h"
#include "sampling/arithmetic.h"
#include "sampling/readers.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

struct ThreadCount {
    int pid = 0; ///< What the system's tools take to move it: the thread's id on Linux, the process's on FreeBSD.
    std::string name;
    int process = 0; ///< Only on Linux.
    int lastCpu = -1;
    double sleeps = missing;
    double runs = missing; ///< While this stands still, so does the rest.
};

/// By the thread's id.
using ThreadCounts = std::map<int, ThreadCount>;

struct DeviceCount {
    std::string name;
    std::map<int, double> byCpu;
};

struct WakerCounts {
    Counters counters;
    ThreadCounts threads;
    std::map<int, DeviceCount> devices; ///< By IRQ. FreeBSD does not say on which CPU they arrive, so has none.
};

int takeId(std::string_view& text) {
    return static_cast<int>(parseUnsigned(takeWord(text, " ")).value_or(maxCpus));
}

/// Threads that have not run since `last` are copied from it.
ThreadCounts readLinuxThreads(Os& os, const ThreadCounts& last) {
    ThreadCounts threads;
    for (const int process : listLinuxProcesses(os)) {
        for (const int id : listLinuxThreads(os, process)) {
            const double runs = parseSchedulerTimes(os.text(linuxThreadFile(process, id, "schedstat"))).turns;
            if (const auto before = last.find(id); before != last.end() && before->second.runs == runs) {
                threads.insert(*before);
            } else if (const auto thread = readLinuxThread(os, process, id)) {
                threads[id] = {id, thread->name, process, thread->lastCpu, readLinuxSleeps(os, process, id), runs};
            }
        }
    }
    return threads;
}

ThreadCounts readFreeBsdThreads(Os& os) {
    ThreadCounts threads;
    for (const ThreadRecord& thread : os.threadTable()) {
        const bool named = !thread.name.empty() && thread.name != thread.processName;
        threads[thread.id] = {.pid = thread.process,
                              .name =
                                  named ? fmt::format("{}{{{}}}", thread.processName, thread.name) : thread.processName,
                              .lastCpu = thread.lastCpu,
                              .sleeps = thread.sleeps};
    }
    return threads;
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
    std::erase_if(devices, [](const auto& each) { return typeOfInterrupt(each.second.name) != WakeEventType::Device; });
    return devices;
}

double interruptsBetween(double before, double after) {
    return knownOr(wrappedGrowth(before, after, range32), 0);
}

/// Each CPU's threads and devices, at their full rates. A thread that was not there at both ends is left out.
std::map<int, std::vector<Waker>> namedSources(const WakerCounts& before, const WakerCounts& after, double seconds) {
    std::map<int, std::vector<Waker>> sources;
    for (const auto& [id, thread] : after.threads) {
        if (const auto old = before.threads.find(id);
            old != before.threads.end() && thread.sleeps > old->second.sleeps) {
            sources[thread.lastCpu].push_back(
                {{WakeKind::Task, thread.name, thread.pid}, (thread.sleeps - old->second.sleeps) / seconds});
        }
    }
    for (const auto& [irq, device] : after.devices) {
        const auto old = before.devices.find(irq);
        for (const auto& [cpu, count] : device.byCpu) {
            if (old != before.devices.end()) {
                const double earlier = old->second.byCpu.contains(cpu) ? old->second.byCpu.at(cpu) : 0;
                sources[cpu].push_back({{.kind = WakeKind::Interrupt, .name = device.name, .irq = irq},
                                        interruptsBetween(earlier, count) / seconds});
            }
        }
    }
    return sources;
}

void addCountedSleeps(const Machine& machine, const CpuCounters& before, const CpuCounters& after, double seconds,
                      CpuWakers& cpu) {
    Mean wakeUps;
    for (const IdleState& state : machine.find(cpu.cpu)->idleStates) {
        const std::size_t slot = std::ranges::find(machine.idleStates, state.name) - machine.idleStates.begin();
        if (slot >= maxIdleStates || state.name == "POLL") {
            continue; // Most of POLL's entries are its own restarts.
        }
        const double entries = growth(before.stateEntries[slot], after.stateEntries[slot]);
        if (!known(entries)) {
            cpu.sleeps.clear(); // They were reset, or cannot be read.
            return;
        }
        wakeUps.add(entries / seconds);
        const double meanUs = 1e6 * growth(before.stateS[slot], after.stateS[slot]) / entries;
        cpu.sleeps.push_back({.state = state.name, .perS = entries / seconds, .meanUs = knownOr(meanUs, missing)});
    }
    cpu.wakeUpsPerS = wakeUps.sum();
}

/// Fits the counts, which overlap and include what happened while the CPU was busy, into its exits from idle.
void shareWakeUps(const CpuCounters& before, const CpuCounters& after, double seconds, CpuWakers& cpu) {
    const double idleShare = 1 - knownOr(busyPercent(before, after), 0) / 100;
    // A thread's own work keeps the CPU busy, so only a CPU that hardly idles makes its sleeps count for less.
    const double threadShare = std::min(1.0, 10 * idleShare);
    double tasksPerS = 0;
    double namedPerS = 0;
    for (Waker& waker : cpu.causes) {
        const bool task = waker.cause.kind == WakeKind::Task;
        waker.perS *= task ? threadShare : idleShare;
        tasksPerS += task ? waker.perS : 0;
        namedPerS += waker.perS;
    }
    const double scale = namedPerS > cpu.wakeUpsPerS ? cpu.wakeUpsPerS / namedPerS : 1;
    for (Waker& waker : cpu.causes) {
        waker.perS *= scale;
    }
    double leftPerS = cpu.wakeUpsPerS - scale * namedPerS;
    for (const auto& [kind, counter] :
         {std::pair(WakeKind::Timer, &CpuCounters::timerInterrupts), {WakeKind::Ipi, &CpuCounters::ipis}}) {
        // Any of these may have been for a thread that is counted already, so only the excess is certain.
        const double excessPerS = idleShare * interruptsBetween(before.*counter, after.*counter) / seconds - tasksPerS;
        const double perS = std::max(std::fmin(excessPerS, leftPerS), 0.0);
        cpu.causes.push_back({{kind}, perS});
        leftPerS -= perS;
    }
    cpu.causes.push_back({{WakeKind::Unknown}, knownOr(leftPerS, 0)});
    std::erase_if(cpu.causes, [&](const Waker& waker) { return waker.perS * seconds < 0.5; });
}

/// On Linux a process goes by the name of its first thread. FreeBSD's threads are called "process{thread}".
void namePrograms(const ThreadCounts& threads, Wakers& wakers) {
    const std::set<int> tasks = listedTasks(wakers);
    for (const auto& [id, thread] : threads) {
        if (!tasks.contains(thread.pid)) {
            continue;
        }
        if (thread.process == 0 && thread.name.ends_with('}')) {
            wakers.programs[thread.pid] = {thread.name.substr(0, thread.name.find('{')), thread.pid};
        } else if (thread.process != 0 && thread.process != thread.pid) {
            const auto first = threads.find(thread.process);
            wakers.programs[thread.pid] = {first != threads.end() ? first->second.name : "", thread.process};
        }
    }
}

/// Pure arithmetic. It leaves the states' targets unknown.
Wakers estimateWakers(const Machine& machine, const WakerCounts& before, const WakerCounts& after,
                      std::size_t mostCauses) {
    const double seconds = after.counters.time.steadyS - before.counters.time.steadyS;
    auto sources = namedSources(before, after, seconds);
    Wakers wakers{.method = WakerMethod::Counts, .durationS = seconds};
    for (const int id : machine.online()) {
        const CpuCounters& earlier = before.counters.cpus.at(id);
        const CpuCounters& later = after.counters.cpus.at(id);
        CpuWakers& cpu = wakers.cpus.emplace_back(CpuWakers{.cpu = id, .causes = std::move(sources[id])});
        addCountedSleeps(machine, earlier, later, seconds, cpu);
        shareWakeUps(earlier, later, seconds, cpu);
        rankCauses(cpu.causes, mostCauses);
    }
    namePrograms(after.threads, wakers);
    return wakers;
}

class CountedWakers : public WakerSource {
public:
    CountedWakers(Os& os, MachinePtr machine) : os_(os), machine_(std::move(machine)) {
        const bool isLinux = os.platform() == Platform::Linux;
        readers_.push_back(isLinux ? openProcStat(os) : openCpTimes(os, *machine_));
        readers_.push_back(isLinux ? openProcInterrupts(os) : openInterruptCounts(os));
        readers_.push_back(isLinux ? openCpuidle(os, *machine_) : openCxCounters(os, *machine_));
        readers_.push_back(isLinux ? nullptr : openTimerDevices(os)); // These have no interrupt thread to show as.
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
        counts.threads =
            os_.platform() == Platform::Linux ? readLinuxThreads(os_, last_.threads) : readFreeBsdThreads(os_);
        return counts;
    }

    Os& os_;
    MachinePtr machine_;
    std::vector<ReaderPtr> readers_;
    std::map<std::pair<int, std::string>, double> targetsUs_;
    WakerCounts last_;
};

} // namespace

std::unique_ptr<WakerSource> openWakerCounts(Os& os, MachinePtr machine) {
    return std::make_unique<CountedWakers>(os, std::move(machine));
}

} // namespace turboscope
