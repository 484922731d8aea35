#include "base/units.h"
#include "import/machines/listing_reader.h"

#include <fmt/format.h>

#include <array>

// cpupower frequency-info, and cpufreq-info before it.
namespace turboscope {
namespace {

/// Each "800 MHz" or "4.79 GHz" in the text, in kHz.
std::vector<double> clocksInKhz(std::string_view text) {
    std::vector<double> clocks;
    const auto parts = words(text);
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const std::string_view unit = parts[i].substr(0, parts[i].find_first_of(".,"));
        const double factor =
            unit.size() == 3 && unit.ends_with("Hz") ? bareMultiplier(unit.substr(0, 1)) / 1e3 : missing;
        if (const double khz = parseNumber(parts[i - 1]) * factor; khz >= 1e4 && khz < 2e7) {
            clocks.push_back(khz);
        }
    }
    return clocks;
}

bool isOtherLineOfReport(std::string_view text) {
    constexpr std::array<std::string_view, 18> starts{"maximum transition latency",
                                                      "available cpufreq governors",
                                                      "within this range",
                                                      "cpufreq stats",
                                                      "cpufrequtils ",
                                                      "Report errors and bugs",
                                                      "Total States",
                                                      "Pstate-P",
                                                      "AMD PSTATE",
                                                      "amd-pstate limits",
                                                      "Highest Performance",
                                                      "Lowest ",
                                                      "Preferred Core",
                                                      "Error while evaluating Boost",
                                                      "boost state support",
                                                      "*is offline",
                                                      "Not Available",
                                                      "Unable to determine"};
    return contains(text, "MHz max turbo")
               ? !contains(text, " * ")
               : std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

class FrequencyInfoReader : public ListingReader {
public:
    explicit FrequencyInfoReader(Listing& into) : ListingReader("cpupower frequency-info", into) {}

    bool take(const PastedLine& line) override {
        if (const auto cpu = analyzedCpu(line.text)) {
            endPolicy();
            cpu_ = cpu;
            inReport_ = true;
            return false; // It may be idle-info's.
        }
        // A mail wraps the long lines, so one that lacks its figures is tried again with the next.
        if (const std::string start = std::exchange(unfinished_, {}); !start.empty()) {
            if (!contains(line.text, ": ") && takeField(start + ' ' + line.text) && unfinished_.empty()) {
                return true;
            }
            unfinished_ = unfinished_.ends_with(',') ? unfinished_ : "";
            if (!unfinished_.empty()) {
                return true;
            }
            listing.warn(fmt::format("{} lacks its value; it is left out", quote(start)));
        }
        return takeField(line.text) || takeState(line.text) || (inReport_ && isOtherLineOfReport(line.text));
    }

    void startOutput(const PastedCommand& next) override {
        if (!unfinished_.empty()) {
            listing.warn(fmt::format("{} lacks its value; it is left out", quote(std::exchange(unfinished_, {}))));
        }
        endPolicy();
        cpu_.reset();
        inReport_ = false;
        asRoot_ = next.asRoot;
        limitsAreOfCpu0_ = false;
        if (contains(next.words, "frequency-set") || (next.writesLastWord() && contains(next.words.back(), "_"))) {
            listing.forgetClockReadings();
        }
    }

private:
    bool takeField(std::string_view text) {
        std::string_view value = text;
        const std::string_view label = trim(takeUntil(value, ':'));
        value = trim(value);
        bool whole = true;
        if (label == "driver" && (inReport_ || contains(value, "pstate") || contains(value, "cpufreq"))) {
            driver_ = value;
            whole = !value.empty();
        } else if (label.starts_with("CPUs which ")) {
            whole = takeCpus(label, value);
        } else if (label == "hardware limits") {
            whole = takeRange(value, "cpuinfo_min_freq", "cpuinfo_max_freq");
            listing.remarks.topTool = "cpupower";
        } else if (label == "current policy") {
            whole = contains(value, "Unable") || takeRange(value, "scaling_min_freq", "scaling_max_freq");
        } else if (label == "available frequency steps" || label == "boost frequency steps") {
            whole = takeSteps(value, label.starts_with("boost") ? "scaling_boost_frequencies"
                                                                : "scaling_available_frequencies");
        } else if (text.starts_with("The governor ")) {
            const auto parts = words(text, " \"“”");
            whole = parts.size() > 2 && setFile("scaling_governor", parts[2]);
        } else if (label == "energy performance preference") {
            whole = !value.empty() && setFile("energy_performance_preference", value);
        } else if (contains(text, "Nominal Frequency:")) {
            whole = takeNominal(text);
        } else {
            return inReport_ && takeBoost(label, value);
        }
        inReport_ = true;
        unfinished_ = whole ? "" : text;
        return true;
    }

    /// "current CPU frequency: 1.40 GHz (asserted by call to kernel)", which is in kHz after -f.
    bool takeState(std::string_view text) {
        constexpr std::string_view clockLabel = "current CPU frequency";
        if (text.starts_with("no or unknown cpufreq driver")) {
            listing.noteMissingDriver();
        } else if (text.starts_with(clockLabel)) {
            std::string_view value = text.substr(clockLabel.size());
            const auto clocks = clocksInKhz(value);
            const double khz = clocks.empty() ? parseNumber(takeWord(value, ": \t")) : clocks.front();
            listing.addClockReading({.cpu = cpu_.value_or(limitsAreOfCpu0_ ? 0 : -1), .mhz = khz / 1000});
        } else {
            return false;
        }
        inReport_ = true;
        return true;
    }

    int cpu() {
        if (!cpu_) {
            limitsAreOfCpu0_ = true;
            listing.warnOnce("cpupower's report does not say which CPU it is of; it is taken for CPU 0's");
        }
        return cpu_.value_or(0);
    }

    bool setFile(std::string_view file, std::string_view value) {
        listing.setFile(policyFile(cpu(), file), value);
        return true;
    }

    bool takeCpus(std::string_view label, std::string_view value) {
        const CpuSet cpus = tryParseCpuList(value).value_or(CpuSet());
        if (cpus.empty()) {
            return !value.empty();
        }
        cpu_ = cpu_ && cpus.contains(*cpu_) ? *cpu_ : *cpus.begin();
        return setFile(contains(label, "coordinated") ? "affected_cpus" : "related_cpus", value);
    }

    bool takeRange(std::string_view value, std::string_view lowFile, std::string_view highFile) {
        const auto clocks = clocksInKhz(value);
        if (clocks.size() != 2) {
            return value.starts_with("Not Available");
        }
        listing.setRoundedClock(policyFile(cpu(), lowFile), clocks[0]);
        listing.setRoundedClock(policyFile(cpu(), highFile), clocks[1]);
        if (!driver_.empty()) {
            setFile("scaling_driver", driver_);
        }
        return true;
    }

    bool takeSteps(std::string_view value, std::string_view file) {
        const Strings steps = mapped(clocksInKhz(value), [&](double khz) { return formatFixed(khz, 0); });
        return value.ends_with("Hz") && setFile(file, join(steps, " "));
    }

    bool takeNominal(std::string_view text) {
        const auto clocks = clocksInKhz(text);
        if (!clocks.empty()) {
            listing.setFile(fmt::format("{}/cpu{}/acpi_cppc/nominal_freq", cpuFolder, cpu()),
                            formatFixed(clocks[0] / 1000, 0));
            listing.remarks.baseTool = "cpupower";
        }
        return !clocks.empty();
    }

    bool takeBoost(std::string_view label, std::string_view value) {
        if (label == "Supported" || label == "Active") {
            (label == "Active" ? inactive_ : unsupported_) = value == "no";
        }
        readRegisters_ = readRegisters_ || label == "Boost States";
        return label == "Supported" || label == "Active" || label == "Boost States";
    }

    /// "Active: yes" proves nothing: most releases print it whenever the CPU offers boost. On AMD, "Active: no" is also
    /// what a user gets who may not read the register, and under amd-pstate it is only inferred from two limits. See
    /// cpufreq_has_boost_support() in cpupower's helpers/misc.c.
    void endPolicy() {
        Listing::Remarks& remarks = listing.remarks;
        const bool intel = driver_.starts_with("intel");
        if (unsupported_ && (intel || driver_ == "acpi-cpufreq" || driver_.starts_with("amd"))) {
            remarks.turbo = TurboState::FirmwareOff;
            remarks.turboEvidence = "cpupower finds no support for boost";
        } else if (inactive_ && !unsupported_) {
            remarks.turboInDoubt = !intel && !readRegisters_ && (!asRoot_ || driver_.starts_with("amd"));
            remarks.turbo = remarks.turboInDoubt ? TurboState::Unknown : TurboState::Off;
            remarks.turboEvidence = "cpupower says that boost is not active";
        }
        driver_.clear();
        unsupported_ = inactive_ = readRegisters_ = false;
    }

    std::optional<int> cpu_;
    bool inReport_ = false;
    bool asRoot_ = false;
    bool limitsAreOfCpu0_ = false;
    std::string unfinished_;
    std::string driver_;
    bool unsupported_ = false;
    bool inactive_ = false;
    bool readRegisters_ = false;
};

} // namespace

std::optional<int> analyzedCpu(std::string_view text) {
    constexpr std::string_view tail = "nalyzing CPU ";
    const bool heads = text.size() > tail.size() + 2 && text.substr(1).starts_with(tail) && text.ends_with(':');
    const auto cpu = heads ? parseUnsigned(text.substr(tail.size() + 1, text.size() - tail.size() - 2)) : std::nullopt;
    return cpu && *cpu < maxCpus ? std::optional(static_cast<int>(*cpu)) : std::nullopt;
}

std::unique_ptr<ListingReader> makeFrequencyInfoReader(Listing& listing) {
    return std::make_unique<FrequencyInfoReader>(listing);
}

} // namespace turboscope
