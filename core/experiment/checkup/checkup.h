#pragma once

#include "base/document.h"
#include "machine/counter_terms.h"
#include "machine/settings.h"
#include "workloads/core_latency.h"
#include "workloads/ramp.h"

// What a check-up measured. This is all that is stored; verdict/checkup_verdict.h judges it whenever it is shown.
namespace turboscope {

/// In the order in which they run. The sustained load is last, since its heat would spoil the rest.
enum class Part { Idle, Ramp, OneCore, Ladder, AllCores, Vector, Latency, Efficiency, Sustained };
inline constexpr EnumNames<Part, 9> partNames{
    {"idle", "ramp", "one-core", "ladder", "all-cores", "vector", "latency", "efficiency", "sustained"}};
inline constexpr std::array allParts{Part::Idle,   Part::Ramp,    Part::OneCore,    Part::Ladder,   Part::AllCores,
                                     Part::Vector, Part::Latency, Part::Efficiency, Part::Sustained};

inline constexpr double usualSustainS = 120;
inline constexpr double longSustainS = 600;
inline constexpr double shortestSustainS = 1;
inline constexpr double longestSustainS = 3600;

struct CheckupRequest {
    std::set<Part> parts{allParts.begin(), allParts.end()};
    double sustainS = usualSustainS;
    double ratedMhz = missing; ///< Typed by the user; it wins over any other rating.
};

/// Cores that get a line of their own: a kind of a hybrid, a die of a two-die X3D, or else all cores.
struct CheckedGroup {
    std::string title; ///< "P cores", "V-Cache die"; "Cores" where it is the only one.
    CpuSet cpus;       ///< The usable ones.
};

/// What the explainer said of a measurement.
struct Diagnosis {
    std::string cause;      ///< By its name in JSON. Empty where nothing was found to hold the clock or the sleep.
    bool fault = false;     ///< The work got less than so many cores of its kind may reach, or the sleep was shallow.
    bool likely = false;    ///< The evidence points to the cause, but does not prove it.
    double limit = missing; ///< A power limit's watts, a cap's MHz, or the N of a PCN.
    std::string evidence;
    Prose remedy;
};

/// What else went on during a measurement.
struct Interference {
    double othersPct = missing; ///< What other programs took, in percent of one CPU.
    double stolenPct = missing; ///< Of the loaded CPUs' time, by a hypervisor.
    /// Why a poor figure may not be the machine's doing, such as "other programs took 80% of a CPU". Usually empty.
    std::string spoiltBy;
};

/// "80% of a CPU", or past one, "2.3 CPUs".
std::string describeCpuShare(double pct);

/// One load, held for a few seconds.
struct LoadReading {
    CpuSet cpus;
    std::vector<double> mhzByGroup; ///< By Checkup::groups; `missing` for a group that had no load.
    double mhz = missing;           ///< Of the fastest group that had load.
    double lowMhz = missing;        ///< The lowest of its samples.
    double highMhz = missing;       ///< Their 95th percentile.
    double expectedMhz = missing;   ///< What so many busy cores may reach; `missing` where that is not known.
    double workPerS = missing;
    double watts = missing;
    double temperatureC = missing;
    Diagnosis diagnosis;
    Interference interference;
};

struct IdlePart {
    double seconds = missing;
    double watts = missing;
    double temperatureC = missing;
    double busyPct = missing;
    double coresAsleepPct = missing; ///< Deeper than C1.
    double wakeUpsPerS = missing;
    std::string sleep;     ///< A name in sleepStateNames.
    std::string package;   ///< "package stops at PC2". Empty where the package is not counted.
    std::string sentences; ///< The verdict of `explain --idle`.
    Diagnosis diagnosis;
    Interference interference;
};

struct GroupRamp {
    std::size_t group = 0;
    int cpu = 0;
    Ramp ramp;
};

struct RampPart {
    std::vector<GroupRamp> ramps;
    Interference interference;
};

struct OneCorePart {
    LoadReading best;
    std::map<int, double> mhzByCpu; ///< Each core that was tried, by its first CPU.
    double ratedMhz = missing;
    std::string ratedOrigin; ///< Where that comes from, as the explainer words it.
};

struct LadderStep {
    int cores = 0; ///< Busy, of the fastest group in one package.
    LoadReading reading;
};

struct LadderPart {
    std::vector<LadderStep> steps; ///< Rising by cores. Each `expectedMhz` is from the CPU's own table, or `missing`.
};

struct WidthReading {
    int bits = 0; ///< 0 for scalar work, which comes first.
    LoadReading oneCore;
    LoadReading allCores;
};

struct VectorPart {
    std::vector<WidthReading> widths;
    std::string skipped; ///< Such as "this CPU has no AVX-512". Empty if every width ran.
};

struct LatencyPart {
    std::vector<CorePair> pairs;
    Interference interference;
};

struct CapReading {
    double capMhz = 0;
    LoadReading reading;
};

struct EfficiencyPart {
    std::vector<CapReading> caps; ///< Rising by cap. The last is no cap.
};

struct SustainedPoint {
    double atS = 0; ///< The end of its interval, since the load began.
    std::vector<double> mhzByGroup;
    double workPerS = missing;
    double watts = missing;
    double temperatureC = missing;
};

/// A lasting fall of the fastest group's clock.
struct StepDown {
    double atS = 0; ///< When it began.
    double fromMhz = missing;
    double toMhz = missing;
    double fromW = missing;
    double toW = missing;
    bool gradual = false; ///< The clock slid for many seconds, as it does under rising heat.
    Diagnosis diagnosis;
};

struct SustainedPart {
    std::vector<SustainedPoint> points; ///< Four a second.
    std::vector<StepDown> steps;
    double expectedMhz = missing; ///< What all cores may reach.
    double restW = missing;       ///< Just before the load.
    double restC = missing;
    /// The mean that the long-term power limit applies to, as the load began, and when that limit should then bind.
    double meanBeforeW = missing;
    double predictedStepS = missing;
    Diagnosis diagnosis; ///< Of the end.
    Interference interference;
};

struct Checkup {
    CheckupRequest request;
    MachinePtr machine;
    SettingsPtr settings;      ///< At the start.
    std::string demo;          ///< The simulated model, or empty.
    double startedS = missing; ///< Unix time.
    std::string label;
    std::string note;
    ClockSource source = ClockSource::None; ///< Of the clocks under load.
    std::vector<CheckedGroup> groups;       ///< Fastest first; never empty.

    std::optional<IdlePart> idle;
    std::optional<RampPart> ramp;
    std::optional<OneCorePart> oneCore;
    std::optional<LadderPart> ladder;
    std::optional<LoadReading> allCores;
    std::optional<VectorPart> vector;
    std::optional<LatencyPart> latency;
    std::optional<EfficiencyPart> efficiency;
    std::optional<SustainedPart> sustained;
    /// Why a part that was asked for cannot run here, in lower case and without a full stop.
    std::map<Part, std::string> obstacles;
    bool finished = false; ///< False if it was stopped, or is still running.

    [[nodiscard]] bool has(Part part) const;
};

/// Reads a list such as "idle,one-core". Throws a UsageError that lists the parts.
std::set<Part> parseParts(std::string_view text);
/// Throws a UsageError for a request that is out of range.
void checkRequest(const CheckupRequest& request);

} // namespace turboscope
