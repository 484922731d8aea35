#include "import/benchmarks/benchmark_output.h"

#include "base/quantities.h"
#include "base/units.h"
#include "import/benchmarks/benchmark_blocks.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Short timings repeat by chance; a line with this much detail hardly does.
bool isTooDetailedToRepeat(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return c >= '1' && c <= '9'; }) >= 6;
}

bool reportsInterruption(std::string_view text) {
    return text.starts_with("^C") || text.ends_with("^C") || text.starts_with("^Z") ||
           contains(text, "Command terminated by signal") || contains(text, "terminated abnormally") ||
           text == "Killed" || text == "Terminated" || text.starts_with("Segmentation fault") ||
           text.ends_with("(core dumped)") || text.ends_with("] Interrupt") || text.ends_with(": Interrupt");
}

bool reportsFailure(std::string_view text) {
    return text.starts_with("Command exited with non-zero status") ||
           (text.starts_with("make") && contains(text, ": *** "));
}

} // namespace

BenchmarkOutput::BenchmarkOutput(std::string fileName, std::vector<PastedLine> lines, std::string column)
    : fileName_(std::move(fileName)), lines_(std::move(lines)), column_(std::move(column)), understood_(lines_.size()) {
}

std::string BenchmarkOutput::placed(const PastedLine& line, std::string_view text) const {
    return fmt::format("{}:{}: {}", fileName_, line.number, text);
}

NumberSet BenchmarkOutput::Found::withFigures() const {
    NumberSet whole = set;
    whole.stated = entries.front().stated;
    whole.step = entries.front().figure.step;
    for (const Entry& entry : entries) {
        whole.step = std::min(whole.step, entry.figure.step);
        if (!entry.stated) {
            whole.values.push_back(entry.figure.value);
        }
    }
    return whole;
}

std::size_t BenchmarkOutput::Found::runCount() const {
    return entries.front().stated.value_or(Summary{.count = entries.size()}).count;
}

void BenchmarkOutput::add(const PastedLine& line, const std::string& name, PrintedFigure figure,
                          const Measure& measure) {
    addEntry(name, {&line, figure}, measure);
}

void BenchmarkOutput::addSummary(const PastedLine& line, const std::string& name, const Summary& summary, double step,
                                 const Measure& measure) {
    addEntry(name, {&line, {summary.mean, step}, summary}, measure);
}

void BenchmarkOutput::addEntry(const std::string& name, Entry entry, const Measure& measure) {
    const PastedLine& line = *entry.line;
    understand(line);
    const auto [place, added] = indexOfName_.try_emplace(name, found_.size());
    if (added && found_.size() == maxBenchmarkSets) {
        throw Error("{}", placed(line, fmt::format("the limit is {} benchmarks in a file", maxBenchmarkSets)));
    }
    if (added) {
        found_.push_back(
            {{.name = printable(name), .unit = measure.unit, .better = measure.better, .counted = measure.counted},
             measure});
    }
    Found& found = found_[place->second];
    const double factor = measure.unit == found.set.unit ? 1 : conversionFactor(measure.unit, found.set.unit);
    if (!known(factor) || (entry.stated && factor != 1)) {
        note(line, fmt::format("this run of {} is in another unit than the first; it is left out.", quote(name)));
        return;
    }
    const PastedLine* before = found.entries.empty() ? &line : found.entries.back().line;
    if (before != &line && before->text == line.text && isTooDetailedToRepeat(line.text)) {
        note(line, "this run is the same as the one before to the last digit; both are counted.");
    }
    entry.figure = entry.figure.times(factor);
    found.entries.push_back(entry);
}

bool BenchmarkOutput::ranToItsEnd(const PastedLine* from, const PastedLine& run) {
    const PastedLine* interruption = nullptr;
    const PastedLine* failure = nullptr;
    for (const PastedLine& line : std::span(from, &run + 1)) {
        // What came before a prompt, or on a line of times that could not be read, was of another run.
        if (line.command || (&line != &run && contains(line.text, " real"))) {
            interruption = failure = nullptr;
        } else if (reportsInterruption(line.text) || reportsFailure(line.text)) {
            (reportsInterruption(line.text) ? interruption : failure) = &line;
            understand(line);
        }
    }
    if (interruption != nullptr) {
        note(run, fmt::format("this run was interrupted ({}); it is left out.", quote(interruption->text)));
    } else if (failure != nullptr) {
        note(run, fmt::format("this run may have failed ({}); it is counted.", quote(failure->text)));
    }
    return interruption == nullptr;
}

void BenchmarkOutput::addUnnamed(const std::vector<UnnamedRun>& runs, const Measure& measure, const std::string& name) {
    const bool severalCommands = std::ranges::any_of(runs, [&](const UnnamedRun& run) {
        return runs.front().command.empty() ? !run.command.empty() && run.command != runs.back().command
                                            : run.command != runs.front().command;
    });
    std::string setName = freshName(name.empty() ? fileName_ : name);
    const PastedLine* from = lines_.data();
    for (const UnnamedRun& run : runs) {
        setName = severalCommands && !run.command.empty() ? run.command : setName;
        if (ranToItsEnd(std::exchange(from, run.line + 1), *run.line)) {
            add(*run.line, setName, run.figure, measure);
        }
    }
    if (found_.empty()) {
        refuseIfEmpty(*runs.front().line, "every run was interrupted");
    }
    if (severalCommands) {
        note(*runs.front().line, "the runs are split into sets by the commands above them.");
    }
}

void BenchmarkOutput::addPart(const Found& whole, const std::string& label, const std::vector<std::size_t>& places) {
    if (found_.size() >= maxBenchmarkSets) {
        throw Error("{}: the limit is {} benchmarks in a file", fileName_, maxBenchmarkSets);
    }
    NumberSet set = whole.set;
    set.benchmark = whole.set.name;
    set.part = printable(label);
    set.name = set.benchmark == printable(fileName_) ? set.part : set.benchmark + ", " + set.part;
    found_.push_back({set, whole.measure, mapped(places, [&](std::size_t place) { return whole.entries[place]; })});
}

void BenchmarkOutput::splitSets() {
    std::vector<const PastedLine*> runs;
    std::size_t mostRuns = 0;
    for (const Found& found : found_) {
        append(runs, mapped(found.entries, &Entry::line));
        mostRuns = std::max(mostRuns, found.entries.size());
    }
    std::ranges::sort(runs);
    BlockStarts starts = findBlockStarts(lines_, understood_, runs, mostRuns);
    // A command that names a set has been used already.
    std::erase_if(starts, [&](const auto& start) { return indexOfName_.contains(start.second.label); });
    const std::size_t setsBefore = found_.size();
    const PastedLine* pooledAcross = nullptr;
    for (Found& whole : std::exchange(found_, {})) {
        const auto lines = mapped(whole.entries, &Entry::line);
        // Summaries are of separate calls of their program, between which anything may have changed.
        const bool stated =
            std::ranges::any_of(whole.entries, [](const Entry& each) { return each.stated.has_value(); });
        const RunBlocks split = stated ? splitIntoSingles(lines, starts) : splitIntoBlocks(lines, starts);
        pooledAcross = pooledAcross != nullptr ? pooledAcross : split.pooledAcross;
        if (split.blocks.empty()) {
            found_.push_back(std::move(whole));
            continue;
        }
        for (const auto& [label, places] : split.blocks) {
            addPart(whole, label, places);
        }
    }
    if (found_.size() > setsBefore) {
        note(*runs.front(), "the runs are split into sets by the lines above them.");
    }
    if (pooledNote_ && found_.size() == setsBefore) {
        note(*pooledNote_->first, pooledNote_->second);
    } else if (pooledAcross != nullptr) {
        note(*pooledAcross, fmt::format("the runs above and below {} are pooled; if something changed there, give each "
                                        "part a file.",
                                        quote(pooledAcross->text)));
    }
}

std::string BenchmarkOutput::freshName(const std::string& name) const {
    return indexOfName_.contains(name) ? fmt::format("{} ({})", name, found_.size() + 1) : name;
}

void BenchmarkOutput::understand(const PastedLine& line) {
    understood_.at(static_cast<std::size_t>(&line - lines_.data())) = true;
}

void BenchmarkOutput::note(const PastedLine& line, std::string_view text) {
    constexpr std::size_t mostListed = 10;
    if (++noteCount_ <= mostListed) {
        notes_.push_back(placed(line, text));
    }
}

void BenchmarkOutput::noteIfPooled(const PastedLine& line, std::string text) {
    if (!pooledNote_) {
        pooledNote_.emplace(&line, std::move(text));
    }
}

void BenchmarkOutput::noteDamage(const PastedLine& line) {
    note(line, fmt::format("{} looks like a part of a result, perhaps wrapped; it is left out.", quote(line.text)));
}

void BenchmarkOutput::refuseIfEmpty(const PastedLine& line, std::string_view reason) {
    refusal_ = refusal_.empty() ? placed(line, reason) : refusal_;
}

std::string BenchmarkOutput::summary() const {
    std::map<std::string, std::size_t> runs;
    for (const Found& found : found_) {
        runs[found.measure.what] += found.runCount();
    }
    Strings parts;
    for (const auto& [what, count] : runs) {
        parts.push_back(fmt::format("{} of {}", countOf(count, "run"), what));
    }
    std::size_t skipped = 0;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
        skipped += understood_[i] || lines_[i].text.empty() ? 0 : 1;
    }
    return fmt::format("{}: read {}{}.", fileName_, join(parts, " and "),
                       skipped == 0 ? "" : "; skipped " + countOf(skipped, "other line"));
}

std::vector<NumberSet> BenchmarkOutput::finish() {
    if (found_.empty()) {
        if (!refusal_.empty()) {
            throw Error("{}", refusal_);
        }
        return {};
    }
    splitSets();
    const auto single = std::ranges::find(found_, 1U, &Found::runCount);
    if (single != found_.end()) {
        note(*single->entries.front().line, fmt::format("a test needs several runs: {}.", single->measure.moreRuns));
    }
    std::vector<NumberSet> sets = mapped(found_, &Found::withFigures);
    Strings& notes = sets.front().notes = {summary()};
    append(notes, notes_);
    if (noteCount_ > notes_.size()) {
        notes.push_back(fmt::format("{}: and {}.", fileName_, countOf(noteCount_ - notes_.size(), "more note")));
    }
    if (!refusal_.empty()) {
        notes.push_back(refusal_ + '.');
    }
    return sets;
}

} // namespace turboscope
