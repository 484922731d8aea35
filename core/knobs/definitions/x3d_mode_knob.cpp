#include "knobs/definitions/definitions.h"
#include "machine/l3_domains.h"

// Which die of a Ryzen X3D the scheduler fills first. See Linux's drivers/platform/x86/amd/x3d_vcache.c. The file reads
// as the driver's last write, and the driver writes when it loads, so writing back what was read restores the mode.
namespace turboscope {
namespace {

bool hasUnlikeDies(const Machine& machine) {
    return !findCacheDie(machine).cpus.empty();
}

void describeX3dMode(const KnobContext& context, Knob& knob) {
    describeTunable(context, knob);
    const std::vector<L3Domain>& domains = context.machine.l3Domains;
    if (knob.value.empty()) {
        knob.reason = "it needs the module amd_3d_vcache of Linux 6.13 or later, and firmware that offers it";
    } else if (!domains.empty() && known(totalOf(domains, &L3Domain::kib)) && !hasUnlikeDies(context.machine)) {
        knob.reason = "it chooses between a die with V-Cache and one without, and no such pair is online";
    } else {
        knob.warning = "x3d-mode moves no work that is pinned, and has no effect unless the firmware's CPPC option for "
                       "preferred cores is set to Driver";
    }
}

} // namespace

KnobDefinition x3dModeKnob() {
    return {.name = "x3d-mode",
            .title = "Preferred die",
            .describe = describeX3dMode,
            .planWrites = writeTunable,
            .tunable = Tunable{.nodes = {"/sys/bus/platform/drivers/amd_x3d_vcache/AMDI0101:00/amd_x3d_mode"},
                               .listedIfAbsent = false,
                               .expectedOn = hasUnlikeDies},
            .configurationLabel = "Prefer {}",
            .action = "Prefer the {} die now",
            .tuned = Tuned::IfChosen};
}

} // namespace turboscope
