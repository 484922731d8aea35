#include "knobs/machine_document.h"

#include "knobs/registry.h"
#include "machine/summary.h"

#include <fmt/format.h>

namespace turboscope {

NamedValues settingFacts(const Settings& settings) {
    NamedValues facts = listSettings(settings);
    for (auto& [name, value] : facts) {
        const KnobDefinition* knob = findDefinition(name);
        if (knob != nullptr && !knob->unit.empty() && !name.ends_with('-' + lowerCase(knob->unit))) {
            value += fmt::format(" {}", knob->unit);
        }
    }
    return facts;
}

Sections machineSections(const Machine& machine, const Settings& settings) {
    Section limits{.heading = "Turbo ratio limits", .table = ladderTable(machine)};
    if (limits.table.rows.empty()) {
        limits.paragraphs = {machine.turbo == TurboSupport::Absent
                                 ? "This CPU has no turbo."
                                 : "They are not known. Intel's can be read with administrator rights; on any CPU, the "
                                   "turbo-ladder experiment measures them."};
    }
    return {{.heading = "Machine", .facts = machineFacts(machine)},
            {.heading = "Settings", .facts = settingFacts(settings), .smallPrint = tickRateAdvice(machine)},
            limits,
            {.heading = "CPUs", .table = cpuTable(machine, settings)},
            {.heading = "Sources", .table = sourceTable(machine)}};
}

} // namespace turboscope
