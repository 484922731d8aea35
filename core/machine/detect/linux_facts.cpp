#include "machine/detect/systems.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

double readCriticalC(Os& os) {
    const std::string file = coretempCriticalFile(os);
    const double celsius = file.empty() ? missing : os.number(file) / 1000;
    return celsius > 0 ? celsius : missing;
}

double readTickHz(Os& os, const std::string& release) {
    const std::string config = '\n' + os.text("/boot/config-" + release);
    constexpr std::string_view key = "\nCONFIG_HZ=";
    const auto at = config.find(key);
    std::string_view rest = at == std::string::npos ? "" : std::string_view(config).substr(at + key.size());
    return parseNumber(takeWord(rest));
}

} // namespace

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

void readLinuxFacts(Os& os, Machine& machine) {
    if (const auto release = os.read("/proc/sys/kernel/osrelease")) {
        machine.tickHz = readTickHz(os, *release);
    }
    machine.criticalC = readCriticalC(os);
}

} // namespace turboscope
