#include "charts/clock_chart.h"

#include "base/quantities.h"
#include "machine/summary.h"
#include "samples/figures.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {

QString clockLevelLabel(double mhz, const QString& what) {
    return qs(formatClock(mhz)) + ", " + what;
}

bool ClockChart::hasData(const ChartData& frame) const {
    return frame.columns.empty() || std::ranges::any_of(frame.columns, [](const auto& column) {
               return std::ranges::any_of(column->rows, known, &Column::Row::mhz);
           });
}

QString ClockChart::absence(const Machine& /*machine*/) const {
    return tr("No clock of this kind is known for these CPUs. The Machine tab says what each source needs.");
}

/// The base clock and the highest and lowest step go to `levels_`, and the steps between them to `lesser`.
void ClockChart::addLevelsOf(std::size_t kindIndex, std::vector<Level>& lesser) {
    const Machine& machine = *shown().machine;
    const CoreKind& kind = machine.kinds[kindIndex];
    const QString prefix = machine.kinds.size() > 1 ? qs(kind.name) + ' ' : "";
    const auto steps = shown().heatMap() ? std::vector<TurboStep>() : distinctSteps(machine, kindIndex);
    if (known(kind.baseMhz)) {
        levels_.push_back({kind.baseMhz, clockLevelLabel(kind.baseMhz, prefix + tr("base")), true});
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
        std::vector<Level>& list = i == 0 || i + 1 == steps.size() ? levels_ : lesser;
        list.push_back(
            {steps[i].mhz, clockLevelLabel(steps[i].mhz, qs(stepCores(steps, i, prefix.toStdString() + "core")))});
    }
    if ((steps.empty() || kind.ladderMeasured) && known(kind.turboMhz)) {
        const QString name = kind.topIsEstimate() ? "estimate" : prefix + "max";
        levels_.push_back({kind.turboMhz, clockLevelLabel(kind.turboMhz, name)});
    }
}

void ClockChart::findLevels(double peakMhz) {
    const Machine& machine = *shown().machine;
    std::set<std::size_t> kinds;
    for (const CpuSet& row : shown().rows) {
        kinds.insert(machine.find(*row.begin()) != nullptr ? machine.find(*row.begin())->kind : 0);
    }
    levels_.clear();
    std::vector<Level> lesser;
    for (const std::size_t index : kinds) {
        addLevelsOf(index, lesser);
        // Without rated turbo ratio limits, every step up to the peak.
        const CoreKind& kind = machine.kinds[index];
        if (kinds.size() == 1 && (shown().heatMap() || kind.ladderMeasured || distinctSteps(machine, index).empty())) {
            const double count = knownOr(std::round((peakMhz - kind.baseMhz) / machine.busMhz), 0);
            for (int step = static_cast<int>(std::min(count, 100.0)); step > 0; --step) {
                const double mhz = kind.baseMhz + step * machine.busMhz;
                lesser.push_back({mhz, qs(formatClock(mhz))});
            }
        }
    }
    append(levels_, lesser);
}

void ClockChart::fill() {
    lowMhz_ = highMhz_ = missing;
    for (const auto& column : shown().columns) {
        for (const Column::Row& row : column->rows) {
            lowMhz_ = row.mhz < lowMhz_ || !known(lowMhz_) ? row.mhz : lowMhz_;
            highMhz_ = row.mhz > highMhz_ || !known(highMhz_) ? row.mhz : highMhz_;
        }
    }
    findLevels(highMhz_);
    if (view() != nullptr && view()->chartOptions().magnifyTurbo && !levels_.empty()) {
        lowMhz_ = missing;
    }
    for (const Level& level : levels_) {
        lowMhz_ = std::fmin(lowMhz_, level.mhz);
        highMhz_ = std::fmax(highMhz_, level.mhz);
    }
    // In whole steps, so that the scale does not twitch with each sample.
    lowMhz_ = std::max(100 * std::floor(knownOr(lowMhz_, 0) / 100 - 0.3), 0.0);
    highMhz_ = 100 * std::ceil(knownOr(highMhz_, 1000) / 100 + 0.3);
    plot().yAxis->setRangeReversed(shown().heatMap());
    plot().yAxis->grid()->setPen(levels_.size() > 1 || shown().heatMap() ? Qt::NoPen : plot().yAxis->grid()->pen());
    if (shown().heatMap()) {
        fillHeatMap();
    } else {
        fillLines();
    }
}

void ClockChart::fillLines() {
    const ChartData& frame = shown();
    labelTicks(
        *plot().yAxis,
        [](double mhz, double step) { return QString::number(mhz / 1000, 'f', step < 100 ? 2 : 1) + " GHz"; }, 5);
    plot().yAxis->setRange(lowMhz_, highMhz_);
    for (const Level& level : levels_) {
        QCPGraph& line = addLine(QPen(level.isBase ? theme().muted : theme().grid, 1));
        line.setAntialiased(false);
        line.setData({plot().xAxis->range().lower, plot().xAxis->range().upper}, {level.mhz, level.mhz}, true);
    }
    plotColumns(addLine(QPen(withAlpha(theme().text, 0.16), 7, Qt::SolidLine, Qt::FlatCap)),
                [](const Column& column) { return column.ceilingMhz; });
    // A clock that rests on little busy time is drawn faint, and under the others.
    for (const bool solid : {false, true}) {
        for (std::size_t i = 0; i < frame.rows.size(); ++i) {
            const QColor colour = theme().series(frame.ordinalOf(*frame.rows[i].begin()));
            QCPGraph& line =
                addLine(solid ? QPen(colour, 2) : QPen(withAlpha(colour, frame.rows.size() > 4 ? 0.4 : 0.6), 1));
            line.setAntialiased(false);
            plotColumns(line, [&](const Column& column) {
                const bool faint = frame.figure == ClockFigure::Busy && column.rows[i].busyPct < thinEvidenceBelowPct;
                return solid && faint ? missing : column.rows[i].mhz;
            });
        }
    }
}

void ClockChart::fillHeatMap() {
    constexpr int cells = 360;
    const ChartData& frame = shown();
    const int rows = static_cast<int>(frame.rows.size());
    labelTicks(
        *plot().yAxis,
        [&frame](double row, double) {
            const auto index = static_cast<std::size_t>(std::max(row, 0.0));
            return index < frame.rows.size() ? tr("CPU %1").arg(*frame.rows[index].begin()) : QString();
        },
        5);
    plot().yAxis->setRange(-0.5, rows - 0.5);
    const QCPRange times = plot().xAxis->range();
    const double cellS = times.size() / cells;
    auto* map = new QCPColorMap(plot().xAxis, plot().yAxis);
    map->data()->setSize(cells, rows);
    map->data()->setRange({times.lower + cellS / 2, times.upper - cellS / 2}, {0, rows - 1.0});
    for (int cell = 0; cell < cells; ++cell) {
        const Column* column = frame.at(frame.span.fromS + (cell + 0.5) * cellS);
        for (int row = 0; row < rows; ++row) {
            map->data()->setCell(cell, row, column != nullptr ? column->rows[row].mhz : missing);
        }
    }
    QCPColorGradient gradient;
    gradient.setLevelCount(64);
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    for (int stop = 0; stop <= 5; ++stop) {
        gradient.setColorStopAt(stop / 5.0, Theme::heat(stop / 5.0));
    }
    map->setGradient(gradient);
    map->setInterpolate(false);
    map->setDataRange({lowMhz_, highMhz_});
}

void ClockChart::decorateMargin(QPainter& painter) {
    std::vector<Level> labels = levels_;
    int left = area().right() + 8;
    if (shown().heatMap()) {
        drawColourScale(painter, {area().right() + 10, area().top(), 10, area().height()}, Theme::heat);
        left += 18;
        labels.clear();
        for (const double fraction : {0.0, 1.0, 0.5, 0.25, 0.75}) {
            const double mhz = std::lerp(lowMhz_, highMhz_, fraction);
            labels.push_back({mhz, qs(formatClock(mhz))});
        }
    }
    // The step in use is named before any other.
    const double inUseMhz = shown().columns.empty() ? missing : shown().columns.back()->ceilingMhz;
    std::ranges::stable_partition(labels, [&](const Level& level) { return level.mhz == inUseMhz; });
    const QFontMetrics metrics = painter.fontMetrics();
    std::vector<int> taken;
    for (const Level& level : labels) {
        const int y = area().bottom() - qRound((level.mhz - lowMhz_) / (highMhz_ - lowMhz_) * area().height());
        if (std::ranges::none_of(taken, [&](int other) { return std::abs(other - y) < metrics.height(); })) {
            taken.push_back(y);
            painter.setPen(level.isBase ? theme().text : theme().muted);
            painter.drawText(left, y + metrics.capHeight() / 2,
                             left + metrics.horizontalAdvance(level.label) < fullWidth() ? level.label
                                                                                         : qs(formatClock(level.mhz)));
        }
    }
}

std::pair<QString, QString> ClockChart::heading() const {
    const ChartData& frame = shown();
    const auto last = std::find_if(frame.columns.rbegin(), frame.columns.rend(),
                                   [](const auto& column) { return column->mean.source != ClockSource::None; });
    const ClockSource source = last == frame.columns.rend() ? ClockSource::None : (*last)->mean.source;
    switch (frame.figure) {
    case ClockFigure::Requested: return {tr("Requested clock"), tr("what the OS asked for, not a measurement")};
    case ClockFigure::Average:
        return {tr("Average clock"), coversInterval(source)
                                         ? tr("idle time counts as 0")
                                         : tr("estimated: the clock when awake, times the busy share")};
    default: break;
    }
    const QString title = "Clock while busy";
    switch (source) {
    case ClockSource::None: return {title, {}};
    case ClockSource::Probe: return {title, "spot readings, not means"};
    default: return {title, coversInterval(source) ? "the mean of each interval" : qs(describeSource(source))};
    }
}

std::vector<Reading> ClockChart::legend() const {
    std::vector<Reading> entries;
    std::map<std::size_t, CpuSet> cores;
    for (const int cpu : shown().heatMap() ? CpuSet() : shown().cpus) {
        cores[shown().ordinalOf(cpu)].insert(cpu);
    }
    for (const auto& [ordinal, cpus] : cores) {
        const QString list = qs(entries.empty() || cores.size() <= 4 ? describeCpus(cpus) : formatCpuList(cpus));
        entries.push_back({theme().series(ordinal), cpus.contains(-1) ? "all CPUs" : list, {}});
    }
    if (shown().has([](const Column& column) { return column.ceilingMhz; })) {
        entries.push_back({withAlpha(theme().text, 0.25), tr("turbo limit now"), {}});
    }
    return entries;
}

std::vector<Reading> ClockChart::readingsAt(const Column& column) const {
    const auto megahertz = [](double mhz) { return known(mhz) ? qs(formatFixed(mhz, 0)) + " MHz" : QString("-"); };
    if (shown().heatMap()) {
        return {{Qt::transparent, tr("mean while busy"), megahertz(column.mean.busyMhz)},
                {Qt::transparent, tr("fastest"), megahertz(column.mean.peakMhz)}};
    }
    std::vector<Reading> readings;
    if (known(column.ceilingMhz)) {
        readings.push_back({withAlpha(theme().text, 0.25), tr("turbo limit"), megahertz(column.ceilingMhz)});
    }
    for (std::size_t i = 0; i < column.rows.size(); ++i) {
        const int cpu = *shown().rows[i].begin();
        readings.push_back({theme().series(shown().ordinalOf(cpu)), cpu < 0 ? tr("all CPUs") : tr("CPU %1").arg(cpu),
                            megahertz(column.rows[i].mhz)});
    }
    return readings;
}

} // namespace turboscope
