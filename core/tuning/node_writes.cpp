#include "tuning/node_writes.h"

#include "base/error.h"

namespace turboscope {
namespace {

/// The kernel applies a clock limit or a new clock a moment after the write returns.
template <typename Condition>
bool comesTrue(Os& os, double patienceS, Condition condition) {
    double waitedS = 0;
    for (double stepS = 0.001; !condition(); stepS = std::min(2 * stepS, 0.05)) {
        if (waitedS >= patienceS) {
            return false;
        }
        os.sleep(stepS);
        waitedS += stepS;
    }
    return true;
}

/// Withdraws our request from a clock limit, and tells whether the limit then stays where it was.
bool staysWithoutUs(Os& os, const Write& write, const std::string& limit) {
    return os.write(write.node, write.withdrawal) == 0 &&
           !comesTrue(os, 0.1, [&] { return os.text(write.node) != limit; });
}

std::string refusal(const Write& write, int code) {
    if (code == EPERM && write.node.ends_with("no_turbo")) {
        return "the firmware has disabled turbo";
    }
    if (code == EACCES && write.node.ends_with("power_limit_uw")) {
        return "the firmware has locked the power limit";
    }
    const bool barred = code == EPERM || code == EACCES || code == EROFS;
    return fmt::format("{} {} to {}: {}", barred ? "not permitted to write" : "the kernel refused", quote(*write.value),
                       write.node, errnoText(code));
}

bool putBack(Os& os, const Write& write) {
    const auto isBack = [&] { return write.readsAs(os.text(write.node), write.found); };
    // A limit may read as found while our request still stands behind it.
    if (os.text(write.node) == write.found && (write.withdrawal.empty() || !write.value)) {
        return true;
    }
    if (os.write(write.node, write.restore) != 0) {
        return false;
    }
    if (!write.withdrawal.empty() && write.restore == write.withdrawal) {
        comesTrue(os, 0.1, isBack);
        return true; // Whatever it reads now is not our doing.
    }
    return comesTrue(os, write.restore == write.found ? 1 : 0.1, isBack) ||
           (write.restore != write.found && os.write(write.node, write.found) == 0 && comesTrue(os, 1, isBack));
}

} // namespace

void tellCapFromRequest(Os& os, Write& write) {
    if (write.value && !write.withdrawal.empty() && write.restore != write.withdrawal &&
        staysWithoutUs(os, write, write.found)) {
        write.restore = write.withdrawal;
        write.expected = parseNumber(write.found) < parseNumber(write.expected) ? write.found : write.expected;
    }
}

void writeAndVerify(Os& os, std::vector<Write>& writes) {
    for (const Write& write : writes) {
        if (const int code = write.value ? os.write(write.node, *write.value) : 0; code != 0) {
            throw Error("{}", refusal(write, code));
        }
    }
    for (const Write& write : writes) {
        if (write.value && !comesTrue(os, 1, [&] { return write.readsAs(os.text(write.node), write.expected); })) {
            throw Error("the kernel took {} for {}, but it reads {}", quote(*write.value), write.node,
                        quote(os.text(write.node)));
        }
    }
    for (Write& write : writes) {
        write.seen = os.text(write.node);
    }
}

bool overwritten(Os& os, const Write& write) {
    const auto now = os.read(write.node);
    return write.seen && now && now != write.seen &&
           !(write.value && (write.readsAs(*now, write.expected) || now == write.value));
}

std::vector<Write> undoWrites(Os& os, const std::vector<Write>& writes) {
    // Decided first, because putting one node back may move another.
    std::vector<bool> theirs;
    bool anyOurs = false;
    for (const Write& write : writes) {
        theirs.push_back(overwritten(os, write));
        anyOurs = anyOurs || (write.value && !theirs.back());
    }
    std::vector<Write> stuck;
    for (std::size_t i = writes.size(); i-- > 0;) {
        const Write& write = writes[i];
        if (theirs[i] && write.value && !write.withdrawal.empty()) {
            // A lower limit is either a daemon's value in place of ours, or heat's on top of it.
            const std::string now = os.text(write.node);
            if (parseNumber(now) < parseNumber(*write.seen)) {
                os.write(write.node, staysWithoutUs(os, write, now) ? write.restore : now);
            }
        } else if (!theirs[i] && (write.value || anyOurs) && !putBack(os, write)) {
            stuck.insert(stuck.begin(), write);
        }
    }
    return stuck;
}

} // namespace turboscope
