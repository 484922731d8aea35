#include "picture/program_look.h"

#include "state/qt_text.h"

namespace turboscope {

namespace {

/// The seconds on each core that it ran on.
std::map<std::size_t, double> secondsByCore(const CoreOrder& order, const RunTime& time) {
    std::map<std::size_t, double> seconds;
    for (const CpuTime& on : time.cpus) {
        if (const auto core = order.coreOf(on.cpu)) {
            seconds[*core] += on.runS;
        }
    }
    return seconds;
}

} // namespace

std::vector<const ProgramUse*> leadersOfCores(const CoreOrder& order, const Column& column) {
    const Programs& programs = *column.programs;
    constexpr double leastShare = 0.4;
    std::vector<const ProgramUse*> leaders(order.cores.size());
    std::vector<double> mostS(order.cores.size(), leastShare * programs.durationS);
    for (const ProgramUse& program : programs.programs) {
        for (const auto& [core, seconds] : secondsByCore(order, program.all)) {
            // A thread that has only just arrived is credited with time that the core never worked.
            if (seconds > mostS[core] && column.cores[core].busyPct >= 100 * leastShare) {
                mostS[core] = seconds;
                leaders[core] = &program;
            }
        }
    }
    return leaders;
}

RunTime chosenTimeIn(const Column& column, std::span<const ProgramId> chosen) {
    RunTime time;
    for (const ProgramId id : chosen) {
        if (const ProgramUse* program = column.programs ? column.programs->find(id) : nullptr) {
            time.add(program->all);
        }
    }
    return time;
}

std::vector<float> litSharesPct(const CoreOrder& order, const Column& column, std::span<const ProgramId> chosen) {
    constexpr double leastPartOfWork = 0.2;
    const RunTime time = chosenTimeIn(column, chosen);
    const double placedS = time.secondsOn(CpuScope::all());
    std::vector<float> shares(order.cores.size());
    for (const auto& [core, seconds] : secondsByCore(order, time)) {
        if (seconds > leastPartOfWork * knownOr(column.cores[core].busyPct, 0) / 100 * column.programs->durationS) {
            shares[core] = static_cast<float>(100 * seconds / placedS);
        }
    }
    return shares;
}

QString nameOfChosen(std::span<const std::shared_ptr<const Column>> columns, std::span<const ProgramId> chosen) {
    for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
        for (const ProgramId id : chosen) {
            if (const ProgramUse* program = (*column)->programs ? (*column)->programs->find(id) : nullptr) {
                return qs(program->label());
            }
        }
    }
    return {};
}

} // namespace turboscope
