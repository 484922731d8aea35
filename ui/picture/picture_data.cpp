#include "picture/picture_data.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "picture/package_ribbon.h"
#include "samples/sample_mean.h"

#include <QDateTime>

namespace turboscope {

bool PictureData::joinsPrevious(std::size_t column) const {
    if (column == 0 || column >= columns.size()) {
        return false;
    }
    const TimeSpan own = columns[column]->span;
    return own.fromS - columns[column - 1]->span.toS <= 0.5 * own.lengthS();
}

double PictureData::leftEdgeS(std::size_t column) const {
    return joinsPrevious(column) ? columns[column - 1]->span.toS : columns[column]->span.fromS;
}

const Column* PictureData::at(double timeS) const {
    const auto found = std::ranges::partition_point(columns, [&](const auto& each) { return each->span.toS < timeS; });
    return found != columns.end() && (*found)->span.fromS - 0.05 * (*found)->span.lengthS() <= timeS ? found->get()
                                                                                                     : nullptr;
}

double PictureData::highest(double Column::*figure, TimeSpan within) const {
    return maxOf(columns, [&](const ColumnPtr& column) {
        return within.contains(column->middleS()) ? *column.*figure : missing;
    });
}

bool PictureData::worked() const {
    return std::ranges::any_of(columns, &Column::worked);
}

QString PictureData::peakQualifier() const {
    const double longestS = maxOf(columns, [](const ColumnPtr& column) { return column->span.lengthS(); });
    return longestS > 2.5 ? " over " + QString::fromStdString(formatDuration(longestS)) : QString();
}

void PictureData::takeIncidents(const std::vector<Incident>& all) {
    const auto first =
        std::ranges::partition_point(all, [&](const Incident& each) { return each.span.toS <= span.fromS; });
    incidents.assign(first, std::partition_point(first, all.end(),
                                                 [&](const Incident& each) { return each.span.fromS < span.toS; }));
}

PictureData& PictureBuilder::build(const Timeline& timeline, TimeSpan span, ChartOptions options) {
    if (timeline.machine != data_.machine || options.figure != data_.options.figure) {
        data_.machine = timeline.machine;
        data_.order = CoreOrder(*timeline.machine);
        cache_.clear();
    }
    data_.span = span;
    data_.originS = timeline.history.extent().fromS;
    data_.options = options;
    data_.options.timeOfDay = options.timeOfDay && isUnixTime(data_.originS);
    if (data_.options.timeOfDay) {
        const QDate day = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(data_.originS)).date();
        data_.originS = static_cast<double>(day.startOfDay().toSecsSinceEpoch());
    }
    data_.events.clear();
    std::ranges::copy_if(timeline.events, std::back_inserter(data_.events),
                         [&](const Event& event) { return span.contains(event.timeS); });
    gatherColumns(timeline);
    data_.sleep = sleepStretchesOf(data_);
    fitHeatScale();
    return data_;
}

Column PictureBuilder::summarise(const Timeline& timeline, const Sample& sample) const {
    return columnOf(*data_.machine, data_.order, timeline.settingsAt(sample.timeS - sample.durationS / 2), sample,
                    data_.options.figure);
}

void PictureBuilder::gatherColumns(const Timeline& timeline) {
    // Buckets lie on a fixed grid of time, so that they stay the same as the picture scrolls.
    constexpr double mostColumns = 480;
    const TimeSpan span = data_.span;
    const double bucketS = std::exp2(std::ceil(std::log2(span.lengthS() / mostColumns)));
    const auto all = timeline.history.all();
    const double firstBucketS = std::floor(span.fromS / bucketS) * bucketS;
    auto next =
        std::ranges::partition_point(all, [&](const SamplePtr& sample) { return sample->timeS < firstBucketS; });
    const std::vector<Cached> earlier = std::exchange(cache_, {});
    auto cached = earlier.begin();
    while (next != all.end() && (*next)->timeS - (*next)->durationS < span.toS) {
        const double bucketEndS = (std::floor((*next)->timeS / bucketS) + 1) * bucketS;
        const std::span samples(next, std::find_if(next + 1, all.end(), [&](const SamplePtr& sample) {
                                    return sample->timeS >= bucketEndS;
                                }));
        cached = std::find_if(cached, earlier.end(),
                              [&](const Cached& each) { return each.first->timeS >= (*next)->timeS; });
        if (cached != earlier.end() && cached->first == *next && cached->count == samples.size()) {
            cache_.push_back(*cached);
        } else {
            Column column =
                samples.size() > 1 ? summarise(timeline, mergeSamples(samples)) : summarise(timeline, **next);
            column.span = {(*next)->timeS - (*next)->durationS, samples.back()->timeS};
            highestSeenMhz_ = std::fmax(highestSeenMhz_, std::fmax(column.peakMhz, column.meanMhz));
            cache_.push_back({*next, samples.size(), std::make_shared<const Column>(std::move(column))});
        }
        next += static_cast<std::ptrdiff_t>(samples.size());
    }
    data_.columns = mapped(cache_, &Cached::column);
}

/// It ends at max turbo, so that a colour means the same clock all day.
void PictureBuilder::fitHeatScale() {
    constexpr double roundingMhz = 100;
    const CoreKind& fastest = data_.machine->kinds.front();
    const double ratedMhz = knownOr(fastest.turboMhz, fastest.maxMhz);
    const bool trusted = known(ratedMhz) && !(highestSeenMhz_ > 1.03 * ratedMhz);
    const double highMhz =
        trusted ? ratedMhz : 5 * roundingMhz * std::ceil(knownOr(highestSeenMhz_, 3000) / (5 * roundingMhz));
    data_.heat = {roundingMhz * std::round(0.28 * highMhz / roundingMhz), std::max(highMhz, roundingMhz)};
}

} // namespace turboscope
