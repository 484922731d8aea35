#include "export/metrics_file.h"

#include "base/error.h"
#include "base/text.h"
#include "files/input_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

namespace turboscope {
namespace {

/// Whether replacing the file would lose anything but Turboscope's metrics.
bool holdsForeignData(const std::string& path) {
    if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) {
        return std::filesystem::exists(path, absent);
    }
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        // A power cut may leave zeros, or a last line that stops anywhere.
        line.resize(line.find_last_not_of('\0') + 1);
        const auto begins = [&](std::string_view start) {
            return line.starts_with(start) || (file.eof() && start.starts_with(line));
        };
        if (!begins("turboscope_") && !begins("# HELP turboscope_") && !begins("# TYPE turboscope_")) {
            return true;
        }
    }
    return !file.eof();
}

} // namespace

MetricsFile::MetricsFile(std::string path, IfExists ifForeign) : path_(std::move(path)), draftPath_(path_ + ".tmp") {
    if (!path_.ends_with(".prom")) {
        throw UsageError("{} does not end in .prom, so node_exporter would not read it", quote(path_));
    }
    checkWritable(path_);
    for (const std::string& each : {path_, draftPath_}) {
        checkNotInput(each);
        // A link in the draft's place is removed, and what it leads to stays.
        std::error_code ignored;
        const bool replaced = each == path_ || !std::filesystem::is_symlink(each, ignored);
        if (ifForeign == IfExists::Refuse && replaced && holdsForeignData(each)) {
            throw Error("{} exists already, and holds more than Turboscope's metrics: choose another name, or pass "
                        "--force to replace it",
                        printable(each));
        }
    }
    const Descriptor trial = openDraft();
    unlink(draftPath_.c_str());
}

void MetricsFile::fail(int code) const {
    unlink(draftPath_.c_str());
    throw Error("cannot write {}: {}", printable(path_), errnoText(code));
}

Descriptor MetricsFile::openDraft() const {
    constexpr mode_t readableByAll = 0644;
    // O_EXCL follows no link, which matters to root in a folder that others can write.
    const auto create = [&] {
        return open(draftPath_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, readableByAll);
    };
    Descriptor draft(create());
    if (!draft && errno == EEXIST && unlink(draftPath_.c_str()) == 0) {
        draft = Descriptor(create());
    }
    if (!draft || fchmod(draft.get(), readableByAll) != 0) {
        fail(errno);
    }
    return draft;
}

void MetricsFile::replace(std::string_view text) {
    Descriptor draft = openDraft();
    flock(draft.get(), LOCK_EX | LOCK_NB); // By this, checkWritable() turns a second writer away.
    // ext4 flushes a file without blocks of its own when it replaces another, which would wake the disk every time.
    posix_fallocate(draft.get(), 0, std::ssize(text));
    if (const int code = writeAndRename(draft.get(), text, draftPath_, path_); code != 0) {
        fail(code);
    }
    published_ = std::move(draft);
}

} // namespace turboscope
