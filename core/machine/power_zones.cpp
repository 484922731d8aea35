#include "machine/power_zones.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

void addZonesIn(Os& os, const std::string& root, const std::string& prefix, std::vector<PowerZone>& zones) {
    for (const std::string& entry : os.list(root)) {
        const std::string folder = fmt::format("{}/{}/", root, entry);
        // The name tells, not the number: intel-rapl:1 may be the whole platform.
        const std::string name = entry.starts_with(prefix + ':') ? os.text(folder + "name") : "";
        const auto parts = words(name, "-");
        const auto package = parts.size() > 1 && parts[0] == "package" ? parseUnsigned(parts[1]) : std::nullopt;
        if (!package) {
            continue;
        }
        PowerZone zone{static_cast<int>(*package), folder, prefix.ends_with("mmio")};
        for (int constraint = 0; constraint < 3; ++constraint) {
            const std::string stem = fmt::format("{}constraint_{}_", folder, constraint);
            const std::string term = os.text(stem + "name");
            zone.longTermStem = term == "long_term" ? stem : zone.longTermStem;
            zone.shortTermStem = term == "short_term" ? stem : zone.shortTermStem;
        }
        zones.push_back(std::move(zone));
    }
}

} // namespace

std::vector<PowerZone> listPowerZones(Os& os) {
    std::vector<PowerZone> zones;
    for (const std::string prefix : {"intel-rapl", "intel-rapl-mmio"}) {
        const std::size_t before = zones.size();
        addZonesIn(os, "/sys/class/powercap", prefix, zones);
        if (zones.size() == before) { // Some captures hold the zones only under their driver's folder.
            addZonesIn(os, "/sys/class/powercap/" + prefix, prefix, zones);
        }
    }
    return zones;
}

std::multimap<int, std::string> packagePowerZones(Os& os) {
    std::multimap<int, std::string> folders;
    for (const PowerZone& zone : listPowerZones(os)) {
        if (!zone.mmio) {
            folders.emplace(zone.package, zone.folder);
        }
    }
    return folders;
}

} // namespace turboscope
