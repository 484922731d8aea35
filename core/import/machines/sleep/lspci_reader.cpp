#include "import/machines/listing_reader.h"
#include "import/machines/sleep/pasted_devices.h"
#include "import/machines/sleep/pcie_links.h"

#include <fmt/format.h>

// lspci -vv, whole or cut down by awk and grep: a line for each device, with the indented lines of its link below.
namespace turboscope {
namespace {

constexpr std::string_view linksNeedRoot = "The PCIe links, which only sudo lspci -vv shows";

/// Without "[10ec:8125]", "(rev 05)" and "(prog-if 00 [Normal decode])".
std::string_view withoutLspciNumbers(std::string_view name) {
    name = trim(name.substr(0, std::min(name.find(" (rev "), name.find(" (prog-if "))));
    constexpr std::size_t idsLength = 11;
    const bool endsInIds = name.size() > idsLength && name.ends_with(']') && name[name.size() - idsLength] == '[' &&
                           name[name.size() - 6] == ':';
    return trim(name.substr(0, name.size() - (endsInIds ? idsLength : 0)));
}

/// "03:00.0 Ethernet controller: Realtek Semiconductor Co., Ltd. RTL8125 2.5GbE Controller (rev 05)".
std::optional<PastedFunction> lspciDevice(std::string_view text) {
    const std::string_view path = takeWord(text); // With -PP, the bridges above it come first.
    std::string address = fullPciAddress(path.substr(path.rfind('/') + 1));
    if (address.empty() || !contains(text, ": ")) {
        return std::nullopt;
    }
    const std::string_view kind = trim(takeUntil(text, ':'));
    const std::string_view name = withoutLspciNumbers(text);
    Role role = kind.starts_with("Network controller") ? Role::Wireless : roleInWords(kind);
    // The class is a number after -n, and for a card reader often "Unassigned class".
    role = contains(kind, "0604") ? Role::Bridge : role;
    role = role == Role::Other && roleInWords(name) == Role::CardReader ? Role::CardReader : role;
    return PastedFunction{.device = {role, shortPastedPciName(name, role), std::move(address)},
                          .fullName = std::string(name)};
}

/// What follows "ASPM", up to the next field.
std::string_view aspmField(std::string_view text) {
    const auto at = text.find("ASPM ");
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + 5);
    return trim(text.substr(0, text.find_first_of(",;")));
}

bool namesSubstate(std::string_view text) {
    return contains(text, "ASPM_L1.1+") || contains(text, "ASPM_L1.2+");
}

class LspciReader : public ListingReader {
public:
    explicit LspciReader(Listing& into) : ListingReader("lspci", into) {}

    bool take(const PastedLine& line) override {
        if (auto function = lspciDevice(line.text)) {
            // A second listing follows without a prompt.
            if (line.quoteDepth != quoteDepth_ || !addresses_.insert(function->device.address).second) {
                startOutput({});
                addresses_.insert(function->device.address);
            }
            ofAmd_ = ofAmd_ || contains(line.text, "00:00.0 Host bridge: Advanced Micro Devices");
            add(std::move(*function), line);
            return true;
        }
        const bool adjacent = inDevice_ && line.number == lastLine_ + 1;
        const bool taken = takeField(line) || (adjacent && line.indent > indent_);
        lastLine_ = taken || adjacent ? line.number : lastLine_;
        // A forum may have dropped the indent, but a device's lines are still no sentences.
        const bool hasFlags = line.text.find_first_of(":=+-") != std::string::npos && !line.text.ends_with(':');
        inDevice_ = inDevice_ && (taken || line.indent > indent_ || hasFlags);
        return taken;
    }

    void startOutput(const PastedCommand& /*next*/) override {
        if (std::ranges::any_of(functions_, [](const PastedFunction& each) { return each.usesL1.has_value(); })) {
            listing.remarks.sleep.forgetUnread(linksNeedRoot);
            addLinkGates(functions_, Platform::Linux, quoteDepth_, listing);
            if (std::exchange(ofAmd_, false)) { // So that nobody is sent to look for the package's counters.
                listing.describeCpu("vendor_id", "AuthenticAMD");
            }
        }
        functions_.clear();
        addresses_.clear();
        inDevice_ = false;
    }

private:
    void add(PastedFunction function, const PastedLine& line) {
        constexpr std::size_t mostFunctions = 20000;
        if (functions_.size() == mostFunctions) {
            throw Error("the paste has more than the limit of {} devices", mostFunctions);
        }
        functions_.push_back(std::move(function));
        inDevice_ = true;
        indent_ = line.indent;
        lastLine_ = line.number;
        quoteDepth_ = line.quoteDepth;
    }

    bool takeField(const PastedLine& line) {
        std::string_view value = line.text;
        const std::string_view label = takeUntil(value, ':');
        if (label == "Capabilities" && contains(value, "<access denied>")) {
            listing.remarks.sleep.noteUnread(std::string(linksNeedRoot));
            listing.countHeldValue();
            return true;
        }
        if (label == "LnkCap" || label == "LnkCtl") {
            takeLink(label == "LnkCap", aspmField(value), line);
            return true;
        }
        if (!inDevice_) {
            return false;
        }
        PastedFunction& function = functions_.back();
        if (label == "L1SubCap") {
            function.offersSubstates = namesSubstate(value);
        } else if (label == "L1SubCtl1" && contains(value, "ASPM_L1.1")) {
            function.usesSubstates = namesSubstate(value);
        } else if (label == "Kernel driver in use") {
            function.device.driver = printable(takeWord(value));
        } else if (const std::string& address = function.device.address; label == "Bus" && !address.empty()) {
            function.busBehind =
                fmt::format("{}:{}:", address.substr(0, address.find(':')), wordAfter(value, "secondary="));
        } else {
            return false;
        }
        return true;
    }

    /// "ASPM L0s L1" or "ASPM not supported"; then "ASPM Disabled" or "ASPM L1 Enabled". A later "Disabled-" on that
    /// line is another bit.
    void takeLink(bool isCapability, std::string_view aspm, const PastedLine& line) {
        // A field that comes again is of a device whose own line a grep has left out.
        if (!inDevice_ || functions_.back().usesL1 || (isCapability && functions_.back().offersL1)) {
            add({}, line);
        }
        PastedFunction& function = functions_.back();
        const auto states = words(aspm);
        const bool hasL1 = contains(states, "L1");
        if (isCapability) {
            // Without its comma, the field may have been wrapped before "L1".
            if (hasL1 || (!aspm.empty() && (aspm != "L0s" || !line.text.ends_with("L0s")))) {
                function.offersL1 = hasL1;
            }
        } else if (aspm == "Disabled" || aspm == "L0s Enabled" || aspm == "L1 Enabled" || aspm == "L0s L1 Enabled") {
            function.usesL1 = hasL1;
            function.reading = fmt::format("LnkCtl has ASPM {}", aspm);
            listing.countHeldValue();
        } else {
            listing.warn("this LnkCtl does not say whether ASPM is on; it is left out");
        }
    }

    std::vector<PastedFunction> functions_;
    std::set<std::string> addresses_;
    bool ofAmd_ = false;
    bool inDevice_ = false;
    std::size_t indent_ = 0; ///< Of the device's own line.
    std::size_t lastLine_ = 0;
    std::size_t quoteDepth_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makeLspciReader(Listing& listing) {
    return std::make_unique<LspciReader>(listing);
}

} // namespace turboscope
