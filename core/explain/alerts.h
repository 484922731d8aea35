#pragma once

#include "samples/timeline.h"

namespace turboscope {

struct AlertRules {
    bool throttling = false;
    double slowerThanMhz = missing; ///< For the mean clock of the busy CPUs.
    bool slowerAfterResume = false;
};

struct Alert {
    TimeSpan span; ///< From when the condition began until it was reported.
    std::string text;
};

/// Reports a condition once it has held for `holdS`, and again only after it has been absent for `rearmS`.
class AlertWatch {
public:
    static constexpr double holdS = 5;
    static constexpr double rearmS = 60;

    /// Looks at the samples that are new since the last call. The first call only notes where the history ends.
    std::vector<Alert> update(const Timeline& timeline, const AlertRules& rules);

private:
    struct Episode {
        double fromS = missing;
        double lastSeenS = missing;
        bool reported = false;

        /// Returns the span to report, if it is time to.
        std::optional<TimeSpan> follow(const Sample& sample, bool applies);
    };

    double seenUntilS_ = missing;
    Episode throttling_;
    Episode slowness_;
    Episode slowResume_;
};

} // namespace turboscope
