#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// FreeBSD's sysctl: "name: value", "name=value" after -e, "name: old -> new" after a write, and a bare value after -n.
namespace turboscope {
namespace {

bool isSysctlName(std::string_view name) {
    const std::string_view root = name.substr(0, name.find('.'));
    return root.size() < name.size() && name.find_first_of(" \t/") == std::string_view::npos &&
           contains(words("dev hw kern machdep security"), root);
}

bool isListOfLevels(std::string_view name) {
    return name.ends_with(".freq_levels") || name.ends_with(".cx_supported") || name.ends_with(".cx_method");
}

/// Also keeps out the descriptions that -d prints.
bool sysctlCanHold(std::string_view name, std::string_view value) {
    const auto items = words(value);
    if (isListOfLevels(name)) {
        return std::ranges::all_of(items, [](std::string_view item) { return contains(item, "/"); });
    }
    if (name.ends_with(".cx_lowest")) {
        return items.size() == 1 && lowerCase(value).starts_with('c') &&
               (parseUnsigned(value.substr(1)) || lowerCase(value) == "cmax");
    }
    if (name == "machdep.idle") {
        return items.size() == 1;
    }
    const bool number = name.ends_with(".freq") || name.ends_with(".epp") || name == "hw.ncpu";
    return !number || parseUnsigned(value).has_value();
}

class SysctlReader : public ListingReader {
public:
    explicit SysctlReader(Listing& into) : ListingReader("FreeBSD's sysctls", into) {}

    bool take(const PastedLine& line) override {
        const std::string_view text = line.text;
        const auto end = text.find_first_of(":=");
        const bool named = end != std::string_view::npos && isSysctlName(trim(text.substr(0, end)));
        if (!named && continues(line)) {
            value_.append(value_.starts_with("<groups>") ? "\n" : " ").append(text);
        } else if (named) {
            flush();
            name_ = trim(text.substr(0, end));
            value_ = trim(text.substr(end + 1));
        } else {
            flush();
            return text.starts_with("sysctl: ");
        }
        lastLine_ = line.number;
        return true;
    }

    void startOutput(const PastedCommand& next) override {
        flush();
        if (next.program() == "sysctl" && next.words.size() == 3 && next.words[1] == "-n" &&
            isSysctlName(next.words[2])) {
            name_ = next.words[2];
            lastLine_ = 0;
        }
    }

private:
    /// Whether the line is more of the value before it.
    [[nodiscard]] bool continues(const PastedLine& line) const {
        if (name_.empty() || (lastLine_ != 0 && line.number != lastLine_ + 1)) {
            return false;
        }
        if (value_.starts_with("<groups>")) {
            return !value_.ends_with("</groups>");
        }
        return (isListOfLevels(name_) && sysctlCanHold(name_, line.text) && !line.text.starts_with('/')) ||
               value_.empty() || value_.ends_with("->") || line.text.starts_with("->");
    }

    void flush() {
        const std::string node = std::exchange(name_, {});
        const std::string printed = std::exchange(value_, {});
        const auto arrow = printed.rfind("->");
        const bool written = arrow != std::string::npos && !printed.starts_with('<');
        std::string_view value = trim(std::string_view(printed).substr(written ? arrow + 2 : 0));
        if (value.size() > 1 && value.starts_with('"') && value.ends_with('"')) {
            value = value.substr(1, value.size() - 2);
        }
        if (node.empty()) {
            return;
        }
        if (!sysctlCanHold(node, value) || (value.starts_with("<groups>") && !value.ends_with("</groups>"))) {
            listing.warn(fmt::format("{} is no whole value of {}; it is left out", quote(value), quote(node)));
            return;
        }
        listing.set(node, std::string(value));
        shareIdleLimit(node, value, written);
    }

    /// A write to the limit of all CPUs sets each CPU's own. Otherwise it only stands in where that is not listed.
    void shareIdleLimit(const std::string& node, std::string_view value, bool written) {
        if (node == "hw.acpi.cpu.cx_lowest") {
            lowestOfAll_ = value;
            for (const std::string& own : ownLimits_) {
                if (written || !listing.nodes().contains(own)) {
                    listing.set(own, lowestOfAll_);
                }
            }
        } else if (node.starts_with("dev.cpu.") && node.ends_with(".cx_supported") && ownLimits_.size() < maxCpus) {
            const std::string own = node.substr(0, node.rfind('.')) + ".cx_lowest";
            ownLimits_.insert(own);
            if (!lowestOfAll_.empty() && !listing.nodes().contains(own)) {
                listing.set(own, lowestOfAll_);
            }
        }
    }

    std::string name_;
    std::string value_;
    std::size_t lastLine_ = 0;
    std::string lowestOfAll_;
    std::set<std::string> ownLimits_; ///< The names of the CPUs' own limits.
};

} // namespace

std::unique_ptr<ListingReader> makeSysctlReader(Listing& listing) {
    return std::make_unique<SysctlReader>(listing);
}

} // namespace turboscope
