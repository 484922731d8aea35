#pragma once

#include "helper/journal.h"

namespace turboscope {

struct NodeRequest {
    std::string node;
    std::optional<std::string> value; ///< Nothing to have it only saved, and put back with the change.
    bool mayBeCapped = false;         ///< For a cap: it reads below the highest clock, so a user may have set it.
};

struct RefusedWrite {
    std::string node;
    int code = 0; ///< An errno.
};

struct UndoReport {
    std::string knob;
    bool wasStuck = false;        ///< An earlier undo had failed.
    bool otherValueStays = false; ///< Something else has written one of its nodes since.
    /// The nodes that could not be restored, with their values, in the order in which to write them.
    std::vector<std::pair<std::string, std::string>> stuck;
};

/// Writes nodes and puts them back: in this process for a simulated machine, else through the helper. The caller
/// numbers its changes, and knows what they mean.
class SettingsWriter {
public:
    virtual ~SettingsWriter() = default;
    /// Takes the journal, and undoes the changes that were left in it, last first. Nothing while another program has
    /// it.
    virtual std::optional<std::vector<UndoReport>> acquire() = 0;
    /// Undoes all that is left, and lets go of the journal. What is stuck stays in it.
    virtual std::vector<UndoReport> release() = 0;

    /// Saves the nodes as part of a change, and writes them in order until the kernel refuses one. Throws a UsageError,
    /// and writes nothing, if any node or value is outside the table.
    virtual std::optional<RefusedWrite> write(std::uint32_t id, const std::string& knob,
                                              const std::vector<NodeRequest>& requests) = 0;
    /// Notes what the change's nodes read now. From then on, any other value is someone else's, and stays.
    virtual void settle(std::uint32_t id) = 0;
    virtual UndoReport undo(std::uint32_t id) = 0;
    /// The numbers of the changes in the journal.
    virtual std::set<std::uint32_t> journalled() = 0;
};

/// Checks each node and value against the table, and journals what it finds before it writes.
class JournallingWriter : public SettingsWriter {
public:
    JournallingWriter(Kernel& kernel, Journal& journal) : kernel_(kernel), journal_(journal) {}

    std::optional<std::vector<UndoReport>> acquire() override;
    std::vector<UndoReport> release() override;
    std::optional<RefusedWrite> write(std::uint32_t id, const std::string& knob,
                                      const std::vector<NodeRequest>& requests) override;
    void settle(std::uint32_t id) override;
    UndoReport undo(std::uint32_t id) override;
    std::set<std::uint32_t> journalled() override;

private:
    SavedNode checkAndRead(const NodeRequest& request);
    std::vector<JournalEntry>::iterator findEntry(std::uint32_t id);
    void handOverToLaterChanges(std::vector<JournalEntry>::iterator entry);
    UndoReport undoEntry(std::vector<JournalEntry>::iterator entry);
    std::vector<UndoReport> undoAll();
    void saveIgnoringErrors();

    Kernel& kernel_;
    Journal& journal_;
    bool acquired_ = false;
    std::vector<JournalEntry> entries_;
};

} // namespace turboscope
