#pragma once

#include "base/descriptor.h"
#include "pinning/pin_record.h"

namespace turboscope {

/// The record of one pin, in a file, and the lock that shows that a Turboscope or its guard still looks after it.
class PinJournal {
public:
    /// Nothing if another process holds it. Throws an Error if there is no safe place for it.
    static std::optional<PinJournal> take(ProgramId program);
    static std::optional<PinJournal> take(const std::string& path);
    /// The paths of this user's journals, held or not.
    static Strings list();
    /// Nothing if it is absent or damaged.
    static std::optional<PinRecord> read(const std::string& path);

    /// For a guard, which inherits the lock.
    PinJournal(std::string path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] int lock() const { return lock_.get(); }
    /// All or nothing. Throws an Error.
    void save(const PinRecord& record) const;
    void remove();

private:
    std::string path_;
    Descriptor lock_;
};

} // namespace turboscope
