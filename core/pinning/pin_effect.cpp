#include "pinning/pin_effect.h"

#include "base/quantities.h"
#include "machine/core_groups.h"

namespace turboscope {
namespace {

double cpuUsePct(const PinSide& side) {
    return side.listedS > 0 ? 100 * side.time.runS / side.listedS : missing;
}

PinRow shareRow(const std::string& where, const CpuSet& cpus, const PinSide& before, const PinSide& after) {
    const auto share = [&](const PinSide& side) { return PinValue{side.time.pctOn(cpus), side.time.sure()}; };
    return {PinFigure::Share, "On " + where, cpus, share(before), share(after)};
}

std::vector<PinRow> shareRows(const Machine& machine, const CpuSet& cpus, const PinSide& before, const PinSide& after) {
    constexpr std::size_t mostUnusedGroups = 3;
    const std::vector<CoreGroup> groups = mainGroups(machine);
    std::vector<PinRow> rows;
    for (const CoreGroup& group : groups) {
        PinRow row = shareRow(group.phrase, group.cpus, before, after);
        if (groups.size() <= mostUnusedGroups || row.before.value >= 0.5 || row.after.value >= 0.5) {
            rows.push_back(std::move(row));
        }
    }
    if (findBy(groups, &CoreGroup::cpus, cpus) == nullptr) {
        rows.push_back(shareRow(describeCpus(cpus), cpus, before, after));
    }
    return rows;
}

/// Empty if the side has all its figures.
std::string describeGaps(const PinSide& side, std::string_view when) {
    constexpr double nearlyAll = 0.9;
    if (side.durationS == 0) {
        return fmt::format("Nothing was measured {}.", when);
    }
    if (side.listedS == 0) {
        return fmt::format("It was not among the programs that were kept {}.", when);
    }
    if (side.time.runS == 0) {
        return fmt::format("It did not run {}.", when);
    }
    if (side.listedS < nearlyAll * side.durationS) {
        return fmt::format("Its figures {} cover {} of {}.", when, formatDuration(side.listedS),
                           formatDuration(side.durationS));
    }
    return "";
}

Strings describeUnknowns(const Machine& machine, const PinEffect& effect, const PinSide& before, const PinSide& after) {
    Strings notes{describeGaps(before, "before the pin"), describeGaps(after, "during the pin")};
    std::erase(notes, "");
    if (before.listedS > 0 && after.listedS > 0 && before.time.runS + after.time.runS == 0) {
        notes = {"It did not run, before or during the pin."};
    }
    const auto shown = [&](PinFigure figure) { return findBy(effect.rows, &PinRow::figure, figure) != nullptr; };
    const bool ran = before.time.runS > 0 || after.time.runS > 0;
    if (ran) {
        notes.emplace_back(shown(PinFigure::Clock) ? "The clock is an estimate, from those of the CPUs that it ran on."
                                                   : "No clock could be read for the CPUs that it ran on.");
    }
    if (ran && !shown(PinFigure::Waiting)) {
        notes.push_back(fmt::format("{} does not count the time spent waiting for a CPU.",
                                    machine.platform == Platform::FreeBsd ? "FreeBSD" : "This kernel"));
    }
    const auto unsure = [](const PinValue& side) { return known(side.value) && !side.sure; };
    if (std::ranges::any_of(effect.rows, [&](const PinRow& row) { return unsure(row.before) || unsure(row.after); })) {
        notes.emplace_back("A share marked \"about\" rests on few looks.");
    }
    if (before.durationS + after.durationS > 0 && !shown(PinFigure::Power)) {
        notes.emplace_back("The processor's power could not be read.");
    }
    return notes;
}

/// Sets the pin's CPUs against the other group on which the program ran most, or else against all CPUs.
Prose offerExperiment(const Machine& machine, const CpuSet& cpus, const PinSide& before) {
    std::vector<CoreGroup> groups = mainGroups(machine);
    const CoreGroup* chosen = findBy(groups, &CoreGroup::cpus, cpus);
    const std::string pinned = chosen != nullptr ? chosen->name : formatCpuList(cpus);
    std::string rival = formatCpuList(cpus == machine.online() ? CpuSet{*cpus.begin()} : machine.online());
    if (chosen != nullptr) {
        std::erase_if(groups, [&](const CoreGroup& group) { return group.cpus == cpus; });
        const auto timeOn = [&](const CoreGroup& group) { return before.time.secondsOn(group.cpus); };
        rival = std::ranges::max_element(groups, {}, timeOn)->name;
    }
    return {"The program's own speed is not measured. For a command, this measures it: ",
            fmt::format("turboscope-cli experiment --cpus {} --cpus {} -- COMMAND", rival, pinned)};
}

} // namespace

void PinSide::add(const Sample& sample, ProgramId program) {
    if (sample.gap) {
        return;
    }
    durationS += sample.durationS;
    if (const ProgramUse* use = sample.programs ? sample.programs->find(program) : nullptr) {
        listedS += sample.programs->durationS;
        time.add(use->all);
    }
    Mean power;
    power.add(watts, wattsReadS);
    power.add(sample.watts(), sample.durationS);
    watts = power.value();
    wattsReadS = power.weight();
}

PinSide measurePinSide(const Timeline& timeline, ProgramId program, TimeSpan span) {
    PinSide side;
    for (const SamplePtr& sample : timeline.history.within(span)) {
        side.add(*sample, program);
    }
    return side;
}

std::string PinRow::format(const PinValue& side) const {
    if (!known(side.value)) {
        return "-";
    }
    if (figure == PinFigure::Clock) {
        return formatClock(side.value);
    }
    return figure == PinFigure::Power ? formatFixed(side.value, 1) + " W"
                                      : fmt::format("{}{}%", side.sure ? "" : "about ", formatFixed(side.value, 0));
}

PinEffect comparePinSides(const Machine& machine, const CpuSet& cpus, const PinSide& before, const PinSide& after) {
    PinEffect effect{.rows = {{PinFigure::Clock, "Clock", {}, {before.time.busyMhz()}, {after.time.busyMhz()}},
                              {PinFigure::Waiting, "Waiting", {}, {before.time.waitPct()}, {after.time.waitPct()}}},
                     .speed = offerExperiment(machine, cpus, before)};
    append(effect.rows, shareRows(machine, cpus, before, after));
    effect.rows.push_back({PinFigure::CpuUse, "CPU use", {}, {cpuUsePct(before)}, {cpuUsePct(after)}});
    effect.rows.push_back({PinFigure::Power, "Processor power", {}, {before.watts}, {after.watts}});
    std::erase_if(effect.rows, [](const PinRow& row) { return !known(row.before.value) && !known(row.after.value); });
    effect.notes = describeUnknowns(machine, effect, before, after);
    return effect;
}

Table pinEffectTable(const PinEffect& effect) {
    return {{"", "Before", "Pinned"}, mapped(effect.rows, [](const PinRow& row) {
                return Strings{row.title, row.format(row.before), row.format(row.after)};
            })};
}

Json pinSideToJson(const PinSide& side) {
    Json cpus = Json::array();
    for (const CpuTime& time : side.time.cpus) {
        cpus.push_back({{"cpu", time.cpu}, {"pct", jsonNumber(side.time.pctOn(CpuSet{time.cpu}), 1)}});
    }
    return {{"duration", jsonNumber(side.durationS, 3)},
            {"cpu_pct", jsonNumber(cpuUsePct(side), 1)},
            {"busy_mhz", jsonNumber(side.time.busyMhz(), 0)},
            {"wait_pct", jsonNumber(side.time.waitPct(), 1)},
            {"cpus", cpus},
            {"shares_sure", side.time.sure()},
            {"watts", jsonNumber(side.watts, 2)}};
}

} // namespace turboscope
