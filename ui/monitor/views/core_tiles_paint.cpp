#include "base/quantities.h"
#include "charts/residency_chart.h"
#include "monitor/views/core_tiles.h"
#include "samples/format/figure_text.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

void paintResidency(QPainter& painter, const QRectF& bar, const Machine& machine, const CpuSample* cpu) {
    painter.fillRect(bar, theme().raised);
    const auto shares =
        cpu != nullptr ? residencyOf(machine, *cpu, ResidencyView::Time) : std::vector<ResidencyShare>();
    const auto colours = shareColours(shares);
    double left = bar.left();
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const double width = std::min(bar.width() * knownOr(shares[i].pct, 0) / 100, bar.right() - left);
        painter.fillRect(QRectF(left, bar.top(), width, bar.height()), colours[i]);
        left += width;
    }
}

} // namespace

CpuSample CoreTiles::figuresOf(const Tile& tile) const {
    const auto core = sample_ ? coreSample(*machine_, *sample_, tile.cpus) : std::nullopt;
    return core.value_or(CpuSample{.cpu = *tile.cpus.begin()});
}

QString CoreTiles::describe(const Tile& tile) const {
    QStringList lines{tr("Core %1").arg(tile.ordinal) + " · " + qs(describeCpus(tile.cpus))};
    std::vector<CpuSample> threads;
    for (const int id : tile.cpus) {
        const CpuSample* cpu = sample_ ? sample_->find(id) : nullptr;
        threads.push_back(cpu != nullptr ? *cpu : CpuSample());
        if (cpu == nullptr) {
            lines << (machine_->find(id)->online ? tr("CPU %1: no reading") : tr("CPU %1: offline")).arg(id);
        } else if (!machine_->find(id)->allowed) {
            lines << tr("CPU %1: this process may not probe or load it").arg(id);
        }
    }
    for (const std::string& line : describeCpuFigures(threads)) {
        lines << qs(line);
    }
    if (figuresOf(tile).thinEvidence()) {
        lines << tr("It was busy under 5% of the time, which is too idle for a reliable clock.");
    }
    return lines.join('\n');
}

QString CoreTiles::remarkOn(const Tile& tile) const {
    const Cpu& first = *machine_->find(*tile.cpus.begin());
    if (!first.online || !first.allowed) {
        return first.online ? "not available" : "offline";
    }
    const auto load = std::find_if(tile.cpus.begin(), tile.cpus.end(), [&](int cpu) { return loads_.contains(cpu); });
    return load != tile.cpus.end() ? qs(loads_.at(*load)) : QString();
}

void CoreTiles::paintCard(QPainter& painter, const Tile& tile) const {
    const bool full = detail_ == Detail::Full;
    const CpuSample core = figuresOf(tile);
    const int line = fontMetrics().height();
    const QRect inner = full ? tile.area.adjusted(14, 7, -10, -8) : tile.area.adjusted(10, 3, -6, -4);
    painter.fillRect(tile.area, theme().surface);
    painter.fillRect(QRect(tile.area.topLeft(), QSize(4, tile.area.height())), theme().series(tile.ordinal));

    painter.setFont(scaledFont(0.9));
    painter.setPen(theme().muted);
    const QString threads = qs(describeCpus(tile.cpus));
    painter.drawText(inner, Qt::AlignLeft, full ? tr("Core %1").arg(tile.ordinal) + " · " + threads : threads);
    const QString remark = remarkOn(tile);
    const int barHeight = full ? 5 : 3;
    const QRect middle =
        inner.adjusted(0, line - 2, 0, -static_cast<int>(std::min<std::size_t>(tile.cpus.size(), 2)) * (barHeight + 1));
    if (full) {
        painter.drawText(inner, Qt::AlignRight, remark);
        painter.drawText(middle, Qt::AlignRight | Qt::AlignVCenter,
                         known(core.busyPct) ? tr("%1% busy").arg(qRound(core.busyPct)) : QString());
    }
    painter.setFont(scaledFont(full ? 1.55 : 1, true));
    painter.setPen(core.thinEvidence() || !known(core.busyMhz) ? theme().muted : theme().text);
    const QString clock = known(core.busyMhz) || full || remark.isEmpty() ? qs(formatClock(core.busyMhz)) : remark;
    painter.drawText(middle, Qt::AlignLeft | Qt::AlignVCenter, clock);
    if (const double steps = machine_->turboSteps(core.cpu, core.busyMhz); steps > 0) {
        const int after = painter.fontMetrics().horizontalAdvance(clock) + 6;
        painter.setFont(scaledFont(0.9, true));
        painter.setPen(core.thinEvidence() ? theme().muted : theme().accent);
        painter.drawText(full ? middle.adjusted(after, 0, 0, 0) : inner,
                         full ? Qt::AlignLeft | Qt::AlignVCenter : Qt::AlignRight | Qt::AlignTop, qs(stepName(steps)));
    }
    const double pitch = static_cast<double>(inner.bottom() - middle.bottom()) / static_cast<double>(tile.cpus.size());
    double top = middle.bottom() + 2;
    for (const int cpu : tile.cpus) {
        paintResidency(painter, QRectF(inner.left(), std::exchange(top, top + pitch), inner.width(), pitch - 1),
                       *machine_, sample_ ? sample_->find(cpu) : nullptr);
    }
}

/// The colour gives the clock, and its strength the load. The core's number and its clock are added as they fit.
void CoreTiles::paintCell(QPainter& painter, const Tile& tile) const {
    const CpuSample core = figuresOf(tile);
    const double lowMhz = knownOr(machine_->find(core.cpu)->minMhz, 400);
    const double fraction = (core.busyMhz - lowMhz) / (knownOr(machine_->kinds.front().maxMhz, 5000) - lowMhz);
    const QColor colour = known(fraction)
                              ? mix(theme().raised, Theme::heat(fraction), 0.3 + 0.7 * knownOr(core.busyPct, 100) / 100)
                              : theme().raised;
    painter.fillRect(tile.area, colour);
    painter.setFont(scaledFont(0.8));
    painter.setPen(qGray(colour.rgb()) > 125 ? Qt::black : Qt::white);
    const QString number = QString::number(tile.ordinal);
    const QString clock = qs(formatClock(core.busyMhz));
    for (const QString& text : {tr("Core %1").arg(number) + '\n' + clock, number + '\n' + clock, number}) {
        const QSize needed = painter.fontMetrics().size(0, text);
        if (needed.width() <= tile.area.width() && needed.height() <= tile.area.height()) {
            painter.drawText(tile.area, Qt::AlignCenter, text);
            return;
        }
    }
}

void CoreTiles::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(scaledFont(0.9));
    painter.setPen(theme().muted);
    for (const auto& [baseline, text] : headings_) {
        painter.drawText(0, baseline, text);
    }
    if (tiles_.empty()) {
        painter.drawText(rect(), Qt::TextWordWrap, tr("No single CPUs are listed."));
    }
    for (const Tile& tile : tiles_) {
        if (detail_ == Detail::Cell) {
            paintCell(painter, tile);
        } else {
            paintCard(painter, tile);
        }
        const bool selected =
            std::any_of(tile.cpus.begin(), tile.cpus.end(), [&](int cpu) { return view_.isPicked(cpu); });
        const bool focused = hasFocus() && &tile == &tiles_[current_];
        if (selected || focused) {
            painter.setPen(QPen(focused ? theme().text : theme().accent, 1, focused ? Qt::DotLine : Qt::SolidLine));
            painter.drawRect(QRectF(tile.area).adjusted(0.5, 0.5, -0.5, -0.5));
        } else if (!view_.cpus().isAll()) {
            painter.fillRect(tile.area, withAlpha(theme().window, 0.25));
        }
    }
}

} // namespace turboscope
