#include "session/helper_launch.h"

#include "base/error.h"
#include "os/native/native_kernel.h"
#include "os/process/process.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace turboscope {
namespace {

std::string findProgramIn(const Strings& folders, const std::string& name) {
    for (const std::string& folder : folders) {
        // An absolute name replaces the folder.
        if (std::string path = (std::filesystem::path(folder) / name).string(); access(path.c_str(), X_OK) == 0) {
            return path;
        }
    }
    return "";
}

/// Not $PATH: these programs are given the user's password.
const Strings systemFolders{"/usr/bin", "/usr/local/bin", "/bin", "/run/wrappers/bin"};

std::filesystem::path ownFolder() {
    return std::filesystem::path(executablePath()).parent_path();
}

std::filesystem::path libexecFolder() {
    return (ownFolder() / TURBOSCOPE_HELPER_FROM_BIN).lexically_normal();
}

/// Never the one beside this program: that is a build tree's, which its user can rewrite.
std::string readerProgram() {
    return (libexecFolder() / "turboscope-reader").string();
}

/// For any other path, pkexec would use its general action, and ask for a password.
bool isInReadersPolicy(const std::string& reader) {
    for (const char* share : {"/usr/share", "/usr/local/share"}) {
        std::ifstream policy(fmt::format("{}/polkit-1/actions/org.turboscope.reader.policy", share));
        for (std::string line; std::getline(policy, line);) {
            if (contains(line, fmt::format("exec.path\">{}<", reader))) {
                return true;
            }
        }
    }
    return false;
}

std::string findHelperProgram() {
    const std::filesystem::path folder = ownFolder();
    const std::filesystem::path installed = libexecFolder();
    std::string helper = findProgramIn({folder.string(), installed.string()}, "turboscope-helper");
    if (helper.empty()) {
        throw Error("turboscope-helper is neither beside this program nor in {}", installed.string());
    }
    return helper;
}

} // namespace

HelperLaunch elevatedLaunch(const std::string& helper, Prompt prompt, const std::string& chosen,
                            const Strings& folders) {
    if (!chosen.empty()) {
        const std::string program = findProgramIn(folders, chosen);
        if (program.empty()) {
            throw Error("TURBOSCOPE_ELEVATE names {}, which is not installed: give pkexec, sudo, doas or a full path",
                        quote(chosen));
        }
        return {.commands = {{program, helper}}};
    }
    const bool desktop = prompt == Prompt::Desktop;
    const bool terminalFirst = !desktop && isatty(STDERR_FILENO) != 0;
    HelperLaunch launch;
    for (const std::string& name :
         terminalFirst ? Strings{"sudo", "doas", "pkexec"} : Strings{"pkexec", "sudo", "doas"}) {
        const std::string program = findProgramIn(folders, name);
        if (program.empty()) {
            continue;
        }
        // The window must not wait for a prompt on a terminal that the user is not looking at.
        const char* noTerminalPrompt = name == "pkexec" ? "--disable-internal-agent" : "-n";
        launch.commands.push_back(desktop ? Strings{program, noTerminalPrompt, helper} : Strings{program, helper});
    }
    if (launch.commands.empty()) {
        throw Error("not permitted: this needs root, and none of pkexec, sudo and doas is installed");
    }
    launch.advice = desktop ? "If no password dialog appeared, this desktop lacks a polkit authentication agent: start "
                              "one, or run sudo turboscope (or doas turboscope) in a terminal"
                            : "To use just one program, set TURBOSCOPE_ELEVATE to its name";
    return launch;
}

HelperLaunch helperCommand(Prompt prompt) {
    const std::string helper = findHelperProgram();
    if (geteuid() == 0) {
        return {.commands = {{helper}}};
    }
    const char* chosen = std::getenv("TURBOSCOPE_ELEVATE");
    return elevatedLaunch(helper, prompt, chosen != nullptr ? chosen : "", systemFolders);
}

HelperLaunch readOnlyHelperCommand() {
    return {.commands = {{findHelperProgram(), "--read-only"}}};
}

bool readerIsInstalled() {
    const char* wish = std::getenv("TURBOSCOPE_READER");
    return (wish == nullptr || wish != std::string_view("off")) && access(readerProgram().c_str(), X_OK) == 0 &&
           isInReadersPolicy(readerProgram());
}

std::optional<Strings> readerCommand() {
    const std::string pkexec = findProgramIn(systemFolders, "pkexec");
    const std::string pkcheck = findProgramIn(systemFolders, "pkcheck");
    if (!readerIsInstalled() || pkexec.empty() || pkcheck.empty()) {
        return std::nullopt;
    }
    // Unlike pkexec, this never prompts, and a refusal is not logged as an incident.
    GuardedCommand check({pkcheck, "--action-id", "org.turboscope.reader", "--process", std::to_string(getpid())},
                         CpuScope::all(), CommandOutput::Capture);
    constexpr double patienceS = 5;
    const std::optional<CommandExit>& exit = check.wait(patienceS);
    if (!exit || exit->status != 0) {
        return std::nullopt;
    }
    return Strings{pkexec, "--disable-internal-agent", readerProgram()};
}

} // namespace turboscope
