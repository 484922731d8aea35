// The formats that list nodes and their values.

#include "knobs/persist/formats.h"

namespace turboscope {
namespace {

/// These formats reach an idle state only by its number, and skip in silence a node that is not there yet.
void adviseOfNodes(const Keeping& keeping, Strings& advice) {
    const Strings modules = modulesBehind(keeping);
    if (!modules.empty()) {
        advice.push_back(fmt::format("It runs early and skips missing files in silence, so also list {} in "
                                     "/etc/modules-load.d/turboscope.conf, or use the systemd format.",
                                     join(modules, ", ")));
    }
    if (keeping.changesAny({"platform-profile"}) && profileModulesOf(keeping.os).empty()) {
        advice.emplace_back("The platform profile comes from a module for this make of computer, and is skipped in "
                            "silence if that loads later. List the module in /etc/modules-load.d/turboscope.conf, or "
                            "use the systemd format, which waits for it.");
    }
    for (const LastingIdleLimit& limit : keeping.lasting.idleLimits) {
        Strings states;
        states.reserve(limit.states.size());
        for (const std::string& name : limit.states) {
            states.push_back(fmt::format("state{} is {}", limit.number + states.size(), printable(name)));
        }
        advice.push_back(fmt::format("On {}, {}.", describeScope(limit.cpus), join(states, ", ")));
    }
    if (const std::string& driver = keeping.machine.idleDriver; !keeping.lasting.idleLimits.empty()) {
        advice.push_back(
            fmt::format("Those numbers hold for {}, and can change with it, the firmware or the kernel. "
                        "The systemd format finds the states by name.",
                        driver.empty() ? "the present idle driver" : "the idle driver " + printable(driver)));
    }
}

/// tuned moved its profiles into folders named "profiles", and reads only the place of its own version.
PersistentFile placeOfTunedProfile(Os& os) {
    const Strings installed = os.list("/usr/lib/tuned");
    if (!installed.empty() && !contains(installed, "profiles")) {
        return {"/etc/tuned/turboscope/tuned.conf",
                {"Once an upgrade of tuned brings the folder /etc/tuned/profiles, move the folder turboscope there."}};
    }
    return {"/etc/tuned/profiles/turboscope/tuned.conf",
            {"An older tuned has no folder /etc/tuned/profiles, and reads /etc/tuned/turboscope/tuned.conf instead."}};
}

} // namespace

PersistentFile asTmpfiles(const Keeping& keeping) {
    PersistentFile file{"/etc/tmpfiles.d/turboscope.conf"};
    file.advice = {"It is read early in every boot. To apply it now: systemd-tmpfiles --create " + file.path,
                   "To undo it, delete the file and reboot."};
    adviseOfNodes(keeping, file.advice);
    for (const LastingWrite& write : keeping.lasting.writes) {
        file.body += fmt::format("{} {} - - - - {}\n", write.mayBeRefused ? "w-" : "w", write.node, write.value);
    }
    return file;
}

/// All goes in [sysfs], since a [cpu] section would set a latency limit of its own.
PersistentFile asTuned(const Keeping& keeping) {
    PersistentFile file = placeOfTunedProfile(keeping.os);
    const bool ppd = contains(keeping.settings.daemons, "tuned-ppd");
    const Strings steps{
        fmt::format("{} chooses a profile of its own at every boot. Make this one its balanced mode, under both "
                    "[profiles] and [battery]:",
                    ppd ? "tuned-ppd" : "Where tuned-ppd is enabled, it"),
        "sed -i 's/^balanced *=.*/balanced=turboscope/' /etc/tuned/ppd.conf && systemctl restart tuned-ppd",
        "Then, to apply it now and at every boot: tuned-adm profile turboscope",
        "It replaces the active profile; to build on that, add include=NAME under [main].",
        "To undo it, put back any line of ppd.conf, and choose the earlier profile again or run: tuned-adm off"};
    append(file.advice, steps);
    adviseOfNodes(keeping, file.advice);
    file.body = "[main]\nsummary=Settings from Turboscope\n\n[sysfs]\n";
    for (const LastingWrite& write : keeping.lasting.writes) {
        // Some versions take a colon for the end of the key.
        file.body += fmt::format("{}={}\n", replaceAll(write.node, ":", "?"), write.value);
    }
    return file;
}

PersistentFile asSysctl(const Keeping& keeping) {
    PersistentFile file{
        "/etc/sysctl.conf",
        {"Add these lines to its end. They apply at every boot. To apply them now: service sysctl restart",
         "To undo them, delete the lines and reboot."}};
    if (keeping.changesAny({"turbo", "max-mhz"})) {
        file.advice.emplace_back("dev.cpu.0.freq is a level and no cap, so it does not last under powerd.");
    }
    if (keeping.changesAny({"idle-limit"})) {
        file.advice.emplace_back("power_profile sets the idle limit whenever the mains come or go; to stop that, put "
                                 "performance_cx_lowest=\"NONE\" and economy_cx_lowest=\"NONE\" in /etc/rc.conf.");
    }
    for (const LastingWrite& write : keeping.lasting.writes) {
        file.body += fmt::format("{}={}\n", write.node, write.value);
    }
    return file;
}

} // namespace turboscope
