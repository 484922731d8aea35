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
    NumberSet numbers = shown.displayName(set);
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
        return fmt::format("No difference in energy was found between {} and {}.", efficient.name, other.name);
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

Strings classFindings(const Comparison& shown, const std::vector<const ComparedSet*>& sweep) {
    Strings sentences;
    const ComparedSet& alone = *sweep.front();
    const Difference clocks = welchDifference(sweep.back()->valuesOf(&Run::busyMhz), alone.valuesOf(&Run::busyMhz),
                                              shown.options.confidencePct);
    if (alone.cpus.size() == 1 && clocks.significant && clocks.percent > 1) {
        sentences.push_back(fmt::format("One core alone clocks {:.0f}% higher than {} together.", clocks.percent,
                                        countOf(sweep.back()->cpus.size(), "CPU")));
    }
    for (const ComparedSet* set : sweep) {
        const double lossPct = 100 * (1 - set->summary.mean / totalIfAlone(shown, *set));
        if (set->cpus.size() == 2 && lossPct > 0 && contains(set->machine->cores(), set->cpus) &&
            set->summary.mean + set->summary.margin < totalIfAlone(shown, *set)) {
            const auto workload = shown.find("workload");
            sentences.push_back(fmt::format("Sharing a core costs a thread {:.0f}%{}.", lossPct,
                                            workload ? " with " + shown.nameIn(*set, {*workload}) : ""));
            break;
        }
    }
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
        return {fmt::format("The clock is {} with {} busy, and {} with {}.", formatClock(sweep.front()->summary.mean),
                            shown.nameIn(*sweep.front(), {*cpus}), formatClock(sweep.back()->summary.mean),
                            shown.nameIn(*sweep.back(), {*cpus}))};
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
