#include "import/machines/paste_scanner.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// People point at a line with an arrow.
void cutRemark(std::string& text) {
    for (const std::string_view arrow : {" <-", "\t<-", " <<", " <=== ", " ←"}) {
        text.resize(std::min(text.find(arrow), text.size()));
    }
    text.resize(trim(text).size());
}

} // namespace

PasteScanner::PasteScanner(const LineReader& lines, Listing& listing, TableOs& os, const UpdateSink& sink)
    : lines_(lines), listing_(listing), sink_(sink), warnings_(lines), turbostat_(lines, sink), monitor_(warnings_),
      capture_(lines, os), skimmer_(lines) {
    listing_.startFile(warnings_);
    // These know their lines by marks that no other format has, and some are printed by a cat.
    for (const auto make : {makePackageCountsReader, makeLtrReader, makePowertopOverviewReader,
                            makePowertopTunablesReader, makePowertopIdleReader, makeLspciReader, makePciconfReader}) {
        readers_.push_back(make(listing_));
    }
    // Those that hold a line back come next, so that they see the following one and keep the order of the values.
    for (const auto make : {makeCatReader, makeSysctlReader, makeTlpStatReader, makeSysfsReader,
                            makeFrequencyInfoReader, makeIdleInfoReader, makeCpuinfoReader, makeRyzenadjReader,
                            makeThrottledReader, makeKernelLogReader, makeAutoCpufreqReader, makeVcgencmdReader,
                            makePowerdReader, makePowerdxxReader, makeLscpuTableReader, makeLscpuReader}) {
        readers_.push_back(make(listing_));
    }
}

void PasteScanner::take(std::string_view rawLine) {
    // A long log is nearly all rows, which no other reader needs to see.
    if (const std::string_view text = trim(rawLine); turbostat_.lastLineWasRow() && !text.empty() &&
                                                     text.front() >= '0' && text.front() <= '9' && text.back() >= '0' &&
                                                     text.back() <= '9' && !contains(text, ":")) {
        turbostat_.take(rawLine);
        skimmer_.noteEvidence();
        return;
    }
    if (!skimmer_.admits(rawLine, turbostat_.foundTable()) && !capture_.isOurs()) {
        if (!trim(rawLine).empty()) {
            countAsSkipped();
        }
        return;
    }
    const std::size_t valuesBefore = listing_.valueCount();
    if (readLine(rawLine)) {
        skimmer_.noteKnownLine();
    }
    // Any "/path:text" is taken for a file, as in the output of a grep that has nothing to do with the CPU.
    const bool gaveValue =
        listing_.valueCount() != valuesBefore && (!rawLine.starts_with('/') || rawLine.starts_with("/sys/") ||
                                                  rawLine.starts_with("/proc/") || rawLine.starts_with(captureNotes));
    if (gaveValue || lastTableLine() == lines_.lineNumber() || isRegisterLine(rawLine)) {
        skimmer_.noteEvidence();
    }
}

bool PasteScanner::readLine(std::string_view rawLine) {
    const bool overlong = rawLine.size() > maxPastedLineBytes && !rawLine.starts_with("kern.");
    PastedLine line = readPastedLine(overlong ? "" : rawLine, lines_.lineNumber());
    cutRemark(line.text);
    if (!capture_.take(line.text) && line.command) {
        startOutput(*line.command);
    }
    followQuotes(line);
    const std::size_t tableEnd = lastTableLine();
    const bool listed = !line.command && !line.text.empty() && (isRegisterLine(line.text) || takeListing(line));
    listedBytes_ += listed ? rawLine.size() + 1 : 0;
    if (listedBytes_ > maxCaptureBytes) {
        throw lines_.error("the file is larger than the limit of {} MiB", maxCaptureBytes >> 20U);
    }
    const bool logged = !listed && turbostat_.take(line.markedUp ? line.text : rawLine);
    if (listed) {
        outputIsOpen_ = true;
        if (!lines_.lineIsWhole() && !capture_.isOurs() && line.text.back() >= '0' && line.text.back() <= '9') {
            warnings_.aboutLine("the last line has no ending, so its last figure may be cut short");
        }
    } else if (!logged && !line.command && (overlong || !line.text.empty())) {
        countAsSkipped();
    }
    followRuns(line, listed, tableEnd);
    return listed || logged || line.command;
}

void PasteScanner::followRuns(const PastedLine& line, bool listed, std::size_t tableEnd) {
    if (line.number == turbostat_.headerLine() || line.number == lastMonitorLine_) {
        sinceLastTable_.tableEnd = tableEnd;
        if (tableEnd == 0) {
            aboveFirstTable_ = sinceLastTable_;
        } else if (lastBreakLine_ > tableEnd) {
            gaps_.push_back(sinceLastTable_);
        }
        sinceLastTable_ = {};
    } else if (listed) {
        lastBreakLine_ = sinceLastTable_.listingEnd = line.number;
    } else if (line.command || !line.heading().empty() || line.text.starts_with("turbostat v")) {
        lastBreakLine_ = line.number;
    }
    if (line.command && line.command->writesLastWord() && contains(line.text, "/sys/") &&
        sinceLastTable_.writeLine == 0) {
        sinceLastTable_.writeLine = line.number;
    }
}

std::vector<std::optional<std::size_t>> PasteScanner::runEnds() const {
    return mapped(gaps_, [&](const Gap& gap) -> std::optional<std::size_t> {
        if (gap.writeLine > 0 || gap.readers.empty()) {
            return std::max(gap.writeLine, gap.tableEnd);
        }
        // The same tools' output before the first run, or after the last, shows the writer's habit.
        const bool listsFirst = std::ranges::includes(aboveFirstTable_.readers, gap.readers);
        if (listsFirst == std::ranges::includes(sinceLastTable_.readers, gap.readers)) {
            return std::nullopt;
        }
        return listsFirst ? gap.tableEnd : gap.listingEnd;
    });
}

void PasteScanner::followQuotes(const PastedLine& line) {
    // The rest of a wrapped line may have lost its quote marks, so it stays with its start.
    if (line.text.empty() || line.quoteDepth == listing_.quoteDepth() ||
        (outputIsOpen_ && line.text.find_first_of(":=") == std::string::npos)) {
        return;
    }
    if (outputIsOpen_) {
        startOutput({}); // Values that a reader still holds belong to the earlier depth.
    }
    listing_.setQuoteDepth(line.quoteDepth);
}

bool PasteScanner::takeListing(const PastedLine& line) {
    for (const auto& reader : readers_) {
        const std::size_t before = listing_.valueCount();
        const bool taken = reader->take(line);
        credit(*reader, before);
        if (taken) {
            sinceLastTable_.readers.insert(reader.get());
            return true;
        }
    }
    if (!monitor_.take(line)) {
        return false;
    }
    lastMonitorLine_ = line.number;
    return true;
}

void PasteScanner::startOutput(const PastedCommand& next) {
    outputIsOpen_ = false;
    monitor_.startOutput(next);
    for (const auto& reader : readers_) {
        const std::size_t before = listing_.valueCount();
        reader->startOutput(next);
        credit(*reader, before);
    }
}

void PasteScanner::credit(const ListingReader& reader, std::size_t valuesBefore) {
    if (listing_.valueCount() != valuesBefore && !contains(kinds_, reader.name)) {
        kinds_.emplace_back(reader.name);
        listed_ = true;
    }
}

void PasteScanner::finish() {
    startOutput({});
    for (const auto& reader : readers_) {
        const std::size_t before = listing_.valueCount();
        reader->endFile();
        credit(*reader, before);
    }
    listing_.endFile();
    if (capture_.foundAnything()) {
        capture_.finish();
        kinds_.emplace_back("registers");
    }
    if (turbostat_.foundTable() || (turbostat_.foundBanner() && !capture_.foundAnything() && monitor_.empty())) {
        turbostatWarnings_ = turbostat_.finish();
        kinds_.insert(kinds_.begin(), turbostat_.foundTable() ? 1 : 0, "turbostat's table");
        kinds_.insert(kinds_.begin(), turbostat_.foundBanner() ? 1 : 0, "turbostat's banner");
    }
    if (!monitor_.empty() && turbostat_.foundTable()) {
        warnings_.aboutFile("cpupower monitor's table is left out, since it is of other seconds than turbostat's");
    } else if (!monitor_.empty()) {
        if (turbostat_.foundBanner()) {
            warnings_.aboutFile("turbostat's banner is left out, since it has no table of its own");
        }
        monitor_.send(sink_);
        kinds_.insert(kinds_.begin(), "cpupower monitor");
    }
    if (kinds_.empty()) {
        const Strings faults = warnings_.list();
        throw lines_.error("{}{}",
                           lines_.lineNumber() == 0
                               ? "the file is empty"
                               : "no clock and no setting could be read: this is neither a Turboscope recording nor a "
                                 "capture, nor the English output of turbostat, powertop, cpupower, tlp-stat, lscpu, "
                                 "lspci -vv, pciconf -lc, sysctl, a grep of sysfs, ryzenadj, throttled, auto-cpufreq, "
                                 "vcgencmd, powerd or powerd++, nor pmc_core's package_cstate_show or ltr_show, nor "
                                 "dmesg's lines about throttling. For a benchmark's output, use compare",
                           faults.empty() ? "" : fmt::format(" ({})", faults.front()));
    }
}

std::string PasteScanner::summary() const {
    const std::string skipped = skipped_ == 0 ? "nothing"
                                              : fmt::format("{}, {}line {}", countOf(skipped_, "other line"),
                                                            skipped_ == 1 ? "" : "from ", firstSkipped_);
    return capture_.isOurs() && skipped_ == 0 && !turbostat_.foundTable()
               ? ""
               : fmt::format("{}: read {}; skipped {}", lines_.name(), joinWithAnd(kinds_), skipped);
}

Strings PasteScanner::warnings() const {
    Strings all = turbostatWarnings_;
    append(all, warnings_.list());
    return all;
}

} // namespace turboscope
