#include "helper/saved_nodes.h"

#include "helper/shared_timeout.h"

#include <cmath>

namespace turboscope {
namespace {

Restore restoreOf(const KernelReader& kernel, const SavedNode& saved) {
    const NodeRule* rule = findRule(kernel.platform(), saved.node);
    return rule != nullptr ? rule->restore : Restore::AsFound;
}

bool hasLostItsDevice(KernelReader& kernel, const SavedNode& saved) {
    const NodeRule* rule = findRule(kernel.platform(), saved.node);
    return rule != nullptr && deviceBehind(kernel, *rule, saved.node) != saved.device;
}

/// Writing back a value that never changed would set a bar that was not there.
bool isUnmovedBar(KernelReader& kernel, const SavedNode& saved) {
    return restoreOf(kernel, saved) == Restore::Bar &&
           (saved.seen ? saved.seen : kernel.read(saved.node)) == saved.found;
}

/// Whether the node holds something other than what we left in it.
bool isOverwritten(KernelReader& kernel, const SavedNode& saved) {
    const auto now = kernel.read(saved.node);
    // A change of the ASPM policy moves a link's value, and leaves its bar as we set it.
    if (!saved.seen || !now || now == saved.seen || now == saved.value || restoreOf(kernel, saved) == Restore::Bar) {
        return false;
    }
    // A limit that something else held back has come closer to our value, or a lower cap hides our floor.
    const auto distance = [&](const std::string& text) {
        return std::abs(parseNumber(text) - parseNumber(saved.value.value_or("")));
    };
    const bool hidden = restoreOf(kernel, saved) == Restore::Floor && parseNumber(*now) < parseNumber(*saved.seen) &&
                        now == kernel.read(siblingOf(saved.node, "scaling_max_freq"));
    return !hidden && !(distance(*now) <= distance(*saved.seen));
}

/// Under the performance governor, the driver shows the EPP as "performance" and refuses another, but intel_pstate
/// keeps ours for the next governor.
bool isHiddenEpp(KernelReader& kernel, const SavedNode& saved) {
    return saved.value && saved.node.ends_with("/energy_performance_preference") &&
           kernel.text(siblingOf(saved.node, "scaling_governor")) == "performance" &&
           kernel.text(siblingOf(saved.node, "scaling_driver")) != "intel_cpufreq";
}

SavedNode governorBeside(const SavedNode& saved, const std::string& governor) {
    return {.node = siblingOf(saved.node, "scaling_governor"), .found = governor, .restore = governor};
}

bool restoreNode(Kernel& kernel, const SavedNode& saved, SharedTimeout& timeout) {
    const Restore kind = restoreOf(kernel, saved);
    const bool isLimit = kind == Restore::Cap || kind == Restore::Floor;
    const auto before = kernel.read(saved.node);
    // A limit, a clocksource or a link can read as it did before while the kernel still holds our request.
    const bool readsAsItIs = kind == Restore::Bracketed || saved.restore == saved.found;
    const bool mayHide = kind == Restore::Bar || (saved.value ? isLimit || !readsAsItIs : isKeptCap(kernel, saved));
    const bool mayGo = kind == Restore::IfStillThere || !saved.device.empty();
    if ((before == saved.found && !mayHide) || (!before && mayGo) || hasLostItsDevice(kernel, saved)) {
        return true;
    }
    if (writeListedNode(kernel, saved.node, saved.restore) != 0) {
        return before == saved.found || hasLostItsDevice(kernel, saved);
    }
    if (kind == Restore::Bar) {
        return true; // What the link does without our bar is for the ASPM policy to say.
    }
    if (isLimit) {
        timeout.waitUntil([&] { return before == saved.found || kernel.read(saved.node) != before; });
        return true; // The kernel reports the lowest of all limits, so reading it back cannot verify the value.
    }
    const auto isBack = [&] {
        const std::string now = kernel.text(saved.node);
        constexpr double rounding = 1; // Of FreeBSD's EPP, which is a percentage of a byte.
        return now == saved.found || (kind == Restore::WithoutRemark && now.starts_with(saved.restore + '(')) ||
               (saved.node.ends_with(".epp") && std::abs(parseNumber(now) - parseNumber(saved.found)) <= rounding);
    };
    // The kernel's own choice of clocksource may have changed since.
    return timeout.waitUntil(isBack) ||
           (kind == Restore::Override && saved.restore != saved.found &&
            writeListedNode(kernel, saved.node, saved.found) == 0 && timeout.waitUntil(isBack));
}

} // namespace

int writeListedNode(Kernel& kernel, const std::string& node, const std::string& value) {
    return findRule(kernel.platform(), node) != nullptr ? kernel.write(node, value) : EPERM;
}

bool isKeptCap(const KernelReader& kernel, const SavedNode& saved) {
    return !saved.value && saved.restore != noCapKhz && restoreOf(kernel, saved) == Restore::Cap;
}

void classifyLimits(Kernel& kernel, std::vector<SavedNode>& nodes) {
    for (SavedNode& saved : nodes) {
        if (saved.restoreIfThermal && writeListedNode(kernel, saved.node, noCapKhz) != 0) {
            saved.restoreIfThermal.reset();
        }
    }
    SharedTimeout timeout(kernel);
    std::set<std::string> uncoveredFloors;
    for (SavedNode& saved : nodes) {
        const auto ifImposed = std::exchange(saved.restoreIfThermal, std::nullopt);
        if (!ifImposed) {
            continue;
        }
        if (timeout.waitUntil([&] { return kernel.number(saved.node) > parseNumber(saved.found); })) {
            uncoveredFloors.insert(siblingOf(saved.node, "scaling_min_freq"));
        } else {
            saved.restore = *ifImposed;
        }
    }
    for (SavedNode& saved : nodes) {
        if (!saved.value && uncoveredFloors.contains(saved.node) &&
            kernel.number(saved.node) > parseNumber(saved.restore)) {
            saved.restore = kernel.text(saved.node);
        }
    }
}

bool dropOverwritten(KernelReader& kernel, std::vector<SavedNode>& nodes) {
    std::erase_if(
        nodes, [&](const SavedNode& saved) { return hasLostItsDevice(kernel, saved) || isUnmovedBar(kernel, saved); });
    // If someone has replaced our whole change with one of their own, its side effects are theirs too.
    const bool wrote = std::any_of(nodes.begin(), nodes.end(), [](auto& each) { return each.value.has_value(); });
    const bool replaced =
        wrote && std::all_of(nodes.begin(), nodes.end(), [&](const SavedNode& saved) {
            return !saved.value || (isOverwritten(kernel, saved) && kernel.read(saved.node) != saved.found);
        });
    bool anyStays = false;
    std::vector<SavedNode> ours;
    for (SavedNode saved : nodes) {
        if (isHiddenEpp(kernel, saved)) {
            saved.seen.reset();
            ours.insert(ours.end(), {governorBeside(saved, "performance"), saved, governorBeside(saved, "powersave")});
            continue;
        }
        if (isOverwritten(kernel, saved)) {
            const std::string now = kernel.text(saved.node);
            anyStays = anyStays || (saved.value && now != saved.found);
            const bool holdsRequest = saved.value ? restoreOf(kernel, saved) == Restore::Cap : isKeptCap(kernel, saved);
            if (!holdsRequest || !(parseNumber(now) < parseNumber(*saved.seen))) {
                continue;
            }
            // Either a daemon has replaced the cap with a lower one, or a thermal limit is hiding it.
            saved.restoreIfThermal = std::exchange(saved.restore, now);
            saved.found = now;
        } else if (replaced && saved.seen) {
            continue;
        }
        saved.seen.reset();
        ours.push_back(std::move(saved));
    }
    nodes = std::move(ours);
    return anyStays;
}

std::vector<SavedNode> restoreNodes(Kernel& kernel, const std::vector<SavedNode>& nodes) {
    SharedTimeout timeout(kernel);
    std::vector<SavedNode> stuck(nodes.rbegin(), nodes.rend());
    // Twice, since a governor refuses a threshold until its counterpart is back.
    for (int pass = 0; pass < 2; ++pass) {
        for (SavedNode& saved : std::exchange(stuck, {})) {
            if (!restoreNode(kernel, saved, timeout)) {
                stuck.push_back(std::move(saved));
            }
        }
    }
    return {stuck.rbegin(), stuck.rend()};
}

} // namespace turboscope
