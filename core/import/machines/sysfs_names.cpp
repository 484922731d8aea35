#include "import/machines/sysfs_names.h"

#include "knobs/registry.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

bool isAmong(std::string_view word, std::string_view list) {
    while (!list.empty()) {
        if (takeWord(list) == word) {
            return true;
        }
    }
    return false;
}

std::string_view leafOf(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::optional<int> numberAfter(std::string_view word, std::string_view prefix) {
    const auto number = word.starts_with(prefix) ? parseUnsigned(word.substr(prefix.size())) : std::nullopt;
    return number && *number < maxCpus ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

bool isPolicyName(std::string_view name) {
    return isAmong(name, "affected_cpus related_cpus freqdomain_cpus bios_limit base_frequency cpb scaling_driver "
                         "scaling_governor scaling_setspeed scaling_min_freq scaling_max_freq scaling_cur_freq") ||
           name.starts_with("scaling_available_") || name.starts_with("scaling_boost_") ||
           name.starts_with("cpuinfo_") || name.starts_with("amd_pstate_") || name.starts_with("energy_performance_");
}

/// The parts of the path, with "." and ".." worked out.
std::vector<std::string_view> partsOfPath(std::string_view folder, std::string_view path) {
    std::vector<std::string_view> parts;
    for (const std::string_view text : {path.starts_with('/') ? std::string_view() : folder, path}) {
        for (const std::string_view part : words(text, "/")) {
            if (part == ".." && !parts.empty()) {
                parts.pop_back();
            } else if (part != "." && part != "..") {
                parts.push_back(part);
            }
        }
    }
    return parts;
}

/// Empty if no knob is read from a file of that name.
std::string placeOfKnobFile(std::string_view name) {
    for (const KnobDefinition& knob : knobDefinitions()) {
        if (!knob.tunable) {
            continue;
        }
        for (const Strings* nodes : {&knob.tunable->nodes, &knob.tunable->alsoCaptured}) {
            for (const std::string& node : *nodes) {
                if (node.starts_with('/') && leafOf(node) == name) {
                    return node;
                }
            }
        }
    }
    return "";
}

/// The place of a file that the machine has once.
std::string placeOfSharedFile(std::string_view parent, std::string_view name) {
    if (isAmong(name, "no_turbo max_perf_pct min_perf_pct turbo_pct num_pstates hwp_dynamic_boost")) {
        return fmt::format("{}/intel_pstate/{}", cpuFolder, name);
    }
    if (isAmong(parent, "intel_pstate amd_pstate smt cpuidle") || (parent == "cpufreq" && name == "boost")) {
        return fmt::format("{}/{}/{}", cpuFolder, parent, name);
    }
    if (parent.empty() && (name == "boost" || name == "current_driver")) {
        return fmt::format("{}/{}/{}", cpuFolder, name == "boost" ? "cpufreq" : "cpuidle", name);
    }
    if (parent == "cpu" && isAmong(name, "online present")) {
        return fmt::format("{}/{}", cpuFolder, name);
    }
    if (parent.starts_with("intel-rapl") && contains(parent, ":")) {
        return fmt::format("/sys/class/powercap/{}/{}", parent, name);
    }
    return placeOfKnobFile(name);
}

enum class ValueShape { Any, Clock, Switch, Percent, Governor, Preference, Driver, Cpus, Clocks, Count, IdleName };

ValueShape shapeOf(std::string_view path) {
    const std::string_view name = leafOf(path);
    if (!path.starts_with(cpuFolder) && path.starts_with('/')) {
        return name.ends_with("_uw") ? ValueShape::Count : ValueShape::Any;
    }
    const bool ofState = contains(path, "/state");
    for (const auto& [names, shape] :
         {std::pair("scaling_max_freq scaling_min_freq cpuinfo_max_freq cpuinfo_min_freq bios_limit base_frequency "
                    "amd_pstate_max_freq",
                    ValueShape::Clock),
          {"no_turbo boost disable", ValueShape::Switch},
          {"max_perf_pct min_perf_pct", ValueShape::Percent},
          {"scaling_governor", ValueShape::Governor},
          {"energy_performance_preference", ValueShape::Preference},
          {"scaling_driver status", ValueShape::Driver},
          {"affected_cpus related_cpus online present", ValueShape::Cpus},
          {"scaling_available_frequencies", ValueShape::Clocks},
          {"scaling_cur_freq latency", ValueShape::Count},
          {ofState ? "name" : "", ValueShape::IdleName}}) {
        if (isAmong(name, names)) {
            return shape;
        }
    }
    return ValueShape::Any;
}

bool isClockInKhz(std::string_view word) {
    const auto khz = parseUnsigned(word).value_or(0);
    return khz >= 10000 && khz < 20000000;
}

/// Whether the word is only the start of a driver's name. An unknown driver would be taken for one that pins the clock.
bool isCutDriverName(std::string_view word) {
    const auto names = words(commonDrivers);
    return !contains(names, word) &&
           std::ranges::any_of(names, [&](std::string_view name) { return name.starts_with(word); });
}

bool fitsShape(ValueShape shape, std::string_view word) {
    switch (shape) {
    case ValueShape::Clock: return isClockInKhz(word);
    case ValueShape::Switch: return word == "0" || word == "1";
    case ValueShape::Percent: return parseUnsigned(word).value_or(101) <= 100;
    case ValueShape::Governor:
        return isAmong(word, "performance powersave schedutil ondemand conservative userspace interactive walt");
    case ValueShape::Preference:
        return isAmong(word, "default performance balance_performance balance_power power custom") ||
               word == "dynamic" || (word.starts_with("dynamic(") && word.ends_with(')')) ||
               parseUnsigned(word).value_or(256) < 256;
    case ValueShape::Driver:
        return !isCutDriverName(word) &&
               word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos;

    default: return parseUnsigned(word).has_value();
    }
}

} // namespace

std::optional<PolicyPath> splitPolicyPath(std::string_view path) {
    if (!path.starts_with(cpuFolder + '/')) {
        return std::nullopt;
    }
    path.remove_prefix(cpuFolder.size() + 1);
    const std::string_view first = takeUntil(path, '/');
    const std::string_view second = takeUntil(path, '/');
    if (first != "cpufreq" && second != "cpufreq") {
        return std::nullopt;
    }
    const auto cpu = first == "cpufreq" ? numberAfter(second, "policy") : numberAfter(first, "cpu");
    return cpu && !path.empty() ? std::optional(PolicyPath{*cpu, std::string(path)}) : std::nullopt;
}

std::optional<SysfsPlace> locateFile(std::string_view folder, std::string_view path) {
    const auto parts = partsOfPath(folder, path);
    if (parts.empty() || path.find_first_of(" \t") != std::string_view::npos) {
        return std::nullopt;
    }
    if (path.starts_with("/sys/") && !contains(path, "/powercap/") && !contains(path, "/.") && !contains(path, "//")) {
        return SysfsPlace{std::string(path)};
    }
    if (parts.size() > 2 && parts[parts.size() - 3] == "power_supply") {
        return SysfsPlace{fmt::format("/sys/class/power_supply/{}/{}", parts[parts.size() - 2], parts.back())};
    }
    const std::string_view name = parts.back();
    const std::string_view parent = parts.size() > 1 ? parts[parts.size() - 2] : "";
    std::optional<int> cpu;
    for (const std::string_view part : parts) {
        cpu = cpu ? cpu : numberAfter(part, "cpu");
    }
    if (const auto policy = numberAfter(parent, "policy")) {
        return SysfsPlace{fmt::format("{}/cpufreq/policy{}/{}", cpuFolder, *policy, name)};
    }
    std::string own;
    if (isPolicyName(name) || (cpu && parent == "cpufreq")) {
        own = fmt::format("cpufreq/{}", name);
    } else if (numberAfter(parent, "state")) {
        own = fmt::format("cpuidle/{}/{}", parent, name);
    } else if (cpu && isAmong(parent, "topology acpi_cppc power thermal_throttle")) {
        own = fmt::format("{}/{}", parent, name);
    }
    if (!own.empty()) {
        return cpu ? SysfsPlace{fmt::format("{}/cpu{}/{}", cpuFolder, *cpu, own)} : SysfsPlace{own, true};
    }
    if (std::string shared = placeOfSharedFile(parent, name); !shared.empty()) {
        return SysfsPlace{std::move(shared)};
    }
    return path.starts_with('/') ? std::optional(SysfsPlace{std::string(path)}) : std::nullopt;
}

std::optional<std::string> checkedValue(std::string_view path, std::string_view value) {
    value = trim(value);
    const ValueShape shape = shapeOf(path);
    if (shape == ValueShape::Any) {
        return std::string(value);
    }
    if (shape == ValueShape::IdleName) {
        // The kernel keeps 15 characters, and they may hold a space.
        return value.empty() || value.size() > 15 ? std::nullopt : std::optional(std::string(value));
    }
    if (shape == ValueShape::Cpus || shape == ValueShape::Clocks) {
        const auto items = words(value);
        const bool fits =
            shape == ValueShape::Cpus ? tryParseCpuList(value).has_value() : std::ranges::all_of(items, isClockInKhz);
        return fits ? std::optional(std::string(value)) : std::nullopt;
    }
    const std::string_view word = takeWord(value);
    value = trim(value);
    // More figures behind a figure are its thousands, or another file's value.
    const bool goesOn = !value.empty() && value.front() >= '0' && value.front() <= '9';
    return fitsShape(shape, word) && !goesOn ? std::optional(std::string(word)) : std::nullopt;
}

bool hasCheckedValues(std::string_view path) {
    return shapeOf(path) != ValueShape::Any;
}

bool hasSeveralLines(std::string_view path) {
    return !path.starts_with("/sys/") || isAmong(leafOf(path), "uevent time_in_state trans_table");
}

bool movesByItself(std::string_view name) {
    name.remove_prefix(name.find_last_of("/.") + 1);
    return name.ends_with("_cur_freq") || name.ends_with("_avg_freq") || name.ends_with("_now") ||
           name.starts_with("cx_usage") ||
           isAmong(name, "usage time above below rejected total_trans energy_uj temperature cp_time cp_times");
}

} // namespace turboscope
