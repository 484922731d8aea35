#pragma once

#include "helper/message.h"

#include <poll.h>

#include <functional>

// How the privileged programs talk: they greet, and then answer each line with one line.
namespace turboscope {

/// JSON, so that a front end of any release can tell that it has started another's program.
inline constexpr std::string_view greeting = R"({"protocol":2})";
inline constexpr std::size_t maxLineOfChannel = std::size_t{16} << 20U;

/// Waits until `wanted` is ready. False if any of `interruptions` is ready first, or at the same time.
bool waitFor(pollfd wanted, std::vector<pollfd> interruptions = {});

class Channel {
public:
    /// All waiting is done in `wait`, which returns false to give up. So a stalled peer cannot delay a restore.
    Channel(int input, int output, std::function<bool(pollfd)> wait)
        : input_(input), output_(output), wait_(std::move(wait)) {}

    bool send(std::string line);
    /// Nothing at the end of the input. Of an overlong line, only enough is kept to have it refused.
    std::optional<std::string> receive();

private:
    int input_;
    int output_;
    std::function<bool(pollfd)> wait_;
    std::string pending_;
};

/// The line that starts with "ok" and goes on with these records.
std::string okReply(Message records = {});
/// Sends `answer`'s line for each request until the channel ends. What it throws is sent as "usage TEXT" or
/// "error TEXT".
void answerRequests(Channel& channel, const std::function<std::string(const Message&)>& answer);

} // namespace turboscope
