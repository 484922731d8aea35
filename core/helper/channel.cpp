#include "helper/channel.h"

#include "base/descriptor.h"
#include "base/error.h"

#include <array>
#include <climits>

namespace turboscope {

bool waitFor(pollfd wanted, std::vector<pollfd> interruptions) {
    interruptions.push_back(wanted);
    while (poll(interruptions.data(), interruptions.size(), -1) < 0 && errno == EINTR) {
    }
    return std::all_of(interruptions.begin(), interruptions.end() - 1, [](pollfd each) { return each.revents == 0; });
}

bool Channel::send(std::string line) {
    line += '\n';
    for (std::size_t at = 0; at < line.size(); at += PIPE_BUF) {
        if (!wait_({output_, POLLOUT, 0}) || writeAll(output_, std::string_view(line).substr(at, PIPE_BUF)) != 0) {
            return false;
        }
    }
    return true;
}

std::optional<std::string> Channel::receive() {
    std::size_t end = pending_.find('\n');
    while (end == std::string::npos) {
        const std::size_t searched = std::min(pending_.size(), maxLineOfChannel + 1);
        pending_.resize(searched);
        std::array<char, 16384> buffer{};
        const ssize_t count = wait_({input_, POLLIN, 0}) ? read(input_, buffer.data(), buffer.size()) : 0;
        if (count <= 0) {
            return std::nullopt;
        }
        end = pending_.append(buffer.data(), static_cast<std::size_t>(count)).find('\n', searched);
    }
    std::string line = pending_.substr(0, end);
    pending_.erase(0, end + 1);
    return line;
}

std::string okReply(Message records) {
    records.insert(records.begin(), recordOf("ok"));
    return encodeMessage(records);
}

void answerRequests(Channel& channel, const std::function<std::string(const Message&)>& answer) {
    const auto replyTo = [&](const std::string& line) {
        try {
            if (line.size() > maxLineOfChannel) {
                throw UsageError("the request is longer than {} bytes", maxLineOfChannel);
            }
            return answer(decodeMessage(line));
        } catch (const UsageError& failure) {
            return encodeMessage({recordOf("usage", failure.what())});
        } catch (const std::exception& failure) {
            return encodeMessage({recordOf("error", failure.what())});
        }
    };
    for (auto line = channel.receive(); line && channel.send(replyTo(*line));) {
        line = channel.receive();
    }
}

} // namespace turboscope
