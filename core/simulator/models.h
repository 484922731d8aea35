#pragma once

#include "machine/machine.h"
#include "simulator/demo_day.h"
#include "simulator/devices/board.h"
#include "simulator/package_body.h"
#include "simulator/programs.h"

namespace turboscope {

/// A made-up machine.
struct SimulatedModel {
    struct Kind {
        int coresPerPackage;
        int threads;
        int baseRatio;
        std::vector<std::pair<int, int>> ladder; ///< Up to so many active cores, this ratio.
        double wattsAtBase;
        int l2Kib = 0; ///< 0 lists neither that cache nor clusters.
        int coresPerL2 = 1;
        int ownL3Kib = 0; ///< Where these cores are a die of their own.
    };
    /// What a model needs to live through a day. Without it, it does nothing but what it is told.
    struct Life {
        Story story;
        PackageBody::Build body;
    };
    struct PackageStates {
        std::vector<int> depths; ///< The N of each PCN, rising.
        bool counted = false;
        std::vector<int> limitByValue;   ///< What the low bits of MSR 0xE2 allow. Higher values are no limit.
        std::uint64_t limitRegister = 0; ///< As the firmware leaves it.
    };
    /// The lists are by kind. The latencies are those of a cache line, one way.
    struct Timings {
        std::array<double, 2> rampMs{4.8, 3.4}; ///< From idle to about 95% of the top, under the usual EPP.
        std::array<double, 2> withinKindNs{29, 44};
        double betweenKindsNs = 36;
        double withinClusterNs = 53;
        double withinCoreNs = 6;
        double betweenPackagesNs = 135;
    };
    struct Vectors {
        int widestBits = 256;
        int unitBits = 256; ///< A wider instruction takes several turns, and so does no more work.
    };

    static constexpr double powerExponent = 2.4; ///< A core's draw rises with this power of its clock.
    static constexpr double siblingPower = 0.25; ///< What its second thread adds.

    Platform platform;
    std::string brand;
    int modelNumber;
    double busMhz;
    double minMhz;
    int packages;
    std::vector<Kind> kinds;
    std::vector<IdleState> idleStates;
    std::size_t firstDeepState; ///< A core in a shallower state counts as active.
    double powerLimitW;
    int l3Kib; ///< Each package has one such cache, unless its kinds have their own.
    bool isAmd = false;
    bool isLaptop = false;
    std::vector<int> favouredCores; ///< If there are any, the others of their kind stop one step lower.
    bool hasCoreC7 = false;
    PackageStates packageStates;
    SimulatedBoard board; ///< As it is at boot.
    std::optional<Life> life;
    Timings timings;
    Vectors vectors;

    [[nodiscard]] double tscMhz() const { return kinds.front().baseRatio * busMhz; }
    /// What an idle package draws while it sleeps as deeply as it does after boot.
    [[nodiscard]] double idleW() const { return life ? life->body.idleW : 4; }
    /// The kind with the highest top.
    [[nodiscard]] std::size_t fastestKind() const;
    [[nodiscard]] double highestMhz() const { return kinds[fastestKind()].ladder.front().second * busMhz; }
    [[nodiscard]] int topRatio(std::size_t kind, int core) const;
};

/// "desktop", "x3d", "laptop", "i5-650", "hybrid" or "server:N".
SimulatedModel findSimulatedModel(const std::string& name, DemoDay day);

} // namespace turboscope
