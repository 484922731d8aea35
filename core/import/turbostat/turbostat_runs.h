#pragma once

#include "files/warnings.h"
#include "machine/settings.h"

namespace turboscope {

/// Several runs of turbostat in one text make one log. This finds where each starts, and tells how they differ.
class TurbostatRuns {
public:
    /// A line that only stands between runs: a banner's first, a command or a heading.
    void takeBreak(bool isBanner);
    void takeRow() { afterBreak_ = false; }
    [[nodiscard]] bool nextHeaderStartsRun() const { return afterBreak_; }
    void takeHeader();
    /// Whether the next sample is the first of a later run.
    [[nodiscard]] bool resumes() const { return count_ > 0 && !hasSample_; }
    void takeSample();
    void takeSettings(const Settings& settings, Warnings& warnings);
    void finish(Warnings& warnings) const;

private:
    bool afterBreak_ = false;
    bool freshBanner_ = false;
    bool anyBanner_ = false;
    bool hasSample_ = false;
    bool bannerIsBorrowed_ = false; ///< Some run has none of its own, and follows one that has.
    std::size_t count_ = 0;         ///< Of the runs that have a sample.
    Settings settings_;
};

} // namespace turboscope
