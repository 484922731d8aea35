#include "import/turbostat/turbostat_runs.h"

#include <fmt/format.h>

namespace turboscope {

void TurbostatRuns::takeBreak(bool isBanner) {
    afterBreak_ = true;
    freshBanner_ = freshBanner_ || isBanner;
    anyBanner_ = anyBanner_ || isBanner;
}

void TurbostatRuns::takeHeader() {
    if (afterBreak_) {
        bannerIsBorrowed_ = bannerIsBorrowed_ || (anyBanner_ && !freshBanner_);
        hasSample_ = freshBanner_ = afterBreak_ = false;
    }
}

void TurbostatRuns::takeSample() {
    count_ += std::exchange(hasSample_, true) ? 0 : 1;
}

void TurbostatRuns::takeSettings(const Settings& settings, Warnings& warnings) {
    const auto compare = [&](std::string_view what, const std::string& earlier, const std::string& later) {
        if (!earlier.empty() && !later.empty() && earlier != later) {
            warnings.aboutFile(
                fmt::format("{} differs between the runs: {}, then {}", what, quote(earlier), quote(later)));
        }
    };
    const auto governorIn = [](const Settings& of) { return of.policies.empty() ? "" : of.policies.front().governor; };
    const auto limitIn = [](const Settings& of) {
        return known(of.powerLimitW) ? fmt::format("{:g} W", of.powerLimitW) : "";
    };
    compare("the turbo switch", settings_.turboEvidence, settings.turboEvidence);
    compare("the governor", governorIn(settings_), governorIn(settings));
    compare("the power limit", limitIn(settings_), limitIn(settings));
    settings_ = settings;
}

void TurbostatRuns::finish(Warnings& warnings) const {
    if (count_ > 1) {
        warnings.aboutFile(
            fmt::format("there are {} runs of turbostat, which are taken as one log{}", count_,
                        bannerIsBorrowed_ ? "; a run without a banner gets the settings of the run before it" : ""));
    }
}

} // namespace turboscope
