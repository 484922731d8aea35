#include "machine/detect/detect_steps.h"

namespace turboscope {

bool seemsCloudGuest(const Machine& machine) {
    constexpr std::array flavours{"-aws", ".amzn", "-azure",  "-gcp",      "-gke",      "-oracle",
                                  "-kvm", "-virt", "-cloud-", "-linuxkit", "-orbstack", "-microsoft"};
    return machine.identity.vendor == Vendor::Other && machine.frequencyDriver.empty() &&
           std::ranges::any_of(flavours, [&](const char* flavour) { return contains(machine.kernel, flavour); });
}

bool isGuestWithoutFlag(Os& os, const Machine& machine) {
    if (const auto noted = os.read(captureNotes + "/guest")) {
        return *noted == "1";
    }
    const std::string maker = os.text("/sys/class/dmi/id/sys_vendor");
    const std::string product = os.text("/sys/class/dmi/id/product_name");
    if (contains(product, ".metal") || contains(product, "-metal")) {
        return false; // A cloud's own hardware, with the same maker and kernel as its guests.
    }
    // Microsoft, Google and Apple make real Arm machines too, so only their products' names tell.
    constexpr std::array hypervisors{"QEMU",
                                     "KVM",
                                     "Amazon EC2",
                                     "VMware",
                                     "Parallels",
                                     "Xen",
                                     "OpenStack",
                                     "KubeVirt",
                                     "BHYVE",
                                     "VirtualBox",
                                     "Virtual Machine",
                                     "Compute Engine",
                                     "Apple Virtualization",
                                     "Cloud Hypervisor",
                                     "Cloud ECS"};
    const bool named = std::ranges::any_of(
        hypervisors, [&](const char* name) { return contains(maker, name) || contains(product, name); });
    return named || os.read("/sys/hypervisor/type") || os.read("/proc/device-tree/hypervisor/compatible") ||
           contains(os.text("/proc/device-tree/compatible"), "dummy-virt") ||
           (maker.empty() && seemsCloudGuest(machine));
}

} // namespace turboscope
