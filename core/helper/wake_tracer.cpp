#include "helper/wake_tracer.h"

#include "base/error.h"

#include <bit>
#include <queue>

namespace turboscope {
namespace {

struct TracedEvent {
    std::string_view path;
    WakeEventType type;
    std::string_view numberField;
    std::string_view nameField;
    std::string_view fixedName;
    bool required = false;
};

constexpr auto tracedEvents = std::to_array<TracedEvent>({
    {"power/cpu_idle", WakeEventType::Idle, "state", "", "", true},
    {"sched/sched_switch", WakeEventType::Switch, "next_pid", "next_comm", "", true},
    {"sched/sched_waking", WakeEventType::Waking, "pid", "comm", "", true},
    {"irq/irq_handler_entry", WakeEventType::Device, "irq", "name", "", true},
    {"timer/hrtimer_expire_entry", WakeEventType::TimerExpiry, "function", "", "", true},
    {"timer/timer_expire_entry", WakeEventType::TimerExpiry, "function", "", ""},
    {"irq/softirq_entry", WakeEventType::SoftIrq, "vec", "", ""},
    {"workqueue/workqueue_execute_start", WakeEventType::Work, "function", "", ""},
    {"sched/sched_wake_idle_without_ipi", WakeEventType::Kick, "cpu", "", ""},
    {"ipi/ipi_send_cpu", WakeEventType::Kick, "cpu", "", ""},
    {"irq_vectors/local_timer_entry", WakeEventType::LocalTimer, "", "", ""},
    {"irq_vectors/reschedule_entry", WakeEventType::Ipi, "", "", "reschedule"},
    {"irq_vectors/call_function_entry", WakeEventType::Ipi, "", "", "function call"},
    {"irq_vectors/call_function_single_entry", WakeEventType::Ipi, "", "", "function call"},
    {"irq_vectors/irq_work_entry", WakeEventType::Ipi, "", "", "IRQ work"},
    {"irq_vectors/thermal_apic_entry", WakeEventType::Device, "", "", "thermal event"},
});

std::uint64_t numberAfter(std::string_view text, std::string_view label) {
    const std::size_t at = text.find(label);
    text = at == std::string_view::npos ? "" : text.substr(at + label.size());
    return parseUnsigned(takeWord(text, " ;\n")).value_or(0);
}

std::map<int, CpuWakeTally> blankTallies(KernelReader& kernel, const decltype(OpenTrace::rings)& rings) {
    std::map<int, CpuWakeTally> tallies;
    for (const auto& [cpu, ring] : rings) {
        const std::string stem = fmt::format("{}/cpu{}/cpuidle/state", cpuFolder, cpu);
        CpuWakeTally& tally = tallies[cpu];
        while (const auto targetUs =
                   parseUnsigned(kernel.text(fmt::format("{}{}/residency", stem, tally.states.size())))) {
            tally.states.push_back({1000 * *targetUs});
        }
        // Without a cpuidle driver, the trace calls polling state 0 and halting state 1.
        tally.pollsInFirstState = tally.states.empty() || kernel.text(stem + "0/name") == "POLL";
        tally.states.resize(std::max<std::size_t>(tally.states.size(), 1));
    }
    return tallies;
}

} // namespace

/// From a line such as "field:char comm[16]; offset:8; size:16;". A field that is absent has size 0.
WakeTracer::Field::Field(std::string_view format, std::string_view name) {
    for (const std::string_view line : words(format, "\n")) {
        const std::string_view declaration = line.substr(0, line.find(';'));
        const std::string_view last = declaration.substr(declaration.find_last_of(" *") + 1);
        if (contains(declaration, "field:") && last.substr(0, last.find('[')) == name) {
            offset = numberAfter(line, "offset:");
            size = numberAfter(line, "size:");
            indirect = contains(declaration, "__data_loc");
        }
    }
}

std::uint64_t WakeTracer::Field::numberIn(std::string_view record) const {
    switch (offset + size <= record.size() ? size : 0) {
    case 1: return rawValueAt<std::uint8_t>(record, offset);
    case 2: return rawValueAt<std::uint16_t>(record, offset);
    case 4: return rawValueAt<std::uint32_t>(record, offset);
    case 8: return rawValueAt<std::uint64_t>(record, offset);
    default: return 0;
    }
}

std::string_view WakeTracer::Field::textIn(std::string_view record) const {
    constexpr std::size_t longest = 64;
    const std::size_t start = indirect ? numberIn(record) & 0xFFFFU : offset;
    const std::size_t length = indirect ? numberIn(record) >> 16U : size;
    const std::string_view text = record.substr(std::min(start, record.size()), std::min(length, longest));
    return {text.begin(), std::find(text.begin(), text.end(), '\0')};
}

OpenTrace::OpenTrace(Kernel& kernel) : tracepoints(kernel.openTracepoints()) {
    if (!tracepoints) {
        throw Error("this system has no tracepoints");
    }
    std::vector<std::uint64_t> ids;
    for (const TracedEvent& event : tracedEvents) {
        if (const auto id = parseUnsigned(tracepoints->eventFile(event.path, "id"))) {
            ids.push_back(*id);
            formats[event.path] = tracepoints->eventFile(event.path, "format");
        } else if (event.required) {
            throw Error("this kernel does not offer the tracepoint {}", event.path);
        }
    }
    const CpuSet cpus = kernel.cpuList(cpuFolder + "/online");
    constexpr std::size_t kib = 1024;
    const std::size_t ringBytes = std::bit_floor(std::clamp(32 * kib * kib / (cpus.size() + 1), 64 * kib, 2048 * kib));
    for (const int cpu : cpus) {
        if (auto ring = tracepoints->openRing(cpu, ids, ringBytes)) {
            rings.emplace_back(cpu, std::move(ring));
        }
    }
    if (rings.empty()) {
        throw Error("the kernel has no CPU to trace");
    }
}

WakeTracer::WakeTracer(KernelReader& kernel, OpenTrace trace)
    : kernel_(kernel), tracepoints_(std::move(trace.tracepoints)), rings_(std::move(trace.rings)),
      tally_(blankTallies(kernel, rings_)) {
    for (const TracedEvent& event : tracedEvents) {
        const std::string& format = trace.formats[event.path];
        const Layout layout{event.type,
                            event.fixedName,
                            {format, "common_flags"},
                            {format, "common_pid"},
                            {format, event.numberField},
                            {format, event.nameField}};
        if (layout.runningPid.size > 0 && (event.numberField.empty() || layout.number.size > 0)) {
            layouts_.emplace(numberAfter(format, "\nID:"), layout);
        } else if (event.required) {
            throw Error("this kernel's tracepoint {} has a format that Turboscope does not know", event.path);
        } else if (!format.empty()) {
            ignoredIds_.insert(numberAfter(format, "\nID:"));
        }
    }
    tracepoints_->readSymbols();
    for (const auto& [cpu, ring] : rings_) {
        ring->start();
    }
    drain(); // What came while only some CPUs were traced is not counted.
    tally_.take();
    overflowed_.clear();
    takenAtS_ = kernel_.steadyS();
}

std::vector<int> WakeTracer::descriptors() const {
    std::vector<int> all(rings_.size());
    std::transform(rings_.begin(), rings_.end(), all.begin(),
                   [](const auto& ring) { return ring.second->descriptor(); });
    return all;
}

/// Merges the rings by time, because a sender's record is in another ring than the wake-up's.
/// It must be quick: at each tick that finds the helper running, the scheduler may wake an idle CPU to balance load.
[[gnu::flatten]] void WakeTracer::drain() {
    for (const auto& [cpu, ring] : rings_) {
        if (!ring->refresh()) {
            overflowed_.insert(cpu);
        }
    }
    using Turn = std::pair<std::uint64_t, std::size_t>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    std::vector<TraceRecord> fronts(rings_.size());
    for (std::size_t index = 0; index < rings_.size(); ++index) {
        if (const auto record = rings_[index].second->next()) {
            fronts[index] = *record;
            turns.emplace(record->timeNs, index);
        }
    }
    while (!turns.empty()) {
        const std::size_t index = turns.top().second;
        turns.pop();
        // Records come in runs from one CPU, so a ring keeps its turn until another's record is due.
        const Turn nextTurn = turns.empty() ? Turn{UINT64_MAX, SIZE_MAX} : turns.top();
        const auto& [cpu, ring] = rings_[index];
        std::optional record = fronts[index];
        for (; record && Turn{record->timeNs, index} < nextTurn; record = ring->next()) {
            deliver(cpu, *record);
        }
        if (record) {
            fronts[index] = *record;
            turns.emplace(record->timeNs, index);
        }
    }
}

void WakeTracer::deliver(int cpu, const TraceRecord& record) {
    // Every record starts with its event's id.
    const std::uint64_t id = record.bytes.size() >= 2 ? rawValueAt<std::uint16_t>(record.bytes, 0) : 0;
    const auto found = layouts_.find(id);
    if (found == layouts_.end() && ignoredIds_.contains(id)) {
        return;
    }
    if (record.lost > 0 || found == layouts_.end()) {
        tally_.add({.type = WakeEventType::Lost, .cpu = cpu, .number = std::max<std::uint64_t>(record.lost, 1)});
        return;
    }
    const Layout& layout = found->second;
    constexpr std::uint64_t hardOrSoftIrq = 0x18;
    const std::uint64_t number = layout.number.size > 0 ? layout.number.numberIn(record.bytes) : WakeEvent::noNumber;
    const bool isAddress = layout.type == WakeEventType::TimerExpiry || layout.type == WakeEventType::Work;
    const auto name = [&] { return layout.name.size > 0 ? layout.name.textIn(record.bytes) : layout.fixedName; };
    tally_.add({layout.type, cpu, record.timeNs, isAddress ? 0 : number,
                isAddress ? tracepoints_->functionAt(number) : name(),
                static_cast<int>(layout.runningPid.numberIn(record.bytes)),
                (layout.flags.numberIn(record.bytes) & hardOrSoftIrq) != 0});
}

Message WakeTracer::take() {
    const double durationS = secondsUnread();
    if (durationS < shortestSpanS) {
        return {recordOf("span", 0)};
    }
    takenAtS_ += durationS;
    drain();
    Message totals{recordOf("span", durationS)};
    for (const auto& [cpu, tally] : tally_.take()) {
        // The kernel gives the number of lost records only with the next one that fits.
        totals.push_back(recordOf("cpu", cpu, std::max<std::uint64_t>(tally.lostEvents, overflowed_.erase(cpu))));
        for (const SleepTally& state : tally.states) {
            totals.push_back(recordOf("state", state.targetNs, state.sleeps, state.asleepNs, state.longEnough));
        }
        for (const auto& [cause, count] : tally.causes) {
            totals.push_back(recordOf("cause", wakeKindNames.of(cause.kind), cause.name, cause.pid, cause.sender,
                                      cause.senderPid, cause.irq, count));
        }
    }
    return totals;
}

} // namespace turboscope
