#include "knobs/machine_cards.h"

#include "base/quantities.h"
#include "knobs/machine_document.h"
#include "knobs/registry.h"
#include "machine/core_groups.h"
#include "machine/core_names.h"
#include "machine/cpu_models.h"
#include "machine/devices/power_supply.h"
#include "machine/l3_domains.h"
#include "machine/package_limit.h"
#include "machine/summary.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Leaves out what is not known.
void addCardFact(Section& card, std::string name, std::string value) {
    if (!value.empty()) {
        card.facts.emplace_back(std::move(name), std::move(value));
    }
}

/// A line for each value, with its cores if they differ.
std::string valuesByCore(const Machine& machine, const std::map<int, std::string>& byCpu) {
    std::vector<std::pair<std::string, CpuSet>> groups;
    for (const auto& [cpu, value] : byCpu) {
        auto* group = findBy(groups, &std::pair<std::string, CpuSet>::first, value);
        (group != nullptr ? *group : groups.emplace_back(value, CpuSet())).second.insert(cpu);
    }
    return join(mapped(groups,
                       [&](const auto& group) {
                           return groups.size() == 1 ? group.first
                                                     : group.first + " on " + describeCores(machine, group.second);
                       }),
                "\n");
}

template <typename Describe>
std::string policyValuesByCore(const Machine& machine, const Settings& settings, Describe describe) {
    std::map<int, std::string> byCpu;
    for (const PolicySettings& policy : settings.policies) {
        const std::string value = describe(policy);
        for (const int cpu : value.empty() ? CpuSet() : policy.cpus) {
            byCpu[cpu] = value;
        }
    }
    return valuesByCore(machine, byCpu);
}

std::string clockIfKnown(double mhz) {
    return known(mhz) ? formatClock(mhz) : "";
}

std::string formatCacheSize(double kib) {
    return kib < 1024 ? fmt::format("{:g} KiB", kib) : fmt::format("{:.4g} MiB", kib / 1024);
}

Section processorCard(const Machine& machine) {
    const CpuIdentity& identity = machine.identity;
    Section card{.heading = "Processor", .lead = machineTitle(machine)};
    addCardFact(card, "Topology", topologySummary(machine));
    addCardFact(card, "Clocks", clockSummary(machine));
    if (identity.vendor != Vendor::Other && identity.family >= 0 && identity.model >= 0) {
        addCardFact(card, "Model",
                    fmt::format("{} family {}, model {}", identity.vendor == Vendor::Intel ? "Intel" : "AMD",
                                identity.family, identity.model));
    }
    addCardFact(card, "Microcode", identity.microcode);
    addCardFact(card, "Note", machine.remark);
    if (const std::string unknown = describeUnknownModel(identity); !unknown.empty()) {
        card.smallPrint = unknown + ", so only what CPUID announces is read.";
    }
    return card;
}

void addKindsOfCore(const Machine& machine, Section& card) {
    const std::vector<NamedCore> cores = machine.coreCount() > 0 ? namedCores(machine) : std::vector<NamedCore>();
    for (std::size_t kind = 0; kind < machine.kinds.size(); ++kind) {
        CpuSet cpus;
        std::size_t count = 0;
        for (const NamedCore& core : cores) {
            if (core.kind == kind) {
                cpus.insert(core.cpus.begin(), core.cpus.end());
                ++count;
            }
        }
        if (count > 0) {
            addCardFact(card, machine.kinds.size() > 1 ? corePrefix(machine, kind) + " cores" : "Cores",
                        fmt::format("{}, with {} ({})", count, countOf(cpus.size(), "thread"), describeCpus(cpus)));
        }
    }
    const auto addCpus = [&](const char* name, const auto& wanted) {
        const CpuSet cpus = cpusWhere(machine.cpus, &Cpu::id, wanted);
        addCardFact(card, name, cpus.empty() ? "" : describeCores(machine, cpus));
    };
    addCpus("Offline", [](const Cpu& cpu) { return !cpu.online; });
    addCpus("Isolated", [](const Cpu& cpu) { return cpu.isolated; });
    addCpus("Not ours to use", [](const Cpu& cpu) { return cpu.online && !cpu.allowed; });
}

std::string describeCoreCaches(const Machine& machine, CacheLevel level) {
    const auto alike = std::ranges::count(machine.caches, level, &CacheGroup::level);
    Strings lines;
    for (const CacheGroup& group : machine.caches) {
        if (group.level == level) {
            lines.push_back(fmt::format("{} × {}{}", group.count, formatCacheSize(group.kib),
                                        alike > 1 ? " on " + describeCores(machine, group.cpus) : ""));
        }
    }
    return join(lines, "\n");
}

std::string describeL3Caches(const Machine& machine) {
    const std::vector<L3Domain>& domains = machine.l3Domains;
    const auto sizeOf = [&](const L3Domain& domain) {
        return (known(domain.kib) ? formatCacheSize(domain.kib) : "unknown size") +
               (hasVCache(machine, domain) == true ? " with V-Cache" : "");
    };
    const Strings sizes = mapped(domains, sizeOf);
    if (sizes.size() > 1 && std::ranges::count(sizes, sizes.front()) == std::ssize(sizes)) {
        return known(domains.front().kib) ? fmt::format("{} × {}", sizes.size(), sizes.front())
                                          : fmt::format("{} of unknown size", sizes.size());
    }
    return join(
        mapped(domains,
               [&](const L3Domain& domain) { return sizeOf(domain) + ", for " + describeCores(machine, domain.cpus); }),
        "\n");
}

/// The names that can stand for a list of CPUs.
std::string describeGroupNames(const Machine& machine) {
    constexpr std::size_t mostGroups = 6;
    std::vector<CoreGroup> groups = coreGroups(machine);
    std::erase_if(groups, [online = machine.online()](const CoreGroup& group) { return group.cpus == online; });
    Strings lines = mapped(groups, [](const CoreGroup& group) { return group.name + ": " + describeCpus(group.cpus); });
    if (lines.size() > mostGroups) {
        lines.resize(mostGroups - 1);
        lines.push_back(fmt::format("and {} more, up to {}", groups.size() - lines.size(), groups.back().name));
    }
    return join(lines, "\n");
}

Section coresCard(const Machine& machine) {
    constexpr std::size_t mostClusters = 6;
    Section card{.heading = "Cores and caches"};
    addKindsOfCore(machine, card);
    addCardFact(card, "L1 data", describeCoreCaches(machine, CacheLevel::L1Data));
    addCardFact(card, "L1 instructions", describeCoreCaches(machine, CacheLevel::L1Instructions));
    addCardFact(card, "L2", describeCoreCaches(machine, CacheLevel::L2));
    addCardFact(
        card, "Sharing an L2",
        machine.clusters.size() > mostClusters
            ? countOf(machine.clusters.size(), "cluster") + " of cores"
            : join(mapped(machine.clusters, [&](const CpuSet& cpus) { return describeCores(machine, cpus); }), "\n"));
    addCardFact(card, "L3", describeL3Caches(machine));
    addCardFact(card, "Groups", describeGroupNames(machine));
    card.smallPrint = machine.caches.empty() ? "The sizes of the cores' own caches were not read." : "";
    return card;
}

/// Those whose highest clock is above that of the rest of the fastest kind.
CpuSet favouredCpus(const Machine& machine) {
    const auto isFastKind = [](const Cpu& cpu) { return cpu.online && cpu.kind == 0; };
    const double topMhz = maxOf(machine.cpus, [&](const Cpu& cpu) { return isFastKind(cpu) ? cpu.maxMhz : missing; });
    const bool differ =
        std::ranges::any_of(machine.cpus, [&](const Cpu& cpu) { return isFastKind(cpu) && cpu.maxMhz < topMhz - 2; });
    return cpusWhere(machine.cpus, &Cpu::id,
                     [&](const Cpu& cpu) { return differ && isFastKind(cpu) && cpu.maxMhz == topMhz; });
}

Table turboStepTable(const Machine& machine) {
    Table table{{"While active", "Turbo limit", "Over base"}, {}};
    for (std::size_t index = 0; index < machine.kinds.size(); ++index) {
        const CoreKind& kind = machine.kinds[index];
        const std::string noun = machine.kinds.size() > 1 ? kind.name + " core" : "core";
        const auto steps = distinctSteps(machine, index);
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const double above = std::round((steps[i].mhz - kind.baseMhz) / machine.busMhz);
            table.rows.push_back({stepCores(steps, i, noun) + (kind.ladderMeasured ? ", as measured" : ""),
                                  formatClock(steps[i].mhz),
                                  above >= 0 ? countOf(static_cast<std::size_t>(above), "step") : "-"});
        }
    }
    return table;
}

std::string describeHighestClock(const Machine& machine, const CoreKind& kind) {
    if (known(kind.turboMhz)) {
        return "turbo " + formatClock(kind.turboMhz) + (kind.topIsEstimate() ? " (the kernel's estimate)" : "");
    }
    if (machine.turbo == TurboSupport::Absent) {
        return "no turbo";
    }
    if (known(kind.discreditedMhz)) {
        return "the OS wrongly lists " + formatClock(kind.discreditedMhz) + " as the highest";
    }
    return kind.maxMhz > knownOr(kind.baseMhz, 0) + 2 ? "up to " + formatClock(kind.maxMhz) : "highest clock unknown";
}

Section clocksCard(const Machine& machine) {
    Section card{.heading = "Clocks and turbo steps", .table = turboStepTable(machine)};
    Strings origins;
    for (const CoreKind& kind : machine.kinds) {
        const std::string base = known(kind.baseMhz) ? "base " + formatClock(kind.baseMhz) + ", " : "";
        addCardFact(card, machine.kinds.size() > 1 ? kind.name + " cores" : "Every core",
                    base + describeHighestClock(machine, kind));
        addOnce(origins, known(kind.baseMhz) ? kind.baseOrigin : "");
        addOnce(origins, known(kind.maxMhz) || kind.topIsRated ? kind.topOrigin() : "");
    }
    std::erase(origins, "");
    const CpuSet favoured = favouredCpus(machine);
    addCardFact(card, "Favoured", favoured.empty() ? "" : describeCores(machine, favoured));
    addCardFact(card, "Lowest clock", clockIfKnown(-maxOf(machine.cpus, [](const Cpu& cpu) { return -cpu.minMhz; })));
    addCardFact(card, "One step", known(machine.busMhz) ? fmt::format("{:.0f} MHz", machine.busMhz) : "");
    card.smallPrint = origins.empty() ? "" : "From " + joinWithAnd(origins) + ". ";
    if (card.table.rows.empty() && machine.turbo != TurboSupport::Absent) {
        card.smallPrint +=
            "The turbo limits for several cores are not known. The turbo-ladder experiment measures them.";
    }
    return card;
}

Section limitsCard(const Machine& machine, const Settings& settings) {
    Section card{.heading = "Power and heat limits"};
    std::vector<PackagePowerLimits> packages = settings.powerLimits;
    if (packages.empty()) {
        packages.push_back({.longTermW = knownOr(settings.powerLimitW, machine.registerLongTermW),
                            .shortTermW = machine.registerShortTermW});
    }
    const auto addWatts = [&](const char* name, double PackagePowerLimits::*limit, const char* remark = "") {
        Strings each = mapped(packages, [&](const auto& package) { return formatFixed(package.*limit, 0, "?"); });
        const bool alike = std::ranges::count(each, each.front()) == std::ssize(each);
        const char* whose = alike ? " for each package" : ", by package";
        if (known(maxOf(packages, limit))) {
            addCardFact(card, name,
                        fmt::format("{} W{}{}", alike ? each.front() : joinWithAnd(each), each.size() > 1 ? whose : "",
                                    remark));
        }
    };
    addWatts("Long-term limit", &PackagePowerLimits::longTermW);
    addWatts("Long-term limit", &PackagePowerLimits::unsureLongTermW, ", which may not be in force");
    addWatts("Short-term limit", &PackagePowerLimits::shortTermW);
    addWatts("Rated power", &PackagePowerLimits::ratedW);
    Strings unknown{card.facts.empty() ? "the power limits" : "", known(machine.criticalC) ? "" : "the throttle point"};
    std::erase(unknown, "");
    addCardFact(card, "Locked", settings.powerLimitLocked ? "by the firmware" : "");
    if (known(machine.criticalC)) {
        addCardFact(
            card, "Throttles at",
            fmt::format("{:.0f} °C", machine.criticalC - machine.throttleOffsetC) +
                (machine.throttleOffsetC > 0 ? fmt::format(", lowered from {:.0f} °C", machine.criticalC) : ""));
    }
    if (!unknown.empty()) {
        card.smallPrint = machine.virtualMachine ? "A virtual machine cannot see " + join(unknown, " or ") + '.'
                                                 : capitalized(joinWithAnd(unknown)) + " could not be read.";
    }
    return card;
}

/// Whether the idle limits let the state be entered.
std::string describeStateUse(const Machine& machine, const Settings& settings, const std::string& name) {
    std::map<int, std::string> byCpu;
    for (const auto& [id, limit] : settings.idleLimit) {
        const Cpu* cpu = machine.find(id);
        const IdleState* state = cpu != nullptr ? findBy(cpu->idleStates, &IdleState::name, name) : nullptr;
        const IdleState* deepest = state != nullptr ? findBy(cpu->idleStates, &IdleState::name, limit) : nullptr;
        if (deepest != nullptr) {
            byCpu[id] = state <= deepest ? "allowed" : "barred";
        }
    }
    return byCpu.empty() ? "-" : valuesByCore(machine, byCpu);
}

Section sleepCard(const Machine& machine, const Settings& settings) {
    Section card{.heading = "Sleep states", .table = {{"State", "Use", "Wakes in"}, {}, 2}};
    for (const std::string& name : machine.idleStates) {
        const double latencyUs = maxOf(machine.cpus, [&](const Cpu& cpu) {
            const IdleState* state = findBy(cpu.idleStates, &IdleState::name, name);
            return state != nullptr ? state->latencyUs : missing;
        });
        card.table.rows.push_back({name, describeStateUse(machine, settings, name),
                                   known(latencyUs) ? fmt::format("{:.0f} µs", latencyUs) : "-"});
    }
    addCardFact(card, "Deep sleep barred by", settings.idleBarrier ? settings.idleBarrier->setting : "");
    addCardFact(card, "Package may reach", describePackageLimit(machine));
    if (known(settings.latencyLimitUs)) {
        addCardFact(card, "Must wake within",
                    fmt::format("{:.0f} µs{}{}", settings.latencyLimitUs,
                                settings.latencyHolder.empty() ? "" : ", for ", settings.latencyHolder));
    }
    card.smallPrint = machine.idleStates.empty() ? "No sleep states are listed."
                                                 : "The OS asks for these. Where the hardware counts the states that "
                                                   "it reaches, the Monitor shows those, under its own names.";
    return card;
}

std::string describeTurboSetting(const Machine& machine, const Settings& settings) {
    if (!cpusWithBoostOff(settings).empty()) {
        return policyValuesByCore(machine, settings, [](const auto& policy) { return policy.boostOff ? "off" : "on"; });
    }
    constexpr std::array words{"", "this CPU has none", "on", "off", "off in the firmware"}; // By TurboState.
    return words.at(static_cast<std::size_t>(settings.turbo));
}

std::string describeClockCap(const PolicySettings& policy) {
    if (policy.firmwareCapMhz < policy.uncappedMhz - 1.5 && !(policy.maxMhz < policy.firmwareCapMhz)) {
        return "capped at " + formatClock(policy.firmwareCapMhz) + " by the firmware";
    }
    if (!known(policy.maxMhz + policy.uncappedMhz)) {
        return clockIfKnown(policy.maxMhz);
    }
    return policy.maxMhz < policy.uncappedMhz - 1.5 ? "capped at " + formatClock(policy.maxMhz) : "not capped";
}

Section settingsCard(const Machine& machine, const Settings& settings) {
    Section card{.heading = "Settings"};
    const auto addByPolicy = [&](const char* name, const auto& describe) {
        addCardFact(card, name, policyValuesByCore(machine, settings, describe));
    };
    addCardFact(card, "Turbo", describeTurboSetting(machine, settings));
    addByPolicy("Highest clock", describeClockCap);
    addCardFact(card, "Driver's cap",
                settings.maxPerfPct < 100 ? fmt::format("{:.0f}% of max turbo", settings.maxPerfPct) : "");
    addByPolicy("Lowest clock", [](const PolicySettings& policy) { return clockIfKnown(policy.minMhz); });
    addByPolicy("Governor", [](const PolicySettings& policy) { return policy.governor; });
    addByPolicy("Energy preference", [](const PolicySettings& policy) { return replaceAll(policy.epp, "_", " "); });
    addCardFact(card, "SMT", replaceAll(replaceAll(settings.smt, "not", "not "), "forceoff", "off until a reboot"));
    for (const auto& [name, value] : settingFacts(Settings{.tunables = settings.tunables})) {
        const KnobDefinition* knob = findDefinition(name);
        addCardFact(card, knob != nullptr ? knob->title : name, value);
    }
    addCardFact(card, "Also set by", joinWithAnd(settings.daemons));
    card.smallPrint = card.facts.empty() ? "No setting of the clock could be read." : "";
    return card;
}

Section systemCard(const Machine& machine, const Settings& settings) {
    Section card{.heading = "System"};
    addCardFact(card, "Kernel", machine.kernel);
    addCardFact(card, "Power source", describePowerSupply(settings));
    addCardFact(card, "Runs in", machine.virtualMachine ? "a virtual machine" : "");
    for (const auto& [name, value] : machineFacts(machine)) {
        if (name.ends_with(" driver") && value != "unknown") {
            addCardFact(card, name, value);
        }
    }
    addCardFact(card, machine.platform == Platform::Linux ? "Clocksource" : "Timecounter", settings.clocksource);
    addCardFact(card, "Tick rate", known(machine.tickHz) ? fmt::format("{:.0f} Hz", machine.tickHz) : "");
    addCardFact(card, "Boot arguments", machine.bootArguments.value_or(""));
    return card;
}

/// A figure has the best of its sources. Where none works, the first says why.
Section sourcesCard(const Machine& machine) {
    static const std::vector<std::pair<const char*, Strings>> figures{
        {"Clock", {"perf", "msr", "cppc", "turbostat", "kernel", "probe"}},
        {"Load", {"load"}},
        {"Sleep", {"idle-states"}},
        {"Power", {"energy", "gpu-metrics"}},
        {"Temperature", {"temperature"}},
        {"Throttling", {"throttling", "gpu-metrics"}},
        {"Interrupts", {"interrupts"}},
        {"Requested clock", {"cpufreq"}}};
    Section card{.heading = "Where the figures come from"};
    for (const auto& [figure, names] : figures) {
        const SourceStatus* best = nullptr;
        for (const std::string& name : names) {
            const SourceStatus* source = findBy(machine.sources, &SourceStatus::name, name);
            best = best == nullptr || (source != nullptr && source->usable && !best->usable) ? source : best;
        }
        if (best != nullptr && (best->usable || !machine.pasted)) { // What a paste leaves out may well be there.
            addCardFact(card, figure, (best->usable ? "" : "missing: ") + best->reason);
        }
    }
    return card;
}

} // namespace

Sections machineCards(const Machine& machine, const Settings& settings) {
    Sections cards{processorCard(machine),        coresCard(machine),
                   sleepCard(machine, settings),  clocksCard(machine),
                   limitsCard(machine, settings), settingsCard(machine, settings),
                   systemCard(machine, settings), sourcesCard(machine)};
    std::erase_if(cards, [](const Section& card) { return card.empty(); });
    return cards;
}

} // namespace turboscope
