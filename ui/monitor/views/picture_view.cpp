#include "monitor/views/picture_view.h"

#include "base/quantities.h"
#include "monitor/core_tip.h"
#include "monitor/monitor_model.h"
#include "picture/package_ribbon.h"
#include "samples/format/figure_text.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace turboscope {
namespace {

const LaneRun* runAt(const std::vector<LaneRun>& runs, int y) {
    const auto found = std::ranges::find_if(runs, [y](const LaneRun& run) { return y >= run.top && y <= run.bottom; });
    return found == runs.end() ? nullptr : &*found;
}

const SleepStretch* stretchAt(const Picture& shown, const PictureData& data, QPoint point) {
    const double timeS = shown.axis().timeAt(point.x());
    const auto found =
        std::ranges::find_if(data.sleep, [&](const SleepStretch& stretch) { return stretch.span.contains(timeS); });
    return shown.isOnPackageRibbon(point.y()) && point.x() >= shown.axis().left && found != data.sleep.end() ? &*found
                                                                                                             : nullptr;
}

/// A line for each.
QString describePackages(const Sample& sample) {
    return qs(join(mapped(sample.packages,
                          [&](const PackageSample& package) {
                              const std::string figures = join(describePackageFigures(package), ", ");
                              return sample.packages.size() > 1
                                         ? fmt::format("Package {}: {}", package.package, figures)
                                         : capitalized(figures);
                          }),
                   "\n"));
}

} // namespace

PictureView::PictureView(const ViewContext& context, Lanes lanes)
    : context_(context), view_(context.view), data_(context.model->picture()), lanes_(lanes) {
    nameWidget(*this, lanes == Lanes::Shown ? "lanes" : "lines", tr("Clocks, sleep and power over time"));
    setAccessibleDescription(
        tr("Left and Right move the cursor, with Shift to mark a span; Page Up and Page Down scroll."));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(28 * fontMetrics().height(), 15 * fontMetrics().height());
    connect(&view_, &ViewState::pointerChanged, this, &PictureView::display);
    connect(&view_, &ViewState::comparedChanged, this, &PictureView::display);
}

Picture PictureView::picture() const {
    return {data_,
            rect(),
            {lanes_ == Lanes::Shown, view_.picked(), context_.live != nullptr && context_.live->unlockingHelps(),
             devicePixelRatioF(), std::min(typeScaleFor(height(), 560), typeScaleFor(width(), 950)),
             view_.chosenPrograms()}};
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
    if (context_.model->hasOnlySettings()) {
        TextPen(font()).write(painter, QRectF(rect()).center(), tr("There are no samples to plot."), theme().muted,
                              Qt::AlignHCenter);
        return;
    }
    const Picture shown = picture();
    plots_.paint(painter, shown, data_);
    const Column* readout = context_.model->readout();
    shown.paintLabels(painter, {readout, readout == &context_.model->summary() && !context_.model->showsPresent(),
                                view_.cursorS(), view_.marked(), view_.compared()});
}

const Incident* PictureView::incidentAt(const Picture& shown, QPoint point) const {
    const auto found = std::ranges::find_if(data_.incidents, [&](const Incident& incident) {
        return point.x() >= shown.axis().xOf(incident.span.fromS) - 1 &&
               point.x() <= shown.axis().xOf(incident.span.toS) + 1;
    });
    return shown.isOnRibbon(point.y()) && point.x() >= shown.axis().left && found != data_.incidents.end() ? &*found
                                                                                                           : nullptr;
}

QString PictureView::tipAt(QPoint point) const {
    const Picture shown = picture();
    if (const Incident* incident = incidentAt(shown, point)) {
        return qs(printable(incident->evidence));
    }
    const History& history = context_.feed.timeline().history;
    const SamplePtr sample = data_.span.contains(view_.cursorS()) ? history.at(view_.cursorS()) : history.latest();
    if (const LaneRun* lane = runAt(shown.rows().lanes, point.y())) {
        return describeCoresForTip(data_, lane->first, lane->count, sample.get());
    }
    if (sample && shown.isOnPower(point.y())) {
        return describePackages(*sample);
    }
    if (const SleepStretch* stretch = stretchAt(shown, data_, point)) {
        return describeStretch(data_, *stretch) + '\n' +
               (sample && sample->packages.size() > 1 ? tr("At this moment:\n%1\n").arg(describePackages(*sample))
                                                      : "") +
               tr("A higher number is deeper sleep. Click to judge this time alone.");
    }
    QStringList marks;
    for (const Event& event : data_.events) {
        if (std::abs(shown.axis().xOf(event.timeS) - point.x()) < 6) {
            marks << formatAxisTime(data_, event.timeS) + "  " + qs(printable(event.text));
        }
    }
    return marks.mid(0, 12).join('\n');
}

bool PictureView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainTip(tipAt(help->pos())), this);
        return true;
    }
    if (event->type() == QEvent::Leave || event->type() == QEvent::FocusOut) {
        view_.setCursor(missing);
    }
    return MonitorView::event(event);
}

void PictureView::mousePressEvent(QMouseEvent* event) {
    const Picture shown = picture();
    const QPoint point = event->position().toPoint();
    pressedS_ = missing;
    if (const Incident* incident = incidentAt(shown, point)) {
        view_.reveal(incident->span);
    } else if (const SleepStretch* stretch = stretchAt(shown, data_, point)) {
        view_.reveal(stretch->span);
    } else if (point.x() >= shown.axis().left) {
        pressedS_ = shown.axis().timeAt(point.x());
        view_.mark(std::nullopt);
    } else if (const LaneRun* label = runAt(shown.rows().labels, point.y())) {
        view_.pickCpus(data_.order.cpusOf(label->first, label->count), event->modifiers() != Qt::NoModifier);
    }
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    const TimeAxis axis = picture().axis();
    const double timeS = axis.timeAt(x);
    const bool dragging = event->buttons() != Qt::NoButton && known(pressedS_);
    if (dragging && (event->modifiers().testFlag(Qt::ShiftModifier) || event->buttons().testFlag(Qt::RightButton))) {
        view_.setFollowing(false);
        view_.mark(TimeSpan{std::min(pressedS_, timeS), std::max(pressedS_, timeS)});
    } else if (dragging && std::abs(axis.xOf(pressedS_) - x) > 2) {
        view_.pan(pressedS_ - timeS);
        view_.setCursor(pressedS_);
        return;
    }
    view_.setCursor(timeS);
}

void PictureView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->position().x() >= picture().axis().left) {
        view_.mark(std::nullopt);
        view_.setFollowing(true);
    }
}

void PictureView::wheelEvent(QWheelEvent* event) {
    view_.zoom(std::pow(0.8, event->angleDelta().y() / 120.0), picture().axis().timeAt(event->position().x()));
}

void PictureView::keyPressEvent(QKeyEvent* event) {
    const TimeSpan span = data_.span;
    const int key = event->key();
    if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        view_.pan((key == Qt::Key_PageUp ? -0.5 : 0.5) * span.lengthS());
    } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
        const double fromS = span.contains(view_.cursorS()) ? view_.cursorS() : span.toS;
        const double toS =
            std::clamp(fromS + (key == Qt::Key_Left ? -1 : 1) * span.lengthS() / 120, span.fromS, span.toS);
        if (event->modifiers().testFlag(Qt::ShiftModifier)) {
            const TimeSpan marked = view_.marked().value_or(TimeSpan{fromS, fromS});
            view_.mark(TimeSpan{std::min(marked.fromS, toS), std::max(marked.toS, toS)});
        }
        view_.setCursor(toS);
    } else {
        MonitorView::keyPressEvent(event);
    }
}

} // namespace turboscope
