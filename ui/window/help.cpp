#include "window/help.h"

#include "report/section_view.h"
#include "style/widgets.h"

#include <QCoreApplication>
#include <QDialog>
#include <QVBoxLayout>

namespace turboscope {
namespace {

struct Help {
    Q_DECLARE_TR_FUNCTIONS(Help)
};

Section topic(const QString& heading, const QString& text) {
    return {.heading = heading.toStdString(), .paragraphs = {text.toStdString()}};
}

} // namespace

void showHelp(QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(Help::tr("Reading the figures"));
    auto* view = new SectionView(dialog->windowTitle());
    view->display({
        topic(Help::tr("Clock while busy, and average clock"),
              Help::tr("A sleeping core has no clock. One that is 1% busy at 4 GHz runs at 4000 MHz while busy, and at "
                       "40 MHz on average. "
                       "The first tells how fast your code runs, the second how much the core did. Under 5% busy the "
                       "first rests on very little, so it is drawn faint. "
                       "The requested clock is only what the OS asked for.")),
        topic(Help::tr("Lanes"),
              Help::tr(
                  "Each core has a lane. Its line is the clock while busy, against the base clock and the turbo steps. "
                  "The colours under it show how the time divides between work and each C-state. Click a core's name "
                  "to aim the test loads at it, or a group's name to fold the group into one lane.")),
        topic(Help::tr("C-states asked for and reached"),
              Help::tr(
                  "The OS asks for an idle state, and the hardware may grant a shallower one: a core sleeps only "
                  "as deeply as its lightest sleeping thread. The states reached are the hardware's own count, on "
                  "Intel CPUs once you unlock. FreeBSD counts how often each state was asked for, not for how long.")),
        topic(Help::tr("Turbo steps"),
              Help::tr(
                  "Above its base clock a CPU climbs in steps of its bus clock, usually 100 MHz: +2 is two steps "
                  "above base. The fewer cores are active, the higher it may climb, and the table of those limits is "
                  "the ladder. An idle core in C1 still counts as active.")),
        topic(Help::tr("Spot readings"), Help::tr("Without counters, Turboscope times a short chain of instructions on "
                                                  "each CPU in turn. That gives the clock at that instant, "
                                                  "and not a mean over the interval.")),
        topic(Help::tr("In the charts"),
              Help::tr("The wheel zooms, a drag pans, and Shift with a drag marks a span for figures and reports. L "
                       "returns to live. "
                       "Left and Right move the crosshair, with Shift to mark. The menus list the other keys.")),
        topic("Turboscope " TURBOSCOPE_VERSION,
              Help::tr("Free software under the GNU General Public License, version 3 or later.")),
    });
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(view);
    resizeWithinScreen(*dialog, {620, 600});
    dialog->show();
}

} // namespace turboscope
