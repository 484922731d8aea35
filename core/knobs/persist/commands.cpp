// The formats that are made of shell commands.

#include "knobs/persist/formats.h"

namespace turboscope {
namespace {

struct PersistentCommand {
    std::string knob;
    std::string line;
    bool mayBeRefused = false;
};

/// Allows the state of this name and bars the deeper ones, whatever their numbers. Fails where a CPU lacks the state.
std::string idleLimitScript(const LastingIdleLimit& limit) {
    Strings folders;
    const CpuSet cpus = limit.cpus.listedOrNone();
    folders.reserve(cpus.size());
    for (const int cpu : cpus) {
        folders.push_back(fmt::format("{}/cpu{}/cpuidle", cpuFolder, cpu));
    }
    return fmt::format(R"(ok=true; for idle in {0}; do found=false; for state in $idle/state*; do )"
                       R"(if $found; then echo 1 >$state/disable || ok=false; )"
                       R"(elif grep -qxFe "{1}" $state/name; then found=true; echo 0 >$state/disable || ok=false; fi; )"
                       R"(done; $found || {{ echo "$idle has no state {1}" >&2; ok=false; }}; done; $ok)",
                       folders.empty() ? cpuFolder + "/cpu[0-9]*/cpuidle" : join(folders, " "), limit.states.front());
}

/// A command for each run of writes of one value, and for each idle limit.
std::vector<PersistentCommand> persistentCommandsOf(const Lasting& lasting, std::string_view tee) {
    std::vector<PersistentCommand> commands;
    const LastingWrite* previous = nullptr;
    for (const LastingWrite& write : lasting.writes) {
        const bool newKnob = previous == nullptr || write.knob != previous->knob;
        if (write.knob != "idle-limit") {
            if (newKnob || write.value != previous->value || write.mayBeRefused != previous->mayBeRefused) {
                commands.push_back({write.knob, fmt::format("echo {} | {}", write.value, tee), write.mayBeRefused});
            }
            commands.back().line += ' ' + write.node;
        } else if (newKnob) {
            for (const LastingIdleLimit& limit : lasting.idleLimits) {
                commands.push_back({write.knob, idleLimitScript(limit)});
            }
        }
        previous = &write;
    }
    return commands;
}

void adviseOfIdleNames(const Lasting& lasting, Strings& advice) {
    for (const LastingIdleLimit& limit : lasting.idleLimits) {
        const std::string deeper = printable(join(Strings(limit.states.begin() + 1, limit.states.end()), ", "));
        advice.push_back(fmt::format("On {}, it finds the idle state {} by its name, and bars any deeper ones{}.",
                                     describeScope(limit.cpus), limit.states.front(),
                                     deeper.empty() ? "" : ": now " + deeper));
    }
}

/// The "-" lets the later lines run if this one fails.
std::string unitLine(std::string_view key, const std::string& script) {
    return fmt::format("{}=-/bin/sh -c '{}'\n", key, replaceAll(script, "$", "$$"));
}

} // namespace

PersistentFile asSystemd(const Keeping& keeping) {
    const std::string daemons = "power-profiles-daemon.service tuned.service tuned-ppd.service tlp.service";
    const std::string failureMark = "/run/turboscope-settings/failed";
    // A daemon counts as started once it is on the bus, which is before it has written its settings.
    const std::string letDaemonsWrite = fmt::format("! systemctl -q is-active {} || sleep 3", daemons);
    PersistentFile file{
        "/etc/systemd/system/turboscope-settings.service",
        {"To apply it, now and at every boot: systemctl enable --now turboscope-settings",
         "To undo it, run systemctl disable turboscope-settings, delete the file and reboot.",
         "It runs late in the boot, after the power daemons. If a write fails, the others are still made, "
         "and the unit then shows as failed."}};
    adviseOfIdleNames(keeping.lasting, file.advice);
    // A target waits for the units that it wants, unless they are ordered after it. Some of the daemons come after
    // multi-user.target, so without that name here the order would be a cycle.
    file.body = fmt::format("[Unit]\nDescription=CPU settings from Turboscope\nAfter=multi-user.target {}\n\n"
                            "[Service]\nType=oneshot\nRemainAfterExit=yes\nRuntimeDirectory=turboscope-settings\n",
                            daemons);
    const Strings modules = modulesBehind(keeping);
    for (const std::string& module : modules) {
        file.body += fmt::format("ExecStartPre=-/sbin/modprobe -q {}\n", module);
    }
    if (!modules.empty() || keeping.changesAny({"platform-profile"})) {
        file.body += unitLine("ExecStartPre", "udevadm settle --timeout=30");
    }
    file.body += unitLine("ExecStartPre", letDaemonsWrite);

    // The daemons answer a new platform profile with settings of their own, so the rest must come after those.
    std::vector<PersistentCommand> commands = persistentCommandsOf(keeping.lasting, "tee >/dev/null");
    const auto isProfile = [](const PersistentCommand& command) { return command.knob == "platform-profile"; };
    std::ranges::stable_partition(commands, isProfile);
    for (const PersistentCommand& command : commands) {
        file.body +=
            unitLine("ExecStart",
                     command.mayBeRefused ? command.line : fmt::format("{} || touch {}", command.line, failureMark));
        if (isProfile(command) && commands.size() > 1) {
            file.body += unitLine("ExecStart", letDaemonsWrite);
        }
    }
    file.body +=
        fmt::format("ExecStartPost=/bin/sh -c '! test -e {}'\n\n[Install]\nWantedBy=multi-user.target\n", failureMark);
    return file;
}

PersistentFile asShell(const Keeping& keeping) {
    PersistentFile file{"", {"These commands apply the settings until the next boot, which undoes them."}};
    if (keeping.onFreeBsd()) {
        for (const LastingWrite& write : keeping.lasting.writes) {
            file.body += fmt::format("sysctl {}={}\n", write.node, write.value);
        }
        return file;
    }
    adviseOfIdleNames(keeping.lasting, file.advice);
    for (const PersistentCommand& command : persistentCommandsOf(keeping.lasting, "sudo tee")) {
        file.body +=
            command.knob == "idle-limit" ? fmt::format("sudo sh -c '{}'\n", command.line) : command.line + '\n';
    }
    return file;
}

} // namespace turboscope
