#pragma once

#include "base/cpu_set.h"
#include "base/missing.h"
#include "base/text.h"
#include "os/platform.h"

#include <map>
#include <memory>
#include <span>

namespace turboscope {

/// Where a capture keeps what no kernel node holds.
inline const std::string captureNotes = "/turboscope";

/// Hygon's CPUs are Zen under licence, and count as AMD's.
enum class Vendor { Other, Intel, Amd };

inline Vendor vendorWhere(bool isIntel, bool isAmd) {
    if (isIntel) {
        return Vendor::Intel;
    }
    return isAmd ? Vendor::Amd : Vendor::Other;
}

struct CpuIdentity {
    Vendor vendor = Vendor::Other;
    int family = -1;
    int model = -1;
    std::string brand;
    /// In the spelling of /proc/cpuinfo; empty where nothing is known of the features.
    std::set<std::string, std::less<>> flags;
    double tscMhz = missing;
    std::string microcode; ///< Its revision, such as "0x12b"; empty where it was not read.

    [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
};

struct IdleState {
    std::string name;
    std::string description;
    double latencyUs = missing;
    bool offByDefault = false;
    int acpiType = 0; ///< 1 to 3, where FreeBSD gives it.
};

/// Whether a core in the idle state of this name still counts as active for the turbo ratio limits.
bool isShallowState(std::string_view name);

struct Cpu {
    int id = 0;
    bool online = true;
    bool allowed = true; ///< Ours to probe and load.
    bool isolated = false;
    int package = -1;      ///< This and the next two are -1 where unknown.
    int core = -1;         ///< As the kernel numbers it: sparse, and repeated in each package.
    int firstSibling = -1; ///< The lowest CPU of this core, which names the core across the machine.
    std::size_t kind = 0;
    double minMhz = missing;
    double baseMhz = missing;
    double maxMhz = missing; ///< The highest that the OS or the CPU lists. A turbo marker is lower than max turbo.
    std::vector<IdleState> idleStates;
    double preference = missing; ///< AMD's ranking of its cores. Higher is faster.
    /// The highest clock that the OS lists, where that is shown to be wrong. The OS's clock limits are on its scale.
    double discreditedMhz = missing;
};

/// The highest clock with up to `activeCores` cores of a kind awake in a package.
struct TurboStep {
    int activeCores = 0;
    double mhz = 0;
};

struct CoreKind {
    std::string name = "standard";
    double baseMhz = missing;
    double maxMhz = missing;
    double turboMhz = missing; ///< Max turbo, where it is known and above base.
    std::string baseOrigin;
    std::string maxOrigin;
    std::vector<TurboStep> ladder;
    bool ladderMeasured = false;
    /// The kernel computes the maximum of most Ryzens from a constant, so it may be well above the rated clock.
    bool maxIsEstimate = false;
    /// The highest clock that the OS lists, where that is shown to be wrong. No other field then holds it.
    double discreditedMhz = missing;
    bool byClockAlone = false; ///< Nothing but its top clock tells it from the other kinds.
    /// `turboMhz` is AMD's rating of the best core. `maxMhz` is still the OS's figure, on whose scale the caps are.
    bool topIsRated = false;

    [[nodiscard]] bool topIsEstimate() const {
        return maxIsEstimate && !topIsRated && (ladder.empty() || ladderMeasured);
    }
    /// Where `turboMhz` comes from.
    [[nodiscard]] std::string topOrigin() const { return topIsRated ? "AMD's rating for this model" : maxOrigin; }
    /// The turbo limit for so many active cores, else max turbo.
    [[nodiscard]] double ceilingMhz(int activeCores) const;
};

/// CPUs that share one set of frequency settings.
struct FrequencyPolicy {
    std::string name;
    std::string folder; ///< The prefix of its nodes, with the separator.
    CpuSet cpus;
    std::vector<double> levelsMhz; ///< Falling; empty unless the driver works from a table.
    bool lacksBoost = false;       ///< The driver lists no boost for these CPUs, so their own switch stays off.
};

/// CPUs that share a third-level cache.
struct L3Domain {
    CpuSet cpus;
    double kib = missing;
};

enum class CacheLevel { L1Data, L1Instructions, L2 };
inline constexpr EnumNames<CacheLevel, 3> cacheLevelNames{{"l1d", "l1i", "l2"}};

/// The caches of one level, size and kind of core, below the third level.
struct CacheGroup {
    CacheLevel level = CacheLevel::L2;
    double kib = missing; ///< Of each.
    int count = 0;
    CpuSet cpus; ///< Those that they serve.
};

enum class TurboSupport { Unknown, Absent, Present, DisabledByFirmware };
inline constexpr EnumNames<TurboSupport, 4> turboSupportNames{{"unknown", "absent", "present", "disabled-by-firmware"}};

/// What a sample's shares of idle states are shares of.
enum class IdleBasis {
    None,      ///< There are no states: time is busy, idle or stolen.
    Requested, ///< Time, in the states that the OS asked for.
    Reached,   ///< Time, in the states that the hardware counted.
    Entries,   ///< Idle entries, not time: FreeBSD's cx_usage.
};
inline constexpr EnumNames<IdleBasis, 4> idleBasisNames{{"none", "requested", "reached", "entries"}};

/// The firmware's limit on the package's sleep, from MSR 0xE2.
struct PackageLimit {
    static constexpr int none = 99;

    int deepest = none; ///< The N of the deepest PCN that is allowed. 0 and 1 allow no package state.
    bool locked = false;
};

struct SourceStatus {
    std::string name;
    bool usable = false;
    std::string reason; ///< What it gives, or why it cannot be used.
};

/// What a machine is. Settings, which change, are kept apart.
struct Machine {
    Platform platform = Platform::Linux;
    Origin origin = Origin::Native;
    CpuIdentity identity;
    std::string kernel;
    /// Those that bear on speed. Nothing where they were not recorded.
    std::optional<std::string> bootArguments;
    double tickHz = missing;
    bool virtualMachine = false;
    bool bareMetal = false;    ///< It is known to be no virtual machine.
    bool allCpusListed = true; ///< False for a fragment of a capture, whose machine may have more CPUs.
    bool pasted = false;       ///< It is pieced together from what other tools printed, so anything may be left out.
    bool privileged = false;   ///< It is read as root, or through the helper.
    double busMhz = missing;
    TurboSupport turbo = TurboSupport::Unknown;
    std::string turboEvidence;  ///< What shows that the firmware has disabled turbo.
    double criticalC = missing; ///< Intel's TjMax, or the temperature that a board holds its CPU to.
    double throttleOffsetC = 0; ///< How far below that throttling is known to start.
    /// Whether the firmware has locked the RAPL limits, and left PL1 enabled, where their register was read.
    std::optional<bool> powerLimitLocked;
    bool lockedLimitEnabled = false;
    /// The enabled limits in that register of the first package. Not recorded: the settings carry them.
    double registerLongTermW = missing;
    double registerShortTermW = missing;
    std::optional<PackageLimit> packageLimit; ///< Nothing where the register was not read.
    bool cpuctlLoaded = false;                ///< FreeBSD's module for the registers, which any user can see.
    std::string frequencyDriver;
    std::string idleDriver;
    std::vector<Cpu> cpus;           ///< Rising by id, offline ones included.
    std::vector<CoreKind> kinds{{}}; ///< Fastest first; never empty.
    std::vector<FrequencyPolicy> policies;
    std::vector<L3Domain> l3Domains; ///< Rising by first CPU; empty where there are none, or none were read.
    std::vector<CacheGroup> caches;  ///< By level, then by kind; only those whose size was read.
    /// The CPUs of cores that share a second-level cache, as E cores do. Rising by first CPU.
    std::vector<CpuSet> clusters;
    /// Every CPU's idle states by name, shallow first. A sample's shares of time follow this order.
    Strings idleStates;
    IdleBasis idleBasis = IdleBasis::None;
    std::vector<SourceStatus> sources;
    /// How the samples came about, where a reader should know: an assumed interval, say.
    std::string remark;

    [[nodiscard]] const Cpu* find(int id) const;
    [[nodiscard]] Cpu* find(int id);
    [[nodiscard]] const CoreKind& kindOf(int cpu) const;
    [[nodiscard]] CpuSet online() const;
    /// Online and allowed.
    [[nodiscard]] CpuSet usable() const;
    /// The online CPUs of each core, by package and then by first CPU. A CPU of unknown core stands alone.
    [[nodiscard]] std::vector<CpuSet> cores() const;
    /// Of what is online; 0 where the topology is unknown.
    [[nodiscard]] std::size_t packageCount() const;
    [[nodiscard]] std::size_t coreCount() const;
    /// (clock - base) / bus step, rounded; negative below base.
    [[nodiscard]] double turboSteps(int cpu, double mhz) const;
    [[nodiscard]] bool sourceUsable(std::string_view name) const;
    /// Its samples are from another tool's log.
    [[nodiscard]] bool logged() const {
        return origin == Origin::Turbostat || origin == Origin::Cpupower || origin == Origin::AutoCpufreq ||
               origin == Origin::Powertop;
    }
    [[nodiscard]] bool simulated() const { return origin == Origin::Simulator; }
};

using MachinePtr = std::shared_ptr<const Machine>;

/// The kernel's major and minor version, as in "Linux 6.12.3" or "FreeBSD 14.1-RELEASE".
std::optional<std::pair<int, int>> kernelVersion(const Machine& machine);

/// Firmware lists all of turbo as one level 1 MHz above the base.
bool hasTurboMarker(const std::vector<double>& levelsMhz);

/// "native", "simulated" or the tool that logged it. A capture prints as the machine that it was taken of.
std::string_view originName(const Machine& machine);

/// The first usable CPU of each core.
CpuSet onePerCore(const Machine& machine);

/// Throws a UsageError that names the CPUs which are absent, offline or not ours.
void requireUsable(const Machine& machine, const CpuSet& cpus);

} // namespace turboscope
