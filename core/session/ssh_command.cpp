#include "session/ssh_command.h"

#include "base/error.h"
#include "sampling/monitor.h"
#include "sampling/sources.h"

namespace turboscope {
namespace {

/// ssh may hand the host and the user to the shell of a ProxyCommand, so only plain characters pass.
void checkHost(std::string_view host) {
    constexpr std::size_t mostBytes = 400;
    constexpr std::string_view scheme = "ssh://";
    const auto plain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               contains(std::string_view("._-@:"), c);
    };
    std::string name(host);
    if (host.starts_with(scheme)) {
        name.erase(0, scheme.size());
        std::erase_if(name, [](char c) { return c == '[' || c == ']'; }); // Around an IPv6 address.
    }
    if (name.empty() || name.size() > mostBytes || !std::all_of(name.begin(), name.end(), plain) ||
        name.starts_with('-') || contains(name, "@-")) {
        throw UsageError("{} is not a host: give a name such as build1, me@build1 or ssh://me@build1:2222",
                         quote(host));
    }
    if (const auto place = host.substr(host.rfind('@') + 1);
        !host.starts_with(scheme) && std::count(place.begin(), place.end(), ':') == 1) {
        throw UsageError("ssh takes a port only in this form: {}{}", scheme, host);
    }
}

/// For the user's shell there, which may be csh, so it holds only fixed words and numbers.
std::string remoteCommand(const RemoteTarget& target) {
    checkInterval(target.intervalS);
    // A shell's start-up file may print something without a line ending, which echo supplies.
    std::string command = fmt::format("echo; turboscope-cli record -o - --interval {}", target.intervalS);
    if (const auto source = parseClockSource(target.source)) {
        command += fmt::format(" --source {}", clockSourceNames.of(*source));
    }
    if (target.untouched) {
        const CpuSet cpus = *target.untouched == "none" ? CpuSet() : parseCpuList(*target.untouched);
        command += " --untouched " + (cpus.empty() ? "none" : formatCpuList(cpus));
    }
    return target.passive ? command + " --passive" : command;
}

/// A server's banner comes first, so the last line is the one that tells.
std::string lastLineOf(std::string_view errors) {
    constexpr std::size_t mostBytes = 300;
    const auto lines = words(errors, "\r\n");
    std::string line = lines.empty() ? "" : printable(trim(lines.back()).substr(0, mostBytes));
    return line.ends_with('.') ? line.substr(0, line.size() - 1) : line;
}

} // namespace

Strings sshCommand(const RemoteTarget& target) {
    checkHost(target.host);
    // No terminal, and neither the agent nor X11 is forwarded.
    Strings command{"ssh", "-T", "-a", "-x"};
    // A dead link shows within 20 s. A shared connection is used but not started, since it would end with ours.
    for (const char* option : {"BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3",
                               "RemoteCommand=none", "ClearAllForwardings=yes", "ControlMaster=no", "LogLevel=INFO"}) {
        command.insert(command.end(), {"-o", option});
    }
    command.insert(command.end(), {"--", target.host, remoteCommand(target)});
    return command;
}

LinkEnd explainLinkEnd(const std::string& host, const SshOutcome& outcome) {
    const auto& [status, errors, otherOutput, recorded] = outcome;
    constexpr int sshFailed = 255;
    constexpr int notFound = 127;
    const std::string last = lastLineOf(errors);
    const std::string said = last.empty() ? "" : fmt::format(" ({})", last);
    if (recorded) {
        return {status == sshFailed ? fmt::format("The link to {} is lost{}.", host, said)
                                    : fmt::format("turboscope-cli has ended on {}{}.", host, said),
                true};
    }
    if (status == sshFailed && contains(errors, "Host key verification failed")) {
        return {
            fmt::format("The host key of {0} is unknown or has changed. Run ssh {0} in a terminal to check it.", host)};
    }
    if (status == sshFailed &&
        (contains(errors, "Permission denied (") || contains(errors, "authentication failures"))) {
        return {fmt::format("The login to {0} failed{1}. Turboscope asks for no password, so ssh {0} must work without "
                            "one, as with a key in ssh-agent.",
                            host, said)};
    }
    if (status == sshFailed && contains(errors, "usage: ssh")) {
        return {fmt::format("ssh does not take {} as a host.", host)};
    }
    if (status == sshFailed) {
        return {fmt::format("There is no connection to {}{}.", host, said), true};
    }
    // A missing library gives the same status, and csh gives another.
    if ((status == notFound && !contains(last, ".so")) || contains(last, "Command not found")) {
        return {fmt::format("turboscope-cli is not installed on {}, or is not on the PATH that ssh gets there{}.", host,
                            said)};
    }
    return {fmt::format("{} sent no recording, and ended with status {}{}.{}", host, status, said,
                        otherOutput.empty() ? "" : fmt::format(" It printed: {}.", lastLineOf(otherOutput)))};
}

} // namespace turboscope
