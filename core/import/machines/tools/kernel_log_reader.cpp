#include "base/quantities.h"
#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// Linux's messages about throttling, behind any prefix of dmesg, journalctl or syslog. See
// drivers/thermal/intel/therm_throt.c and drivers/hwmon/raspberrypi-hwmon.c.
namespace turboscope {
namespace {

/// The kernel says "normal" only after it has throttled.
bool isThermalMessage(std::string_view text) {
    constexpr std::array wordings{"emperature above threshold", "emperature is above threshold",
                                  "emperature/speed normal"};
    return std::ranges::any_of(wordings, [&](const char* wording) { return contains(text, wording); });
}

class KernelLogReader : public ListingReader {
public:
    explicit KernelLogReader(Listing& into) : ListingReader("the kernel's log", into) {}

    bool take(const PastedLine& line) override {
        const std::string_view text = line.text;
        if (contains(text, "Under-voltage detected!") || contains(text, "Undervoltage detected!")) {
            listing.addToolEvidence(
                LimitReport{ReportingTool::KernelLog, Limit::Prochot, "under-voltage", LimitState::ReachedEarlier});
            return true;
        }
        const bool ofPackage = contains(text, ": Package temp");
        // Memory modules and graphics cards have messages in nearly the same words.
        if (contains(text, "CPU") && (ofPackage || contains(text, ": Core temp") || contains(text, ": Temp")) &&
            isThermalMessage(text)) {
            events_ = ofPackage ? &packageEvents_ : &coreEvents_;
        } else if (events_ == nullptr || line.number != lastLine_ + 1 || !contains(text, "events = ")) {
            return false; // Otherwise it is the rest of a wrapped line.
        }
        lastLine_ = line.number;
        // Each CPU counts for itself, and every CPU of a package counts that package's events.
        std::string_view count = wordAfter(text, "events =", " ");
        *events_ = std::max(*events_, contains(count, ")") ? parseUnsigned(takeUntil(count, ')')).value_or(0) : 0);
        listing.addToolEvidence(LimitReport{ReportingTool::KernelLog, Limit::Thermal, "heat",
                                            LimitState::ReachedEarlier, describeEvents()});
        return true;
    }

private:
    [[nodiscard]] std::string describeEvents() const {
        if (coreEvents_ > 0 && packageEvents_ > 0) {
            return fmt::format("{} core and {}", coreEvents_, countOf(packageEvents_, "package event"));
        }
        const std::uint64_t events = std::max(coreEvents_, packageEvents_);
        return events == 0 ? "" : countOf(events, coreEvents_ > 0 ? "core event" : "package event");
    }

    std::uint64_t coreEvents_ = 0;
    std::uint64_t packageEvents_ = 0;
    std::uint64_t* events_ = nullptr; ///< The one of those two that the last message was about.
    std::size_t lastLine_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makeKernelLogReader(Listing& listing) {
    return std::make_unique<KernelLogReader>(listing);
}

} // namespace turboscope
