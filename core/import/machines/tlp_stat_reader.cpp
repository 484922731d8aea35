#include "import/machines/listing_reader.h"

// tlp-stat: "PATH = VALUE [UNIT]". Its configuration says what TLP would set, not what holds, and is not read.
namespace turboscope {
namespace {

class TlpStatReader : public ListingReader {
public:
    explicit TlpStatReader(Listing& into) : ListingReader("tlp-stat", into) {}

    bool take(const PastedLine& line) override {
        std::string_view value = line.text;
        if (value.starts_with("--- TLP ")) {
            listing.setFile("/run/tlp/listed", ""); // So that TLP is named as what may have set a value.
            return true;
        }
        if (value.starts_with("+++ ") || contains(value, ": omitted for clarity")) {
            return true;
        }
        if (!contains(value, " = ")) {
            return false;
        }
        const std::string label(trim(takeUntil(value, '=')));
        value = trim(value);
        if (label == "CPU model") {
            listing.describeModel(value);
            return true;
        }
        if (label == "/proc/cmdline") {
            listing.setFile(label, value);
            return true;
        }
        if (!label.starts_with('/') || contains(label, " ") || contains(label, ":")) {
            return false;
        }
        // In place of a value, or behind one that means nothing: "(not available)", "(CPU not supported)".
        if (!value.starts_with('(') && !contains(value, "not supported)")) {
            listing.setFile(label, value.substr(0, value.find(" [")));
        }
        return true;
    }
};

} // namespace

std::unique_ptr<ListingReader> makeTlpStatReader(Listing& listing) {
    return std::make_unique<TlpStatReader>(listing);
}

} // namespace turboscope
