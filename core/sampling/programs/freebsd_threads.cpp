#include "sampling/programs/thread_source.h"

namespace turboscope {

namespace {

/// One call gives the whole table, so every look is at all programs.
class FreeBsdThreads : public ThreadSource {
public:
    explicit FreeBsdThreads(Os& os) : os_(os) {
        for (const ThreadRecord& thread : os_.threadTable()) {
            runS_[keyOf(thread)] = thread.runS;
        }
    }

    void look(bool /*atAll*/, std::span<const int> wanted, ProgramTallies& tallies) override {
        const std::vector<ThreadRecord> table = os_.threadTable();
        if (table.empty()) { // We are in it ourselves, so the read has failed.
            return;
        }
        std::map<int, int> threadCounts;
        for (const ThreadRecord& thread : table) {
            ++threadCounts[thread.process];
        }
        const auto before = std::exchange(runS_, {});
        for (const ThreadRecord& thread : table) {
            runS_[keyOf(thread)] = thread.runS;
            const auto last = before.find(keyOf(thread));
            const bool isNew = last == before.end() || thread.runS < last->second;
            const double runS = thread.runS - (isNew ? 0 : last->second);
            if (thread.ended || (runS <= 0 && !contains(wanted, thread.process))) {
                continue;
            }
            ProgramTally& program = tallies[{thread.process, thread.start}];
            program.name = thread.processName;
            program.threadCount = threadCounts[thread.process];
            program.runS += runS;
            if (runS > 0) {
                ThreadTally& tally = program.threads[thread.id];
                tally.name = thread.name.empty() ? thread.processName : thread.name;
                tally.credit(runS, missing, thread.lastCpu, false);
            }
        }
    }

private:
    using Key = std::pair<int, int>;
    static Key keyOf(const ThreadRecord& thread) { return {thread.process, thread.id}; }

    Os& os_;
    std::map<Key, double> runS_;
};

} // namespace

std::unique_ptr<ThreadSource> openFreeBsdThreads(Os& os) {
    return std::make_unique<FreeBsdThreads>(os);
}

} // namespace turboscope
