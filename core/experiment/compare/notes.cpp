#include "base/units.h"
#include "experiment/compare/steps.h"
#include "experiment/plan/plan_summary.h"

namespace turboscope {
namespace {

bool firstRunDidAllTheWork(const Result& result) {
    std::vector<double> laterS;
    for (const Run& run : result.runs) {
        if (&run != &result.runs.front() && run.configuration == result.runs.front().configuration) {
            laterS.push_back(run.wallS);
        }
    }
    return result.plan.hasCommand() && result.plan.prepare.empty() && !laterS.empty() &&
           result.runs.front().wallS > 0.05 + 4 * summarize(laterS).median;
}

Strings resultNotes(const Result& result) {
    Strings notes = warningsOf(result.plan);
    if (!result.complete()) {
        notes.insert(notes.begin(), fmt::format("Incomplete, {} of {} runs. Provisional figures may still change.",
                                                result.runsDone(), result.runsPlanned()));
    }
    append(notes, result.warnings);
    if (const std::string unit = result.firstPrintedUnit().value_or("");
        result.plan.unit.empty() && std::ranges::any_of(result.runs, [&](const Run& run) {
            return knownOr(conversionFactor(run.printedUnit.value_or(unit), unit), 1) != 1;
        })) {
        notes.push_back(fmt::format("The command printed several units. All figures are converted to {}.",
                                    unit.empty() ? "plain numbers" : unit));
    }
    append(notes, disturbanceNotesOf(result));
    if (!result.note.empty()) {
        notes.push_back(printable(result.note));
    }
    return notes;
}

/// A note that holds for every file is given once.
void addNotesOfResults(const ComparedFiles& files, Comparison& comparison) {
    const std::vector<Strings> byFile =
        mapped(files, [&](const ComparedFile& file) { return resultNotes(*file.result()); });
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Strings general = warningsOf(files[i].result()->plan);
        for (const std::string& note : byFile[i]) {
            const bool forAll =
                files.size() == 1 || (contains(general, note) && std::ranges::all_of(byFile, [&](const Strings& notes) {
                                          return contains(notes, note);
                                      }));
            if (!forAll || i == 0) {
                comparison.notes.push_back(forAll ? note : fmt::format("{}: {}", comparison.fileNames[i], note));
            }
        }
    }
}

void warnIfUnrelated(Comparison& comparison) {
    std::map<std::vector<std::size_t>, std::set<std::size_t>> filesByConfiguration;
    for (const ComparedSet& set : comparison.sets) {
        filesByConfiguration[{set.levels.begin(), set.levels.end() - 1}].insert(set.levels.back());
    }
    for (std::size_t file = 1; file < comparison.fileNames.size(); ++file) {
        if (std::ranges::none_of(filesByConfiguration, [&](const auto& configuration) {
                return configuration.second.contains(0) && configuration.second.contains(file);
            })) {
            comparison.unrelated = true;
            comparison.notes.push_back(fmt::format("Warning: no configuration of {} matches a configuration of {}.",
                                                   comparison.fileNames[file], comparison.fileNames.front()));
        }
    }
    for (const EnvironmentDifference& difference : comparison.environments) {
        if (difference.key == FactKey::Processor) {
            comparison.notes.emplace_back("Warning: the results are from different processors.");
        } else if (difference.key == FactKey::Work || difference.key == FactKey::Metric) {
            comparison.notes.push_back(
                fmt::format("Warning: the results differ in their {}.", lowerCase(difference.name)));
        }
    }
}

} // namespace

void warnOfUnlikeClocks(std::set<ClockSource> sources, Strings& notes) {
    sources.erase(ClockSource::None);
    if (sources.size() > 1 && !std::ranges::all_of(sources, coversInterval)) {
        notes.emplace_back("Warning: the clocks come from different sources, and not all are means over time.");
    }
}

Strings disturbanceNotesOf(const Result& result) {
    Strings notes;
    std::map<std::string, std::size_t> disturbances;
    for (const Run& run : result.runs) {
        for (const Disturbance& disturbance : run.round >= 0 ? run.disturbances : Disturbances()) {
            ++disturbances[disturbance.cause()];
        }
    }
    for (const auto& [cause, count] : disturbances) {
        notes.push_back(fmt::format("{} of {} runs {} disturbed by {}, and still counted.", count, result.runsDone(),
                                    count == 1 ? "was" : "were", cause));
    }
    if (firstRunDidAllTheWork(result)) {
        notes.emplace_back("The first run took far longer than the rest, which may have had nothing left to do. A "
                           "build needs a clean step: --prepare.");
    }
    return notes;
}

void gatherNotes(const ComparedFiles& files, Comparison& comparison) {
    Strings& notes = comparison.notes;
    if (!comparison.hasOnlyResults()) {
        for (const ComparedFile& file : files) {
            if (const Result* result = file.result()) {
                append(notes, result->warnings);
            }
        }
        for (const ComparedSet& set : comparison.sets) {
            std::ranges::copy_if(set.numbers.notes, std::back_inserter(notes),
                                 [&](const std::string& note) { return !contains(notes, note); });
        }
        return;
    }
    if (files.size() > 1) {
        warnIfUnrelated(comparison);
    }
    addNotesOfResults(files, comparison);
    std::set<ClockSource> sources;
    for (const ComparedSet& set : comparison.sets) {
        for (const Run& run : set.runs) {
            sources.insert(run.source);
        }
    }
    warnOfUnlikeClocks(sources, notes);
    if (files.size() > 1) {
        notes.emplace_back(
            "Runs of different results were not interleaved, so drift between them counts as a difference.");
    }
}

} // namespace turboscope
