#pragma once

#include "import/turbostat/turbostat_hwp.h"

namespace turboscope {

/// What turbostat says of the machine before its first table.
class TurbostatPreamble {
public:
    /// Returns whether the line is one of the banner's, of use or not.
    bool take(std::string_view line);
    /// Whether it says enough of the machine to be judged without a table.
    [[nodiscard]] bool describesMachine() const;

    /// `cpus` have their ids and topology.
    [[nodiscard]] Machine describe(std::vector<Cpu> cpus) const;
    [[nodiscard]] Settings settings(const Machine& machine) const;
    /// The same for preambles that say the same.
    [[nodiscard]] std::size_t digest() const { return digest_; }

private:
    bool takeRatio(std::string_view line);
    bool takeIdentity(std::string_view line);
    bool takeSetting(std::string_view line);
    bool takeLimit(std::string_view line);
    bool takeSleepSetting(std::string_view line);
    void describeKinds(Machine& machine) const;
    void describeSleep(Machine& machine) const;

    std::size_t digest_ = 0;
    /// What goes into the machine and its settings just as the preamble states it.
    Machine machine_{.origin = Origin::Turbostat, .pasted = true};
    Settings settings_;
    bool hybrid_ = false;
    double minMhz_ = missing;
    double baseMhz_ = missing;
    double nominalRatio_ = missing;
    /// By active cores: the first for all cores or the P-cores, the second for the E-cores.
    std::array<std::map<int, double>, 2> turboLimitsMhz_;
    bool inSecondLimits_ = false;
    TurbostatHwp hwp_;
    std::string governor_;
    std::string turboBarredBy_; ///< The line of IA32_MISC_ENABLE, if it says No-TURBO.
    bool hasBoostSwitch_ = false;
    std::map<int, PackagePowerLimits> powerLimits_; ///< By the CPU on which turbostat read them.
    std::map<int, unsigned> activeLimits_;          ///< Likewise.
    std::optional<std::uint64_t> packageLimitRegister_;
    std::string packageLimitWord_; ///< turbostat's reading of it, such as "pc6n".
    std::vector<IdleState> idleStates_;
};

} // namespace turboscope
