#include "import/machines/listing_reader.h"
#include "import/machines/sleep/pasted_devices.h"
#include "import/machines/sleep/pcie_links.h"
#include "machine/devices/device_names.h"

#include <fmt/format.h>

// FreeBSD's pciconf -lc: "re0@pci0:3:0:0: class=0x020000 ...", and below it "ASPM enabled(capable)". With -v, also
// "vendor = '...'" and "device = '...'".
namespace turboscope {
namespace {

Role roleOfPciconfClass(std::uint64_t code) {
    static const std::map<std::uint64_t, Role> bySubclass{
        {0x0108, Role::Nvme}, {0x0280, Role::Wireless}, {0x0403, Role::Audio}, {0x0C03, Role::UsbHost}};
    static const std::map<std::uint64_t, Role> byClass{
        {0x01, Role::Storage}, {0x02, Role::Network}, {0x03, Role::Graphics}, {0x06, Role::Bridge}};
    if (const auto found = bySubclass.find(code >> 8U); found != bySubclass.end()) {
        return found->second;
    }
    const auto found = byClass.find(code >> 16U);
    return found == byClass.end() ? Role::Other : found->second;
}

std::optional<PastedFunction> pciconfDevice(std::string_view text) {
    const auto code = parseUnsigned(wordAfter(text, "class="), 16);
    const auto place = words(wordAfter(text, "@pci"), ":");
    const auto numbers = mapped(place, [](std::string_view number) { return parseUnsigned(number); });
    if (!code || numbers.size() != 4 || contains(numbers, std::nullopt)) {
        return std::nullopt;
    }
    const std::string address =
        fullPciAddress(fmt::format("{:04x}:{:02x}:{:02x}.{:x}", numbers[0].value_or(0), numbers[1].value_or(0),
                                   numbers[2].value_or(0), numbers[3].value_or(0)));
    return PastedFunction{.device = {.role = roleOfPciconfClass(*code),
                                     .address = address,
                                     .driver = printable(text.substr(0, text.find('@')))},
                          .fullName = contains(text, "vendor=0x1022 ") ? "Advanced Micro Devices, Inc. [AMD] " : ""};
}

class PciconfReader : public ListingReader {
public:
    explicit PciconfReader(Listing& into) : ListingReader("pciconf", into) {}

    bool take(const PastedLine& line) override {
        if (auto function = pciconfDevice(line.text)) {
            if (functions_.size() == mostFunctions) {
                throw Error("the paste has more than the limit of {} devices", mostFunctions);
            }
            functions_.push_back(std::move(*function));
            maker_.clear();
            indent_ = line.indent;
            quoteDepth_ = line.quoteDepth;
            lastLine_ = line.number;
            return true;
        }
        // A forum may have dropped the indent, or put a blank line after each.
        if (functions_.empty() || line.number > lastLine_ + 2) {
            return false;
        }
        const bool taken = takeField(line.text) || (line.number == lastLine_ + 1 && line.indent > indent_);
        lastLine_ = taken || line.indent > indent_ || line.text.front() >= 'a' ? line.number : lastLine_;
        return taken;
    }

    void startOutput(const PastedCommand& /*next*/) override {
        if (std::ranges::any_of(functions_, [](const PastedFunction& each) { return each.usesL1.has_value(); })) {
            listing.remarks.sleep.noteFreeBsd();
            addLinkGates(functions_, Platform::FreeBsd, quoteDepth_, listing);
        }
        functions_.clear();
    }

private:
    bool takeField(std::string_view text) {
        PastedFunction& function = functions_.back();
        if (std::string_view aspm = wordAfter(text, "ASPM ", " \t"); aspm.ends_with(')') && !function.usesL1) {
            function.reading = "pciconf has ASPM " + printable(aspm);
            function.usesL1 = contains(takeUntil(aspm, '('), "L1");
            function.offersL1 = contains(aspm, "L1");
            listing.countHeldValue();
            return true;
        }
        const std::string_view label = trim(takeUntil(text, '='));
        const std::string value = printable(wordAfter(text, "'", "'").substr(0, longestName));
        if (label == "vendor") {
            maker_ = value;
        } else if (label != "device") {
            return false;
        }
        const std::string model = label == "device" ? value : "";
        function.fullName = maker_ + ' ' + model;
        function.device.name = shortPciName(maker_, model, function.device.role);
        return true;
    }

    static constexpr std::size_t mostFunctions = 20000;
    static constexpr std::size_t longestName = 200;

    std::vector<PastedFunction> functions_;
    std::string maker_;
    std::size_t indent_ = 0;
    std::size_t lastLine_ = 0;
    std::size_t quoteDepth_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makePciconfReader(Listing& listing) {
    return std::make_unique<PciconfReader>(listing);
}

} // namespace turboscope
