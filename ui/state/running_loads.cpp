#include "state/running_loads.h"

#include "base/quantities.h"
#include "files/redaction.h"
#include "machine/core_names.h"
#include "machine/machine.h"
#include "state/qt_text.h"

namespace turboscope {
namespace {

std::string nameOf(const LoadSpec& spec) {
    return spec.command.empty() ? spec.workload : redacted(spec.command.back(), TextKind::Command);
}

} // namespace

RunningLoads::RunningLoads(Session& session, LiveFeed& feed) : session_(session), feed_(feed) {
    connect(&feed, &Feed::changed, this, &RunningLoads::followOnlineCpus);
    connect(&feed, &Feed::changed, this, &RunningLoads::measure);
    connect(&commandTimer_, &QTimer::timeout, this, &RunningLoads::pollCommands);
}

void RunningLoads::launch(const LoadSpec& spec) {
    loads_.push_back({spec, startLoad(session_.os(), *feed_.timeline().machine, spec), {}, missing, spec.cpus});
    if (!spec.command.empty()) {
        commandTimer_.start(100);
    }
}

/// Stops the loads on these CPUs. A built-in load keeps running on its other CPUs. Returns the CPUs that were freed.
CpuSet RunningLoads::release(const CpuScope& cpus) {
    CpuSet freed;
    std::vector<LoadSpec> remainders;
    loads_.remove_if([&](const Entry& entry) {
        LoadSpec rest = entry.spec;
        rest.cpus = without(rest.cpus, cpus.among(rest.cpus));
        if (rest.cpus == entry.spec.cpus) {
            return false;
        }
        std::erase_if(rest.cpus, [&, usable = feed_.timeline().machine->usable()](int cpu) {
            return !rest.command.empty() || !usable.contains(cpu);
        });
        freed.merge(without(entry.spec.cpus, rest.cpus));
        if (!rest.cpus.empty()) {
            remainders.push_back(rest);
        }
        return true;
    });
    for (const LoadSpec& spec : remainders) {
        launch(spec);
    }
    return freed;
}

void RunningLoads::start(const LoadSpec& spec) {
    if (paused_) {
        throw Error("no test load can start while a check-up or an experiment runs");
    }
    requireUsable(*feed_.timeline().machine, spec.cpus);
    release(spec.cpus);
    launch(spec);
    feed_.addEvent(EventKind::Load,
                   fmt::format("{} on {}", nameOf(spec), describeCores(*feed_.timeline().machine, spec.cpus)));
    announce();
}

CpuSet RunningLoads::cpus() const {
    CpuSet loaded;
    for (const Entry& entry : loads_) {
        loaded.insert(entry.spec.cpus.begin(), entry.spec.cpus.end());
    }
    return loaded;
}

void RunningLoads::announce() {
    feed_.keepOff(cpus());
    Q_EMIT changed();
}

void RunningLoads::stop(const CpuScope& cpus) {
    if (const CpuSet freed = release(cpus); !freed.empty()) {
        feed_.addEvent(EventKind::Load,
                       loads_.empty() ? "stop" : "stop on " + describeCores(*feed_.timeline().machine, freed));
        announce();
    }
}

void RunningLoads::pause() {
    paused_ = specs();
    stop(CpuScope::all());
}

void RunningLoads::resume() {
    for (const LoadSpec& spec : std::exchange(paused_, std::nullopt).value_or(std::vector<LoadSpec>())) {
        try {
            if (spec.command.empty()) {
                loads_.push_back({spec, nullptr, {}, missing, {}}); // It starts below, on those CPUs that are online.
            } else {
                launch(spec);
            }
            feed_.addEvent(EventKind::Load,
                           fmt::format("{} on {}", nameOf(spec), describeCores(*feed_.timeline().machine, spec.cpus)));
        } catch (const Error& failure) {
            Q_EMIT output(qs(fmt::format("[{}]\n", failure.what())));
        }
    }
    seenMachine_.reset();
    followOnlineCpus();
    announce();
}

/// The kernel moves a worker off a CPU that goes offline, and it then competes with the others. So a built-in load is
/// started again with one worker on each of its CPUs that is online.
void RunningLoads::followOnlineCpus() {
    const MachinePtr machine = feed_.timeline().machine;
    if (machine == seenMachine_) {
        return;
    }
    seenMachine_ = machine;
    for (Entry& entry : loads_) {
        LoadSpec online = entry.spec;
        online.cpus = intersection(online.cpus, machine->usable());
        if (!online.command.empty() || online.cpus == entry.runningOn) {
            continue;
        }
        entry = {entry.spec, nullptr, {}, missing, {}};
        try {
            entry.load = online.cpus.empty() ? nullptr : startLoad(session_.os(), *machine, online);
            entry.runningOn = online.cpus;
        } catch (const Error& failure) { // More CPUs have gone offline meanwhile, and the next machine will say so.
            Q_EMIT output(qs(fmt::format("[{}]\n", failure.what())));
        }
        measuredAtS_ = feed_.timeline().history.extent().toS;
        Q_EMIT changed();
    }
}

void RunningLoads::measure() {
    constexpr std::size_t keptReadings = 4000;
    const double timeS = feed_.timeline().history.extent().toS;
    if (loads_.empty() || timeS - measuredAtS_ < 0.4) {
        return;
    }
    const TimeSpan span{std::exchange(measuredAtS_, timeS), timeS};
    std::map<std::string, Tally> done;
    for (Entry& entry : loads_) {
        if (entry.load && entry.spec.command.empty()) {
            const Tally before = std::exchange(entry.lastTally, entry.load->tally());
            const Tally fresh = entry.lastTally - before;
            entry.figure = figureOf(findWorkload(entry.spec.workload), fresh);
            done[entry.spec.workload].insert(done[entry.spec.workload].end(), fresh.begin(), fresh.end());
        }
    }
    for (const auto& [workload, tally] : done) {
        readings_.push_back({span, workload, figureOf(findWorkload(workload), tally)});
    }
    while (readings_.size() > keptReadings) {
        readings_.pop_front();
    }
    Q_EMIT changed();
}

void RunningLoads::pollCommands() {
    const auto ended = loads_.remove_if([&](const Entry& entry) {
        GuardedCommand* command = entry.load ? entry.load->command() : nullptr;
        if (command == nullptr) {
            return false;
        }
        const auto exit = command->wait(0.002);
        if (const std::string text = command->takeOutput(); !text.empty()) {
            Q_EMIT output(qs(text));
        }
        if (exit) {
            const std::string news =
                fmt::format("ended with status {} after {}{}", exit->status, formatQuantity(exit->wallS, "s"),
                            exit->leftItsCpus ? "; it did not stay on its CPUs" : "");
            Q_EMIT output(qs('[' + news + "]\n"));
            feed_.addEvent(EventKind::Load, "command " + news);
        }
        return exit.has_value();
    });
    if (std::ranges::none_of(loads_, [](const Entry& entry) { return !entry.spec.command.empty(); })) {
        commandTimer_.stop();
    }
    if (ended > 0) {
        announce();
    }
}

std::vector<LoadSpec> RunningLoads::specs() const {
    return mapped(loads_, &Entry::spec);
}

std::map<int, std::string> RunningLoads::names() const {
    std::map<int, std::string> names;
    for (const Entry& entry : loads_) {
        for (const int cpu : entry.runningOn) {
            names[cpu] = entry.spec.command.empty() ? entry.spec.workload : "command";
        }
    }
    return names;
}

Strings RunningLoads::status() const {
    Strings lines;
    for (const Entry& entry : loads_) {
        if (!entry.load) {
            lines.push_back(fmt::format("{} waits for {} to come online", nameOf(entry.spec),
                                        describeCores(*feed_.timeline().machine, entry.spec.cpus)));
            continue;
        }
        const std::string figure =
            known(entry.figure) ? ": " + formatQuantity(entry.figure, findWorkload(entry.spec.workload).unit) : "";
        lines.push_back(fmt::format("{} on {}{}{}", nameOf(entry.spec),
                                    describeCores(*feed_.timeline().machine, entry.runningOn), figure,
                                    entry.load->leftItsCpus() ? " (it has left them)" : ""));
    }
    return lines;
}

std::map<std::string, double> RunningLoads::figuresIn(TimeSpan span) const {
    std::map<std::string, Mean> means;
    for (const Reading& reading : readings_) {
        if (span.contains(reading.span.fromS) && span.contains(reading.span.toS)) {
            means[reading.workload].add(reading.figure);
        }
    }
    std::map<std::string, double> figures;
    for (const auto& [workload, mean] : means) {
        figures[workload] = mean.value();
    }
    return figures;
}

} // namespace turboscope
