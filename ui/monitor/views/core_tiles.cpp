#include "monitor/views/core_tiles.h"

#include "base/quantities.h"
#include "charts/residency_chart.h"
#include "samples/format/figure_text.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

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

CoreTiles::CoreTiles(ViewState& view) : view_(view) {
    nameWidget(*this, "coreTiles", tr("Cores"));
    setFocusPolicy(Qt::TabFocus);
    setMinimumSize(190, 120);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
}

void CoreTiles::display(MachinePtr machine, SamplePtr sample, std::map<int, std::string> loads) {
    sample_ = std::move(sample);
    loads_ = std::move(loads);
    if (machine != machine_) {
        machine_ = std::move(machine);
        listTiles();
        arrange();
        updateGeometry();
    }
    update();
}

void CoreTiles::listTiles() {
    const auto ordinals = coreOrdinals(*machine_);
    std::map<std::tuple<int, std::size_t, std::size_t>, Tile> sorted;
    for (const Cpu& cpu : machine_->cpus) {
        Tile& tile = sorted[{cpu.package < 0 ? maxCpus : cpu.package, cpu.kind, ordinals.at(cpu.id)}];
        tile.cpus.insert(cpu.id);
        tile.ordinal = ordinals.at(cpu.id);
        QStringList group;
        if (machine_->packageCount() > 1) {
            group << (cpu.package < 0 ? tr("Offline") : tr("Package %1").arg(cpu.package));
        }
        if (machine_->kinds.size() > 1) {
            group << tr("%1 cores").arg(qs(machine_->kinds[cpu.kind].name));
        }
        tile.group = group.join(", ");
    }
    tiles_.clear();
    for (auto& [order, tile] : sorted) {
        tiles_.push_back(std::move(tile));
    }
    current_ = anchor_ = 0;
}

/// Cells may be too small to name themselves, so their heading says which cores they are.
QString CoreTiles::headingFrom(const Tile& first) const {
    if (detail_ != Detail::Cell) {
        return first.group;
    }
    const auto last =
        std::find_if(tiles_.rbegin(), tiles_.rend(), [&](const Tile& tile) { return tile.group == first.group; });
    const QString cores = tr("Cores %1-%2").arg(first.ordinal).arg(last->ordinal);
    return first.group.isEmpty() ? cores : cores + " · " + first.group;
}

/// Returns the height that the tiles take.
int CoreTiles::place(int columns, int tileHeight, int gap) {
    constexpr std::size_t mostHeadings = 8;
    const bool headed = machine_->packageCount() <= mostHeadings;
    const double pitch = static_cast<double>(width() + gap) / columns;
    columns_ = columns;
    headings_.clear();
    int column = 0;
    int top = -tileHeight - gap;
    const QString* group = nullptr;
    for (Tile& tile : tiles_) {
        const bool newGroup = group == nullptr || *group != tile.group;
        if (newGroup || column == columns) {
            column = 0;
            top += tileHeight + gap;
        }
        if (const QString heading = newGroup && headed ? headingFrom(tile) : QString(); !heading.isEmpty()) {
            top += fontMetrics().height() + 2;
            headings_.emplace_back(top - 5, heading);
        }
        group = &tile.group;
        const int left = qRound(column * pitch);
        tile.area = {left, top, qRound(++column * pitch) - left - gap, tileHeight};
    }
    return top + tileHeight;
}

void CoreTiles::arrange() {
    const int line = fontMetrics().height();
    detail_ = Detail::Full;
    if (!machine_ || place(1, 3 * line + 30, 6) <= height()) {
        return;
    }
    detail_ = Detail::Compact;
    if (place(std::max(width() / (6 * line), 2), 2 * line + 14, 4) <= height()) {
        return;
    }
    detail_ = Detail::Cell;
    for (int columns = 3; columns < width() / 3 &&
                          place(columns, std::min(width() / columns, 2 * line) - 2, columns > 24 ? 1 : 2) > height();) {
        ++columns;
    }
}

QSize CoreTiles::sizeHint() const {
    // Generous, so that the form which suits this many cores is sure to fit; a large machine takes all that there is.
    const int count = static_cast<int>(tiles_.size());
    const int line = fontMetrics().height();
    const int groups =
        machine_ ? static_cast<int>(machine_->kinds.size() * std::max<std::size_t>(machine_->packageCount(), 1)) : 1;
    const int headings = groups > 1 ? groups * (line + 2) : 0;
    return {214, headings + (count <= 4 ? count * (3 * line + 36) : (count + groups) / 2 * (2 * line + 18))};
}

QRect CoreTiles::tileOf(int cpu) const {
    const auto found = std::ranges::find_if(tiles_, [&](const Tile& tile) { return tile.cpus.contains(cpu); });
    return found == tiles_.end() ? QRect() : found->area;
}

std::optional<std::size_t> CoreTiles::tileAt(QPoint point) const {
    const auto found = std::ranges::find_if(tiles_, [&](const Tile& tile) { return tile.area.contains(point); });
    return found == tiles_.end() ? std::nullopt : std::optional<std::size_t>(found - tiles_.begin());
}

void CoreTiles::choose(std::size_t index, Qt::KeyboardModifiers modifiers) {
    current_ = index;
    anchor_ = modifiers.testFlag(Qt::ShiftModifier) ? anchor_ : index;
    CpuSet cpus;
    for (std::size_t i = std::min(anchor_, index); i <= std::max(anchor_, index); ++i) {
        cpus.insert(tiles_[i].cpus.begin(), tiles_[i].cpus.end());
    }
    view_.pickCpus(cpus, modifiers.testFlag(Qt::ControlModifier));
}

void CoreTiles::mousePressEvent(QMouseEvent* event) {
    if (const auto index = tileAt(event->pos())) {
        choose(*index, event->modifiers());
    } else {
        view_.selectCpus(CpuScope::all());
    }
}

void CoreTiles::keyPressEvent(QKeyEvent* event) {
    const std::map<int, int> moves{
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, -columns_}, {Qt::Key_Down, columns_}};
    if (!tiles_.empty() && moves.contains(event->key())) {
        current_ =
            std::clamp(static_cast<int>(current_) + moves.at(event->key()), 0, static_cast<int>(tiles_.size()) - 1);
        setAccessibleDescription(describe(tiles_[current_]));
        update();
    } else if (!tiles_.empty() && (event->key() == Qt::Key_Space || event->key() == Qt::Key_Return)) {
        choose(current_, event->key() == Qt::Key_Space ? event->modifiers() | Qt::ControlModifier : event->modifiers());
    } else {
        QWidget::keyPressEvent(event);
    }
}

bool CoreTiles::event(QEvent* event) {
    if (event->type() == QEvent::Resize) {
        arrange();
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const auto index = tileAt(help->pos());
        QToolTip::showText(help->globalPos(), index ? plainTip(describe(tiles_[*index])) : QString(), this);
        return true;
    }
    return QWidget::event(event);
}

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
    const auto load = std::ranges::find_if(tile.cpus, [&](int cpu) { return loads_.contains(cpu); });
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
        const bool selected = std::ranges::any_of(tile.cpus, [&](int cpu) { return view_.isPicked(cpu); });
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
