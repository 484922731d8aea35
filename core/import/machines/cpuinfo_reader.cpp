#include "import/machines/listing_reader.h"

// /proc/cpuinfo as cat prints it, or only its "cpu MHz" lines.
namespace turboscope {
namespace {

class CpuinfoReader : public ListingReader {
public:
    explicit CpuinfoReader(Listing& into) : ListingReader("/proc/cpuinfo", into) {}

    bool take(const PastedLine& line) override {
        std::string_view value = line.text;
        const bool inRecord = cpu_ >= 0 && line.number == lastLine_ + 1;
        // grep -n puts the line's number first.
        value.remove_prefix(std::min(value.find_first_not_of("0123456789:"), value.size()));
        if (!contains(value, ":")) {
            return false;
        }
        const std::string label(trim(takeUntil(value, ':')));
        value = trim(value);
        if (const auto cpu = label == "processor" ? parseUnsigned(value) : std::nullopt; cpu && *cpu < maxCpus) {
            cpu_ = static_cast<int>(*cpu);
        } else if (label == "cpu MHz") {
            takeClocks(value, inRecord ? cpu_ : -1);
        } else if (label == "model name" || label == "vendor_id" ||
                   (inRecord && (label == "cpu family" || label == "model"))) {
            // The cores of one Arm machine have different names.
            if (!value.empty() && described_.insert(label).second) {
                listing.describeCpu(label, value);
            }
        } else if (!inRecord || !isLabelOfRecord(label)) {
            return false;
        }
        if (label == "flags" && contains(words(value), "hypervisor")) {
            listing.remarks.virtualMachine = true;
        }
        cpu_ = inRecord || label == "processor" ? cpu_ : -1;
        lastLine_ = line.number;
        return true;
    }

    void startOutput(const PastedCommand& /*next*/) override {
        cpu_ = -1;
        described_.clear();
    }

private:
    static bool isLabelOfRecord(const std::string& label) {
        constexpr std::size_t longestLabel = 20;
        return label.size() < longestLabel && !contains(label, "/") && !contains(label, ".");
    }

    /// Outside a block of code, a forum runs the lines together.
    void takeClocks(std::string_view text, int cpu) {
        do {
            listing.addClockReading({.cpu = cpu, .mhz = parseLocalNumber(takeWord(text))});
            cpu = -1;
        } while (trim(takeUntil(text, ':')) == "cpu MHz");
    }

    int cpu_ = -1;
    std::size_t lastLine_ = 0;
    std::set<std::string> described_;
};

} // namespace

std::unique_ptr<ListingReader> makeCpuinfoReader(Listing& listing) {
    return std::make_unique<CpuinfoReader>(listing);
}

} // namespace turboscope
