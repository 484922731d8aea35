#include "samples/recording/machine_json.h"

#include "base/error.h"
#include "machine/cpu_models.h"
#include "machine/detect/detect.h"
#include "machine/l3_domains.h"
#include "machine/measured_ladder.h"
#include "machine/rated_clocks.h"
#include "samples/recording/json_values.h"
#include "samples/sample.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr EnumNames<Vendor, 3> vendorNames{{"other", "intel", "amd"}};
constexpr std::size_t maxKinds = 64;
constexpr std::size_t maxSources = 64;

Json countOrNull(std::size_t count) {
    return count == 0 ? Json() : Json(count);
}

Json laddersToJson(const Machine& machine) {
    Json ladders = Json::array();
    for (const CoreKind& kind : machine.kinds) {
        if (!kind.ladder.empty()) {
            ladders.push_back({{"kind", kind.name},
                               {"steps", mapped(kind.ladder, turboStepToJson)},
                               {"measured", kind.ladderMeasured}});
        }
    }
    return ladders;
}

Json kindToJson(const CoreKind& kind) {
    return {{"name", kind.name},
            {"base_mhz", exactNumber(kind.baseMhz)},
            {"max_mhz", exactNumber(kind.maxMhz)},
            {"turbo_mhz", exactNumber(kind.turboMhz)},
            {"base_source", jsonText(kind.baseOrigin)},
            {"max_source", jsonText(kind.maxOrigin)},
            {"max_is_estimate", kind.maxIsEstimate},
            {"turbo_is_rated", kind.topIsRated},
            {"discredited_max_mhz", exactNumber(kind.discreditedMhz)},
            {"by_clock_alone", kind.byClockAlone}};
}

Json l3DomainsToJson(const Machine& machine) {
    return mapped(machine.l3Domains, [&](const L3Domain& domain) -> Json {
        const auto stacked = hasVCache(machine, domain);
        return {{"name", l3DomainName(domain)},
                {"cpus", domain.cpus},
                {"l3_kib", exactNumber(domain.kib)},
                {"v_cache", stacked ? Json(*stacked) : Json()}};
    });
}

void l3DomainsFromJson(const Json& json, Machine& machine) {
    CpuSet unplaced = machine.online();
    for (const Json& group : boundedArrayAt(json, "groups", maxCpus)) {
        L3Domain domain{.kib = numberAt(group, "l3_kib") > 0 ? numberAt(group, "l3_kib") : missing};
        for (const int cpu : cpusAt(group, "cpus")) {
            domain.cpus.insert(unplaced.extract(cpu));
        }
        if (!domain.cpus.empty()) {
            machine.l3Domains.push_back(std::move(domain));
        }
    }
}

Json cacheToJson(const CacheGroup& group) {
    return {{"level", cacheLevelNames.of(group.level)},
            {"kib", exactNumber(group.kib)},
            {"count", group.count},
            {"cpus", group.cpus}};
}

void cachesFromJson(const Json& json, Machine& machine) {
    CpuSet unplaced = machine.online();
    for (const Json& entry : boundedArrayAt(json, "caches", maxCpus)) {
        const auto level = cacheLevelNames.find(textAt(entry, "level"));
        CacheGroup group{level.value_or(CacheLevel::L2), positiveAt(entry, "kib"), integerAt(entry, "count"),
                         intersection(cpusAt(entry, "cpus"), unplaced)};
        if (level && known(group.kib) && group.count > 0 && !group.cpus.empty()) {
            machine.caches.push_back(std::move(group));
        }
    }
    for (const Json& entry : boundedArrayAt(json, "clusters", maxCpus)) {
        CpuSet cluster;
        for (const int cpu : cpusAt(entry, "cpus")) {
            cluster.insert(unplaced.extract(cpu));
        }
        if (!cluster.empty()) {
            machine.clusters.push_back(std::move(cluster));
        }
    }
    std::ranges::sort(machine.clusters);
}

/// Most CPUs have the same idle states, so each different table is kept once. Returns its index.
std::size_t addIdleTable(const Cpu& cpu, Json::array_t& tables) {
    Json table = Json::array();
    for (const IdleState& state : cpu.idleStates) {
        table.push_back({{"name", state.name},
                         {"description", jsonText(state.description)},
                         {"latency_us", exactNumber(state.latencyUs)},
                         {"off_by_default", state.offByDefault}});
    }
    const auto index = static_cast<std::size_t>(std::find(tables.begin(), tables.end(), table) - tables.begin());
    if (index == tables.size()) {
        tables.push_back(std::move(table));
    }
    return index;
}

Json cpuToJson(const Machine& machine, const Settings& settings, const Cpu& cpu, Json::array_t& idleTables) {
    const Strings states = mapped(cpu.idleStates, &IdleState::name);
    const auto limit = settings.idleLimit.find(cpu.id);
    return {{"cpu", cpu.id},
            {"online", cpu.online},
            {"package", jsonId(cpu.package)},
            {"core", jsonId(cpu.core)},
            {"kind", machine.kinds.at(cpu.kind).name},
            {"min_mhz", exactNumber(cpu.minMhz)},
            {"base_mhz", exactNumber(cpu.baseMhz)},
            {"max_mhz", exactNumber(cpu.maxMhz)},
            {"idle_states", states},
            {"idle_limit", limit == settings.idleLimit.end() ? Json() : jsonText(limit->second)},
            {"idle_table", addIdleTable(cpu, idleTables)},
            {"first_sibling", jsonId(cpu.firstSibling)},
            {"allowed", cpu.allowed},
            {"isolated", cpu.isolated},
            {"preference", exactNumber(cpu.preference)}};
}

std::size_t kindIndex(const Machine& machine, const std::string& name) {
    const auto found = std::ranges::find(machine.kinds, name, &CoreKind::name);
    return found == machine.kinds.end() ? 0 : static_cast<std::size_t>(found - machine.kinds.begin());
}

void kindsFromJson(const Json& json, Machine& machine) {
    machine.kinds.clear();
    for (const Json& kind : boundedArrayAt(json, "kinds", maxKinds)) {
        machine.kinds.push_back(
            {.name = nameAt(kind, "name"),
             .baseMhz = positiveAt(kind, "base_mhz"),
             .maxMhz = positiveAt(kind, "max_mhz"),
             .turboMhz = positiveAt(kind, "turbo_mhz"),
             .baseOrigin = nameAt(kind, "base_source"),
             .maxOrigin = nameAt(kind, "max_source"),
             .maxIsEstimate = flagAt(kind, "max_is_estimate", machine.identity.vendor == Vendor::Amd),
             .discreditedMhz = positiveAt(kind, "discredited_max_mhz"),
             .byClockAlone = flagAt(kind, "by_clock_alone"),
             .topIsRated = flagAt(kind, "turbo_is_rated")});
    }
    if (machine.kinds.empty()) {
        machine.kinds.push_back({.baseMhz = positiveAt(json, "base_mhz"), .maxMhz = positiveAt(json, "max_mhz")});
    }
    for (const Json& ladder : boundedArrayAt(json, "turbo", maxKinds)) {
        std::vector<TurboStep> steps = mapped(boundedArrayAt(ladder, "steps", maxCpus), turboStepFromJson);
        // Turbo ratio limits that lack a step, or are another kind's, would be wrong, so they count as unknown.
        const bool whole =
            std::ranges::all_of(steps, [](const TurboStep& step) { return step.activeCores > 0 && known(step.mhz); });
        if (CoreKind& kind = machine.kinds[kindIndex(machine, nameAt(ladder, "kind"))];
            whole && kind.name == nameAt(ladder, "kind")) {
            kind.ladder = std::move(steps);
            kind.ladderMeasured = flagAt(ladder, "measured");
        }
    }
}

std::vector<IdleState> idleStatesFromJson(const Json& cpu, const Json::array_t& tables) {
    std::vector<IdleState> states;
    const auto index = static_cast<std::size_t>(integerAt(cpu, "idle_table"));
    if (index < tables.size() && tables[index].is_array()) {
        for (std::size_t i = 0; i < std::min(tables[index].size(), maxIdleStates); ++i) {
            const Json& state = tables[index][i];
            states.push_back({nameAt(state, "name"), nameAt(state, "description"), numberAt(state, "latency_us"),
                              flagAt(state, "off_by_default")});
        }
    }
    return states;
}

void cpusFromJson(const Json& json, Machine& machine) {
    const auto idAt = [](const Json& cpu, std::string_view key) { return std::max(integerAt(cpu, key), -1); };
    std::map<int, Cpu> byId;
    for (const Json& cpu : boundedArrayAt(json, "cpus", maxCpus)) {
        const int id = cpuNumber(member(cpu, "cpu"));
        byId[id] = {.id = id,
                    .online = flagAt(cpu, "online", true),
                    .allowed = flagAt(cpu, "allowed", true),
                    .isolated = flagAt(cpu, "isolated"),
                    .package = idAt(cpu, "package"),
                    .core = idAt(cpu, "core"),
                    .firstSibling = idAt(cpu, "first_sibling") < maxCpus ? idAt(cpu, "first_sibling") : -1,
                    .kind = kindIndex(machine, nameAt(cpu, "kind")),
                    .minMhz = positiveAt(cpu, "min_mhz"),
                    .baseMhz = positiveAt(cpu, "base_mhz"),
                    .maxMhz = positiveAt(cpu, "max_mhz"),
                    .idleStates = idleStatesFromJson(cpu, arrayAt(json, "idle_tables")),
                    .preference = numberAt(cpu, "preference")};
    }
    for (auto& [id, cpu] : byId) {
        machine.cpus.push_back(std::move(cpu));
    }
}

FrequencyPolicy policyFromJson(const Json& json) {
    FrequencyPolicy policy{.name = nameAt(json, "name"), .cpus = cpusAt(json, "cpus")};
    for (const Json& level : arrayAt(json, "levels_mhz")) {
        if (numberOf(level) > 0) {
            policy.levelsMhz.push_back(numberOf(level));
        }
    }
    return policy;
}

Json packageLimitToJson(const std::optional<PackageLimit>& limit) {
    if (!limit) {
        return {};
    }
    return {{"deepest", limit->deepest == PackageLimit::none ? "none" : fmt::format("PC{}", limit->deepest)},
            {"locked", limit->locked}};
}

std::optional<PackageLimit> packageLimitFromJson(const Json& json) {
    const std::string name = textAt(json, "deepest");
    const auto depth = name.starts_with("PC") ? parseUnsigned(name.substr(2)) : std::nullopt;
    if (name != "none" && !(depth && *depth <= 10)) {
        return std::nullopt;
    }
    return PackageLimit{depth ? static_cast<int>(*depth) : PackageLimit::none, flagAt(json, "locked")};
}

} // namespace

Json turboStepToJson(const TurboStep& step) {
    return {{"active_cores", step.activeCores}, {"mhz", exactNumber(step.mhz)}};
}

TurboStep turboStepFromJson(const Json& json) {
    return {integerAt(json, "active_cores"), positiveAt(json, "mhz")};
}

Json machineToJson(const Machine& machine, const Settings& settings) {
    Json::array_t cpus;
    Json::array_t idleTables;
    for (const Cpu& cpu : machine.cpus) {
        cpus.push_back(cpuToJson(machine, settings, cpu, idleTables));
    }
    Json::array_t sources;
    for (const SourceStatus& source : machine.sources) {
        sources.push_back({{"name", source.name}, {"usable", source.usable}, {"reason", jsonText(source.reason)}});
    }
    Json kinds = mapped(machine.kinds, kindToJson);
    Json::array_t policies;
    for (const FrequencyPolicy& policy : machine.policies) {
        policies.push_back({{"name", policy.name}, {"cpus", policy.cpus}, {"levels_mhz", policy.levelsMhz}});
    }
    const CoreKind& fastest = machine.kinds.front();
    return {{"model", jsonText(machine.identity.brand)},
            {"packages", countOrNull(machine.packageCount())},
            {"cores", countOrNull(machine.coreCount())},
            {"bus_mhz", exactNumber(machine.busMhz)},
            {"base_mhz", exactNumber(fastest.baseMhz)},
            {"max_mhz", exactNumber(fastest.maxMhz)},
            {"frequency_driver", jsonText(machine.frequencyDriver)},
            {"turbo", laddersToJson(machine)},
            {"cpus", std::move(cpus)},
            {"sources", std::move(sources)},
            {"turbo_mhz", exactNumber(fastest.turboMhz)},
            {"turbo_support", turboSupportNames.of(machine.turbo)},
            {"base_source", jsonText(fastest.baseOrigin)},
            {"simulated", machine.simulated()},
            {"origin", originName(machine)},
            {"platform", platformNames.of(machine.platform)},
            {"kernel", jsonText(machine.kernel)},
            {"tick_hz", exactNumber(machine.tickHz)},
            {"virtual_machine", machine.virtualMachine},
            {"vendor", vendorNames.of(machine.identity.vendor)},
            {"family", jsonId(machine.identity.family)},
            {"model_number", jsonId(machine.identity.model)},
            {"model_unknown", !describeUnknownModel(machine.identity).empty()},
            {"tsc_mhz", exactNumber(machine.identity.tscMhz)},
            {"kinds", std::move(kinds)},
            {"policies", std::move(policies)},
            {"groups", l3DomainsToJson(machine)},
            {"caches", mapped(machine.caches, cacheToJson)},
            {"clusters", mapped(machine.clusters,
                                [](const CpuSet& cluster) {
                                    return Json{{"cpus", cluster}};
                                })},
            {"microcode", jsonText(machine.identity.microcode)},
            {"idle_driver", jsonText(machine.idleDriver)},
            {"idle_basis", idleBasisNames.of(machine.idleBasis)},
            {"idle_states", machine.idleStates},
            {"idle_tables", std::move(idleTables)},
            {"remark", jsonText(machine.remark)},
            {"critical_c", exactNumber(machine.criticalC)},
            {"throttle_offset_c", machine.throttleOffsetC},
            {"privileged", machine.privileged},
            {"package_limit", packageLimitToJson(machine.packageLimit)},
            {"cpuctl_loaded", machine.cpuctlLoaded},
            {"boot_arguments", machine.bootArguments ? Json(*machine.bootArguments) : Json()}};
}

Machine machineFromJson(const Json& json) {
    Machine machine;
    machine.platform = platformNames.find(textAt(json, "platform")).value_or(Platform::Linux);
    machine.origin = flagAt(json, "simulated") ? Origin::Simulator
                                               : originNames.find(textAt(json, "origin")).value_or(Origin::Native);
    machine.identity = {.vendor = vendorNames.find(textAt(json, "vendor")).value_or(Vendor::Other),
                        .family = integerAt(json, "family"),
                        .model = integerAt(json, "model_number"),
                        .brand = nameAt(json, "model"),
                        .tscMhz = positiveAt(json, "tsc_mhz"),
                        .microcode = nameAt(json, "microcode")};
    machine.kernel = nameAt(json, "kernel");
    if (member(json, "boot_arguments").is_string()) {
        machine.bootArguments = sentenceAt(json, "boot_arguments");
    }
    machine.tickHz = positiveAt(json, "tick_hz");
    machine.virtualMachine = flagAt(json, "virtual_machine");
    // Only an x86 CPU says that no hypervisor runs, and a turbostat log does not pass that on.
    machine.bareMetal =
        !flagAt(json, "virtual_machine", true) && machine.identity.vendor != Vendor::Other && !machine.logged();
    machine.privileged = flagAt(json, "privileged");
    machine.packageLimit = packageLimitFromJson(member(json, "package_limit"));
    machine.cpuctlLoaded = flagAt(json, "cpuctl_loaded");
    machine.criticalC = positiveAt(json, "critical_c");
    machine.throttleOffsetC = knownOr(positiveAt(json, "throttle_offset_c"), 0);
    machine.busMhz = positiveAt(json, "bus_mhz");
    machine.turbo = turboSupportNames.find(textAt(json, "turbo_support")).value_or(TurboSupport::Unknown);
    machine.frequencyDriver = nameAt(json, "frequency_driver");
    machine.idleDriver = nameAt(json, "idle_driver");
    machine.idleBasis = idleBasisNames.find(textAt(json, "idle_basis")).value_or(IdleBasis::None);
    machine.remark = sentenceAt(json, "remark");
    for (const Json& name : arrayAt(json, "idle_states")) {
        if (machine.idleStates.size() < maxIdleStates) {
            machine.idleStates.push_back(clippedText(name, maxNameBytes));
        }
    }
    kindsFromJson(json, machine);
    cpusFromJson(json, machine);
    restoreListedTop(machine);
    l3DomainsFromJson(json, machine);
    cachesFromJson(json, machine);
    for (const Json& policy : boundedArrayAt(json, "policies", maxCpus)) {
        machine.policies.push_back(policyFromJson(policy));
    }
    for (const Json& source : boundedArrayAt(json, "sources", maxSources)) {
        machine.sources.push_back({nameAt(source, "name"), flagAt(source, "usable"), sentenceAt(source, "reason")});
    }
    if (!member(json, "groups").is_array()) {
        reviseRecordedMachine(machine);
    }
    settleRatedClock(machine);
    return machine;
}

} // namespace turboscope
