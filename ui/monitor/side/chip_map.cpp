#include "monitor/side/chip_map.h"

#include "monitor/core_tip.h"
#include "monitor/monitor_model.h"
#include "picture/clock_scale.h"
#include "picture/program_look.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace turboscope {
namespace {

/// The few cores of the fastest kind that are rated or ranked above the others.
std::vector<bool> favouredCores(const Machine& machine, const CoreOrder& order) {
    const auto ranks = mapped(order.cores, [&](const NamedCore& core) {
        const Cpu* cpu = machine.find(*core.cpus.begin());
        return cpu != nullptr && core.kind == 0 ? std::pair(knownOr(cpu->maxMhz, 0), knownOr(cpu->preference, 0))
                                                : std::pair(-1.0, 0.0);
    });
    const auto best = std::ranges::max(ranks);
    const bool few = 2 * std::ranges::count(ranks, best) < std::ranges::count_if(
                                                               ranks, [](auto rank) { return rank.first >= 0; });
    return mapped(ranks, [&](auto rank) { return few && rank == best; });
}

/// For a cell that is too small for any text.
QColor plainColourOf(const SharePalette& palette, const CoreCell& cell, bool busy) {
    const QColor asleep = known(cell.busyPct)
                              ? palette.sleepColour(std::ranges::max_element(cell.sleepPct) - cell.sleepPct.begin())
                              : theme().surface;
    return busy ? palette.busyColour(cell.mhz)
                : mix(asleep, palette.busyColour(cell.mhz), std::sqrt(knownOr(cell.busyPct, 0) / 100));
}

/// `litPct` is as for ChipMap::paintCore().
QColor groundOfCell(const QColor& heat, bool busy, double litPct) {
    if (busy) {
        return litPct == 0 ? dimmedColour(heat) : heat;
    }
    return litPct > 0 ? dimmedColour(heat) : theme().surface;
}

QColor dieColour() {
    return mix(theme().surface, theme().window, theme().dark ? 0.75 : 1);
}

void paintShareBar(QPainter& painter, const QRect& bar, std::span<const TimeShare> shares) {
    double left = bar.left();
    for (const TimeShare& share : shares) {
        const int from = qRound(std::exchange(left, left + share.fraction * bar.width()));
        painter.fillRect(from, bar.top(), qRound(left) - from, bar.height(), QColor(share.colour));
    }
}

} // namespace

ChipMap::ChipMap(const ViewContext& context, Heading heading)
    : context_(context), data_(context.model->picture()), heading_(heading) {
    nameWidget(*this, heading == Heading::Shown ? "chipMap" : "compactCores", tr("Chip map"));
    setAccessibleDescription(tr("The arrow keys move from core to core. Enter selects one, and Space adds one."));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(&context.view, &ViewState::pointerChanged, this, &ChipMap::display);
}

void ChipMap::setMostHeight(int height) {
    if (height != std::exchange(mostHeight_, height)) {
        arrange();
    }
}

Pens ChipMap::fittingPens() const {
    return Pens(heading_ == Heading::Shown ? typeScaleFor(width(), 330) : 1);
}

void ChipMap::arrange() {
    const int line = static_cast<int>(fittingPens().small.lineHeight());
    const int margin = heading_ == Heading::Shown ? 10 : 4;
    const int top = heading_ == Heading::Shown ? 2 * line + 2 : margin;
    arrangedFor_ = data_.machine;
    layout_ =
        ChipLayout(*data_.machine, data_.order, {margin, top, width() - 2 * margin, mostHeight_ - top - margin}, line);
    favoured_ = favouredCores(*data_.machine, data_.order);
    const TextPen pen = fittingPens().smallBold;
    namesFit_ = true;
    for (std::size_t core = 0; core < layout_.cells.size() && layout_.detail == ChipLayout::Detail::Full; ++core) {
        const QString text = qs(data_.order.cores[core].name) + (favoured_[core] ? "*" : "") + "0.00";
        namesFit_ = namesFit_ && pen.width(text) + 6 <= layout_.cells[core].width();
    }
    current_ = std::min(current_, layout_.cells.size() - 1);
    anchor_ = std::min(anchor_, layout_.cells.size() - 1);
    setFixedHeight(layout_.bottom + margin);
}

void ChipMap::display() {
    if (!isVisible()) {
        return;
    }
    if (arrangedFor_ != data_.machine) {
        arrange();
    }
    const bool present = context_.live != nullptr && context_.model->showsPresent() && !known(context_.view.cursorS());
    loads_ = present && layout_.detail == ChipLayout::Detail::Full ? context_.live->loads.names()
                                                                   : std::map<int, std::string>();
    update();
}

QStringList ChipMap::workOf(std::size_t core, const Column& column, double litPct) const {
    const CpuSet& cpus = data_.order.cores[core].cpus;
    const auto load = std::ranges::find_if(loads_, [&](const auto& entry) { return cpus.contains(entry.first); });
    const ProgramUse* leader = column.leaders.empty() ? nullptr : column.leaders[core];
    if (litPct > 0) {
        const QString share = litPct < 0.5 ? "<1%" : QString("%1%").arg(qRound(litPct));
        return {tr("%1 of it").arg(share), share};
    }
    if (load != loads_.end()) {
        return {qs(load->second)};
    }
    if (leader != nullptr) {
        return {qs(leader->label())};
    }
    const QString share = mainShareOf(column.states, column.cores[core]);
    return {share, share.section(' ', -1)};
}

void ChipMap::paintCore(QPainter& painter, const Pens& pens, SharePalette& palette, std::size_t core,
                        const Column& column, double litPct) const {
    const QRect& box = layout_.cells[core];
    const CoreCell& cell = column.cores[core];
    const bool busy = !(cell.busyPct < busyFromPct) && known(cell.mhz);
    if (layout_.detail == ChipLayout::Detail::Colour) {
        const QColor colour = plainColourOf(palette, cell, busy);
        painter.fillRect(box, litPct == 0 ? dimmedColour(colour) : colour);
        return;
    }
    const QColor ground = groundOfCell(palette.busyColour(cell.mhz), busy, litPct);
    const QColor quietInk = cell.working() || litPct > 0 ? theme().text : theme().muted;
    const QColor ink = busy ? inkOn(ground) : quietInk;
    const TextPen& clockPen = cell.working() ? pens.smallBold : pens.small;
    const QString clock = known(cell.mhz) ? inGigahertz(cell.mhz) : "-";
    paintRounded(painter, box, ground, 4);
    if (layout_.detail == ChipLayout::Detail::Clock) {
        clockPen.write(painter, QRectF(box).center() - QPointF(0, busy ? 0 : 1), clock, ink, Qt::AlignHCenter);
        paintShareBar(painter, {box.left() + 3, box.bottom() - 2, box.width() - 6, 2},
                      busy ? std::span<TimeShare>() : palette.sharesOf(cell));
        return;
    }
    const NamedCore& named = data_.order.cores[core];
    const int inset = box.width() < 80 ? 4 : 6;
    const double y = box.top() + pens.small.pitch() - 1;
    const QString star = favoured_[core] ? "*" : "";
    const QString name = namesFit_ ? qs(named.name) : QString::number(named.number);
    pens.small.write(painter, {1.0 * box.left() + inset, y}, name + star, busy ? ink : theme().muted);
    clockPen.write(painter, {box.right() + 1.0 - inset, y}, clock, ink, Qt::AlignRight);
    if ((busy || litPct > 0) && box.height() >= 2 * pens.small.pitch() + 10) {
        const QStringList wordings = workOf(core, column, litPct);
        const double room = box.width() - inset - 2;
        const QString fitting = pens.small.fitting(wordings, room);
        pens.small.write(painter, {1.0 * box.left() + inset, box.bottom() - pens.small.pitch() / 2 - 3},
                         fitting.isEmpty() ? pens.small.shortened(wordings.back(), room) : fitting, ink);
    } else if (!busy) {
        paintShareBar(painter, {box.left() + inset, box.bottom() - 7, box.width() - 2 * inset, 4},
                      palette.sharesOf(cell));
    }
}

void ChipMap::paintSelection(QPainter& painter) const {
    const CpuSet picked = context_.view.picked();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    for (std::size_t core = 0; core < layout_.cells.size() && !picked.empty(); ++core) {
        if (!intersection(data_.order.cores[core].cpus, picked).empty()) {
            painter.setPen(QPen(theme().accent, 2));
            painter.drawRoundedRect(layout_.cells[core], 4, 4);
        }
    }
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(QPen(theme().text, 1, Qt::DashLine));
        painter.drawRoundedRect(QRectF(layout_.cells[current_]).adjusted(-1.5, -1.5, 1.5, 1.5), 5, 5);
    }
}

void ChipMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Pens pens = fittingPens();
    paintCard(painter, rect());
    if (arrangedFor_ != data_.machine) {
        return;
    }
    const bool starred = layout_.detail == ChipLayout::Detail::Full && std::ranges::count(favoured_, true) > 0;
    const std::vector<ProgramId>& chosen = context_.view.chosenPrograms();
    const QString chosenName = heading_ == Heading::Shown ? nameOfChosen(data_.columns, chosen) : QString();
    if (!chosenName.isEmpty()) {
        pens.writeHeading(
            painter, {cardPadding, pens.small.lineHeight() + 2}, tr("Chip"),
            {tr("in GHz; where %1 runs").arg(chosenName), tr("where %1 runs").arg(chosenName), tr("where it runs")},
            width() - cardPadding);
    } else if (heading_ == Heading::Shown) {
        const QString hint =
            layout_.detail == ChipLayout::Detail::Colour ? tr("click to select") : tr("in GHz; click to select");
        pens.writeHeading(painter, {cardPadding, pens.small.lineHeight() + 2}, tr("Chip"),
                          {starred ? hint + tr("; * is favoured") : hint, hint, tr("click to select")},
                          width() - cardPadding);
    }
    for (const auto& [area, caption] : layout_.blocks) {
        paintRounded(painter, area, dieColour(), 6);
        const double y = area.bottom() - pens.small.lineHeight() / 2;
        pens.small.write(painter, {area.right() - 6.0, y},
                         pens.small.fitting({caption, caption.section(',', 0, 0)}, area.width() - 12), theme().muted,
                         Qt::AlignRight);
    }
    for (const QRect& cluster : layout_.clusters) {
        paintRounded(painter, cluster, mix(dieColour(), theme().surface, 0.7), 4);
    }
    const Column* readout = context_.model->readout();
    const Column blank{.cores = std::vector<CoreCell>(readout != nullptr ? 0 : layout_.cells.size())};
    const Column& column = readout != nullptr ? *readout : blank;
    SharePalette palette(data_, column.states);
    const std::vector<float> lit = chosenName.isEmpty() ? std::vector<float>(layout_.cells.size(), missing)
                                                        : litSharesPct(data_.order, column, chosen);
    for (std::size_t core = 0; core < layout_.cells.size(); ++core) {
        paintCore(painter, pens, palette, core, column, lit[core]);
    }
    paintSelection(painter);
}

std::optional<std::size_t> ChipMap::coreAt(QPoint point) const {
    const auto found = std::ranges::find_if(
        layout_.cells, [&](const QRect& cell) { return cell.adjusted(-1, -1, 1, 1).contains(point); });
    return found == layout_.cells.end() || arrangedFor_ != data_.machine
               ? std::nullopt
               : std::optional<std::size_t>(found - layout_.cells.begin());
}

bool ChipMap::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const auto core = coreAt(help->pos());
        const SamplePtr sample = context_.model->showsPresent() ? context_.feed.timeline().history.latest() : nullptr;
        QToolTip::showText(help->globalPos(),
                           core ? plainTip(describeCoresForTip(data_, *core, 1, sample.get())) : QString(), this);
        return true;
    }
    if (event->type() == QEvent::Show) {
        arrange();
    }
    return QWidget::event(event);
}

void ChipMap::resizeEvent(QResizeEvent* event) {
    if (event->size().width() != event->oldSize().width()) { // Its height is its own doing.
        arrange();
    }
}

void ChipMap::pick(std::size_t core, Qt::KeyboardModifiers modifiers) {
    current_ = core;
    if (modifiers.testFlag(Qt::ShiftModifier)) {
        context_.view.selectCpus(
            data_.order.cpusOf(std::min(core, anchor_), std::max(core, anchor_) - std::min(core, anchor_) + 1));
    } else {
        anchor_ = core;
        context_.view.pickCpus(data_.order.cores[core].cpus, modifiers.testFlag(Qt::ControlModifier));
    }
    update();
}

void ChipMap::mousePressEvent(QMouseEvent* event) {
    if (const auto core = coreAt(event->position().toPoint())) {
        pick(*core, event->modifiers());
    } else {
        context_.view.selectCpus(CpuScope::all());
    }
}

std::size_t ChipMap::neighbourOf(std::size_t core, int key) const {
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        return (core + (key == Qt::Key_Right ? 1 : layout_.cells.size() - 1)) % layout_.cells.size();
    }
    const QRect& from = layout_.cells[core];
    const auto distance = [&](const QRect& cell) {
        const int ahead = (cell.top() - from.top()) * (key == Qt::Key_Down ? 1 : -1);
        return std::tuple(ahead <= 0, std::abs(ahead), std::abs(cell.left() - from.left()));
    };
    return std::ranges::min_element(layout_.cells, {}, distance) - layout_.cells.begin();
}

void ChipMap::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (arrangedFor_ != data_.machine) {
        return;
    }
    if (key >= Qt::Key_Left && key <= Qt::Key_Down) {
        current_ = neighbourOf(current_, key);
        window()->setAttribute(Qt::WA_KeyboardFocusChange);
        if (event->modifiers().testFlag(Qt::ShiftModifier)) {
            pick(current_, Qt::ShiftModifier);
        }
        update();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        pick(current_, key == Qt::Key_Space ? Qt::ControlModifier : Qt::NoModifier);
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace turboscope
