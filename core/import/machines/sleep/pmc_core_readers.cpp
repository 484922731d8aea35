#include "base/quantities.h"
#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// Two files of /sys/kernel/debug/pmc_core. See drivers/platform/x86/intel/pmc/core.c in Linux.
namespace turboscope {
namespace {

/// Without the file's name, which grep may have put first.
std::string_view pmcLine(std::string_view text) {
    for (const std::string_view file : {"package_cstate_show:", "ltr_show:"}) {
        const auto at = text.find(file);
        text.remove_prefix(at == std::string_view::npos ? 0 : at + file.size());
    }
    return trim(text);
}

/// "Package C2 : 41207733", in microseconds since boot.
class PackageCountsReader : public ListingReader {
public:
    explicit PackageCountsReader(Listing& into) : ListingReader("package_cstate_show", into) {}

    bool take(const PastedLine& line) override {
        const auto parts = words(pmcLine(line.text), " \t:");
        if (parts.size() != 3 || parts[0] != "Package" || !parts[1].starts_with('C') || !contains(line.text, ":")) {
            return false;
        }
        const auto* const state = std::ranges::find(reachedPackageStates, parseNumber(parts[1].substr(1)));
        if (state == reachedPackageStates.end()) {
            return false;
        }
        const auto slot = static_cast<std::size_t>(state - reachedPackageStates.begin());
        if (slot < nextSlot_ || line.quoteDepth != quoteDepth_) {
            endFile();
        }
        nextSlot_ = slot + 1;
        quoteDepth_ = line.quoteDepth;
        if (const auto microseconds = parseUnsigned(parts[2])) {
            counts_.seconds.at(slot) = static_cast<double>(*microseconds) / 1e6;
            listing.countHeldValue();
        } else {
            listing.warn(fmt::format("{} is no count of microseconds; it is left out", quote(parts[2])));
        }
        return true;
    }

    void endFile() override {
        if (std::ranges::any_of(counts_.seconds, known)) {
            listing.addSleepEvidence(std::exchange(counts_, {}), quoteDepth_);
        }
    }

private:
    PackageListing counts_;
    std::size_t nextSlot_ = 0;
    std::size_t quoteDepth_ = 0;
};

Device deviceOfBlock(std::string_view block) {
    const std::string name = printable(block);
    if (block.starts_with("SOUTHPORT")) {
        return {.name = fmt::format("device on the PCIe ports {}", name)};
    }
    static const std::map<std::string_view, Role> roles{{"SATA", Role::SataPort},  {"GIGABIT_ETHERNET", Role::Network},
                                                        {"XHCI", Role::UsbHost},   {"CNV", Role::Wireless},
                                                        {"HD_AUDIO", Role::Audio}, {"ME", Role::Management}};
    const auto role = roles.find(block);
    return role == roles.end() ? Device{.name = fmt::format("chipset's {}", name)}
                               : Device{.role = role->second, .name = "chipset's"};
}

/// "0 PMC0:SOUTHPORT_A  LTR: RAW: 0x88018c01  Non-Snoop(ns): 1024  Snoop(ns): 32768  LTR_IGNORE: 0". Older kernels have
/// neither the first two fields nor the last. Mail wraps these lines.
class LtrReader : public ListingReader {
public:
    explicit LtrReader(Listing& into) : ListingReader("ltr_show", into) {}

    bool take(const PastedLine& line) override {
        const std::string_view text = pmcLine(line.text);
        if (contains(text, "LTR: RAW:")) {
            endFile();
            row_ = text;
            quoteDepth_ = line.quoteDepth;
        } else if (!row_.empty() && !contains(row_, "LTR_IGNORE: ") && row_.size() < longestRow &&
                   (text.starts_with("Non-Snoop(ns):") || text.starts_with("Snoop(ns):") ||
                    text.starts_with("LTR_IGNORE:") || (row_.ends_with(':') && line.number == lastLine_ + 1))) {
            row_.append(" ").append(text);
        } else {
            return false;
        }
        lastLine_ = line.number;
        return true;
    }

    void endFile() override {
        const std::string row = replaceAll(std::exchange(row_, {}), "Non-Snoop(ns):", "Unsnooped:");
        const auto head = words(std::string_view(row).substr(0, row.find("LTR: RAW:")));
        if (head.empty()) {
            return;
        }
        const std::string_view block = head.back().substr(head.back().rfind(':') + 1, longestName);
        const auto snoopNs = parseUnsigned(wordAfter(row, "Snoop(ns):"));
        const auto otherNs = parseUnsigned(wordAfter(row, "Unsnooped:"));
        if (!snoopNs || !otherNs) {
            listing.warnOnce("a row of ltr_show lacks its figures; it is left out");
        } else if (block != "CURRENT_PLATFORM" && block != "AGGREGATED_SYSTEM") {
            // 0 is no demand.
            const std::uint64_t ns =
                std::min(*snoopNs, *otherNs) == 0 ? std::max(*snoopNs, *otherNs) : std::min(*snoopNs, *otherNs);
            addBlock(head.back(), block, wordAfter(row, "LTR_IGNORE:") == "1" ? 0 : ns);
        }
    }

private:
    void addBlock(std::string_view fullName, std::string_view block, std::uint64_t toleratedNs) {
        constexpr std::uint64_t shortBelowNs = 1000000; // 512 µs has held a package in PC8.
        DeviceGate gate{.gate = Gate::Latency,
                        .device = deviceOfBlock(block),
                        .saving = toleratedNs == 0 || toleratedNs >= shortBelowNs,
                        .suspicion = Suspicion::Fair};
        gate.device.address = printable(fullName.substr(0, longestName));
        gate.reading = toleratedNs == 0
                           ? fmt::format("ltr_show has no demand from {}", printable(block))
                           : fmt::format("ltr_show has {} for {}, at one instant",
                                         formatQuantity(static_cast<double>(toleratedNs) / 1e9, "s"), printable(block));
        if (!gate.saving) {
            gate.advice = "Read ltr_show again while nothing uses the device. If the figure stays, unload its driver "
                          "for a trial, and look for a newer driver or firmware.";
        }
        listing.addSleepEvidence(std::move(gate), quoteDepth_);
    }

    static constexpr std::size_t longestRow = 300;
    static constexpr std::size_t longestName = 40;

    std::string row_;
    std::size_t lastLine_ = 0;
    std::size_t quoteDepth_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makePackageCountsReader(Listing& listing) {
    return std::make_unique<PackageCountsReader>(listing);
}

std::unique_ptr<ListingReader> makeLtrReader(Listing& listing) {
    return std::make_unique<LtrReader>(listing);
}

} // namespace turboscope
