#include "helper/settings_writer.h"

#include "base/error.h"

#include <map>

namespace turboscope {

std::optional<std::vector<UndoReport>> JournallingWriter::acquire() {
    if (!acquired_) {
        if (!journal_.lock()) {
            return std::nullopt;
        }
        try {
            entries_ = journal_.load();
        } catch (const Error&) {
            journal_.unlock();
            throw;
        }
        acquired_ = true;
    }
    return undoAll();
}

std::vector<UndoReport> JournallingWriter::release() {
    std::vector<UndoReport> reports = undoAll();
    entries_.clear();
    acquired_ = false;
    journal_.unlock();
    return reports;
}

SavedNode JournallingWriter::checkAndRead(const NodeRequest& request) {
    const NodeRule* rule = findRule(kernel_.platform(), request.node);
    if (rule == nullptr) {
        throw UsageError("the helper may not write {}", request.node);
    }
    const auto found = kernel_.read(request.node);
    if (!found) {
        throw Error("{} cannot be read", request.node);
    }
    if (request.value && !allowsValue(kernel_, *rule, request.node, *found, *request.value)) {
        throw UsageError("the helper may not write '{}' to {}", *request.value, request.node);
    }
    SavedNode saved{.node = request.node, .found = *found, .device = deviceBehind(kernel_, *rule, request.node)};
    saved.restore = restoringValue(kernel_, *rule, request.node, *found);
    if (rule->restore == Restore::Cap && request.mayBeCapped) {
        saved.restoreIfThermal = noCapKhz;
    } else if (rule->restore == Restore::Cap) {
        saved.restore = noCapKhz;
    }
    return saved;
}

std::optional<RefusedWrite> JournallingWriter::write(std::uint32_t id, const std::string& knob,
                                                     const std::vector<NodeRequest>& requests) {
    if (!acquired_) {
        throw UsageError("the journal has not been acquired");
    }
    std::vector<SavedNode> fresh(requests.size());
    std::transform(requests.begin(), requests.end(), fresh.begin(), [this](auto& each) { return checkAndRead(each); });

    const auto entry = findEntry(id);
    std::vector<SavedNode>& nodes =
        entry != entries_.end() ? entry->nodes : entries_.emplace_back(JournalEntry{id, knob, false, {}}).nodes;
    std::map<std::string, std::size_t> places;
    for (const SavedNode& saved : nodes) {
        places.emplace(saved.node, places.size());
    }
    // A node that the change has saved before keeps what was found then.
    for (SavedNode& saved : fresh) {
        if (places.emplace(saved.node, nodes.size()).second) {
            nodes.push_back(std::move(saved));
        }
    }
    journal_.save(entries_);
    classifyLimits(kernel_, nodes);
    for (const NodeRequest& request : requests) {
        if (request.value) {
            nodes[places.at(request.node)].value = request.value;
        }
    }
    journal_.save(entries_);

    for (const NodeRequest& request : requests) {
        if (const int code = request.value ? writeListedNode(kernel_, request.node, *request.value) : 0; code != 0) {
            return RefusedWrite{request.node, code};
        }
    }
    for (const SavedNode& saved : nodes) {
        // It was cleared above, and some drivers drop it as turbo is switched.
        if (isKeptCap(kernel_, saved)) {
            writeListedNode(kernel_, saved.node, saved.restore);
        }
    }
    return std::nullopt;
}

void JournallingWriter::settle(std::uint32_t id) {
    if (const auto entry = findEntry(id); entry != entries_.end()) {
        for (SavedNode& saved : entry->nodes) {
            saved.seen = kernel_.read(saved.node);
        }
        journal_.save(entries_);
    }
}

UndoReport JournallingWriter::undo(std::uint32_t id) {
    const auto entry = findEntry(id);
    return entry != entries_.end() ? undoEntry(entry) : UndoReport();
}

std::set<std::uint32_t> JournallingWriter::journalled() {
    std::set<std::uint32_t> ids;
    for (const JournalEntry& entry : entries_) {
        ids.insert(entry.id);
    }
    return ids;
}

std::vector<JournalEntry>::iterator JournallingWriter::findEntry(std::uint32_t id) {
    return std::find_if(entries_.begin(), entries_.end(), [&](const JournalEntry& entry) { return entry.id == id; });
}

/// A later change that found this one's value in a node would bring it back for good.
void JournallingWriter::handOverToLaterChanges(std::vector<JournalEntry>::iterator entry) {
    std::map<std::string_view, const SavedNode*> written;
    for (const SavedNode& saved : entry->nodes) {
        if (saved.value) {
            written.emplace(saved.node, &saved);
        }
    }
    for (JournalEntry& later : std::span(entry + 1, entries_.end())) {
        for (SavedNode& theirs : later.nodes) {
            const auto ours = written.find(theirs.node);
            if (ours != written.end() && theirs.device == ours->second->device &&
                theirs.found == ours->second->seen.value_or(theirs.found)) {
                theirs.found = ours->second->found;
                theirs.restore = ours->second->restore;
            }
        }
    }
}

/// Nodes that cannot be restored stay in the journal, for another try.
UndoReport JournallingWriter::undoEntry(std::vector<JournalEntry>::iterator entry) {
    handOverToLaterChanges(entry);
    const std::vector<SavedNode> settled = entry->nodes;
    UndoReport report{entry->knob, entry->stuck, dropOverwritten(kernel_, entry->nodes), {}};
    saveIgnoringErrors();
    classifyLimits(kernel_, entry->nodes);
    saveIgnoringErrors();
    entry->nodes = restoreNodes(kernel_, entry->nodes);
    entry->stuck = true;
    for (SavedNode& saved : entry->nodes) {
        // What someone sets before the next try is to stay. The files of an offline CPU cannot be read.
        const auto earlier = std::find_if(settled.begin(), settled.end(),
                                          [&](const SavedNode& each) { return each.node == saved.node; });
        saved.seen = kernel_.read(saved.node);
        saved.seen = saved.seen || earlier == settled.end() ? saved.seen : earlier->seen;
        report.stuck.emplace(report.stuck.begin(), saved.node, saved.restore);
    }
    if (entry->nodes.empty()) {
        entries_.erase(entry);
    }
    saveIgnoringErrors();
    return report;
}

std::vector<UndoReport> JournallingWriter::undoAll() {
    std::vector<UndoReport> reports;
    for (auto left = std::ssize(entries_); left > 0; --left) {
        reports.push_back(undoEntry(entries_.begin() + left - 1));
    }
    return reports;
}

void JournallingWriter::saveIgnoringErrors() {
    try {
        journal_.save(entries_);
    } catch (const Error&) {
        return; // Settings must be restored even on a full disk.
    }
}

} // namespace turboscope
