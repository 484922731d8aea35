#include "picture/marks.h"

#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// From the longest to the shortest.
QStringList wordingsOf(const Incident& incident) {
    const QString label = qs(printable(incident.label));
    const QString brief = label.section(',', 0, 0).remove(" busy");
    return {label, label.section(',', 0, 1), label.section(',', 0, 0),
            brief.startsWith("likely ") ? brief.mid(7) + '?' : brief};
}

struct EventLabel {
    double x = 0;
    QStringList texts;
    bool notable = false;

    [[nodiscard]] QStringList wordings() const {
        if (texts.size() == 1) {
            return {texts.front(), "1 event"};
        }
        const QString newest = QString("%1, and %2 before").arg(texts.back()).arg(texts.size() - 1);
        return {texts.size() > 4 ? newest : texts.join("; "), newest, QString("%1 events").arg(texts.size())};
    }
};

/// A mark joins the label before it if that would have no room for its own words.
std::vector<EventLabel> gatherLabels(const BandContext& context) {
    const TextPen& pen = context.pens.small;
    const double widest = (context.axis.right - context.axis.left) / 3.0;
    std::vector<EventLabel> labels;
    double takenUntil = -1;
    for (const Event& event : context.data.events) {
        const double x = context.axis.xOf(event.timeS);
        const QString text = qs(printable(event.text)).left(200);
        if (x >= takenUntil) {
            labels.push_back({x});
            takenUntil = x + std::clamp(pen.width(text), pen.width("00 events"), std::max(widest, 80.0)) + 12;
        }
        labels.back().texts << text;
        labels.back().notable = labels.back().notable || event.kind == EventKind::Setting ||
                                event.kind == EventKind::Gap || isPowerEvent(event.kind);
    }
    return labels;
}

} // namespace

QColor incidentColour(const Incident& incident) {
    if (!incident.fault) {
        return mix(theme().surface, theme().muted, theme().dark ? 0.9 : 0.45);
    }
    return incident.misplaced ? theme().warning : theme().fault;
}

void paintRibbonGround(QPainter& painter, const BandContext& context, const QString& title, int top, int bottom) {
    context.pens.small.write(painter, {context.leftLabels(), (top + bottom) / 2.0}, title, theme().muted,
                             Qt::AlignRight);
    painter.fillRect(context.axis.left, top, context.axis.right - context.axis.left, bottom - top,
                     mix(theme().surface, theme().raised, 0.8));
}

void paintRibbonBar(QPainter& painter, const Pens& pens, QRectF bar, const QColor& colour, const QStringList& wordings,
                    int leastWidth) {
    if (bar.width() < 8) {
        painter.fillRect(qRound(bar.left()), qRound(bar.top()), std::max(qRound(bar.width()) - 1, leastWidth),
                         qRound(bar.height()), colour);
        return;
    }
    bar.setRight(bar.right() - 1);
    paintRounded(painter, bar, colour, 3);
    pens.smallBold.write(painter, {bar.left() + 5, bar.center().y()}, pens.smallBold.fitting(wordings, bar.width() - 8),
                         inkOn(colour));
}

void paintRibbon(QPainter& painter, const BandContext& context, int top, int bottom) {
    const PictureData& data = context.data;
    paintRibbonGround(painter, context, "Held back by", top, bottom);
    if (data.incidents.empty() && !data.columns.empty()) {
        const char* noCause =
            data.machine->virtualMachine ? "not known: the host decides the clock" : "nothing that was found";
        context.pens.small.write(painter, {context.axis.left + 7.0, (top + bottom) / 2.0},
                                 data.worked() ? noCause : "nothing to judge: the machine was idle", theme().muted);
    }
    // Faults are drawn last, so that a short one is not lost beside its neighbours.
    for (const bool fault : {false, true}) {
        for (const Incident& incident : data.incidents) {
            if (incident.fault == fault) {
                const QRectF bar = context.axis.band(incident.span, top, bottom);
                paintRibbonBar(painter, context.pens, bar, incidentColour(incident),
                               bar.width() < 8 ? QStringList() : wordingsOf(incident), fault ? 2 : 1);
            }
        }
    }
}

void paintEventMarks(QPainter& painter, const BandContext& context, int top, int bottom) {
    const TextPen& pen = context.pens.small;
    int lastX = -1;
    for (const Event& event : context.data.events) {
        if (const int x = qRound(context.axis.xOf(event.timeS)); x != std::exchange(lastX, x)) {
            painter.fillRect(x, top - 3, 1, bottom - top + 3,
                             withAlpha(event.kind == EventKind::Load ? theme().muted : theme().accent, 0.55));
        }
    }
    const std::vector<EventLabel> labels = gatherLabels(context);
    double writtenUntil = context.axis.left;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        // The newest is often at the right edge, and then ends there.
        const bool last = i + 1 == labels.size();
        const double right = last ? context.textRight() : labels[i + 1].x - 8;
        const QString text = pen.fitting(labels[i].wordings(), right - (last ? writtenUntil : labels[i].x));
        const double x = std::min(labels[i].x - 1, right - pen.width(text));
        pen.write(painter, {x, top - 4 - pen.pitch() / 2}, text, labels[i].notable ? theme().accent : theme().muted);
        writtenUntil = x + pen.width(text) + 8;
    }
}

} // namespace turboscope
