#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

// GPUs and their displays. A connector's three files are the kernel's memory, so reading them probes nothing.
namespace turboscope {
namespace {

const std::string drmFolder = "/sys/class/drm";

struct Connectors {
    bool any = false;
    bool connected = false;
    bool lit = false;
};

/// Of one card, or with "card" of all.
Connectors readConnectors(DeviceFiles& files, const std::string& prefix, bool reportsEnabled = true) {
    Connectors connectors;
    for (const std::string& name : files.entries(drmFolder, prefix)) {
        const std::string folder = fmt::format("{}/{}", drmFolder, name);
        const std::string status = contains(name, "-") ? files.text(folder + "/status") : "";
        connectors.any = connectors.any || !status.empty();
        if (status == "connected") {
            connectors.connected = true;
            connectors.lit = connectors.lit || ((!reportsEnabled || files.text(folder + "/enabled") == "enabled") &&
                                                files.text(folder + "/dpms") == "On");
        }
    }
    return connectors;
}

bool isBuiltInGpu(const PciDevice& gpu) {
    return gpu.identity.vendor == "8086" ? gpu.address == intelGpuAddress
                                         : gpu.identity.vendor == "1002" && gpu.parent == "0000:00:08.1";
}

} // namespace

void surveyGraphics(Surveyor& surveyor) {
    DeviceFiles& files = surveyor.files;
    DisplayState& display = surveyor.survey.display;
    if (const Connectors all = readConnectors(files, "card"); all.any) {
        display.on = all.lit;
    }
    for (PciDevice& gpu : surveyor.pci) {
        if (!gpu.isGpu()) {
            continue;
        }
        // NVIDIA's own driver shows a connector as disabled while X drives it.
        const Strings cards = files.entries(gpu.folder + "/drm", "card");
        const Connectors own =
            cards.empty() ? Connectors() : readConnectors(files, cards.front() + '-', gpu.driver != "nvidia");
        const bool hidesItsDisplay = !own.any && !gpu.driver.empty() && files.text(gpu.folder + "/boot_vga") == "1";
        gpu.drivesDisplay = own.connected || hidesItsDisplay;
        if (own.lit) {
            display.on = true;
        } else if (hidesItsDisplay && display.on == false) {
            display.on.reset();
        }
        if (!isBuiltInGpu(gpu)) {
            display.onDiscreteGpu = display.onDiscreteGpu || own.lit || (hidesItsDisplay && gpu.driver == "nvidia");
        }
        if (gpu.driver.empty()) {
            surveyor.add(Gate::NoDriver, gpu, false, Suspicion::Strong, "no driver is bound to it").advice =
                "Install its driver and firmware, and boot without nomodeset, even if no display is attached.";
        }
    }
}

double readGpuSleepS(Os& os) {
    const std::string gpu = fmt::format("{}/{}", pciDevicesFolder, intelGpuAddress);
    if (os.platform() != Platform::Linux || os.text(gpu + "/power/runtime_status").starts_with("suspend")) {
        return missing;
    }
    for (const std::string& card : os.list(gpu + "/drm")) {
        // Those of i915, of i915 before Linux 5.19, and of xe.
        for (const char* name :
             {"gt/gt0/rc6_residency_ms", "power/rc6_residency_ms", "device/tile0/gt0/gtidle/idle_residency_ms"}) {
            const double sleptMs =
                card.starts_with("card") ? os.number(fmt::format("{}/{}/{}", drmFolder, card, name)) : missing;
            if (known(sleptMs)) {
                return sleptMs / 1000;
            }
        }
    }
    return missing;
}

} // namespace turboscope
