#pragma once

#include "experiment/compare/comparison.h"

namespace turboscope {

/// Which configuration wins, by how much and how surely, or that none does. Further sentences say what the clock and
/// the energy add to that. Takes what pooledByClass() gives.
Strings answerOf(const Comparison& shown);

/// The sets that share a baseline.
struct BaselineGroup {
    const ComparedSet* baseline = nullptr;
    std::vector<const ComparedSet*> others;

    /// The best of those that were shown to beat the baseline. Null if none was.
    [[nodiscard]] const ComparedSet* winner() const;
    /// How many pairs its sets make. A comparison that the data chose must hold for all of them.
    [[nodiscard]] std::size_t pairs() const { return others.size() * (others.size() + 1) / 2; }
};

/// What a study's own question adds to the answer: turbo headroom, energy, or the cost of sharing a core.
Strings findingsOf(const Comparison& shown, const std::vector<BaselineGroup>& baselineGroups);

/// The total that a set of CPUs would give if each ran as fast as it does alone. `missing` without those runs.
double totalIfAlone(const Comparison& shown, const ComparedSet& set);

} // namespace turboscope
