#include "sampling/programs/thread_source.h"

// Reading every thread's files would cost more than all other sampling. So a look reads each process's clock, which
// needs no file; then, where that has advanced, the threads that ran lately; and the rest only if time is still
// missing.

namespace turboscope {

namespace {

/// A thread that has run within this time is read at each look, and its files stay open.
constexpr double latelyS = 5;
/// Each takes up to three descriptors, and a page of the kernel's memory for each.
constexpr std::size_t mostOpenThreads = 256;

struct ThreadFiles {
    std::unique_ptr<Node> schedstat;
    std::unique_ptr<Node> stat;
    std::unique_ptr<Node> sched;
};

struct FollowedThread {
    int id = 0;
    std::uint64_t start = 0; ///< 0 until its stat has been read.
    SchedulerTimes times{0, 0, 0};
    double migrations = 0;
    double ranAtS = -std::numeric_limits<double>::infinity();
    std::unique_ptr<ThreadFiles> files;
};

struct FollowedProcess {
    ProgramId id;
    double runS = 0;
    double unfoundS = 0;                 ///< Of its time, what the threads that were read do not account for.
    std::vector<FollowedThread> threads; ///< Rising by id.
};

/// The first line has the thread's name as it is, which could pass for this field, so the last match counts.
double migrationsIn(std::string_view sched) {
    const std::size_t at = sched.rfind("\nse.nr_migrations ");
    sched.remove_prefix(at == std::string_view::npos ? sched.size() : at + 1);
    takeUntil(sched, ':');
    return parseNumber(takeWord(sched));
}

class LinuxThreads : public ThreadSource {
public:
    LinuxThreads(Os& os, HiddenTasks hidden)
        : os_(os), loadAverage_(hidden == HiddenTasks::None ? os.open("/proc/loadavg") : nullptr) {
        listProcesses(os.now());
    }

    void look(bool atAll, std::span<const int> wanted, ProgramTallies& tallies) override {
        const Instant now = os_.now();
        sinceLookS_ = now.steadyS - std::exchange(nowS_, now.steadyS);
        if (!atAll) {
            for (const int pid : wanted) {
                if (const auto found = processes_.find(pid); found != processes_.end()) {
                    lookAtProcess(found->second, true, tallies);
                }
            }
            return;
        }
        listProcesses(now);
        for (auto entry = processes_.begin(); entry != processes_.end();) {
            const bool lives = lookAtProcess(entry->second, contains(wanted, entry->first), tallies);
            entry = lives ? std::next(entry) : processes_.erase(entry);
        }
        closeIdleFiles();
    }

private:
    /// Listing /proc takes longer than all the rest of a look. Ids are handed out in order, and /proc/loadavg ends with
    /// the newest, so where few are new it is enough to try those.
    std::vector<int> candidateProcesses() {
        constexpr double mostTried = 200;
        constexpr double longestUnlistedS = 60; // A restored checkpoint gets its old ids, out of order.
        const std::string_view text = trim(loadAverage_ ? loadAverage_->read().value_or("") : "");
        const double newest = parseNumber(text.substr(text.rfind(' ') + 1));
        // A process can be read only a moment after it gets its id, so each id is tried in two looks.
        const double tried = std::exchange(newestIds_[0], std::exchange(newestIds_[1], newest));
        if (!(tried <= newestIds_[0] && newestIds_[0] <= newest && newest - tried <= mostTried) ||
            nowS_ - wholeListAtS_ > longestUnlistedS) {
            wholeListAtS_ = nowS_;
            return listLinuxProcesses(os_);
        }
        std::vector<int> ids;
        for (int id = static_cast<int>(tried) + 1; id <= newest; ++id) {
            if (known(os_.processRunS(id))) { // Only a process has such a clock, and no other thread.
                ids.push_back(id);
            }
        }
        return ids;
    }

    void listProcesses(const Instant& now) {
        const double lastListedS = std::exchange(listedAtBootS_, now.steadyS + now.suspendedS);
        for (const int pid : candidateProcesses()) {
            const auto first = processes_.contains(pid) ? std::nullopt : readLinuxThread(os_, pid, pid);
            if (!first) {
                continue;
            }
            FollowedProcess& process = processes_[pid] = {{pid, first->start}};
            // One that is older than the last list has only just come into view, and its past does not count.
            constexpr double slackS = 1;
            if (!(static_cast<double>(first->start) / linuxTicksPerS >= lastListedS - slackS)) {
                takeBaseline(process);
            }
        }
    }

    void takeBaseline(FollowedProcess& process) {
        process.runS = os_.processRunS(process.id.pid);
        listThreads(process);
        for (FollowedThread& thread : process.threads) {
            ThreadFiles files;
            thread.times = readTimes(process, thread, files);
            thread.migrations = missing;
        }
    }

    void listThreads(FollowedProcess& process) {
        std::vector<FollowedThread> known = std::exchange(process.threads, {});
        auto old = known.begin();
        for (const int id : listLinuxThreads(os_, process.id.pid)) {
            old = std::ranges::lower_bound(old, known.end(), id, {}, &FollowedThread::id);
            process.threads.push_back(old != known.end() && old->id == id ? std::move(*old) : FollowedThread{id});
        }
    }

    std::string_view read(const FollowedProcess& process, int thread, std::unique_ptr<Node>& node, const char* file) {
        if (const auto text = node ? node->read() : std::nullopt) {
            return *text;
        }
        // An open file fails once its thread has ended, and another may have that id by now.
        node = os_.open(linuxThreadFile(process.id.pid, thread, file));
        return node ? node->read().value_or("") : "";
    }

    SchedulerTimes readTimes(const FollowedProcess& process, const FollowedThread& thread, ThreadFiles& files) {
        const SchedulerTimes times = parseSchedulerTimes(read(process, thread.id, files.schedstat, "schedstat"));
        if (known(times.runS)) {
            return times;
        }
        const auto record = parseLinuxStat(read(process, thread.id, files.stat, "stat"), process.id.pid);
        return {.runS = record ? record->runS : missing};
    }

    /// False if the process is gone.
    bool lookAtProcess(FollowedProcess& process, bool wanted, ProgramTallies& tallies) {
        const int pid = process.id.pid;
        const double runS = os_.processRunS(pid);
        if (!known(runS) || (runS == process.runS && !wanted)) {
            return known(runS);
        }
        ThreadFiles passing;
        const FollowedThread* own = findBy(process.threads, &FollowedThread::id, pid);
        const auto first = parseLinuxStat(
            read(process, pid, (own != nullptr && own->files ? *own->files : passing).stat, "stat"), pid);
        if (!first || (first->ended && first->threads <= 1)) {
            return first.has_value(); // A zombie stays followed, or each list would find it anew.
        }
        if (first->start != process.id.start) {
            process = {{pid, first->start}};
        }
        const double grownS = std::max(runS - std::exchange(process.runS, runS), 0.0);
        ProgramTally& tally = tallies[process.id];
        tally.name = first->name;
        tally.threadCount = first->threads;
        tally.runS += knownOr(grownS, 0);
        lookAtThreads(process, knownOr(grownS, 0), tally);
        return true;
    }

    void lookAtThreads(FollowedProcess& process, double grownS, ProgramTally& tally) {
        constexpr double negligibleShare = 0.02;
        constexpr double negligibleS = 1e-4;
        const auto ranLately = [&](const FollowedThread& thread) { return nowS_ - thread.ranAtS < latelyS; };
        process.unfoundS += grownS;
        for (FollowedThread& thread : process.threads) {
            process.unfoundS -= ranLately(thread) ? lookAtThread(process, thread, tally) : 0;
        }
        if (process.unfoundS <= std::max(negligibleShare * tally.runS, negligibleS)) {
            return;
        }
        listThreads(process);
        for (FollowedThread& thread : process.threads) {
            process.unfoundS -= ranLately(thread) ? 0 : lookAtThread(process, thread, tally);
        }
        process.unfoundS = std::min(process.unfoundS, 0.0); // The rest was spent by threads that have ended.
    }

    /// Returns how long it has run.
    double lookAtThread(const FollowedProcess& process, FollowedThread& thread, ProgramTally& tally) {
        ThreadFiles passing;
        ThreadFiles& files = thread.files ? *thread.files : passing;
        const SchedulerTimes times = readTimes(process, thread, files);
        const auto record = known(times.runS) && times.runS != thread.times.runS
                                ? parseLinuxStat(read(process, thread.id, files.stat, "stat"), process.id.pid)
                                : std::nullopt;
        if (!record) {
            return 0;
        }
        const bool reused = times.runS < thread.times.runS || (thread.start != 0 && record->start != thread.start);
        const SchedulerTimes before = reused ? SchedulerTimes{0, 0, 0} : thread.times;
        const double runS = knownOr(times.runS - before.runS, 0);
        // A thread cannot move without being put on a CPU anew. The other proof is dear, and light work is not worth
        // it.
        constexpr double lightShare = 0.05;
        bool stayed = times.turns == before.turns;
        if (!stayed && runS > lightShare * sinceLookS_) {
            const double migrations = migrationsIn(read(process, thread.id, files.sched, "sched"));
            stayed = migrations == std::exchange(thread.migrations, migrations) && !reused;
        }
        ThreadTally& own = tally.threads[thread.id];
        own.name = record->name;
        own.credit(runS, std::max(times.waitS - knownOr(before.waitS, 0), 0.0), record->lastCpu, stayed);
        thread.start = record->start;
        thread.times = times;
        thread.ranAtS = nowS_;
        if (!thread.files && openThreads_ < mostOpenThreads) {
            thread.files = std::make_unique<ThreadFiles>(std::move(passing));
            ++openThreads_;
        }
        return runS;
    }

    void closeIdleFiles() {
        if (nowS_ - closedAtS_ < latelyS) {
            return;
        }
        closedAtS_ = nowS_;
        openThreads_ = 0;
        for (auto& [pid, process] : processes_) {
            for (FollowedThread& thread : process.threads) {
                if (nowS_ - thread.ranAtS >= latelyS) {
                    thread.files.reset();
                }
                openThreads_ += thread.files ? 1 : 0;
            }
        }
    }

    Os& os_;
    std::unique_ptr<Node> loadAverage_; ///< Null where we do not see the whole machine, since it may then be faked.
    std::map<int, FollowedProcess> processes_;
    double nowS_ = os_.now().steadyS;
    double sinceLookS_ = 0;
    double listedAtBootS_ = missing;
    double closedAtS_ = nowS_;
    double wholeListAtS_ = nowS_;
    std::array<double, 2> newestIds_{missing, missing}; ///< At the last two looks, the later one last.
    std::size_t openThreads_ = 0; ///< It may count threads that have ended since closeIdleFiles().
};

} // namespace

std::unique_ptr<ThreadSource> openLinuxThreads(Os& os, HiddenTasks hidden) {
    return std::make_unique<LinuxThreads>(os, hidden);
}

} // namespace turboscope
