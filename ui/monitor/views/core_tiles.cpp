#include "monitor/views/core_tiles.h"

#include "charts/chart_data.h"
#include "state/qt_text.h"

#include <QKeyEvent>
#include <QToolTip>

namespace turboscope {

CoreTiles::CoreTiles(ViewState& view) : view_(view) {
    setObjectName("coreTiles");
    setAccessibleName(tr("Cores"));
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
    const auto found =
        std::find_if(tiles_.begin(), tiles_.end(), [&](const Tile& tile) { return tile.cpus.contains(cpu); });
    return found == tiles_.end() ? QRect() : found->area;
}

std::optional<std::size_t> CoreTiles::tileAt(QPoint point) const {
    const auto found =
        std::find_if(tiles_.begin(), tiles_.end(), [&](const Tile& tile) { return tile.area.contains(point); });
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

} // namespace turboscope
