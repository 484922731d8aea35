#include "charts/lane_chart.h"

#include "base/quantities.h"
#include "charts/clock_chart.h"
#include "charts/residency_chart.h"
#include "machine/summary.h"
#include "samples/active_cores.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {
namespace {

/// With more groups than this, their headings would leave no room for the lanes.
constexpr std::size_t mostHeadedGroups = 8;

int laneLineHeight() {
    return QFontMetrics(scaledFont(0.9)).height();
}

} // namespace

int LaneChart::comfortableHeight(const ChartData& frame) {
    const int groups = static_cast<int>(frame.lanes.back().group) + 1;
    const int lanes = std::max(static_cast<int>(frame.lanes.size()) - groups, 1);
    const int line = laneLineHeight();
    const int headings = 4 * line + std::min(groups, 8) * (line + 4);
    for (const auto& [upTo, laneHeight] : {std::pair(4, 6 * line), {16, 5 * line / 2}, {32, line + 4}}) {
        if (lanes <= upTo) {
            return headings + lanes * laneHeight;
        }
    }
    return headings + 512;
}

void LaneChart::findLayers() {
    const ChartData& frame = shown();
    for (const bool reached : {false, true}) {
        Layers& layers = layers_.at(reached ? 1 : 0);
        layers.shares = laneShares(*frame.machine, reached);
        layers.colours = shareColours(layers.shares);
    }
    for (std::size_t i = 0; i < frame.lanes.size(); ++i) {
        if (!frame.lanes[i].summary && i > 0) {
            continue;
        }
        for (const auto& column : frame.columns) {
            const LaneCell& cell = column->lanes[i];
            auto& shares = layers_.at(cell.reached ? 1 : 0).shares;
            for (std::size_t k = 0; k < shares.size(); ++k) {
                shares[k].pct = cell.pct[k] > 0 ? cell.pct[k] : shares[k].pct;
            }
        }
    }
}

void LaneChart::findRanges() {
    ranges_.clear();
    for (const CoreKind& kind : shown().machine->kinds) {
        ranges_.push_back({kind.baseMhz, std::fmax(kind.turboMhz, kind.baseMhz)});
    }
    for (const auto& column : shown().columns) {
        for (std::size_t kind = 0; kind < ranges_.size(); ++kind) {
            ranges_[kind].widenTo(column->workingClocks[kind]);
        }
    }
    heatRange_ = {};
    for (ClockRange& range : ranges_) {
        // In whole steps, so that the scale does not twitch with each sample.
        range.lowMhz = 100 * std::floor(knownOr(range.lowMhz, 0) / 100 + 0.05);
        range.highMhz = std::max(100 * std::ceil(knownOr(range.highMhz, 5000) / 100 - 0.05), range.lowMhz + 200);
        heatRange_.widenTo(range);
    }
}

void LaneChart::fill() {
    const ChartData& frame = shown();
    plot().yAxis->setTickLabels(false);
    plot().yAxis->grid()->setPen(Qt::NoPen);
    findLayers();
    findRanges();
    const bool detailed = frame.lanes.size() <= 80 || !foldedGroups_.empty(); // Else no lane has room for levels.
    levels_.clear();
    for (const Lane& lane : frame.lanes) {
        if (levels_.size() == lane.group) {
            levels_.push_back(detailed ? levelsOf(lane) : std::vector<Level>());
        }
    }
}

std::vector<LaneChart::Row> LaneChart::arrangeRows() const {
    const auto& lanes = shown().lanes;
    const bool headed = !lanes.empty() && lanes.back().group > 0 && lanes.back().group < mostHeadedGroups;
    std::vector<Row> rows;
    for (std::size_t i = 0; i < lanes.size(); ++i) {
        if (headed && lanes[i].summary) {
            rows.push_back({.lane = i, .heading = true});
        }
        if (lanes[i].summary == (headed && foldedGroups_.contains(lanes[i].group))) {
            rows.push_back({.lane = i});
        }
    }
    // A heading has its line, a folded group at least one, and the other lanes share the rest.
    const double line = laneLineHeight() + 3;
    const auto count = [&](auto test) { return static_cast<double>(std::ranges::count_if(rows, test)); };
    const double headings = count([](const Row& row) { return row.heading; });
    const double summaries = count([&](const Row& row) { return !row.heading && laneOf(row).summary; });
    const double room = std::max(area().height() - headings * line, 1.0);
    const double plain = static_cast<double>(rows.size()) - headings - summaries;
    const double summaryHeight = std::max(room / (plain + summaries), line);
    const double plainHeight = std::max(room - summaries * summaryHeight, 1.0) / plain;
    double top = area().top();
    for (Row& row : rows) {
        const double laneHeight = laneOf(row).summary ? summaryHeight : plainHeight;
        row.height = row.heading ? line : laneHeight;
        row.top = std::exchange(top, top + row.height);
    }
    return rows;
}

LaneChart::Detail LaneChart::detailOf(const Row& row) {
    if (row.height < 6) {
        return Detail::HeatMap; // Spares hundreds of strips a question to the font.
    }
    const int line = laneLineHeight();
    if (row.height >= 2 * line + 4) {
        return Detail::Split;
    }
    return row.height >= line ? Detail::Overlaid : Detail::HeatMap;
}

QRectF LaneChart::trackOf(const Row& row) const {
    const double usualGap = row.height >= 48 ? 6 : 2;
    const double gap = detailOf(row) == Detail::HeatMap ? 0 : usualGap;
    return {QPointF(area().left(), std::round(row.top)),
            QPointF(area().right() + 1, std::round(row.top + row.height) - gap)};
}

QRect LaneChart::marginOf(const Row& row) const {
    const QRectF track = trackOf(row);
    return {0, qRound(track.top()), area().left() - 4, std::max(qRound(track.height()), 1)};
}

QString LaneChart::nameOf(const Lane& lane) const {
    if (lane.cpus.contains(-1)) {
        return tr("All CPUs");
    }
    if (lane.summary) {
        return tr("Mean");
    }
    return shown().machine->find(*lane.cpus.begin())->firstSibling < 0 ? tr("CPU %1").arg(*lane.cpus.begin())
                                                                       : tr("Core %1").arg(lane.firstOrdinal);
}

QString LaneChart::groupNameOf(const Lane& lane) const {
    const Machine& machine = *shown().machine;
    const QString kind = machine.kinds.size() > 1 ? qs(printable(machine.kinds[lane.kind].name)) : QString();
    if (machine.packageCount() < 2) {
        return tr("%1 %2 cores").arg(lane.cores.size()).arg(kind).simplified();
    }
    return kind.isEmpty() ? tr("Package %1").arg(lane.package) : tr("Package %1, %2").arg(lane.package).arg(kind);
}

/// What the core mostly did: "100% busy" or "C6 97%".
QString LaneChart::stateOf(const LaneCell& cell) const {
    if (!known(cell.busyPct)) {
        return tr("no reading");
    }
    if (cell.busyPct >= workingFromPct || cell.pct[cell.longestSleep] < cell.busyPct || cell.longestSleep == 0) {
        return tr("%1% busy").arg(qRound(cell.busyPct));
    }
    return QString("%1 %2%")
        .arg(qs(printable(layersOf(cell).shares[cell.longestSleep].name)).left(10))
        .arg(qRound(cell.pct[cell.longestSleep]));
}

/// The step in use comes first, since where labels would collide the later ones are left out.
std::vector<LaneChart::Level> LaneChart::levelsOf(const Lane& lane) const {
    const CoreKind& kind = shown().machine->kinds[lane.kind];
    const auto steps = distinctSteps(*shown().machine, lane.kind);
    std::vector<Level> levels;
    levels.reserve(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
        levels.push_back({steps[i].mhz, clockLevelLabel(steps[i].mhz, qs(stepCores(steps, i)))});
    }
    if (steps.empty()) {
        const double topMhz = knownOr(kind.turboMhz, ranges_[lane.kind].highMhz);
        const QString name = kind.topIsEstimate() ? "estimate" : "max";
        levels.push_back({topMhz, known(kind.turboMhz) ? clockLevelLabel(topMhz, name) : qs(formatClock(topMhz))});
    }
    if (known(kind.baseMhz)) {
        levels.insert(levels.begin() + 1, {kind.baseMhz, clockLevelLabel(kind.baseMhz, tr("base"))});
    }
    if (const double lowMhz = ranges_[lane.kind].lowMhz; !(lowMhz > kind.baseMhz - 100)) {
        levels.push_back({lowMhz, qs(formatClock(lowMhz))});
    }
    std::ranges::stable_partition(
        levels, [&](const Level& level) { return level.mhz == shown().groupCeilingsMhz[lane.group]; });
    return levels;
}

std::pair<QString, QString> LaneChart::heading() const {
    const bool reached = (!shown().columns.empty() && shown().columns.back()->lanes.front().reached) ||
                         shown().machine->idleBasis == IdleBasis::Reached;
    const QString unreached = shown().machine->idleBasis == IdleBasis::Requested ? "C-states asked for" : "load";
    return {"Cores", "clock while busy, and " + (reached ? "C-states reached" : unreached)};
}

std::vector<Reading> LaneChart::legend() const {
    const bool reached = !shown().columns.empty() && shown().columns.back()->lanes.front().reached;
    const Layers& layers = layers_.at(reached ? 1 : 0);
    const auto rows = arrangeRows();
    // In a heat map, the scale of clocks stands for busy time.
    const bool heatMap = detailOf(rows.back()) == Detail::HeatMap;
    std::vector<Reading> entries;
    for (std::size_t i = heatMap ? 1 : 0; i < layers.shares.size(); ++i) {
        if (known(layers.shares[i].pct)) {
            entries.push_back({layers.colours[i], qs(printable(layers.shares[i].name)), {}});
        }
    }
    return entries;
}

/// The lanes' own margins give the figures under the pointer.
std::vector<Reading> LaneChart::readingsAt(const Column& /*column*/) const {
    return legend();
}

} // namespace turboscope
