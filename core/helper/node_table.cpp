#include "helper/node_table.h"

#include <fnmatch.h>

namespace turboscope {
namespace {

using enum Allowed;
using enum Restore;

// A USB device gets a new `devnum` whenever it is plugged in, and its settings start afresh.
constexpr std::string_view usbFiles = "idVendor idProduct devnum";
constexpr std::string_view pciFiles = "vendor device";
constexpr std::string_view sataFiles = "unique_id device/../../vendor device/../../device";
constexpr std::string_view codecFiles = "vendor_id subsystem_id";

// clang-format off
constexpr auto linuxRules = std::to_array<NodeRule>({
    {"/sys/devices/system/cpu/smt/control",                      Words, "on off"},
    {"/sys/devices/system/cpu/intel_pstate/no_turbo",            Words, "0 1"},
    {"/sys/devices/system/cpu/cpufreq/boost",                    Words, "0 1"},
    {"/sys/devices/system/cpu/cpufreq/policy#/boost",            Words, "0 1"},
    {"/sys/devices/system/cpu/cpufreq/policy#/scaling_governor", SiblingWords, "scaling_available_governors"},
    {"/sys/devices/system/cpu/cpufreq/policy#/energy_performance_preference",
        Words, "performance balance_performance balance_power power", WithoutRemark},
    {"/sys/devices/system/cpu/cpufreq/policy#/scaling_max_freq", Range, "", Cap, 1, 1e8},
    {"/sys/devices/system/cpu/cpufreq/policy#/scaling_min_freq", Range, "", Floor, 1, 1e8},
    {"/sys/devices/system/cpu/cpu#/cpuidle/state#/disable",      Words, "0 1"},
    {"/sys/devices/system/clocksource/clocksource#/current_clocksource",
        SiblingWords, "available_clocksource", Override},
    {"/sys/firmware/acpi/platform_profile",                      SiblingWords, "platform_profile_choices"},
    {"/sys/bus/platform/drivers/amd_x#d_vcache/AMDI#:#/amd_x#d_mode", Words, "frequency cache"},
    // A higher limit could overload the cooling or the power supply.
    {"/sys/class/powercap/intel-rapl:#/constraint_#_power_limit_uw",      NotRaised, "", AsFound, 1e6},
    {"/sys/class/powercap/intel-rapl-mmio:#/constraint_#_power_limit_uw", NotRaised, "", AsFound, 1e6},

    // The devices' power saving.
    {"/sys/bus/usb/devices/#-#*/power/control",    Words, "auto on", IfStillThere, 0, 0, usbFiles},
    {"/sys/bus/pci/devices/*:*:*.#/power/control", Words, "auto on", IfStillThere, 0, 0, pciFiles},
    {"/sys/bus/pci/devices/*:*:*.#/link/l#_aspm",  Words, "0 1", Bar, 0, 0, pciFiles},
    {"/sys/class/scsi_host/host#*/link_power_management_policy",
        Words, "med_power_with_dipm max_performance", IfStillThere, 0, 0, sataFiles},
    {"/sys/module/pcie_aspm/parameters/policy",         Words, "powersave default", Bracketed},
    {"/sys/module/snd_hda_intel/parameters/power_save", Words, "0 1", IfStillThere},

    // What the kernel resets when one of those is written.
    {"/sys/devices/system/cpu/cpu#/online"},
    {"/sys/devices/system/cpu/cpu#/power/energy_perf_bias"},
    {"/sys/devices/system/cpu/cpu#/power/pm_qos_resume_latency_us"},
    {"/sys/devices/system/cpu/intel_pstate/min_perf_pct"},
    {"/sys/devices/system/cpu/cpufreq/policy#/scaling_setspeed"},
    {"/sys/devices/system/cpu/cpufreq/*conservative/*", None, "", IfStillThere},
    {"/sys/devices/system/cpu/cpufreq/*ondemand/*",     None, "", IfStillThere},
    {"/sys/devices/system/cpu/cpufreq/*schedutil/*",    None, "", IfStillThere},
    {"/proc/irq/#/smp_affinity_list",                   None, "", IfStillThere},
    {"/sys/fs/cgroup/*/cpuset.cpus",                    None, "", IfStillThere},
    {"/sys/bus/pci/devices/*:*:*.#/link/l#_#_aspm",     None, "", Bar, 0, 0, pciFiles},
    {"/sys/bus/pci/devices/*:*:*.#/link/l#_#_pcipm",    None, "", Bar, 0, 0, pciFiles},
    {"/sys/bus/hdaudio/devices/hdaudioC#D#*/power/control",              None, "", IfStillThere, 0, 0, codecFiles},
    {"/sys/bus/hdaudio/devices/hdaudioC#D#*/power/autosuspend_delay_ms", None, "", IfStillThere, 0, 0, codecFiles},
});

constexpr auto freeBsdRules = std::to_array<NodeRule>({
    {"dev.cpu.#.freq",            Range, "", AsFound, 1, 1e5},
    {"dev.cpu.#.cx_lowest",       Words, "C1 C2 C3 C4 C5 C6 C7 C8"},
    {"dev.hwpstate_intel.#.epp",  Range, "", AsFound, 0, 255},
    {"dev.hwpstate_amd.#.epp",    Range, "", AsFound, 0, 255},
    {"kern.timecounter.hardware", Timers, "kern.timecounter.choice"},
    {"kern.eventtimer.timer",     Timers, "kern.eventtimer.choice"},
    {"kern.eventtimer.periodic",  Words, "0 1"},
    {"kern.eventtimer.idletick",  Words, "0 1"},
    // The tunables of sys/kern/sched_ule.c, under kern.sched or kern.sched.ule. It divides by those that start at 1.
    {"kern.sched*.affinity",         Range, "", AsFound, 0, 1e5},
    {"kern.sched*.balance",          Range, "", AsFound, 0, 1},
    {"kern.sched*.balance_interval", Range, "", AsFound, 1, 1e5},
    {"kern.sched*.idlespins",        Range, "", AsFound, 0, 1e5},
    {"kern.sched*.idlespinthresh",   Range, "", AsFound, 0, 1e5},
    {"kern.sched*.interact",         Range, "", AsFound, 0, 1e5},
    {"kern.sched*.preempt_thresh",   Range, "", AsFound, 0, 255},
    {"kern.sched*.slice",            Range, "", AsFound, 1, 1e5},
    {"kern.sched*.steal_idle",       Range, "", AsFound, 0, 1},
    {"kern.sched*.steal_thresh",     Range, "", AsFound, 0, 1e5},
});
// clang-format on

/// With # in place of each number.
std::string shapeOfNode(const std::string& node) {
    std::string shape;
    for (const char c : node) {
        if (c < '0' || c > '9') {
            shape += c;
        } else if (!shape.ends_with('#')) {
            shape += '#';
        }
    }
    return shape;
}

} // namespace

const NodeRule* findRule(Platform platform, const std::string& node) {
    // A * may match slashes too, so it must not be able to lead out of its folder.
    if (contains(node + '/', "/../") || contains(node, "#")) {
        return nullptr;
    }
    const std::string shape = shapeOfNode(node);
    using Rules = std::span<const NodeRule>;
    for (const NodeRule& rule : platform == Platform::Linux ? Rules(linuxRules) : Rules(freeBsdRules)) {
        if (fnmatch(std::string(rule.pattern).c_str(), shape.c_str(), rule.deviceFiles.empty() ? 0 : FNM_PATHNAME) ==
            0) {
            return &rule;
        }
    }
    return nullptr;
}

Strings allowedWords(KernelReader& kernel, const NodeRule& rule, const std::string& node) {
    switch (rule.allowed) {
    case Words: return wordList(rule.words);
    case SiblingWords: return wordList(kernel.text(siblingOf(node, rule.words)));
    case Timers: return freeBsdTimers(kernel.text(std::string(rule.words)));
    default: return {};
    }
}

bool allowsValue(KernelReader& kernel, const NodeRule& rule, const std::string& node, const std::string& found,
                 const std::string& value) {
    if (found == "keep_firmware_settings") {
        return false; // A SATA port refuses that word, so it could not be put back.
    }
    // The kernel would read a leading 0 as octal.
    const bool plainNumber = value == std::to_string(parseUnsigned(value).value_or(0));
    const double number = parseNumber(value);
    switch (rule.allowed) {
    case Range: return plainNumber && number >= rule.lowest && number <= rule.highest;
    case NotRaised: return plainNumber && number >= rule.lowest && number <= parseNumber(found);
    default: return contains(allowedWords(kernel, rule, node), value);
    }
}

std::string restoringValue(KernelReader& kernel, const NodeRule& rule, const std::string& node,
                           const std::string& found) {
    if (rule.restore == Override && kernel.text(siblingOf(node, rule.words)).starts_with(found + ' ')) {
        return ""; // See current_clocksource_store() in kernel/time/clocksource.c.
    }
    if (rule.restore == Bracketed) {
        std::string_view choices = found;
        takeUntil(choices, '[');
        return std::string(takeUntil(choices, ']'));
    }
    return rule.restore == WithoutRemark ? found.substr(0, found.find('(')) : found;
}

std::string deviceBehind(KernelReader& kernel, const NodeRule& rule, const std::string& node) {
    std::string identity;
    for (const std::string_view file : words(rule.deviceFiles)) {
        const std::size_t folderEnd = node.find('/', rule.pattern.rfind('/', rule.pattern.rfind('*')) + 1);
        identity += kernel.text(node.substr(0, folderEnd + 1).append(file)) + ';';
    }
    return identity;
}

std::string siblingOf(const std::string& node, std::string_view file) {
    return node.substr(0, node.rfind('/') + 1).append(file);
}

Strings freeBsdTimers(const std::string& text) {
    Strings names;
    for (std::string_view entry : words(text, ")")) {
        const std::string_view name = trim(takeUntil(entry, '('));
        if (parseNumber(entry) >= 0) {
            names.emplace_back(name);
        }
    }
    return names;
}

} // namespace turboscope
