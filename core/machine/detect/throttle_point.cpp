#include "machine/cpu_models.h"
#include "machine/detect/detect_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

const std::string thermalFolder = "/sys/class/thermal";

/// No CPU throttles at room temperature, so anything else is a made-up or misread value.
void setThrottlePoint(Machine& machine, double criticalC, double offsetC) {
    if (criticalC >= 50 && criticalC <= 150) {
        machine.criticalC = criticalC;
        machine.throttleOffsetC = offsetC > 0 && criticalC - offsetC >= 30 ? offsetC : 0;
    }
}

/// A file of the coretemp driver that holds TjMax, or empty.
std::string coretempCriticalFile(Os& os) {
    for (const std::string& device : os.list("/sys/class/hwmon")) {
        const std::string folder = "/sys/class/hwmon/" + device;
        for (const std::string& file : os.text(folder + "/name") == "coretemp" ? os.list(folder) : Strings()) {
            if (file.ends_with("_crit")) {
                return fmt::format("{}/{}", folder, file);
            }
        }
    }
    return "";
}

/// Both drivers show the register's field to any user.
double readTccOffsetC(Os& os) {
    for (const std::string& device : os.list(thermalFolder)) {
        const std::string folder = fmt::format("{}/{}/", thermalFolder, device);
        if (device.starts_with("cooling_device") && os.text(folder + "type") == "TCC Offset") {
            return os.number(folder + "cur_state");
        }
    }
    return os.number("/sys/bus/pci/devices/0000:00:04.0/tcc_offset_degree_celsius");
}

/// The kernel starts to cap a board's clock at the first passive trip point, and holds it to the last.
void readPassiveTrips(Os& os, Machine& machine) {
    double firstC = missing;
    double lastC = missing;
    for (const std::string& zone : os.list(thermalFolder)) {
        const std::string folder = fmt::format("{}/{}", thermalFolder, zone);
        const std::string type = zone.starts_with("thermal_zone") ? os.text(folder + "/type") : "";
        for (const std::string& file :
             type.starts_with("cpu") || type.starts_with("soc") ? os.list(folder) : Strings()) {
            const std::string path = fmt::format("{}/{}", folder, file);
            if (file.starts_with("trip_point_") && file.ends_with("_type") && os.text(path) == "passive") {
                const double celsius = os.number(path.substr(0, path.rfind('_')) + "_temp") / 1000;
                firstC = std::fmin(firstC, celsius);
                lastC = std::fmax(lastC, celsius);
            }
        }
    }
    setThrottlePoint(machine, lastC, lastC - firstC);
}

} // namespace

void readLinuxThrottlePoint(Os& os, Machine& machine) {
    if (os.read(captureNotes + "/critical-c")) {
        setThrottlePoint(machine, os.number(captureNotes + "/critical-c"),
                         os.number(captureNotes + "/throttle-offset-c"));
    } else if (const std::string file = coretempCriticalFile(os); !file.empty()) {
        setThrottlePoint(machine, os.number(file) / 1000, readTccOffsetC(os));
    } else if (machine.identity.vendor != Vendor::Other) {
        return;
    } else if (contains(os.text("/proc/device-tree/model") + os.text("/proc/cpuinfo"), "Raspberry Pi")) {
        setThrottlePoint(machine, 85, 5); // Its firmware throttles from 80 °C, unseen by the kernel.
    } else {
        readPassiveTrips(os, machine);
    }
}

/// MSR_TEMPERATURE_TARGET. On models that have no TCC offset, its bits are reserved and read as 0.
void decodeThrottlePoint(const ModelRegisters& registers, Machine& machine) {
    if (hasTemperatureTarget(machine.identity) && !machine.virtualMachine) {
        const std::uint64_t target = sharedRegister(registers, msr::temperatureTarget);
        setThrottlePoint(machine, ifSet(bits(target, 23, 16)), ifSet(bits(target, 29, 24)));
    }
}

} // namespace turboscope
