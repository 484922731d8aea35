#pragma once

#include "analysis/explain.h"

// Each rule is a pure function that names one cause, or nothing.
namespace turboscope {

inline constexpr double busyFromPct = 60;

/// What the rules look at, worked out once.
struct Situation {
    Situation(const Machine& of, const Settings& with, const Sample* during);

    const Machine& machine;
    const Settings& settings;
    const Sample* recent;

    /// The busy CPUs of the fastest kind at work, in the package that has most of them.
    CpuSet busy;
    /// The idle CPUs on the other cores of that kind and package. With nothing busy, all CPUs.
    CpuSet bystanders;
    std::size_t kind = 0;
    int activeCores = 0;
    int partlyBusyCores = 0; ///< Too idle to be judged, yet awake often enough to cost a step.
    double clockMhz = missing;
    double topMhz = missing;     ///< Of that kind.
    double ceilingMhz = missing; ///< For so many active cores.
    double allowedMhz = missing; ///< The ceiling, or less where turbo is off or the busy CPUs are capped.
    const PackageSample* package = nullptr;

    [[nodiscard]] bool loaded() const { return !busy.empty(); }
    /// Within measuring error of `mhz`, or above it.
    [[nodiscard]] bool reaches(double mhz) const;
    /// Whether a gap is left that neither the active cores nor a setting accounts for. True where that is unknown.
    [[nodiscard]] bool fallsShort() const { return loaded() && !reaches(allowedMhz); }
    [[nodiscard]] bool turboIsOff() const {
        return settings.turbo == TurboState::Off || settings.turbo == TurboState::FirmwareOff;
    }
    [[nodiscard]] bool isCapped(const PolicySettings& policy) const;
    [[nodiscard]] int coresOf(const CpuSet& cpus) const;
};

using Verdict = std::optional<Finding>;

Verdict turboOff(const Situation& now);
Verdict frequencyCap(const Situation& now);
Verdict slowGovernor(const Situation& now);
Verdict thriftyEpp(const Situation& now);
Verdict idleLimit(const Situation& now);
Verdict latencyRequest(const Situation& now);
Verdict restlessCores(const Situation& now);

Verdict tooManyActiveCores(const Situation& now);
Verdict powerLimit(const Situation& now);
Verdict heat(const Situation& now);
Verdict platformClamp(const Situation& now);
Verdict slowerKind(const Situation& now);
Verdict unfavouredCore(const Situation& now);
Verdict busySibling(const Situation& now);
Verdict hypervisor(const Situation& now);

} // namespace turboscope
