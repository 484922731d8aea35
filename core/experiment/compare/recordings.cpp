#include "experiment/compare/recordings.h"

#include "base/quantities.h"
#include "experiment/compare/steps.h"
#include "explain/explain.h"
#include "explain/span_figures.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

double wholeMachineValue(const CpuFigure& figure, const Sample& sample) {
    return meanOverAll(sample).*figure.value;
}

double wholeMachineValue(const PackageFigure& figure, const Sample& sample) {
    return figure.value == &PackageSample::temperatureC ? sample.temperatureC() : totalOfPackages(sample).*figure.value;
}

template <typename Figures>
void addTableFigures(const Figures& table, std::multimap<int, RecordedFigure>& byPlace) {
    for (const auto& figure : table) {
        if ((figure.exports & inComparison) == 0) {
            continue;
        }
        const FigureComparison& row = figure.compared;
        const std::string title = capitalized(row.title.empty() ? figure.title : row.title);
        const std::string unit(figure.unit == Unit::PerSecond ? "1/s" : trim(unitSuffixes.of(figure.unit)));
        const auto of = [&figure](const Machine&, const Sample& sample) { return wholeMachineValue(figure, sample); };
        byPlace.emplace(row.place,
                        RecordedFigure{std::string(figure.name), title, unit, row.decimals, of, row.charted});
    }
}

double shareOf(const Machine& machine, const Sample& sample, ResidencyView view,
               const std::function<bool(const std::string&)>& wanted) {
    Mean sum;
    for (const ResidencyShare& share : residencyOf(machine, meanOverAll(sample), view)) {
        sum.add(wanted(share.name) ? share.pct : missing);
    }
    return sum.sum();
}

void addStateFigures(const std::vector<ComparedRecording>& recordings, std::multimap<int, RecordedFigure>& byPlace) {
    Strings keys;
    for (const ComparedRecording& recording : recordings) {
        const Machine& recorded = *recording.timeline.machine;
        // FreeBSD counts entries, which must not stand beside another file's time.
        const bool entries = recorded.idleBasis == IdleBasis::Entries;
        const ResidencyView view = entries ? ResidencyView::Entries : ResidencyView::Time;
        const auto inView = [=](const auto& wanted) {
            return [=](const Machine& machine, const Sample& sample) {
                return (machine.idleBasis == IdleBasis::Entries) == entries
                           ? shareOf(machine, sample, view, [&](auto& state) { return wanted(machine, state); })
                           : missing;
            };
        };
        const auto add = [&](const std::string& name, const auto& wanted, bool charted) {
            const std::string key =
                fmt::format("{}_{}_pct", replaceAll(lowerCase(name), " ", "_"), entries ? "entries" : "time");
            if (!contains(keys, key)) {
                keys.push_back(key);
                byPlace.emplace(idleStatesPlace,
                                RecordedFigure{key, fmt::format("{} {}", entries ? "Idle entries to" : "Time in", name),
                                               "%", 1, inView(wanted), charted});
            }
        };
        add(
            "deep sleep",
            [](const Machine& machine, auto& state) {
                return contains(machine.idleStates, state) && !isShallowState(state);
            },
            true);
        for (const std::string& name : recorded.idleStates) {
            add(
                name, [name](const Machine&, auto& state) { return state == name; }, false);
        }
    }
}

std::vector<RecordedFigure> figuresOf(const std::vector<ComparedRecording>& recordings) {
    std::multimap<int, RecordedFigure> byPlace;
    addTableFigures(cpuFigures, byPlace);
    addTableFigures(packageFigures, byPlace);
    addStateFigures(recordings, byPlace);
    std::vector<RecordedFigure> figures = valuesOf(byPlace);
    std::erase_if(figures, [&](const RecordedFigure& figure) {
        return std::ranges::none_of(recordings, [&](const ComparedRecording& each) {
            return known(figure.of(*each.timeline.machine, each.mean));
        });
    });
    return figures;
}

std::size_t baselineAmong(const ComparedFiles& files, const Strings& names, const CompareOptions& options) {
    if (options.baseline.size() > 1 || !options.rows.empty() || !options.columns.empty() || options.eachConfiguration) {
        throw UsageError(
            "recordings have no factors: give at most one --baseline, and no --rows, --columns or --each-arm");
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (options.baseline.empty() || options.baseline.front() == names[i] ||
            options.baseline.front() == files[i].name) {
            return i;
        }
    }
    throw UsageError("the baseline {} is none of the recordings: choose {}", quote(options.baseline.front()),
                     printable(join(names, ", ")));
}

} // namespace

RecordingComparison compareRecordings(const ComparedFiles& files, const CompareOptions& options) {
    CompareOptions renamed = options;
    const ComparedFiles shown = redactedFiles(files, renamed);
    RecordingComparison comparison{.environments = environmentDifferencesOf(shown)};
    const Strings names = shownNamesOf(shown, comparison.environments);
    comparison.baseline = baselineAmong(shown, names, renamed);
    std::set<ClockSource> sources;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Timeline& timeline = *files[i].recording();
        const Finding first = explainSpan(timeline, {}).findings.front();
        const ComparedRecording& recording = comparison.recordings.emplace_back(
            ComparedRecording{names[i], timeline, mergeSamples(timeline.history.all()), std::string(first.cause)});
        sources.insert(meanOverAll(recording.mean).source);
        comparison.notes.insert(comparison.notes.end(), shown[i].warnings.begin(), shown[i].warnings.end());
        if (std::ranges::any_of(timeline.events, [](const Event& event) { return event.kind == EventKind::Setting; })) {
            comparison.notes.push_back(fmt::format(
                "{}: settings changed during the recording; the environment shown is that of its start.", names[i]));
        }
        if (std::ranges::any_of(timeline.pastSettings, [&](const auto& past) {
                return past.second->powerSource != timeline.settings->powerSource;
            })) {
            comparison.notes.push_back(fmt::format("{}: the power source changed during the recording.", names[i]));
        }
    }
    warnOfUnlikeClocks(sources, comparison.notes);
    comparison.figures = figuresOf(comparison.recordings);
    return comparison;
}

} // namespace turboscope
