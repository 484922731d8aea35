#pragma once

#include "import/machines/capture_reader.h"
#include "import/machines/cpupower_monitor.h"
#include "import/machines/listing_reader.h"
#include "import/machines/skimmer.h"
#include "import/turbostat/turbostat_reader.h"

namespace turboscope {

inline constexpr std::size_t maxPastedLineBytes = 65536;
/// Of the settings and registers in a paste.
inline constexpr std::size_t maxCaptureBytes = std::size_t{64} << 20U;

/// Hands each line of one paste to the reader of its format.
class PasteScanner {
public:
    /// `sink` gets the samples, `listing` the settings, and `os` the registers.
    PasteScanner(const LineReader& lines, Listing& listing, TableOs& os, const UpdateSink& sink);

    void take(std::string_view rawLine);
    /// Sends what is left. Throws if nothing was understood.
    void finish();

    [[nodiscard]] const TurbostatReader& turbostat() const { return turbostat_; }
    [[nodiscard]] bool listedAnything() const { return listed_ || capture_.foundAnything(); }
    /// "read lscpu and sysfs files; skipped 3 other lines". Empty for one of our captures.
    [[nodiscard]] std::string summary() const;
    [[nodiscard]] Strings warnings() const;
    /// The last line of each run but the last. Nothing where settings between two runs may belong to either.
    [[nodiscard]] std::vector<std::optional<std::size_t>> runEnds() const;

private:
    /// The lines between the tables of two runs.
    struct Gap {
        std::size_t tableEnd = 0;
        std::size_t listingEnd = 0;
        std::size_t writeLine = 0; ///< Of the first command that writes to sysfs, if any.
        std::set<const ListingReader*> readers;
    };

    [[nodiscard]] std::size_t lastTableLine() const { return std::max(turbostat_.lastRowLine(), lastMonitorLine_); }
    /// Returns whether some reader knew the line.
    bool readLine(std::string_view rawLine);
    void countAsSkipped() { firstSkipped_ = skipped_++ == 0 ? lines_.lineNumber() : firstSkipped_; }
    void followRuns(const PastedLine& line, bool listed, std::size_t tableEnd);
    void followQuotes(const PastedLine& line);
    bool takeListing(const PastedLine& line);
    void startOutput(const PastedCommand& next);
    void credit(const ListingReader& reader, std::size_t valuesBefore);

    const LineReader& lines_;
    Listing& listing_;
    const UpdateSink& sink_;
    Warnings warnings_;
    Strings turbostatWarnings_;
    TurbostatReader turbostat_;
    CpupowerMonitor monitor_;
    CaptureReader capture_;
    Skimmer skimmer_;
    std::vector<std::unique_ptr<ListingReader>> readers_;
    bool listed_ = false;
    bool outputIsOpen_ = false; ///< A line was listed since the last command.
    std::size_t listedBytes_ = 0;
    std::size_t lastMonitorLine_ = 0;
    Gap aboveFirstTable_;
    Gap sinceLastTable_;
    std::size_t lastBreakLine_ = 0; ///< A command, a heading, a banner or a listing, none of which is within a run.
    std::vector<Gap> gaps_;
    Strings kinds_;
    std::size_t skipped_ = 0;
    std::size_t firstSkipped_ = 0;
};

} // namespace turboscope
