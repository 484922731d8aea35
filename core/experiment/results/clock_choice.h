#pragma once

#include "experiment/results/result.h"

namespace turboscope {

/// Chooses where each run's clock comes from. Two sources give slightly different figures for one clock, so a
/// configuration keeps to the source that it began with, also where it is resumed with more privilege.
class ClockChoice {
public:
    /// `runs` grows as the experiment goes on.
    explicit ClockChoice(const std::vector<Run>& runs) : runs_(runs) {}

    /// `best` is the source that the sampler uses.
    [[nodiscard]] ClockSource sourceFor(std::size_t configuration, const CpuSet& cpus, const Machine& machine,
                                        const Settings& settings, ClockSource best) const;
    /// For work that is too light for the kernel to measure. It takes effect, and returns true, only before any run has
    /// a clock, so that the probe's small cost falls on all configurations alike.
    bool turnToProbe();
    /// Makes the run's clock unknown if the earlier runs of its configuration had another source.
    void dropClockOfOtherSource(Run& run) const;

private:
    [[nodiscard]] ClockSource earlierSourceOf(std::size_t configuration) const;

    const std::vector<Run>& runs_;
    bool kernelMissedWork_ = false;
};

/// The end of a sentence that tells the user why a run with this source has no clock.
std::string whyNoClock(ClockSource source, bool ofCommand);

} // namespace turboscope
