#include "import/turbostat/turbostat_runs.h"

#include <fmt/format.h>

#include <algorithm>

namespace turboscope {

void TurbostatRuns::takeBreak(bool isBanner) {
    afterBreak_ = true;
    freshBanner_ = freshBanner_ || isBanner;
    anyBanner_ = anyBanner_ || isBanner;
}

void TurbostatRuns::takeHeader(std::size_t line) {
    if (afterBreak_ || current_.line == 0) {
        current_ = {count_ + 1, line, anyBanner_ && !freshBanner_};
        hasSample_ = freshBanner_ = false;
        afterBreak_ = false;
    }
}

void TurbostatRuns::takeSample(const Sample& sample) {
    hasSample_ = true;
    count_ = current_.number;
    // As explainSpan() chooses: the last moment at which some CPU had been busy for a while, else the end.
    const bool busy =
        std::ranges::any_of(sample.cpus, [](const CpuSample& cpu) { return cpu.busyPct >= fullyBusyFromPct; });
    busyForS_ = busy ? std::min(busyForS_ + sample.durationS, 3.0) : 0;
    if (busyForS_ >= longestBusyS_) {
        longestBusyS_ = busyForS_;
        explained_ = current_;
    }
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
        warnings.aboutFile(fmt::format(
            "there are {} runs of turbostat, and only run {}, whose table starts at line {}, is explained{}; to have "
            "another explained, give it alone",
            count_, explained_.number, explained_.line,
            explained_.borrowsBanner ? ", with the settings in an earlier run's banner" : ""));
    }
}

} // namespace turboscope
