#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// powerd++ -f: "power:  online, load: 1396 MHz,  47 C, cpu.0.freq: 1400 MHz, wanted: 3723 MHz". The load is the
// busiest CPU's share of the level. With -v, its settings come first.
namespace turboscope {
namespace {

class PowerdxxReader : public ListingReader {
public:
    explicit PowerdxxReader(Listing& into) : ListingReader("powerd++", into) {}

    bool take(const PastedLine& line) override {
        if (contains(line.text, "power: ") && contains(line.text, ", load: ")) {
            return takePoll(words(std::string_view(line.text).substr(line.text.find(", load: ")), " \t,:"));
        }
        constexpr std::array headings{"Terminal Output",
                                      "Load Sampling",
                                      "Frequency Limits",
                                      "CPU Cores",
                                      "Core Groups",
                                      "Core Frequency Limits",
                                      "Load Targets",
                                      "Temperature Throttling",
                                      "Core Group Frequency Limits"};
        if (contains(headings, line.text)) {
            heading_ = line.text;
            return true;
        }
        if (!heading_.empty() && !takeSetting(line.text)) {
            heading_.clear();
        }
        return !heading_.empty();
    }

    void startOutput(const PastedCommand& /*next*/) override {
        heading_.clear();
        fullyLoadedMhz_ = missing;
    }

    void endFile() override {
        // Only under hwpstate_intel has each CPU a freq of its own, and there it is a measurement and no level.
        if (lowest_ && severalGroups_) {
            listing.addToolEvidence(LevelReport{.tool = ReportingTool::Powerdxx});
        } else if (lowest_) {
            lowest_->topMhz = topMhz_;
            lowest_->belowTop = lowest_->mhz < highestSeenMhz_;
            listing.addToolEvidence(*lowest_);
        }
    }

private:
    /// "0: [800 MHz, 3301 MHz]" is a range of the first group of cores.
    bool takeSetting(std::string_view text) {
        const auto parts = words(text, " \t[],");
        if (parts.size() == 5 && parts[0] == "0:" && parts[2] == "MHz" && parts[1] != parts[3]) {
            topMhz_ = parseNumber(parts[3]);
        } else if (parts.size() == 5 && parts[0] == "0:" && parts[2] == "C") {
            throttlesAboveC_ = parseNumber(parts[1]);
        }
        return contains(text, ":") && (text.ends_with(']') || contains(text, " power target:") ||
                                       contains(std::array{"verbose", "foreground", "load samples", "polling interval",
                                                           "load average over", "CPU cores", "active", "source"},
                                                text.substr(0, text.find(':'))));
    }

    /// From "load" on, in words.
    bool takePoll(const std::vector<std::string_view>& parts) {
        const bool hasTemperature = parts.size() > 4 && parts[4] == "C";
        const std::size_t node = hasTemperature ? 5 : 3;
        if (parts.size() < node + 3 || !parts[node].ends_with(".freq")) {
            return false;
        }
        const double mhz = parseNumber(parts[node + 1]);
        const double loadPct = 100 * parseNumber(parts[1]) / mhz;
        const double celsius = hasTemperature ? parseNumber(parts[3]) : missing;
        if (!known(loadPct)) {
            return false;
        }
        listing.countHeldValue();
        if (parts[node] != "cpu0.freq" && parts[node] != "cpu.0.freq") {
            severalGroups_ = true;
            return true;
        }
        const bool hot = celsius > throttlesAboveC_;
        if (hot) {
            listing.addToolEvidence(
                LimitReport{ReportingTool::Powerdxx, Limit::Thermal, "heat", LimitState::Reached,
                            fmt::format("the level is {:.0f} MHz at {:.0f} °C, and it throttles above {:.0f} °C", mhz,
                                        celsius, throttlesAboveC_)});
        }
        const bool stays = loadPct >= fullyBusyFromPct && mhz == fullyLoadedMhz_;
        fullyLoadedMhz_ = loadPct >= fullyBusyFromPct ? mhz : missing;
        highestSeenMhz_ = std::fmax(highestSeenMhz_, mhz);
        if (!lowest_) {
            lowest_ = {.tool = ReportingTool::Powerdxx};
        }
        if (!hot && (stays || (loadPct >= busyFromPct && mhz >= topMhz_)) && !(lowest_->mhz < mhz)) {
            lowest_->mhz = mhz;
            lowest_->celsius = celsius;
        }
        return true;
    }

    std::string heading_;
    double topMhz_ = missing;
    double throttlesAboveC_ = missing;
    double fullyLoadedMhz_ = missing; ///< The level in the line before, if that was fully loaded.
    double highestSeenMhz_ = missing;
    bool severalGroups_ = false;
    std::optional<LevelReport> lowest_; ///< Nothing until a poll is read.
};

} // namespace

std::unique_ptr<ListingReader> makePowerdxxReader(Listing& listing) {
    return std::make_unique<PowerdxxReader>(listing);
}

} // namespace turboscope
