#pragma once

#include "machine/settings.h"

namespace turboscope {

/// The HWP registers in turbostat's banner, which it reads on the first CPU of each package.
class TurbostatHwp {
public:
    /// Returns whether the line has one of them.
    bool take(int cpu, std::string_view line);
    [[nodiscard]] bool empty() const { return byCpu_.empty(); }
    [[nodiscard]] std::vector<HwpCap> caps(const Machine& machine, TurboState turbo, bool hybrid) const;

private:
    struct Registers {
        std::uint64_t capabilities = 0;
        std::uint64_t request = 0;
        std::uint64_t packageRequest = 0;
    };

    std::map<int, Registers> byCpu_;
};

} // namespace turboscope
