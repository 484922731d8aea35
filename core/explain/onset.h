#pragma once

#include "explain/explain.h"

#include <map>

// Whether the busy clock changed at a plug, an unplug or a resume.
namespace turboscope {

/// Keeps what it has looked up, so it must not outlive a change of the timeline.
class OnsetFinder {
public:
    explicit OnsetFinder(const Timeline& timeline);

    /// For an episode. Nothing if its clock is what it was before the event.
    std::optional<Onset> ofEpisode(TimeSpan span);
    /// For the clock of the newest sample, and for as long as that has held.
    std::optional<Onset> ofPresent();
    /// The busy clock before the last resume, if the sample's is far lower and it has not been back since.
    double clockLostAtResumeMhz(const Sample& sample);

private:
    /// What some number of busy CPUs, or more, got around an event.
    struct Reference {
        double beforeMhz = missing;
        double regainedS = missing; ///< When they had again got about that for some time.
    };

    const Reference& referenceFor(const Event& event, int busyCpus);
    bool isFarLowerSince(const Event& event, const Sample& sample);
    std::optional<Onset> onsetAt(double startS, const Sample& typical);

    const Timeline& timeline_;
    std::vector<const Event*> events_;
    std::map<std::pair<const Event*, int>, Reference> references_;
};

/// "That began at 14:32:05, after a resume on battery."
std::string describeOnset(const Explanation& explanation, const Onset& onset);
/// The same for the work whose clock a cause decides. Empty where it has no onset.
std::string describeOnsetOf(const Explanation& explanation, Cause cause);

} // namespace turboscope
