#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// ryzenadj --info: a Markdown table in which the row of each limit is followed by that of its value.
namespace turboscope {
namespace {

struct RyzenLimit {
    std::string_view row; ///< The row's name without its word LIMIT or VALUE.
    Limit limit;
    const char* name;
    bool onEveryChip = false;
    /// False for a peak, which touches its limit under light loads too.
    bool isProof = true;
};

constexpr auto ryzenLimits = std::to_array<RyzenLimit>({
    {"STAPM", Limit::Power, "the sustained power limit (STAPM)", true},
    {"PPT FAST", Limit::Power, "the fast power limit (PPT)", true},
    {"PPT SLOW", Limit::Power, "the slow power limit (PPT)", true},
    {"PPT APU", Limit::Power, "the APU's power limit (PPT)"},
    {"TDC VDD", Limit::Current, "the sustained current limit (TDC)", true},
    {"TDC SOC", Limit::Current, "the SoC's sustained current limit (TDC)"},
    {"EDC VDD", Limit::Current, "the peak current limit (EDC)", true, false},
    {"EDC SOC", Limit::Current, "the SoC's peak current limit (EDC)", false, false},
    {"THM CORE", Limit::Thermal, "the cores' temperature limit (THM)", true},
    {"STT APU", Limit::Thermal, "the skin temperature limit (STT)"},
    {"STT dGPU", Limit::Thermal, "the graphics card's skin temperature limit (STT)", false, false},
});

LimitState stateOfRyzenLimit(const RyzenLimit& pair, double shareUsed) {
    if (shareUsed < (pair.limit == Limit::Thermal ? 0.98 : 0.96)) {
        return shareUsed < 0.9 ? LimitState::Clear : LimitState::Near;
    }
    // Far above its limit, a value is either still falling, or the firmware does not enforce that limit.
    return pair.isProof && shareUsed < 1.1 ? LimitState::Reached : LimitState::LikelyReached;
}

const char* unitOfRyzenLimit(Limit limit) {
    if (limit == Limit::Thermal) {
        return "°C";
    }
    return limit == Limit::Power ? "W" : "A";
}

class RyzenadjReader : public ListingReader {
public:
    explicit RyzenadjReader(Listing& into) : ListingReader("ryzenadj", into) {}

    bool take(const PastedLine& line) override {
        const bool isLimit = contains(line.text, " LIMIT");
        if (!isLimit && !contains(line.text, " VALUE")) {
            return isOtherLineOfTable(line);
        }
        // A forum that renders the table leaves tabs in place of its bars.
        Strings label;
        double figure = missing;
        for (const std::string_view word : words(line.text, "| \t")) {
            figure = parseLocalNumber(word);
            if (known(figure) || word.ends_with("nan") || word.starts_with("-nan")) {
                break;
            }
            if (word != "LIMIT" && word != "VALUE") {
                label.emplace_back(word);
            }
        }
        const RyzenLimit* pair = findBy(ryzenLimits, &RyzenLimit::row, join(label, " "));
        if (pair == nullptr) {
            return isOtherLineOfTable(line);
        }
        lastLine_ = line.number;
        if (isLimit) {
            bounds_[pair] = figure;
        } else if (const auto bound = bounds_.extract(pair)) {
            report(*pair, figure, bound.mapped());
        }
        return true;
    }

private:
    bool isOtherLineOfTable(const PastedLine& line) {
        const std::string_view text = line.text;
        const bool taken = text.starts_with("CPU Family: ") || text.starts_with("SMU BIOS Interface Version: ") ||
                           text.starts_with("PM Table Version: ") ||
                           (lastLine_ != 0 && line.number == lastLine_ + 1 &&
                            (text.starts_with('|') || text.starts_with("Version: v")));
        lastLine_ = taken ? line.number : lastLine_;
        return taken;
    }

    /// What a chip lacks is printed as nan or 0.
    void report(const RyzenLimit& pair, double value, double bound) {
        if (!(bound > 0 && bound < 1000 && value < 1000) || (pair.limit == Limit::Thermal && value == 0)) {
            return;
        }
        for (const RyzenLimit& expected : ryzenLimits) {
            if (expected.onEveryChip) {
                listing.addToolEvidence(LimitReport{ReportingTool::Ryzenadj, expected.limit, expected.name});
            }
        }
        listing.addToolEvidence(
            LimitReport{ReportingTool::Ryzenadj, pair.limit, pair.name, stateOfRyzenLimit(pair, value / bound),
                        fmt::format("{:.3g} of {:.3g} {}", value, bound, unitOfRyzenLimit(pair.limit))});
    }

    std::map<const RyzenLimit*, double> bounds_; ///< Those whose value has not come yet.
    std::size_t lastLine_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makeRyzenadjReader(Listing& listing) {
    return std::make_unique<RyzenadjReader>(listing);
}

} // namespace turboscope
