#include "cli/commands.h"
#include "command_line.h"
#include "import/open_file.h"
#include "os/process/signals.h"
#include "samples/format/program_formats.h"
#include "samples/task_names.h"
#include "sampling/monitor.h"

namespace turboscope {

namespace {

/// Adds up the programs of a machine's samples as they come.
class ProgramSum {
public:
    /// With a `pid`, the others are left out.
    explicit ProgramSum(std::optional<int> pid) : pid_(pid) {}

    void add(const Update& update) {
        if (const auto* described = std::get_if<MachinePtr>(&update)) {
            machine_ = *described;
        } else if (const auto* sample = std::get_if<SamplePtr>(&update); sample != nullptr && (*sample)->programs) {
            parts_.push_back(pid_ ? narrowed(*(*sample)->programs) : (*sample)->programs);
        }
        constexpr std::size_t mostParts = 500;
        if (parts_.size() > mostParts) {
            parts_ = {total()};
        }
    }

    [[nodiscard]] const Machine& machine() const { return *machine_; }
    /// Null if no sample had programs.
    [[nodiscard]] ProgramsPtr total() const {
        constexpr std::size_t mostKept = 10000;
        return mergePrograms(parts_, mostKept);
    }

private:
    [[nodiscard]] ProgramsPtr narrowed(Programs programs) const {
        std::erase_if(programs.programs, [&](const ProgramUse& use) { return use.id.pid != pid_; });
        programs.busyS = missing;
        return std::make_shared<const Programs>(std::move(programs));
    }

    std::optional<int> pid_;
    MachinePtr machine_;
    std::vector<ProgramsPtr> parts_;
};

void watchPrograms(const Arguments& arguments, ProgramSum& sum) {
    const double durationS = arguments.durationS.value_or(5);
    checkDuration(durationS);
    const Session session(arguments.machine);
    warn(session.startNotes());
    const ProgramId wanted =
        arguments.pid ? ProgramId{*arguments.pid, requireProcess(session.os(), *arguments.pid).start} : ProgramId();
    const long samples = std::lround(std::ceil(durationS));
    bool ended = false;
    Monitor monitor(session.os(), session.samplerOptions(),
                    std::max(durationS / static_cast<double>(samples), shortestIntervalS), false,
                    [&](const Update& update) {
                        const auto* sample = std::get_if<SamplePtr>(&update);
                        ended = ended || (arguments.pid && sample != nullptr && (*sample)->programs &&
                                          (*sample)->programs->find(wanted) == nullptr);
                        if (const auto* event = std::get_if<Event>(&update)) {
                            warn({event->text});
                        } else if (!ended) {
                            sum.add(update);
                        }
                    });
    monitor.followPrograms(arguments.pid ? ProgramFocus{.pids = {*arguments.pid}, .looksPerS = 30}
                                         : ProgramFocus{.all = true, .looksPerS = 20, .most = everyProgram});
    for (long left = samples; left > 0 && !ended && sleepUnlessStopped(monitor.secondsUntilStep());) {
        left -= monitor.step() ? 1 : 0;
    }
    if (!sum.total()) {
        throw ended ? Error("process {} ended before anything was counted", wanted.pid)
                    : Error("stopped before anything was counted");
    }
    if (ended) {
        warn({fmt::format("process {} has ended; these are its figures until then", wanted.pid)});
    }
}

void readPrograms(const Arguments& arguments, ProgramSum& sum) {
    if (!arguments.machine.demo.empty() || arguments.durationS) {
        throw UsageError("a recording is read as it is: leave out --demo and --duration");
    }
    const std::string& path = arguments.operands.front();
    LineReader lines = LineReader::open(path);
    warn(openFile(lines, {.updates = [&](const Update& update) { sum.add(update); }}).warnings);
    const ProgramsPtr programs = sum.total();
    if (!programs || (arguments.pid && programs->programs.empty())) {
        throw programsAbsent(path, programs ? arguments.pid : std::nullopt);
    }
}

} // namespace

Error programsAbsent(const std::string& path, std::optional<int> pid) {
    return pid ? Error("process {} is never among the busiest programs that {} keeps", *pid, quote(path))
               : Error("{} holds no programs: only a recording has them, unless it is older or was made with "
                       "--no-programs",
                       quote(path));
}

int programsCommand(const Arguments& arguments) {
    ProgramSum sum(arguments.pid);
    if (arguments.operands.empty()) {
        watchPrograms(arguments, sum);
    } else {
        readPrograms(arguments, sum);
    }
    const ProgramsPtr programs = arguments.hideTasks ? withoutTaskNames(sum.total()) : sum.total();
    const bool alone = arguments.pid && programs->programs.size() == 1;
    if (arguments.pid && !alone) {
        warn(
            {fmt::format("{} programs had the id {}, one after the other", programs->programs.size(), *arguments.pid)});
    }
    if (arguments.format == "json") {
        print(toLine(programsJson(sum.machine(), *programs)) + '\n');
    } else if (arguments.format == "csv") {
        print(toCsv(programsCsvTable(sum.machine(), *programs)));
    } else {
        print(programsText(sum.machine(), *programs, alone));
    }
    return 0;
}

} // namespace turboscope
