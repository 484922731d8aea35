#include "picture/package_ribbon.h"

#include "base/quantities.h"
#include "picture/marks.h"
#include "samples/format/figure_text.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// Whether the depth of this column holds in the next few, or up to the newest.
bool depthHolds(std::span<const ColumnPtr> columns) {
    constexpr std::size_t leastColumns = 3;
    return std::ranges::all_of(columns.first(std::min(leastColumns, columns.size())), [&](const ColumnPtr& column) {
        return column->packageSleep.deepest == columns.front()->packageSleep.deepest;
    });
}

SleepStretch stretchOver(std::span<const ColumnPtr> columns) {
    SleepStretch stretch{{columns.front()->span.fromS, columns.back()->span.toS}};
    for (std::size_t state = 0; state < reachedPackageStates.size(); ++state) {
        Mean pct;
        for (const ColumnPtr& column : columns) {
            pct.add(column->shallowest.reachedPct[state], column->span.lengthS());
        }
        stretch.mean.reachedPct[state] = static_cast<float>(pct.value());
    }
    return stretch;
}

/// As in the lanes, deeper sleep is closer to the background. The deepest still stands out from the ribbon's ground.
QColor depthColour(int depth) {
    const auto* state = std::ranges::find(reachedPackageStates, depth);
    return theme().sleep(static_cast<std::size_t>(state - reachedPackageStates.begin()),
                         reachedPackageStates.size() + 3);
}

std::size_t packagesIn(const PictureData& data) {
    return data.columns.empty() ? 0 : data.columns.back()->packageCount;
}

} // namespace

std::vector<SleepStretch> sleepStretchesOf(const PictureData& data) {
    const std::span columns(data.columns);
    if (std::ranges::none_of(columns, [](const ColumnPtr& column) {
            return column->packageSleep.counted() && (column->packageSleep.deepest > 0 || !column->worked());
        })) {
        return {};
    }
    std::vector<SleepStretch> stretches;
    for (std::size_t first = 0, end = 1; first < columns.size(); first = end++) {
        const PackageSleep& opening = columns[first]->packageSleep;
        if (!opening.counted()) {
            continue;
        }
        while (data.joinsPrevious(end) && columns[end]->packageSleep.counted() &&
               (columns[end]->packageSleep.deepest == opening.deepest || !depthHolds(columns.subspan(end)))) {
            ++end;
        }
        stretches.push_back(stretchOver(columns.subspan(first, end - first)));
    }
    return stretches;
}

QString mainPackageShareOf(const PackageSleep& sleep) {
    const double pct = std::clamp(sleep.deepest > 0 ? sleep.deepestPct : 100 - sleep.totalPct, 0.0, 100.0);
    return QString("%1 %2%").arg(sleep.deepest > 0 ? QString("PC%1").arg(sleep.deepest) : "awake",
                                 pct < 0.5 ? "under 1" : QString::number(qRound(pct)));
}

QStringList packageSleepWordings(const PackageSleep& sleep) {
    if (!sleep.counted()) {
        return {};
    }
    const QString share = mainPackageShareOf(sleep);
    const QString state = share.section(' ', 0, 0);
    if (sleep.deepest == 0 || !known(sleep.deeperPct)) {
        return {share + " of the time", share, state};
    }
    const char* deeper = sleep.deeperPct > 0 ? ", rarely deeper" : ", never deeper";
    return {share + " of the time" + deeper, share + deeper, share, state};
}

QString describeStretch(const PictureData& data, const SleepStretch& stretch) {
    Strings shares = describePackageFigures(stretch.mean);
    shares.push_back("awake " + formatFigure(Unit::Percent, std::max(100 - sleepOf(stretch.mean).totalPct, 0.0)));
    return QString("%1 over %2 from %3: %4.")
        .arg(packagesIn(data) > 1 ? "The shallowest package" : "The package",
             qs(formatDuration(stretch.span.lengthS())), formatAxisTime(data, stretch.span.fromS),
             qs(join(shares, ", ")));
}

void paintPackageRibbon(QPainter& painter, const BandContext& context, int top, int bottom) {
    const Pens& pens = context.pens;
    const double y = (top + bottom) / 2.0;
    paintRibbonGround(painter, context, "Package", top, bottom);
    for (const SleepStretch& stretch : context.data.sleep) {
        const PackageSleep sleep = sleepOf(stretch.mean);
        const QRectF bar = context.axis.band(stretch.span, top, bottom);
        if (sleep.deepest > 0) {
            paintRibbonBar(painter, pens, bar, depthColour(sleep.deepest), packageSleepWordings(sleep));
        } else {
            pens.small.write(painter, {bar.left() + 7, y},
                             pens.small.fitting(packageSleepWordings(sleep), bar.width() - 12), theme().muted);
        }
    }
    if (const std::size_t packages = packagesIn(context.data); packages > 1) {
        pens.small.write(painter, {context.rightLabels(), y}, QString("shallowest of %1").arg(packages), theme().muted);
    }
}

} // namespace turboscope
