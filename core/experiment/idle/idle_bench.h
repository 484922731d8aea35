#pragma once

#include "experiment/idle/idle_search.h"
#include "knobs/control.h"
#include "machine/devices/survey.h"
#include "machine/settings.h"
#include "sampling/sampler.h"

namespace turboscope {

/// Thrown by IdleBench, to leave a window half done.
struct IdleSearchCancelled {};

/// Why changes cannot be tried any longer, by candidate. Each follows "since".
using LostChanges = std::map<std::size_t, std::string>;

/// What moves the package's sleep more than any one device does.
struct IdleConditions {
    std::optional<bool> displayOn;
    PowerSource powerSource = PowerSource::Unknown;

    bool operator==(const IdleConditions&) const = default;
};

/// A window that is yet to be judged.
struct IdleReading {
    IdleWindow window;
    bool idle = false;
    bool gap = false;
    IdleConditions atStart;
    IdleConditions atEnd;
    LostChanges lost;
    std::vector<std::size_t> stayedAwake; ///< Changes whose device did not suspend in time. Each is told of once.
};

/// The machine's side of an idle search: it makes and takes back changes, waits, and measures.
class IdleBench {
public:
    IdleBench(Os& os, const SamplerOptions& sampling, Control& control, const IdleSearch& search,
              std::function<bool()> cancelled);

    /// Puts these changes in force, and no others. Returns those that could not be made.
    LostChanges apply(const CandidateSet& changes);
    IdleReading measure();
    void putBack();

private:
    [[nodiscard]] const Change& changeOf(std::size_t candidate) const { return search_.candidates[candidate].change; }
    void takeBack(std::size_t candidate);
    void pause(double seconds);
    std::vector<std::size_t> settle();
    IdleConditions readConditions();
    std::map<std::string, std::optional<std::string>> readNodes();
    bool hasVanished(std::size_t candidate);
    LostChanges findLost(const std::map<std::string, std::optional<std::string>>& nodesBefore);

    Os& os_;
    Control& control_;
    const IdleSearch& search_;
    std::function<bool()> cancelled_;
    Sampler sampler_;
    std::vector<ChangeInForce> usersChanges_;
    std::map<std::size_t, std::vector<GateNode>> nodes_; ///< By candidate, of those that are still in the search.
    CandidateSet inForce_;
    CandidateSet justMade_;
    CandidateSet neverSuspend_;
    bool settled_ = false;
};

} // namespace turboscope
