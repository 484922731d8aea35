#pragma once

#include "explain/rules/situation.h"

namespace turboscope {

using ExplanationPtr = std::shared_ptr<const Explanation>;

/// One sample, and what the rules make of it.
struct Moment {
    MachinePtr machine;
    SettingsPtr settings;
    SamplePtr sample;
    /// Its causes are this sample's, but its figures and sentences may be those of an earlier one that was like it.
    ExplanationPtr verdict;
    double clockMhz = missing;
};

/// Judges a run of samples. The rules take far longer than reading a sample does, and most samples are like an earlier
/// one in all that the rules look at, so those share its verdict.
class SampleJudge {
public:
    explicit SampleJudge(double ratedMhz, ProgramChoice program = {}) : ratedMhz_(ratedMhz), program_(program) {}

    Moment judge(const MachinePtr& machine, const SettingsPtr& settings, const SamplePtr& sample);
    /// The verdict in the sample's own figures.
    [[nodiscard]] ExplanationPtr ownVerdict(const Moment& moment) const;
    [[nodiscard]] double ratedMhz() const { return ratedMhz_; }
    [[nodiscard]] const ProgramChoice& program() const { return program_; }

private:
    double ratedMhz_;
    ProgramChoice program_;
    MachinePtr machine_;
    SettingsPtr settings_;
    std::shared_ptr<const CoreLayout> layout_;
    std::map<std::vector<double>, ExplanationPtr> verdicts_;
};

} // namespace turboscope
