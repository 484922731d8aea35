#include "import/benchmarks/benchmark_output.h"

#include "base/quantities.h"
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

void BenchmarkOutput::add(const PastedLine& line, const std::string& name, double value, const Measure& measure) {
    understand(line);
    const auto [entry, added] = indexOfName_.try_emplace(name, found_.size());
    if (added && found_.size() == maxBenchmarkSets) {
        throw Error("{}", placed(line, fmt::format("the limit is {} benchmarks in a file", maxBenchmarkSets)));
    }
    if (added) {
        found_.push_back({{.name = printable(name), .unit = measure.unit, .better = measure.better}, measure});
    }
    Found& found = found_[entry->second];
    if (found.set.unit != measure.unit) {
        note(line, fmt::format("this run of {} is in another unit than the first; it is left out.", quote(name)));
        return;
    }
    if (!found.lines.empty() && found.lines.back() != &line && found.lines.back()->text == line.text &&
        isTooDetailedToRepeat(line.text)) {
        note(line, "this run is the same as the one before to the last digit; both are counted.");
    }
    found.lines.push_back(&line);
    found.set.values.push_back(value);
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

void BenchmarkOutput::addUnnamed(const std::vector<UnnamedRun>& runs, const Measure& measure) {
    const bool severalCommands = std::ranges::any_of(runs, [&](const UnnamedRun& run) {
        return runs.front().command.empty() ? !run.command.empty() && run.command != runs.back().command
                                            : run.command != runs.front().command;
    });
    std::string name = freshName(fileName_);
    const PastedLine* from = lines_.data();
    for (const UnnamedRun& run : runs) {
        name = severalCommands && !run.command.empty() ? run.command : name;
        if (ranToItsEnd(std::exchange(from, run.line + 1), *run.line)) {
            add(*run.line, name, run.value, measure);
        }
    }
    if (found_.empty()) {
        refuseIfEmpty(*runs.front().line, "every run was interrupted");
    }
    if (severalCommands) {
        note(*runs.front().line, "the runs are split into sets by the commands above them.");
    }
}

void BenchmarkOutput::splitSets() {
    std::vector<const PastedLine*> runs;
    std::size_t mostRuns = 0;
    for (const Found& found : found_) {
        append(runs, found.lines);
        mostRuns = std::max(mostRuns, found.lines.size());
    }
    std::ranges::sort(runs);
    BlockStarts starts = findBlockStarts(lines_, understood_, runs, mostRuns);
    // A command that names a set has been used already.
    std::erase_if(starts, [&](const auto& start) { return indexOfName_.contains(start.second.label); });
    const std::size_t setsBefore = found_.size();
    const PastedLine* pooledAcross = nullptr;
    for (Found& whole : std::exchange(found_, {})) {
        const RunBlocks split = splitIntoBlocks(whole.lines, starts);
        pooledAcross = pooledAcross != nullptr ? pooledAcross : split.pooledAcross;
        if (split.blocks.empty()) {
            found_.push_back(std::move(whole));
            continue;
        }
        for (const auto& [label, places] : split.blocks) {
            if (found_.size() >= maxBenchmarkSets) {
                throw Error("{}: the limit is {} benchmarks in a file", fileName_, maxBenchmarkSets);
            }
            const std::string name = whole.set.name == printable(fileName_) ? label : whole.set.name + ", " + label;
            Found part{{.name = printable(name), .unit = whole.set.unit, .better = whole.set.better}, whole.measure};
            for (const std::size_t place : places) {
                part.set.values.push_back(whole.set.values[place]);
                part.lines.push_back(whole.lines[place]);
            }
            found_.push_back(std::move(part));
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
        if (found.set.values.size() >= fewestRuns) {
            runs[found.measure.what] += found.set.values.size();
        }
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
    splitSets();
    std::vector<NumberSet> sets;
    std::string shortage;
    for (const Found& found : found_) {
        if (found.set.values.size() >= fewestRuns) {
            sets.push_back(found.set);
            continue;
        }
        const std::string text = fmt::format("{} has {} of {}, and at least {} are needed",
                                             found.set.name == fileName_ ? "the file" : quote(found.set.name),
                                             countOf(found.set.values.size(), "run"), found.measure.what, fewestRuns);
        shortage = shortage.empty() ? placed(*found.lines.back(), fmt::format("{}: {}", text, found.measure.moreRuns))
                                    : shortage;
        note(*found.lines.back(), fmt::format("{}; it is left out.", text));
    }
    if (sets.empty()) {
        if (!refusal_.empty() || !shortage.empty()) {
            throw Error("{}", refusal_.empty() ? shortage : refusal_);
        }
        return sets;
    }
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
