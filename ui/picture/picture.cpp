#include "picture/picture.h"

#include "base/lists.h"
#include "machine/cpu_models.h"
#include "picture/lane_names.h"
#include "picture/marks.h"
#include "picture/package_ribbon.h"
#include "picture/program_look.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// Whether the CPU counts its package's sleep, and none of the time in view has those counts.
bool lacksPackageSleep(const PictureData& data) {
    const CpuModel* model = findModel(data.machine->identity);
    return model != nullptr && !model->packageStates.empty() && !data.machine->virtualMachine &&
           !data.columns.empty() &&
           std::ranges::none_of(data.columns, [](const ColumnPtr& column) { return column->packageSleep.counted(); });
}

/// From the longest wording to the shortest. Empty if nothing is missing.
QStringList absenceOf(const PictureData& data, bool canUnlock) {
    QStringList names;
    QStringList reasons;
    QStringList locked;
    for (const auto& [name, source, figure] : {std::tuple("clock", "", &Column::meanMhz),
                                               {"power", "energy", &Column::watts},
                                               {"temperature", "temperature", &Column::celsius}}) {
        if (data.columns.empty() || known(data.highest(figure))) {
            continue;
        }
        names << name;
        const SourceStatus* status = findBy(data.machine->sources, &SourceStatus::name, source);
        if (status != nullptr && !status->usable) {
            if (canUnlock && figure == &Column::watts && !data.machine->virtualMachine) {
                locked << "watts";
            } else {
                reasons << qs(printable(status->reason));
            }
        }
    }
    if (canUnlock && lacksPackageSleep(data)) {
        names << "package sleep";
        locked << "package states";
    }
    if (names.isEmpty()) {
        return {};
    }
    const QString need = locked.join(" and ") + " need your password";
    if (!locked.isEmpty()) {
        reasons.prepend(need + ", so click Unlock");
    }
    const QString what = "No " + names.join(" or ") + " is shown";
    const QString hint =
        locked.isEmpty() ? "The Machine tab says why." : sentence(need.toStdString()) + ": click Unlock.";
    return {reasons.isEmpty() ? what + '.' : what + ": " + reasons.join("; ") + '.', what + ". " + hint,
            locked.isEmpty() ? what + '.' : hint};
}

} // namespace

Picture::Picture(const PictureData& data, const QRect& area, const PictureOptions& options)
    : pens_(options.typeScale),
      context_{data, pens_, TimeAxis(data.span, 0, 1, 1), area, options.picked, options.pixelRatio, options.chosen},
      absence_(absenceOf(data, options.canUnlock)) {
    if (nameOfChosen(data.columns, context_.chosen).isEmpty()) {
        context_.chosen.clear(); // With nothing to light up, nothing steps back.
    }
    const int line = static_cast<int>(pens_.small.lineHeight());
    const bool hasPower = known(data.highest(&Column::watts)) || known(data.highest(&Column::celsius));
    const bool hasClock = data.columns.empty() || known(data.highest(&Column::meanMhz));
    const bool withLanes = options.withLanes || !hasClock;

    plotsBottom_ = area.bottom() - line - 9 - (absence_.isEmpty() ? 0 : line + 2);
    const int powerHeight = hasPower ? std::clamp(area.height() * 13 / 100, 5 * line / 2 + 2, 8 * line) : 0;
    powerTop_ = plotsBottom_ - powerHeight;
    const int lanesBottom = hasPower ? powerTop_ - line : plotsBottom_;
    clockTop_ = area.top() + 2 * line + 3 + (data.events.empty() ? 0 : line - 2);
    const bool hasPackage = !data.sleep.empty();
    const bool hasCauses = !hasPackage || !data.incidents.empty() || data.worked();
    const int oneRibbon = line + 1;
    const int ribbonHeight = hasPackage && hasCauses ? 2 * oneRibbon + 2 : oneRibbon;
    const int lanesHeading = withLanes ? 2 * line - 3 : 0;
    const int shared = std::max(lanesBottom - clockTop_ - lanesHeading - ribbonHeight - 7, 2 * line);
    LaneRows rows;
    if (withLanes) {
        // The clock chart is the main picture, and gives up more than half only so that each lane keeps its label.
        const auto labelled = static_cast<int>(data.order.cores.size()) * line;
        rows = LaneRows(data.order, hasClock ? std::clamp(labelled, shared * 48 / 100, shared * 60 / 100) : shared,
                        std::max(area.height() / 13, line), static_cast<int>(pens_.small.pitch()));
    }
    clockBottom_ = clockTop_ + (hasClock ? shared - rows.height() : 0);
    ribbonTop_ = clockBottom_ + 7;
    ribbonBottom_ = ribbonTop_ + ribbonHeight;
    causesBottom_ = ribbonTop_ + (hasCauses ? oneRibbon : 0);
    packageTop_ = ribbonBottom_ - (hasPackage ? oneRibbon : 0);
    rows.moveDown(ribbonBottom_ + lanesHeading);

    std::vector<ClockLevel> levels = clockLevelsOf(*data.machine);
    const double left = std::max({LaneBand::leftWidth(pens_, data.order, rows), pens_.small.width("Held back by"),
                                  pens_.heading.width("Power") + pens_.small.width(" 0000 W")});
    const double right = maxOf(
        levels, [&](const ClockLevel& level) { return pens_.small.width(level.label); },
        std::max(LaneBand::rightWidth(pens_, *data.machine), pens_.small.width("mean of all cores")));
    context_.axis = TimeAxis(data.span, qRound(context_.textLeft() + left) + 8,
                             qRound(context_.textRight() - right) - 8, options.pixelRatio);
    if (hasClock) {
        clock_.emplace(context_, std::move(levels), clockTop_, clockBottom_);
    }
    lanes_.emplace(context_, std::move(rows));
    if (hasPower) {
        power_.emplace(context_, powerTop_, plotsBottom_);
    }
}

QRect Picture::plots() const {
    return {axis().left, clockTop_ - 2, axis().right - axis().left, plotsBottom_ - clockTop_ + 4};
}

Picture::Look Picture::look() const {
    return {plots(),
            {clockBottom_, ribbonBottom_, rows().height(), static_cast<int>(rows().lanes.size()), powerTop_},
            axis().pixelsPerS(),
            context_.pixelRatio,
            clock_ ? clock_->scale() : ClockScale(),
            context_.data.heat,
            power_ ? power_->tops() : std::pair(0.0, 0.0),
            context_.picked,
            context_.chosen,
            theme().dark};
}

void Picture::paintData(QPainter& painter, std::size_t first) const {
    painter.save();
    painter.setClipRect(plots(), painter.hasClipping() ? Qt::IntersectClip : Qt::ReplaceClip);
    if (clock_) {
        clock_->paintData(painter, first);
    }
    lanes_->paintData(painter, first);
    if (power_) {
        power_->paintData(painter, first);
    }
    painter.restore();
}

void Picture::paintSpans(QPainter& painter, const PictureReadout& readout) const {
    if (readout.marked) {
        // The lanes' colours have a meaning, so they are framed and not tinted.
        const QRectF band = axis().band(*readout.marked, clockTop_, plotsBottom_);
        for (const auto& [top, bottom] : {std::pair(clockTop_, clockBottom_), {powerTop_, plotsBottom_}}) {
            painter.fillRect(axis().band(*readout.marked, top, bottom), withAlpha(theme().accent, 0.13));
        }
        for (const double x : {band.left(), band.right()}) {
            const int width = band.width() > 0 ? 1 : 0;
            const int lanesTop = rows().lanes.empty() ? ribbonBottom_ : rows().lanes.front().top;
            painter.fillRect(qRound(x) - 1, clockTop_, width, ribbonTop_ - clockTop_, theme().accent);
            painter.fillRect(qRound(x) - 1, lanesTop, width, plotsBottom_ - lanesTop, theme().accent);
        }
    }
    if (!readout.compared || !clock_) {
        return;
    }
    for (const auto& [span, name, colour] : {std::tuple(readout.compared->first, "before", theme().muted),
                                             {readout.compared->second, "after", theme().accent}}) {
        const QRectF band = axis().band(span, clockTop_, clockBottom_);
        painter.fillRect(band, withAlpha(colour, 0.12));
        pens_.small.write(painter, {band.center().x(), band.bottom() - 8},
                          pens_.small.fitting({name}, band.width() - 4), colour, Qt::AlignHCenter);
    }
}

void Picture::paintLabels(QPainter& painter, const PictureReadout& readout) const {
    const double line = pens_.small.lineHeight();
    paintLaneNames(painter, context_, rows());
    paintSpans(painter, readout);
    if (clock_) {
        clock_->paintLabels(painter, context_.area.top() + line + 2);
    }
    paintEventMarks(painter, context_, clockTop_, clockBottom_);
    if (causesBottom_ > ribbonTop_) {
        paintRibbon(painter, context_, ribbonTop_, causesBottom_);
    }
    if (ribbonBottom_ > packageTop_) {
        paintPackageRibbon(painter, context_, packageTop_, ribbonBottom_);
    }
    lanes_->paintLabels(painter, ribbonBottom_ + line + 0.5, readout.figures, readout.isMean);
    if (power_) {
        power_->paintLabels(painter, readout.figures);
    }
    if (context_.data.span.contains(readout.cursorS)) {
        painter.fillRect(qRound(axis().xOf(readout.cursorS)), clockTop_, 1, plotsBottom_ - clockTop_ + 4,
                         withAlpha(theme().text, 0.8));
    }
    if (!context_.data.columns.empty()) {
        paintTimeLabels(painter, pens_, context_.data, axis(), plotsBottom_ + line - 2, readout.cursorS);
    }
    pens_.small.write(painter, {context_.textLeft(), context_.area.bottom() - line + 3},
                      pens_.small.fitting(absence_, context_.textRight() - context_.textLeft()), theme().muted);
}

int comfortablePictureHeight(const PictureData& data) {
    return std::clamp(370 + 14 * static_cast<int>(data.order.cores.size()), 420, 700);
}

} // namespace turboscope
