#include "pinning/program_pin.h"

#include "base/quantities.h"
#include "pinning/pin_guard.h"
#include "pinning/pin_journal.h"
#include "pinning/pinned_family.h"

namespace turboscope {

class ProgramPin::State {
public:
    State(Os& os, PinRecord record) : os_(os), family_(os, std::move(record)) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        try {
            undo();
        } catch (const std::exception&) { // The journal stays, for `restore`.
        }
    }

    Strings start();
    Strings check();
    Strings undo();
    [[nodiscard]] const PinRecord& record() const { return family_.record(); }

    Strings warnings;
    bool ended = false;
    bool leftPinned = false;

private:
    Strings describeStart(const std::vector<ThreadRecord>& threads);
    std::string whyOver(const std::vector<ThreadRecord>& threads, Strings& news);
    void keepUndoReady(Strings& news);

    Os& os_;
    PinnedFamily family_;
    std::optional<PinJournal> journal_; ///< Only on a real machine, like the guard.
    std::unique_ptr<PinGuard> guard_;
    bool journalIsBehind_ = false;
    CpuSet allowedOfAsked_; ///< By the cpuset, at the start.
    std::size_t mostThreadsAstray_ = 0;
    Strings toldFailures_;
};

Strings ProgramPin::State::start() {
    const ProgramId program = record().program;
    if (os_.origin() == Origin::Native) {
        journal_ = PinJournal::take(program);
        if (!journal_) {
            throw Error("a Turboscope has already pinned process {}: undo that first", program.pid);
        }
        guard_ = std::make_unique<PinGuard>(*journal_);
    }
    const std::vector<ThreadRecord> threads = family_.livingThreads(program);
    if (threads.empty()) {
        throw Error("process {} has ended", program.pid);
    }
    allowedOfAsked_ = intersection(record().asked, CpuRoom(os_, record().machineCpus).allowedTo(threads.front()));
    family_.pin([&](const PinRecord& saved) {
        if (journal_) {
            journal_->save(saved);
        }
    });
    return describeStart(threads);
}

Strings ProgramPin::State::describeStart(const std::vector<ThreadRecord>& threads) {
    const PinRecord& pin = record();
    Strings notes;
    if (pin.given != pin.asked) {
        notes.push_back(fmt::format("the cpuset of process {} does not allow {}, so it gets only {}", pin.program.pid,
                                    describeCpus(without(pin.asked, pin.given)), describeCpus(pin.given)));
    }
    if (const auto runnable = std::ranges::count_if(threads, &ThreadRecord::runnable);
        std::cmp_greater(runnable, pin.given.size())) {
        notes.push_back(fmt::format("{} of its threads want to run, on {}, so they will wait for each other", runnable,
                                    countOf(pin.given.size(), "CPU")));
    }
    const auto children = std::ranges::count_if(allProcesses(os_), [&](const ThreadRecord& process) {
        return process.parent == pin.program.pid && !process.ended && !pin.bornMeanwhile(process);
    });
    if (children > 0) {
        notes.push_back(
            fmt::format("the pin does not move the {} that it started earlier", countOf(children, "program")));
    }
    return notes;
}

/// Empty while the pin holds.
std::string ProgramPin::State::whyOver(const std::vector<ThreadRecord>& threads, Strings& news) {
    const PinRecord& pin = record();
    if (threads.empty()) {
        return describeProgramEnd(os_, pin.program);
    }
    CpuRoom room(os_, pin.machineCpus);
    if (const CpuSet gone = without(pin.given, room.online()); !gone.empty()) {
        return fmt::format("{} went offline, so the pin is undone", describeCpus(gone));
    }
    if (const CpuSet allowed = room.allowedTo(threads.front()); intersection(pin.asked, allowed) != allowedOfAsked_) {
        return fmt::format("the cpuset of process {} has changed to {}, so the pin is undone", pin.program.pid,
                           describeCpus(allowed));
    }
    std::size_t astray = 0;
    CpuSet elsewhere;
    for (const ThreadRecord& thread : threads) {
        // A thread that has just ended has no mask.
        if (auto mask = family_.hasPin(thread, room) ? std::nullopt : os_.threadAffinity(thread.id)) {
            ++astray;
            elsewhere.merge(*mask);
        }
    }
    if (astray == threads.size()) {
        return fmt::format("process {} changed its own mask to {}, or another program did; that is left alone, and the "
                           "pin is over",
                           pin.program.pid, describeCpus(elsewhere));
    }
    if (astray > mostThreadsAstray_) {
        mostThreadsAstray_ = astray;
        news.push_back(fmt::format("process {} changed its own mask to {} for {} of its {} threads, or another program "
                                   "did; that is left alone",
                                   pin.program.pid, describeCpus(elsewhere), astray, threads.size()));
    }
    return "";
}

void ProgramPin::State::keepUndoReady(Strings& news) {
    journalIsBehind_ = family_.findHeirs() || journalIsBehind_;
    if (!journal_) {
        return;
    }
    try {
        if (!guard_->alive()) {
            guard_ = std::make_unique<PinGuard>(*journal_);
            news.emplace_back("the pin's guard was killed, and another has been started");
        }
        if (journalIsBehind_) {
            journal_->save(record());
            journalIsBehind_ = false;
        }
    } catch (const Error& failure) { // Our own undo needs neither, and the next check tries again.
        if (!contains(toldFailures_, std::string(failure.what()))) {
            news.push_back(toldFailures_.emplace_back(failure.what()));
        }
    }
}

Strings ProgramPin::State::check() {
    Strings news;
    if (ended) {
        return news;
    }
    if (std::string why = whyOver(family_.livingThreads(record().program), news); !why.empty()) {
        news.push_back(std::move(why));
        append(news, undo());
    } else {
        keepUndoReady(news);
    }
    return news;
}

Strings ProgramPin::State::undo() {
    if (std::exchange(ended, true)) {
        return {};
    }
    UnpinReport report = family_.undo(guard_ && guard_->alive());
    leftPinned = report.leftPinned;
    if (!record().awaitedCpus.empty()) {
        guard_->leaveWaiting(record());
    }
    guard_.reset(); // First, or it could read the journal of the program's next pin.
    if (journal_) {
        journal_->remove();
    }
    return std::move(report.notes);
}

ProgramPin::ProgramPin(Os& os, const Machine& machine, ProgramId program, const CpuSet& cpus) {
    Strings notes = restoreLeftPins(os);
    const auto everyCpu = [](const Cpu&) { return true; };
    state_ = std::make_unique<State>(os, PinRecord{.boot = bootOf(os),
                                                   .program = requirePinnable(os, machine, program, cpus),
                                                   .machineCpus = cpusWhere(machine.cpus, &Cpu::id, everyCpu),
                                                   .asked = cpus});
    append(notes, state_->start());
    state_->warnings = std::move(notes);
}

ProgramPin::~ProgramPin() = default;

Strings ProgramPin::check() {
    return state_->check();
}

bool ProgramPin::ended() const {
    return state_->ended;
}

Strings ProgramPin::undo() {
    return state_->undo();
}

bool ProgramPin::leftPinned() const {
    return state_->leftPinned;
}

ProgramId ProgramPin::program() const {
    return state_->record().program;
}

const CpuSet& ProgramPin::cpus() const {
    return state_->record().given;
}

const Strings& ProgramPin::warnings() const {
    return state_->warnings;
}

} // namespace turboscope
