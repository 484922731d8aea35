#include "monitor/views/core_views.h"

#include "machine/machine_queries.h"
#include "monitor/views/chart_stack.h"
#include "monitor/views/core_tiles.h"
#include "monitor/views/figure_table.h"
#include "monitor/views/step_bars.h"
#include "monitor/views/waker_panel.h"
#include "state/qt_text.h"
#include "style/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace turboscope {

CoreViews::CoreViews(const Feed& feed, ViewState& view, const RunningLoads* loads)
    : feed_(feed), view_(view), loads_(loads), buttons_(new QHBoxLayout), tilesColumn_(new QWidget),
      tiles_(new CoreTiles(view)), steps_(new StepBars), charts_(new ChartStack(view)),
      table_(new FigureTable(feed, view)), wakers_(new WakerPanel(view, loads != nullptr)),
      spanLine_(makeLabel({}, "badge", true)) {
    spanLine_->setObjectName("spanSummary");
    buttons_->setSpacing(4);
    addViewButtons();
    buttons_->addStretch();
    addSelectionButtons();
    auto* column = new QVBoxLayout(tilesColumn_);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(tiles_);
    column->addWidget(steps_);
    tilesColumn_->setFixedWidth(18 * fontMetrics().height() - 40);
    auto* views = new QHBoxLayout;
    views->addWidget(tilesColumn_);
    views->addWidget(charts_, 3);
    views->addWidget(table_, 2);
    views->addWidget(wakers_, 3);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addLayout(buttons_);
    layout->addLayout(views, 1);
    layout->addWidget(spanLine_);
    spanLine_->hide();
    arrange();
    connect(&view, &ViewState::pointerChanged, this, &CoreViews::presentTiles);
}

void CoreViews::addViewButtons() {
    const std::array buttons{
        makeButton(tr("Lanes"), "view-lanes", tr("A lane for each core, with its clock and its sleep over time.")),
        makeButton(tr("Lines"), "view-lines", tr("The selected CPUs' clocks on one axis, and their mean sleep.")),
        makeButton(tr("Table"), "view-table", tr("turbostat's columns, now and since a reset.")),
        makeButton(tr("Wakers"), "view-wakers", tr("What ends the selected cores' sleep, and how often."))};
    for (std::size_t i = 0; i < buttons.size(); ++i) {
        buttons[i]->setCheckable(true);
        buttons_->addWidget(buttons[i]);
        connect(buttons[i], &QPushButton::clicked, this, [this, i] { choose(static_cast<CoreView>(i)); });
    }
    viewButtons_ = buttons;
}

void CoreViews::addSelectionButtons() {
    const auto add = [&](QPushButton* button, const auto& action) {
        connect(button, &QPushButton::clicked, this, action);
        buttons_->addWidget(button);
        return button;
    };
    buttons_->addWidget(makeLabel(tr("Select"), "muted"));
    add(makeButton(tr("All"), "selectAll",
                   tr("Load every CPU. Click a core's name to choose it; Ctrl and Shift choose more.")),
        [this] { view_.selectCpus(CpuScope::all()); });
    add(makeButton(tr("One per core"), "selectOnePerCore", tr("Keep the first thread of each selected core.")),
        &CoreViews::selectOnePerCore);
    for (std::size_t kind = 0; kind < 2; ++kind) {
        kindButtons_.push_back(add(
            makeButton({}, kind == 0 ? "selectFastKind" : "selectSlowKind", tr("Select the cores of this kind.")),
            [this, kind] {
                const Machine& machine = *feed_.timeline().machine;
                CpuSet cpus = machine.online();
                std::erase_if(cpus, [&](int cpu) { return std::min<std::size_t>(machine.find(cpu)->kind, 1) != kind; });
                view_.selectCpus(cpus);
            }));
        kindButtons_.back()->hide();
    }
}

void CoreViews::addButton(QPushButton* button) {
    buttons_->addSpacing(12);
    buttons_->addWidget(button);
}

void CoreViews::selectOnePerCore() {
    const Machine& machine = *feed_.timeline().machine;
    const CpuSet firsts = onePerCore(machine);
    CpuSet chosen;
    for (const CpuSet& core : machine.cores()) {
        if (view_.cpus().overlaps(core)) {
            chosen.merge(intersection(core, firsts));
        }
    }
    view_.selectCpus(chosen);
}

void CoreViews::choose(CoreView chosen) {
    if (std::exchange(chosen_, chosen) != chosen && chosen == CoreView::Wakers) {
        wakers_->countAnew(feed_.timeline());
    }
    arrange();
    Q_EMIT viewChanged();
}

void CoreViews::arrange() {
    // On a wide screen the table stands beside the lanes.
    const bool wide = width() > 130 * fontMetrics().height();
    for (std::size_t i = 0; i < viewButtons_.size(); ++i) {
        viewButtons_[i]->setChecked(static_cast<CoreView>(i) == chosen_);
    }
    tilesColumn_->setVisible(chosen_ == CoreView::Lines || chosen_ == CoreView::Wakers);
    charts_->setVisible(chosen_ == CoreView::Lanes || chosen_ == CoreView::Lines);
    wakers_->setVisible(chosen_ == CoreView::Wakers);
    table_->setVisible(chosen_ == CoreView::Table || (chosen_ == CoreView::Lanes && wide));
    charts_->showLanes(chosen_ == CoreView::Lanes);
}

void CoreViews::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
    Q_EMIT resized();
}

void CoreViews::presentTiles() {
    if (!tiles_->isVisible()) {
        return;
    }
    const Timeline& timeline = feed_.timeline();
    const SamplePtr sample = known(view_.cursorS()) ? timeline.history.at(view_.cursorS())
                             : view_.following()    ? timeline.history.latest()
                                                    : timeline.history.at(view_.visible().toS);
    const bool present = loads_ != nullptr && sample == timeline.history.latest();
    tiles_->display(timeline.machine, sample, present ? loads_->names() : std::map<int, std::string>());
}

void CoreViews::presentSpan() {
    const Timeline& timeline = feed_.timeline();
    const auto samples = timeline.history.within(view_.marked().value_or(view_.visible()));
    if (steps_->isVisible()) {
        steps_->display(stepTally_.over(timeline.machine, samples, view_.cpus()));
    }
    if (wakers_->isVisible()) {
        wakers_->display(timeline);
    }
    spanLine_->setVisible(view_.marked() && !samples.empty());
    if (spanLine_->isVisible()) {
        spanLine_->setText(tr("Marked span of %1").arg(qs(spanSummary(samples, view_.cpus()))));
    }
}

void CoreViews::display() {
    const auto& kinds = feed_.timeline().machine->kinds;
    for (std::size_t i = 0; i < kindButtons_.size(); ++i) {
        kindButtons_[i]->setText(i < kinds.size() ? tr("%1 cores").arg(qs(printable(kinds[i].name)).replace('&', "&&"))
                                                  : QString());
        kindButtons_[i]->setVisible(kinds.size() > 1);
    }
    if (charts_->isVisible()) {
        charts_->display(feed_.timeline());
    }
    if (table_->isVisible()) {
        table_->display();
    }
    presentTiles();
}

} // namespace turboscope
