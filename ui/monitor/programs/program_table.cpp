#include "monitor/programs/program_table.h"

#include "base/quantities.h"
#include "monitor/monitor_model.h"
#include "monitor/programs/program_list.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>

namespace turboscope {

ProgramTable::ProgramTable(const ViewContext& context) : context_(context) {
    setAccessibleName(tr("Table of programs"));
}

void ProgramTable::displaySpan() {
    if (list_ == nullptr) {
        caption_ = makeLabel({}, "muted");
        list_ = new ProgramList(context_, ProgramDetail::All);
        note_ = makeLabel({}, "muted", true);
        note_->setObjectName("programTableNote");
        caption_->setFont(smallFont());
        note_->setFont(smallFont());
        constexpr BoxGaps inset{.margins = {9, 0, 9, 0}, .spacing = 10};
        makeColumn(this,
                   {makeRow(nullptr, {makeLabel(tr("Programs"), "heading"), {caption_, 1}}, inset),
                    {list_, 1},
                    makeRow(nullptr, {note_}, inset)},
                   {.margins = {4, cardGap, 4, cardGap}, .spacing = 6});
    }
    list_->display();
    const MonitorModel& model = *context_.model;
    const Programs* programs = model.programs();
    note_->setVisible(programs != nullptr);
    if (programs == nullptr) {
        caption_->clear();
        return;
    }
    caption_->setText(model.showsPresent() ? tr("in the last few seconds; click to choose one")
                                           : tr("in the %1; click to choose one").arg(model.period()));
    const std::string_view hidden = describeHiddenTasks(programs->hidden);
    note_->setText(tr("CPU is in percent of one CPU, and the clock is an estimate. Waiting is the share of the time in "
                      "which it wanted a CPU and had none. A share with ~ rests on few looks.") +
                   (hidden.empty() ? QString() : ' ' + sentence(hidden) + '.'));
}

void ProgramTable::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
}

} // namespace turboscope
