#include "sampling/sampler.h"

#include "base/error.h"
#include "machine/detect.h"
#include "sampling/arithmetic.h"
#include "sampling/hardware_reader.h"

namespace turboscope {
namespace {

SourceStatus clockStatus(ClockSource source, const std::string& fault) {
    return {std::string(clockSourceNames.of(source)), fault.empty(),
            fault.empty() ? std::string(describeSource(source)) : fault};
}

std::string aperfFault(Os& os, const Machine& machine, ClockSource source, bool privileged) {
    const bool freeBsd = machine.platform == Platform::FreeBsd;
    if (source == ClockSource::Perf && freeBsd) {
        return "FreeBSD has no perf events";
    }
    if (source == ClockSource::Perf && !os.open("/sys/bus/event_source/devices/msr/events/aperf")) {
        return "the kernel offers no APERF event on this CPU";
    }
    if (!machine.identity.has("aperfmperf") && !machine.identity.flags.empty()) {
        return machine.virtualMachine ? "the hypervisor hides APERF/MPERF" : "the CPU has no APERF/MPERF";
    }
    if (!privileged) {
        return "needs privilege: unlock, or use sudo";
    }
    return source == ClockSource::Perf ? "the counters cannot be opened, or do not run"
           : freeBsd                   ? "no counters through cpuctl: try kldload cpuctl"
                                       : "no counters through /dev/cpu/N/msr: try modprobe msr";
}

void adoptMeasuredLadder(Machine& machine, const std::vector<TurboStep>& ladder) {
    CoreKind& kind = machine.kinds.front();
    if (!ladder.empty() && (kind.ladder.empty() || kind.ladderMeasured)) {
        kind.ladder = ladder;
        kind.ladderMeasured = true;
        kind.turboMhz = kind.maxMhz = ladder.front().mhz;
        kind.maxOrigin = "the measured ladder";
    }
}

} // namespace

std::optional<ClockSource> parseClockSource(const std::string& name) {
    const auto source = clockSourceNames.find(name);
    if (name != "auto" && (!source || source == ClockSource::None || source == ClockSource::Turbostat)) {
        throw UsageError("{} is not a source: choose auto, perf, msr, cppc, kernel or probe", quote(name));
    }
    return source;
}

Sampler::Sampler(Os& os, SamplerOptions options) : os_(os), options_(std::move(options)) {
    const Instant start = os_.now();
    epochS_ = start.unixS - start.steadyS - start.suspendedS;
    open();
    for (const SourceStatus& status : machine_->sources) {
        if (options_.source && status.name == clockSourceNames.of(*options_.source) && !status.usable) {
            throw Error("the source {} cannot be used: {}", status.name, status.reason);
        }
    }
}

void Sampler::reconfigure(SamplerOptions options) {
    if (options.registers != options_.registers) {
        machine_.reset(); // The kinds are to be found anew.
    }
    options_ = std::move(options);
    hardware_.reset();
    open();
}

void Sampler::open() {
    Machine machine = detectMachine(os_, options_.registers);
    if (machine_) {
        keepOfflineCpus(machine, *machine_);
    }
    adoptMeasuredLadder(machine, options_.measuredLadder);
    untouched_ = options_.untouched.value_or(CpuSet());
    for (const Cpu& cpu : machine.cpus) {
        if (options_.passive || (cpu.isolated && !options_.untouched)) {
            untouched_.insert(cpu.id);
        }
    }
    if (!hardware_) {
        hardware_ = options_.hardware ? options_.hardware : openHardware(os_, options_.source != ClockSource::Msr);
    }
    const CpuSet touchable = without(machine.online(), untouched_);
    surveyClockSources(machine, touchable);
    openReaders(machine, touchable);
    machine_ = std::make_shared<const Machine>(std::move(machine));
    read(before_);
    after_ = before_;
}

void Sampler::surveyClockSources(Machine& machine, const CpuSet& touchable) {
    const bool live = os_.origin() != Origin::Capture;
    const std::string barred = !live               ? "a capture holds one reading"
                               : touchable.empty() ? "it wakes the CPUs that it reads"
                                                   : "";
    HardwareCounters counters;
    hardware_->read(untouched_, counters);
    const bool privileged = os_.privileged() || options_.hardware;
    for (const ClockSource source : {ClockSource::Perf, ClockSource::Msr}) {
        // Where perf works, so does the device if it gave us the model's registers.
        const bool works =
            counters.source == source || (source == ClockSource::Msr && counters.source == ClockSource::Perf &&
                                          !options_.hardware && os_.readMsr(*touchable.begin(), msr::mperf));
        const std::string fault = counters.source == ClockSource::None ? aperfFault(os_, machine, source, privileged)
                                  : source == ClockSource::Perf && machine.platform == Platform::FreeBsd
                                      ? "FreeBSD has no perf events"
                                      : "the other way to APERF/MPERF is in use";
        machine.sources.push_back(clockStatus(source, works ? "" : barred.empty() ? fault : barred));
    }
    const CpuSet probeable = without(machine.usable(), untouched_);
    probeable_.assign(probeable.begin(), probeable.end());
    std::array<double, 8> trials{};
    trials.fill(missing);
    if (!probeable.empty()) {
        os_.probe(std::vector(trials.size(), probeable_.front()), trials);
    }
    const bool probes = std::any_of(trials.begin(), trials.end(), known);
    machine.sources.push_back(clockStatus(ClockSource::Cppc, barred.empty() ? cppcFault(os_, machine) : barred));
    machine.sources.push_back(clockStatus(ClockSource::Kernel, !live                               ? barred
                                                               : kernelMeasuresClock(os_, machine) ? ""
                                                               : machine.policies.empty()
                                                                   ? "there is no frequency driver"
                                                                   : "the OS gives only the clock that it asked for"));
    machine.sources.push_back(clockStatus(ClockSource::Probe, probes           ? ""
                                                              : barred.empty() ? "it runs only on x86-64 and arm64"
                                                                               : barred));

    const auto best =
        std::find_if(machine.sources.begin(), machine.sources.end(), [](const auto& status) { return status.usable; });
    source_ = options_.source.value_or(
        clockSourceNames.find(best == machine.sources.end() ? "" : best->name).value_or(ClockSource::None));
    if (source_ != ClockSource::Probe && (source_ != ClockSource::Kernel || options_.source)) {
        probeable_.clear();
    }
    const bool metered = std::any_of(counters.packages.begin(), counters.packages.end(),
                                     [](const auto& package) { return known(package.joules); });
    machine.sources.push_back({"energy", metered && live,
                               !barred.empty()          ? barred
                               : metered                ? "RAPL package energy"
                               : machine.virtualMachine ? "the hypervisor hides the energy counters"
                               : privileged             ? "the CPU has no RAPL counters"
                                                        : "needs privilege: unlock, or use sudo"});
}

void Sampler::openReaders(Machine& machine, const CpuSet& touchable) {
    earlyReaders_.clear();
    lateReaders_.clear();
    const auto add = [&](std::vector<ReaderPtr>& readers, ReaderPtr reader, const char* name, const char* gives,
                         const char* lacks) {
        machine.sources.push_back({name, reader != nullptr, reader ? gives : lacks});
        if (reader) {
            readers.push_back(std::move(reader));
        }
    };
    if (machine.platform == Platform::FreeBsd) {
        machine.idleBasis = freeBsdIdleBasis(os_, machine);
        add(earlyReaders_, openCpTimes(os_, machine), "load", "kern.cp_times", "kern.cp_times is absent");
        add(earlyReaders_, openFrequencyLevel(os_, machine), "requested", "dev.cpu.0.freq",
            "there is no table of levels");
        add(earlyReaders_, openInterruptCounts(os_), "interrupts", "hw.intrcnt", "hw.intrcnt is absent");
        add(earlyReaders_, openCpuTemperatures(os_, touchable), "temperature", "dev.cpu.N.temperature",
            "no sensor: try kldload coretemp or amdtemp");
        add(lateReaders_, openCxCounters(os_, machine), "idle-states",
            machine.idleBasis == IdleBasis::Entries ? "cx_usage: a share of idle entries, not of time"
                                                    : "cx_duration_counters",
            "no C-state counters, so time is busy or idle");
        return;
    }
    machine.idleBasis = machine.idleStates.empty() ? IdleBasis::None : IdleBasis::Requested;
    add(earlyReaders_, openProcStat(os_), "load", "/proc/stat", "/proc/stat is absent");
    add(earlyReaders_, openCpufreq(os_, machine), "cpufreq", "the requested clock, or the kernel's measurement",
        "there is no frequency driver");
    add(earlyReaders_, openProcInterrupts(os_), "interrupts", "/proc/interrupts", "/proc/interrupts is absent");
    add(earlyReaders_, openHwmon(os_, machine, touchable), "temperature", "hwmon", "no CPU sensor in hwmon");
    add(earlyReaders_, openThrottleCounts(os_, machine), "throttling", "thermal_throttle counts",
        "the kernel counts no throttling here");
    add(lateReaders_, openCpuidle(os_, machine), "idle-states", "cpuidle: the states that the OS requested",
        "no cpuidle driver, so time is busy, idle or stolen");
    if (auto cppc = source_ == ClockSource::Cppc ? openCppc(os_, machine, touchable) : nullptr) {
        earlyReaders_.push_back(std::move(cppc));
    }
}

void Sampler::read(Counters& counters) {
    counters.time = os_.now();
    counters.cpus.assign(machine_->cpus.empty() ? 0 : machine_->cpus.back().id + 1, {});
    for (auto& [package, celsius] : counters.packageTemperatureC) {
        celsius = missing;
    }
    counters.busiestInterrupt.clear();
    for (const ReaderPtr& reader : earlyReaders_) {
        reader->read(counters);
    }
    if (!machine_->sourceUsable("load")) {
        for (const Cpu& cpu : machine_->cpus) {
            counters.cpus[cpu.id].online = cpu.online;
        }
    }
    hardware_->read(untouched_, counters.hardware);
    if (&counters == &after_) {
        probe(counters);
    }
    for (const ReaderPtr& reader : lateReaders_) {
        reader->read(counters);
    }
}

void Sampler::probe(Counters& counters) {
    probing_.clear();
    for (const int id : probeable_) {
        const CpuCounters& cpu = counters.cpus[id];
        if (cpu.online &&
            !(source_ == ClockSource::Kernel && kernelClockHolds(cpu.kernelMhz, busyPercent(before_.cpus[id], cpu)))) {
            probing_.push_back(id);
        }
    }
    if (probing_.empty()) {
        return;
    }
    probed_.resize(probing_.size());
    os_.probe(probing_, probed_);
    for (std::size_t i = 0; i < probing_.size(); ++i) {
        counters.cpus[probing_[i]].probeMhz = probed_[i];
    }
}

bool Sampler::onlineSetChanged(const Counters& counters) const {
    for (int id = 0; static_cast<std::size_t>(id) < counters.cpus.size(); ++id) {
        // Against the last reading, since a container's /proc/stat may never agree with sysfs.
        const bool was = static_cast<std::size_t>(id) < before_.cpus.size() && before_.cpus[id].online;
        if (counters.cpus[id].online != was) {
            return true;
        }
    }
    return false;
}

Sample Sampler::take() {
    read(after_);
    Sample sample = computeSample(*machine_, source_, before_, after_);
    sample.timeS = timeOf(after_.time);
    const bool plugged = onlineSetChanged(after_);
    std::swap(before_, after_);
    // A hotplug of many CPUs takes a while, and may have gone on after the machine was last described.
    if (plugged || (std::exchange(settling_, false) && os_.cpuList(cpuFolder + "/online") != machine_->online())) {
        open();
        settling_ = true;
    }
    return sample;
}

} // namespace turboscope
