#include "knobs/definitions/definitions.h"
#include "knobs/reading/event_timers.h"

namespace turboscope {
namespace {

/// The states that can be entered under an event timer that stops in C3: those before the first of ACPI type 3
/// (acpi_cpu_idle in sys/dev/acpica/acpi_cpu.c).
Strings statesBeforeC3(const Machine& machine) {
    Strings states;
    for (const IdleState& state : machine.cpus.front().idleStates) {
        if (state.acpiType == 3) {
            break;
        }
        states.push_back(state.name);
    }
    return states;
}

void barStatesByEventTimer(const KnobContext& context, Knob& knob, bool barredNow) {
    constexpr const char* why = "the event timer stops in deeper states; choose another event-timer first";
    const Strings shallow = statesBeforeC3(context.machine);
    if (barredNow && !shallow.empty() && shallow != knob.choices) {
        knob.blockedChoices = std::exchange(knob.choices, shallow);
        (shallow.size() > 1 ? knob.narrowedBy : knob.reason) = why;
    }
    knob.conflict = [&os = context.os, shallow, barredNow](const Change& change, const std::vector<Change>& earlier) {
        const auto timer = valueAfter(earlier, "event-timer");
        const auto textOf = [&](const std::string& node) { return os.text(node); };
        const bool barred = timer ? readEventTimer(*timer, textOf).value_or(EventTimer()).stopsInC3 : barredNow;
        return barred && !shallow.empty() && !contains(shallow, change.value) ? why : "";
    };
}

void describeIdleLimit(const KnobContext& context, Knob& knob) {
    knob.perCpu = true;
    knob.scope = "each CPU";
    knob.choices = context.machine.idleStates;
    for (const auto& [cpu, state] : context.settings.idleLimit) {
        knob.addValue(state, CpuSet{cpu});
    }
    const IdleBarrier barrier = context.settings.idleBarrier.value_or(IdleBarrier());
    if (barrier.kind == IdleBarrierKind::IdleMethod) {
        knob.reason = barrier.setting + " never enters a C-state; set machdep.idle=acpi first";
    } else if (barrier.kind == IdleBarrierKind::BootArgument) {
        // The kernel lists only the states that the argument leaves.
        (knob.choices.size() > 1 ? knob.narrowedBy : knob.reason) =
            "the boot argument " + barrier.setting + " bars deeper states";
    } else if (knob.choices.empty()) {
        knob.reason = "there is no idle driver";
    } else if (context.onFreeBsd()) {
        barStatesByEventTimer(context, knob, barrier.kind == IdleBarrierKind::EventTimer);
    }
}

/// Clusters may name their states differently, so a name that this CPU lacks stands for its depth on another.
std::size_t idleDepthOn(const Machine& machine, const Cpu& cpu, const std::string& name) {
    const auto depthIn = [&](const Cpu& each) -> std::size_t {
        return std::ranges::find(each.idleStates, name, &IdleState::name) - each.idleStates.begin();
    };
    const auto has = [&](const Cpu& each) { return depthIn(each) < each.idleStates.size(); };
    const auto other = has(cpu) ? machine.cpus.end() : std::ranges::find_if(machine.cpus, has);
    return depthIn(other == machine.cpus.end() ? cpu : *other);
}

void planIdleLimit(WritePlan& plan) {
    for (const int id : plan.change.cpus.among(plan.machine.online())) {
        if (plan.onFreeBsd()) {
            // CPU by CPU, since the global cx_lowest would overwrite limits that it cannot give back.
            plan.set(fmt::format("dev.cpu.{}.cx_lowest", id), plan.change.value);
            continue;
        }
        const Cpu& cpu = *plan.machine.find(id);
        const std::size_t depth = idleDepthOn(plan.machine, cpu, plan.change.value);
        for (std::size_t state = depth; state < cpu.idleStates.size(); ++state) {
            plan.set(fmt::format("{}/cpu{}/cpuidle/state{}/disable", cpuFolder, id, state), state > depth ? "1" : "0");
        }
    }
}

} // namespace

KnobDefinition idleLimitKnob() {
    return {.name = "idle-limit",
            .title = "Deepest C-state",
            .describe = describeIdleLimit,
            .planWrites = planIdleLimit,
            .configurationLabel = "{}",
            .action = "Allow {} now",
            .tuned = Tuned::Usually,
            .contestedBy = "tuned tuned-ppd"};
}

} // namespace turboscope
