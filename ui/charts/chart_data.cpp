#include "charts/chart_data.h"

#include "machine/settings.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

#include <QDateTime>

namespace turboscope {
namespace {

const CpuFigure& definitionOf(ClockFigure clock) {
    constexpr std::array values{&CpuSample::busyMhz, &CpuSample::avgMhz, &CpuSample::requestedMhz};
    const auto value = values.at(static_cast<std::size_t>(clock));
    return *std::ranges::find(cpuFigures, value, &CpuFigure::value);
}

/// The turbo limit for as many of `cores` as were active, or the base clock while turbo was off for `cpus`.
double ceilingOf(const Machine& machine, const Settings& settings, const Sample& sample, const CpuSet& cpus,
                 const std::vector<CpuSet>& cores) {
    const CoreKind& kind = machine.kindOf(*cpus.begin());
    return turboIsOffFor(settings, cpus) ? kind.baseMhz : kind.ceilingMhz(countActiveCores(machine, sample, cores));
}

} // namespace

bool ChartData::joinsPrevious(std::size_t column) const {
    const Column& own = *columns[column];
    return column > 0 && own.fromS - columns[column - 1]->toS <= 0.5 * (own.toS - own.fromS);
}

double ChartData::leftEdgeS(std::size_t column) const {
    return joinsPrevious(column) ? columns[column - 1]->toS : columns[column]->fromS;
}

const Column* ChartData::at(double timeS) const {
    const auto found = std::ranges::partition_point(columns, [&](const auto& column) { return column->toS < timeS; });
    return found != columns.end() && (*found)->fromS - 0.05 * ((*found)->toS - (*found)->fromS) <= timeS ? found->get()
                                                                                                         : nullptr;
}

void ChartDataBuilder::arrangeRows(const Timeline& timeline, const CpuScope& selection) {
    const Machine& machine = *timeline.machine;
    cache_.clear();
    selection_ = selection;
    data_.cpus = selection.listedOrNone();
    for (std::size_t i = 0; selection.isAll() && i < machine.cpus.size(); ++i) {
        // One that has been unplugged keeps its history.
        if (machine.cpus[i].online || machine.cpus[i].firstSibling >= 0) {
            data_.cpus.insert(machine.cpus[i].id);
        }
    }
    if (machine.cpus.empty()) {
        data_.cpus = {-1};
    }
    data_.coreOrdinals = coreOrdinals(machine);
    firstCpu_ = data_.cpus.empty() ? nullptr : machine.find(*data_.cpus.begin());
    ladderCores_ = firstCpu_ != nullptr ? coresOnLadderOf(machine, *firstCpu_) : std::vector<CpuSet>();
    data_.lanes = wantsLanes_ ? listLanes(machine) : std::vector<Lane>();
    data_.rows.clear();
    const std::size_t perRow = (data_.cpus.size() + ChartData::mostHeatRows - 1) / ChartData::mostHeatRows;
    for (const int cpu : data_.cpus) {
        if (data_.rows.empty() || data_.rows.back().size() == perRow) {
            data_.rows.emplace_back();
        }
        data_.rows.back().insert(cpu);
    }
}

void ChartDataBuilder::findGroupCeilings(const Timeline& timeline) {
    const Machine& machine = *data_.machine;
    data_.groupCeilingsMhz.assign(data_.lanes.empty() ? 0 : data_.lanes.back().group + 1, missing);
    for (const Lane& lane : data_.lanes) {
        if (lane.summary && !data_.columns.empty()) {
            const Sample& last = *data_.columns.back()->first;
            data_.groupCeilingsMhz[lane.group] =
                ceilingOf(machine, timeline.settingsAt(last.timeS), last, lane.cpus, lane.cores);
        }
    }
}

Column ChartDataBuilder::makeColumn(std::span<const SamplePtr> samples, const Settings& settings) const {
    const Sample merged = samples.size() > 1 ? mergeSamples(samples) : Sample();
    const Sample& sample = samples.size() > 1 ? merged : *samples.front();
    const Machine& machine = *data_.machine;
    Column column{.fromS = samples.front()->timeS - samples.front()->durationS,
                  .toS = sample.timeS,
                  .mean = meanOver(sample, data_.cpus),
                  .allPackages = totalOfPackages(sample),
                  .first = samples.front(),
                  .lanes = laneCells(machine, data_.lanes, sample)};
    if (firstCpu_ != nullptr && !machine.kinds[firstCpu_->kind].ladder.empty() && !sample.gap && !data_.heatMap()) {
        column.ceilingMhz = ceilingOf(machine, settings, sample, data_.cpus, ladderCores_);
    }
    column.heat = heatCellsOf(column.lanes);
    column.workingClocks = workingClocksOf(machine, data_.lanes, column.lanes);
    for (const PackageSample& package : sample.packages) {
        if (package.package == (firstCpu_ != nullptr ? std::max(firstCpu_->package, 0) : 0)) {
            column.package = package;
        }
    }
    const CpuFigure& clock = definitionOf(data_.figure);
    for (const CpuSet& row : data_.rows) {
        FigureMean mhz;
        Mean busyPct;
        for (const int id : row) {
            if (const CpuSample* cpu = sample.find(id)) {
                mhz.add(clock.merge, cpu->*clock.value, *cpu, 1);
                busyPct.add(cpu->busyPct);
            }
        }
        column.rows.push_back({static_cast<float>(mhz.result(clock.merge)), static_cast<float>(busyPct.value())});
    }
    return column;
}

const ChartData& ChartDataBuilder::build(const Timeline& timeline, TimeSpan span, const CpuScope& selection,
                                         ClockFigure figure) {
    if (timeline.machine != data_.machine || selection != selection_ || figure != data_.figure ||
        wantsLanes_ == data_.lanes.empty()) {
        data_.machine = timeline.machine;
        data_.figure = figure;
        arrangeRows(timeline, selection);
    }
    data_.span = span;
    data_.originS = timeline.history.extent().fromS;
    data_.timeOfDay = wantsTimeOfDay_ && isUnixTime(data_.originS);
    if (data_.timeOfDay) {
        const QDate day = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(data_.originS)).date();
        data_.originS = static_cast<double>(day.startOfDay().toSecsSinceEpoch());
    }
    data_.events.clear();
    std::ranges::copy_if(timeline.events, std::back_inserter(data_.events),
                         [&](const Event& event) { return span.contains(event.timeS); });

    // Buckets lie on a fixed grid of time, so that they stay the same as the chart scrolls.
    constexpr double mostColumns = 600;
    const double bucketS = std::exp2(std::ceil(std::log2(span.lengthS() / mostColumns)));
    const auto all = timeline.history.all();
    auto next = std::ranges::partition_point(
        all, [&](const SamplePtr& sample) { return sample->timeS < span.fromS - bucketS; });
    decltype(cache_) used;
    data_.columns.clear();
    while (next != all.end() && (*next)->timeS - (*next)->durationS <= span.toS) {
        const double bucket = std::floor((*next)->timeS / bucketS);
        const auto end = std::find_if(next + 1, all.end(), [&](const SamplePtr& sample) {
            return std::floor(sample->timeS / bucketS) != bucket;
        });
        const std::pair key(next->get(), static_cast<std::size_t>(end - next));
        std::shared_ptr<const Column> column = cache_[key];
        if (!column) {
            column = std::make_shared<const Column>(makeColumn({next, end}, timeline.settingsAt(end[-1]->timeS)));
        }
        used[key] = column;
        data_.columns.push_back(std::move(column));
        next = end;
    }
    cache_ = std::move(used);
    findGroupCeilings(timeline);
    return data_;
}

} // namespace turboscope
