#pragma once

#include "base/descriptor.h"
#include "base/error.h"
#include "helper/channel.h"
#include "helper/raw_counters.h"
#include "session/helper_launch.h"

#include <atomic>
#include <mutex>

namespace turboscope {

/// The helper has gone, and may have left changes in force.
class HelperLost : public Error {
public:
    HelperLost() : Error("the helper has ended unexpectedly") {}
};

/// The front end's side of the socket to the helper or the reader. Safe to share between threads.
class PrivilegedProgram {
public:
    /// Tries each command in turn, until one starts the program or the user cancels. Throws an Error if permission is
    /// refused.
    PrivilegedProgram(const HelperLaunch& launch, const std::atomic<bool>& cancelled);
    /// Waits until the program has ended, and so has put everything back.
    ~PrivilegedProgram();

    /// The records after "ok". Throws the program's refusal, or HelperLost.
    Message ask(const Message& request);
    [[nodiscard]] bool lost() const { return lost_; }

private:
    void spawn(const Strings& command);
    void awaitGreeting(const Strings& command, const std::atomic<bool>& cancelled);
    /// Ends the program, and returns its status as waitpid() gives it.
    int reap();

    std::mutex mutex_;
    pid_t process_ = -1;
    Descriptor socket_;
    std::optional<Channel> replies_; ///< From the greeting on.
    std::atomic<bool> lost_ = false;
};

Message counterRequest(std::span<const CounterQuery> queries);
/// From the reply to that request. Returns what the program has cost so far.
Cost takeReadings(const Message& reply, std::span<CounterReading> readings);

} // namespace turboscope
