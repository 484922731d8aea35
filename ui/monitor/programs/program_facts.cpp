#include "monitor/programs/program_facts.h"

#include "state/qt_text.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>

namespace turboscope {

ProgramFacts::ProgramFacts() {
    constexpr int lines = 3;
    nameWidget(*this, "programFacts", tr("The program"));
    setFixedHeight(fontMetrics().height() + 1 + lines * QFontMetrics(smallFont()).lineSpacing());
}

void ProgramFacts::display(const QStringList& titles, const QStringList& sentences) {
    if (titles != titles_ || sentences != sentences_) {
        titles_ = titles;
        sentences_ = sentences;
        setAccessibleDescription(titles.value(0) + ". " + sentences.join(' '));
        setToolTip(plainTip(sentences.join('\n')));
        update();
    }
}

void ProgramFacts::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const TextPen bold(scaledFont(1, true));
    bold.write(painter, {0, fontMetrics().height() / 2.0}, bold.fitting(titles_, width()), theme().text);
    painter.setFont(smallFont());
    painter.setPen(theme().muted);
    QRect room = rect().adjusted(0, fontMetrics().height() + 1, 0, 0);
    for (QString text : sentences_) {
        text.replace(" GHz", unbroken(" GHz")).replace(" MHz", unbroken(" MHz")).replace(" at ", " at" + unbroken(" "));
        if (const int tall = painter.boundingRect(room, Qt::TextWordWrap, text).height(); tall <= room.height() + 1) {
            painter.drawText(room, Qt::TextWordWrap | Qt::TextDontClip, text);
            room.setTop(room.top() + tall);
        }
    }
}

} // namespace turboscope
