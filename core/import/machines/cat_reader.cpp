#include "import/machines/listing_reader.h"
#include "import/machines/sysfs_names.h"

#include <fmt/format.h>

// Values without names, which belong to the cat above them.
namespace turboscope {
namespace {

/// "a{b,c}" is "ab" and "ac". Only the first braces are expanded.
Strings expandBraces(const std::string& word) {
    const auto open = word.find('{');
    const auto close = word.find('}', open);
    if (close == std::string::npos) {
        return {word};
    }
    Strings expanded;
    for (const std::string_view choice : words(std::string_view(word).substr(open + 1, close - open - 1), ",")) {
        expanded.push_back(word.substr(0, open).append(choice) + word.substr(close + 1));
    }
    return expanded;
}

/// The files whose values the command prints without their names. grep names them if it is given several.
Strings filesPrintedBare(Strings command) {
    std::erase_if(command, [](const std::string& word) {
        return word == "sudo" || word.starts_with('-') || contains(word, ">");
    });
    if (command.size() < 2) {
        return {};
    }
    if (command[0] == "grep") {
        const bool oneFile = command.size() <= 3 && (command.size() == 2 || command[1] == ".") &&
                             command.back().find_first_of("*?{[") == std::string::npos;
        return oneFile ? Strings{command.back()} : Strings();
    }
    Strings paths;
    for (std::size_t i = 1; i < command.size() && command[0] == "cat"; ++i) {
        append(paths, expandBraces(command[i]));
    }
    return paths;
}

class CatReader : public ListingReader {
public:
    explicit CatReader(Listing& into) : ListingReader("sysfs files", into) {}

    bool take(const PastedLine& line) override {
        if (paths_.empty()) {
            return false;
        }
        const std::string path = placeOf(paths_[std::min(values_.size(), paths_.size() - 1)], 0);
        const bool fits = !hasCheckedValues(path)
                              ? !contains(line.text, ":") && !contains(line.text, ". ")
                              : checkedValue(path, line.text) == line.text && !contains(line.text, ":");
        if (!fits || (!values_.empty() && line.number != lastLine_ + 1) || values_.size() == maxCpus) {
            flush();
            return false;
        }
        values_.push_back(line.text);
        lastLine_ = line.number;
        return true;
    }

    void startOutput(const PastedCommand& next) override {
        flush();
        folder_ = folderAfter(next, folder_);
        const std::string typed = join(next.words, " ");
        filtered_ = contains(typed, "|");
        for (const std::string_view command :
             words(std::string_view(typed).substr(0, typed.find_first_of("|#")), ";&")) {
            append(paths_, filesPrintedBare(wordList(command)));
        }
        const auto matters = [&](const std::string& path) {
            const std::string place = placeOf(path, 0);
            return place.starts_with("/sys/") || (contains(path, "*") && (folder_ + path).starts_with("/sys/"));
        };
        if (!std::ranges::all_of(paths_, matters)) {
            paths_.clear();
        }
    }

private:
    /// The file, with `number` for the star in "cpu*", "policy*" or "state*". Empty if it is not known.
    [[nodiscard]] std::string placeOf(std::string path, std::size_t number) const {
        for (const char* glob : {"[0-9]*/", "*/", "?/"}) {
            path = replaceAll(std::move(path), glob, std::to_string(number) + '/');
        }
        const auto place = path.find_first_of("*?[{$") == std::string::npos ? locateFile(folder_, path) : std::nullopt;
        if (!place) {
            return "";
        }
        return place->cpuUnnamed ? fmt::format("{}/cpu0/{}", cpuFolder, place->path) : place->path;
    }

    void flush() {
        const Strings paths = std::exchange(paths_, {});
        const Strings values = std::exchange(values_, {});
        if (values.empty()) {
            return;
        }
        const std::string all = join(paths, " ");
        const auto globs = std::ranges::count(all, '*') + std::ranges::count(all, '?');
        const bool alike = std::ranges::count(values, values.front()) == std::ssize(values);
        // From cpu10 on, the order in which a shell lists the folders depends on its locale.
        const bool numbered = paths.size() == 1 && globs == 1 && (alike || (values.size() <= 10 && !filtered_));
        const bool named = globs == 0 && values.size() == paths.size();
        const bool placed =
            std::ranges::none_of(paths, [&](const std::string& path) { return placeOf(path, 0).empty(); });
        if (!placed || !(numbered || named)) {
            listing.warn("the values of the cat above cannot be matched with its files, and are left out; grep . "
                         "prints each with its name");
            return;
        }
        for (std::size_t i = 0; i < values.size(); ++i) {
            listing.setFile(placeOf(paths[named ? i : 0], i), values[i]);
        }
    }

    std::string folder_;
    Strings paths_;
    bool filtered_ = false;
    Strings values_;
    std::size_t lastLine_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makeCatReader(Listing& listing) {
    return std::make_unique<CatReader>(listing);
}

} // namespace turboscope
