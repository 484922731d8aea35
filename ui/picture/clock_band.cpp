#include "picture/clock_band.h"

#include "base/lists.h"
#include "picture/program_look.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

QStringList clockCaptions(ClockFigure figure, bool dense) {
    switch (figure) {
    case ClockFigure::Average: return {"averaged over busy and idle time", "average"};
    case ClockFigure::Requested: return {"as the OS requested it, not as measured", "requested"};
    default:
        return {dense ? "while busy: a line for each working core, a faint one for the highest bursts"
                      : "while busy: a line for each working core, a dot for a burst",
                "while busy, a line for each working core", "while busy"};
    }
}

/// Of a few columns up to this one, since a column without a burst would pull the line down.
double recentPeakMhz(const PictureData& data, const Column& column) {
    constexpr std::ptrdiff_t count = 10;
    const auto end = std::ranges::partition_point(
        data.columns, [&](const ColumnPtr& each) { return each->span.toS <= column.span.toS; });
    return maxOf(std::span(end - std::min(count, end - data.columns.begin()), end),
                 [](const ColumnPtr& each) { return each->peakMhz; });
}

} // namespace

ClockBand::ClockBand(const BandContext& context, std::vector<ClockLevel> levels, int top, int bottom)
    : context_(context), data_(context.data), levels_(std::move(levels)), scale_(clockScaleOf(data_, levels_)),
      top_(top), bottom_(bottom) {}

bool ClockBand::isDense(const Column& column) const {
    return column.span.lengthS() * context_.axis.pixelsPerS() < 3.5 || column.span.lengthS() > 10;
}

bool ClockBand::isLine(std::size_t column, std::size_t core) const {
    const auto works = [&](std::size_t at) {
        const CoreCell& cell = data_.columns[at]->cores[core];
        return cell.working() && known(cell.plottedMhz);
    };
    if (!works(column)) {
        return false;
    }
    std::size_t first = column;
    std::size_t last = column;
    while (column - first < samplesInLine - 1 && data_.joinsPrevious(first) && works(first - 1)) {
        --first;
    }
    while (last - first < samplesInLine - 1 && data_.joinsPrevious(last + 1) && works(last + 1)) {
        ++last;
    }
    const bool busy = !(data_.columns[column]->cores[core].busyPct < fullyBusyFromPct);
    return busy || last - first + 1 >= samplesInLine || isDense(*data_.columns[column]);
}

std::vector<double> ClockBand::gridMhz() const {
    const double leastMhz = 2.6 * context_.pens.small.lineHeight() * (scale_.range.highMhz - scale_.range.lowMhz) /
                            std::max(bottom_ - top_, 1);
    constexpr std::array steps{100.0, 200.0, 500.0, 1000.0};
    const auto* fitting = std::ranges::lower_bound(steps, leastMhz);
    // Whole gigahertz are worth standing closer.
    const double stepMhz = fitting != steps.end() ? *fitting : 1000 * std::ceil(0.55 * leastMhz / 1000);
    std::vector<double> grid;
    for (double step = std::ceil(scale_.range.lowMhz / stepMhz); step * stepMhz <= scale_.range.highMhz; ++step) {
        grid.push_back(step * stepMhz);
    }
    return grid;
}

std::vector<bool> ClockBand::focusedCores(const Column& column) const {
    std::vector<bool> focused(column.cores.size());
    if (!hasFocus()) {
        return focused;
    }
    const std::vector<float> lit = litSharesPct(data_.order, column, context_.chosen);
    for (std::size_t core = 0; core < focused.size(); ++core) {
        focused[core] = lit[core] > 0 || context_.isPicked(core);
    }
    return focused;
}

void ClockBand::paintLines(QPainter& painter, const LaneGroup& group, std::size_t first, bool focused) const {
    const TimeAxis& axis = context_.axis;
    QList<QLineF> segments;
    for (std::size_t i = first; i < data_.columns.size(); ++i) {
        const Column& column = *data_.columns[i];
        const double x = axis.xOf(column.middleS());
        const std::vector<bool> inFocus = focusedCores(column);
        // Many cores run at one clock, and one stroke stands for them all.
        std::set<std::tuple<int, int, bool>> drawn;
        for (std::size_t core = group.first; core < group.first + group.count; ++core) {
            if (!isLine(i, core) || inFocus[core] != focused) {
                continue;
            }
            const QPointF point(x, yOf(column.cores[core].plottedMhz));
            QPointF from(axis.xOf(data_.leftEdgeS(i)), point.y());
            if (data_.joinsPrevious(i) && isLine(i - 1, core)) {
                from = {axis.xOf(data_.columns[i - 1]->middleS()), yOf(data_.columns[i - 1]->cores[core].plottedMhz)};
            }
            const bool ends = !data_.joinsPrevious(i + 1) || !isLine(i + 1, core);
            if (drawn.emplace(qRound(from.y()), qRound(point.y()), ends).second) {
                segments.emplace_back(from, point);
                if (ends) {
                    segments.emplace_back(point, QPointF(axis.xOf(column.span.toS), point.y()));
                }
            }
        }
    }
    const bool dimmed = !focused && hasFocus();
    const QColor colour = mix(theme().surface, theme().kind(group.colour), dimmed ? 0.3 : 1);
    painter.setPen(QPen(colour, focused ? 2.2 : 1.6, Qt::SolidLine, Qt::SquareCap));
    painter.drawLines(segments);
}

void ClockBand::paintDots(QPainter& painter, std::size_t column) const {
    constexpr std::size_t mostDots = 3; // The busiest.
    const Column& shown = *data_.columns[column];
    const std::vector<bool> inFocus = focusedCores(shown);
    std::vector<std::tuple<bool, double, float, std::size_t>> dots;
    for (const LaneGroup& group : data_.order.groups) {
        for (std::size_t core = group.first; core < group.first + group.count; ++core) {
            const CoreCell& cell = shown.cores[core];
            const bool trusted = !(cell.busyPct < thinEvidenceBelowPct);
            if (trusted && cell.plottedMhz > scale_.range.lowMhz && !isLine(column, core)) {
                dots.emplace_back(inFocus[core], knownOr(cell.busyPct, 0), cell.plottedMhz, group.colour);
            }
        }
    }
    std::ranges::sort(dots, std::greater());
    dots.resize(std::min(dots.size(), mostDots));
    const double usualStrength = scale_.mostlyIdle ? 0.8 : 0.55; // They step back where there are lines.
    painter.setPen(Qt::NoPen);
    for (const auto& [focused, busyPct, mhz, colour] : dots) {
        const double strength = focused || !hasFocus() ? usualStrength : 0.25;
        painter.setBrush(mix(theme().surface, theme().kind(colour), strength));
        painter.drawEllipse(QPointF(context_.axis.xOf(shown.middleS()), yOf(mhz)), 1.6, 1.6);
    }
}

void ClockBand::paintData(QPainter& painter, std::size_t first) const {
    const TimeAxis& axis = context_.axis;
    painter.save();
    painter.setClipRect(axis.left, top_ - 2, axis.right - axis.left, bottom_ - top_ + 3, Qt::IntersectClip);
    for (const double mhz : gridMhz()) {
        painter.fillRect(axis.left, qRound(yOf(mhz)), axis.right - axis.left, 1, theme().grid);
    }
    if (scale_.showsMean) {
        paintSeries(
            painter, data_, axis, first,
            [&](const Column& column) { return scale_.mostlyIdle || !column.anyBusy ? yOf(column.meanMhz) : missing; },
            QPen(mix(theme().surface, theme().muted, 0.85), 1), withAlpha(theme().muted, scale_.mostlyIdle ? 0.11 : 0),
            bottom_ + 1);
    }
    if (data_.options.figure == ClockFigure::Busy) { // Where dots would be confetti, their upper edge stands for them.
        paintSeries(
            painter, data_, axis, first,
            [&](const Column& column) {
                return isDense(column) && !column.anyBusy ? yOf(recentPeakMhz(data_, column)) : missing;
            },
            QPen(mix(theme().surface, theme().kind(0), 0.45), 1));
    }
    paintSeries(
        painter, data_, axis, first, [&](const Column& column) { return yOf(column.ceilingMhz); },
        QPen(withAlpha(theme().text, 0.55), 1, Qt::DashLine));
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = first; i < data_.columns.size(); ++i) {
        if (!isDense(*data_.columns[i])) {
            paintDots(painter, i);
        }
    }
    for (const bool focused : {false, true}) {
        for (auto group = data_.order.groups.rbegin(); group != data_.order.groups.rend(); ++group) {
            if (!focused || hasFocus()) {
                paintLines(painter, *group, first, focused);
            }
        }
    }
    if (showsChosenClock()) {
        paintSeries(
            painter, data_, axis, first,
            [&](const Column& column) { return yOf(chosenTimeIn(column, context_.chosen).busyMhz()); },
            QPen(theme().text, 1.2));
    }
    painter.restore();
}

void ClockBand::paintLevels(QPainter& painter) const {
    const TextPen& pen = context_.pens.small;
    std::vector<double> taken;
    const auto label = [&](double y, const QString& text, const QColor& colour) {
        // A label may give way by a few pixels, since the top two steps are often close.
        for (const double nudged : {y, y + 3, y + 6, y + 9, y - 3, y - 6}) {
            if (nudged <= bottom_ &&
                std::ranges::none_of(taken, [&](double other) { return std::abs(other - nudged) <= pen.pitch(); }) &&
                (nudged == y || taken.size() < 2)) {
                pen.write(painter, {context_.rightLabels(), nudged}, text, colour);
                taken.push_back(nudged);
                return true;
            }
        }
        return false;
    };
    const Column* last = data_.columns.empty() ? nullptr : data_.columns.back().get();
    if (last != nullptr && last->ceilingMhz >= scale_.range.lowMhz && last->ceilingMhz <= scale_.range.highMhz) {
        label(yOf(last->ceilingMhz), inGigahertz(last->ceilingMhz) + " GHz, limit", theme().text);
    }
    for (const ClockLevel& level : levels_) {
        const bool colouredByKind = data_.machine->kinds.size() > 1 || data_.order.groups.front().legend.isEmpty();
        const QColor colour = level.kind && colouredByKind ? theme().kind(*level.kind) : theme().muted;
        const bool wanted = !level.minor || !scale_.mostlyIdle || levels_.size() <= 3;
        if (wanted && level.mhz >= scale_.range.lowMhz && label(yOf(level.mhz), level.label, colour)) {
            paintDashedLevel(painter, context_.axis.left, context_.axis.right, yOf(level.mhz), withAlpha(colour, 0.38));
        }
    }
    if (scale_.showsMean && last != nullptr && last->meanMhz >= scale_.range.lowMhz &&
        (scale_.mostlyIdle || !last->anyBusy)) {
        label(yOf(last->meanMhz), "mean of all cores", theme().muted);
    }
}

void ClockBand::paintLabels(QPainter& painter, double headingY) const {
    const Pens& pens = context_.pens;
    double right = context_.textRight();
    QStringList named;
    for (auto group = data_.order.groups.rbegin(); group != data_.order.groups.rend(); ++group) {
        if (!group->legend.isEmpty() && !named.contains(group->legend)) {
            named << group->legend;
            pens.small.write(painter, {right, headingY}, group->legend, theme().kind(group->colour), Qt::AlignRight);
            right -= pens.small.width(group->legend) + 14;
        }
    }
    if (showsChosenClock()) {
        constexpr double widestName = 130;
        const QString legend =
            pens.small.shortened(nameOfChosen(data_.columns, context_.chosen), widestName) + ", mean";
        pens.small.write(painter, {right, headingY}, legend, theme().text, Qt::AlignRight);
        right -= pens.small.width(legend) + 14;
    }
    pens.writeHeading(painter, {context_.textLeft(), headingY}, "Clock",
                      clockCaptions(data_.options.figure, !data_.columns.empty() && isDense(*data_.columns.back())),
                      right);
    const std::vector<double> grid = gridMhz();
    const bool whole = std::ranges::all_of(grid, [](double mhz) { return std::fmod(mhz, 1000) == 0; });
    for (const double mhz : grid) {
        pens.small.write(painter, {context_.leftLabels(), yOf(mhz)}, inGigahertz(mhz, whole ? 0 : 1) + " GHz",
                         theme().muted, Qt::AlignRight);
    }
    paintLevels(painter);
}

} // namespace turboscope
