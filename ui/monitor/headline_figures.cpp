#include "monitor/headline_figures.h"

#include "base/quantities.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>

namespace turboscope {
namespace {

using Tile = HeadlineFigures::Tile;

constexpr int tileGap = 6;
constexpr int tilePadding = 10;

/// From the longest to the shortest.
QStringList turboStepTexts(double steps) {
    if (steps > 0) {
        return {QString("turbo step %1").arg(steps), QString("step %1").arg(steps), QString("+%1").arg(steps)};
    }
    if (!known(steps)) {
        return {};
    }
    return {steps == 0 ? "base" : "below base"};
}

Tile clockTile(const Explanation& explanation) {
    const QString clock = qs(formatClock(headlineClockMhz(explanation)));
    if (!explanation.loaded()) {
        return {"Busy clock", clock, {explanation.activity == Activity::Idle ? "idle" : ""}, true};
    }
    return {qs(explanation.kindName.empty() ? "Busy clock" : explanation.kindName + "-core clock"), clock,
            turboStepTexts(explanation.turboSteps)};
}

/// Many busy cores cannot reach max turbo, so they are measured against what so many may reach.
Tile gapTile(const Explanation& explanation) {
    const bool manyCores = explanation.reachableMhz < explanation.gapEndMhz - 1 && explanation.loaded();
    const QString caption = "Gap to " + qs(manyCores ? "turbo limit" : explanation.top.name);
    if (!known(explanation.gapMhz)) {
        return {caption, "-", {explanation.top.estimate ? "max is an estimate" : ""}, true};
    }
    const QString limit = qs(formatClock(manyCores ? explanation.reachableMhz : explanation.gapEndMhz));
    const double gapMhz =
        manyCores ? 10 * std::round((explanation.reachableMhz - explanation.clockMhz) / 10) : explanation.gapMhz;
    if (gapMhz <= 0 || explanation.health == Health::Healthy) {
        return {caption, "none", {manyCores ? "at " + limit : ""}};
    }
    return {caption, qs(formatClock(gapMhz)), {"to " + limit}, false, explanation.health == Health::HeldBack};
}

Tile activeCoresTile(const Machine& machine, const std::vector<CpuSet>& cores, const Explanation& explanation) {
    const std::optional<int> active = headlineActiveCores(machine, cores, explanation);
    return {"Active cores",
            active ? QString::number(*active) : "-",
            {machine.allCpusListed && !cores.empty() ? QString("of %1").arg(cores.size()) : QString()}};
}

} // namespace

HeadlineFigures::HeadlineFigures() {
    nameWidget(*this, "headline", tr("Headline figures"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void HeadlineFigures::display(const MachinePtr& described, const Explanation& explanation, const QString& period) {
    const Machine& machine = *described;
    if (machine_ != described) {
        machine_ = described;
        cores_ = machine.cores();
    }
    const Sample& now = explanation.judged;
    std::vector<Tile> tiles{clockTile(explanation)};
    if (known(explanation.top.mhz)) {
        tiles.push_back(gapTile(explanation));
    }
    if (!machine.cpus.empty()) {
        tiles.push_back(activeCoresTile(machine, cores_, explanation));
    }
    if (const double watts = now.watts(); known(watts) || machine.sourceUsable("energy")) {
        const int decimals = watts < 10 ? 1 : 0;
        tiles.push_back({tr("Power"), known(watts) ? qs(formatFixed(watts, decimals)) + " W" : "-"});
        if (now.packages.size() > 1) {
            // A power limit is each package's own.
            const QString each = qs(formatFixed(watts / static_cast<double>(now.packages.size()), 0));
            tiles.back().details = {tr("%1 W a package").arg(each), tr("%1 × %2").arg(now.packages.size()).arg(each)};
        }
    }
    if (const double celsius = hottestC(now); known(celsius) || machine.sourceUsable("temperature")) {
        tiles.push_back({tr("Temperature"), known(celsius) ? qs(formatFixed(celsius, 0)) + " °C" : "-"});
    }
    if (tiles != tiles_ || period != period_) {
        tiles_ = std::move(tiles);
        period_ = period;
        QStringList spoken;
        for (const Tile& tile : tiles_) {
            spoken << QString("%1 %2 %3").arg(tile.caption, tile.value, tile.details.value(0)).trimmed();
        }
        setAccessibleDescription(spoken.join(", ") + (period.isEmpty() ? "" : tr("; means of the %1").arg(period)));
        setToolTip(period.isEmpty() ? tr("The last three seconds") : tr("Means of the %1").arg(period));
        update();
    }
}

QSize HeadlineFigures::sizeHint() const {
    return {5 * (QFontMetrics(scaledFont(0.9)).horizontalAdvance("Gap to highest clock") + 2 * tilePadding + tileGap),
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
        const QColor colour = tile.warns ? theme().warning : theme().text;
        painter.setPen(tile.quiet ? theme().muted : colour);
        painter.drawText(left + tilePadding, baseline, tile.value);
        const int after = left + tilePadding + painter.fontMetrics().horizontalAdvance(tile.value) + 7;
        painter.setFont(scaledFont(0.9));
        painter.setPen(theme().muted);
        const QString dated = tile.caption + ", " + period_;
        const bool datable = !period_.isEmpty() && small.horizontalAdvance(dated) < box.width() - tilePadding - 2;
        painter.drawText(left + tilePadding, 4 + small.ascent(), datable ? dated : tile.caption);
        const auto fitting = std::ranges::find_if(
            tile.details, [&](const QString& text) { return after + small.horizontalAdvance(text) < box.right() - 2; });
        if (fitting != tile.details.end()) {
            painter.drawText(after, baseline, *fitting);
        }
    }
}

void HeadlineFigures::mousePressEvent(QMouseEvent* /*event*/) {
    Q_EMIT clicked();
}

} // namespace turboscope
