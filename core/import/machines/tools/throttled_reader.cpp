#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// throttled --monitor: each second, a line with four flags of CPU 0's IA32_THERM_STATUS, and the watts.
namespace turboscope {
namespace {

struct ThrottledFlag {
    std::string_view label;
    Limit limit;
    const char* name;
    LimitState whenSet = LimitState::Reached;
};

constexpr auto throttledFlags = std::to_array<ThrottledFlag>({
    {"Thermal:", Limit::Thermal, "heat"},
    {"Power:", Limit::Power, "the power limit"},
    {"Current:", Limit::Current, "the current limit"},
    {"GPU):", Limit::Power, "a limit of another part, such as the graphics", LimitState::LikelyReached},
});

class ThrottledReader : public ListingReader {
public:
    explicit ThrottledReader(Listing& into) : ListingReader("throttled", into) {}

    bool take(const PastedLine& line) override {
        const auto isFlag = [](std::string_view word) { return word == "OK" || word == "LIM"; };
        if (!isFlag(wordAfter(line.text, "Thermal:")) || !isFlag(wordAfter(line.text, "- Power:"))) {
            return false;
        }
        const double watts = contains(line.text, " W") ? parseNumber(wordAfter(line.text, "Package:")) : missing;
        for (const ThrottledFlag& flag : throttledFlags) {
            LimitReport report{ReportingTool::Throttled, flag.limit, flag.name};
            if (const std::string_view word = wordAfter(line.text, flag.label); word == "OK") {
                report.state = LimitState::Clear;
            } else if (word == "LIM") {
                Mean& whileSet = wattsWhileSet_[&flag];
                whileSet.add(watts < 1000 ? watts : missing);
                report.state = flag.whenSet;
                report.figures = known(whileSet.value())
                                     ? fmt::format("its flag is set, at about {:.0f} W", whileSet.value())
                                     : "its flag is set";
            }
            listing.addToolEvidence(std::move(report));
        }
        return true;
    }

private:
    std::map<const ThrottledFlag*, Mean> wattsWhileSet_;
};

} // namespace

std::unique_ptr<ListingReader> makeThrottledReader(Listing& listing) {
    return std::make_unique<ThrottledReader>(listing);
}

} // namespace turboscope
