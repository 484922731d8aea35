#include "window/help.h"

#include "report/section_view.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QDialog>

namespace turboscope {
namespace {

Section topic(const char* heading, const char* text) {
    return {.heading = heading, .paragraphs = {text}};
}

} // namespace

void showHelp(QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Reading the figures");
    auto* view = new SectionView(dialog->windowTitle());
    view->display({
        topic("Clock while busy, and average clock",
              "A sleeping core has no clock. One that is 1% busy at 4 GHz runs at 4000 MHz while busy, and at "
              "40 MHz on average. "
              "The first tells how fast your code runs, the second how much the core did. Under 5% busy the "
              "first rests on very little, so it is drawn faint. "
              "The requested clock is only what the OS asked for."),
        topic("Lanes",
              "Each core has a lane. Its line is the clock while busy, against the base clock and the turbo steps. "
              "The colours under it show how the time divides between work and each C-state. Click a core's name "
              "to aim the test loads at it, or a group's name to fold the group into one lane."),
        topic("C-states asked for and reached",
              "The OS asks for an idle state, and the hardware may grant a shallower one: a core sleeps only "
              "as deeply as its lightest sleeping thread. The states reached are the hardware's own count, on "
              "Intel CPUs once you authenticate. FreeBSD counts how often each state was asked for, not for how long."),
        topic("Turbo steps",
              "Above its base clock a CPU climbs in steps of its bus clock, usually 100 MHz: +2 is two steps "
              "above base. The fewer cores are active, the higher it may climb, as its turbo ratio limits "
              "say. An idle core in C1 still counts as active."),
        topic("Spot readings", "Without counters, Turboscope times a short chain of instructions on "
                               "each CPU in turn. That gives the clock at that instant, "
                               "and not a mean over the interval."),
        topic("In the charts",
              "The wheel zooms, a drag pans, and Shift with a drag marks a span for figures and reports. L "
              "returns to live. "
              "Left and Right move the crosshair, with Shift to mark. The menus list the other keys."),
        topic("Turboscope " TURBOSCOPE_VERSION,
              "Free software under the GNU General Public License, version 3 or later."),
    });
    makeColumn(dialog, {view});
    resizeWithinScreen(*dialog, {620, 600});
    dialog->show();
}

} // namespace turboscope
