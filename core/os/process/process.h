#pragma once

#include "base/cpu_set.h"
#include "base/descriptor.h"
#include "base/text.h"
#include "os/process/reaper.h"

#include <sys/types.h>

namespace turboscope {

enum class CommandOutput {
    Inherit,
    ToStandardError, ///< Keeps our standard output for data.
    Capture,         ///< Both streams go to takeOutput(), and there is no input.
    Stream,          ///< The same, but standard output goes to takeStream().
};

struct CommandExit {
    int status = 0; ///< As a shell gives it: 128 plus a signal, 127 if not found, 126 if it cannot be run.
    int startError = 0;
    double wallS = 0;
    double cpuS = 0;
    bool leftItsCpus = false;
    bool wasStopped = false; ///< By a signal, for a part of `wallS`.
};

/// A user's command, run under a small guard process that times it. When the command ends, this object goes, or we
/// are killed, the guard kills all of the command's descendants.
class GuardedCommand {
public:
    /// All CPUs leaves it unpinned. With `checkEarly`, the guard also reads the command's affinity several times
    /// in its first half second, which is the only way to catch a short command where a zombie cannot be asked.
    GuardedCommand(const Strings& command, CpuScope cpus, CommandOutput output,
                   bool checkEarly = !zombiesKeepAffinity());
    ~GuardedCommand();

    /// Collects output until the command has ended, a signal arrives or `timeoutS` has passed.
    const std::optional<CommandExit>& wait(double timeoutS);
    /// The output since the last call, or at least its last megabyte.
    std::string takeOutput() { return std::exchange(output_, {}); }
    Descriptor takeStream() { return std::move(streamPipe_); }
    /// Checks whether the command or a descendant has pinned itself elsewhere, and remembers if so.
    bool leftItsCpus();
    /// Passes a signal on to the command.
    void signal(int number) const;

private:
    bool readOutput();

    CpuScope cpus_;
    pid_t guard_ = -1;
    Descriptor lifeline_; ///< The guard kills the command when this pipe closes. A byte on it is a signal to pass on.
    Descriptor report_;
    Descriptor outputPipe_;
    Descriptor streamPipe_;
    std::string output_;
    std::optional<CommandExit> exit_;
    bool leftItsCpus_ = false;
};

/// Looks for the command's program as starting it would. Returns 0, or the errno that the start would fail with.
int checkRunnable(const Strings& command);

/// The argv of `command`, which must outlive it.
std::vector<char*> argumentVector(const Strings& command);

} // namespace turboscope
