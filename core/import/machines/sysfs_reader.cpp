#include "import/machines/listing_reader.h"
#include "import/machines/sysfs_names.h"

#include <fmt/format.h>

// Linux's files with their names beside them, as grep, head and shell loops print them.
namespace turboscope {
namespace {

/// A path ends at the first colon or blank, but for the colons in a device's name, as in "intel-rapl:0:1/".
std::size_t endOfPath(std::string_view line) {
    for (auto stop = line.find_first_of(": \t="); stop != std::string_view::npos;) {
        const auto end = line.find_first_not_of("0123456789:", stop);
        const std::string_view folder = line.substr(line.rfind('/', stop) + 1);
        const bool inDevice = folder.starts_with("intel-rapl") || folder.starts_with("AMDI0101") ||
                              folder.starts_with("ucsi-source-psy-");
        if (!inDevice || end == std::string_view::npos || line[end] != '/') {
            return stop;
        }
        stop = line.find_first_of(": \t=", end);
    }
    return line.size();
}

class SysfsReader : public ListingReader {
public:
    explicit SysfsReader(Listing& into) : ListingReader("sysfs files", into) {}

    bool take(const PastedLine& line) override {
        const bool adjacent = line.number == lastLine_ + 1;
        const std::string open = std::exchange(openPath_, {});
        bool taken = false;
        if (adjacent && !open.empty()) {
            // A name without its value: the value follows, or the terminal has wrapped the name.
            const auto place = locateFile(folder_, open);
            const bool isValue = place && hasCheckedValues(place->path) && checkedValue(place->path, line.text);
            taken = isValue ? takeFileLine(open + ':' + line.text)
                            : !line.text.starts_with('/') && takeFileLine(open + line.text);
        } else if (adjacent && continuesLastValue(line.text)) {
            taken = true;
        }
        taken = taken || takeFileLine(line.text);
        lastLine_ = taken ? line.number : lastLine_;
        return taken;
    }

    void startOutput(const PastedCommand& next) override {
        flushUnnamed();
        openPath_.clear();
        last_.reset();
        folder_ = folderAfter(next, folder_);
        const auto target = next.writesLastWord() ? locateFile(folder_, next.words.back()) : std::nullopt;
        if (target && listing.nodes().contains(target->path)) {
            listing.warn("this command writes a file that was listed above it; only what is listed counts");
        }
    }

private:
    bool takeFileLine(std::string_view text) {
        const bool titled = text.starts_with("==> ") && text.ends_with(" <==") && text.size() > 8;
        text = titled ? text.substr(4, text.size() - 8) : text;
        const std::size_t length = endOfPath(text);
        const std::string_view path = text.substr(0, length);
        std::string_view value = trim(text.substr(length));
        if (path == "grep" || path == "cat") {
            return value.starts_with(':'); // Their complaints.
        }
        const bool marked = value.starts_with(':') || value.starts_with('=');
        value.remove_prefix(marked ? 1 : 0);
        const auto place = locateFile(folder_, path);
        const bool absolute = path.starts_with('/') && !path.starts_with("/*"); // A comment in a page's style sheet.
        if (trim(value).empty() && (place || path.starts_with("/sys/")) && (!marked || hasCheckedValues(path)) &&
            !(marked && checkedValue(path, ""))) {
            openPath_ = path;
            last_.reset();
            return true;
        }
        // A sentence may start with a file's name, so without the usual colon the value must be beyond doubt.
        const bool usual = marked && (absolute || contains(path, "_") || contains(path, "/"));
        if (!place || !(usual || (hasCheckedValues(place->path) && checkedValue(place->path, value) == trim(value)))) {
            return false;
        }
        if (text.starts_with("/dev/cpu_dma_latency: ") || text.starts_with("current_driver: ")) {
            return false; // Lines of turbostat's banner.
        }
        store(*place, value);
        return true;
    }

    /// The rest of a value that was wrapped.
    bool continuesLastValue(std::string_view text) {
        if (!last_) {
            return false;
        }
        const auto [place, value] = *last_;
        if (text.find_first_not_of("0123456789 ") != std::string_view::npos &&
            !contains(words(commonDrivers), std::string(trim(value)).append(text))) {
            return false;
        }
        const bool list = place.path.ends_with("_frequencies") || place.path.ends_with("_cpus");
        listing.warn("the line is taken for the wrapped end of the one before");
        unnamed_.erase(place.path);
        store(place, value + (list ? " " : "") + std::string(text));
        return true;
    }

    void store(SysfsPlace place, std::string_view value) {
        if (!unnamed_.empty() && place.path == cpuFolder + "/cpufreq/boost" &&
            unnamed_.contains("cpufreq/affected_cpus")) {
            place = {"cpufreq/boost", true}; // Among a policy's files, it is the policy's own.
        }
        last_ = {place, std::string(value)};
        if (!place.cpuUnnamed || unnamed_.contains(place.path)) {
            flushUnnamed();
        }
        if (place.cpuUnnamed) {
            unnamed_[place.path] = value;
        } else {
            listing.setFile(place.path, value);
        }
    }

    /// Files that were listed from inside a CPU's folder wait for affected_cpus, which may name the CPU.
    void flushUnnamed() {
        if (unnamed_.empty()) {
            return;
        }
        CpuSet cpus;
        for (const char* list : {"cpufreq/affected_cpus", "cpufreq/related_cpus"}) {
            cpus = cpus.empty() && unnamed_.contains(list) ? tryParseCpuList(unnamed_[list]).value_or(cpus) : cpus;
        }
        if (cpus.empty()) {
            listing.warnOnce("some files do not say which CPU they are of; they are taken for CPU 0's");
        }
        for (const auto& [path, value] : std::exchange(unnamed_, {})) {
            listing.setFile(fmt::format("{}/cpu{}/{}", cpuFolder, cpus.empty() ? 0 : *cpus.begin(), path), value);
        }
    }

    std::string folder_;
    std::string openPath_;
    std::size_t lastLine_ = 0;
    std::optional<std::pair<SysfsPlace, std::string>> last_;
    std::map<std::string, std::string> unnamed_;
};

} // namespace

std::string folderAfter(const PastedCommand& command, const std::string& before) {
    // A prompt may show only the last part of the folder.
    const bool promptKnowsMore = !command.folder.empty() && !before.ends_with('/' + command.folder);
    std::string folder = promptKnowsMore ? command.folder : before;
    if (command.program() == "cd" && command.words.size() > 1) {
        const std::string target = command.words[1].substr(0, command.words[1].find_first_of(";&"));
        folder = target.starts_with('/') ? target : folder + '/' + target;
    }
    constexpr std::size_t longestFolder = 4096;
    return folder.size() > longestFolder ? "" : folder.substr(0, folder.find_last_not_of('/') + 1);
}

std::unique_ptr<ListingReader> makeSysfsReader(Listing& listing) {
    return std::make_unique<SysfsReader>(listing);
}

} // namespace turboscope
