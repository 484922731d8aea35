#pragma once

#include "base/descriptor.h"
#include "helper/saved_nodes.h"

namespace turboscope {

struct JournalEntry {
    std::uint32_t id = 0;
    std::string knob;   ///< Only for telling the user.
    bool stuck = false; ///< An undo has failed, so that it is left over although no helper was killed.
    std::vector<SavedNode> nodes;

    bool operator==(const JournalEntry&) const = default;
};

/// Stores the settings as they were found, so that they can be restored even if the helper is killed. This base class
/// keeps them in memory, for a simulated machine.
class Journal {
public:
    virtual ~Journal() = default;
    /// False while another program has changes in force.
    virtual bool lock() { return true; }
    virtual void unlock() {}
    /// Throws an Error for a journal that is there, but cannot be read whole.
    virtual std::vector<JournalEntry> load() { return entries_; }
    virtual void save(const std::vector<JournalEntry>& entries) { entries_ = entries; }

private:
    std::vector<JournalEntry> entries_;
};

/// In a folder that only root can write and that a reboot clears, as it does the settings.
std::string systemJournalFolder();

class FileJournal : public Journal {
public:
    explicit FileJournal(std::string folder) : folder_(std::move(folder)) {}
    bool lock() override;
    void unlock() override;
    std::vector<JournalEntry> load() override;
    void save(const std::vector<JournalEntry>& entries) override;

private:
    std::string folder_;
    Descriptor lock_;
    Descriptor inForceMarker_; ///< Locked while changes are in force, for other programs to test.
};

} // namespace turboscope
