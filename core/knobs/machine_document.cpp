#include "knobs/machine_document.h"

#include "knobs/registry.h"
#include "machine/core_groups.h"
#include "machine/cpu_models.h"
#include "machine/devices/power_supply.h"
#include "machine/summary.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string whyNoTurboLimits(const Machine& machine) {
    if (machine.turbo == TurboSupport::Absent) {
        return "This CPU has no turbo.";
    }
    const std::string unknown = describeUnknownModel(machine.identity);
    return unknown.empty()
               ? "They are not known. Intel's can be read with administrator rights; on any CPU, the "
                 "turbo-ladder experiment measures them."
               : fmt::format("They cannot be read, since {}. The turbo-ladder experiment measures them.", unknown);
}

} // namespace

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
        limits.paragraphs = {whyNoTurboLimits(machine)};
    }
    Sections sections{{.heading = "Machine", .facts = machineFacts(machine)},
                      {.heading = "Settings", .facts = settingFacts(settings), .smallPrint = tickRateAdvice(machine)},
                      limits,
                      {.heading = "CPUs", .table = cpuTable(machine, settings)}};
    if (const std::string supply = describePowerSupply(settings); !supply.empty()) {
        sections.front().facts.emplace_back("Power source", supply);
    }
    if (Table groups = coreGroupTable(machine); !groups.rows.empty()) {
        sections.push_back({.heading = "Groups of cores",
                            .table = std::move(groups),
                            .smallPrint = "A group's name works wherever a list of CPUs does."});
    }
    sections.push_back({.heading = "Sources", .table = sourceTable(machine)});
    return sections;
}

} // namespace turboscope
