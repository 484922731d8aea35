#include "machine/model_key.h"

#include <fmt/format.h>

namespace turboscope {

std::string plainBrand(const CpuIdentity& identity) {
    std::string name = identity.brand.substr(0, identity.brand.find(" @"));
    for (const char* noise : {"(R)", "(TM)", "(tm)", " CPU", " Processor"}) {
        name = replaceAll(name, noise, noise[0] == '(' ? " " : "");
    }
    return printable(join(wordList(name), " "));
}

std::string modelKey(const Machine& machine) {
    const CpuIdentity& identity = machine.identity;
    std::string key = plainBrand(identity);
    if (key.empty() && identity.vendor != Vendor::Other) {
        key = fmt::format("{} family {} model {}", identity.vendor == Vendor::Intel ? "Intel" : "AMD", identity.family,
                          identity.model);
    }
    return (key.empty() ? "Unnamed CPU" : key) + (machine.simulated() ? " (simulated)" : "");
}

} // namespace turboscope
