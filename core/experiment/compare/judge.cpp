#include "base/units.h"
#include "experiment/compare/steps.h"
#include "experiment/compare/untested.h"

namespace turboscope {
namespace {

using Baselines = std::vector<std::optional<std::size_t>>;

void rescale(ComparedSet& set, double factor) {
    set.numbers.multiplyBy(factor);
    for (Run& run : set.runs) {
        run.value *= factor;
    }
}

/// A bare number is taken to be in the other's unit, unless the sizes show that to be unlikely.
bool comparable(const ComparedSet& baseline, const ComparedSet& set) {
    const double ratio =
        knownOr(set.summary.median, set.summary.mean) / knownOr(baseline.summary.median, baseline.summary.mean);
    return baseline.quantity == set.quantity ||
           ((baseline.numbers.unit.empty() || set.numbers.unit.empty()) && !(ratio > 30 || ratio < 1.0 / 30));
}

/// Sets that can be compared must agree on which way is better. Where they disagree, none is called better.
void unifyDirections(std::vector<ComparedSet>& sets) {
    std::map<std::string, std::set<Better>> byUnit;
    for (const ComparedSet& set : sets) {
        const bool implied = set.numbers.better == Better::Unknown && isTimeCost(set.numbers.unit);
        // A bare number goes with any unit.
        for (const std::string& unit : {set.numbers.unit, std::string()}) {
            byUnit[unit].insert(implied ? Better::Lower : set.numbers.better);
            byUnit[unit].erase(Better::Unknown);
        }
    }
    for (ComparedSet& set : sets) {
        const std::set<Better>& directions = byUnit[set.numbers.unit];
        set.numbers.better = directions.size() == 1 ? *directions.begin() : Better::Unknown;
    }
}

std::string whyNotComparable(const NumberSet& baseline, const NumberSet& set) {
    if (baseline.unit == set.unit) {
        return fmt::format("{} and {} measure different things", set.name, baseline.name);
    }
    if (baseline.unit.empty() || set.unit.empty()) {
        return fmt::format("{} states no unit, and its figures are too far from the other's to be in {}",
                           baseline.unit.empty() ? baseline.name : set.name, baseline.unit + set.unit);
    }
    return fmt::format("{} is in {} and {} in {}", set.name, set.unit, baseline.name, baseline.unit);
}

Baselines baselinesBy(const std::vector<ComparedSet>& sets, const std::vector<BaselineKey>& keys, bool ranked) {
    const auto groupOf = [&](const ComparedSet& set) {
        std::vector<std::size_t> levels = set.levels;
        for (const BaselineKey& key : keys) {
            levels[key.dimension] = 0;
        }
        // A core is ranked among those of its kind.
        const Cpu* cpu = ranked && set.cpus.size() == 1 ? set.machine->find(*set.cpus.begin()) : nullptr;
        levels.push_back(cpu != nullptr ? cpu->kind : 0);
        return levels;
    };
    std::map<std::vector<std::size_t>, std::size_t> baselineOfGroup;
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (std::ranges::all_of(keys, [&](const BaselineKey& key) {
                return !key.level || sets[i].levels[key.dimension] == *key.level;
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
        const auto like = std::ranges::find_if(units, [&](const std::string& earlier) {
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
        set.summary = summarizeSet(set.numbers, comparison.options.confidencePct);
    }
    unifyDirections(comparison.sets);
}

void judge(Comparison& comparison) {
    constexpr std::size_t mostMismatchNotes = 5;
    auto& sets = comparison.sets;
    const Baselines baselines = baselinesBy(sets, comparison.baselineKeys, comparison.ranked);
    const std::size_t family = comparison.ranked
                                   ? sets.size() * (sets.size() - 1) / 2
                                   : sets.size() - std::count(baselines.begin(), baselines.end(), std::nullopt);
    std::size_t mismatches = 0;
    for (ComparedSet& set : sets) {
        set.change = {};
        set.isBaseline = false;
    }
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (!baselines[i]) {
            continue;
        }
        ComparedSet& baseline = sets[*baselines[i]];
        if (comparable(baseline, sets[i])) {
            baseline.isBaseline = true;
            sets[i].change = {baselines[i], welchDifference(baseline.summary, sets[i].summary,
                                                            comparison.options.confidencePct, family)};
            continue;
        }
        const std::string note = whyNotComparable(baseline.numbers, sets[i].numbers) + ", so they are not compared.";
        if (mismatches < mostMismatchNotes && !contains(comparison.notes, note)) {
            comparison.notes.push_back(note);
            ++mismatches;
        }
    }
}

std::string verdictAgainstBaseline(const Comparison& comparison, const ComparedSet& set) {
    if (!set.change.baseline) {
        return "";
    }
    if (set.change.difference.isUntested()) {
        return untestedVerdict(comparison, set);
    }
    const ComparedSet& baseline = comparison.sets[*set.change.baseline];
    const NumberSet named = comparison.nameInSentence(set);
    const NumberSet namedBaseline = comparison.nameInSentence(baseline);
    const std::string text = verdict(namedBaseline, named, set.change.difference);
    return set.change.difference.significant ? text + clockRemark(baseline, set)
                                             : fmt::format("{} against {}: {}", named.name, namedBaseline.name, text);
}

} // namespace turboscope
