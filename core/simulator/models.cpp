#include "simulator/models.h"

#include "base/error.h"
#include "simulator/devices/catalogue.h"

namespace turboscope {
namespace {

/// Bit 15 locks the limit, which is normal.
SimulatedModel::PackageStates clientPackageStates() {
    return {{2, 3, 6, 8, 10}, true, {0, 2, 3, 6, 7, 7, 8, 9, 10}, 0x1E008008};
}

SimulatedModel raptorLake(const char* brand, int modelNumber, std::vector<SimulatedModel::Kind> kinds) {
    return {.platform = Platform::Linux,
            .brand = brand,
            .modelNumber = modelNumber,
            .busMhz = 100,
            .minMhz = 800,
            .packages = 1,
            .kinds = std::move(kinds),
            .idleStates = {{"POLL", "CPUIDLE CORE POLL IDLE", 0},
                           {"C1E", "MWAIT 0x01", 2},
                           {"C6", "MWAIT 0x20", 220},
                           {"C8", "MWAIT 0x40", 280},
                           {"C10", "MWAIT 0x60", 680}},
            .firstDeepState = 2,
            .powerLimitW = missing,
            .l3Kib = 0,
            .hasCoreC7 = true,
            .packageStates = clientPackageStates()};
}

SimulatedModel desktopModel() {
    SimulatedModel model =
        raptorLake("13th Gen Intel(R) Core(TM) i7-13700K", 0xB7,
                   {{8, 2, 34, {{2, 54}, {4, 53}, {6, 52}, {8, 51}}, 5.1, 2048}, {8, 1, 25, {{8, 42}}, 1.45, 4096, 4}});
    model.powerLimitW = 125;
    model.l3Kib = 30 * 1024;
    model.favouredCores = {2, 3};
    model.board = desktopBoard();
    model.life = {Story::Render,
                  {.idleW = 12,
                   .shortTermW = 253,
                   .averagingS = 16,
                   .throttleC = 100,
                   .ambientC = 33,
                   .dieCPerW = 0.16,
                   .sinkCPerW = 0.17,
                   .sinkS = 25}};
    return model;
}

/// Its cooler carries away 18 W, so under a long load heat takes over from the power limits.
SimulatedModel laptopModel() {
    SimulatedModel model = raptorLake("13th Gen Intel(R) Core(TM) i7-1360P", 0xBA,
                                      {{4, 2, 22, {{2, 50}, {4, 47}}, 1.6, 1280}, {8, 1, 16, {{8, 37}}, 0.4, 2048, 4}});
    model.minMhz = 400;
    model.powerLimitW = 28;
    model.l3Kib = 18 * 1024;
    model.isLaptop = true;
    model.board = laptopBoard();
    model.timings = {.rampMs = {12, 9}, .withinKindNs = {35, 52}, .betweenKindsNs = 43, .withinClusterNs = 61};
    model.life = {Story::LongBuild,
                  {.idleW = 2.5,
                   .shortTermW = 55,
                   .averagingS = 20,
                   .throttleC = 100,
                   .ambientC = 36,
                   .dieCPerW = 0.35,
                   .sinkCPerW = 3.2,
                   .sinkS = 72}};
    return model;
}

SimulatedModel x3dModel() {
    return {.platform = Platform::Linux,
            .brand = "AMD Ryzen 9 7950X3D 16-Core Processor",
            .modelNumber = 0x61,
            .busMhz = 100,
            .minMhz = 545,
            .packages = 1,
            .kinds = {{8, 2, 42, {{4, 52}, {6, 50}, {8, 49}}, 3.3, 1024, 1, 96 * 1024},
                      {8, 2, 42, {{2, 57}, {4, 56}, {6, 54}, {8, 52}}, 4, 1024, 1, 32 * 1024}},
            .idleStates = {{"POLL", "CPUIDLE CORE POLL IDLE", 0},
                           {"C1", "ACPI FFH MWAIT 0x0", 1},
                           {"C2", "ACPI IOPORT 0x414", 18},
                           {"C3", "ACPI IOPORT 0x415", 350}},
            .firstDeepState = 2,
            .powerLimitW = 162,
            .l3Kib = 0,
            .isAmd = true,
            .favouredCores = {9, 12},
            .packageStates = {.depths = {3, 6}},
            .board = ryzenBoard(),
            .life = {{Story::Game,
                      {.idleW = 27,
                       .shortTermW = missing,
                       .averagingS = 1,
                       .throttleC = 89,
                       .ambientC = 34,
                       .dieCPerW = 0.2,
                       .sinkCPerW = 0.12,
                       .sinkS = 30}}},
            .timings = {.rampMs = {2.1, 1.9}, .withinKindNs = {20, 18}, .betweenKindsNs = 74, .withinCoreNs = 8},
            .vectors = {512, 256}};
}

/// Gives a plain model limits and a cooler in the desktop's proportions, so that the desktop's story fits it.
void bringToLife(SimulatedModel& model) {
    const double ratedW = knownOr(model.powerLimitW, 73);
    const double idleW = 0.1 * ratedW;
    const double allCoresW = totalOf(model.kinds, [](const SimulatedModel::Kind& kind) {
        const auto step =
            std::ranges::find_if(kind.ladder, [&](auto each) { return kind.coresPerPackage <= each.first; });
        const double ratio = (step == kind.ladder.end() ? kind.ladder.back() : *step).second;
        return kind.coresPerPackage * (1 + SimulatedModel::siblingPower * (kind.threads - 1)) * kind.wattsAtBase *
               std::pow(ratio / kind.baseRatio, SimulatedModel::powerExponent);
    });
    for (SimulatedModel::Kind& kind : model.kinds) {
        kind.wattsAtBase *= (1.48 * ratedW - idleW) / allCoresW;
    }
    model.life = {Story::Render,
                  {.idleW = idleW,
                   .shortTermW = 2 * model.powerLimitW,
                   .averagingS = 16,
                   .throttleC = 100,
                   .ambientC = 33,
                   .dieCPerW = 22 / ratedW,
                   .sinkCPerW = 18 / ratedW,
                   .sinkS = 25}};
}

SimulatedModel modelNamed(const std::string& name) {
    if (name == "desktop") {
        return desktopModel();
    }
    if (name == "x3d") {
        return x3dModel();
    }
    if (name == "laptop") {
        return laptopModel();
    }
    if (name == "i5-650") {
        SimulatedModel model{Platform::FreeBsd,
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
        model.packageStates.limitRegister = 0x8403; // PC6
        model.timings = {.withinKindNs = {38}, .withinCoreNs = 11};
        model.vectors = {128, 128};
        return model;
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
        model.isLaptop = true;
        model.packageStates = clientPackageStates();
        return model;
    }
    constexpr std::uint64_t mostCpus = 4096;
    const auto count = name.starts_with("server:") ? parseUnsigned(name.substr(7)) : std::nullopt;
    if (!count || *count == 0 || *count > mostCpus) {
        throw UsageError("{} is not a demo: choose desktop, x3d, laptop, i5-650, hybrid, or server:N with 1 to {} CPUs",
                         quote(name), mostCpus);
    }
    const int threads = *count % 2 == 0 ? 2 : 1;
    int cores = static_cast<int>(*count) / threads;
    int packages = 1;
    for (; cores > 64 && cores % 2 == 0; cores /= 2) {
        packages *= 2;
    }
    const int quarter = std::clamp(cores / 4, 1, 60);
    SimulatedModel model{
        Platform::Linux,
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
    model.packageStates = {{2, 6}, true, {0, 2, 6, 6}, 0x14008402};
    model.board = serverBoard();
    model.timings = {.rampMs = {8}, .withinKindNs = {58}, .withinCoreNs = 9};
    model.vectors = {512, 512};
    return model;
}

} // namespace

std::size_t SimulatedModel::fastestKind() const {
    return std::ranges::max_element(kinds, {}, [](const Kind& kind) { return kind.ladder.front().second; }) -
           kinds.begin();
}

int SimulatedModel::topRatio(std::size_t kind, int core) const {
    const bool passedOver = !favouredCores.empty() && kind == fastestKind() && !contains(favouredCores, core);
    return kinds[kind].ladder.front().second - (passedOver ? 1 : 0);
}

SimulatedModel findSimulatedModel(const std::string& name, DemoDay day) {
    SimulatedModel model = modelNamed(name);
    if (!model.life && day != DemoDay::Usual) {
        bringToLife(model);
    }
    if (day == DemoDay::Quiet) {
        model.life->story = Story::Quiet;
    }
    return model;
}

} // namespace turboscope
