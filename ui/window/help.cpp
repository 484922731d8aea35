#include "window/help.h"

#include "report/section_view.h"
#include "style/layouts.h"
#include "style/widgets.h"
#include "window/manual.h"

#include <QDialog>
#include <QPushButton>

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
              "first rests on very little, so it gets no dot. "
              "The requested clock is only what the OS asked for."),
        topic("The clock chart",
              "Each working core is a line, and a short burst is a dot. The dashed lines are the base clock and the "
              "turbo "
              "steps. The ribbon under the chart says what held the clock back: red is a fault, amber is work on a "
              "slower core, and grey is by design."),
        topic("Lanes", "Each core has a lane, filled from the bottom by its share of time. Busy time is coloured by "
                       "its clock, and "
                       "sleep is blue: the deeper, the closer to the background. Click a core's name, or its cell on "
                       "the chip map, "
                       "to select it."),
        topic("Programs",
              "A program's CPU is in percent of one CPU, and its clock is an estimate from the CPUs that it ran on. "
              "Its bar shows where that was, and is pale while it rests on few looks. Click a program to light up "
              "its cores. A pin holds until you undo it or quit."),
        topic("C-states asked for and reached",
              "The OS asks for an idle state, and the hardware may grant a shallower one: a core sleeps only "
              "as deeply as its lightest sleeping thread. The states reached are the hardware's own count, on "
              "Intel CPUs once you click Unlock. FreeBSD counts how often each state was asked for, not for how long."),
        topic("Turbo steps",
              "Above its base clock a CPU climbs in steps of its bus clock, usually 100 MHz: +2 is two steps "
              "above base. The fewer cores are active, the higher it may climb, as its turbo ratio limits "
              "say. An idle core in C1 still counts as active."),
        topic("Spot readings", "Without counters, Turboscope times a short chain of instructions on "
                               "each CPU in turn. That gives the clock at that instant, "
                               "and not a mean over the interval."),
        topic("Check-up", "F5 starts a check-up, and Esc stops it with its finished parts kept. Meanwhile the Monitor "
                          "takes no samples. "
                          "Rest the pointer on a tile or a chart of its page to read what that part found."),
        topic("In the charts",
              "The wheel zooms, a drag pans, and Shift with a drag marks a span for figures and reports. L "
              "returns to live. "
              "Left and Right move the cursor, with Shift to mark. B and N step through the incidents. The menu lists "
              "the other keys."),
        topic("Turboscope " TURBOSCOPE_VERSION,
              "Free software under the GNU General Public License, version 3 or later. Its table of AMD's rated clocks "
              "contains information from BuildCores OpenDB, under the Open Data Commons Attribution License 1.0, and "
              "from AMD's specifications."),
    });
    auto* manual = makeButton("Open the manual", "openManual", {});
    QObject::connect(manual, &QPushButton::clicked, dialog, [parent] { showManual(parent); });
    makeColumn(dialog, {view, makeRow(nullptr, {spareRoom, manual}, {.margins = {8, 0, 8, 8}})});
    resizeWithinScreen(*dialog, {620, 600});
    dialog->show();
}

} // namespace turboscope
