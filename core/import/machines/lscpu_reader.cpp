#include "import/machines/listing_reader.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// lscpu's summary of labels and values.
class LscpuReader : public ListingReader {
public:
    explicit LscpuReader(Listing& into) : ListingReader("lscpu", into) {}

    bool take(const PastedLine& line) override {
        const bool adjacent = inReport_ && line.number == lastLine_ + 1;
        std::string_view value = line.text;
        bool taken = false;
        if (!contains(value, ":")) {
            // In a terminal, lscpu itself wraps the flags.
            taken = adjacent && !openLabel_.empty() && takeField(std::string(openLabel_), value);
        } else {
            endFlags();
            openLabel_.clear();
            const std::string label(trim(takeUntil(value, ':')));
            taken = takeField(label, trim(value)) || (adjacent && label.size() < longestLabel && label[0] >= 'A' &&
                                                      label[0] <= 'Z' && !label.starts_with("CPUID"));
        }
        lastLine_ = taken ? line.number : lastLine_;
        inReport_ = inReport_ || taken;
        return taken;
    }

    void startOutput(const PastedCommand& next) override {
        endFlags();
        inReport_ = next.program() == "lscpu";
    }

private:
    bool takeField(const std::string& label, std::string_view value) {
        static const std::map<std::string, std::string> cpuinfoFields{
            {"Vendor ID", "vendor_id"}, {"Model name", "model name"}, {"CPU family", "cpu family"}, {"Model", "model"}};
        const auto field = cpuinfoFields.find(label);
        const bool isOurs = (field != cpuinfoFields.end() && (inReport_ || label != "Model")) ||
                            label == "On-line CPU(s) list" || label == "Frequency boost" || label == "CPU max MHz" ||
                            label == "Hypervisor vendor" || (label == "Flags" && inReport_);
        if (label == "CPU MHz") {
            listing.addClockReading({.mhz = parseLocalNumber(value)});
            return true;
        }
        if (!isOurs) {
            return label == "Architecture" || label == "CPU(s)" || label == "CPU min MHz";
        }
        openLabel_ = value.empty() || label == "Flags" ? label : "";
        if (value.empty()) {
            return true;
        }
        if (field != cpuinfoFields.end()) {
            listing.describeCpu(field->second, value);
        } else if (label == "Flags") {
            flags_.append(" ").append(join(wordList(value), " "));
        } else if (label == "On-line CPU(s) list") {
            listing.setFile(cpuFolder + "/online", value);
        } else if (label == "Frequency boost") {
            const std::string_view unlessEnabled = value == "disabled" ? "0" : value;
            listing.setFile(cpuFolder + "/cpufreq/boost", value == "enabled" ? "1" : unlessEnabled);
        } else if (const double mhz = parseLocalNumber(value); label == "CPU max MHz") {
            listing.remarks.topMhz = mhz >= 10 && mhz < 2e4 ? mhz : missing;
        } else {
            listing.remarks.virtualMachine = true;
        }
        return true;
    }

    /// People shorten the flags, and a lost one would read as a CPU without turbo. So they count only if they have
    /// the flag for turbo, or its two neighbours side by side.
    void endFlags() {
        const std::string flags = std::exchange(flags_, {}) + ' ';
        if (contains(flags, " ida ") || contains(flags, " cpb ") || contains(flags, " dtherm arat ") ||
            contains(flags, " hypervisor ")) {
            listing.describeCpu("flags", flags);
        }
    }

    static constexpr std::size_t longestLabel = 48;

    bool inReport_ = false;
    std::size_t lastLine_ = 0;
    std::string openLabel_; ///< Its value may go on in the next line.
    std::string flags_;
};

/// lscpu -e: a row for each CPU, with its core and its range of clocks.
class LscpuTableReader : public ListingReader {
public:
    explicit LscpuTableReader(Listing& into) : ListingReader("lscpu", into) {}

    bool take(const PastedLine& line) override {
        if (line.text.starts_with("CPU ") && (contains(line.text, " SOCKET") || contains(line.text, " MAXMHZ"))) {
            columns_ = wordList(line.text);
            return true;
        }
        std::string_view rest = line.text;
        const auto cpu = columns_.empty() ? std::nullopt : parseUnsigned(takeWord(rest));
        if (!cpu || *cpu >= maxCpus) {
            columns_.clear();
            return false;
        }
        const auto cells = words(line.text);
        if (cells.size() != columns_.size()) {
            listing.warn("the row does not fit lscpu's columns; it is left out");
            return true;
        }
        const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, *cpu);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::string& column = columns_[i];
            const double figure = parseLocalNumber(cells[i]);
            if (known(figure) && (column == "CORE" || column == "SOCKET")) {
                listing.setFile(folder + (column == "CORE" ? "topology/core_id" : "topology/physical_package_id"),
                                cells[i]);
            } else if (figure >= 10 && figure < 2e4 && (column == "MAXMHZ" || column == "MINMHZ")) {
                listing.setRoundedClock(
                    folder + (column == "MAXMHZ" ? "cpufreq/cpuinfo_max_freq" : "cpufreq/cpuinfo_min_freq"),
                    1000 * figure);
                listing.remarks.topTool = "lscpu";
            }
        }
        return true;
    }

    void startOutput(const PastedCommand& /*next*/) override { columns_.clear(); }

private:
    Strings columns_;
};

} // namespace

std::unique_ptr<ListingReader> makeLscpuReader(Listing& listing) {
    return std::make_unique<LscpuReader>(listing);
}

std::unique_ptr<ListingReader> makeLscpuTableReader(Listing& listing) {
    return std::make_unique<LscpuTableReader>(listing);
}

} // namespace turboscope
