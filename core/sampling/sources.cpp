#include "sampling/sources.h"

#include "base/error.h"
#include "knobs/reading/settings_reader.h"
#include "machine/cpu_models.h"
#include "machine/power_zones.h"
#include "sampling/probe.h"

namespace turboscope {
namespace {

const std::string needsPrivilege = "needs privilege: unlock, or use sudo";
constexpr const char* onlyOneReading = "a capture holds one reading";

/// Intel's from Sandy Bridge on, and AMD's from Zen on.
bool hasRaplRegisters(const CpuIdentity& identity) {
    const CpuModel* model = findModel(identity);
    return hasAmdEnergyRegisters(identity) ||
           (model != nullptr && model->bus != BusCoding::FrontSideBus && model->bus != BusCoding::Mhz133);
}

/// Each ...Fault() says why a source cannot be used, and is empty if it can.
class SourceSurvey {
public:
    SourceSurvey(Os& os, Machine& machine, HardwareSource& hardware, const SourceRequest& request)
        : os_(os), machine_(machine), request_(request), touchable_(without(machine.online(), request.untouched)),
          probeable_(without(machine.usable(), request.untouched)) {
        hardware.survey(request.untouched, hardware_);
    }

    Sources run() {
        using enum ClockSource;
        machine_.privileged = privileged();
        machine_.cpuctlLoaded = freeBsd() && contains(os_.list("/dev"), "cpuctl0");
        for (const ClockSource clock : {Perf, Msr, Cppc, Kernel, Probe}) {
            const bool usable = note(clockSourceNames.of(clock), describeSource(clock), clockFault(clock));
            sources_.clock = usable && sources_.clock == None ? clock : sources_.clock;
        }
        sources_.clock = request_.clock.value_or(sources_.clock);
        // The kernel measures only busy CPUs, so the probe fills in unless the user asked for the kernel alone.
        // On FreeBSD it also stands in while cpuctl is unloaded, or another program has zeroed a CPU's counters.
        if (sources_.clock == Probe || (sources_.clock == Kernel && !request_.clock) ||
            (sources_.clock == Msr && freeBsd())) {
            sources_.probeable.assign(probeable_.begin(), probeable_.end());
        }
        if (sources_.clock == Msr && probeable_.contains(0) && powerdZeroesCounters()) {
            machine_.remark = trim(machine_.remark + " CPU 0 is probed whenever powerd's read of dev.cpu.0.freq has "
                                                     "zeroed its counters.");
        }
        note("energy", "RAPL package energy", energyFault());
        if (freeBsd()) {
            openFreeBsdReaders();
        } else {
            openLinuxReaders();
        }
        return std::move(sources_);
    }

private:
    [[nodiscard]] bool privileged() const { return os_.privileged() || request_.throughHelper; }
    [[nodiscard]] bool captured() const { return os_.origin() == Origin::Capture; }

    bool note(std::string_view name, std::string_view gives, std::string_view fault) {
        machine_.sources.push_back({std::string(name), fault.empty(), std::string(fault.empty() ? gives : fault)});
        return fault.empty();
    }

    [[nodiscard]] std::string wakingFault() const {
        if (captured()) {
            return onlyOneReading;
        }
        return touchable_.empty() ? "it wakes the CPUs that it reads" : "";
    }

    std::string clockFault(ClockSource clock) {
        if (clock == ClockSource::Kernel) {
            return kernelFault();
        }
        if (std::string fault = wakingFault(); !fault.empty()) {
            return fault;
        }
        if (clock == ClockSource::Cppc) {
            return cppcFault(os_, machine_, probeable_);
        }
        return clock == ClockSource::Probe ? probeFault() : aperfFault(clock);
    }

    [[nodiscard]] bool freeBsd() const { return machine_.platform == Platform::FreeBsd; }

    /// Until FreeBSD 15.1, cpu_est_clockrate answers a read of the clock by zeroing that CPU's APERF and MPERF.
    [[nodiscard]] bool powerdZeroesCounters() const {
        return machine_.frequencyDriver.starts_with("hwpstate_intel") && kernelVersion(machine_) < std::pair(15, 1) &&
               contains(runningDaemons(os_), "powerd");
    }

    /// The step that gives a privileged process the MSR device.
    [[nodiscard]] std::string needsModule() const {
        return freeBsd() ? "needs the cpuctl module: kldload cpuctl" : "needs the msr module: modprobe msr";
    }

    /// Without privilege the device cannot be tried, but everyone can see whether its module is loaded.
    [[nodiscard]] std::string needsPrivilegeAndModule() const {
        const bool loaded = freeBsd() ? machine_.cpuctlLoaded : !os_.list("/sys/class/msr").empty();
        return loaded ? needsPrivilege : needsPrivilege + "; it also " + needsModule();
    }

    std::string aperfFault(ClockSource clock) {
        const bool perf = clock == ClockSource::Perf;
        if (hardware_.source == clock || (!perf && hardware_.source == ClockSource::Perf && hardware_.deviceReadable)) {
            return "";
        }
        if (perf && freeBsd()) {
            return "FreeBSD has no perf events";
        }
        if (perf && !os_.open("/sys/bus/event_source/devices/msr/events/aperf")) {
            return "the kernel offers no APERF event on this CPU";
        }
        if (perf && request_.clock == ClockSource::Msr) {
            return "the MSR device was asked for instead";
        }
        if (hardware_.source == ClockSource::None && !machine_.identity.has("aperfmperf") &&
            !machine_.identity.flags.empty()) {
            return machine_.virtualMachine ? "the hypervisor hides APERF/MPERF" : "the CPU has no APERF/MPERF";
        }
        if (!privileged()) {
            return perf ? needsPrivilege : needsPrivilegeAndModule();
        }
        if (perf) {
            return "the counters cannot be opened, or do not run";
        }
        return hardware_.deviceReadable ? "the MSR device gives counters that do not run" : needsModule();
    }

    std::string kernelFault() {
        if (captured()) {
            return onlyOneReading;
        }
        if (machine_.policies.empty()) {
            return "there is no frequency driver";
        }
        return kernelMeasuresClock(os_, machine_) ? "" : "the OS gives only the clock that it asked for";
    }

    std::string probeFault() {
        if (probeable_.empty()) {
            return "none of the CPUs that may be woken is allowed to this process";
        }
        // One trial alone may be pre-empted.
        auto trials = allMissing<double, 8>();
        os_.probe(std::vector(trials.size(), *probeable_.begin()), trials, probeThisCpuMhz);
        return std::ranges::any_of(trials, known) ? ""
                                                  : "it gave no steady timing; it needs a real x86-64 or arm64 CPU";
    }

    [[nodiscard]] std::string energyFault() const {
        if (std::string fault = wakingFault(); !fault.empty()) {
            return fault;
        }
        if (std::ranges::any_of(hardware_.packages, [](const auto& package) { return known(package.joules); })) {
            return "";
        }
        if (machine_.virtualMachine) {
            return "the hypervisor hides the energy counters";
        }
        const bool kernelHasCounters =
            !freeBsd() && (!packagePowerZones(os_).empty() || os_.open("/sys/bus/event_source/devices/power/type"));
        if (kernelHasCounters) {
            return privileged() ? "the kernel's RAPL counters cannot be read" : needsPrivilege;
        }
        if (!hasRaplRegisters(machine_.identity) || hardware_.deviceReadable) {
            const std::string unknown = describeUnknownModel(machine_.identity);
            return unknown.empty() ? "the CPU has no RAPL counters that Turboscope can read" : unknown;
        }
        return privileged() ? needsModule() : needsPrivilegeAndModule();
    }

    void add(std::vector<ReaderPtr>& readers, ReaderPtr reader, const char* name, const char* gives,
             const char* lacks) {
        if (note(name, gives, reader ? "" : lacks)) {
            readers.push_back(std::move(reader));
        }
    }

    void openFreeBsdReaders() {
        auto& early = sources_.earlyReaders;
        machine_.idleBasis = freeBsdIdleBasis(os_, machine_);
        add(early, openCpTimes(os_, machine_), "load", "kern.cp_times", "kern.cp_times is absent");
        add(early, openFrequencyLevel(os_, machine_), "requested", "dev.cpu.0.freq", "there is no table of levels");
        add(early, openInterruptCounts(os_), "interrupts", "hw.intrcnt: the timer's, while that is the LAPIC",
            "hw.intrcnt is absent");
        if (auto check = openEventTimerCheck(os_)) {
            early.push_back(std::move(check));
        }
        add(early, openCpuTemperatures(os_, touchable_), "temperature", "dev.cpu.N.temperature",
            "no sensor: try kldload coretemp or amdtemp");
        add(sources_.lateReaders, openCxCounters(os_, machine_), "idle-states",
            machine_.idleBasis == IdleBasis::Entries ? "cx_usage: a share of idle entries, not of time"
                                                     : "cx_duration_counters",
            "no C-state counters, so time is busy or idle");
    }

    void openLinuxReaders() {
        auto& early = sources_.earlyReaders;
        machine_.idleBasis = machine_.idleStates.empty() ? IdleBasis::None : IdleBasis::Requested;
        add(early, openProcStat(os_), "load", "/proc/stat", "/proc/stat is absent");
        auto requested = openCpufreq(os_, machine_);
        auto measured = kernelMeasuresClock(os_, machine_) ? openKernelClock(os_, machine_) : nullptr;
        note("cpufreq", "the requested clock, or the kernel's measurement",
             requested || measured ? "" : "there is no frequency driver");
        if (requested) {
            early.push_back(std::move(requested));
        }
        if (measured && sources_.clock == ClockSource::Kernel) {
            early.push_back(std::move(measured));
        }
        add(early, openProcInterrupts(os_), "interrupts", "/proc/interrupts", "/proc/interrupts is absent");
        add(early, openHwmon(os_, machine_, touchable_), "temperature", "hwmon", "no CPU sensor in hwmon");
        add(early, openThrottleCounts(os_, machine_), "throttling", "thermal_throttle counts",
            "the kernel counts no throttling here");
        add(sources_.lateReaders, openCpuidle(os_, machine_), "idle-states",
            "cpuidle: the states that the OS requested", "no cpuidle driver, so time is busy, idle or stolen");
        if (auto cppc = sources_.clock == ClockSource::Cppc ? openCppc(os_, machine_, touchable_) : nullptr) {
            early.push_back(std::move(cppc));
        }
        GpuMetricsFile file(os_, machine_);
        note(gpuMetricsSource, "a Ryzen's limits and watts, as its firmware reports them", file.fault());
        if (file.isOpen()) {
            sources_.firmware = std::make_unique<FirmwareReader>(std::move(file), os_.steadyS());
        }
    }

    Os& os_;
    Machine& machine_;
    const SourceRequest& request_;
    CpuSet touchable_;
    CpuSet probeable_;
    HardwareCounters hardware_;
    Sources sources_;
};

} // namespace

Sources openSources(Os& os, Machine& machine, HardwareSource& hardware, const SourceRequest& request) {
    return SourceSurvey(os, machine, hardware, request).run();
}

std::optional<ClockSource> parseClockSource(const std::string& name) {
    const auto source = clockSourceNames.find(name);
    if (name != "auto" && (!source || source == ClockSource::None || source == ClockSource::Turbostat)) {
        throw UsageError("{} is not a source: choose auto, perf, msr, cppc, kernel or probe", quote(name));
    }
    return source;
}

} // namespace turboscope
