#include "report/checkup/part_plots.h"

#include "base/quantities.h"
#include "picture/clock_scale.h"
#include "picture/core_order.h"
#include "state/qt_text.h"
#include "style/theme.h"

namespace turboscope {
namespace {

// The least share of the highest clock that an axis spans, so that noise stays small and a step still shows.
constexpr double leastLoadedSpan = 0.25;
constexpr double leastLadderSpan = 0.12;

struct ValueRange {
    double low = missing;
    double high = missing;
};

ValueRange rangeOf(const std::vector<PlotLine>& lines) {
    ValueRange range;
    for (const PlotLine& line : lines) {
        for (const QPointF point : line.points) {
            range = {std::fmin(range.low, point.y()), std::fmax(range.high, point.y())};
        }
    }
    return range;
}

double farthestX(const std::vector<PlotLine>& lines) {
    return maxOf(lines, [](const PlotLine& line) { return maxOf(line.points, &QPointF::x); });
}

std::function<QString(double)> labelsIn(const char* unit) {
    return [unit](double value) { return QString::number(value, 'g', 4) + unit; };
}

/// `leastSpan` is a share of the highest clock; at 1 the axis starts from 0.
PlotAxis gigahertzAxis(const std::vector<PlotLine>& lines, double leastSpan) {
    const auto [low, high] = rangeOf(lines);
    const double span = std::max(high - low, leastSpan * high);
    PlotAxis axis = roundAxis(std::min(low - 0.08 * span, high - span), high + 0.02 * span, 5, labelsIn(""));
    double stepMhz = axis.ticks.at(1).value - axis.low;
    if (axis.ticks.size() > 6) {
        stepMhz *= 2;
        std::erase_if(axis.ticks, [&](const PlotTick& tick) {
            return std::abs(std::remainder(tick.value, stepMhz)) > stepMhz / 4;
        });
    }
    const int decimals = (stepMhz < 999 ? 1 : 0) + (stepMhz < 99 ? 1 : 0);
    for (PlotTick& tick : axis.ticks) {
        tick.label = tick.value == 0 ? "0" : QString::number(tick.value / 1000, 'f', decimals) + " GHz";
    }
    return axis;
}

/// Evenly spaced, in the order of their numbers. The lines' points are moved from those numbers to their places.
PlotAxis categoryAxis(PlotPanel& panel, const std::function<QString(int number, bool last)>& labelFor) {
    std::map<double, double> places;
    for (const PlotLine& line : panel.lines) {
        for (const QPointF point : line.points) {
            places[point.x()] = 0;
        }
    }
    PlotAxis axis{-0.4, static_cast<double>(places.size()) - 0.6};
    for (auto& [number, place] : places) {
        place = static_cast<double>(axis.ticks.size());
        axis.ticks.push_back({place, labelFor(static_cast<int>(number), axis.ticks.size() + 1 == places.size())});
    }
    for (PlotLine& line : panel.lines) {
        for (QPointF& point : line.points) {
            point.setX(places[point.x()]);
        }
    }
    for (PlotNote& note : panel.notes) {
        note.at.setX(places[note.at.x()]);
    }
    return axis;
}

/// As in the Monitor.
QColor groupColour(const Checkup& checkup, std::size_t group) {
    if (checkup.groups.size() < 2 || group >= checkup.groups.size() || checkup.groups[group].cpus.empty()) {
        return theme().kind(group);
    }
    const CoreOrder order(*checkup.machine);
    const std::size_t core = order.coreOf(*checkup.groups[group].cpus.begin()).value_or(0);
    const auto lanes =
        std::ranges::find_if(order.groups, [&](const LaneGroup& some) { return core < some.first + some.count; });
    return theme().kind(lanes != order.groups.end() && !lanes->legend.isEmpty() ? lanes->colour : group);
}

/// Of two sides, the colour tells the side, and the first is wide and pale so that it shows where the second lies on
/// it.
PlotLine sideLine(const PageContext& page, const PageSide& side, const QColor& alone, const std::string& name = "") {
    if (!page.paired()) {
        return {.colour = alone, .name = qs(printable(name))};
    }
    const bool first = &side == &page.sides.front();
    return {.colour = side.colour,
            .name = qs(name.empty() ? side.name : side.name + ", " + printable(name)),
            .width = first ? 4.0 : 1.5,
            .strength = first ? 0.6 : 1};
}

PlotLine groupLine(const PageContext& page, const PageSide& side, std::size_t group) {
    const auto& groups = side.checkup.groups;
    PlotLine line = sideLine(page, side, groupColour(side.checkup, group),
                             groups.size() > 1 && group < groups.size() ? groups[group].title : "");
    if (page.paired() && group > 0) {
        line.style = Qt::DashLine;
        line.nameBelow = true;
    }
    return line;
}

QColor noteColour(const PageContext& page, const PageSide& side) {
    return page.paired() ? side.colour : mix(theme().muted, theme().text, 0.5);
}

/// A long load is drawn from the means of neighbouring points, or its noise would become a band.
QPolygonF overTime(const SustainedPart& part, double lengthS, const std::function<double(const SustainedPoint&)>& of) {
    const auto together = static_cast<std::size_t>(std::clamp(std::round(lengthS / 60), 1.0, 1000.0));
    QPolygonF points;
    for (std::size_t i = 0; i < part.points.size(); i += together) {
        const auto some = std::span(part.points).subspan(i, std::min(together, part.points.size() - i));
        points << QPointF(averageOf(some, &SustainedPoint::atS), averageOf(some, of));
    }
    return points;
}

PlotAxis elapsedAxis(double lengthS) {
    constexpr std::array steps{0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0};
    const double stepS = *std::ranges::lower_bound(steps, lengthS / 6);
    const bool minutes = stepS >= 60;
    PlotAxis axis{0, lengthS, {{0, "0"}}};
    for (int i = 1; i * stepS <= 1.001 * lengthS; ++i) {
        axis.ticks.push_back({i * stepS, minutes ? labelsIn(" min")(i * stepS / 60) : labelsIn(" s")(i * stepS)});
    }
    return axis;
}

double sustainedLengthS(const PageContext& page) {
    double lengthS = shortestSustainS;
    for (const PageSide& side : page.sides) {
        if (const auto& part = side.checkup.sustained) {
            const double askedS = side.checkup.request.sustainS;
            const double ranS = maxOf(part->points, &SustainedPoint::atS);
            lengthS = std::fmax(lengthS, page.running || std::abs(ranS - askedS) < 1 ? askedS : ranS);
        }
    }
    return std::min(lengthS, 2 * longestSustainS);
}

/// Watts from 0, or the temperature from a cool room's.
void addStrip(LinePlot& plot, const PageContext& page, double SustainedPoint::*figure) {
    const bool watts = figure == &SustainedPoint::watts;
    const char* name = watts ? "power" : "temperature";
    PlotPanel strip;
    for (const PageSide& side : page.sides) {
        if (side.checkup.sustained) {
            PlotLine& line =
                strip.lines.emplace_back(sideLine(page, side, watts ? theme().power : theme().temperature));
            line.points = overTime(*side.checkup.sustained, plot.x.high, figure);
            line.name = page.paired() ? "" : name;
            line.width *= 0.8;
        }
    }
    const auto [low, high] = rangeOf(strip.lines);
    if (known(high)) {
        strip.y = watts ? roundAxis(0, high, 8, labelsIn(" W"))
                        : roundAxis(std::min(low, 40.0), std::max(high, 100.0), 9, labelsIn(" °C"));
        strip.y.ticks = {strip.y.ticks.front(), strip.y.ticks.back()};
        plot.strips.push_back(std::move(strip));
    }
}

void addSustained(LinePlot& plot, const PageContext& page, const PageSide& side, const SustainedPart& part) {
    for (std::size_t group = 0; group < side.checkup.groups.size(); ++group) {
        plot.main.lines.emplace_back(groupLine(page, side, group)).points =
            overTime(part, plot.x.high, [group](const SustainedPoint& point) {
                return group < point.mhzByGroup.size() ? point.mhzByGroup[group] : missing;
            });
    }
    // Only the deepest steps have room for a label.
    std::vector<StepDown> steps = part.steps;
    std::ranges::stable_sort(steps, {}, [](const StepDown& step) { return knownOr(step.toMhz - step.fromMhz, 0); });
    steps.resize(std::min<std::size_t>(steps.size(), page.paired() ? 1 : 3));
    for (const StepDown& step : steps) {
        plot.main.notes.push_back({{step.atS, step.gradual ? step.fromMhz : (step.fromMhz + step.toMhz) / 2},
                                   qs(labelOf(step)),
                                   noteColour(page, side),
                                   NoteMark::Moment});
    }
}

PartPlot sustainedPlot(const PageContext& page) {
    PartPlot result{{elapsedAxis(sustainedLengthS(page))}, {"all cores, vector work"}};
    LinePlot& plot = result.plot;
    for (const PageSide& side : page.sides) {
        if (side.checkup.sustained) {
            addSustained(plot, page, side, *side.checkup.sustained);
        }
    }
    if (const auto& part = page.sides.front().checkup.sustained;
        !page.paired() && part && part->expectedMhz > 1.02 * rangeOf(plot.main.lines).high) {
        plot.main.lines.push_back(
            {.points = QPolygonF() << QPointF(0, part->expectedMhz) << QPointF(plot.x.high, part->expectedMhz),
             .colour = theme().muted,
             .name = "what all cores may reach",
             .width = 1,
             .style = Qt::DashLine});
    }
    plot.main.y = gigahertzAxis(plot.main.lines, leastLoadedSpan);
    addStrip(plot, page, &SustainedPoint::watts);
    addStrip(plot, page, &SustainedPoint::temperatureC);
    return result;
}

PartPlot rampPlot(const PageContext& page) {
    LinePlot plot;
    std::set<int> trials;
    for (const PageSide& side : page.sides) {
        for (const GroupRamp& measured : side.checkup.ramp.value_or(RampPart()).ramps) {
            PlotLine& line = plot.main.lines.emplace_back(groupLine(page, side, measured.group));
            for (const RampPoint& point : measured.ramp.points) {
                line.points << QPointF(std::log10(point.atMs), point.mhz);
            }
            trials.insert(measured.ramp.trials);
        }
    }
    plot.x = {-2, std::clamp(knownOr(farthestX(plot.main.lines), 2), 2.0, 4.0)};
    for (int power = -2; power <= plot.x.high; ++power) {
        plot.x.ticks.push_back({1.0 * power, QString::number(std::pow(10, power)) + " ms"});
    }
    plot.main.y = gigahertzAxis(plot.main.lines, 1);
    const QString median = trials.size() == 1 ? QString("median of %1").arg(*trials.begin()) : "median of the";
    return {plot, {"by time since waking; " + median + " wake-ups", median + " wake-ups"}};
}

PartPlot ladderPlot(const PageContext& page) {
    LinePlot plot;
    bool anyTable = false;
    for (const PageSide& side : page.sides) {
        PlotLine dots = sideLine(page, side, groupColour(side.checkup, 0));
        PlotLine table{.colour = page.paired() ? side.colour : theme().muted, .width = 1, .style = Qt::DashLine};
        for (const LadderStep& step : side.checkup.ladder.value_or(LadderPart()).steps) {
            dots.points << QPointF(step.cores, step.reading.mhz);
            table.points << QPointF(step.cores, step.reading.expectedMhz);
        }
        const bool hasTable = known(rangeOf({table}).high);
        anyTable = anyTable || hasTable;
        dots.dots = PlotDots::Filled;
        dots.style = hasTable ? Qt::NoPen : Qt::SolidLine;
        plot.main.lines.insert(plot.main.lines.begin(), table);
        plot.main.lines.push_back(dots);
    }
    plot.x = categoryAxis(
        plot.main, [](int cores, bool last) { return last ? qs(countOf(cores, "core")) : QString::number(cores); });
    plot.main.y = gigahertzAxis(plot.main.lines, leastLadderSpan);
    const auto& groups = page.sides.front().checkup.groups;
    const QString title = page.paired() || groups.size() < 2 ? "cores" : qs(printable(groups.front().title));
    const QString busy = "by busy " + (title.endsWith(" die") ? "cores of the faster die" : title);
    if (!anyTable) {
        return {plot, {busy, "by busy cores"}};
    }
    return {plot, {busy + "; the dashes are the CPU's own table", "the dashes are the CPU's own table"}};
}

PlotLine widthLine(const PageContext& page, const PageSide& side, bool allCores) {
    PlotLine line = sideLine(page, side, groupColour(side.checkup, 0), allCores ? "all cores" : "one core");
    line.style = allCores ? Qt::DashLine : Qt::SolidLine;
    line.dots = allCores ? PlotDots::Hollow : PlotDots::Filled;
    line.nameBelow = allCores;
    for (const WidthReading& width : side.checkup.vector.value_or(VectorPart()).widths) {
        line.points << QPointF(width.bits, (allCores ? width.allCores : width.oneCore).mhz);
    }
    return line;
}

PartPlot vectorPlot(const PageContext& page) {
    LinePlot plot;
    for (const PageSide& side : page.sides) {
        append(plot.main.lines, {widthLine(page, side, false), widthLine(page, side, true)});
    }
    for (const PlotLine& line : page.paired() ? std::vector<PlotLine>() : plot.main.lines) {
        for (const QPointF point : line.points) {
            plot.main.notes.push_back({point, inGigahertz(point.y()), noteColour(page, page.sides.front())});
        }
    }
    plot.x = categoryAxis(plot.main,
                          [](int bits, bool /*last*/) { return bits == 0 ? "scalar" : QString("%1-bit").arg(bits); });
    plot.main.y = gigahertzAxis(plot.main.lines, leastLoadedSpan);
    return {plot, {"the clock, by the width of the work"}};
}

void markEfficiency(PlotPanel& panel, const EfficiencyPart& part, const QColor& colour) {
    const QPolygonF& points = panel.lines.back().points;
    const auto [thriftiest, nearlyAll] = marksOf(part);
    const auto mark = [&](std::size_t cap, const QString& words) {
        const std::string setting = cap + 1 == part.caps.size() ? "no cap" : formatClock(part.caps.at(cap).capMhz);
        panel.notes.push_back(
            {points.at(static_cast<qsizetype>(cap)), qs(setting) + ": " + words, colour, NoteMark::Ring});
    };
    mark(thriftiest, "most work per joule");
    if (nearlyAll != thriftiest && nearlyAll + 1 < part.caps.size()) {
        mark(nearlyAll, "keeps 95% or more");
    }
}

PartPlot efficiencyPlot(const PageContext& page) {
    const auto capsOf = [](const PageSide& side) { return side.checkup.efficiency.value_or(EfficiencyPart()).caps; };
    const double mostWork = maxOf(page.sides, [&](const PageSide& side) {
        return maxOf(capsOf(side), [](const CapReading& cap) { return cap.reading.workPerS; });
    });
    LinePlot plot;
    for (const PageSide& side : page.sides) {
        PlotLine& line = plot.main.lines.emplace_back(sideLine(page, side, theme().accent));
        line.dots = PlotDots::Filled;
        for (const CapReading& cap : capsOf(side)) {
            line.points << QPointF(cap.reading.watts, 100 * cap.reading.workPerS / mostWork);
        }
        if (side.checkup.efficiency && !line.points.empty()) {
            markEfficiency(plot.main, *side.checkup.efficiency, noteColour(page, side));
        }
    }
    plot.x = roundAxis(0, 1.03 * farthestX(plot.main.lines), 6, labelsIn(" W"));
    plot.main.y = {0, 104, {{0, "0"}, {25, "25%"}, {50, "50%"}, {75, "75%"}, {100, "100%"}}};
    return {plot, {"share of the most work, by power; a dot for each cap", "share of the most work, by power"}};
}

} // namespace

std::optional<PartPlot> plotOf(const PageContext& page, Part part) {
    static const std::map<Part, PartPlot (*)(const PageContext&)> makers{{Part::Sustained, sustainedPlot},
                                                                         {Part::Ramp, rampPlot},
                                                                         {Part::Ladder, ladderPlot},
                                                                         {Part::Vector, vectorPlot},
                                                                         {Part::Efficiency, efficiencyPlot}};
    const auto maker = makers.find(part);
    if (maker == makers.end()) {
        return std::nullopt;
    }
    PartPlot made = maker->second(page);
    return known(rangeOf(made.plot.main.lines).high) ? std::optional(std::move(made)) : std::nullopt;
}

} // namespace turboscope
