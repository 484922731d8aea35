#pragma once

#include "files/warnings.h"
#include "import/machines/sleep/sleep_evidence.h"
#include "import/machines/tools/tool_evidence.h"
#include "machine/settings.h"
#include "os/table_os.h"

#include <map>

namespace turboscope {

/// The settings in a paste, under the names of the kernel's nodes that they were printed from. The readers of formats
/// fill it, and the code that reads a live machine then reads it as a capture.
class Listing {
public:
    /// Starts a file. Its values replace those of earlier files without a warning.
    void startFile(Warnings& warnings);
    void endFile();
    /// Of the lines to come. A value in a quote is older than the writer's own, wherever it stands.
    void setQuoteDepth(std::size_t depth) { quoteDepth_ = depth; }
    [[nodiscard]] std::size_t quoteDepth() const { return quoteDepth_; }

    /// A Linux file by its full path. Leaves out a value that the file cannot hold, with a warning.
    void setFile(const std::string& path, std::string_view value);
    /// A clock that was printed to 10 MHz, which must not pass for a cap beside the exact figure.
    void setRoundedClock(const std::string& path, double khz);
    /// A sysctl, or any other node whose value needs no check.
    void set(const std::string& name, std::string value);
    /// A field of /proc/cpuinfo.
    void describeCpu(const std::string& field, std::string_view value);
    /// The CPU's name, and the maker that it shows.
    void describeModel(std::string_view name);
    /// What a tool says of turbo without naming the switch.
    void reportTurbo(TurboState state, std::string evidence, bool inDoubt);
    /// Any of what ToolEvidence adds up.
    template <typename Evidence>
    void addToolEvidence(Evidence evidence) {
        ++valueCount_;
        remarks.tools.add(std::move(evidence));
    }
    /// Any of what SleepEvidence adds up, and the depth of the quote that it stood in.
    template <typename Evidence>
    void addSleepEvidence(Evidence evidence, std::size_t depth) {
        ++valueCount_;
        remarks.sleep.add(std::move(evidence), depth, *warnings_);
    }
    /// For a value that its reader holds back until the rest of the output has come.
    void countHeldValue() { ++valueCount_; }
    /// The clock that a CPU ran at when the tool looked.
    void addClockReading(const ClockReading& reading);
    /// They are of the time before a setting changed. With -1, those of all CPUs are forgotten.
    void forgetClockReadings(int cpu = -1);
    void noteMissingDriver();
    void warn(std::string_view text) { warnings_->aboutLine(text); }
    void warnOnce(std::string_view text) { warnings_->aboutFile(text); }

    /// Rises with each value that is set.
    [[nodiscard]] std::size_t valueCount() const { return valueCount_; }
    [[nodiscard]] const std::map<std::string, std::string>& nodes() const { return nodes_; }
    /// Throws if the values are of two systems.
    void defineIn(TableOs& os) const;

    /// What a tool says that no node holds.
    struct Remarks {
        TurboState turbo = TurboState::Unknown;
        std::string turboEvidence;
        bool turboInDoubt = false;
        double topMhz = missing; ///< Of the fastest CPU.
        std::string topTool;     ///< What printed the policies' highest clock, if it was not read from sysfs.
        std::string baseTool;    ///< Likewise for the nominal clock.
        bool virtualMachine = false;
        bool noFrequencyDriver = false;
        std::vector<ClockReading> clockReadings;
        ToolEvidence tools;
        SleepEvidence sleep;
    };
    Remarks remarks;

private:
    void followQuoteDepth();

    Warnings* warnings_ = nullptr;
    std::map<std::string, std::string> nodes_;
    std::map<std::string, std::string> cpuFields_;
    std::map<std::string, std::size_t> setInThisFile_; ///< With the depth of the quote that it stood in.
    std::set<std::string> rounded_;
    std::size_t valueCount_ = 0;
    std::size_t repeats_ = 0;
    std::size_t quoteDepth_ = 0;
    std::optional<std::size_t> shallowestQuote_; ///< Of this file's values.
    /// The first change of each file name, so that many CPUs make one entry.
    std::map<std::string, std::string> changes_;
    std::map<std::string, std::string> quotedChanges_;
    bool sawPolicyFolder_ = false;
};

/// The file of that CPU's frequency policy.
std::string policyFile(int cpu, std::string_view name);

} // namespace turboscope
