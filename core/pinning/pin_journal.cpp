#include "pinning/pin_journal.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace turboscope {
namespace {

/// Not under TMPDIR or XDG_RUNTIME_DIR: those differ between a user's shells, and each must find the others' pins.
std::string pinFolder() {
    const char* chosen = std::getenv("TURBOSCOPE_PINS");
    std::error_code ignored;
    return chosen != nullptr && *chosen != '\0' ? std::filesystem::absolute(chosen, ignored).string()
                                                : fmt::format("/tmp/turboscope-pins-{}", geteuid());
}

/// Whoever can write a journal can have this user's programs moved.
bool isPrivateFolder(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

} // namespace

std::optional<PinJournal> PinJournal::take(ProgramId program) {
    const std::string folder = pinFolder();
    const int code = mkdir(folder.c_str(), 0700) == 0 ? 0 : errno;
    if (!isPrivateFolder(folder)) {
        throw Error("cannot keep the masks for the undo in {}: {}. Set TURBOSCOPE_PINS to another folder",
                    quote(folder), code == EEXIST ? "it is not a folder that only you can write" : errnoText(code));
    }
    return take(fmt::format("{}/{}-{}.json", folder, program.pid, program.start));
}

std::optional<PinJournal> PinJournal::take(const std::string& path) {
    for (;;) {
        Descriptor lock(open((path + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
        struct stat status {};
        if (!lock || flock(lock.get(), LOCK_EX | LOCK_NB) != 0 || fstat(lock.get(), &status) != 0) {
            if (errno == EWOULDBLOCK) {
                return std::nullopt;
            }
            throw Error("cannot lock {}: {}", quote(path), errnoText(errno));
        }
        if (status.st_nlink > 0) { // Else its last holder removed it just now.
            return PinJournal(path, std::move(lock));
        }
    }
}

Strings PinJournal::list() {
    Strings paths;
    if (const std::string folder = pinFolder(); isPrivateFolder(folder)) {
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
            // The folder may be one that the user chose, and has other files in.
            if (std::string path = entry.path(); path.ends_with(".json.lock")) {
                path.resize(path.rfind('.'));
                paths.push_back(std::move(path));
            }
        }
    }
    return paths;
}

std::optional<PinRecord> PinJournal::read(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return parsePinRecord(text.str());
}

void PinJournal::save(const PinRecord& record) const {
    const std::string draft = path_ + ".new";
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600));
    if (const int code = file ? writeAndRename(file.get(), toLine(pinRecordToJson(record)), draft, path_) : errno;
        code != 0) {
        throw Error("cannot keep the masks for the undo in {}: {}", quote(path_), errnoText(code));
    }
}

void PinJournal::remove() {
    if (lock_) {
        for (const char* suffix : {"", ".new", ".lock"}) {
            unlink((path_ + suffix).c_str());
        }
        lock_.reset();
    }
}

} // namespace turboscope
