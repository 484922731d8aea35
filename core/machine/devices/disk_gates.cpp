#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

// SATA links, and the power states of NVMe drives. A model's name is the kernel's copy, so no disk is asked.
namespace turboscope {
namespace {

const std::string scsiHostsFolder = "/sys/class/scsi_host";
const std::string scsiDevicesFolder = "/sys/bus/scsi/devices";

/// The controller and the port of each SCSI host that is a SATA port on PCI.
std::map<std::string, DeviceIdentity> identifySataPorts(Surveyor& surveyor) {
    constexpr std::uint64_t mostPorts = 1024;
    DeviceFiles& files = surveyor.files;
    std::map<std::string, DeviceIdentity> ports;
    for (const PciDevice& controller : surveyor.pci) {
        for (const auto& port :
             controller.role == Role::Storage ? files.entries(controller.folder, "ata") : Strings()) {
            const auto number = parseUnsigned(files.text(fmt::format("/sys/class/ata_port/{}/port_no", port)));
            for (const std::string& host : files.entries(fmt::format("{}/{}", controller.folder, port), "host")) {
                DeviceIdentity& identity = ports[host] = controller.identity;
                identity.port = number && *number <= mostPorts ? static_cast<int>(*number) : 0;
            }
        }
    }
    return ports;
}

void addSataPort(Surveyor& surveyor, const std::string& host, DeviceIdentity identity) {
    DeviceFiles& files = surveyor.files;
    const std::string path = fmt::format("{}/{}/link_power_management_policy", scsiHostsFolder, host);
    const std::string policy = files.text(path);
    const Strings disks = policy.empty() ? Strings() : files.entries(scsiDevicesFolder, host.substr(4) + ':');
    if (disks.empty()) {
        return;
    }
    const std::string model = files.text(fmt::format("{}/{}/model", scsiDevicesFolder, disks.front()));
    const bool saving = policy == "med_power_with_dipm" || policy.starts_with("min_power");
    LiveGate& gate = surveyor.add(Gate::SataLink, {Role::SataPort, join(wordList(model), " "), host, ""}, saving,
                                  policy == "max_performance" ? Suspicion::Strong : Suspicion::Fair,
                                  "link_power_management_policy is " + policy);
    if (files.text(fmt::format("{}/{}/link_power_management_supported", scsiHostsFolder, host)) == "0") {
        gate.advice = "The kernel allows this port no power saving. Turn off its hot-plug in the firmware's setup, or "
                      "use another port.";
        return;
    }
    gate.risk = "Hot-plug may stop working, and some drives hang or lose writes.";
    if (policy == "max_performance") {
        // Older kernels show this for a port that is left to the firmware, too.
        gate.trial = TrialClass::Ask;
        gate.risk += " The undo may not bring back what the firmware had set.";
    } else if (saving || policy == "medium_power") {
        gate.trial = TrialClass::Ask;
    } else {
        gate.risk += " The present setting cannot be written back, so only a reboot undoes the change.";
    }
    identity.subsystem = "scsi_host";
    attachKnob(gate, "sata-link", identity, {.node = path, .saving = "med_power_with_dipm", .found = policy});
}

void addNvmeDrive(Surveyor& surveyor, const PciDevice& controller) {
    for (const std::string& name : surveyor.files.entries(controller.folder + "/nvme", "nvme")) {
        const std::string folder = "/sys/class/nvme/" + name;
        Device drive = controller;
        if (const std::string model = surveyor.files.text(folder + "/model"); !model.empty()) {
            drive.name = join(wordList(model), " ");
        }
        const std::string path = folder + "/power/pm_qos_latency_tolerance_us";
        const std::string toleranceUs = surveyor.files.text(path);
        if (toleranceUs.empty()) {
            surveyor.survey.unread.push_back(
                fmt::format("The power states of {}, which offers no APST", nameOfDevice({.device = drive})));
            continue;
        }
        LiveGate& gate = surveyor.add(Gate::NvmeApst, drive, toleranceUs != "0", Suspicion::Fair,
                                      "pm_qos_latency_tolerance_us is " + toleranceUs);
        gate.risk = "APST is mostly turned off because a drive froze with it.";
        gate.advice =
            fmt::format("Boot without nvme_core.default_ps_max_latency_us=0, or as root write 100000 to {}.", path);
    }
}

} // namespace

void surveyDisks(Surveyor& surveyor) {
    std::map<std::string, DeviceIdentity> ports = identifySataPorts(surveyor);
    for (const std::string& host : surveyor.files.entries(scsiHostsFolder, "host")) {
        addSataPort(surveyor, host, ports[host]);
    }
    for (const PciDevice& controller : surveyor.pci) {
        if (controller.role == Role::Nvme) {
            addNvmeDrive(surveyor, controller);
        }
    }
}

} // namespace turboscope
