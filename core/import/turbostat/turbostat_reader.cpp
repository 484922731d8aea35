#include "import/turbostat/turbostat_reader.h"

#include "import/pasted_line.h"
#include "import/turbostat/turbostat_options.h"
#include "samples/format/sample_fields.h"
#include "samples/package_sleep.h"

namespace turboscope {
namespace {

constexpr double turbostatDefaultIntervalS = 5;
constexpr std::size_t maxMachineChanges = 256;
constexpr std::size_t longestTurbostatLine = 65536;

std::string describeMissingRows(const TurbostatInterval& interval) {
    const CpuSample whole = interval.summary.value_or(TurbostatRow()).cpu;
    return fmt::format(
        "Some CPUs seem to have no row, so figures for all CPUs are of the listed ones only.{}",
        known(whole.busyMhz + whole.busyPct)
            ? fmt::format(" turbostat's own summary has {:.0f} MHz at {:.2f}% busy.", whole.busyMhz, whole.busyPct)
            : "");
}

/// "...", "[...]" or "<snip>", where somebody has left rows out.
bool marksOmission(std::string_view line) {
    const auto parts = words(line, " \t[]()<>-");
    return parts.size() <= 4 && std::ranges::any_of(parts, [](std::string_view word) {
               return word.starts_with("...") || word == "…" || word.starts_with("snip") || word == "truncated";
           });
}

void noteSuspend(Sample& sample, Warnings& warnings) {
    for (PackageSample& package : sample.packages) {
        if (holdsSuspend(package)) {
            warnings.aboutFile("GFX%rc6 is over 100, so the machine was suspended during the run, and the package's "
                               "states are not those of an idle machine that is awake");
        } else {
            package.gpuSleepPct = std::min(package.gpuSleepPct, 100.0F);
        }
    }
}

bool standsBetweenRuns(const PastedLine& pasted, std::string_view cleanLine) {
    return !pasted.heading().empty() || (pasted.command && contains(cleanLine, "turbostat"));
}

} // namespace

bool TurbostatReader::take(std::string_view rawLine) {
    if (rawLine.size() > longestTurbostatLine) {
        warnings_.aboutLine("the line is too long for turbostat's; it is left out");
        return false;
    }
    const std::string line = cleanTurbostatLine(rawLine);
    if (takeRestOfHeader(line)) {
        return true;
    }
    const bool followsRow = lastLineWasRow();
    if (wrappedRows_) {
        const auto [taken, endedRow] = wrappedRows_->take(*table_, line, warnings_);
        takeRowLine(endedRow, followsRow);
        if (taken) {
            lastRowLine_ = lines_.lineNumber();
            return true;
        }
    }
    if (table_ && !wrappedRows_ && takeRowLine(line, followsRow)) {
        return true;
    }
    if (table_ && (followsRow || lines_.lineNumber() == headerLine_ + 1) && known(parseNumber(line))) {
        warnings_.aboutLine("a figure stands alone, so a row may have been wrapped; it is left out");
    } else if (auto table = TurbostatTable::fromHeader(line)) {
        takeHeader(std::move(*table));
    } else {
        interval_.endsInOmission = interval_.endsInOmission || (followsRow && marksOmission(line));
        if (takeOtherLine(line)) {
            return true;
        }
        if (table_ && standsBetweenRuns(readPastedLine(rawLine, 0), line)) {
            runs_.takeBreak(false);
        }
        return false;
    }
    return true;
}

bool TurbostatReader::takeRestOfHeader(const std::string& line) {
    if (!table_ || lastRowLine_ > headerLine_ || lines_.lineNumber() > headerEndLine_ + 2 ||
        !table_->continuedBy(line)) {
        return false;
    }
    auto longer = TurbostatTable::fromHeader(join(wordList(join(table_->names(), " ") + ' ' + line), " "));
    if (!longer) {
        throw lines_.error(
            "the table's lines were wrapped, and its columns cannot be told apart: join each row's lines");
    }
    table_ = std::move(longer);
    headerEndLine_ = lines_.lineNumber();
    wrappedRows_.emplace();
    return true;
}

/// Returns whether the line is a row, even a faulty one.
bool TurbostatReader::takeRowLine(const std::string& line, bool followsRow) {
    std::string fault;
    const auto row = table_ && !line.empty() ? table_->readRow(line, fault) : std::nullopt;
    if (!row) {
        if (!fault.empty()) {
            warnings_.aboutLine(fault + "; it is left out");
        }
        return !fault.empty();
    }
    const bool occursOnce =
        row->cpu.cpu >= 0 || (row->kind == TurbostatRow::Kind::Summary && !run_.summaryOnly.value_or(false));
    if (followsRow && occursOnce && line == lastRow_) {
        warnings_.aboutLine("the row repeats the one before; it is left out");
    } else {
        takeRow(*row);
    }
    lastRow_ = line;
    lastRowLine_ = wrappedRows_ ? lastRowLine_ : lines_.lineNumber();
    return true;
}

void TurbostatReader::takeHeader(TurbostatTable table) {
    // Of a wrapped header, this is only the first line.
    const bool repeats =
        table_ && (wrappedRows_ ? std::ranges::mismatch(table.names(), table_->names()).in1 == table.names().end()
                                : table_->names() == table.names());
    wrappedRows_.reset();
    endTable(repeats);
    if (!repeats || runs_.nextHeaderStartsRun()) {
        sendHeld(missing);
    }
    runs_.takeHeader();
    table_ = std::move(table);
    headerLine_ = headerEndLine_ = lines_.lineNumber();
    headerRepeated_ = repeats;
}

void TurbostatReader::takeRow(const TurbostatRow& row) {
    runs_.takeRow();
    if (!lines_.lineIsWhole() && (!wrappedRows_ || lastRowLine_ == lines_.lineNumber())) {
        warnings_.aboutLine("the last line has no ending, so its last figure may be cut short");
    }
    if (row.cpu.cpu >= maxCpus) {
        throw lines_.error("CPU {} is not below the limit of {}", row.cpu.cpu, maxCpus);
    }
    if (row.kind == TurbostatRow::Kind::Unnamed) {
        unnamedRows_.push_back(row);
        if (unnamedRows_.size() > maxCpus + 1) {
            run_.summaryOnly = true;
        }
        if (run_.summaryOnly.value_or(false)) {
            endTable();
        }
    } else if (row.kind == TurbostatRow::Kind::Summary) {
        endInterval();
        interval_.summary = row;
    } else if (row.cpu.cpu < 0) {
        takeRowWithoutNumber(row);
    } else {
        if (interval_.cpus().contains(row.cpu.cpu)) {
            endInterval();
        }
        interval_.addCpu(row);
    }
}

void TurbostatReader::takeRowWithoutNumber(TurbostatRow row) {
    if (contains(table_->names(), "CPU")) {
        warnings_.aboutLine("the row has no CPU number; it is left out");
        return;
    }
    if (interval_.cpus().size() == maxCpus) {
        throw lines_.error("the interval has more rows than the limit of {} CPUs", maxCpus);
    }
    if (!std::exchange(numberedByRow_, true)) {
        warnings_.aboutFile("the table has no CPU column, so its CPUs are numbered in the order of their rows, which "
                            "may not be the kernel's");
    }
    row.cpu.cpu = static_cast<int>(interval_.cpus().size());
    interval_.addCpu(row);
}

bool TurbostatReader::takeOtherLine(std::string_view line) {
    const auto parts = words(line, " \t,;\"");
    if (parts.size() == 2 && parts[1] == "sec" && known(plausibleSeconds(parts[0]))) {
        takeElapsed(plausibleSeconds(parts[0]));
    } else if (parts.size() > 2 && parts[0] == "Measurement" && parts[1] == "interval:") {
        endTable();
        run_.statedIntervalS = plausibleSeconds(parts[2]);
    } else if (parts.size() > 1 && parts[0] == "turbostat" && (parts[1] == "version" || parts[1].starts_with('v'))) {
        endTable();
        sendHeld(missing);
        run_.lastTimestampS = missing;
        run_.throttling = TurbostatThrottling(parts.size() > 2 ? parts[2] : "");
        preamble_ = {};
        runs_.takeBreak(true);
    } else if (contains(line, "turbostat")) {
        takeCommandLine(line);
        return false;
    } else {
        return preamble_.take(line);
    }
    return true;
}

void TurbostatReader::takeCommandLine(std::string_view line) {
    if (const auto options = readTurbostatOptions(line)) {
        endTable();
        sendHeld(missing);
        run_ = {.statedIntervalS = options->intervalS, .summaryOnly = options->summaryOnly};
    }
}

void TurbostatReader::takeElapsed(double seconds) {
    // Older releases print it after the table, newer ones before.
    if (known(elapsedS_) || (interval_.empty() && unnamedRows_.empty())) {
        endTable();
        elapsedS_ = seconds;
    } else {
        elapsedS_ = seconds;
        endTable();
    }
}

bool TurbostatReader::unnamedRowsAreCpus(bool headerRepeats) const {
    const std::size_t count = unnamedRows_.size();
    if (count < 2 || run_.summaryOnly.value_or(false)) {
        return false;
    }
    const TurbostatRow& first = unnamedRows_.front();
    if (known(first.timeS) && known(unnamedRows_[1].timeS)) {
        return unnamedRows_[1].timeS <= first.timeS; // The summary carries the time of the last CPU.
    }
    std::size_t ragged = 0;
    Mean busyPct;
    Mean busyMhz;
    double spreadPct = 0;
    for (const TurbostatRow& row : std::span(unnamedRows_).subspan(1)) {
        ragged += row.full ? 0 : 1;
        busyPct.add(row.cpu.busyPct);
        busyMhz.add(row.cpu.busyMhz, row.cpu.busyPct);
        spreadPct = std::fmax(spreadPct, std::abs(row.cpu.busyPct - first.cpu.busyPct));
    }
    const bool firstIsMean = !(std::abs(busyPct.value() - first.cpu.busyPct) > 0.1 + first.busyErrorPct);
    // Steady intervals are near their mean too, but rows that differ widely hardly hit it by chance.
    const bool firstSumsUp = spreadPct > 10 && std::abs(busyPct.value() - first.cpu.busyPct) < 0.3 &&
                             !(std::abs(busyMhz.value() / first.cpu.busyMhz - 1) > 0.02);
    return run_.summaryOnly.has_value() || known(elapsedS_) || (count > 2 && ragged * 2 >= count - 1) ||
           (headerRepeats && firstIsMean) || firstSumsUp;
}

void TurbostatReader::endTable(bool headerRepeats) {
    endInterval();
    if (unnamedRowsAreCpus(headerRepeats || headerRepeated_)) {
        interval_.summary = unnamedRows_.front();
        for (const TurbostatRow& row : std::span(unnamedRows_).subspan(1)) {
            takeRowWithoutNumber(row);
        }
        unnamedRows_.clear();
        endInterval();
    }
    for (const TurbostatRow& row : std::exchange(unnamedRows_, {})) {
        interval_.summary = row;
        endInterval();
    }
}

void TurbostatReader::endInterval() {
    if (interval_.empty()) {
        return;
    }
    TurbostatInterval interval = std::exchange(interval_, {});
    interval.elapsedS = std::exchange(elapsedS_, missing);
    sendHeld(interval.timeS());
    if (known(interval.timeS()) && !known(run_.lastTimestampS)) {
        held_ = std::move(interval);
    } else {
        send(interval, missing);
    }
}

void TurbostatReader::sendHeld(double nextTimestampS) {
    if (const auto held = std::exchange(held_, std::nullopt)) {
        send(*held, nextTimestampS);
    }
}

void TurbostatReader::send(const TurbostatInterval& interval, double nextTimestampS) {
    const double timestampS = interval.timeS();
    const auto positive = [](double seconds) { return seconds >= shortestDurationS ? seconds : missing; };
    const double sinceLastS = positive(timestampS - std::exchange(run_.lastTimestampS, timestampS));
    const double measuredS = knownOr(interval.elapsedS, sinceLastS);
    const double likelyS = knownOr(run_.statedIntervalS, positive(nextTimestampS - timestampS));
    const double durationS = knownOr(measuredS, knownOr(likelyS, turbostatDefaultIntervalS));
    if (interval.cpus().empty() && !topology_.empty() && preamble_.digest() == machineDigest_ &&
        !run_.summaryOnly.value_or(false)) {
        warnings_.aboutLine("an interval before this line has only its summary row; it is left out");
        lastTimeS_ += known(timestampS) ? 0 : durationS;
        return;
    }
    if (timestampS <= lastTimeS_) {
        warnings_.aboutLine("the time runs backwards before this line");
    }
    // A pause keeps the runs apart, so that no mean or episode joins them.
    const double pauseS = runs_.resumes() && durationS < 3 ? turbostatDefaultIntervalS : 0;
    lastTimeS_ = knownOr(timestampS, lastTimeS_ + pauseS + durationS);

    std::string timing;
    if (!known(timestampS) || !known(knownOr(measuredS, likelyS))) {
        const char* basis = known(likelyS) ? "as turbostat was told" : "turbostat's default";
        timing = fmt::format("The log has {}: an interval of {:g} s is assumed, {}.",
                             known(timestampS) ? "no timestamp for its start" : "no timestamps", durationS,
                             known(measuredS) ? "the elapsed time that it states" : basis);
    }
    updateMachine(interval, timing);
    Sample sample = interval.toSample(*machine_, table_->idleStates(), lastTimeS_, durationS);
    run_.throttling.mark(interval, sample);
    noteSuspend(sample, warnings_);
    runs_.takeSample();
    if (!interval.cpus().empty() && interval.cpus().size() < topology_.size()) {
        warnings_.aboutFile(missingRowsWarning);
    }
    sink_(std::make_shared<const Sample>(std::move(sample)));
}

void TurbostatReader::updateMachine(const TurbostatInterval& interval, const std::string& timing) {
    bool changed = !machine_ || preamble_.digest() != machineDigest_ || (interval.cpus().empty() && !topology_.empty());
    if (changed) {
        topology_.clear();
    }
    changed = interval.extendTopology(topology_) || changed;
    if (timingRemark_.empty() && !timing.empty()) {
        timingRemark_ = timing;
        warnings_.aboutFile(timing);
        changed = true;
    }
    // Earlier samples keep their meaning if states are only ever added at the end.
    const bool sameBasis = machine_ && machine_->idleBasis == table_->idleBasis();
    Strings states = sameBasis ? machine_->idleStates : Strings();
    for (const std::string& state : table_->idleStates()) {
        if (states.size() < maxIdleStates && !contains(states, state)) {
            states.push_back(state);
        }
    }
    if (!changed && sameBasis && states == machine_->idleStates) {
        return;
    }
    if (++machinesSent_ > maxMachineChanges) {
        throw lines_.error("the machine changes more than the limit of {} times", maxMachineChanges);
    }
    std::vector<Cpu> cpus;
    for (const auto& [id, cpu] : topology_) {
        cpus.push_back(cpu);
        for (const std::string& state : states) {
            cpus.back().idleStates.push_back({.name = state});
        }
    }
    Machine machine = preamble_.describe(std::move(cpus));
    machine.identity.tscMhz = knownOr(machine.identity.tscMhz, interval.tscMhz());
    machine.allCpusListed = interval.listsEveryCpu();
    if (!machine.allCpusListed && !machine.cpus.empty()) {
        warnings_.aboutFile(missingRowsWarning);
        machine.remark = trim(machine.remark + ' ' + describeMissingRows(interval));
    }
    machine.idleStates = states;
    machine.idleBasis = table_->idleBasis();
    machine.remark = trim(timingRemark_ + ' ' + machine.remark);
    machine_ = std::make_shared<const Machine>(std::move(machine));
    machineDigest_ = preamble_.digest();
    sink_(machine_);
    const auto settings = std::make_shared<const Settings>(preamble_.settings(*machine_));
    runs_.takeSettings(*settings, warnings_);
    sink_(settings);
}

Strings TurbostatReader::finish() {
    if (wrappedRows_) {
        takeRowLine(wrappedRows_->release(), true);
    }
    endTable();
    sendHeld(missing);
    if (!machine_ && foundBanner()) {
        machine_ = std::make_shared<const Machine>(preamble_.describe({}));
        sink_(machine_);
        sink_(std::make_shared<const Settings>(preamble_.settings(*machine_)));
    }
    if (!machine_) {
        const Strings faults = warnings_.list();
        throw lines_.error("the turbostat log has column names but no rows that fit them{}",
                           faults.empty() ? "" : fmt::format(" ({})", faults.front()));
    }
    runs_.finish(warnings_);
    return warnings_.list();
}

} // namespace turboscope
