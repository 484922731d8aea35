#include "explain/rules/idle_states.h"

#include <fmt/format.h>

namespace turboscope {

const IdleState* deepestState(const Cpu& cpu) {
    const auto found = std::find_if(cpu.idleStates.rbegin(), cpu.idleStates.rend(),
                                    [](const IdleState& state) { return !state.offByDefault; });
    return found == cpu.idleStates.rend() ? nullptr : &*found;
}

const IdleState* limitOf(const Settings& settings, const Cpu& cpu) {
    const auto limit = settings.idleLimit.find(cpu.id);
    return limit == settings.idleLimit.end() ? nullptr : findBy(cpu.idleStates, &IdleState::name, limit->second);
}

std::string whatMakesIdleCpusSpin(const Settings& settings) {
    std::string setting = settings.idleBarrier.value_or(IdleBarrier()).setting;
    if (setting == "machdep.idle=spin" || contains(setting, "idle=poll")) {
        return setting;
    }
    if (std::ranges::any_of(settings.idleLimit, [](const auto& limit) { return limit.second == "POLL"; })) {
        return "idle-limit=POLL";
    }
    return settings.latencyLimitUs == 0 ? "a latency request of 0 µs" : "";
}

Finding describeBarrier(const IdleBarrier& barrier) {
    const std::string& setting = barrier.setting;
    switch (barrier.kind) {
    case IdleBarrierKind::BootArgument:
        return {.evidence = fmt::format("The kernel was booted with {}, which bars the deep idle states.", setting),
                .remedy = "Remove it from the kernel's command line, and reboot."};
    case IdleBarrierKind::IdleMethod:
        return {.evidence = fmt::format("With {}, no CPU sleeps deeper than C1.", setting),
                .remedy = "Run sysctl machdep.idle=acpi, unless it was changed to avoid a hang."};
    case IdleBarrierKind::EventTimer:
        return {.evidence = fmt::format("With {}, the event timer would stop in deep sleep, so the states of ACPI "
                                        "type 3 are never entered.",
                                        setting),
                .remedy = "Choose another event timer, such as HPET."};
    case IdleBarrierKind::NotOffered:
        return {.evidence = "No idle state deeper than C1 is offered, likely because the firmware has disabled them.",
                .remedy = "Enable C-states in the firmware's setup (BIOS or UEFI).",
                .likely = true};
    case IdleBarrierKind::None: break;
    }
    return {};
}

double latencyRequestUs(const Settings& settings, const Cpu& cpu) {
    const auto own = settings.resumeLatencyUs.find(cpu.id);
    return std::fmin(settings.latencyLimitUs, own == settings.resumeLatencyUs.end() ? missing : own->second);
}

Finding describeLatencyRequest(const Settings& settings, const Cpu& cpu, const IdleState& barred) {
    const double requestUs = latencyRequestUs(settings, cpu);
    const bool global = requestUs == settings.latencyLimitUs;
    const std::string holder = settings.latencyHolder.empty() ? "A program or driver" : settings.latencyHolder;
    return {.evidence =
                fmt::format("{} asks for a wake-up latency of {:.0f} µs, and {} needs {:.0f} µs",
                            global ? holder : "pm_qos_resume_latency_us", requestUs, barred.name, barred.latencyUs),
            .remedy = global ? "Stop whatever holds /dev/cpu_dma_latency open, or change its profile."
                             : "Write 0 to power/pm_qos_resume_latency_us of those CPUs."};
}

} // namespace turboscope
