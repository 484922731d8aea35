#pragma once

#include "explain/incidents.h"
#include "picture/column.h"

namespace turboscope {

using ColumnPtr = std::shared_ptr<const Column>;

struct ClockRange {
    double lowMhz = 0;
    double highMhz = 1;

    [[nodiscard]] double fractionOf(double mhz) const { return (mhz - lowMhz) / (highMhz - lowMhz); }
    bool operator==(const ClockRange&) const = default;
};

/// A time in which the package slept to one depth, but for moments.
struct SleepStretch {
    TimeSpan span;
    PackageSample mean; ///< Only its shares of time. Of several packages, they are the shallowest one's at each moment.
};

/// What one frame of the Monitor shows.
struct PictureData {
    MachinePtr machine = std::make_shared<Machine>();
    CoreOrder order{*machine};
    ChartOptions options; ///< `timeOfDay` is off for a log without timestamps.
    TimeSpan span{0, 1};
    double originS = 0; ///< The axis counts from here: the first sample, or a local midnight.
    std::vector<ColumnPtr> columns;
    std::vector<Event> events;
    std::vector<Incident> incidents;
    /// Empty where no package state is counted, and where work left no time for any.
    std::vector<SleepStretch> sleep;
    ClockRange heat; ///< The clocks at the two ends of the colour scale.

    /// Whether there is no hole between a column and the one before it.
    [[nodiscard]] bool joinsPrevious(std::size_t column) const;
    /// Where a column is drawn from, so that it meets the one before it.
    [[nodiscard]] double leftEdgeS(std::size_t column) const;
    /// Null in a hole.
    [[nodiscard]] const Column* at(double timeS) const;
    /// `missing` if no column has the figure.
    [[nodiscard]] double highest(double Column::*figure, TimeSpan within = {}) const;
    [[nodiscard]] bool worked() const;
    /// " over 8 s" where the columns are means of that long, which lowers their peaks. Else empty.
    [[nodiscard]] QString peakQualifier() const;
    /// Takes those that reach into the span.
    void takeIncidents(const std::vector<Incident>& all);
};

/// Keeps the columns of the last frame, so that a frame costs about the same for 512 CPUs as for 8.
class PictureBuilder {
public:
    PictureData& build(const Timeline& timeline, TimeSpan span, ChartOptions options);
    [[nodiscard]] const PictureData& data() const { return data_; }
    /// The figures of one sample, such as the mean of a span, for the machine that was last built.
    [[nodiscard]] Column summarise(const Timeline& timeline, const Sample& sample) const;

private:
    struct Cached {
        SamplePtr first;
        std::size_t count = 0;
        ColumnPtr column;
    };

    void gatherColumns(const Timeline& timeline);
    void fitHeatScale();

    PictureData data_;
    std::vector<Cached> cache_; ///< In order of time.
    double highestSeenMhz_ = missing;
};

} // namespace turboscope
