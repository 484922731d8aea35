#include "pinning/pinned_family.h"

#include "base/error.h"

namespace turboscope {
namespace {

ThreadKey keyOf(const ThreadRecord& thread) {
    return {thread.id, thread.start};
}

ProgramId idOf(const ThreadRecord& process) {
    return {process.process, process.start};
}

/// Lists threads and has `handle` change their masks, until it has found nothing to change for long enough.
void listUntilQuiet(Os& os, const std::function<std::vector<ThreadRecord>()>& list,
                    const std::function<bool(const std::vector<ThreadRecord>&)>& handle) {
    // A thread can hand its mask on and end between being listed and being read. So while threads come and go, it takes
    // many listings to be sure.
    constexpr int quietUnderChurn = 25;
    constexpr int mostListings = 500;
    constexpr double birthS = 0.02;
    std::vector<ThreadKey> before;
    for (int listing = 0, quiet = 0; listing < mostListings && quiet < quietUnderChurn; ++listing) {
        if (quiet == 1 && os.origin() == Origin::Native) {
            os.sleep(birthS); // A thread or process copies its mask a moment before it can be listed.
        }
        const std::vector<ThreadRecord> threads = list();
        quiet = handle(threads) ? 0 : quiet + 1;
        std::map<int, int> listedOf;
        for (const ThreadRecord& thread : threads) {
            ++listedOf[thread.process];
        }
        const bool whole = std::ranges::all_of(
            threads, [&](const ThreadRecord& thread) { return thread.threads <= listedOf[thread.process]; });
        const std::vector<ThreadKey> last = std::exchange(before, mapped(threads, keyOf));
        if (quiet >= 2 && whole && last == before) {
            return;
        }
    }
}

/// That of the first thread. Where that cannot be told, or would leave them on the pin's CPUs, that of any thread.
CpuSet maskForNewcomers(const PinRecord& record) {
    const auto first = record.ownMasks.find({record.program.pid, record.program.start});
    if (first != record.ownMasks.end() && first->second != record.asked) {
        return first->second;
    }
    CpuSet any;
    for (const auto& [thread, mask] : record.ownMasks) {
        any.insert(mask.begin(), mask.end());
    }
    return any;
}

std::string commandToSet(const Os& os, int process, const CpuSet& cpus) {
    return os.platform() == Platform::Linux ? fmt::format("taskset -acp {} {}", formatCpuList(cpus), process)
                                            : fmt::format("cpuset -l {} -p {}", formatCpuList(cpus), process);
}

} // namespace

std::vector<ThreadRecord> PinnedFamily::livingThreads(ProgramId process) {
    std::vector<ThreadRecord> threads = threadsOf(os_, process.pid);
    const bool same = std::ranges::any_of(threads, [&](const ThreadRecord& thread) {
        return thread.start == process.start && (thread.id == process.pid || os_.platform() == Platform::FreeBsd);
    });
    std::erase_if(threads, [&](const ThreadRecord& thread) { return !same || thread.ended; });
    return threads;
}

bool PinnedFamily::hasPin(const ThreadRecord& thread, CpuRoom& room) {
    const auto mask = os_.threadAffinity(thread.id);
    if (!mask || *mask == intersection(record_.given, room.online())) {
        return mask.has_value();
    }
    // Where none of its CPUs is left, the kernel lets the thread run on all that it may.
    const CpuSet allowed = room.allowedTo(thread);
    const CpuSet left = intersection(record_.asked, allowed);
    return left.empty() ? without(allowed, *mask).empty() : *mask == left;
}

bool PinnedFamily::holds(ProgramId process) {
    if (process == record_.program) {
        return true;
    }
    findHeirs();
    CpuRoom room(os_, record_.machineCpus);
    return record_.heirs.contains(process) &&
           std::ranges::any_of(livingThreads(process), [&](const ThreadRecord& each) { return hasPin(each, room); });
}

bool PinnedFamily::programIsHidden() {
    const int pid = record_.program.pid;
    return os_.platform() == Platform::Linux && linuxProcessOf(os_, pid) == 0 && known(os_.processRunS(pid)) &&
           findHiddenTasks(os_) == HiddenTasks::HidePid;
}

void PinnedFamily::markPresentProcesses() {
    for (const ThreadRecord& process : allProcesses(os_)) {
        if (process.process == record_.program.pid) {
            record_.group = process.group;
            record_.session = process.session;
        }
        if (process.start > record_.latestStart) {
            record_.latestStart = process.start;
            record_.latestStarted.clear();
        }
        if (process.start == record_.latestStart) {
            record_.latestStarted.insert(process.process);
        }
    }
}

void PinnedFamily::move(const ThreadRecord& thread) {
    const int code = os_.setThreadAffinity(thread.id, record_.asked);
    if (code == EINVAL || code == EDEADLK) { // The second is FreeBSD's, for a mask that passes the cpuset anywhere.
        throw Error("the cpuset of process {} does not allow {}", thread.process, describeCpus(record_.asked));
    }
    if (code != 0 && code != ESRCH) {
        throw Error("the system does not let process {} be moved: {}", thread.process, errnoText(code));
    }
}

bool PinnedFamily::pinNewThreads(const std::vector<ThreadRecord>& threads, const Save& save,
                                 std::set<ThreadKey>& seen) {
    const bool first = record_.ownMasks.empty();
    CpuRoom room(os_, record_.machineCpus);
    std::vector<ThreadRecord> moving;
    bool movedAtOnce = false;
    for (const ThreadRecord& thread : threads) {
        // After the first listing, a new thread may have inherited the pin, which is no mask of its own.
        const bool needsMove = seen.insert(keyOf(thread)).second && (first || !hasPin(thread, room));
        auto mask = needsMove ? room.maskToSave(thread) : std::nullopt;
        if (!first && mask == record_.newcomersMask) {
            move(thread); // The journal holds that mask already, and writing it would let a brief thread escape.
            movedAtOnce = true;
        } else if (mask) {
            record_.ownMasks[keyOf(thread)] = std::move(*mask);
            moving.push_back(thread);
        }
    }
    if (moving.empty()) {
        return movedAtOnce;
    }
    if (first) {
        record_.newcomersMask = maskForNewcomers(record_);
    }
    save(record_);
    CpuSet given = first ? CpuSet() : record_.given;
    for (const ThreadRecord& thread : moving) {
        move(thread);
        given.merge(intersection(os_.threadAffinity(thread.id).value_or(CpuSet()), record_.asked));
        record_.given = given.empty() ? record_.asked : given;
    }
    return true;
}

void PinnedFamily::pin(const Save& save) {
    markPresentProcesses();
    record_.onlineCpus = CpuRoom(os_, record_.machineCpus).online();
    record_.given = record_.asked;
    std::set<ThreadKey> seen;
    listUntilQuiet(
        os_, [&] { return livingThreads(record_.program); },
        [&](const auto& threads) { return pinNewThreads(threads, save, seen); });
    if (record_.ownMasks.empty()) {
        throw Error("process {} has ended", record_.program.pid);
    }
    if (record_.given != record_.asked) {
        save(record_);
    }
}

/// Reading every process each second would cost more than all the rest.
std::vector<ThreadRecord> PinnedFamily::readUnlistedProcesses() {
    if (os_.platform() != Platform::Linux) {
        return allProcesses(os_);
    }
    std::set<int> family{record_.program.pid};
    for (const ProgramId& heir : record_.heirs) {
        family.insert(heir.pid);
    }
    const std::vector<int> before = std::exchange(listed_, listLinuxProcesses(os_));
    std::vector<ThreadRecord> processes;
    for (const int pid : listed_) {
        if (family.contains(pid) || !std::ranges::binary_search(before, pid)) {
            if (auto process = readLinuxThread(os_, pid, pid)) {
                processes.push_back(std::move(*process));
            }
        }
    }
    return processes;
}

/// `sh -c "command &"` leaves an orphan at once. It stays in its process group and session, and whoever adopts it is in
/// others, which a process's true parent hardly ever is.
bool PinnedFamily::isOrphanOfProgram(const ThreadRecord& process, const std::vector<ThreadRecord>& processes) {
    const auto find = [&](int pid) {
        const ThreadRecord* listed = findBy(processes, &ThreadRecord::process, pid);
        return listed != nullptr ? std::optional(*listed) : readLinuxThread(os_, pid, pid);
    };
    // A group or a session has the id of its leader, and that may have passed to a new process.
    const auto isOurs = [&](int id, int ours) {
        const auto leader = id == ours && id > 0 ? find(id) : std::nullopt;
        return id == ours && id > 0 && !(leader && record_.bornMeanwhile(*leader));
    };
    const bool inGroup = isOurs(process.group, record_.group);
    const bool inSession = isOurs(process.session, record_.session);
    if (!inGroup && !inSession) {
        return false;
    }
    const auto parent = find(process.parent);
    // hidepid hides init, which is the usual foster parent.
    return parent ? (inGroup && parent->group != process.group) || (inSession && parent->session != process.session)
                  : process.parent == 1;
}

bool PinnedFamily::findHeirs() {
    std::vector<ThreadRecord> family;
    std::multimap<int, ThreadRecord> othersByParent;
    const std::vector<ThreadRecord> processes = readUnlistedProcesses();
    for (const ThreadRecord& process : processes) {
        const bool isNew = record_.bornMeanwhile(process);
        if (idOf(process) == record_.program || record_.heirs.contains(idOf(process)) ||
            (isNew && isOrphanOfProgram(process, processes))) {
            family.push_back(process);
        } else if (isNew) {
            othersByParent.emplace(process.parent, process);
        }
    }
    std::set<ProgramId> heirs;
    for (std::size_t i = 0; i < family.size(); ++i) {
        heirs.insert(idOf(family[i]));
        while (auto child = othersByParent.extract(family[i].process)) {
            family.push_back(std::move(child.mapped()));
        }
    }
    heirs.erase(record_.program);
    return std::exchange(record_.heirs, heirs) != heirs;
}

std::vector<ThreadRecord> PinnedFamily::threadsToFree() {
    listed_.clear();
    findHeirs();
    std::vector<ThreadRecord> threads = livingThreads(record_.program);
    if (threads.empty() && programIsHidden()) {
        // Their starts cannot be read now. Only a hidden thread of ours with exactly the pin's mask is touched.
        for (const auto& [id, start] : keysOf(record_.ownMasks)) {
            if (linuxProcessOf(os_, id) == 0) {
                threads.push_back({.id = id, .process = record_.program.pid, .start = start});
            }
        }
    }
    for (const ProgramId& heir : record_.heirs) {
        append(threads, livingThreads(heir));
    }
    return threads;
}

const CpuSet& PinnedFamily::ownMaskOf(const ThreadRecord& thread) const {
    const auto own = record_.ownMasks.find(keyOf(thread));
    return own != record_.ownMasks.end() ? own->second : record_.newcomersMask;
}

/// Older kernels, such as Linux 6.1, drop offline CPUs from a mask for good as it is set.
void PinnedFamily::reportLostCpus(const ThreadRecord& thread, CpuRoom& room, UnpinReport& report) {
    const CpuSet wanted = intersection(ownMaskOf(thread), record_.machineCpus);
    const CpuSet lost = without(without(wanted, room.online()), room.wholeMaskOf(thread).value_or(wanted));
    if (lost.empty()) {
        return;
    }
    // CPUs that were offline all along, as with nosmt, would keep a guard waiting for ever.
    const bool awaited = guardStays_ && !intersection(lost, record_.onlineCpus).empty();
    if (awaited) {
        record_.awaitedCpus.insert(lost.begin(), lost.end());
    }
    addOnce(report.notes,
            fmt::format("this kernel leaves offline CPUs out of a mask, so process {} did not get {} back; {}",
                        thread.process, describeCpus(lost),
                        awaited ? "the pin's guard stays, to mend that once they are online"
                                : "once they are online, run: " + commandToSet(os_, thread.process, wanted)));
}

bool PinnedFamily::returnAwaitedCpus() {
    CpuRoom room(os_, record_.machineCpus);
    if (const CpuSet back = intersection(record_.awaitedCpus, room.online()); !back.empty()) {
        for (const ThreadRecord& thread : threadsToFree()) {
            const CpuSet& mask = ownMaskOf(thread);
            if (os_.threadAffinity(thread.id) == intersection(without(mask, record_.awaitedCpus), room.online())) {
                os_.setThreadAffinity(thread.id, mask);
            }
        }
        record_.awaitedCpus = without(record_.awaitedCpus, back);
    }
    const auto lives = [&](ProgramId process) { return known(os_.processRunS(process.pid)); };
    return !record_.awaitedCpus.empty() && (lives(record_.program) || std::ranges::any_of(record_.heirs, lives));
}

void PinnedFamily::giveBack(const ThreadRecord& thread, CpuRoom& room, UnpinReport& report) {
    const CpuSet& mask = ownMaskOf(thread);
    if (room.wholeMaskOf(thread) == mask && !room.cpusetOf(thread)) {
        return; // Setting it again could only lose its offline CPUs.
    }
    const int pid = thread.process;
    int code = os_.setThreadAffinity(thread.id, mask);
    if (code == EINVAL && os_.setThreadAffinity(thread.id, room.everyCpu()) == 0) {
        code = 0;
        addOnce(report.notes,
                fmt::format("a thread of process {} had only {}, now offline or outside its cpuset, so it "
                            "may run on any CPU",
                            pid, describeCpus(mask)));
    } else if (code == 0 && !room.cpusetOf(thread)) {
        reportLostCpus(thread, room, report);
    }
    if (code == 0) {
        ++report.freedThreads;
    } else if (code != ESRCH) {
        report.leftPinned = true;
        const std::string why = code == EPERM ? "it has gained privileges or changed its user" : errnoText(code);
        addOnce(report.notes,
                fmt::format("process {} stays on {}: {}. As root, this frees it: {}", pid, describeCpus(record_.given),
                            why, commandToSet(os_, pid, intersection(mask, record_.machineCpus))));
    }
}

/// A daemon starts a session of its own and is adopted between two looks, and then nothing tells whose it was.
void PinnedFamily::reportStrays(UnpinReport& report) {
    const CpuSet freed = intersection(record_.newcomersMask, CpuRoom(os_, record_.machineCpus).online());
    if (freed == record_.given || os_.origin() == Origin::Simulator) {
        return;
    }
    const std::vector<ThreadRecord> processes = allProcesses(os_);
    for (const ThreadRecord& process : processes) {
        if (!record_.bornMeanwhile(process) || process.ofKernel || process.ended ||
            record_.heirs.contains(idOf(process)) || os_.threadAffinity(process.id) != record_.given) {
            continue;
        }
        const ThreadRecord* parent = findBy(processes, &ThreadRecord::process, process.parent);
        const bool mayBeAdopted = parent != nullptr && (parent->process == 1 || parent->session != process.session);
        if (parent == nullptr ||
            (mayBeAdopted && !record_.bornMeanwhile(*parent) && os_.threadAffinity(parent->id) != record_.given)) {
            report.notes.push_back(fmt::format("process {} began meanwhile on the same CPUs, but cannot be traced to "
                                               "process {}, so it is left alone. If it inherited the pin, run: {}",
                                               process.process, record_.program.pid,
                                               commandToSet(os_, process.process, freed)));
        }
    }
}

UnpinReport PinnedFamily::undo(bool guardStays) {
    guardStays_ = guardStays;
    UnpinReport report;
    if (record_.ownMasks.empty()) {
        return report;
    }
    std::set<ThreadKey> handled;
    const auto freeThreads = [&](const std::vector<ThreadRecord>& threads) {
        const std::size_t freedBefore = report.freedThreads;
        CpuRoom room(os_, record_.machineCpus);
        for (const ThreadRecord& thread : threads) {
            if (!handled.contains(keyOf(thread)) && hasPin(thread, room)) {
                handled.insert(keyOf(thread));
                giveBack(thread, room, report);
            }
        }
        return report.freedThreads > freedBefore;
    };
    listUntilQuiet(
        os_, [&] { return threadsToFree(); }, freeThreads);
    reportStrays(report);
    return report;
}

} // namespace turboscope
