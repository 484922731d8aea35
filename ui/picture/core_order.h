#pragma once

#include "machine/core_names.h"

#include <QString>

namespace turboscope {

/// Cores of one kind that share a package, and on a machine with few L3 domains, one of those.
struct LaneGroup {
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t kind = 0;
    std::size_t colour = 0; ///< For Theme::kind().
    QString legend;         ///< What the colour stands for. Empty where all cores have the same.
};

/// The cores in the order of their lanes.
struct CoreOrder {
    CoreOrder() = default;
    explicit CoreOrder(const Machine& machine);

    /// "P 1", or "P 0-3" for a run of cores of one group.
    [[nodiscard]] QString nameOf(std::size_t first, std::size_t count) const;
    [[nodiscard]] CpuSet cpusOf(std::size_t first, std::size_t count) const;
    /// Its place in `cores`.
    [[nodiscard]] std::optional<std::size_t> coreOf(int cpu) const;

    std::vector<NamedCore> cores;
    std::vector<LaneGroup> groups;

private:
    std::map<int, std::size_t> coreByCpu_;
};

/// The index of the L3 domain of a core, or -1.
int l3DomainOf(const Machine& machine, const NamedCore& core);
/// "30 MiB", or nothing where the size is unknown.
QString cacheSizeOf(const L3Domain& domain);

} // namespace turboscope
