#pragma once

#include "import/machines/listing.h"
#include "import/pasted_line.h"

#include <memory>

namespace turboscope {

/// Reads one tool's account of the settings. It is shown each line of a paste that no other reader has taken.
class ListingReader {
public:
    ListingReader(std::string_view toolName, Listing& into) : name(toolName), listing(into) {}
    ListingReader(const ListingReader&) = delete;
    ListingReader& operator=(const ListingReader&) = delete;
    virtual ~ListingReader() = default;

    /// Returns whether the line is of this format. The line is not blank.
    virtual bool take(const PastedLine& line) = 0;
    /// The output so far has ended, and that of `next` starts. At the end of the file, `next` is empty.
    virtual void startOutput(const PastedCommand& /*next*/) {}
    /// After the last startOutput(), for what is put together from the output of several commands.
    virtual void endFile() {}

    const std::string_view name; ///< As in "read lscpu".

protected:
    Listing& listing;
};

/// "analyzing CPU 3:", which heads both of cpupower's reports.
std::optional<int> analyzedCpu(std::string_view text);

/// The working folder in which the command prints its output.
std::string folderAfter(const PastedCommand& command, const std::string& before);

std::unique_ptr<ListingReader> makeCatReader(Listing& listing);
std::unique_ptr<ListingReader> makeTlpStatReader(Listing& listing);
std::unique_ptr<ListingReader> makeSysfsReader(Listing& listing);
std::unique_ptr<ListingReader> makeSysctlReader(Listing& listing);
std::unique_ptr<ListingReader> makeFrequencyInfoReader(Listing& listing);
std::unique_ptr<ListingReader> makeIdleInfoReader(Listing& listing);
std::unique_ptr<ListingReader> makeCpuinfoReader(Listing& listing);
std::unique_ptr<ListingReader> makeLscpuReader(Listing& listing);
std::unique_ptr<ListingReader> makeLscpuTableReader(Listing& listing);
std::unique_ptr<ListingReader> makeRyzenadjReader(Listing& listing);
std::unique_ptr<ListingReader> makeThrottledReader(Listing& listing);
std::unique_ptr<ListingReader> makeKernelLogReader(Listing& listing);
std::unique_ptr<ListingReader> makeAutoCpufreqReader(Listing& listing);
std::unique_ptr<ListingReader> makeVcgencmdReader(Listing& listing);
std::unique_ptr<ListingReader> makePowerdReader(Listing& listing);
std::unique_ptr<ListingReader> makePowerdxxReader(Listing& listing);
std::unique_ptr<ListingReader> makePowertopIdleReader(Listing& listing);
std::unique_ptr<ListingReader> makePowertopOverviewReader(Listing& listing);
std::unique_ptr<ListingReader> makePackageCountsReader(Listing& listing);
std::unique_ptr<ListingReader> makeLtrReader(Listing& listing);
std::unique_ptr<ListingReader> makePowertopTunablesReader(Listing& listing);
std::unique_ptr<ListingReader> makeLspciReader(Listing& listing);
std::unique_ptr<ListingReader> makePciconfReader(Listing& listing);

} // namespace turboscope
