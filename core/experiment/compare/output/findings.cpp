#include "base/quantities.h"
#include "base/units.h"
#include "experiment/compare/answer.h"
#include "experiment/compare/steps.h"

namespace turboscope {
namespace {

std::string clockFinding(const Comparison& shown, const BaselineGroup& baselineGroup) {
    const ComparedSet* winner = baselineGroup.winner();
    const ComparedSet& baseline = *baselineGroup.baseline;
    if (winner == nullptr || clockRemark(baseline, *winner).empty()) {
        return "";
    }
    const double mhz = baseline.meanOf(&Run::busyMhz);
    const std::string ran =
        fmt::format("The busy core{} ran at {} against {}", winner->runs.front().ranOn.size() == 1 ? "" : "s",
                    formatClock(winner->meanOf(&Run::busyMhz)), formatClock(mhz));
    const CpuSet& cpus = baseline.runs.front().ranOn;
    const auto depth = shown.find("idle-limit");
    if (!depth || !shown.isCompared(*depth) || cpus.size() != 1) {
        return ran + '.';
    }
    const CoreKind& kind = baseline.machine->kindOf(*cpus.begin());
    if (!(kind.turboMhz > mhz) || kind.topIsEstimate()) {
        return ran + '.';
    }
    const bool time = baseline.numbers.better == Better::Lower;
    return fmt::format("{}; max turbo, {}, could {} at most {:.1f}%.", ran, formatClock(kind.turboMhz),
                       time ? "save" : "add", 100 * (time ? 1 - mhz / kind.turboMhz : kind.turboMhz / mhz - 1));
}

/// Higher is better for work a joule, and lower for joules a run.
NumberSet energyOf(const Comparison& shown, const ComparedSet& set) {
    NumberSet numbers = shown.nameInSentence(set);
    numbers.values = set.isWorkRate ? set.workPerJoule() : set.valuesOf(&Run::joules);
    numbers.better = set.isWorkRate ? Better::Higher : Better::Lower;
    return numbers;
}

std::string energyFinding(const Comparison& shown, const BaselineGroup& baselineGroup) {
    std::vector<const ComparedSet*> sets = baselineGroup.others;
    sets.push_back(baselineGroup.baseline);
    if (!baselineGroup.baseline->doesKnownWork() ||
        std::ranges::any_of(sets, [&](auto* set) { return energyOf(shown, *set).values.size() < 2; })) {
        return "";
    }
    const auto efficiency = [&](const ComparedSet* set) {
        return (set->isWorkRate ? 1 : -1) * summarize(energyOf(shown, *set).values).mean;
    };
    std::ranges::stable_sort(sets, std::greater(), efficiency);
    const ComparedSet* best = sets.front();
    // It is tested against the first of these that is another set: the winner, the baseline, the next most efficient.
    std::vector<const ComparedSet*> rivals{baselineGroup.winner(), baselineGroup.baseline, sets[1]};
    std::erase_if(rivals, [&](const ComparedSet* set) { return set == nullptr || set == best; });
    const ComparedSet* rival = rivals.front();
    const NumberSet efficient = energyOf(shown, *best);
    const NumberSet other = energyOf(shown, *rival);
    // This is a second claim beside the winner's, so it is tested four times as strictly to add few false alarms.
    const Difference difference =
        welchDifference(other.values, efficient.values, shown.options.confidencePct, 4 * baselineGroup.pairs());
    if (!difference.significant) {
        return fmt::format("No difference in energy{} was found between {} and {}.",
                           best->isWorkRate ? " for the same work" : "", efficient.name, other.name);
    }
    const std::string size = sizeOf(difference, "");
    const std::string claim =
        !best->isWorkRate
            ? fmt::format("use{} {} less energy for a run than", efficient.pluralName ? "" : "s", size)
            : fmt::format("{} {} {}", efficient.pluralName ? "do" : "does", size,
                          difference.readsAsMultiple() ? "as much work for a joule as" : "more work for a joule than");
    return fmt::format("On energy, {} {} {}.", efficient.name, claim, other.name);
}

/// The sets that differ from the first only in their CPUs.
std::vector<const ComparedSet*> firstSweep(const Comparison& shown, std::size_t cpus) {
    std::vector<const ComparedSet*> sweep;
    for (const ComparedSet& set : shown.sets) {
        if (set.levelsBesides(cpus) == shown.sets.front().levelsBesides(cpus) && set.summary.count > 1) {
            sweep.push_back(&set);
        }
    }
    return sweep;
}

/// "AES", where the sweep is one of several.
std::string sweepName(const Comparison& shown, const ComparedSet& set) {
    std::vector<std::size_t> others = shown.shownDimensions();
    std::erase(others, shown.find("cpus"));
    return others.empty() ? "" : printable(shown.nameIn(set, others));
}

/// "the P cores run at 3.21 GHz and the E cores run at 2.47 GHz", or "the mean clock is 2.84 GHz".
std::string clocksOfKinds(const ComparedSet& set) {
    Strings clocks;
    for (const CoreKind& kind : set.machine->kinds) {
        const double mhz = averageOf(set.runs, [&](const Run& run) {
            const auto* own = findBy(run.mhzByKind, &std::pair<std::string, double>::first, kind.name);
            return own != nullptr ? own->second : missing;
        });
        if (known(mhz)) {
            clocks.push_back(fmt::format("the {} cores run at {}", printable(kind.name), formatClock(mhz)));
        }
    }
    return clocks.empty() ? "the mean clock is " + formatClock(set.meanOf(&Run::busyMhz)) : joinWithAnd(clocks);
}

Strings ladderFindings(const Comparison& shown, const std::vector<const ComparedSet*>& sweep, std::size_t cpus) {
    const ComparedSet& first = *sweep.front();
    const Machine& machine = *first.machine;
    const auto isOfFirstKind = [&](const ComparedSet* set) {
        return std::ranges::all_of(set->cpus, [&](int id) { return &machine.kindOf(id) == &machine.kinds.front(); });
    };
    const auto ofKind = std::find_if(sweep.rbegin(), sweep.rend(), isOfFirstKind);
    const ComparedSet& last = ofKind == sweep.rend() ? *sweep.back() : **ofKind;
    Strings sentences{fmt::format("The clock is {} with {} busy, and {} with {}.", formatClock(first.summary.mean),
                                  shown.nameIn(first, {cpus}), formatClock(last.summary.mean),
                                  shown.nameIn(last, {cpus}))};
    if (const ComparedSet& most = *sweep.back(); &most != &last) {
        sentences.push_back(fmt::format("With {}{} busy, {}.", most.cpus == machine.online() ? "all " : "",
                                        countOf(most.cpus.size(), "CPU"), clocksOfKinds(most)));
    }
    if (const CoreKind& kind = machine.kinds.front();
        first.cpus.size() == 1 && isOfFirstKind(&first) && first.summary.mean < 0.97 * kind.turboMhz) {
        sentences.push_back(
            fmt::format("One core reaches {:.2f} of {}, {}.", first.summary.mean / 1000, formatClock(kind.turboMhz),
                        kind.topIsEstimate() ? "the kernel's estimate of the max turbo" : "the max turbo"));
    }
    const std::string name = sweepName(shown, first);
    return {(name.empty() ? "" : name + ": ") + join(sentences, " ")};
}

/// What a thread loses to the other one of its core. Empty unless the runs show a loss.
std::string sharingFinding(const Comparison& shown, const std::vector<const ComparedSet*>& sweep,
                           const ComparedSet& pair) {
    const auto alone = std::ranges::find_if(sweep, [&](const ComparedSet* set) {
        return set->cpus.size() == 1 &&
               &set->machine->kindOf(*set->cpus.begin()) == &pair.machine->kindOf(*pair.cpus.begin());
    });
    if (alone == sweep.end() || !known(totalIfAlone(shown, pair))) {
        return "";
    }
    const Difference loss =
        welchDifference((*alone)->numbers.values, mapped(pair.numbers.values, [](double total) { return total / 2; }),
                        shown.options.confidencePct, shown.sets.size());
    const std::string name = sweepName(shown, pair);
    return loss.significant && loss.percent < 0
               ? fmt::format("Sharing a core costs a thread {:.0f}% ± {:.0f}%{}.", -loss.percent,
                             std::ceil(loss.percentMargin), name.empty() ? "" : " with " + name)
               : "";
}

/// These claims are tested as strictly as the table's, and none is made where the table finds no difference at all.
Strings classFindings(const Comparison& shown, const std::vector<const ComparedSet*>& sweep) {
    if (std::ranges::none_of(sweep, [](auto* set) { return set->change.difference.significant; })) {
        return {};
    }
    Strings sentences;
    const ComparedSet& alone = *sweep.front();
    const ComparedSet& most = *sweep.back();
    const Difference clocks = welchDifference(most.valuesOf(&Run::busyMhz), alone.valuesOf(&Run::busyMhz),
                                              shown.options.confidencePct, shown.sets.size());
    if (alone.cpus.size() == 1 && clocks.significant && clocks.percent > 1) {
        sentences.push_back(fmt::format("One core alone runs at {}; with {} busy, {}.",
                                        formatClock(alone.meanOf(&Run::busyMhz)), countOf(most.cpus.size(), "CPU"),
                                        clocksOfKinds(most)));
    }
    const auto pair = std::ranges::find_if(
        sweep, [](auto* set) { return set->cpus.size() == 2 && contains(set->machine->cores(), set->cpus); });
    sentences.push_back(pair != sweep.end() ? sharingFinding(shown, sweep, **pair) : "");
    std::erase(sentences, "");
    return sentences.empty() ? sentences : Strings{join(sentences, " ")};
}

} // namespace

double totalIfAlone(const Comparison& shown, const ComparedSet& set) {
    const auto dimension = shown.find("cpus");
    if (!dimension || set.numbers.better != Better::Higher || !measuresSpeed(set.numbers.unit)) {
        return missing;
    }
    std::map<std::size_t, double> aloneByKind;
    for (const ComparedSet& other : shown.sets) {
        if (const Cpu* cpu = other.cpus.size() == 1 ? other.machine->find(*other.cpus.begin()) : nullptr;
            cpu != nullptr && other.levelsBesides(*dimension) == set.levelsBesides(*dimension)) {
            aloneByKind.try_emplace(cpu->kind, other.summary.mean);
        }
    }
    double total = 0;
    for (const int id : set.cpus) {
        const Cpu* cpu = set.machine->find(id);
        total += cpu != nullptr && aloneByKind.contains(cpu->kind) ? aloneByKind.at(cpu->kind) : missing;
    }
    return total;
}

Strings findingsOf(const Comparison& shown, const std::vector<BaselineGroup>& baselineGroups) {
    const auto cpus = shown.find("cpus");
    const auto sweep = cpus ? firstSweep(shown, *cpus) : std::vector<const ComparedSet*>();
    if (shown.view == View::Ladder && sweep.size() > 1 && sweep.front()->numbers.unit == "MHz") {
        return ladderFindings(shown, sweep, *cpus);
    }
    if (shown.view == View::Classes && sweep.size() > 1) {
        return classFindings(shown, sweep);
    }
    Strings sentences;
    if (!baselineGroups.empty() && baselineGroups.size() <= 3) {
        const std::string row = shown.nameIn(*baselineGroups.front().baseline, shown.dimensionsWhere(false));
        const std::string text(
            trim(clockFinding(shown, baselineGroups.front()) + ' ' + energyFinding(shown, baselineGroups.front())));
        if (!text.empty()) {
            sentences.push_back(row.empty() ? text : fmt::format("{}: {}", row, text));
        }
    }
    return sentences;
}

} // namespace turboscope
