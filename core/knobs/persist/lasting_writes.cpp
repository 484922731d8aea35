#include "knobs/definitions/device_knobs.h"
#include "knobs/persist/formats.h"

namespace turboscope {
namespace {

/// Nodes that exist for each CPU or policy, by the part of their name before its number.
struct Family {
    std::string prefix;
    std::string pattern;
    CpuSet members;              ///< The numbers that this machine has now.
    CpuSet goingAway;            ///< Those that the changes take offline.
    bool refusesOffline = false; ///< A member without an online CPU refuses every write.
};

std::vector<Family> familiesOf(const Machine& machine, const CpuSet& onlineAfterwards) {
    Family policies{cpuFolder + "/cpufreq/policy", "*", {}, {}, true};
    for (const FrequencyPolicy& policy : machine.policies) {
        const auto number = static_cast<int>(
            parseUnsigned(std::string_view(policy.name).substr(std::min<std::size_t>(policy.name.size(), 6)))
                .value_or(0));
        policies.members.insert(number);
        if (intersection(policy.cpus, onlineAfterwards).empty()) {
            policies.goingAway.insert(number);
        }
    }
    return {policies, {cpuFolder + "/cpu", "[0-9]*", machine.online(), without(machine.online(), onlineAfterwards)}};
}

/// The number in a family's node, and what follows it.
std::optional<std::pair<int, std::string>> splitNode(const Family& family, const std::string& node) {
    const std::size_t slash = node.find('/', family.prefix.size());
    const auto number = node.starts_with(family.prefix) && slash != std::string::npos
                            ? parseUnsigned(node.substr(family.prefix.size(), slash - family.prefix.size()))
                            : std::nullopt;
    return number ? std::optional(std::pair(static_cast<int>(*number), node.substr(slash))) : std::nullopt;
}

/// Drops the nodes that will be gone, and lets a pattern stand for a write to all of a family.
void shorten(std::vector<LastingWrite>& writes, const Family& family, bool patternsWork, bool allOnline) {
    std::map<std::pair<std::string, std::string>, CpuSet> written;
    for (const LastingWrite& write : writes) {
        if (const auto parts = splitNode(family, write.node)) {
            written[{parts->second, write.value}].insert(parts->first);
        }
    }
    std::vector<LastingWrite> shortened;
    for (LastingWrite& write : writes) {
        const auto parts = splitNode(family, write.node);
        if (parts && patternsWork && written.at({parts->second, write.value}) == family.members) {
            write.node = family.prefix + family.pattern + parts->second;
            write.mayBeRefused = family.refusesOffline && !allOnline;
        }
        if (!parts || !family.goingAway.contains(parts->first)) {
            shortened.push_back(std::move(write));
        }
    }
    writes = std::move(shortened);
}

std::vector<LastingWrite> plannedWrites(const KnobContext& context, const Change& change) {
    WritePlan plan{context, change, {}, {}};
    findDefinition(change.knob)->planWrites(plan);
    std::vector<LastingWrite> writes;
    for (const Write& write : plan.writes) {
        if (write.value) {
            writes.push_back({change.knob, write.node, *write.value});
        }
    }
    for (const NodeAlreadySet& set : plan.alreadySet) {
        writes.push_back({change.knob, set.node, set.value});
    }
    for (const LastingWrite& write : writes) {
        checkPlain(write.node);
        checkPlain(write.value);
    }
    return writes;
}

/// One for each name and number that the limit has, since clusters may list their states differently.
std::vector<LastingIdleLimit> idleLimitsIn(const Machine& machine, const std::vector<LastingWrite>& writes,
                                           const CpuSet& onlineAfterwards, bool patternsWork) {
    std::set<std::string> allowing;
    for (const LastingWrite& write : writes) {
        if (write.value == "0") {
            allowing.insert(write.node);
        }
    }
    std::map<std::pair<std::size_t, Strings>, CpuSet> cpusByStates;
    for (const Cpu& cpu : machine.cpus) {
        Strings states;
        for (std::size_t state = 0; state < cpu.idleStates.size(); ++state) {
            if (!states.empty() ||
                allowing.contains(fmt::format("{}/cpu{}/cpuidle/state{}/disable", cpuFolder, cpu.id, state))) {
                states.push_back(cpu.idleStates[state].name);
            }
        }
        if (!states.empty() && onlineAfterwards.contains(cpu.id)) {
            checkPlain(replaceAll(states.front(), " ", "_")); // The name is put in quotes, so it may have blanks.
            cpusByStates[{cpu.idleStates.size() - states.size(), states}].insert(cpu.id);
        }
    }
    std::vector<LastingIdleLimit> limits;
    limits.reserve(cpusByStates.size());
    for (const auto& [states, cpus] : cpusByStates) {
        limits.push_back(
            {patternsWork && cpus == onlineAfterwards ? CpuScope::all() : cpus, states.first, states.second});
    }
    return limits;
}

void addDevice(const KnobContext& context, const Change& change, Lasting& lasting, std::vector<LastingWrite>& writes) {
    LiveGate gate = gateOfKnob(context, change.knob);
    const GateNode node = gate.nodes.at(0);
    const std::string value = valueOfGateNode(node, change.value);
    if (findDefinition(change.knob)->perDevice) {
        const DeviceIdentity& identity = gate.identity;
        checkPlain(identity.vendor + identity.product + identity.slot);
    } else {
        writes.push_back({change.knob, node.node, value});
    }
    std::erase_if(lasting.devices, [&](const LastingDevice& earlier) { return earlier.change.knob == change.knob; });
    lasting.devices.push_back({change, std::move(gate), value});
}

} // namespace

void checkPlain(const std::string& text) {
    if (text.empty() || shellQuote(text) != text || contains(text, '%')) {
        throw Error("{} has characters that cannot go safely into a system file", quote(text));
    }
}

Lasting lastingOf(const KnobContext& context, const std::vector<Knob>& knobs, const std::vector<Change>& changes,
                  bool forNextBoot) {
    const Machine& machine = context.machine;
    Lasting lasting;
    lasting.offline = cpusWhere(machine.cpus, &Cpu::id, [](const Cpu& cpu) { return !cpu.online; });
    const CpuSet online = onlineAfter(knobs, machine, changes);
    const bool allOnline = online.size() == machine.cpus.size() || valueAfter(changes, "smt") == "on";
    // A pattern that matches an offline CPU's policy earns an error. That is worth it for a CPU that a boot brings
    // back.
    const bool patternsWork = allOnline || (forNextBoot && !lasting.offline.empty());
    const std::vector<Family> families = familiesOf(machine, online);
    std::vector<LastingWrite> all;
    for (const Change& change : changes) {
        if (isDeviceKnob(change.knob)) {
            addDevice(context, change, lasting, all);
            continue;
        }
        std::vector<LastingWrite> writes = plannedWrites(context, change);
        if (change.knob == "idle-limit") {
            append(lasting.idleLimits, idleLimitsIn(machine, writes, online, patternsWork && change.cpus.isAll()));
        }
        for (const Family& family : families) {
            shorten(writes, family, patternsWork && change.cpus.isAll(), allOnline);
            const auto namesOne = [&](const LastingWrite& write) { return splitNode(family, write.node).has_value(); };
            if (!lasting.offline.empty() && change.cpus.isAll() && std::ranges::any_of(writes, namesOne)) {
                lasting.knobsWithoutOffline.push_back(change.knob);
            }
        }
        append(all, writes);
    }
    // systemd-tmpfiles ignores a second line for a node, so only the last is kept.
    std::set<std::string> seen;
    std::copy_if(all.rbegin(), all.rend(), std::back_inserter(lasting.writes),
                 [&](const LastingWrite& write) { return seen.insert(write.node).second; });
    std::ranges::reverse(lasting.writes);
    return lasting;
}

} // namespace turboscope
