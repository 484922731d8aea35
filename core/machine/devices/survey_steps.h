#pragma once

#include "machine/devices/pci_devices.h"

// The parts of the survey, one for each kind of device.
namespace turboscope {

struct Surveyor {
    const Machine& machine;
    DeviceFiles files;
    std::vector<PciDevice> pci;
    std::vector<LiveGate> gates;
    DeviceSurvey survey; ///< All but its gates.

    LiveGate& add(Gate kind, const Device& device, bool saving, Suspicion suspicion, std::string reading);
};

/// Gives the gate the knob of that family and identity, which writes `node`. A device whose numbers were not read
/// gets none, and is only printed.
void attachKnob(LiveGate& gate, std::string_view family, const DeviceIdentity& identity, GateNode node);
/// "As root, write VALUE to FILE."
std::string adviceToWrite(std::string_view value, std::string_view path);

/// Comes first, as it marks the GPUs that drive a display.
void surveyGraphics(Surveyor& surveyor);
void surveyLinks(Surveyor& surveyor);
void surveyCpuSlots(Surveyor& surveyor);
void surveyRuntimePm(Surveyor& surveyor);
void surveyAudio(Surveyor& surveyor);
void surveyDisks(Surveyor& surveyor);
void surveyUsb(Surveyor& surveyor);
void surveyFreeBsd(Surveyor& surveyor);

} // namespace turboscope
