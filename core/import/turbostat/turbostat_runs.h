#pragma once

#include "files/warnings.h"
#include "machine/settings.h"
#include "samples/timeline.h"

namespace turboscope {

/// Several runs of turbostat in one text make one log, of which one moment is explained. This tells the user which.
class TurbostatRuns {
public:
    /// A line that only stands between runs: a banner's first, a command or a heading.
    void takeBreak(bool isBanner);
    void takeRow() { afterBreak_ = false; }
    [[nodiscard]] bool nextHeaderStartsRun() const { return afterBreak_; }
    void takeHeader(std::size_t line);
    /// Whether the next sample is the first of a later run.
    [[nodiscard]] bool resumes() const { return count_ > 0 && !hasSample_; }
    void takeSample(const Sample& sample);
    void takeSettings(const Settings& settings, Warnings& warnings);
    void finish(Warnings& warnings) const;

private:
    struct Place {
        std::size_t number = 0;
        std::size_t line = 0;
        bool borrowsBanner = false;
    };

    bool afterBreak_ = false;
    bool freshBanner_ = false;
    bool anyBanner_ = false;
    bool hasSample_ = false;
    std::size_t count_ = 0; ///< Of the runs that have a sample.
    Place current_;
    Place explained_;
    double busyForS_ = 0;
    double longestBusyS_ = 0;
    Settings settings_;
};

} // namespace turboscope
