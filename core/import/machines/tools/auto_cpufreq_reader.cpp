#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// auto-cpufreq --debug, --stats, --live and --monitor. Each table is one sample: the load over a second, and the clocks
// of /proc/cpuinfo at its end.
namespace turboscope {
namespace {

/// The number at the start of "57°C" or "3300MHz".
double leadingFigure(std::string_view text) {
    return parseNumber(text.substr(0, text.find_first_not_of("0123456789.")));
}

/// "CPU0     98.0%   57 °C   2500 MHz". Releases differ in the colon, the order and the units, and the first had only
/// the clock.
std::optional<CpuSample> autoCpufreqRow(std::string_view text) {
    const auto parts = words(text, " \t:");
    const auto cpu = text.starts_with("CPU") ? parseUnsigned(parts[0].substr(3)) : std::nullopt;
    if (!cpu || *cpu >= maxCpus) {
        return std::nullopt;
    }
    CpuSample row{.cpu = static_cast<int>(*cpu)};
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const double figure = leadingFigure(parts[i]);
        const std::string_view unit = i + 1 < parts.size() ? parts[i + 1] : "";
        if (parts[i].ends_with('%') && figure <= 100) {
            row.busyPct = static_cast<float>(figure);
        } else if ((unit == "°C" || parts[i].ends_with("°C")) && figure > 0 && figure < 150) {
            row.temperatureC = static_cast<float>(figure);
        } else if ((unit == "MHz" || (i == 3 && unit.empty())) && figure >= 10 && figure < 2e4) {
            row.busyMhz = row.peakMhz = static_cast<float>(figure);
            row.source = ClockSource::Kernel;
        }
    }
    row.avgMhz = row.busyMhz * row.busyPct / 100;
    return row;
}

class AutoCpufreqReader : public ListingReader {
public:
    explicit AutoCpufreqReader(Listing& into) : ListingReader("auto-cpufreq", into) {}

    bool take(const PastedLine& line) override {
        const std::string_view text = line.text;
        if (text.starts_with("Linux distro:") || contains(lowerCase(text), "current cpu stat") ||
            (text.starts_with("Core") && wordAfter(text, "Core") == "Usage")) {
            endTable();
            inReport_ = true;
            return true;
        }
        return takeTurbo(text) || takeGovernor(text) || takeField(text) || (inReport_ && takeRow(text));
    }

    void startOutput(const PastedCommand& next) override {
        endTable();
        inReport_ = next.program() == "auto-cpufreq";
    }

    /// The report gives one value of each for all CPUs: the first CPU's driver and governor, and the widest limits.
    void endFile() override {
        for (const int cpu : cpus_) {
            listing.set(fmt::format("{}/cpu{}/uevent", cpuFolder, cpu), ""); // As in sysfs, a folder lists a CPU.
        }
        for (const int cpu : cpus_.empty() ? CpuSet{0} : cpus_) {
            for (const auto& [file, value] : names_) {
                listing.setFile(policyFile(cpu, file), value);
            }
            for (const auto& [file, mhz] : limitsMhz_) {
                listing.setRoundedClock(policyFile(cpu, file), 1000 * mhz);
            }
        }
        if (!cpus_.empty() && parseUnsigned(cpuCount_) == cpus_.size()) {
            listing.setFile(cpuFolder + "/online", formatCpuList(cpus_));
        }
    }

private:
    bool takeField(std::string_view value) {
        const std::string_view label = takeUntil(value, ':');
        value = trim(value);
        const double mhz = value.ends_with("MHz") ? leadingFigure(value) : missing;
        if ((label == "CPU max frequency" || label == "CPU min frequency") && mhz >= 10 && mhz < 2e4) {
            limitsMhz_[contains(label, "max") ? "scaling_max_freq" : "scaling_min_freq"] = mhz;
        } else if (!inReport_ || value.empty()) {
            return false;
        } else if (label == "Processor") {
            listing.describeModel(value);
        } else if (label == "Cores") {
            cpuCount_ = value;
        } else if (label == "Driver") {
            names_["scaling_driver"] = value;
        } else {
            return label == "Linux kernel" || label == "Architecture" || label == "Battery is" ||
                   label == "Total CPU usage" || label == "auto-cpufreq version";
        }
        return true;
    }

    bool takeGovernor(std::string_view text) {
        const bool namesOne = text.starts_with("Currently using: ") || text.starts_with("Setting to use");
        const auto parts = namesOne ? words(text, " \"“”") : std::vector<std::string_view>();
        if (parts.size() < 4 || parts.back() != "governor") {
            return false;
        }
        names_["scaling_governor"] = parts[parts.size() - 2];
        return true;
    }

    /// Where it finds no switch, as under amd-pstate-epp, it prints "off" whatever the CPU does.
    bool takeTurbo(std::string_view text) {
        if (contains(text, "CPU turbo is not available") || contains(text, "CPU turbo is controlled by") ||
            contains(text, "Changing CPU turbo is not supported")) {
            hasNoSwitch_ = true;
            if (listing.remarks.turboEvidence.starts_with(name)) {
                listing.reportTurbo(TurboState::Unknown, "", false);
            }
            return true;
        }
        const bool read = text.starts_with("Currently turbo boost is");
        const bool on = text.ends_with(" on");
        if ((!read && !contains(text, "etting turbo boost")) || (!on && !text.ends_with(" off"))) {
            return false;
        }
        const auto driver = names_.find("scaling_driver");
        if (hasNoSwitch_ || (driver != names_.end() && driver->second.ends_with("epp"))) {
            return true;
        }
        if (read) {
            listing.reportTurbo(on ? TurboState::On : TurboState::Off,
                                std::string(name) + " says that turbo boost is " + (on ? "on" : "off"), false);
        } else if (on) {
            listing.reportTurbo(TurboState::Unknown, "", false); // The write may fail.
        } else {
            listing.reportTurbo(TurboState::Off, std::string(name) + " turns it off, by the load and the temperature",
                                true);
        }
        return true;
    }

    bool takeRow(std::string_view text) {
        const auto row = autoCpufreqRow(text);
        if (!row || !(known(row->busyMhz) || known(row->busyPct))) {
            return false;
        }
        cpus_.insert(row->cpu);
        if (!known(row->busyPct)) {
            listing.addClockReading({.cpu = row->cpu, .mhz = row->busyMhz, .mayBeNominal = true});
            return true;
        }
        if (!table_.empty() && table_.back().cpu >= row->cpu) {
            endTable();
        }
        table_.push_back(*row);
        listing.countHeldValue();
        return true;
    }

    void endTable() {
        if (!table_.empty()) {
            listing.addToolEvidence(std::exchange(table_, {}));
        }
    }

    bool inReport_ = false;
    bool hasNoSwitch_ = false;
    std::string cpuCount_;
    CpuSet cpus_;
    std::vector<CpuSample> table_;
    std::map<std::string, std::string> names_; ///< This and the next are by the policy's file.
    std::map<std::string, double> limitsMhz_;
};

} // namespace

std::unique_ptr<ListingReader> makeAutoCpufreqReader(Listing& listing) {
    return std::make_unique<AutoCpufreqReader>(listing);
}

} // namespace turboscope
