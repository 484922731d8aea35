#include "experiment/compare/answer.h"

#include "base/quantities.h"
#include "experiment/compare/output/figure_scale.h"
#include "experiment/compare/steps.h"
#include "experiment/compare/untested.h"

namespace turboscope {
namespace {

using SetList = std::vector<const ComparedSet*>;

bool beatsBaseline(const ComparedSet& set) {
    const Difference& change = set.change.difference;
    return change.significant && (change.difference > 0) == (set.numbers.better != Better::Lower);
}

double sizeOfChange(const ComparedSet* set) {
    return std::abs(knownOr(set->change.difference.percent, set->change.difference.difference));
}

template <typename KeyOf>
const ComparedSet* highestOf(const SetList& sets, KeyOf keyOf) {
    const auto found = std::ranges::max_element(sets, {}, keyOf);
    return found == sets.end() ? nullptr : *found;
}

template <typename Predicate>
SetList setsWhere(const SetList& sets, Predicate wanted) {
    SetList some;
    std::ranges::copy_if(sets, std::back_inserter(some), [&](auto* set) { return wanted(*set); });
    return some;
}

/// Whether a result's runs are set against runs that were made at another time.
bool comparesSeparateResults(const Comparison& shown) {
    return shown.fileNames.size() > 1 && std::ranges::any_of(shown.sets, [&](const ComparedSet& set) {
               const ComparedSet& baseline = set.change.baseline ? shown.sets[*set.change.baseline] : set;
               return baseline.fileLabel != set.fileLabel && (set.machine || baseline.machine);
           });
}

class Answer {
public:
    explicit Answer(const Comparison& shown)
        : shown_(shown), separate_(comparesSeparateResults(shown)),
          surely_(fmt::format("at {:g}% confidence{}", shown.options.confidencePct,
                              separate_ ? ", but the runs were not interleaved, so drift counts too" : "")) {}

    [[nodiscard]] std::string onGroup(const BaselineGroup& baselineGroup) const {
        const SetList differing =
            setsWhere(baselineGroup.others, [](auto& set) { return set.change.difference.significant; });
        if (differing.empty()) {
            const ComparedSet& vaguest = *highestOf(baselineGroup.others, [](auto* set) {
                return knownOr(set->change.difference.percentMargin, set->change.difference.margin);
            });
            const std::string among =
                baselineGroup.others.size() == 1
                    ? fmt::format("{} against {}", nameOf(vaguest), nameOf(*baselineGroup.baseline))
                    : fmt::format("None of the {} wins", baselineGroup.others.size() + 1);
            return fmt::format("{}: {}, {}.", among, verdictOn(vaguest), surely_);
        }
        if (baselineGroup.baseline->numbers.better == Better::Unknown) {
            return fmt::format(
                "{}, {}{}.", verdictOn(*highestOf(differing, sizeOfChange)), surely_,
                differing.size() == 1 ? "" : fmt::format("; that is the largest of {} differences", differing.size()));
        }
        if (const ComparedSet* winner = baselineGroup.winner()) {
            const SetList rivals = rivalsOf(baselineGroup, *winner);
            return fmt::format("{}, and {} {}{}.", verdictOn(*winner), winsOf(*winner, rivals), surely_,
                               tiesWith(*winner, rivals));
        }
        const ComparedSet& nearest = *highestOf(differing, [](auto* set) { return score(*set); });
        const SetList level =
            setsWhere(baselineGroup.others, [](auto& set) { return !set.change.difference.significant; });
        const ComparedSet& farthest = *highestOf(differing, [](auto* set) { return -score(*set); });
        if (!level.empty()) {
            return fmt::format("{}, {}. Nothing beats {}{}.", verdictOn(nearest), surely_,
                               nameOf(*baselineGroup.baseline), tiesWith(*baselineGroup.baseline, level));
        }
        // "25 times as fast" says more than "96% slower".
        const Difference lead = welchDifference(nearest.summary, baselineGroup.baseline->summary,
                                                shown_.options.confidencePct, baselineGroup.pairs());
        if (lead.significant && lead.readsAsMultiple()) {
            return fmt::format(
                "{}, and {} {}.",
                verdict(shown_.nameInSentence(nearest), shown_.nameInSentence(*baselineGroup.baseline), lead),
                winsOf(*baselineGroup.baseline), surely_);
        }
        return fmt::format("{}, which {} {}{}.", verdictOn(nearest), winsOf(*baselineGroup.baseline), surely_,
                           differing.size() == 2 && &farthest != &nearest ? "; " + verdictOn(farthest) : "");
    }

    /// One challenger against its baselines in many rows.
    [[nodiscard]] std::string acrossRows(const SetList& sets) const {
        const SetList better = setsWhere(sets, beatsBaseline);
        const SetList worse =
            setsWhere(sets, [](auto& set) { return set.change.difference.significant && !beatsBaseline(set); });
        const NumberSet challenger = shown_.nameInSentence(*sets.front());
        const std::string baseline = nameOf(shown_.sets[*sets.front()->change.baseline]);
        if (better.empty() && worse.empty()) {
            return fmt::format("{} against {}: no difference found in any of the {} rows, {}.", challenger.name,
                               baseline, sets.size(), surely_);
        }
        const bool leads = !better.empty();
        const bool upIsGood = challenger.better != Better::Lower;
        const SetList& others = leads ? worse : better;
        const std::string_view opposite = directionWord(challenger, leads != upIsGood);
        return fmt::format("{} {} {} than {} {}, and {}, {}.", challenger.name, challenger.pluralName ? "are" : "is",
                           directionWord(challenger, leads == upIsGood), baseline,
                           whereOf(leads ? better : worse, sets),
                           others.empty() ? fmt::format("was nowhere found {}", opposite)
                                          : fmt::format("{} {}", opposite, whereOf(others, sets)),
                           surely_);
    }

    [[nodiscard]] std::string rowOf(const ComparedSet& set) const {
        return shown_.nameIn(set, shown_.dimensionsWhere(false));
    }

private:
    [[nodiscard]] std::string nameOf(const ComparedSet& set) const {
        return printable(shown_.nameInSentence(set).name);
    }
    /// Only what beats all others in interleaved runs has won.
    [[nodiscard]] std::string winsOf(const ComparedSet& set, const SetList& rivals = {}) const {
        return fmt::format("{}{}", separate_ || !rivals.empty() ? "lead" : "win",
                           shown_.nameInSentence(set).pluralName ? "" : "s");
    }

    [[nodiscard]] std::string verdictOn(const ComparedSet& set) const {
        return verdict(shown_.nameInSentence(shown_.sets[*set.change.baseline]), shown_.nameInSentence(set),
                       set.change.difference);
    }

    /// Those that were not shown to be worse than the winner.
    [[nodiscard]] SetList rivalsOf(const BaselineGroup& baselineGroup, const ComparedSet& winner) const {
        return setsWhere(baselineGroup.others, [&](const ComparedSet& set) {
            return &set != &winner &&
                   (score(set) > score(winner) ||
                    !welchDifference(winner.summary, set.summary, shown_.options.confidencePct, baselineGroup.pairs())
                         .significant);
        });
    }

    [[nodiscard]] std::string tiesWith(const ComparedSet& best, const SetList& tied) const {
        constexpr std::size_t mostNamed = 3;
        if (tied.empty()) {
            return "";
        }
        Strings names;
        std::ranges::transform(tied, std::back_inserter(names), [&](auto* set) { return nameOf(*set); });
        return fmt::format("; {} could not be told apart from {}",
                           names.size() > mostNamed || (names.size() > 1 && contains(join(names, ""), ","))
                               ? fmt::format("{} others", names.size())
                               : joinWithAnd(names),
                           shown_.nameInSentence(best).pluralName ? "them" : "it");
    }

    [[nodiscard]] std::string whereOf(const SetList& some, const SetList& all) const {
        const ComparedSet& most = *highestOf(some, sizeOfChange);
        const std::string size = sizeOf(most.change.difference, most.numbers.unit);
        if (some.size() == 1) {
            return fmt::format("with {} ({})", rowOf(most), size);
        }
        const auto rows = shown_.dimensionsWhere(false);
        const bool onward = rows.size() == 1 && shown_.dimensions[rows.front()].name == "threads" &&
                            std::equal(some.rbegin(), some.rend(), all.rbegin());
        std::string where = fmt::format("in {} of {} rows", some.size(), all.size());
        if (some.size() == all.size()) {
            where = all.size() == 2 ? "in both rows" : fmt::format("in all {} rows", all.size());
        } else if (onward) {
            where = fmt::format("from {} on", rowOf(*some.front()));
        }
        return fmt::format("{}, most with {} ({})", where, rowOf(most), size);
    }

    const Comparison& shown_;
    bool separate_;
    std::string surely_;
};

std::vector<BaselineGroup> baselineGroupsOf(const Comparison& shown) {
    std::map<std::size_t, BaselineGroup> byBaseline;
    for (const ComparedSet& set : shown.sets) {
        if (set.change.baseline && known(set.change.difference.margin)) {
            BaselineGroup& baselineGroup = byBaseline[*set.change.baseline];
            baselineGroup.baseline = &shown.sets[*set.change.baseline];
            baselineGroup.others.push_back(&set);
        }
    }
    return valuesOf(byBaseline);
}

/// The challengers that differ from their baselines in most rows.
std::vector<SetList> leadingChallengers(const Comparison& shown, const std::vector<BaselineGroup>& baselineGroups) {
    constexpr std::size_t mostSentences = 3;
    std::map<std::string, std::size_t> places;
    std::vector<SetList> challengers;
    for (const BaselineGroup& baselineGroup : baselineGroups) {
        for (const ComparedSet* set : baselineGroup.others) {
            const std::size_t place = places.try_emplace(shown.nameInSentence(*set).name, places.size()).first->second;
            challengers.resize(places.size());
            challengers[place].push_back(set);
        }
    }
    const auto score = [](const SetList& sets) {
        return std::pair(setsWhere(sets, beatsBaseline).size(),
                         setsWhere(sets, [](auto& set) { return set.change.difference.significant; }).size());
    };
    std::ranges::stable_sort(challengers, std::greater(), score);
    challengers.resize(std::min(challengers.size(), mostSentences));
    return challengers;
}

/// For each kind of core, the best one and how it stands against the others.
Strings rankingSentences(const Comparison& shown, const Answer& answer, const std::vector<BaselineGroup>& groups) {
    Strings sentences;
    for (const ComparedSet& set : shown.sets) {
        if (set.change.baseline || set.summary.count == 0) {
            continue;
        }
        const bool ofKind = set.machine->kinds.size() > 1 && set.cpus.size() == 1;
        const BaselineGroup* group = findBy(groups, &BaselineGroup::baseline, &set);
        sentences.push_back(fmt::format(
            "{} did best{}, with {}.{}", printable(shown.nameInSentence(set).name),
            ofKind ? fmt::format(" of the {} cores", printable(set.machine->kindOf(*set.cpus.begin()).name)) : "",
            formatFigure(set.summary.mean, set.numbers.unit), group != nullptr ? ' ' + answer.onGroup(*group) : ""));
    }
    return sentences;
}

/// They answer these studies' own questions, but are about one file.
bool findingsComeFirst(const Comparison& shown) {
    return (shown.view == View::Ladder || shown.view == View::Classes) && shown.fileNames.size() == 1;
}

std::string withoutComparison(const Comparison& shown) {
    if (std::ranges::any_of(shown.sets, &ComparedSet::isBaseline) || shown.sets.empty() ||
        shown.sets.front().summary.count == 0) {
        return "There are too few runs to compare.";
    }
    const ComparedSet& set = shown.sets.front();
    return shown.sets.size() > 1
               ? "No two sets can be compared."
               : fmt::format("{}: {} on average, over {}.", printable(set.numbers.name),
                             formatFigure(set.summary.mean, set.numbers.unit), countOf(set.summary.count, "run"));
}

/// Empty where the untested changes are the answer.
Strings withoutTest(const Comparison& shown) {
    return untestedAnswer(shown).empty() ? Strings{withoutComparison(shown)} : Strings();
}

} // namespace

const ComparedSet* BaselineGroup::winner() const {
    return baseline->numbers.better == Better::Unknown
               ? nullptr
               : highestOf(setsWhere(others, beatsBaseline), [](auto* set) { return score(*set); });
}

Strings answerOf(const Comparison& shown) {
    const Answer answer(shown);
    const std::vector<BaselineGroup> baselineGroups = baselineGroupsOf(shown);
    const bool alongCurve = shown.find("threads") && !shown.isCompared(*shown.find("threads"));
    Strings sentences;
    if (baselineGroups.empty()) {
        sentences = withoutTest(shown);
    } else if (shown.ranked && shown.dimensions.size() == 1) {
        sentences = rankingSentences(shown, answer, baselineGroups);
    } else if (baselineGroups.size() > 3 || (baselineGroups.size() > 1 && (alongCurve || shown.view == View::Ladder))) {
        for (const SetList& sets : leadingChallengers(shown, baselineGroups)) {
            sentences.push_back(answer.acrossRows(sets));
        }
    } else {
        for (const BaselineGroup& baselineGroup : baselineGroups) {
            const std::string row = answer.rowOf(*baselineGroup.baseline);
            if (sentences.empty() || shown.view != View::Classes) {
                sentences.push_back((row.empty() ? "" : row + ": ") + answer.onGroup(baselineGroup));
            }
        }
    }
    append(sentences, untestedAnswer(shown));
    const Strings findings = findingsOf(shown, baselineGroups);
    sentences.insert(findingsComeFirst(shown) ? sentences.begin() : sentences.end(), findings.begin(), findings.end());
    if (shown.find(heldChangesFactor.name)) {
        std::ranges::transform(sentences, sentences.begin(), [](const std::string& each) { return capitalized(each); });
    }
    if (shown.provisional && !baselineGroups.empty()) {
        sentences.front().insert(0, "So far: ");
    }
    return sentences;
}

} // namespace turboscope
