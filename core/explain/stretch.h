#pragma once

#include "explain/sample_judge.h"

namespace turboscope {

/// A clock that is lower by this share has dipped, even under a fault that held before.
inline constexpr double dipShare = 0.1;

/// What many samples say of one cause. The highest that any of them says holds for all.
enum class Showing {
    Untested, ///< No CPU worked, so the cause had nothing to hold back.
    RuledOut,
    Doubted, ///< It was ruled out at the instants that were read, but the clock dipped between two of them.
    NotChecked,
    Glimpsed, ///< It was found only in a ripple, or in a setting that was gone before the sample ended.
    Found,
};

struct CauseTally {
    Showing showing = Showing::Untested;
    // The verdict that shows it best, and where that is from.
    ExplanationPtr verdict;
    SettingsPtr settings;
    double timeS = missing;

    double foundS = 0;
    Mean costMhz; ///< By the second, so its sum is the megacycles that each working core lost.
};

/// One tally for each row of `rules`.
class CauseTallies {
public:
    CauseTallies();
    explicit CauseTallies(const Moment& moment);

    void add(const CauseTallies& other);
    /// Nothing here counts as found any longer, and what was found is not ruled out either.
    void demoteToGlimpses();
    /// For a dip that was over before anything could be read.
    void doubt(Cause cause);
    [[nodiscard]] const CauseTally& operator[](std::size_t rule) const { return tallies_[rule]; }

private:
    std::vector<CauseTally> tallies_;
};

/// Neighbouring samples whose clock one cause decided. One in which some CPU worked is an episode.
class Stretch {
public:
    explicit Stretch(const Moment& moment);

    [[nodiscard]] bool isContinuedBy(const Stretch& next) const;
    /// Whether this is a sample or two of `next`'s fault, in which the clock had not yet found its level.
    [[nodiscard]] bool isSettlingInto(const Stretch& next, const std::optional<Stretch>& before) const;
    /// Whether this is a sample or two in which the fault of the stretch before it eased.
    [[nodiscard]] bool isEasingOf(const Stretch& before) const;
    /// Whether heat took the clock down from `before`, and `next` is still down for no other reason. The kernel counts
    /// only the start of throttling.
    [[nodiscard]] bool isHeatThatLastsInto(const Stretch& next, const Stretch& before) const;
    /// `next` is a sample or two, with any that have joined it.
    void extend(const Stretch& next);
    /// Whether this is a sample or two in which the neighbour's cause was setting in or letting go.
    [[nodiscard]] bool isEdgeOf(const Stretch& neighbour) const;
    /// Whether this is a sample or two that differ too little from the neighbour to be worth telling, or a burst
    /// of light work on an idle machine.
    [[nodiscard]] bool isRippleIn(const Stretch& neighbour) const;
    /// Whether this is a sample or two in which the clock fell below the neighbour's, for no known cause.
    [[nodiscard]] bool isBriefDipFrom(const Stretch& neighbour) const;
    /// Takes in an edge or a ripple.
    void join(Stretch brief);

    [[nodiscard]] const Explanation& verdict() const { return *typical.verdict; }
    [[nodiscard]] const Finding& deciding() const;
    [[nodiscard]] bool heldBack() const { return verdict().health == Health::HeldBack; }
    /// A dip begins and ends within a sample, which then has only a part of it. Its clock leaves out those two.
    [[nodiscard]] bool hasPartialEnds() const;
    [[nodiscard]] double clockMhz() const;
    [[nodiscard]] bool isBrief() const;
    /// Whether this is the second or so before a Ryzen's firmware was next read, and named the neighbour's limit.
    [[nodiscard]] bool awaitsReadingOf(const Stretch& neighbour) const;
    [[nodiscard]] Episode episode() const;

    TimeSpan span;
    /// The sample whose verdict speaks for the stretch.
    Moment typical;
    CauseTallies tallies;
    Mean allClocksMhz;
    Mean costMhz; ///< Of the deciding cause.
    WhatRan programs;
    /// Its verdict rests on its neighbour's clock, so its own samples cannot give it again.
    bool judgedByNeighbour = false;

private:
    [[nodiscard]] bool touches(const Stretch& other) const;
    [[nodiscard]] bool sharesCauseWith(const Stretch& next) const;
    [[nodiscard]] bool sharesLevelWith(const Stretch& next) const;
    void cover(const Stretch& other);

    std::size_t ownSamples_ = 1;
    std::size_t joinedSamples_ = 0;
    Mean ownMhz_;
    Mean innerMhz_;
    Mean lastMhz_;
    SettingsPtr lastSettings_;
    double sampleS_;
};

} // namespace turboscope
