#include "monitor/headline_figures.h"

#include "base/quantities.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

using Tile = HeadlineFigures::Tile;

constexpr int tileGap = 6;
constexpr int tilePadding = 10;

Tile clockTile(const Explanation& explanation, const Sample& sample) {
    const QString caption = HeadlineFigures::tr("Busy clock");
    if (explanation.activity != Activity::Busy) {
        return {caption,
                qs(formatClock(meanOverAll(sample).busyMhz)),
                {explanation.activity == Activity::Idle ? HeadlineFigures::tr("idle") : ""},
                true};
    }
    const double steps = explanation.turboSteps;
    const QStringList step = steps > 0
                                 ? QStringList{HeadlineFigures::tr("turbo step %1").arg(steps),
                                               HeadlineFigures::tr("step %1").arg(steps), QString("+%1").arg(steps)}
                             : steps == 0 ? QStringList{HeadlineFigures::tr("base")}
                             : steps < 0  ? QStringList{HeadlineFigures::tr("below base")}
                                          : QStringList();
    return {explanation.kindName.empty() ? caption : HeadlineFigures::tr("%1-core clock").arg(qs(explanation.kindName)),
            qs(formatClock(explanation.clockMhz)), step};
}

Tile gapTile(const Explanation& explanation) {
    const QString caption = HeadlineFigures::tr("Gap to the top");
    const double gapMhz = explanation.gapMhz;
    if (!known(gapMhz)) {
        return {caption, "-", {explanation.top.estimate ? HeadlineFigures::tr("top is an estimate") : ""}, true};
    }
    if (gapMhz == 0) {
        return {caption, HeadlineFigures::tr("none")};
    }
    return {caption,
            qs(formatClock(gapMhz)),
            {HeadlineFigures::tr("to %1").arg(qs(formatClock(explanation.gapEndMhz)))},
            false,
            true};
}

Tile activeCoresTile(const Machine& machine, const std::vector<CpuSet>& cores, const Explanation& explanation) {
    const Sample& sample = explanation.judged;
    const bool uncounted = sample.cpus.empty() || sample.gap || explanation.activity == Activity::LoadUnknown;
    const auto active = std::count_if(cores.begin(), cores.end(), [&](const CpuSet& threads) {
        return coreActivity(machine, sample, threads) != CoreActivity::Asleep;
    });
    return {HeadlineFigures::tr("Active cores"),
            uncounted ? "-" : QString::number(active),
            {machine.allCpusListed && !cores.empty() ? HeadlineFigures::tr("of %1").arg(cores.size()) : QString()}};
}

} // namespace

HeadlineFigures::HeadlineFigures() {
    setObjectName("headline");
    setAccessibleName(tr("Headline figures"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void HeadlineFigures::display(const MachinePtr& described, const Explanation& explanation) {
    const Machine& machine = *described;
    if (std::exchange(machine_, described) != described) {
        cores_ = machine.cores();
    }
    const Sample& now = explanation.judged;
    std::vector<Tile> tiles{clockTile(explanation, now)};
    if (known(explanation.top.mhz)) {
        tiles.push_back(gapTile(explanation));
    }
    if (!machine.cpus.empty()) {
        tiles.push_back(activeCoresTile(machine, cores_, explanation));
    }
    if (known(now.watts()) || machine.sourceUsable("energy")) {
        tiles.push_back(
            {tr("Power"), known(now.watts()) ? qs(formatFixed(now.watts(), now.watts() < 10 ? 1 : 0)) + " W" : "-"});
    }
    if (const double celsius = hottestC(now); known(celsius) || machine.sourceUsable("temperature")) {
        tiles.push_back({tr("Temperature"), known(celsius) ? qs(formatFixed(celsius, 0)) + " °C" : "-"});
    }
    if (tiles != tiles_) {
        tiles_ = std::move(tiles);
        QStringList spoken;
        for (const Tile& tile : tiles_) {
            spoken << QString("%1 %2 %3").arg(tile.caption, tile.value, tile.details.value(0)).trimmed();
        }
        setAccessibleDescription(spoken.join(", "));
        update();
    }
}

QSize HeadlineFigures::sizeHint() const {
    return {5 * (fontMetrics().horizontalAdvance(tr("Gap to the top")) + 2 * tilePadding + tileGap + 16),
            QFontMetrics(scaledFont(0.9)).height() + QFontMetrics(scaledFont(1.9, true)).height() + 10};
}

/// As large as lets a clock fit its tile.
QFont HeadlineFigures::valueFont() const {
    const int room = (width() + tileGap) / std::max(static_cast<int>(tiles_.size()), 1) - tileGap - 2 * tilePadding;
    const double full = QFontMetrics(scaledFont(1.9, true)).horizontalAdvance("0.00 GHz") + 4;
    return scaledFont(1.9 * std::clamp(room / full, 0.4, 1.0), true);
}

void HeadlineFigures::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QFont large = valueFont();
    const QFontMetrics small(scaledFont(0.9));
    const double pitch =
        static_cast<double>(width() + tileGap) / static_cast<double>(std::max<std::size_t>(tiles_.size(), 1));
    const int baseline = height() - 11;
    double edge = 0;
    for (const Tile& tile : tiles_) {
        const int left = qRound(std::exchange(edge, edge + pitch));
        const QRect box(left, 0, qRound(edge) - left - tileGap, height());
        painter.fillRect(box, theme().surface);
        painter.setFont(large);
        painter.setPen(tile.quiet ? theme().muted : tile.warns ? theme().warning : theme().text);
        painter.drawText(left + tilePadding, baseline, tile.value);
        const int after = left + tilePadding + painter.fontMetrics().horizontalAdvance(tile.value) + 7;
        painter.setFont(scaledFont(0.9));
        painter.setPen(theme().muted);
        painter.drawText(left + tilePadding, 4 + small.ascent(), tile.caption);
        const auto fitting = std::find_if(tile.details.begin(), tile.details.end(), [&](const QString& text) {
            return after + small.horizontalAdvance(text) < box.right() - 2;
        });
        if (fitting != tile.details.end()) {
            painter.drawText(after, baseline, *fitting);
        }
    }
}

void HeadlineFigures::mousePressEvent(QMouseEvent* /*event*/) {
    Q_EMIT clicked();
}

} // namespace turboscope
