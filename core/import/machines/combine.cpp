#include "import/machines/combine.h"

#include "base/quantities.h"
#include "import/machines/capture_reader.h"
#include "import/turbostat/turbostat_reader.h"
#include "knobs/reading/settings_reader.h"
#include "machine/rated_clocks.h"
#include "sampling/sampler.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Under acpi-cpufreq the limit rests at the table's highest step, while max turbo includes boost. Without the table, a
/// limit that may be that step cannot be judged.
bool mayBeHighestStep(const Machine& machine, const PolicySettings& policy) {
    const CoreKind& kind = machine.kinds.front();
    const double topMhz = knownOr(policy.uncappedMhz, kind.maxMhz);
    return machine.frequencyDriver == "acpi-cpufreq" && !machine.policies.empty() &&
           machine.policies.front().levelsMhz.empty() && policy.maxMhz < topMhz && policy.maxMhz > 0.6 * topMhz &&
           !(policy.maxMhz < 0.98 * kind.baseMhz) && !(policy.firmwareCapMhz > policy.maxMhz);
}

/// tlp-stat and a lone cat give a policy's limit without the highest that it could be. A limit is still a cap if it
/// lies below the base clock, or well below max turbo on CPU 0, which is never one of the slower kind.
void findCapsWithoutHighestClock(DescribedMachine& described) {
    const CoreKind& kind = described.machine.kinds.front();
    const bool turboIsOn =
        described.settings.turbo != TurboState::Off && described.settings.turbo != TurboState::FirmwareOff;
    for (PolicySettings& policy : described.settings.policies) {
        if (mayBeHighestStep(described.machine, policy)) {
            policy.uncappedMhz = missing;
            continue;
        }
        if (known(policy.uncappedMhz) || (described.machine.kinds.size() > 1 && !policy.cpus.contains(0))) {
            continue;
        }
        if (turboIsOn && policy.cpus.contains(0) && policy.maxMhz < 0.9 * kind.maxMhz) {
            policy.uncappedMhz = kind.maxMhz;
        } else if (policy.maxMhz < 0.98 * kind.baseMhz) {
            policy.uncappedMhz = kind.baseMhz;
        }
    }
}

/// For an idle CPU whose driver has no figure, as intel_pstate long had none, arch_freq_get_on_cpu() gives the nominal
/// clock. That is a round figure, and on most CPUs well below the highest.
bool mayBeNominalClock(const Machine& machine, const ClockReading& reading) {
    if (!machine.frequencyDriver.empty() && machine.frequencyDriver != "intel_pstate") {
        return false;
    }
    const CoreKind& kind = machine.kinds.front();
    if (known(kind.baseMhz) && machine.kinds.size() == 1) {
        return std::abs(reading.mhz / kind.baseMhz - 1) < 0.01;
    }
    return std::abs(std::remainder(reading.mhz, 100)) < 0.01 && !(reading.mhz > 0.8 * kind.maxMhz);
}

/// With turbo off, intel_pstate lowers each policy's limit to the base clock, which is then no cap.
void allowForTurboBeingOff(const Machine& machine, Settings& settings) {
    if (settings.turbo != TurboState::Off || !machine.frequencyDriver.starts_with("intel")) {
        return;
    }
    for (PolicySettings& policy : settings.policies) {
        if (known(policy.uncappedMhz) && !policy.cpus.empty()) {
            policy.uncappedMhz = std::fmin(policy.uncappedMhz, machine.kindOf(*policy.cpus.begin()).baseMhz);
        }
    }
}

void fillKind(CoreKind& kind, const CoreKind& from) {
    if (known(kind.discreditedMhz)) {
        return; // Other tools only repeat the driver's figures.
    }
    if (!known(kind.baseMhz)) {
        kind.baseMhz = from.baseMhz;
        kind.baseOrigin = from.baseOrigin;
    }
    if (!known(kind.maxMhz)) {
        kind.maxMhz = from.maxMhz;
        kind.turboMhz = from.maxMhz > kind.baseMhz + 1.5 ? from.maxMhz : missing;
        kind.maxOrigin = from.maxOrigin;
        kind.maxIsEstimate = from.maxIsEstimate;
    }
}

void creditTools(Machine& machine, const Listing::Remarks& remarks) {
    for (CoreKind& kind : machine.kinds) {
        if (!remarks.topTool.empty() && kind.maxOrigin == "sysfs cpuinfo_max_freq") {
            kind.maxOrigin = remarks.topTool;
        }
        if (!remarks.baseTool.empty() && kind.baseOrigin == "sysfs acpi_cppc/nominal_freq") {
            kind.baseOrigin = remarks.baseTool;
        }
    }
}

Vendor likelyVendorOf(const Machine& machine) {
    if (machine.identity.vendor != Vendor::Other) {
        return machine.identity.vendor;
    }
    return vendorWhere(machine.frequencyDriver.starts_with("intel"), machine.frequencyDriver.starts_with("amd"));
}

void refuseTwoMachines(const Machine& logged, const Machine& listed) {
    const Vendor first = likelyVendorOf(logged);
    const Vendor second = likelyVendorOf(listed);
    const bool vendorsDiffer = first != Vendor::Other && second != Vendor::Other && first != second;
    const CpuIdentity& one = logged.identity;
    const CpuIdentity& other = listed.identity;
    if (vendorsDiffer || (one.family > 0 && other.family > 0 && one.model > 0 && other.model > 0 &&
                          (one.family != other.family || one.model != other.model))) {
        throw Error(
            "the log and the listing name CPUs of different {}, so they are of two machines: give one at a time",
            vendorsDiffer ? "makers" : "models");
    }
}

void fillIdentity(Machine& machine, const Machine& listed) {
    CpuIdentity& identity = machine.identity;
    identity.brand = listed.identity.brand;
    identity.flags = listed.identity.flags;
    if (identity.vendor == Vendor::Other) {
        identity.vendor = listed.identity.vendor;
        identity.family = listed.identity.family;
        identity.model = listed.identity.model;
    }
    machine.platform = listed.platform;
    machine.kernel = listed.kernel;
    machine.virtualMachine = listed.virtualMachine;
    machine.bareMetal = listed.bareMetal;
    if (!known(machine.criticalC)) {
        machine.criticalC = listed.criticalC;
        machine.throttleOffsetC = listed.throttleOffsetC;
    }
    machine.packageLimit = machine.packageLimit ? machine.packageLimit : listed.packageLimit;
    machine.policies = listed.policies;
    machine.frequencyDriver = machine.frequencyDriver.empty() ? listed.frequencyDriver : machine.frequencyDriver;
    machine.idleDriver = machine.idleDriver.empty() ? listed.idleDriver : machine.idleDriver;
    if (machine.turbo == TurboSupport::Unknown) {
        machine.turbo = listed.turbo;
        machine.turboEvidence = listed.turboEvidence;
    }
}

void fillCpus(Machine& machine, const Machine& listed, bool sameNumbers) {
    const bool allListed =
        sameNumbers && !machine.cpus.empty() && std::ranges::all_of(machine.cpus, [&](const Cpu& cpu) {
            return listed.find(cpu.id) != nullptr && known(listed.find(cpu.id)->maxMhz);
        });
    const bool takesKinds =
        allListed && listed.kinds.size() > machine.kinds.size() && machine.kinds.front().ladder.empty();
    if (takesKinds) {
        machine.kinds = listed.kinds;
    } else if (machine.kinds.size() == 1 && listed.kinds.size() == 1) {
        fillKind(machine.kinds.front(), listed.kinds.front());
    }
    const bool takesCores = sameNumbers && machine.coreCount() == 0 && listed.coreCount() > 0 &&
                            without(machine.online(), listed.online()).empty();
    for (Cpu& cpu : machine.cpus) {
        const Cpu* same = listed.find(cpu.id);
        cpu.kind = takesKinds ? same->kind : cpu.kind;
        cpu.baseMhz = knownOr(cpu.baseMhz, machine.kinds[cpu.kind].baseMhz);
        cpu.maxMhz = knownOr(cpu.maxMhz, machine.kinds[cpu.kind].maxMhz);
        if (same == nullptr) {
            continue;
        }
        cpu.minMhz = knownOr(cpu.minMhz, same->minMhz);
        cpu.idleStates = same->idleStates.empty() ? cpu.idleStates : same->idleStates;
        if (takesCores) {
            cpu.package = same->package;
            cpu.core = same->core;
            cpu.firstSibling = same->firstSibling;
        }
    }
}

Settings combineSettings(const Settings& logged, Settings settings, Strings& warnings) {
    if (logged.turbo != TurboState::Unknown) {
        const bool listedOffForAll = settings.turbo != TurboState::On && cpusWithBoostOff(settings).empty();
        const bool differ = logged.turbo == TurboState::On ? listedOffForAll : settings.turbo == TurboState::On;
        if (settings.turbo != TurboState::Unknown && differ && !settings.turboInDoubt) {
            warnings.emplace_back("the log and the listing disagree on whether turbo is on; the log holds");
        }
        if (logged.turbo != TurboState::On || cpusWithBoostOff(settings).empty()) {
            settings.turbo = logged.turbo;
            settings.turboEvidence = logged.turboEvidence;
            settings.turboInDoubt = false;
        }
    }
    // The log names one governor for all CPUs.
    for (PolicySettings rest : logged.policies) {
        for (PolicySettings& policy : settings.policies) {
            policy.governor = policy.governor.empty() ? rest.governor : policy.governor;
            rest.cpus = without(rest.cpus, policy.cpus);
        }
        if (!rest.cpus.empty()) {
            settings.policies.push_back(std::move(rest));
        }
    }
    if (settings.powerLimits.empty()) {
        settings.powerLimits = logged.powerLimits;
    }
    settings.powerLimitW = std::fmin(settings.powerLimitW, logged.powerLimitW);
    settings.powerLimitLocked = settings.powerLimitLocked || logged.powerLimitLocked;
    settings.limitsAtStart = logged.limitsAtStart;
    settings.hwpCaps = logged.hwpCaps;
    settings.latencyLimitUs = knownOr(logged.latencyLimitUs, settings.latencyLimitUs);
    return settings;
}

} // namespace

DescribedMachine describeListed(TableOs& os, const Listing::Remarks& remarks) {
    Machine machine = *Sampler(os, {}).machine();
    const auto captured = capturedSources(os);
    machine.sources = captured.empty() ? machine.sources : captured;
    machine.privileged = os.read(captureNotes + "/privileged").has_value();
    machine.origin = os.text(captureNotes + "/origin") == "simulated" ? Origin::Simulator : machine.origin;
    machine.pasted = !os.read(captureNotes + "/version");
    machine.virtualMachine = machine.virtualMachine || remarks.virtualMachine;
    machine.bareMetal = machine.bareMetal && !machine.virtualMachine;
    creditTools(machine, remarks);
    if (known(remarks.topMhz)) {
        fillKind(
            machine.kinds.front(),
            {.maxMhz = remarks.topMhz, .maxOrigin = "lscpu", .maxIsEstimate = machine.identity.vendor == Vendor::Amd});
    }
    settleRatedClock(machine);
    Settings settings = readSettings(os, machine);
    if (settings.turbo == TurboState::Unknown) {
        settings.turbo = remarks.turbo;
        settings.turboEvidence = remarks.turboEvidence;
        settings.turboInDoubt = remarks.turboInDoubt;
        allowForTurboBeingOff(machine, settings);
    }
    for (ClockReading reading : machine.pasted ? remarks.clockReadings : std::vector<ClockReading>()) {
        reading.mayBeNominal = mayBeNominalClock(machine, reading);
        settings.clockReadings.push_back(reading);
    }
    // cpufreq-info says the same of a CPU that is offline.
    settings.noFrequencyDriver = remarks.noFrequencyDriver && machine.policies.empty();
    remarks.tools.applyTo(machine, settings);
    remarks.sleep.applyTo(settings);
    DescribedMachine described{std::move(machine), std::move(settings)};
    if (described.machine.pasted) {
        findCapsWithoutHighestClock(described);
    }
    return described;
}

DescribedMachine combine(DescribedMachine log, const DescribedMachine& listed, bool hasSamples, bool sameNumbers,
                         Strings& warnings) {
    Machine& machine = log.machine;
    refuseTwoMachines(machine, listed.machine);
    if (hasSamples && machine.allCpusListed && listed.machine.online().size() > machine.cpus.size()) {
        machine.allCpusListed = false;
        warnings.push_back(fmt::format("the listing has {} and the log {}: {}",
                                       countOf(listed.machine.online().size(), "CPU"), machine.cpus.size(),
                                       missingRowsWarning));
    }
    if (!hasSamples) {
        machine.cpus = listed.machine.cpus;
        machine.idleStates = listed.machine.idleStates;
        for (Cpu& cpu : machine.cpus) {
            cpu.kind = std::min(cpu.kind, machine.kinds.size() - 1);
        }
    }
    log.settings = combineSettings(log.settings, listed.settings, warnings);
    if (!hasSamples || machine.cpus.empty()) {
        CpuSet unread = listed.machine.online();
        for (const PolicySettings& policy : listed.settings.policies) {
            unread = without(unread, policy.cpus);
        }
        machine.allCpusListed = listed.machine.allCpusListed && (!hasSamples || unread.empty());
    }
    fillIdentity(machine, listed.machine);
    fillCpus(machine, listed.machine, sameNumbers);
    settleRatedClock(machine);
    findCapsWithoutHighestClock(log);
    return log;
}

} // namespace turboscope
