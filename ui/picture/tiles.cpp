#include "picture/tiles.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "explain/sleep/sleep_depth.h"
#include "explain/verdict.h"
#include "picture/band.h"
#include "picture/clock_scale.h"
#include "picture/package_ribbon.h"
#include "picture/power_band.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// What the tiles are made from.
struct TileSource {
    const PictureData& data;
    const Column& now;
    const Explanation& explanation;
    bool isMean;

    /// Of the span whose means are shown, or for the present, of the time in view. It is never under the tile's own
    /// value.
    [[nodiscard]] double peak(double Column::*figure) const {
        return std::fmax(data.highest(figure, isMean ? now.span : TimeSpan()), now.*figure);
    }
};

QString wholePercent(double pct) {
    return known(pct) ? QString::number(qRound(std::clamp(pct, 0.0, 100.0))) + '%' : "-";
}

QStringList workingClockYardsticks(const Explanation& explanation) {
    const double steps = explanation.turboSteps;
    QString step = steps == 0 ? "at base" : "below base";
    if (steps > 0 || !known(steps)) {
        step = known(steps) ? QString("step +%1").arg(steps) : QString();
    }
    if (explanation.episodes.size() > 1) { // Each had its own step and its own limit.
        return {"over the time at work", "at work"};
    }
    if (!known(explanation.reachableMhz) || (known(explanation.top.mhz) && !known(explanation.ceilingMhz))) {
        return {step.isEmpty() ? "while busy" : step};
    }
    const QString allowed =
        inGigahertz(explanation.reachableMhz) + (explanation.health == Health::HeldBack ? " possible" : " allowed");
    return {step.isEmpty() ? allowed : step + "; " + allowed, step.isEmpty() ? "while busy" : step};
}

QStringList idleClockYardsticks(const TileSource& source) {
    const PictureData& data = source.data;
    const double peakMhz = source.peak(&Column::peakMhz);
    // Only a core with some work counts for the peak, and one with next to none may show more.
    if (!known(peakMhz) || peakMhz < 0.99 * maxOf(source.now.cores, &CoreCell::mhz)) {
        return {"while awake"};
    }
    const QString peak = "peak " + inGigahertz(peakMhz);
    return {peakMhz > 1.02 * data.machine->kinds.front().baseMhz ? peak + ", turbo works" : peak, peak};
}

/// Of the cores of one kind, or with no name, of all. Those that hardly worked are left out.
double meanOfKindMhz(const TileSource& source, const std::string& kindName) {
    std::vector<CoreCell> cells;
    for (std::size_t core = 0; core < source.now.cores.size(); ++core) {
        const bool ofKind =
            kindName.empty() || source.data.machine->kinds[source.data.order.cores[core].kind].name == kindName;
        if (ofKind && !(source.now.cores[core].busyPct < thinEvidenceBelowPct)) {
            cells.push_back(source.now.cores[core]);
        }
    }
    return meanOfCells(cells).mhz;
}

Tile clockTile(const TileSource& source) {
    const auto& [data, now, explanation, isMean] = source;
    const bool loaded = explanation.loaded() && !workWasNegligible(explanation);
    double mhz = loaded ? explanation.clockMhz : meanOverAll(explanation.judged).busyMhz;
    QStringList yardsticks = loaded ? workingClockYardsticks(explanation) : idleClockYardsticks(source);
    if (loaded && explanation.episodes.size() > 1 && explanation.health == Health::HeldBack) {
        // The verdict then gives only the fault's clock, so the tile can be the mean of the lanes' figures.
        mhz = knownOr(meanOfKindMhz(source, explanation.kindName), mhz);
        yardsticks = {"while busy; peak " + inGigahertz(std::fmax(source.peak(&Column::peakMhz), mhz)), "while busy"};
    }
    const bool ofOneKind = loaded && !explanation.kindName.empty();
    return {ofOneKind ? qs(printable(explanation.kindName)) + "-core clock" : "Clock",
            known(mhz) ? inGigahertz(mhz) + " GHz" : "-",
            yardsticks,
            &Column::leadingMhz,
            0,
            std::fmax(data.heat.highMhz, data.highest(&Column::meanMhz)),
            theme().kind(0)};
}

Tile loadTile(const TileSource& source) {
    const PictureData& data = source.data;
    const Column& now = source.now;
    const Sample& judged = source.explanation.judged;
    const auto coresFrom = [&](double pct) {
        return static_cast<std::size_t>(
            std::ranges::count_if(now.cores, [pct](const CoreCell& core) { return core.busyPct >= pct; }));
    };
    QStringList yardsticks{"no core busy"};
    if (source.isMean || data.machine->cpus.empty()) {
        yardsticks = {"peak " + wholePercent(source.peak(&Column::loadPct)) + data.peakQualifier()};
    } else if (const std::size_t busy = coresFrom(busyFromPct); busy > 0) {
        yardsticks = {QString("%1 of %2 busy").arg(busy).arg(qs(countOf(now.cores.size(), "core"))),
                      QString("%1 busy").arg(busy)};
        if (judged.cpus.size() > now.cores.size()) { // The load is that of the threads.
            const auto threads =
                std::ranges::count_if(judged.cpus, [](const CpuSample& cpu) { return cpu.busyPct >= busyFromPct; });
            yardsticks.prepend(
                QString("%1, %2 of %3 threads").arg(yardsticks.front()).arg(threads).arg(judged.cpus.size()));
        }
    } else if (const std::size_t working = coresFrom(workingFromPct); working > 0) {
        yardsticks = {qs(countOf(working, "core")) + " partly busy", "partly busy"};
    }
    return {"Load",
            wholePercent(now.loadPct),
            known(now.loadPct) ? yardsticks : QStringList(),
            &Column::loadPct,
            0,
            100,
            theme().accent};
}

Tile sleepTile(const TileSource& source) {
    QStringList yardsticks{"of core time, deeper than C1", "of core time"};
    if (const auto& sleep = source.explanation.sleep; sleep && !sleep->brief.empty()) {
        yardsticks = {qs(sleep->brief), "of core time"};
        if (const int depth = sleep->package.deepest; depth > 0) {
            yardsticks.insert(1, QString("package PC%1").arg(depth));
        }
    } else if (source.now.packageSleep.deepest > 0) { // It sleeps between bursts of work.
        yardsticks = {"package in " + mainPackageShareOf(source.now.packageSleep), "of core time"};
    }
    return {"Deep sleep", wholePercent(source.now.deepSleepPct),        yardsticks, &Column::deepSleepPct, 0,
            100,          mix(theme().sleep(0, 2), theme().accent, 0.5)};
}

Tile powerTile(const TileSource& source) {
    const PictureData& data = source.data;
    const Column& now = source.now;
    const double peakW = data.highest(&Column::watts);
    const auto [longTermW, shortTermW] = now.limits;
    QStringList yardsticks{"peak " + formatWatts(source.peak(&Column::watts)) + data.peakQualifier()};
    if (std::ranges::any_of(data.columns, [](const ColumnPtr& column) { return column->wattsFromFirmware; })) {
        yardsticks = {"reported by firmware", "by firmware"};
    } else if (longTermW > 0) {
        const QString limit = QString("limit %1").arg(qRound(longTermW));
        yardsticks = {shortTermW > longTermW ? QString("%1, briefly %2").arg(limit).arg(qRound(shortTermW))
                                             : limit + " W",
                      limit + " W"};
    }
    return {
        "Power",      formatWatts(now.watts), yardsticks, &Column::watts, 0, std::fmax(1.1 * peakW, 0.4 * longTermW),
        theme().power};
}

Tile temperatureTile(const TileSource& source) {
    const PictureData& data = source.data;
    const Column& now = source.now;
    const double limitC = throttlePointC(*data.machine);
    const double peakC = data.highest(&Column::celsius);
    return {"Temperature",
            known(now.celsius) ? QString("%1 °C").arg(qRound(now.celsius)) : "-",
            {known(limitC) ? QString("throttles at %1").arg(qRound(limitC))
                           : QString("peak %1 °C").arg(qRound(source.peak(&Column::celsius))) + data.peakQualifier()},
            &Column::celsius,
            20,
            std::max(knownOr(limitC, 100), peakC),
            theme().temperature,
            now.celsius >= limitC - 1};
}

void paintHistory(QPainter& painter, const QRect& area, const PictureData& data, const Tile& tile) {
    const TimeAxis axis(data.span, area.left(), area.right(), 1);
    painter.save();
    painter.setClipRect(area.adjusted(0, -2, 0, 2));
    paintSeries(
        painter, data, axis, 0,
        [&](const Column& column) {
            return area.bottom() -
                   std::clamp((column.*tile.history - tile.bottom) / (tile.top - tile.bottom), 0.0, 1.0) *
                       area.height();
        },
        QPen(tile.colour, 1), withAlpha(tile.colour, 0.16), area.bottom() + 1);
    painter.restore();
}

} // namespace

std::vector<Tile> tilesOf(const PictureData& data, const Column& now, const Explanation& explanation, bool isMean) {
    const auto has = [&](double Column::*figure) { return known(now.*figure) || known(data.highest(figure)); };
    const TileSource source{data, now, explanation, isMean};
    std::vector<Tile> tiles{clockTile(source), loadTile(source)};
    if (has(&Column::deepSleepPct)) {
        tiles.push_back(sleepTile(source));
    }
    if (has(&Column::watts)) {
        tiles.push_back(powerTile(source));
    }
    if (has(&Column::celsius)) {
        tiles.push_back(temperatureTile(source));
    }
    return tiles;
}

int tileHeight() {
    return qRound(4.4 * TextPen(smallFont()).lineHeight());
}

void paintTiles(QPainter& painter, const QRect& area, const PictureData& data, const std::vector<Tile>& tiles,
                const QString& period, bool onCards) {
    const double scale = std::max(static_cast<double>(area.height()) / tileHeight(), 1.0);
    const TextPen small(smallFont(false, scale));
    const double pitch = (area.width() + cardGap) / std::max(static_cast<double>(tiles.size()), 1.0);
    const double room = pitch - cardGap - 2 * cardPadding;
    const double fullWidth = TextPen(scaledFont(1.65 * scale, true)).width("0.00 GHz");
    const TextPen large(scaledFont(1.65 * scale * std::clamp(room / fullWidth, 0.5, 1.0), true));
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Tile& tile = tiles[i];
        const int left = area.left() + qRound(pitch * static_cast<double>(i));
        const QRect box(left, area.top(), area.left() + qRound(pitch * static_cast<double>(i + 1)) - cardGap - left,
                        area.height());
        if (onCards) {
            paintCard(painter, box);
        } else {
            paintRounded(painter, box, mix(theme().surface, theme().raised, 0.45), 8);
        }
        const double x = left + cardPadding;
        const double step = box.height() * 0.305;
        const double middle = box.top() + box.height() / 2.0;
        const QString caption =
            small.fitting({period.isEmpty() ? tile.caption : tile.caption + ", " + period, tile.caption}, room + 8);
        small.write(painter, {x, middle - step}, caption, theme().muted);
        large.write(painter, {x, middle}, tile.value, tile.atLimit ? theme().fault : theme().text);
        small.write(painter, {x, middle + step}, small.fitting(tile.yardsticks, room + 8), theme().muted);
        // The history stands beside the value, and beside the caption too where that is short.
        const double textWidth = large.width(i == 0 ? "0.00 GHz" : "0000 W") + 12;
        const int top =
            small.width(caption) < textWidth - 8 ? box.top() + 10 : qRound(middle - step + small.pitch() / 2) + 6;
        const QRect chart(QPoint(qRound(x + textWidth), top),
                          QPoint(box.right() - cardPadding, qRound(middle + step - small.pitch())));
        if (chart.width() > 30) {
            paintHistory(painter, chart, data, tile);
        }
    }
}

} // namespace turboscope
