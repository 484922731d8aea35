#include "helper/journal.h"

#include "base/error.h"
#include "helper/message.h"
#include "os/native/native_reader.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <fstream>

namespace turboscope {
namespace {

const Record journalStart{"turboscope-journal", "2"};
const Record journalEnd{"end"};

void storeFile(const std::string& path, std::string_view text, mode_t mode) {
    const std::string draft = path + ".new";
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode));
    if (const int code = file ? writeAndRename(file.get(), text, draft, path) : errno; code != 0) {
        throw Error("cannot write the journal {}: {}", path, errnoText(code));
    }
}

Message recordsOf(const std::vector<JournalEntry>& entries) {
    Message records{journalStart};
    for (const JournalEntry& entry : entries) {
        records.push_back(recordOf("change", entry.id, entry.knob, entry.stuck));
        for (const auto& [node, value, found, restore, restoreIfThermal, seen, device] : entry.nodes) {
            records.push_back({"node", node, optionalWord(value), found, restore, optionalWord(restoreIfThermal),
                               optionalWord(seen)});
            if (!device.empty()) {
                records.push_back({"device", device});
            }
        }
    }
    records.push_back(journalEnd);
    return records;
}

std::vector<JournalEntry> entriesOf(const Message& records) {
    if (records.front() != journalStart || records.back() != journalEnd) {
        throw UsageError("it does not start and end as this release's do");
    }
    std::vector<JournalEntry> entries;
    for (const Record& record : std::span(records).subspan(1, records.size() - 2)) {
        if (record[0] == "node" && !entries.empty()) {
            expectWords(record, 7);
            entries.back().nodes.push_back({record[1],
                                            optionalText(record[2]),
                                            record[3],
                                            record[4],
                                            optionalText(record[5]),
                                            optionalText(record[6]),
                                            {}});
        } else if (record[0] == "device" && !entries.empty() && !entries.back().nodes.empty()) {
            expectWords(record, 2);
            entries.back().nodes.back().device = record[1];
        } else {
            expectWords(record, 4);
            entries.push_back({numberBelow(UINT32_MAX, record[1]), record[2], record[3] == "true", {}});
        }
    }
    return entries;
}

} // namespace

std::string systemJournalFolder() {
    return native::platform() == Platform::Linux ? "/run/turboscope" : "/var/run/turboscope";
}

bool FileJournal::lock() {
    if (lock_) {
        return true;
    }
    mkdir(folder_.c_str(), 0755);
    struct stat status {};
    if (lstat(folder_.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & 0022U) != 0) {
        throw Error("the journal's folder {} is absent, or others can write to it", folder_);
    }
    Descriptor file(open((folder_ + "/lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!file) {
        throw Error("cannot lock the journal in {}: {}", folder_, errnoText(errno));
    }
    // A helper whose front end has just died may still be putting things back.
    for (int tries = 0; tries < 20; ++tries, usleep(50000)) {
        if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) {
            lock_ = std::move(file);
            return true;
        }
    }
    return false;
}

void FileJournal::unlock() {
    inForceMarker_.reset();
    lock_.reset();
}

std::vector<JournalEntry> FileJournal::load() {
    const std::string path = folder_ + "/journal";
    if (struct stat status{}; lstat(path.c_str(), &status) != 0 && errno == ENOENT) {
        return {};
    }
    std::string line;
    std::getline(std::ifstream(path), line);
    try {
        return entriesOf(decodeMessage(line));
    } catch (const UsageError& failure) {
        throw Error("settings may still be changed, but the journal {} is damaged or another release's ({}): run "
                    "turboscope-cli restore of that release, or reboot, which clears the journal and the settings",
                    path, failure.what());
    }
}

void FileJournal::save(const std::vector<JournalEntry>& entries) {
    if (entries.empty()) {
        unlink((folder_ + "/journal").c_str());
        unlink((folder_ + "/in-force").c_str());
        inForceMarker_.reset();
        return;
    }
    if (!inForceMarker_) { // A new file, on which nobody else can hold a lock yet.
        const std::string path = folder_ + "/in-force";
        unlink(path.c_str());
        inForceMarker_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
        flock(inForceMarker_.get(), LOCK_EX | LOCK_NB);
    }
    storeFile(folder_ + "/journal", encodeMessage(recordsOf(entries)) + '\n', 0600);
}

} // namespace turboscope
