#include "import/turbostat/turbostat_preamble.h"

#include "import/pasted_line.h"
#include "machine/counter_terms.h"
#include "machine/package_limit.h"

namespace turboscope {
namespace {

constexpr std::size_t longestPreambleLine = 300;

double plausibleClock(double mhz) {
    return mhz >= 1 && mhz < 1e5 ? mhz : missing;
}

CoreKind kindWithTurboLimits(const std::map<int, double>& limitsMhz, double baseMhz, const std::string& baseOrigin) {
    CoreKind kind{.baseMhz = baseMhz, .baseOrigin = known(baseMhz) ? baseOrigin : ""};
    // A part without turbo fills its table with the base ratio.
    if (!limitsMhz.empty() && !(limitsMhz.begin()->second <= baseMhz)) {
        for (const auto& [activeCores, mhz] : limitsMhz) {
            kind.ladder.push_back({activeCores, mhz});
        }
        kind.maxMhz = kind.turboMhz = kind.ladder.front().mhz;
        kind.maxOrigin = "the log's turbo table";
    }
    return kind;
}

/// A log does not say which cores are of which kind, but only P-cores have two threads. False where that is no help.
bool sortByThreadCount(Machine& machine) {
    const auto cores = machine.cores();
    const auto lone = std::ranges::count_if(cores, [](const CpuSet& core) { return core.size() == 1; });
    if (lone == 0 || static_cast<std::size_t>(lone) == cores.size()) {
        return cores.empty();
    }
    for (const CpuSet& core : cores) {
        machine.find(*core.begin())->kind = core.size() == 1 ? 1 : 0;
    }
    return true;
}

/// Intel numbers a hybrid's P-cores first, each with its two threads in a row, and its E-cores come four or more.
bool isNumberedAsHybrid(const Machine& machine) {
    int paired = 0;
    int lone = 0;
    int lastPaired = -1;
    for (const CpuSet& core : machine.cores()) {
        if (core.size() == 1) {
            ++lone;
        } else if (core.size() == 2 && *core.rbegin() == *core.begin() + 1) {
            paired += 2;
            lastPaired = std::max(lastPaired, *core.rbegin());
        } else {
            return false;
        }
    }
    return paired > 0 && lastPaired + 1 == paired && lone >= 4 && lone % 2 == 0;
}

/// "cpu0: MSR_CORE_PERF_LIMIT_REASONS, 0x04000400 (Active: PkgPwrL1, ) (Logged: PkgPwrL1, )". What is only logged is
/// history.
unsigned activeLimitsIn(std::string_view line) {
    struct Reason {
        std::string_view name;
        unsigned bit;
        Limit limit;
    };
    constexpr std::array<Reason, 4> reasons{{{"PROCHOT", 0, Limit::Prochot},
                                             {"ThermStatus", 1, Limit::Thermal},
                                             {"PkgPwrL1", 10, Limit::Power},
                                             {"PkgPwrL2", 11, Limit::Power}}};
    std::string_view active = line.substr(std::min(line.find("(Active:"), line.size()));
    const bool wrapped = !contains(active, ")");
    active = takeUntil(active, ')');
    const std::uint64_t value = parseUnsigned(wordAfter(line, "REASONS"), 16).value_or(0);
    unsigned limits = 0;
    for (const Reason& reason : reasons) {
        const bool isActive = wrapped ? (value >> reason.bit & 1U) != 0 : contains(active, reason.name);
        limits |= isActive ? limitBit(reason.limit) : 0;
    }
    return limits;
}

/// "pc6", also with a letter for the kind of that state, or "unlimited". Nothing for "reserved" and "unknown".
std::optional<int> depthInLimitWord(std::string_view word) {
    if (word == "unlimited") {
        return PackageLimit::none;
    }
    const auto depth = parseUnsigned(wordAfter(word, "pc", "nrs")).value_or(PackageLimit::none);
    return word.starts_with("pc") && std::cmp_less_equal(depth, reachedPackageStates.back())
               ? std::optional(static_cast<int>(depth))
               : std::nullopt;
}

} // namespace

bool TurbostatPreamble::take(std::string_view line) {
    line = trim(line);
    if (line.size() <= longestPreambleLine &&
        (takeRatio(line) || takeIdentity(line) || takeSetting(line) || takeSleepSetting(line) || takeLimit(line))) {
        digest_ = digest_ * 31 + std::hash<std::string_view>()(line);
        return true;
    }
    const std::string_view label = takeUntil(line, ':');
    return (label.starts_with("cpu") && parseUnsigned(label.substr(3))) || label.starts_with("current_governor") ||
           contains(std::array<std::string_view, 4>{"RAPL", "Kernel command line", "/dev/cpu_dma_latency", "NSFOD"},
                    label) ||
           label.starts_with("Uncore Frequency");
}

bool TurbostatPreamble::describesMachine() const {
    return machine_.identity.vendor != Vendor::Other || known(baseMhz_) || !turboLimitsMhz_[0].empty() ||
           !governor_.empty() || settings_.turbo != TurboState::Unknown || !turboBarredBy_.empty() ||
           !powerLimits_.empty() || !activeLimits_.empty() || !hwp_.empty() || packageLimitRegister_.has_value();
}

/// "35 * 100.0 = 3500.0 MHz max turbo 4 active cores"
bool TurbostatPreamble::takeRatio(std::string_view line) {
    if (contains(line, "TURBO_RATIO_LIMIT")) {
        inSecondLimits_ = contains(line, "SECONDARY");
        return true;
    }
    if (contains(line, "MSR_CONFIG_TDP_NOMINAL")) {
        nominalRatio_ = parseNumber(wordAfter(line, "base_ratio="));
        return true;
    }
    const auto parts = words(line, " \t,;\"");
    if (parts.size() < 7 || parts[1] != "*" || parts[3] != "=" || parts[5] != "MHz") {
        return false;
    }
    constexpr double nehalemBusMhz = 400.0 / 3; // Printed as 133 or 133.3.
    const double printedBusMhz = plausibleClock(parseNumber(parts[2]));
    const bool nehalem = std::abs(printedBusMhz - nehalemBusMhz) < 0.5;
    const double mhz = plausibleClock(nehalem ? parseNumber(parts[0]) * 400 / 3 : parseNumber(parts[4]));
    if (!known(mhz)) {
        return false;
    }
    machine_.busMhz = nehalem ? nehalemBusMhz : printedBusMhz;
    const auto activeCores = parts.size() > 8 && parts[7] == "turbo" ? parseUnsigned(parts[8]) : std::nullopt;
    if (activeCores && *activeCores > 0 && *activeCores <= maxCpus) {
        double& stepMhz = turboLimitsMhz_.at(inSecondLimits_ ? 1 : 0)[static_cast<int>(*activeCores)];
        stepMhz = std::max(stepMhz, mhz);
    } else if (parts[6] == "base" || parts[6] == "TSC") {
        baseMhz_ = mhz;
    } else if (contains(line, "efficiency")) {
        minMhz_ = mhz;
    }
    return true;
}

bool TurbostatPreamble::takeIdentity(std::string_view line) {
    if (!contains(line, "CPUID") && !line.starts_with("TSC:")) {
        return false;
    }
    if (contains(line, "GenuineIntel") || contains(line, "AuthenticAMD")) {
        machine_.identity.vendor = contains(line, "GenuineIntel") ? Vendor::Intel : Vendor::Amd;
    }
    std::string_view signature = wordAfter(line, "family:model:stepping");
    const auto family = parseUnsigned(takeUntil(signature, ':'), 16);
    const auto model = parseUnsigned(takeUntil(signature, ':'), 16);
    if (family && model && *family < 0x1000 && *model < 0x1000) {
        machine_.identity.family = static_cast<int>(*family);
        machine_.identity.model = static_cast<int>(*model);
    }
    hybrid_ = hybrid_ || (contains(line, "Hybrid") && !contains(line, "No-Hybrid"));
    machine_.identity.tscMhz = knownOr(plausibleClock(parseNumber(wordAfter(line, "TSC:"))), machine_.identity.tscMhz);
    baseMhz_ = knownOr(baseMhz_, plausibleClock(parseNumber(wordAfter(line, "base_mhz:"))));
    machine_.busMhz = knownOr(machine_.busMhz, plausibleClock(parseNumber(wordAfter(line, "bus_mhz:"))));
    return true;
}

bool TurbostatPreamble::takeSetting(std::string_view line) {
    for (const auto& [label, value] : {std::pair{"cpufreq driver:", &machine_.frequencyDriver},
                                       {"cpufreq governor:", &governor_},
                                       {"current_driver:", &machine_.idleDriver}}) {
        if (const auto word = wordAfter(line, label); !word.empty()) {
            *value = printable(word);
            return true;
        }
    }
    // The flag's name comes last on a long line, so a mail may have wrapped it away from its bit.
    const std::uint64_t miscEnable = parseUnsigned(wordAfter(line, "MSR_IA32_MISC_ENABLE:"), 16).value_or(0);
    if (contains(line, "MSR_IA32_MISC_ENABLE") && (contains(line, "No-TURBO") || (miscEnable >> 38U & 1U) != 0)) {
        turboBarredBy_ = printable(line);
        return true;
    }
    const auto barred = wordAfter(line, "intel_pstate no_turbo:");
    const auto boost = wordAfter(line, "cpufreq boost:");
    if (barred.empty() && boost.empty()) {
        return false;
    }
    settings_.turbo = barred == "0" || boost == "1" ? TurboState::On : TurboState::Off;
    settings_.turboEvidence = printable(line);
    hasBoostSwitch_ = hasBoostSwitch_ || !boost.empty();
    return true;
}

/// "cpu0: MSR_PKG_CST_CONFIG_CONTROL: 0x00008001 (locked, pkg-cstate-limit=1 (pc2))", "cpu0: C6: MWAIT 0x20" and
/// "/dev/cpu_dma_latency: 100 usec (constrained)".
bool TurbostatPreamble::takeSleepSetting(std::string_view line) {
    if (line.starts_with("/dev/cpu_dma_latency:")) {
        constexpr double noLimitUs = 2e9;
        const double limitUs = parseNumber(wordAfter(line, ":"));
        settings_.latencyLimitUs = limitUs >= 0 && limitUs < noLimitUs && contains(line, " usec") ? limitUs : missing;
        return true;
    }
    for (const std::string_view name : {"MSR_PKG_CST_CONFIG_CONTROL:", "MSR_NHM_SNB_PKG_CST_CFG_CTL:"}) {
        if (const auto value = parseUnsigned(wordAfter(line, name), 16)) {
            packageLimitRegister_ = value;
            packageLimitWord_.clear();
        }
    }
    if (const auto at = line.find("pkg-cstate-limit="); at != std::string_view::npos) {
        const auto parts = words(line.substr(at), " \t():");
        packageLimitWord_ = parts.size() > 1 ? parts[1] : "";
        return true;
    }
    const std::string_view cpu = takeUntil(line, ':');
    const std::string name = printable(trim(takeUntil(line, ':')));
    line = trim(line);
    if (!cpu.starts_with("cpu") || !(name == "POLL" || (name.starts_with('C') && name.size() > 1 && name[1] <= '9')) ||
        !(line.starts_with("MWAIT ") || line.starts_with("ACPI ") || line.starts_with("CPUIDLE "))) {
        return false;
    }
    if (findBy(idleStates_, &IdleState::name, name) == nullptr && idleStates_.size() < maxIdleStates) {
        idleStates_.push_back({.name = name, .description = printable(line)});
    }
    return true;
}

/// "cpu0: PKG Limit #1: ENabled (84.000000 Watts, 8.000000 sec, clamp DISabled)"
bool TurbostatPreamble::takeLimit(std::string_view line) {
    const auto cpu = line.starts_with("cpu") ? parseUnsigned(wordAfter(line, "cpu", ":")) : std::nullopt;
    if (!cpu || *cpu >= maxCpus) {
        return false;
    }
    const auto positiveAfter = [&](std::string_view label) {
        const double value = parseNumber(wordAfter(line, label));
        return value > 0 && value < 1e5 ? value : missing;
    };
    const auto limits = [&]() -> PackagePowerLimits& { return powerLimits_[static_cast<int>(*cpu)]; };
    if (contains(line, "PKG Limit #1:")) {
        limits().longTermW = positiveAfter(": ENabled");
    } else if (contains(line, "PKG Limit #2:")) {
        limits().shortTermW = positiveAfter(": ENabled");
    } else if (contains(line, "MSR_CORE_PERF_LIMIT_REASONS")) {
        activeLimits_[static_cast<int>(*cpu)] = activeLimitsIn(line);
    } else if (contains(line, "MSR_PKG_POWER_INFO:")) {
        limits().ratedW = positiveAfter("(");
    } else if (contains(line, "MSR_PKG_POWER_LIMIT:")) {
        settings_.powerLimitLocked = settings_.powerLimitLocked || contains(line, "(locked)");
    } else if (contains(line, "MSR_IA32_TEMPERATURE_TARGET:")) {
        // TjMax is bits 23:16. The temperature that is printed beside it may have the throttling offset taken off.
        const auto celsius = parseUnsigned(wordAfter(line, "TARGET:"), 16).value_or(0) >> 16U & 0xFFU;
        machine_.criticalC = celsius == 0 ? machine_.criticalC : static_cast<double>(celsius);
        machine_.throttleOffsetC = knownOr(positiveAfter("default -"), machine_.throttleOffsetC);
    } else {
        return hwp_.take(static_cast<int>(*cpu), line);
    }
    return true;
}

void TurbostatPreamble::describeKinds(Machine& machine) const {
    if (!hybrid_ && turboLimitsMhz_[1].empty() && (describesMachine() || !isNumberedAsHybrid(machine))) {
        machine.kinds = {kindWithTurboLimits(turboLimitsMhz_[0], baseMhz_, "the log's preamble")};
        return;
    }
    // On a hybrid, what turbostat calls the base is the TSC's rate, which may be neither kind's base.
    machine.kinds = {kindWithTurboLimits(turboLimitsMhz_[0], plausibleClock(nominalRatio_ * machine_.busMhz),
                                         "the log's nominal TDP ratio"),
                     kindWithTurboLimits(turboLimitsMhz_[1], missing, "")};
    machine.kinds[0].name = "P";
    machine.kinds[1].name = "E";
    if (!sortByThreadCount(machine)) {
        machine.kinds = {kindWithTurboLimits(turboLimitsMhz_[0], missing, "")};
        machine.remark = "The log does not tell P-cores from E-cores; the turbo table is the P-cores'.";
    } else if (!describesMachine()) {
        machine.remark = "The cores with two threads are taken for P-cores, and the others for E-cores.";
    }
}

void TurbostatPreamble::describeSleep(Machine& machine) const {
    if (packageLimitRegister_) {
        // Our own table comes first, since turbostat reads a Haswell Xeon's "none" as PC9.
        machine.packageLimit = decodePackageLimit(machine.identity, *packageLimitRegister_);
        if (const auto depth = depthInLimitWord(packageLimitWord_); depth && !machine.packageLimit) {
            machine.packageLimit = {.deepest = *depth, .locked = (*packageLimitRegister_ >> 15U & 1U) != 0};
        }
    }
    // The banner has one CPU's states, and all of them, whichever columns the table shows.
    for (Cpu& cpu : machine.cpus) {
        cpu.idleStates = idleStates_.empty() ? cpu.idleStates : idleStates_;
    }
}

Machine TurbostatPreamble::describe(std::vector<Cpu> cpus) const {
    Machine machine = machine_;
    machine.allCpusListed = !cpus.empty();
    machine.cpus = std::move(cpus);
    describeKinds(machine);
    describeSleep(machine);
    if (known(machine.kinds.front().turboMhz) || settings_.turbo == TurboState::On) {
        machine.turbo = TurboSupport::Present;
    }
    if (machine.turbo == TurboSupport::Unknown && !turboLimitsMhz_[0].empty()) {
        machine.turbo = TurboSupport::Absent; // Its turbo table holds only the base ratio.
    } else if (!turboBarredBy_.empty() && !hasBoostSwitch_ && machine.turbo == TurboSupport::Present) {
        // acpi-cpufreq's boost switch sets the same bit; intel_pstate's no_turbo does not.
        machine.turbo = TurboSupport::DisabledByFirmware;
        machine.turboEvidence = turboBarredBy_;
    }
    for (Cpu& cpu : machine.cpus) {
        cpu.minMhz = minMhz_;
        cpu.baseMhz = machine.kinds[cpu.kind].baseMhz;
        cpu.maxMhz = machine.kinds[cpu.kind].maxMhz;
    }
    machine.sources.push_back({"turbostat", true, "APERF/MPERF as turbostat logged them, the mean while busy"});
    return machine;
}

Settings TurbostatPreamble::settings(const Machine& machine) const {
    Settings settings = settings_;
    if (machine.turbo == TurboSupport::Absent) {
        settings.turbo = TurboState::Absent;
    } else if (!turboBarredBy_.empty() && !hasBoostSwitch_) {
        settings.turbo = TurboState::FirmwareOff;
        settings.turboEvidence = turboBarredBy_;
    }
    for (auto [id, limits] : powerLimits_) {
        const Cpu* cpu = machine.find(id);
        limits.package = cpu != nullptr ? std::max(cpu->package, 0) : static_cast<int>(settings.powerLimits.size());
        settings.powerLimitW = std::fmin(settings.powerLimitW, limits.longTermW);
        settings.powerLimits.push_back(limits);
    }
    // The watts of a log without CPUs are those of all packages together, which no one package's limit bounds.
    if (machine.cpus.empty() && settings.powerLimits.size() > 1) {
        settings.powerLimits.clear();
        settings.powerLimitW = missing;
    }
    for (const auto& [id, limits] : activeLimits_) {
        const Cpu* cpu = machine.find(id);
        settings.limitsAtStart[cpu != nullptr ? std::max(cpu->package, 0) : 0] |= limits;
    }
    settings.hwpCaps =
        hwp_.caps(machine, settings.turbo, hybrid_ || !turboLimitsMhz_[1].empty() || machine.kinds.size() > 1);
    if (!governor_.empty()) {
        settings.policies.push_back(
            {.name = "all", .cpus = machine.cpus.empty() ? CpuSet{0} : machine.online(), .governor = governor_});
    }
    return settings;
}

} // namespace turboscope
