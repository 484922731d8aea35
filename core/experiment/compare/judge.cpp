#include "base/units.h"
#include "experiment/compare/steps.h"

namespace turboscope {
namespace {

using Baselines = std::vector<std::optional<std::size_t>>;

void rescale(ComparedSet& set, double factor) {
    for (double& value : set.numbers.values) {
        value *= factor;
    }
    for (Run& run : set.runs) {
        run.value *= factor;
    }
}

/// A bare number is taken to be in the other's unit, unless the sizes show that to be unlikely.
bool comparable(const ComparedSet& baseline, const ComparedSet& set) {
    const double ratio = set.summary.median / baseline.summary.median;
    return baseline.quantity == set.quantity ||
           ((baseline.numbers.unit.empty() || set.numbers.unit.empty()) && !(ratio > 30 || ratio < 1.0 / 30));
}

/// Sets that can be compared must agree on which way is better. Where they disagree, none is called better.
void unifyDirections(std::vector<ComparedSet>& sets) {
    std::map<std::string, std::set<Better>> byUnit;
    for (ComparedSet& set : sets) {
        set.statedBetter = set.numbers.better;
        const bool implied = set.statedBetter == Better::Unknown && isTimeCost(set.numbers.unit);
        // A bare number goes with any unit.
        for (const std::string& unit : {set.numbers.unit, std::string()}) {
            byUnit[unit].insert(implied ? Better::Lower : set.statedBetter);
            byUnit[unit].erase(Better::Unknown);
        }
    }
    for (ComparedSet& set : sets) {
        const std::set<Better>& directions = byUnit[set.numbers.unit];
        set.numbers.better = directions.size() == 1 ? *directions.begin() : Better::Unknown;
    }
}

std::string mismatchNote(const ComparedSet& baseline, const ComparedSet& set) {
    const NumberSet& first = baseline.numbers;
    const NumberSet& second = set.numbers;
    const std::string why =
        first.unit == second.unit ? fmt::format("{} and {} measure different things", second.name, first.name)
        : first.unit.empty() || second.unit.empty()
            ? fmt::format("{} states no unit, and its figures are too far from the other's in {} to be in that",
                          first.unit.empty() ? first.name : second.name, first.unit + second.unit)
            : fmt::format("{} is in {} and {} in {}", second.name, second.unit, first.name, first.unit);
    return why + ", so they are not compared.";
}

Baselines baselinesBy(const std::vector<ComparedSet>& sets, const std::vector<BaselineKey>& pins) {
    const auto groupOf = [&](const ComparedSet& set) {
        std::vector<std::size_t> levels = set.levels;
        for (const BaselineKey& pin : pins) {
            levels[pin.dimension] = 0;
        }
        return levels;
    };
    std::map<std::vector<std::size_t>, std::size_t> baselineOfGroup;
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (std::all_of(pins.begin(), pins.end(), [&](const BaselineKey& pin) {
                return !pin.level || sets[i].levels[pin.dimension] == *pin.level;
            })) {
            baselineOfGroup.try_emplace(groupOf(sets[i]), i);
        }
    }
    Baselines baselines(sets.size());
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (const auto found = baselineOfGroup.find(groupOf(sets[i]));
            found != baselineOfGroup.end() && found->second != i) {
            baselines[i] = found->second;
        }
    }
    return baselines;
}

void contrastAll(Comparison& comparison, const Baselines& baselines, Contrast ComparedSet::*contrast) {
    constexpr std::size_t mostMismatchNotes = 5;
    auto& sets = comparison.sets;
    const std::size_t family = comparison.ranked
                                   ? sets.size() * (sets.size() - 1) / 2
                                   : sets.size() - std::count(baselines.begin(), baselines.end(), std::nullopt);
    std::size_t mismatches = 0;
    for (std::size_t i = 0; i < sets.size(); ++i) {
        sets[i].*contrast = {};
        if (!baselines[i]) {
            continue;
        }
        const ComparedSet& baseline = sets[*baselines[i]];
        if (comparable(baseline, sets[i])) {
            sets[i].*contrast = {baselines[i], welchDifference(baseline.numbers.values, sets[i].numbers.values,
                                                               comparison.options.confidencePct, family)};
        } else if (const std::string note = mismatchNote(baseline, sets[i]); contrast == &ComparedSet::change &&
                                                                             !contains(comparison.notes, note) &&
                                                                             ++mismatches <= mostMismatchNotes) {
            comparison.notes.push_back(note);
        }
    }
}

std::string verdictOn(const NumberSet& baseline, const NumberSet& set, const Difference& difference) {
    const std::string text = verdict(baseline, set, difference);
    return difference.significant ? text : fmt::format("{} against {}: {}", set.name, baseline.name, text);
}

} // namespace

double score(const ComparedSet& set) {
    return knownOr((set.numbers.better == Better::Lower ? -1 : 1) * set.summary.mean, -1e300);
}

std::string clockRemark(const ComparedSet& baseline, const ComparedSet& set) {
    const double mhz = set.meanOf(&Run::busyMhz);
    const double baselineMhz = baseline.meanOf(&Run::busyMhz);
    // A clock that differs only by chance explains nothing.
    if (!(std::abs(mhz - baselineMhz) >= 15) || set.numbers.unit == "MHz" ||
        !welchDifference(baseline.valuesOf(&Run::busyMhz), set.valuesOf(&Run::busyMhz)).significant) {
        return "";
    }
    const bool one = set.runs.front().ranOn.size() == 1 && baseline.runs.front().ranOn.size() == 1;
    return fmt::format("; the busy core{} ran {:.2f} against {:.2f} GHz", one ? "" : "s", mhz / 1000,
                       baselineMhz / 1000);
}

void unifyUnits(Comparison& comparison) {
    Strings units;
    for (ComparedSet& set : comparison.sets) {
        std::string& unit = set.numbers.unit;
        const auto like = std::find_if(units.begin(), units.end(), [&](const std::string& earlier) {
            return earlier == unit ||
                   (!earlier.empty() && !unit.empty() && contains(earlier, '/') == contains(unit, '/') &&
                    known(conversionFactor(unit, earlier)));
        });
        if (like == units.end()) {
            units.push_back(unit);
        } else if (*like != unit) {
            rescale(set, conversionFactor(unit, *like));
            unit = *like;
        }
        set.quantity = fmt::format("{}\n{}", unit, set.quantity);
        set.summary = summarize(set.numbers.values, comparison.options.confidencePct);
    }
    unifyDirections(comparison.sets);
}

void judge(Comparison& comparison) {
    contrastAll(comparison, baselinesBy(comparison.sets, comparison.pins), &ComparedSet::change);
}

void judgeAgainstFirst(Comparison& comparison) {
    auto& sets = comparison.sets;
    const bool chosen = comparison.options.choosesLayout();
    std::vector<BaselineKey> pins{{comparison.dimensions.size() - 1, std::nullopt}};
    if (comparison.machines.size() != comparison.fileNames.size() && comparison.dimensions.size() > 1) {
        pins.push_back({0, std::nullopt}); // Files of numbers are one row.
    }
    contrastAll(comparison, baselinesBy(sets, chosen ? comparison.pins : pins), &ComparedSet::vsFirst);
    const auto named = [&](const ComparedSet& set) {
        return chosen ? comparison.displayName(set)
                      : NumberSet{set.nameInRow, {}, set.numbers.unit, set.statedBetter, set.numbers.pluralName};
    };
    for (ComparedSet& set : sets) {
        if (const auto& [baseline, difference] = set.vsFirst; baseline) {
            set.verdict = verdictOn(named(sets[*baseline]), named(set), difference) +
                          (difference.significant ? clockRemark(sets[*baseline], set) : "");
        }
    }
}

} // namespace turboscope
