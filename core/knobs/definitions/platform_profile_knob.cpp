#include "knobs/definitions/definitions.h"

// The firmware's choice of power limits and fan curves on a laptop. See Linux's
// Documentation/userspace-api/sysfs-platform_profile.rst.
namespace turboscope {
namespace {

constexpr const char* profileFile = "/sys/firmware/acpi/platform_profile";
constexpr const char* profileChoicesFile = "/sys/firmware/acpi/platform_profile_choices";

void describePlatformProfile(const KnobContext& context, Knob& knob) {
    knob.choices = wordList(context.os.text(profileChoicesFile));
    std::erase(knob.choices, "custom"); // The kernel may show it, but refuses it as a value.
    if (knob.value.empty() || knob.choices.empty()) {
        knob.reason = "the firmware offers no platform profiles";
    }
}

std::string platformProfileObstacle(const KnobContext& context) {
    Knob knob;
    describePlatformProfile(context, knob);
    if (const std::string present = context.os.text(profileFile); !contains(knob.choices, present)) {
        return fmt::format("the present profile, {}, could not be put back", quote(present));
    }
    // Each watches the file, and takes a write for the user's choice of another profile.
    for (const std::string& daemon : runningDaemons(context.os)) {
        if (daemon == "power-profiles-daemon" || daemon == "tuned-ppd") {
            return fmt::format("{} would answer by rewriting the governor, the EPP, boost and the lowest clock, and "
                               "would remember the profile after a reboot; stop it first, or choose the profile in "
                               "your desktop's power settings",
                               daemon);
        }
    }
    return "";
}

void planPlatformProfile(WritePlan& plan) {
    // The firmware replaces the power limits with the profile's own.
    for (const PowerZone& zone : listPowerZones(plan.os)) {
        for (const std::string& stem : {zone.longTermStem, zone.shortTermStem}) {
            if (!stem.empty()) {
                plan.save(stem + "power_limit_uw");
            }
        }
    }
    writeTunable(plan);
}

} // namespace

KnobDefinition platformProfileKnob() {
    return {.name = "platform-profile",
            .title = "Platform profile",
            .describe = describePlatformProfile,
            .planWrites = planPlatformProfile,
            .obstacle = platformProfileObstacle,
            // The firmware may also cap the clock, and amd-pstate's dynamic EPP follows the profile.
            .moves = {"power-limit", "epp", "max-mhz"},
            .tunable = Tunable{Platform::Linux, {profileFile}, {profileChoicesFile}},
            .configurationLabel = "{}",
            .tuned = Tuned::Usually,
            .tlpKey = "PLATFORM_PROFILE",
            .contestedBy = "tuned tuned-ppd TLP auto-cpufreq power-profiles-daemon"};
}

} // namespace turboscope
