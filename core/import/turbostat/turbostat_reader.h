#pragma once

#include "files/warnings.h"
#include "import/turbostat/turbostat_interval.h"
#include "import/turbostat/turbostat_preamble.h"
#include "import/turbostat/turbostat_runs.h"
#include "import/turbostat/turbostat_throttling.h"
#include "import/turbostat/turbostat_wrapping.h"
#include "samples/timeline.h"

namespace turboscope {

inline constexpr std::string_view missingRowsWarning =
    "some CPUs seem to have no row, so nothing is ruled out that depends on them";

/// Turns a turbostat log into a machine and its samples, a line at a time. Other text may lie between the lines.
class TurbostatReader {
public:
    /// `lines` names the place in messages.
    TurbostatReader(const LineReader& lines, const UpdateSink& sink) : lines_(lines), sink_(sink), warnings_(lines) {}

    /// Returns whether the line is turbostat's.
    bool take(std::string_view rawLine);
    [[nodiscard]] bool foundTable() const { return table_.has_value(); }
    [[nodiscard]] bool lastLineWasRow() const { return lastRowLine_ > 0 && lines_.lineNumber() == lastRowLine_ + 1; }
    [[nodiscard]] std::size_t headerLine() const { return headerLine_; }
    [[nodiscard]] std::size_t lastRowLine() const { return lastRowLine_; }
    [[nodiscard]] bool foundBanner() const { return preamble_.describesMachine(); }
    /// The table has no CPU column, so the numbers of its CPUs are ours.
    [[nodiscard]] bool numberedByRow() const { return numberedByRow_; }
    /// Sends what is left, and returns the warnings.
    Strings finish();

private:
    /// What is known of one run of turbostat.
    struct Run {
        double statedIntervalS = missing;
        std::optional<bool> summaryOnly; ///< Where the command line or the rows so far tell.
        double lastTimestampS = missing;
        TurbostatThrottling throttling;
    };

    bool takeRestOfHeader(const std::string& line);
    bool takeRowLine(const std::string& line, bool followsRow);
    void takeHeader(TurbostatTable table);
    void takeRow(const TurbostatRow& row);
    void takeRowWithoutNumber(TurbostatRow row);
    bool takeOtherLine(std::string_view line);
    void takeCommandLine(std::string_view line);
    void takeElapsed(double seconds);

    [[nodiscard]] bool unnamedRowsAreCpus(bool headerRepeats) const;
    void endTable(bool headerRepeats = false);
    void endInterval();
    void sendHeld(double nextTimestampS);
    void send(const TurbostatInterval& interval, double nextTimestampS);
    void updateMachine(const TurbostatInterval& interval, const std::string& timing);

    const LineReader& lines_;
    const UpdateSink& sink_;
    Warnings warnings_;
    TurbostatPreamble preamble_;
    Run run_;
    TurbostatRuns runs_;
    std::optional<TurbostatTable> table_;
    std::size_t headerLine_ = 0;
    std::size_t headerEndLine_ = 0;
    bool headerRepeated_ = false;
    std::optional<WrappedRows> wrappedRows_; ///< Where the header was wrapped.
    std::string lastRow_;
    std::size_t lastRowLine_ = 0;
    bool numberedByRow_ = false;
    double elapsedS_ = missing; ///< For the interval to come.
    TurbostatInterval interval_;
    /// A run's first interval waits for the second timestamp, which tells its length.
    std::optional<TurbostatInterval> held_;
    /// Rows without ids wait for the table's end: they may be intervals, or a summary and its CPUs.
    std::vector<TurbostatRow> unnamedRows_;

    MachinePtr machine_;
    std::map<int, Cpu> topology_;
    std::size_t machineDigest_ = 0;
    std::size_t machinesSent_ = 0;
    std::string timingRemark_;
    double lastTimeS_ = 0;
};

} // namespace turboscope
