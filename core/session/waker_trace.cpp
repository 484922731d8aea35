#include "session/waker_trace.h"

#include "sampling/wakers/traced_programs.h"
#include "sampling/wakers/waker_counts.h"

namespace turboscope {
namespace {

/// From the records that follow a CPU's own, up to the next CPU's.
CpuWakers ratesOfCpu(const Machine& machine, std::span<const Record> records, double seconds) {
    const auto wholeAt = [](const Record& row, std::size_t place) {
        return static_cast<int>(knownOr(parseNumber(row.at(place)), 0));
    };
    CpuWakers cpu{.cpu = wholeAt(records.front(), 1), .lostEvents = parseNumber(records.front().at(2))};
    double wakeUps = 0;
    for (const Record& row : records) {
        if (row[0] == "cause") {
            const WakeCause cause{wakeKindNames.find(row.at(1)).value_or(WakeKind::Unknown),
                                  row.at(2),
                                  wholeAt(row, 3),
                                  row.at(4),
                                  wholeAt(row, 5),
                                  wholeAt(row, 6)};
            wakeUps += parseNumber(row.at(7));
            cpu.causes.push_back({cause, parseNumber(row.at(7)) / seconds});
        }
    }
    cpu.wakeUpsPerS = wakeUps / seconds;
    const Cpu* described = machine.find(cpu.cpu);
    for (const Record& row : records) {
        if (row[0] != "state") {
            continue;
        }
        const std::size_t depth = cpu.sleeps.size();
        const bool named = described != nullptr && depth < described->idleStates.size();
        const double sleeps = parseNumber(row.at(2));
        cpu.sleeps.push_back(
            {.state = named ? described->idleStates[depth].name : "idle",
             .targetUs = named ? parseNumber(row.at(1)) / 1000 : missing,
             .perS = sleeps / seconds,
             .meanUs = sleeps > 0 ? parseNumber(row.at(3)) / 1000 / sleeps : missing,
             .longEnoughPct = named && wakeUps > 0 ? 100 * parseNumber(row.at(4)) / wakeUps : missing});
    }
    return cpu;
}

/// The helper's totals as rates; null if they cover no time. Senders that the trace could not name are looked up.
WakersPtr wakersFromTotals(Os& os, const Machine& machine, const Message& totals, std::size_t mostCauses) {
    Wakers wakers{.method = WakerMethod::Trace, .durationS = parseNumber(totals.at(0).at(1))};
    if (!(wakers.durationS > 0)) {
        return nullptr;
    }
    // In a container, the same number names another task than it does in the trace.
    const bool seesAllTasks = os.text("/proc/2/comm") == "kthreadd";
    for (auto first = totals.begin() + 1; first != totals.end();) {
        const auto next = std::find_if(first + 1, totals.end(), [](const Record& row) { return row[0] == "cpu"; });
        CpuWakers& cpu = wakers.cpus.emplace_back(ratesOfCpu(machine, {first, next}, wakers.durationS));
        first = next;
        for (Waker& waker : cpu.causes) {
            // The trace learns a name when the task is switched to, which a busy one may never be.
            if (WakeCause& cause = waker.cause; cause.senderPid != 0 && cause.sender.empty() && seesAllTasks) {
                cause.sender = os.text(fmt::format("/proc/{}/comm", cause.senderPid));
            }
        }
        rankCauses(cpu.causes, mostCauses);
    }
    if (seesAllTasks) {
        lookUpPrograms(os, wakers);
    }
    return std::make_shared<const Wakers>(std::move(wakers));
}

class TracedWakers : public WakerSource {
public:
    TracedWakers(Os& os, MachinePtr machine, std::shared_ptr<HelperClient> helper)
        : os_(os), machine_(std::move(machine)), helper_(std::move(helper)) {
        helper_->takeWakers();
    }
    TracedWakers(const TracedWakers&) = delete;
    TracedWakers& operator=(const TracedWakers&) = delete;
    ~TracedWakers() override {
        try {
            helper_->stopWakers();
        } catch (const std::exception&) {
            helper_.reset(); // It has gone, and the trace with it.
        }
    }

    [[nodiscard]] WakerMethod method() const override { return WakerMethod::Trace; }

    WakersPtr take(std::size_t mostCauses) override {
        return wakersFromTotals(os_, *machine_, helper_->takeWakers(), mostCauses);
    }

private:
    Os& os_;
    MachinePtr machine_;
    std::shared_ptr<HelperClient> helper_;
};

/// Root needs no password. Watching must change nothing, so its helper is read-only.
std::shared_ptr<HelperClient> helperWithoutAsking(const Session& session) {
    static const std::atomic<bool> neverCancelled = false;
    auto helper = session.helper();
    if (helper || !session.os().privileged()) {
        return helper;
    }
    return std::make_shared<HelperClient>(readOnlyHelperCommand(), neverCancelled);
}

} // namespace

std::unique_ptr<WakerSource> openWakerTrace(Os& os, MachinePtr machine, std::shared_ptr<HelperClient> helper) {
    return std::make_unique<TracedWakers>(os, std::move(machine), std::move(helper));
}

WakerOpener bestWakers(const Session& session) {
    return [&session](const MachinePtr& machine, const NoteSink& note) {
        Os& os = session.os();
        try {
            const bool traceable = os.origin() == Origin::Native && os.platform() == Platform::Linux;
            if (auto helper = traceable ? helperWithoutAsking(session) : nullptr) {
                return openWakerTrace(os, machine, std::move(helper));
            }
        } catch (const Error& failure) {
            note(fmt::format("wakers are estimated, not traced: {}", failure.what()));
        }
        return openWakerCounts(os, machine);
    };
}

WakerOpener unobtrusiveWakers(const Session& session) {
    return [&session](const MachinePtr& machine, const NoteSink& note) {
        const bool isolated = std::ranges::any_of(machine->cpus, [](const Cpu& cpu) { return cpu.isolated; });
        return isolated ? openWakerCounts(session.os(), machine) : bestWakers(session)(machine, note);
    };
}

} // namespace turboscope
