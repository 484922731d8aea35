#pragma once

#include "explain/stretch.h"

#include <deque>

namespace turboscope {

/// Cuts time into stretches as its samples come. It outlasts the thinning of a history, which blurs short dips.
class EpisodeLog {
public:
    static constexpr std::size_t liveCapacity = 250;
    static constexpr std::size_t fileCapacity = 10000;

    /// Past `capacity` stretches, old ones are forgotten, and explainSpan() finds them again in the history. Those with
    /// a fault go last. With a `program`, it takes only the samples in which that worked.
    explicit EpisodeLog(std::size_t capacity = liveCapacity, const ProgramChoice& program = {})
        : capacity_(capacity), judge_(missing, program) {}

    /// Takes the samples of `span` that it has not seen. Call it whenever the timeline has grown.
    void follow(const Timeline& timeline, double ratedMhz, TimeSpan span = {});
    /// The stretches that lie wholly in the span, in order of time. The newest may yet grow or be joined to another.
    [[nodiscard]] std::vector<Stretch> inside(TimeSpan span) const;
    /// Those that end after the time, and up to `earlier` more before them.
    [[nodiscard]] std::vector<Stretch> endingAfter(double timeS, std::size_t earlier) const;

private:
    /// The stretches that later samples can still change.
    struct Tail {
        std::optional<Stretch> previous;
        std::optional<Stretch> current;

        /// Returns the stretch that this has made final, if any.
        std::optional<Stretch> add(Stretch next);
        /// The stretches as they stand if no sample follows.
        std::vector<Stretch> end() &&;

    private:
        bool extendCurrent(Stretch& next);
        /// Hands `current` to `previous`, if it is only that one's edge, ripple or easing.
        bool mergeCurrentBack();
    };

    void forgetIfOutdated(const Timeline& timeline, double ratedMhz);
    void take(const Timeline& timeline, const SamplePtr& sample);
    void applyLateSettings(const Moment& now);
    void release(std::size_t count);
    [[nodiscard]] Stretch finished(Stretch stretch) const;
    /// Those after `final_`, as they stand if no sample follows.
    [[nodiscard]] std::vector<Stretch> unfinished() const;

    std::size_t capacity_;
    SampleJudge judge_;
    MachinePtr machine_;
    SettingsPtr settings_;
    double seenUntilS_ = TimeSpan().fromS;
    /// The newest samples, while a change of setting that has yet to be read could explain them.
    std::deque<Stretch> waiting_;
    Tail tail_;
    std::deque<Stretch> final_;
};

} // namespace turboscope
