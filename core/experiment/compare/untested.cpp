#include "experiment/compare/untested.h"

#include "experiment/compare/output/result_table.h"

namespace turboscope {
namespace {

std::string signedPercent(const Difference& change) {
    return fmt::format("{:+.1f}%", std::round(10 * change.percent) / 10 + 0.0);
}

std::string rowNameOf(const Comparison& shown, const ComparedSet& set) {
    return printable(shown.nameIn(set, shown.dimensionsWhere(false)));
}

/// For more changes than can each have a sentence.
std::string rangeOfUntested(const Comparison& shown, const std::vector<const ComparedSet*>& sets) {
    const auto [least, most] =
        std::ranges::minmax(sets, {}, [](const ComparedSet* set) { return knownOr(set->change.difference.ratio, 1); });
    const auto nameOf = [&](const ComparedSet& set) { return shown.displayName(set).name; };
    const auto baselineOf = [&](const ComparedSet* set) { return nameOf(shown.sets[*set->change.baseline]); };
    const ComparedSet& first = *sets.front();
    const bool alike = std::ranges::all_of(sets, [&](const ComparedSet* set) {
        return nameOf(*set) == nameOf(first) && baselineOf(set) == baselineOf(&first) &&
               set->numbers.better == first.numbers.better && known(set->change.difference.ratio);
    });
    if (!alike) {
        return fmt::format("The table gives {} changes, all untested.", sets.size());
    }
    const auto span = [](const std::string& low, const std::string& high) {
        return low == high ? low : fmt::format("{} to {}", low, high);
    };
    const Difference& low = least->change.difference;
    const Difference& high = most->change.difference;
    return fmt::format("Over {} rows, {} {} {} ({}), untested.", sets.size(), printable(nameOf(first)),
                       claimOfMultiple(shown.displayName(first), span(formatRatio(low.ratio), formatRatio(high.ratio))),
                       printable(baselineOf(&first)), span(signedPercent(low), signedPercent(high)));
}

} // namespace

std::string untestedVerdict(const Comparison& comparison, const ComparedSet& set) {
    const ComparedSet& baseline = comparison.sets[*set.change.baseline];
    const FigureScale scale(set.numbers.unit, {baseline.summary, set.summary});
    const auto figureOf = [&](const ComparedSet& each) {
        return std::string(trim(scale.format(each.summary.mean) + ' ' + printable(scale.unit())));
    };
    const NumberSet named = comparison.displayName(set);
    const std::string baselineName = printable(comparison.displayName(baseline).name);
    const Difference& change = set.change.difference;
    const std::string claim = known(change.ratio)
                                  ? fmt::format("{} {} ({})", claimOfMultiple(named, formatRatio(change.ratio)),
                                                baselineName, signedPercent(change))
                                  : "against " + baselineName;
    const bool mayBeRounding = change.difference != 0 &&
                               std::abs(change.difference) < 1.001 * std::fmax(set.numbers.step, baseline.numbers.step);
    return fmt::format("{} {}: {} against {}, untested{}", printable(named.name), claim, figureOf(set),
                       figureOf(baseline),
                       mayBeRounding ? "; that is within the last digit that was printed, so it may be rounding" : "");
}

Strings untestedAnswer(const Comparison& shown) {
    constexpr std::size_t mostSentences = 3;
    std::vector<const ComparedSet*> sets;
    for (const ComparedSet& set : shown.sets) {
        // An experiment that is under way will have more runs soon.
        if (set.change.difference.isUntested() && !shown.provisional) {
            sets.push_back(&set);
        }
    }
    if (sets.empty()) {
        return {};
    }
    const auto sentenceOn = [&](const ComparedSet* set) {
        const std::string row = rowNameOf(shown, *set);
        return fmt::format("{}{}{}.", row, row.empty() ? "" : ": ", untestedVerdict(shown, *set));
    };
    Strings sentences = sets.size() > mostSentences ? Strings{rangeOfUntested(shown, sets)} : mapped(sets, sentenceOn);
    sentences.emplace_back("One run does not show how much runs vary, so an untested change may be chance.");
    return sentences;
}

} // namespace turboscope
