#pragma once

#include "machine/machine.h"

namespace turboscope {

enum class TurboState { Unknown, Absent, On, Off, FirmwareOff };
inline constexpr EnumNames<TurboState, 5> turboStateNames{{"unknown", "absent", "on", "off", "firmware-off"}};

struct PolicySettings {
    std::string name;
    CpuSet cpus;
    std::string governor;
    std::string epp;
    double minMhz = missing;
    double maxMhz = missing;
    /// What `maxMhz` reads when nothing caps it.
    double uncappedMhz = missing;
    double firmwareCapMhz = missing; ///< `bios_limit`: the firmware's own cap, which no write lifts.
    bool boostOff = false;           ///< The policy's own `boost` file is off, although the global switch is on.
    bool boostRead = false;          ///< That file was read and can be believed, or the kernel is known to have none.
};

/// A package's RAPL limits. Each is the lowest that is enabled in any zone of the package, summed over its dies.
struct PackagePowerLimits {
    int package = 0;
    double longTermW = missing;  ///< PL1.
    double shortTermW = missing; ///< PL2.
    double ratedW = missing;     ///< What the part is sold as drawing, its TDP.
    /// A PL1 whose zone reads as disabled. The kernel says that of a locked limit too, so it may be in force.
    double unsureLongTermW = missing;
    double longTermWindowS = missing; ///< Tau: the time constant of the mean that PL1 applies to.
};

/// Keeps every CPU out of its deep idle states, whatever the states' own switches say.
enum class IdleBarrierKind {
    None,
    BootArgument, ///< Linux: intel_idle.max_cstate=1, idle=poll and their like.
    IdleMethod,   ///< FreeBSD: machdep.idle is not acpi.
    EventTimer,   ///< FreeBSD: the event timer stops in C3.
    NotOffered,   ///< The CPU has deep states, but the firmware or the idle driver lists none.
};
inline constexpr EnumNames<IdleBarrierKind, 5> idleBarrierNames{
    {"none", "boot-argument", "idle-method", "event-timer", "not-offered"}};

struct IdleBarrier {
    IdleBarrierKind kind = IdleBarrierKind::None;
    std::string setting; ///< Such as "idle=poll" or "machdep.idle=hlt".
};

/// Whether powerd or powerd++ runs. It moves FreeBSD's level with the load, so the level is then no setting.
enum class Powerd { Absent, Running, Unknown };
inline constexpr EnumNames<Powerd, 3> powerdNames{{"absent", "running", "unknown"}};

/// A clock that a paste shows beside the settings. It is of one instant, whose load is not known.
struct ClockReading {
    int cpu = -1; ///< -1 where the line does not name its CPU.
    double mhz = missing;
    /// Linux gives the nominal clock for an idle CPU whose driver has no figure, and this may be such a reading.
    bool mayBeNominal = false;
};

/// A maximum in a CPU's HWP request that is below its highest level. Both are in the CPU's own unit.
struct HwpCap {
    int cpu = 0;
    int level = 0;
    int highestLevel = 0;
    double mhz = missing; ///< Of `level`, where the unit is known.
};

enum class PowerSource { Unknown, Mains, Battery };
inline constexpr EnumNames<PowerSource, 3> powerSourceNames{{"unknown", "mains", "battery"}};

struct DeviceSurvey;
struct ToolReports;

/// The power settings at one moment. What a machine lacks is empty or `missing`.
struct Settings {
    TurboState turbo = TurboState::Unknown;
    std::string turboEvidence; ///< The node that says so, and its value.
    bool turboInDoubt = false; ///< The tool that says so can be wrong about it.
    std::vector<PolicySettings> policies;
    double maxPerfPct = missing;
    std::map<int, std::string> idleLimit;  ///< By CPU: the deepest state that is switched on.
    std::map<int, double> resumeLatencyUs; ///< By CPU, where a limit is set.
    double latencyLimitUs = missing;       ///< Asked of all CPUs through /dev/cpu_dma_latency.
    std::string latencyHolder;
    /// Nothing where the boot arguments, or FreeBSD's idle method and event timer, were not read.
    std::optional<IdleBarrier> idleBarrier;
    std::string smt;
    std::string clocksource;
    double powerLimitW = missing;                ///< The lowest long-term limit of any zone.
    std::vector<PackagePowerLimits> powerLimits; ///< Empty where the zones were not all read.
    bool powerLimitLocked = false;               ///< The firmware has locked a limit, where that can be known.
    /// By package: the limitBit()s that a log's banner gives as active, just before the first interval.
    std::map<int, unsigned> limitsAtStart;
    std::vector<HwpCap> hwpCaps;             ///< From a log's banner, which shows one CPU of each package.
    std::vector<ClockReading> clockReadings; ///< Only of a paste.
    bool noFrequencyDriver = false;          ///< A pasted tool says that none is active.
    /// This and the next three are conditions that no knob sets, so listSettings() leaves them out.
    PowerSource powerSource = PowerSource::Unknown;
    double chargerW = missing; ///< What a USB-C charger has agreed to give, not what is drawn.
    double batteryW = missing; ///< What the batteries give. Only of a single reading: a monitor's is in its samples.
    bool weakCharger = false;  ///< The battery has drained under load although plugged in. Only a monitor can tell.
    Powerd powerd = Powerd::Absent;
    double eppScaleTop = 255;    ///< The most power-saving EPP: 100 on FreeBSD kernels that take a percentage.
    bool eppPackageWide = false; ///< FreeBSD: a write to any CPU steers its package, and the other copies go stale.
    std::map<std::string, std::string> tunables; ///< The knobs that have no field here, by name.
    Strings daemons;                             ///< Running programs that are known to write these settings.
    /// The devices that can keep the package awake; null where they were not looked at.
    std::shared_ptr<const DeviceSurvey> devices;
    /// What pasted tools say of the CPU's limits; null where there is none.
    std::shared_ptr<const ToolReports> toolReports;
    /// They were listed beside a log, wherever in the paste, and go with all of its samples.
    bool heldThroughout = false;
};

using SettingsPtr = std::shared_ptr<const Settings>;
using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// The CPUs whose own boost file is off. Empty where turbo is on or off for the whole machine.
CpuSet cpusWithBoostOff(const Settings& settings);

/// Each setting that has a value, under its knob's name, such as {"idle-limit", "C1 on CPUs 0-1; C3 on CPUs 2-3"}.
NamedValues listSettings(const Settings& settings);
/// What intel_pstate's max_perf_pct allows a kind of core; `missing` if that is all, or is not known.
double capByPerfPctMhz(const Machine& machine, const Settings& settings, const CoreKind& kind);

} // namespace turboscope
