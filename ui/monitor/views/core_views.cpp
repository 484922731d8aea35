#include "monitor/views/core_views.h"

#include "monitor/views/core_tiles.h"
#include "monitor/views/step_bars.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QPushButton>

namespace turboscope {

CoreViews::CoreViews(const ViewContext& context)
    : feed_(context.feed), view_(context.view), live_(context.live), buttons_(new QHBoxLayout), views_(new QHBoxLayout),
      tilesColumn_(new QWidget), tiles_(new CoreTiles(view_)), steps_(new StepBars),
      spanLine_(makeLabel({}, "badge", true)) {
    spanLine_->setObjectName("spanSummary");
    makeColumn(tilesColumn_, {tiles_, steps_});
    tilesColumn_->setFixedWidth(18 * fontMetrics().height() - 40);
    views_->addWidget(tilesColumn_);
    for (const ViewDefinition& definition : monitorViews()) {
        addView(definition, context);
    }
    buttons_->setSpacing(4);
    buttons_->addStretch();
    addSelectionButtons();
    makeColumn(this, {buttons_, {views_, 1}, spanLine_});
    spanLine_->hide();
    choose(monitorViews().front());
    connect(&view_, &ViewState::pointerChanged, this, &CoreViews::displayTiles);
}

void CoreViews::addView(const ViewDefinition& definition, const ViewContext& context) {
    auto* button =
        makeButton(QString(definition.title).remove('&'), ("view-" + definition.name).c_str(), definition.tip);
    button->setCheckable(true);
    connect(button, &QPushButton::clicked, this, [this, &definition] { choose(definition); });
    entries_.push_back({&definition, button, definition.make(context)});
    buttons_->addWidget(button);
    views_->addWidget(entries_.back().view);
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
        [this] { view_.selectOnePerCore(*feed_.timeline().machine); });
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

void CoreViews::choose(const ViewDefinition& chosen) {
    for (const Entry& entry : entries_) {
        const bool wasChosen = entry.definition == chosen_;
        const bool isChosen = entry.definition == &chosen;
        entry.button->setChecked(isChosen);
        if (isChosen != wasChosen) {
            entry.view->setChosen(isChosen);
        }
    }
    chosen_ = &chosen;
    arrange();
    Q_EMIT viewChanged();
}

void CoreViews::arrange() {
    const bool wide = width() > 130 * fontMetrics().height();
    const auto isWanted = [&](const Entry& entry) {
        return entry.definition == chosen_ || (wide && entry.definition->name == chosen_->besideWhenWide);
    };
    // All hiding comes first, or two views would share the room for a moment and widen the window.
    for (const Entry& entry : entries_) {
        if (!isWanted(entry)) {
            entry.view->hide();
        }
    }
    tilesColumn_->setVisible(chosen_->hasTiles);
    for (const Entry& entry : entries_) {
        views_->setStretchFactor(entry.view, entry.definition == chosen_ ? 3 : 2);
        entry.view->setVisible(isWanted(entry));
    }
}

void CoreViews::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
    Q_EMIT resized();
}

void CoreViews::displayTiles() {
    if (!tiles_->isVisible()) {
        return;
    }
    const Timeline& timeline = feed_.timeline();
    SamplePtr sample = timeline.history.latest();
    if (known(view_.cursorS()) || !view_.following()) {
        sample = timeline.history.at(knownOr(view_.cursorS(), view_.visible().toS));
    }
    const bool present = live_ != nullptr && sample == timeline.history.latest();
    tiles_->display(timeline.machine, sample, present ? live_->loads.names() : std::map<int, std::string>());
}

void CoreViews::displaySpan() {
    const Timeline& timeline = feed_.timeline();
    const auto samples = timeline.history.within(view_.markedOrVisible());
    if (steps_->isVisible()) {
        steps_->display(stepTally_.over(timeline.machine, samples, view_.cpus()));
    }
    for (const Entry& entry : entries_) {
        if (entry.view->isVisible()) {
            entry.view->displaySpan();
        }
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
    for (const Entry& entry : entries_) {
        if (entry.view->isVisible()) {
            entry.view->display();
        }
    }
    displayTiles();
}

} // namespace turboscope
