#include "experiments/plan_panel.h"

#include "base/quantities.h"
#include "experiment/plan/plan_summary.h"
#include "experiments/plan_form.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace turboscope {
namespace {

/// Adds the widgets that take the focus, in the order in which the layout holds them.
void addFocusStops(const QLayout& layout, std::vector<QWidget*>& stops) {
    for (int index = 0; index < layout.count(); ++index) {
        QWidget* widget = layout.itemAt(index)->widget();
        if (const auto* area = qobject_cast<QScrollArea*>(widget)) {
            widget = area->widget();
        }
        if (widget != nullptr && (widget->focusPolicy() & Qt::TabFocus) != 0) {
            stops.push_back(widget);
        } else if (const QLayout* inner = widget != nullptr ? widget->layout() : layout.itemAt(index)->layout()) {
            addFocusStops(*inner, stops);
        }
    }
}

} // namespace

PlanPanel::PlanPanel(const LiveMachine& live)
    : live_(live), description_(makeLabel({}, "", true)), form_(new PlanForm(live)),
      estimate_(makeLabel({}, "muted", true)),
      run_(makeButton(tr("Run"), "runExperiment", tr("Start the experiment. Test loads pause meanwhile."))),
      noise_(makeButton(tr("Measure the noise"), "noiseCheck",
                        tr("Run the first configuration against itself, to see how small a difference can show."))) {
    auto* load = makeButton(tr("Load…"), "loadPlan", tr("Read an experiment from a TOML file."));
    auto* save = makeButton(tr("Save…"), "savePlan", tr("Write this experiment to a TOML file."));
    estimate_->setObjectName("estimate");
    auto* content = new QWidget;
    makeColumn(content, {description_, form_, makeRow(nullptr, {load, save}), spareRoom}, {.margins = {12, 2, 10, 4}});
    auto* scroller = new QScrollArea;
    scroller->setWidget(content);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setBackgroundRole(QPalette::Base);
    scroller->setAccessibleName(tr("The open experiment"));

    // These stay in view while the form scrolls.
    auto* footer = makeColumn(nullptr, {estimate_, makeRow(nullptr, {{run_, 1}, noise_})}, {.margins = {12, 0, 10, 8}});
    makeColumn(this, {{scroller, 1}, footer}, {.margins = {0, 8, 0, 0}});
    makePrimary(*run_);
    setFixedWidth(21 * fontMetrics().height());

    connect(form_, &PlanForm::edited, this, &PlanPanel::estimate);
    connect(run_, &QPushButton::clicked, this, [this] { Q_EMIT runRequested(false); });
    connect(noise_, &QPushButton::clicked, this, [this] { Q_EMIT runRequested(true); });
    connect(load, &QPushButton::clicked, this, &PlanPanel::loadRequested);
    connect(save, &QPushButton::clicked, this, &PlanPanel::saveRequested);
}

void PlanPanel::open(const Plan& plan) {
    description_->setText(qs(plan.description));
    description_->setVisible(!plan.description.empty());
    form_->setPlan(plan);
}

Plan PlanPanel::plan() const {
    return form_->plan();
}

void PlanPanel::refresh() {
    form_->refresh();
    estimate();
}

void PlanPanel::estimate() {
    if (!isVisible()) {
        return;
    }
    PlanSummary summary;
    int runs = 0;
    try {
        const Plan plan = form_->plan();
        checkAllowed(live_.session, plan);
        runs = plan.runs;
        summary = summarizePlan(plan, *live_.feed.timeline().machine, live_.whatIf.knobs());
    } catch (const Error& obstacle) {
        summary.obstacle = obstacle.what();
    }
    const bool possible = summary.obstacle.empty();
    const QString time = known(summary.seconds) ? unbroken(tr("about %1").arg(qs(roughDuration(summary.seconds))))
                                                : tr("the time is estimated after the first run");
    estimate_->setText(
        live_.whatIf.titled(possible ? tr("%1, %2 of each: %3. %4")
                                           .arg(qs(countOf(summary.configurations, "configuration")),
                                                qs(countOf(runs, "run")), time, qs(join(summary.warnings, " ")))
                                     : sentence(summary.obstacle) + '.'));
    estimate_->setForegroundRole(possible ? QPalette::PlaceholderText : QPalette::BrightText);
    run_->setEnabled(possible);
    noise_->setEnabled(possible);
    orderFocus();
}

/// Qt puts a new widget last in the window's tab order, and the form makes check boxes whenever the plan changes.
void PlanPanel::orderFocus() {
    std::vector<QWidget*> stops{this};
    addFocusStops(*layout(), stops);
    // setTabOrder() ignores a widget that takes no focus, and this one only marks the panel's place in the order.
    setFocusPolicy(Qt::TabFocus);
    for (std::size_t index = 1; index < stops.size(); ++index) {
        setTabOrder(stops[index - 1], stops[index]);
    }
    setFocusPolicy(Qt::NoFocus);
}

void PlanPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

} // namespace turboscope
