#include "machine/devices/survey.h"

#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

bool isBuiltInEthernetInUse(const PciDevice& device) {
    return device.driver == "e1000e" && (device.address == "0000:00:1f.6" || device.address == "0000:00:19.0") &&
           contains(device.interfaceStates, "up");
}

Surveyor runSurvey(Os& os, const Machine& machine) {
    Surveyor surveyor{.machine = machine, .files = DeviceFiles(os)};
    if (machine.platform == Platform::FreeBsd) {
        surveyFreeBsd(surveyor);
        return surveyor;
    }
    surveyor.pci = listPciDevices(surveyor.files);
    if (surveyor.pci.empty()) {
        surveyor.survey.unread.emplace_back("The PCI devices, of which the kernel lists none");
    }
    for (const auto step :
         {surveyGraphics, surveyLinks, surveyCpuSlots, surveyDisks, surveyAudio, surveyUsb, surveyRuntimePm}) {
        step(surveyor);
    }
    surveyor.survey.complete = !surveyor.pci.empty() && !machine.pasted;
    surveyor.survey.builtInEthernetInUse = std::ranges::any_of(surveyor.pci, isBuiltInEthernetInUse);
    return surveyor;
}

} // namespace

LiveGate& Surveyor::add(Gate kind, const Device& device, bool saving, Suspicion suspicion, std::string reading) {
    LiveGate& gate = gates.emplace_back();
    gate.gate = kind;
    gate.device = device;
    gate.saving = saving;
    gate.suspicion = suspicion;
    gate.reading = std::move(reading);
    return gate;
}

void attachKnob(LiveGate& gate, std::string_view family, const DeviceIdentity& identity, GateNode node) {
    const bool ofDevice = !identity.subsystem.empty();
    const bool identified = !identity.vendor.empty() && !identity.product.empty() &&
                            (identity.subsystem != "scsi_host" || identity.port > 0);
    if (ofDevice && !identified) {
        gate.trial = TrialClass::PrintOnly;
    }
    if (gate.trial == TrialClass::PrintOnly && gate.advice.empty()) {
        gate.advice = adviceToWrite(node.saving, node.node);
    }
    if (ofDevice && !identified) {
        return;
    }
    Strings parts{std::string(family), identity.vendor, identity.product,
                  identity.port > 0 ? std::to_string(identity.port) : "", identity.slot};
    std::erase(parts, "");
    gate.knob = join(parts, ":");
    gate.value = "on";
    gate.identity = identity;
    gate.nodes.push_back(std::move(node));
}

std::string adviceToWrite(std::string_view value, std::string_view path) {
    return fmt::format("As root, write {} to {}.", value, path);
}

DeviceSurvey surveyDevices(Os& os, const Machine& machine) {
    Surveyor surveyor = runSurvey(os, machine);
    surveyor.survey.gates.assign(surveyor.gates.begin(), surveyor.gates.end());
    return std::move(surveyor.survey);
}

std::vector<LiveGate> gatesWithKnobs(Os& os, const Machine& machine) {
    std::vector<LiveGate> gates = runSurvey(os, machine).gates;
    std::erase_if(gates, [](const LiveGate& gate) { return gate.knob.empty(); });
    return gates;
}

std::string captureDevices(Os& os, const Machine& machine) {
    return runSurvey(os, machine).files.listing();
}

} // namespace turboscope
