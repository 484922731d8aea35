#include "experiment/checkup/checkup.h"

#include "base/error.h"

namespace turboscope {

std::string describeCpuShare(double pct) {
    return pct < 105 ? fmt::format("{:.0f}% of a CPU", pct) : fmt::format("{:.1f} CPUs", pct / 100);
}

bool Checkup::has(Part part) const {
    switch (part) {
    case Part::Idle: return idle.has_value();
    case Part::Ramp: return ramp.has_value();
    case Part::OneCore: return oneCore.has_value();
    case Part::Ladder: return ladder.has_value();
    case Part::AllCores: return allCores.has_value();
    case Part::Vector: return vector.has_value();
    case Part::Latency: return latency.has_value();
    case Part::Efficiency: return efficiency.has_value();
    case Part::Sustained: break;
    }
    return sustained.has_value();
}

std::set<Part> parseParts(std::string_view text) {
    const std::string choices = join(Strings(partNames.names.begin(), partNames.names.end()), ", ");
    std::set<Part> parts;
    for (const std::string_view word : words(text, ", ")) {
        const auto part = partNames.find(lowerCase(word));
        if (!part) {
            throw UsageError("{} is not a part of the check-up: choose from {}", quote(word), choices);
        }
        parts.insert(*part);
    }
    if (parts.empty()) {
        throw UsageError("name at least one part of the check-up: {}", choices);
    }
    return parts;
}

void checkRequest(const CheckupRequest& request) {
    if (!(request.sustainS >= shortestSustainS && request.sustainS <= longestSustainS)) {
        throw UsageError("the sustained load must last from {:g} to {:g} seconds, not {:g}", shortestSustainS,
                         longestSustainS, request.sustainS);
    }
}

} // namespace turboscope
