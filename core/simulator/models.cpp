#include "base/error.h"
#include "simulator/silicon.h"

namespace turboscope {

SimulatedModel findSimulatedModel(const std::string& name) {
    if (name == "i5-650") {
        return {Platform::FreeBsd,
                "Intel(R) Core(TM) i5 CPU 650 @ 3.20GHz",
                0x25,
                400.0 / 3,
                1200,
                1,
                {{2, 2, 24, {{1, 26}, {2, 25}}, 22}},
                {{"C1", "", 3}, {"C2", "", 205}, {"C3", "", 245}},
                1,
                missing,
                4096};
    }
    const std::vector<IdleState> linuxStates{
        {"POLL", "CPUIDLE CORE POLL IDLE", 0}, {"C1E", "MWAIT 0x01", 2}, {"C6", "MWAIT 0x20", 170}};
    if (name == "hybrid") {
        SimulatedModel model{Platform::Linux,
                             "Hybrid 4P+8E",
                             0x97,
                             100,
                             400,
                             1,
                             {{4, 2, 25, {{1, 48}, {2, 47}, {3, 45}, {4, 44}}, 3}, {8, 1, 18, {{4, 36}, {8, 34}}, 0.8}},
                             linuxStates,
                             2,
                             45,
                             18432};
        model.idleStates.push_back({"C10", "MWAIT 0x60", 230});
        return model;
    }
    constexpr std::uint64_t mostCpus = 4096;
    const auto count = name.starts_with("server:") ? parseUnsigned(name.substr(7)) : std::nullopt;
    if (!count || *count == 0 || *count > mostCpus) {
        throw UsageError("{} is not a demo: choose i5-650, hybrid, or server:N with 1 to {} CPUs", quote(name),
                         mostCpus);
    }
    const int threads = *count % 2 == 0 ? 2 : 1;
    int cores = static_cast<int>(*count) / threads;
    int packages = 1;
    for (; cores > 64 && cores % 2 == 0; cores /= 2) {
        packages *= 2;
    }
    const int quarter = std::clamp(cores / 4, 1, 60);
    return {Platform::Linux,
            fmt::format("Server {}", *count),
            0x8F,
            100,
            800,
            packages,
            {{cores, threads, 20, {{quarter, 38}, {2 * quarter, 35}, {3 * quarter, 32}, {4 * quarter + 3, 30}}, 1.5}},
            linuxStates,
            2,
            20 + 5.5 * cores,
            1920 * cores};
}

} // namespace turboscope
