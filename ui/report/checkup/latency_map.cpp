#include "report/checkup/latency_map.h"

#include "picture/core_order.h"
#include "report/checkup/wrapped_text.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

constexpr int groupBar = 3;
constexpr int groupBarGap = 3;

std::vector<CorePair> measuredPairs(const PageSide& side) {
    std::vector<CorePair> pairs = side.checkup.latency.value_or(LatencyPart()).pairs;
    std::erase_if(pairs, [](const CorePair& pair) { return !known(pair.ns) || pair.ns <= 0; });
    return pairs;
}

QString inNanoseconds(double ns) {
    return QString::number(std::round(ns), 'g', 5) + " ns";
}

} // namespace

std::optional<LatencyMap> LatencyMap::of(const PageContext& page, const PageSide& side) {
    std::vector<CorePair> pairs = measuredPairs(side);
    if (pairs.empty()) {
        return std::nullopt;
    }
    return LatencyMap(page, *side.checkup.machine, std::move(pairs));
}

LatencyMap::LatencyMap(const PageContext& page, const Machine& machine, std::vector<CorePair> pairs)
    : pairs_(std::move(pairs)), classes_(latencyClasses(machine, pairs_)), cores_(onePerCore(machine).size()) {
    for (const PageSide& side : page.sides) {
        for (const CorePair& pair : measuredPairs(side)) {
            lowNs_ = std::fmin(lowNs_, pair.ns);
            highNs_ = std::fmax(highNs_, pair.ns);
        }
    }
    constexpr double leastRatio = 1.8; // Cores that are all alike should look alike.
    highNs_ = std::max(highNs_, leastRatio * lowNs_);

    assignRows(machine);
}

void LatencyMap::assignRows(const Machine& machine) {
    const CoreOrder order(machine);
    using Domain = std::pair<std::size_t, int>; // The group of lanes, and the L3 domain.
    std::map<Domain, CpuSet> domains;
    CpuSet cpus;
    for (const CorePair& pair : pairs_) {
        cpus.insert({pair.first, pair.second});
    }
    for (const int cpu : cpus) {
        const std::size_t core = order.coreOf(cpu).value_or(0);
        const auto after = std::ranges::upper_bound(order.groups, core, {}, &LaneGroup::first);
        domains[{after - order.groups.begin() - 1, l3DomainOf(machine, order.cores[core])}].insert(cpu);
    }

    std::map<std::size_t, RowGroup> groups;
    for (const auto& [domain, members] : domains) {
        const LaneGroup& lanes = order.groups[domain.first];
        const QString name = lanes.legend.isEmpty() ? order.nameOf(lanes.first, lanes.count) : lanes.legend;
        const QColor colour = lanes.legend.isEmpty() ? theme().muted : theme().kind(lanes.colour);
        RowGroup& group = groups.try_emplace(domain.first, RowGroup{rows_, 0, name, colour}).first->second;
        for (const int cpu : members) {
            rowOf_[cpu] = rows_++;
        }
        group.count = rows_ - group.first;
    }
    groups_ = valuesOf(groups);
}

QStringList LatencyMap::captions() const {
    if (const auto rows = static_cast<std::size_t>(rows_); rows < cores_) {
        return {QString("latency, in a sample of %1 of the %2 cores").arg(rows).arg(cores_), "latency, in a sample"};
    }
    if (pairs_.size() == 1) {
        return {"latency of the only pair"};
    }
    return {"latency; a square for each pair of cores", "latency"};
}

QColor LatencyMap::colourOf(double ns) const {
    return theme().heat(std::log(ns / lowNs_) / std::log(highNs_ / lowNs_));
}

void LatencyMap::paint(QPainter& painter, const QRectF& area, double scale) const {
    if (pairs_.size() == 1) {
        paintOnlyPair(painter, area, scale);
        return;
    }
    const TextPen pen(smallFont(false, scale));
    const double bar = groupBar + groupBarGap;
    const double gap = 18 * scale;
    const double legendWidth = std::clamp(0.42 * area.width(), 130 * scale, 200 * scale);
    const double side =
        std::floor(std::min(area.height() - bar - pen.lineHeight() - 8, area.width() - bar - gap - legendWidth));
    const QRectF square(std::round(area.center().x() - (side + gap + legendWidth - bar) / 2),
                        std::round(area.center().y() - (side + bar + pen.lineHeight() - 4) / 2), side, side);
    paintCells(painter, square);
    paintGroups(painter, square, pen);
    paintLegend(painter, {square.right() + gap, area.top(), legendWidth, area.height()}, scale);
}

void LatencyMap::paintOnlyPair(QPainter& painter, const QRectF& area, double scale) const {
    const CorePair& pair = pairs_.front();
    const Pens pens(scale);
    const double side = 64 * scale;
    const double reach = std::min(area.width() / 2 - side, 90 * scale);
    const QPointF middle = area.center();
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [cpu, way] : {std::pair(pair.first, -1), {pair.second, 1}}) {
        const QPointF centre = middle + QPointF(way * (reach + side / 2), 0);
        paintRounded(painter, {centre.x() - side / 2, centre.y() - side / 2, side, side}, theme().raised, 8);
        pens.smallBold.write(painter, centre, QString("CPU %1").arg(cpu), theme().text, Qt::AlignHCenter);
        const QPointF tip = middle + QPointF(way * (reach - 8), 0);
        painter.setPen(QPen(theme().kind(0), 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawLine(middle, tip);
        painter.drawPolyline(QPolygonF({tip + QPointF(-6 * way, -5), tip, tip + QPointF(-6 * way, 5)}));
    }
    painter.restore();
    TextPen(scaledFont(1.3 * scale, true))
        .write(painter, middle - QPointF(0, 17 * scale), inNanoseconds(pair.ns), theme().text, Qt::AlignHCenter);
    pens.small.write(painter, middle + QPointF(0, 15 * scale), "each way", theme().muted, Qt::AlignHCenter);
}

void LatencyMap::paintCells(QPainter& painter, const QRectF& square) const {
    const double pitch = square.width() / rows_;
    const double seam = pitch >= 8 ? 1 : 0;
    const auto cell = [&](int row, int column) {
        const auto edge = [&](int index) { return std::round(index * pitch); };
        return QRectF(QPointF(edge(column), edge(row)), QPointF(edge(column + 1) - seam, edge(row + 1) - seam))
            .translated(square.topLeft());
    };
    for (int row = 0; row < rows_; ++row) {
        painter.fillRect(cell(row, row), theme().raised);
    }
    for (const auto& [first, second, ns] : pairs_) {
        painter.fillRect(cell(rowOf_.at(first), rowOf_.at(second)), colourOf(ns));
        painter.fillRect(cell(rowOf_.at(second), rowOf_.at(first)), colourOf(ns));
    }
}

void LatencyMap::paintGroups(QPainter& painter, const QRectF& square, const TextPen& pen) const {
    const double pitch = square.width() / rows_;
    for (const RowGroup& group : groups_) {
        const double from = std::round(group.first * pitch);
        const double length = std::round((group.first + group.count) * pitch) - from - 2;
        const QRectF under(square.left() + from, square.bottom() + groupBarGap - 1, length, groupBar);
        paintRounded(painter, under, group.colour, 1.5);
        paintRounded(painter, {square.left() - groupBarGap - groupBar, square.top() + from, groupBar, length},
                     group.colour, 1.5);
        pen.write(
            painter, {under.center().x(), under.bottom() + 3 + pen.lineHeight() / 2},
            pen.fitting({group.name, QString(group.name).remove(" cores").remove(" die").remove("Core ")}, length - 2),
            group.colour, Qt::AlignHCenter);
    }
}

void LatencyMap::paintLegend(QPainter& painter, const QRectF& area, double scale) const {
    const Pens pens(scale);
    const double swatch = std::round(10 * scale);
    const double rowGap = 5 * scale;
    const double scaleHeight = 20 * scale + pens.small.lineHeight();
    const double nameRoom = area.width() - swatch - 12 - pens.smallBold.width("000 ns");
    std::vector<WrappedText> names;
    double height = scaleHeight;
    for (const LatencyClass& some : classes_) {
        WrappedText name({{some.name, theme().muted}}, 0.86 * scale, nameRoom);
        if (height + name.height() + rowGap > area.height()) {
            break;
        }
        height += name.height() + rowGap;
        names.push_back(std::move(name));
    }
    double y = std::round(area.center().y() - height / 2);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const double middle = y + pens.small.lineHeight() / 2 + 1;
        const double ns = classes_[i].medianNs;
        paintRounded(painter, {area.left(), std::round(middle - swatch / 2), swatch, swatch}, colourOf(ns), 2);
        names[i].paint(painter, {area.left() + swatch + 7, y});
        pens.smallBold.write(painter, {area.right(), middle}, inNanoseconds(ns), theme().text, Qt::AlignRight);
        y += names[i].height() + rowGap;
    }
    const QRectF bar(area.left(), std::round(y + 10 * scale), area.width(), 5);
    QLinearGradient gradient(bar.topLeft(), bar.topRight());
    for (int stop = 0; stop <= 5; ++stop) {
        gradient.setColorAt(stop / 5.0, theme().heat(stop / 5.0));
    }
    painter.fillRect(bar, gradient);
    const double labelsY = bar.bottom() + 3 + pens.small.lineHeight() / 2;
    pens.small.write(painter, {bar.left(), labelsY}, inNanoseconds(lowNs_), theme().muted);
    pens.small.write(painter, {bar.right(), labelsY}, inNanoseconds(highNs_), theme().muted, Qt::AlignRight);
}

} // namespace turboscope
