#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// A Raspberry Pi's vcgencmd: "frequency(48)=1500345728", "temp=85.6'C" and "throttled=0xe000e".
namespace turboscope {
namespace {

/// The firmware starts to cap the Arm cores here.
constexpr double piThrottlesFromC = 80;
/// Well below the lowest limit that any model has by default, the soft limit of 60 °C.
constexpr double piIsCoolBelowC = 55;
// The bits of get_throttled. From bit 16 on, the same four say what has happened since boot.
constexpr unsigned piUnderVoltage = 1;
constexpr unsigned piCapped = 2;
constexpr unsigned piThrottled = 4;
constexpr unsigned piSoftLimit = 8;
constexpr unsigned piHistoryShift = 16;

/// Under-voltage sets the bit for throttling too.
bool piBitsShowHeat(std::uint64_t bits) {
    return (bits & (piCapped | piSoftLimit)) != 0 || (bits & (piThrottled | piUnderVoltage)) == piThrottled;
}

bool piBitsShowUnderVoltage(std::uint64_t bits) {
    return (bits & piUnderVoltage) != 0;
}

class VcgencmdReader : public ListingReader {
public:
    explicit VcgencmdReader(Listing& into) : ListingReader("vcgencmd", into) {}

    bool take(const PastedLine& line) override {
        if (line.text.starts_with("vcgencmd ")) {
            noteCommand(wordList(line.text));
            return true;
        }
        bool taken = false;
        std::string_view label;
        for (std::string_view rest = contains(line.text, "=") ? line.text : std::string_view(); !rest.empty();) {
            const std::string_view word = takeWord(rest, " \t,;`");
            taken = takeField(word, label) || taken;
            label = word;
        }
        return taken;
    }

    void startOutput(const PastedCommand& next) override { noteCommand(next.words); }
    void endFile() override { endReading(); }

private:
    /// Of one moment. Its three commands come in any order.
    struct Reading {
        double mhz = missing;
        double celsius = missing;
        std::optional<std::uint64_t> bits;
    };

    void noteCommand(const Strings& command) {
        clocksAsked_.clear();
        asksForPmic_ = contains(command, "pmic");
        for (std::size_t i = 1; i < command.size(); ++i) {
            if (command[i - 1] == "measure_clock" && !command[i].starts_with('$')) {
                clocksAsked_.push_back(command[i].substr(0, command[i].find_first_of(";&|)")));
            }
        }
    }

    /// `label` is the word before, such as the "arm:" that a loop over the clocks prints.
    bool takeField(std::string_view value, std::string_view label) {
        const std::string_view key = takeUntil(value, '=');
        if (key == "throttled" && value.starts_with("0x")) {
            const auto bits = parseUnsigned(value.substr(2, value.find('.') - 2), 16);
            return bits && store(&Reading::bits, bits, reading_.bits.has_value());
        }
        if (key == "temp" && (value.ends_with("'C") || value.ends_with("’C"))) {
            const double celsius = parseNumber(value.substr(0, value.find_first_not_of("0123456789.")));
            return celsius < 150 && (asksForPmic_ || store(&Reading::celsius, celsius, known(reading_.celsius)));
        }
        if (const double mhz = parseNumber(value) / 1e6; key.starts_with("frequency(") && mhz < 2e4) {
            return !isArmClock(key, label, mhz) || store(&Reading::mhz, mhz, known(reading_.mhz));
        }
        return false;
    }

    /// The number in brackets differs by model, and a Pi 5 prints 0 for every clock. No other clock reaches 1.2 GHz.
    bool isArmClock(std::string_view key, std::string_view label, double mhz) {
        if (clocksAsked_.empty()) {
            return label == "arm:" || key == "frequency(48)" || mhz > 1190;
        }
        const bool isArm = clocksAsked_.front() == "arm";
        std::rotate(clocksAsked_.begin(), clocksAsked_.begin() + 1, clocksAsked_.end()); // The command may be a loop.
        return isArm;
    }

    template <typename Value>
    bool store(Value Reading::*field, Value value, bool isRepeat) {
        if (isRepeat) {
            endReading();
        }
        reading_.*field = value;
        listing.countHeldValue();
        return true;
    }

    void endReading() {
        const Reading reading = std::exchange(reading_, {});
        listing.addClockReading({.mhz = reading.mhz});
        if (reading.bits) {
            report(reading, Limit::Thermal, "heat", piBitsShowHeat);
            report(reading, Limit::Prochot, "under-voltage", piBitsShowUnderVoltage);
        } else if (known(reading.celsius) || known(reading.mhz)) {
            const bool hot = reading.celsius >= piThrottlesFromC;
            listing.addToolEvidence(LimitReport{
                ReportingTool::Vcgencmd, Limit::Thermal, "heat", hot ? LimitState::LikelyReached : LimitState::Unread,
                hot ? fmt::format("{:.1f} °C, and the firmware throttles from {:.0f} °C", reading.celsius,
                                  piThrottlesFromC)
                    : ""});
        }
    }

    void report(const Reading& reading, Limit limit, const char* cause, bool (&shownBy)(std::uint64_t)) {
        const std::uint64_t bits = reading.bits.value_or(0);
        LimitReport report{ReportingTool::Vcgencmd, limit, cause, LimitState::ClearSinceBoot,
                           fmt::format("throttled={:#x}", bits)};
        if (shownBy(bits)) {
            Strings at{known(reading.celsius) ? fmt::format("{:.1f} °C", reading.celsius) : "",
                       reading.mhz > 0 ? fmt::format("{:.0f} MHz", reading.mhz) : ""};
            std::erase(at, "");
            report.state = LimitState::Reached;
            report.figures += at.empty() ? "" : ", at " + joinWithAnd(at);
            if (limit == Limit::Thermal && reading.celsius < piIsCoolBelowC) {
                // Without under-voltage, the limit was lowered, or the temperature is of another moment.
                report.state = piBitsShowUnderVoltage(bits) ? LimitState::Unread : LimitState::LikelyReached;
            }
        } else if (shownBy(bits >> piHistoryShift)) {
            report.state = LimitState::ReachedEarlier;
        } else if (limit == Limit::Thermal && reading.celsius >= piThrottlesFromC - 1) {
            report.state = LimitState::Near;
            report.figures = fmt::format("{:.1f} of {:.0f} °C", reading.celsius, piThrottlesFromC);
        }
        listing.addToolEvidence(std::move(report));
    }

    Reading reading_;
    Strings clocksAsked_; ///< By the last command, the next to be printed first.
    bool asksForPmic_ = false;
};

} // namespace

std::unique_ptr<ListingReader> makeVcgencmdReader(Listing& listing) {
    return std::make_unique<VcgencmdReader>(listing);
}

} // namespace turboscope
