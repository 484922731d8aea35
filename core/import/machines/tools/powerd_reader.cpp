#include "import/machines/listing_reader.h"

// FreeBSD's powerd -v: "load 171%, current freq  600 MHz ( 3), wanted freq 2400 MHz". The load is the sum over all
// CPUs, and the number in brackets is the level's place among those that -m and -M leave. See usr.sbin/powerd/powerd.c.
namespace turboscope {
namespace {

class PowerdReader : public ListingReader {
public:
    explicit PowerdReader(Listing& into) : ListingReader("powerd", into) {}

    bool take(const PastedLine& line) override {
        const std::string_view text = line.text;
        const bool aboveMaximum = contains(text, "is above user-defined maximum;");
        // In the modes minimum and maximum, this is all that it prints.
        if (aboveMaximum || contains(text, "now operating on ")) {
            const double mhz = parseNumber(wordAfter(text, "changing frequency to"));
            if (known(mhz)) {
                listing.addToolEvidence(
                    LevelReport{.tool = ReportingTool::Powerd, .mhz = mhz, .belowTop = aboveMaximum});
            }
            return known(mhz);
        }
        return contains(text, "changing clock speed from ") || (contains(text, "%, current freq") && takePoll(text));
    }

    void startOutput(const PastedCommand& /*next*/) override { leftBehindMhz_ = missing; }

private:
    bool takePoll(std::string_view text) {
        std::string_view load = wordAfter(text, "load");
        std::string_view place = text.substr(text.rfind('(') + 1);
        const double loadPct = parseNumber(takeUntil(load, '%'));
        const double mhz = parseNumber(wordAfter(text, "current freq"));
        const double wantedMhz = parseNumber(wordAfter(text, "wanted freq"));
        if (!known(loadPct + mhz + wantedMhz)) {
            return false;
        }
        const bool busy = loadPct >= busyFromPct;
        const bool atItsHighest = parseUnsigned(takeUntil(place, ')')) == 0U;
        // It rounds what it wants up to a level, so one that stays although more was wanted is held by something else.
        const bool held = !atItsHighest && mhz == leftBehindMhz_;
        leftBehindMhz_ = busy && wantedMhz > mhz ? mhz : missing;
        const bool settled = busy && (atItsHighest || held);
        listing.addToolEvidence(
            LevelReport{.tool = ReportingTool::Powerd, .mhz = settled ? mhz : missing, .belowTop = settled && held});
        return true;
    }

    double leftBehindMhz_ = missing; ///< The level in the line before, if the load there called for a higher one.
};

} // namespace

std::unique_ptr<ListingReader> makePowerdReader(Listing& listing) {
    return std::make_unique<PowerdReader>(listing);
}

} // namespace turboscope
