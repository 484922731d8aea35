#include "report/section_view.h"

#include "state/qt_text.h"
#include "style/theme.h"

#include <QEvent>
#include <QScrollBar>

namespace turboscope {

SectionView::SectionView(const QString& name, int factColumns) : factColumns_(factColumns) {
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    setTabChangesFocus(true);
    document()->setDocumentMargin(14);
}

void SectionView::display(Sections sections) {
    sections_ = std::move(sections);
    render();
}

void SectionView::render() {
    if (!isVisible()) {
        return;
    }
    QString html = "<style>" + documentStyleSheet() + "</style>";
    for (const Section& section : sections_) {
        html += qs(turboscope::toHtml(section, factColumns_));
    }
    if (html != html_) {
        html_ = html;
        const int position = verticalScrollBar()->value();
        setHtml(html);
        verticalScrollBar()->setValue(position);
    }
}

bool SectionView::event(QEvent* event) {
    const bool handled = QTextBrowser::event(event);
    if (event->type() == QEvent::Show || event->type() == QEvent::PaletteChange) {
        render();
    }
    return handled;
}

QString documentStyleSheet() {
    return QString("body { color: %1; }\n"
                   "h1 { font-size: x-large; margin: 0; }\n"
                   "h2 { font-size: large; font-weight: 600; margin: 14px 0 5px 0; }\n"
                   "p { margin: 6px 0 0 0; }\n"
                   ".lead { font-size: large; font-weight: 600; }\n"
                   ".command { font-family: monospace; white-space: pre-wrap; }\n"
                   ".point { margin: 2px 0 0 0; }\n"
                   ".small, .name, th { color: %2; font-weight: normal; }\n"
                   "table { border-collapse: collapse; margin-top: 4px; margin-bottom: 4px; }\n"
                   ".shaded { background-color: %3; }\n"
                   ".cell { padding: 3px 8px 3px 8px; }\n"
                   ".name { padding: 2px 14px 2px 0; white-space: nowrap; }\n"
                   ".value { padding: 2px 40px 2px 0; }\n")
        .arg(theme().text.name(), theme().muted.name(), mix(theme().surface, theme().raised, 0.4).name());
}

} // namespace turboscope
