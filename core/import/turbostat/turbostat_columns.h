#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace turboscope {

/// What a column of turbostat holds. Columns that share a meaning have had different names over the years.
struct TurbostatColumn {
    enum class Meaning {
        Unknown, ///< Not shaped like a column's name.
        Unused,
        TscMhz,
        TscGhz,
        Time,
        Package,
        Die,
        Node,
        Core,
        Cpu,
        OtherId,
        OfCpu,     ///< A row of cpuFigures.
        OfPackage, ///< A row of packageFigures.
        BusyGhz,
        StateEntries,
        TooDeepEntries,
        TooShallowEntries,
        ThrottleEvents,
        StatePct,
        CoreResidency,
        PackageResidency,
        Joules,
    };

    Meaning meaning = Meaning::Unknown;
    std::size_t slot = 0; ///< Which figure or state, where it is about one.

    [[nodiscard]] bool isId() const { return meaning >= Meaning::Package && meaning <= Meaning::OtherId; }
    [[nodiscard]] bool isFigure() const { return meaning >= Meaning::OfCpu; }
    /// A count whose name is short enough to turn up in a remark, such as "C1".
    [[nodiscard]] bool isEventCount() const {
        return meaning >= Meaning::StateEntries && meaning <= Meaning::ThrottleEvents;
    }
    /// turbostat prints clocks and counts without decimals.
    [[nodiscard]] bool isWhole() const;
    /// Core and package columns are left off the rows of all but their first CPU.
    [[nodiscard]] bool inEveryRow() const;
};

TurbostatColumn classifyTurbostatColumn(std::string_view name);
/// The names in a word such as "GFXAMHzPkg%pc2", whose tab a terminal has lost. Any other word comes back alone.
std::vector<std::string_view> splitJoinedNames(std::string_view word);

} // namespace turboscope
