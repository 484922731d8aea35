#include "charts/time_chart.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace turboscope {

/// Lies over the plot and draws all that follows the pointer, so that moving the pointer needs no new plot.
class TimeChart::Readout : public QWidget {
public:
    explicit Readout(TimeChart& chart) : QWidget(&chart), chart_(chart) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (chart_.data_ == nullptr) {
            return;
        }
        QPainter painter(this);
        chart_.drawSpans(painter);
        const double timeS = chart_.view_->cursorS();
        const bool pointing = chart_.data_->span.contains(timeS);
        if (pointing) {
            const int x = qRound(chart_.xOf(timeS));
            painter.setPen(theme().text);
            painter.drawLine(x, chart_.area().top(), x, chart_.area().bottom());
        }
        const Column* pointed = pointing ? chart_.data_->at(timeS) : nullptr;
        chart_.drawHeading(painter, pointed);
        chart_.drawReadout(painter, pointed);
    }

private:
    TimeChart& chart_;
};

void TimeChart::drawSpans(QPainter& painter) const {
    const auto bandOf = [&](TimeSpan span) {
        return QRectF(QPointF(xOf(std::max(span.fromS, data_->span.fromS)), area().top()),
                      QPointF(xOf(std::min(span.toS, data_->span.toS)), area().bottom()));
    };
    if (const auto& span = view_->marked(); span && bandOf(*span).width() > 0) {
        painter.fillRect(bandOf(*span), withAlpha(theme().accent, 0.16));
    }
    if (!view_->compared()) {
        return;
    }
    painter.setFont(scaledFont(0.85));
    for (const auto& [span, name, colour] : {std::tuple(view_->compared()->first, tr("before"), theme().muted),
                                             {view_->compared()->second, tr("after"), theme().accent}}) {
        if (const QRectF band = bandOf(span); band.width() > 0) {
            painter.fillRect(band, withAlpha(colour, 0.1));
            if (top_ && band.width() > painter.fontMetrics().horizontalAdvance(name) + 12) {
                const QRectF tag(band.topLeft() + QPointF(2, 0), painter.fontMetrics().size(0, name) + QSize(6, 0));
                painter.fillRect(tag, withAlpha(theme().surface, 0.85));
                painter.setPen(colour);
                painter.drawText(tag, Qt::AlignCenter, name);
            }
        }
    }
}

void TimeChart::updateReadout() {
    if (readout_ != nullptr) {
        readout_->update();
    }
}

QString TimeChart::tipAt(QPoint point) const {
    QStringList marks;
    for (const Event& event : data_->events) {
        if (std::abs(xOf(event.timeS) - point.x()) < 6) {
            marks << formatAxisTime(*data_, event.timeS, 1) + "  " + qs(printable(event.text));
        }
    }
    return marks.mid(0, 12).join('\n');
}

void TimeChart::attach(ViewState& view) {
    view_ = &view;
    readout_ = new Readout(*this);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleDescription(
        tr("Left and Right move the crosshair, with Shift to mark a span; Page Up and Page Down scroll."));
    connect(&view, &ViewState::pointerChanged, this, &TimeChart::updateReadout);
    connect(&view, &ViewState::comparedChanged, this, &TimeChart::updateReadout);
}

void TimeChart::movePointer(const QMouseEvent& mouse) {
    const double timeS = timeAt(mouse.position().x());
    const bool dragging = mouse.buttons() != Qt::NoButton && known(pressedS_);
    if (dragging && (mouse.modifiers().testFlag(Qt::ShiftModifier) || mouse.buttons().testFlag(Qt::RightButton))) {
        view_->setFollowing(false);
        view_->mark(TimeSpan{std::min(pressedS_, timeS), std::max(pressedS_, timeS)});
    } else if (dragging && std::abs(xOf(pressedS_) - mouse.position().x()) > 2) {
        view_->pan(pressedS_ - timeS);
    }
    view_->setCursor(timeAt(mouse.position().x()));
}

bool TimeChart::pressKey(const QKeyEvent& key) {
    const TimeSpan span = data_->span;
    if (key.key() == Qt::Key_PageUp || key.key() == Qt::Key_PageDown) {
        view_->pan((key.key() == Qt::Key_PageUp ? -0.5 : 0.5) * span.lengthS());
    } else if (key.key() == Qt::Key_Left || key.key() == Qt::Key_Right) {
        const double fromS = span.contains(view_->cursorS()) ? view_->cursorS() : span.toS;
        const double toS =
            std::clamp(fromS + (key.key() == Qt::Key_Left ? -1 : 1) * span.lengthS() / 60, span.fromS, span.toS);
        if (key.modifiers().testFlag(Qt::ShiftModifier)) {
            const TimeSpan marked = view_->marked().value_or(TimeSpan{fromS, fromS});
            view_->mark(TimeSpan{std::min(marked.fromS, toS), std::max(marked.toS, toS)});
        }
        view_->setCursor(toS);
    } else {
        return false;
    }
    return true;
}

bool TimeChart::event(QEvent* event) {
    if (readout_ != nullptr && event->type() == QEvent::Resize) {
        readout_->setGeometry(rect());
    }
    if (view_ == nullptr || data_ == nullptr) {
        return Chart::event(event);
    }
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        pressedS_ = missing;
        if (!pressMargin(*static_cast<QMouseEvent*>(event))) {
            pressedS_ = timeAt(static_cast<QMouseEvent*>(event)->position().x());
            view_->mark(std::nullopt);
        }
        return true;
    case QEvent::ToolTip: {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString tip = tipAt(help->pos());
        QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : plainTip(tip), this);
        return true;
    }
    case QEvent::MouseMove: movePointer(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::MouseButtonDblClick:
        if (!pressMargin(*static_cast<QMouseEvent*>(event))) {
            view_->setFollowing(true);
        }
        return true;
    case QEvent::Leave: view_->setCursor(missing); return true;
    case QEvent::Wheel: {
        const auto* wheel = static_cast<QWheelEvent*>(event);
        view_->zoom(std::pow(0.8, wheel->angleDelta().y() / 120.0), timeAt(wheel->position().x()));
        return true;
    }
    case QEvent::KeyPress: return pressKey(*static_cast<QKeyEvent*>(event)) || Chart::event(event);
    default: return Chart::event(event);
    }
}

} // namespace turboscope
