#include "session/helper_client.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace turboscope {
namespace {

std::vector<UndoReport> reportsIn(const Message& records) {
    std::vector<UndoReport> reports;
    for (const Record& record : records) {
        if (record[0] == "stuck" && !reports.empty()) {
            reports.back().stuck.emplace_back(record.at(1), record.at(2));
        } else {
            reports.push_back({record.at(1), record.at(2) == "true", record.at(3) == "true", {}});
        }
    }
    return reports;
}

} // namespace

std::optional<std::vector<UndoReport>> HelperClient::acquire() {
    const Message records = program_.ask({recordOf("acquire")});
    return records == Message{recordOf("busy")} ? std::nullopt : std::optional(reportsIn(records));
}

std::vector<UndoReport> HelperClient::release() {
    return reportsIn(program_.ask({recordOf("release")}));
}

std::optional<RefusedWrite> HelperClient::write(std::uint32_t id, const std::string& knob,
                                                const std::vector<NodeRequest>& requests) {
    Message request{recordOf("write", id, knob)};
    for (const auto& [node, value, mayBeCapped] : requests) {
        request.push_back(recordOf(node, optionalWord(value), mayBeCapped));
    }
    const Message refused = program_.ask(request);
    if (refused.empty()) {
        return std::nullopt;
    }
    return RefusedWrite{refused[0][0], static_cast<int>(numberBelow(INT32_MAX, refused[0].at(1)))};
}

UndoReport HelperClient::undo(std::uint32_t id) {
    return reportsIn(program_.ask({recordOf("undo", id)})).at(0);
}

std::set<std::uint32_t> HelperClient::journalled() {
    std::set<std::uint32_t> ids;
    for (const Record& record : program_.ask({recordOf("journalled")})) {
        ids.insert(numberBelow(UINT32_MAX, record[0]));
    }
    return ids;
}

void HelperClient::prepare(const CpuSet& /*cpus*/) {
    try {
        program_.ask({recordOf("reopen")});
    } catch (const HelperLost&) {
        return;
    }
}

void HelperClient::read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) {
    try {
        const Cost spent = takeReadings(program_.ask(counterRequest(queries)), readings);
        const std::lock_guard guard(costMutex_);
        ofHelper_ = spent;
    } catch (const HelperLost&) {
        std::ranges::fill(readings, CounterReading());
    }
}

std::optional<Strings> HelperClient::latencyHolders() {
    try {
        const Record names = program_.ask({recordOf("latency-holders")}).at(0);
        return Strings(names.begin() + 1, names.end());
    } catch (const HelperLost&) {
        return std::nullopt;
    }
}

Cost HelperClient::cost() {
    const std::lock_guard guard(costMutex_);
    return ofHelper_ + ofEndedTracers_ + ofTracer_;
}

Message HelperClient::takeWakers() {
    Message totals = program_.ask({recordOf("wakers")});
    const Record& last = totals.at(totals.size() - 1);
    const Cost spent{parseNumber(last.at(1)), parseNumber(last.at(2))};
    totals.pop_back();
    const std::lock_guard guard(costMutex_);
    if (spent.cpuS < ofTracer_.cpuS) { // It is a new process.
        ofEndedTracers_ = ofEndedTracers_ + ofTracer_;
    }
    ofTracer_ = spent;
    return totals;
}

bool changesInForce(const std::string& folder) {
    // A lock ends with its process, whereas a process id can be a zombie's or be reused. Anyone may lock this file,
    // so nothing waits for it.
    const Descriptor marker(open((folder + "/in-force").c_str(), O_RDONLY | O_CLOEXEC));
    return marker && flock(marker.get(), LOCK_SH | LOCK_NB) != 0;
}

bool changesWereLeft(const std::string& folder) {
    return access((folder + "/journal").c_str(), F_OK) == 0 && !changesInForce(folder);
}

} // namespace turboscope
