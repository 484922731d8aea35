#include "report/section_view.h"

#include "machine/summary.h"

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
    QString html = "<style>" + sectionStyleSheet() + "</style>";
    for (const Section& section : sections_) {
        html += section.empty() ? "" : turboscope::toHtml(section, factColumns_);
    }
    if (html != std::exchange(html_, html)) {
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

Sections machineSections(const Machine& machine, const Settings& settings) {
    const auto say = [](const QString& text) { return text.toStdString(); };
    Section ladder{.heading = say(SectionView::tr("Turbo ladder")), .table = ladderTable(machine)};
    if (ladder.table.rows.empty()) {
        ladder.paragraphs = {say(machine.turbo == TurboSupport::Absent
                                     ? SectionView::tr("This CPU has no turbo.")
                                     : SectionView::tr("No ladder is known. Intel's can be read once you unlock; on "
                                                       "any CPU, the turbo-ladder experiment measures it."))};
    }
    return {{say(SectionView::tr("Machine")), machineFacts(machine)},
            {.heading = say(SectionView::tr("Settings")),
             .facts = settingFacts(settings),
             .smallPrint = tickRateAdvice(machine)},
            ladder,
            {.heading = say(SectionView::tr("CPUs")), .table = cpuTable(machine, settings)},
            {.heading = say(SectionView::tr("Sources")), .table = sourceTable(machine)}};
}

} // namespace turboscope
