#include "monitor/monitor_tab.h"

#include "base/quantities.h"
#include "monitor/explain_bar.h"
#include "monitor/explanation_details.h"
#include "monitor/headline_figures.h"
#include "monitor/load_bar.h"
#include "monitor/views/core_views.h"
#include "samples/sample_mean.h"
#include "session/stored_clocks.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"
#include "what_if/what_if_panel.h"

#include <QEvent>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QTimer>
#include <QWindow>

namespace turboscope {

MonitorTab::MonitorTab(const ViewContext& context)
    : feed_(context.feed), view_(context.view), live_(context.live), splitter_(new QSplitter),
      headline_(new HeadlineFigures),
      explainBar_(new ExplainBar(live_ != nullptr, live_ != nullptr && !live_->session.readOnly())),
      details_(new ExplanationDetails), views_(new CoreViews(context)), spanTimer_(new QTimer(this)),
      displayTimer_(new QTimer(this)) {
    auto* main = new QWidget;
    makeColumn(main, {headline_, explainBar_, {details_, 2}, {views_, 3}});
    details_->hide();
    splitter_->setHandleWidth(8);
    splitter_->setChildrenCollapsible(false);
    splitter_->addWidget(main);
    splitter_->setStretchFactor(0, 1);
    auto* layout = makeColumn(this, {{splitter_, 1}}, {.margins = {10, 6, 10, 0}});
    if (live_ != nullptr) {
        loadBar_ = new LoadBar(live_->loads, feed_, view_);
        layout->insertWidget(0, makeExperimentBanner());
        layout->addWidget(loadBar_);
        if (!live_->session.readOnly()) {
            addWhatIfPanel();
        }
    }

    // Figures over a long span take a while, so they wait until a drag or a zoom has paused.
    spanTimer_->setSingleShot(true);
    displayTimer_->setSingleShot(true);
    connect(&feed_, &Feed::changed, this, &MonitorTab::followEpisodes);
    connect(spanTimer_, &QTimer::timeout, this, &MonitorTab::displaySpan);
    connect(displayTimer_, &QTimer::timeout, this, &MonitorTab::display);
    connect(headline_, &HeadlineFigures::clicked, explainBar_, &ExplainBar::toggleDetails);
    connect(explainBar_, &ExplainBar::detailsToggled, this, [this](bool open) {
        detailsOpen_ = open;
        arrange();
        display();
    });
    connect(explainBar_, &ExplainBar::measureRequested, this, [this](const QString& preset) {
        Q_EMIT measureRequested(findPreset(preset.toStdString()).value_or(Plan()));
    });
    connect(details_, &ExplanationDetails::ratedClockEntered, this, &MonitorTab::saveRatedClock);
    connect(views_, &CoreViews::viewChanged, this, &MonitorTab::display);
    connect(views_, &CoreViews::resized, this, [this] { displayTimer_->start(0); });
    connect(&view_, &ViewState::changed, this, &MonitorTab::display);
    connect(&view_, &ViewState::pointerChanged, this, [this, wasMarked = false]() mutable {
        if (wasMarked || view_.marked()) {
            spanTimer_->start(80);
        }
        wasMarked = view_.marked().has_value();
    });
}

void MonitorTab::addWhatIfPanel() {
    whatIf_ = new WhatIfPanel(*live_, view_);
    splitter_->addWidget(whatIf_);
    splitter_->setSizes({900, 1});
    whatIfButton_ = makeButton(tr("What if"), "showWhatIf", tr("Show or fold the panel that changes settings."));
    whatIfButton_->setCheckable(true);
    whatIfButton_->setChecked(true);
    views_->addButton(whatIfButton_);
    connect(whatIfButton_, &QPushButton::toggled, whatIf_, &QWidget::setVisible);
    connect(whatIf_, &WhatIfPanel::resultRequested, this, &MonitorTab::resultRequested);
    connect(explainBar_, &ExplainBar::tryRequested, &live_->whatIf, &WhatIf::set);
    // A change's effect and its undo are in the panel.
    connect(explainBar_, &ExplainBar::tryRequested, whatIfButton_, [this] { whatIfButton_->setChecked(true); });
}

QWidget* MonitorTab::makeExperimentBanner() {
    auto* banner = new QWidget;
    auto* text = makeLabel({}, "badge", true);
    auto* cancel = makeButton(tr("Cancel"), "cancelFromMonitor", tr("Stop the experiment. The runs so far are saved."));
    text->setObjectName("experimentBanner");
    makeRow(banner, {{text, 1}, cancel});
    banner->hide();
    ExperimentRun* run = &live_->experiment;
    const auto follow = [this, banner, text, run] {
        text->setText(tr("An experiment is running, so the monitor is paused: %1.").arg(run->progressText()));
        banner->setVisible(run->running());
        explainBar_->setVisible(!run->running());
        loadBar_->setEnabled(!run->running());
    };
    connect(run, &ExperimentRun::progressed, banner, follow);
    connect(run, &ExperimentRun::finished, banner, follow);
    connect(cancel, &QPushButton::clicked, run, &ExperimentRun::cancel);
    return banner;
}

void MonitorTab::arrange() {
    const int line = fontMetrics().height();
    // In a low window the details take the charts' place.
    if (detailsOpen_ && height() < 56 * line) {
        views_->hide();
        details_->show();
    } else {
        details_->setVisible(detailsOpen_);
        views_->show();
    }
    if (const bool narrow = width() < 75 * line; whatIf_ != nullptr && narrow != narrow_) {
        narrow_ = narrow;
        whatIfButton_->setChecked(whatIfWanted_ && !narrow);
    }
}

void MonitorTab::startWorkload(const std::string& name) {
    if (loadBar_->isEnabled()) {
        loadBar_->startWorkload(name);
    }
}

void MonitorTab::showWhatIf(bool show) {
    whatIfWanted_ = show;
    if (whatIf_ != nullptr) {
        whatIfButton_->setChecked(show);
    }
}

void MonitorTab::followEpisodes() {
    episodes_.follow(feed_.timeline(), ratedMhz());
}

void MonitorTab::displaySpan() {
    followEpisodes();
    if (feed_.isLive() && view_.following() && !view_.marked()) {
        displayPresent();
    } else {
        displayPast();
    }
    views_->displaySpan();
}

void MonitorTab::displayPresent() {
    const Timeline& timeline = feed_.timeline();
    Explanation explanation = explanation_.update(timeline, ratedMhz());
    explanation.timeOfDay = view_.chartOptions().timeOfDay;
    headline_->display(timeline.machine, explanation);
    explainBar_->display(explanation);
    if (detailsOpen_) {
        // The charts show minutes, so nothing is ruled out that held the clock back in them.
        explanation.takeHistoryFrom(explainSpan(timeline, view_.visible(), ratedMhz(), &episodes_));
        details_->display(explanation, ratedMhz());
    }
}

void MonitorTab::displayPast() {
    const Timeline& timeline = feed_.timeline();
    const auto samples = timeline.history.within(view_.markedOrVisible());
    Explanation explanation = explainSpan(timeline, view_.markedOrVisible(), ratedMhz(), &episodes_);
    explanation.judged = mergeSamples(samples);
    explanation.timeOfDay = view_.chartOptions().timeOfDay;
    const QString period =
        samples.empty() ? ""
                        : qs(formatDuration(explanation.judged.durationS)) + (view_.marked() ? " marked" : " shown");
    headline_->display(timeline.machine, explanation, period);
    explainBar_->display(explanation);
    if (detailsOpen_) {
        details_->display(explanation, ratedMhz());
    }
}

double MonitorTab::ratedMhz() {
    const Machine& machine = *feed_.timeline().machine;
    if (!ratedClockWasSet_ && machine.identity.brand != ratedCpu_) {
        ratedCpu_ = machine.identity.brand;
        ratedMhz_ = rememberedRatedClock(machine);
    }
    return ratedMhz_;
}

void MonitorTab::setRatedClock(double mhz) {
    ratedMhz_ = mhz;
    ratedClockWasSet_ = true;
    explanation_ = {};
    display();
}

void MonitorTab::saveRatedClock(double mhz) {
    const Machine& machine = *feed_.timeline().machine;
    try {
        if (known(mhz)) {
            checkRatedClock(machine, mhz);
        }
        setRatedClock(mhz);
        rememberRatedClock(machine, mhz);
    } catch (const Error& failure) {
        Q_EMIT message(qs(failure.what()));
    }
}

void MonitorTab::display() {
    const QWindow* shown = window()->windowHandle();
    if (!isVisible() || window()->isMinimized() || (shown != nullptr && !shown->isExposed() && exposedOnce_)) {
        return;
    }
    exposedOnce_ = shown != nullptr && shown->isExposed();
    views_->display();
    if (feed_.timeline().history.within(view_.visible()).size() < 400) {
        displaySpan();
    } else if (!spanTimer_->isActive() || !view_.following()) {
        spanTimer_->start(view_.following() ? 500 : 120);
    }
    if (whatIf_ != nullptr) {
        whatIf_->displayEffect();
    }
}

bool MonitorTab::event(QEvent* event) {
    if (event->type() == QEvent::Resize) {
        arrange();
    } else if (event->type() == QEvent::Show || event->type() == QEvent::PaletteChange) {
        displayTimer_->start(0);
    }
    return QWidget::event(event);
}

} // namespace turboscope
