#include "base/json.h"
#include "cli/commands.h"
#include "export/capture_writer.h"
#include "knobs/machine_document.h"
#include "machine/core_groups.h"
#include "machine/summary.h"
#include "os/process/identity.h"
#include "samples/recording/machine_json.h"

namespace turboscope {

int infoCommand(const Arguments& arguments) {
    const Session session(arguments.machine);
    warn(session.startNotes());
    const MachinePtr machine = session.describe();
    const Settings settings = session.settings(*machine);
    if (arguments.format == "json") {
        Json json = machineToJson(*machine, settings);
        json["power_supply"] = powerSupplyToJson(settings);
        json["core_groups"] = mapped(coreGroups(*machine), [](const CoreGroup& group) {
            return Json{{"name", group.name}, {"title", group.title}, {"cpus", group.cpus}};
        });
        print(toLine(json) + '\n');
    } else if (arguments.format == "csv") {
        print(toCsv(cpuTable(*machine, settings)));
    } else {
        print(toText(Document{.sections = machineSections(*machine, settings)}, 120));
    }
    return 0;
}

int captureCommand(const Arguments& arguments) {
    const Session session(arguments.machine, true);
    const std::string capture = writeCapture(session.os(), *session.describe());
    returnToUser();
    OutputFile(arguments.output, arguments.ifExists()).write(capture);
    return 0;
}

int knobsCommand(const Arguments& arguments) {
    const Session session(arguments.machine);
    warn(session.startNotes());
    const MachinePtr machine = session.describe();
    Table table{{"Knob", "Value", "Available", "Choices and scope, or the reason"}, {}, 4};
    Table devices{{"Device's knob (on saves power)", "Value", "Trial", "Device"}, {}, 4};
    Json knobs = Json::array();
    for (const Knob& knob : listKnobs(session.os(), *machine, readSettings(session.os(), *machine))) {
        const std::string trial(knob.gate ? trialClassNames.of(knob.gate->trial) : "");
        if (knob.gate && arguments.format != "csv") {
            devices.rows.push_back({knob.name, knob.value, trial, knob.scope});
        } else {
            table.rows.push_back({knob.name, knob.value.empty() ? "-" : knob.value, knob.available() ? "yes" : "no",
                                  knob.available() ? fmt::format("{}; for {}{}{}", knob.validValues(), knob.scope,
                                                                 knob.warning.empty() ? "" : "; ", knob.warning)
                                                   : knob.reason});
        }
        knobs.push_back({{"name", knob.name},
                         {"value", jsonText(knob.value)},
                         {"choices", knob.choices},
                         {"available", knob.available()},
                         {"reason", jsonText(knob.reason)},
                         {"min", knob.lowest},
                         {"max", knob.highest},
                         {"unit", jsonText(knob.unit)},
                         {"scope", knob.scope},
                         {"warning", jsonText(knob.warning)},
                         {"trial", jsonText(trial)}});
    }
    if (arguments.format == "json") {
        print(toLine({{"knobs", knobs}, {"simulated", machine->simulated()}}) + '\n');
    } else if (arguments.format == "csv") {
        print(toCsv(table));
    } else {
        print(
            fmt::format("{}\n\n{}\n{}\n", printable(machineTitle(*machine)), toText(table), tickRateAdvice(*machine)));
        if (!devices.rows.empty()) {
            print(
                fmt::format("\n{}\nOnly keep takes a print-only knob. With --format csv, each knob's risk is given.\n",
                            toText(devices)));
        }
    }
    return 0;
}

} // namespace turboscope
