#include "experiments/idle_search_page.h"

#include "base/quantities.h"
#include "experiment/idle/idle_plan.h"
#include "experiment/plan/plan_summary.h"
#include "experiments/form_page.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QStyle>

namespace turboscope {
namespace {

bool listedAlike(const IdleCandidate& one, const IdleCandidate& other) {
    return std::tie(one.change, one.title, one.trial, one.risk, one.advice) ==
           std::tie(other.change, other.title, other.trial, other.risk, other.advice);
}

QLabel* makeRemark(const std::string& text, const char* role) {
    QLabel* label = makeLabel(qs(printable(trim(text))), role, true);
    label->setMinimumWidth(1); // A long path must not widen the page.
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

} // namespace

IdleSearchPage::IdleSearchPage(LiveMachine& live)
    : live_(live), listPlace_(makeColumn(nullptr, {})), status_(makeLabel({}, "muted", true)),
      start_(makeButton(tr("Start the search"), "startIdleSearch", tr("The monitor and test loads pause meanwhile."))) {
    status_->setObjectName("idleSearchStatus");
    makePrimary(*start_);
    auto* heading = makeLabel(tr("Find what keeps the idle CPU from its deepest sleep"), "heading");
    auto* introduction =
        makeLabel(tr("The search makes all the ticked changes, and takes them back one by one until only those that "
                     "help are left. It then measures the saving afresh, and puts everything back."),
                  "muted", true);
    auto* fields = new QWidget;
    fields->setMaximumWidth(54 * fontMetrics().height());
    makeColumn(fields, {heading, introduction, makeRow(nullptr, {start_, {status_, 1}}), listPlace_, spareRoom},
               {.margins = {16, 12, 16, 8}});
    centreFormOn(*this, fields);
    connect(start_, &QPushButton::clicked, this, &IdleSearchPage::startRequested);
    followTicks();
}

void IdleSearchPage::refresh() {
    followTicks();
    looking_.run([&session = live_.session] { return beginIdleSearch(session, {}); },
                 std::bind_front(&IdleSearchPage::display, this),
                 [this](const QString& cause) {
                     failure_ = sentence(cause.toStdString()) + '.';
                     followTicks();
                 });
}

void IdleSearchPage::display(IdleSearch search) {
    const bool same = list_ != nullptr && search.notes == planned_.notes &&
                      std::ranges::equal(search.candidates, planned_.candidates, listedAlike);
    planned_ = std::move(search);
    failure_.clear();
    if (!same) {
        listCandidates();
    }
    followTicks();
}

void IdleSearchPage::listCandidates() {
    ticks_.clear();
    delete list_;
    list_ = new QWidget;
    listPlace_->addWidget(list_);
    QBoxLayout* list = makeColumn(list_, {}, {.spacing = 2});
    for (const std::string& note : planned_.notes) {
        list->addWidget(makeRemark(note, "muted"));
    }
    addGroup(*list, TrialClass::Safe, tr("Safe to try"));
    addGroup(*list, TrialClass::Ask, tr("Riskier: tried only if you tick it"));
    addGroup(*list, TrialClass::PrintOnly, tr("Never tried: yours to change by hand"));
}

void IdleSearchPage::addGroup(QBoxLayout& list, TrialClass trial, const QString& heading) {
    if (findBy(planned_.candidates, &IdleCandidate::trial, trial) == nullptr) {
        return;
    }
    const int indent =
        style()->pixelMetric(QStyle::PM_IndicatorWidth) + style()->pixelMetric(QStyle::PM_CheckBoxLabelSpacing);
    list.addSpacing(10);
    list.addWidget(makeLabel(heading, "heading"));
    for (std::size_t i = 0; i < planned_.candidates.size(); ++i) {
        const IdleCandidate& candidate = planned_.candidates[i];
        if (candidate.trial != trial) {
            continue;
        }
        list.addSpacing(2);
        if (trial == TrialClass::PrintOnly) {
            list.addWidget(makeRemark(capitalized(candidate.title), ""));
        } else {
            list.addWidget(ticks_[i] = makeTick(candidate));
        }
        const std::string remark = candidate.risk + ' ' + (trial == TrialClass::PrintOnly ? candidate.advice : "");
        if (!trim(remark).empty()) {
            QLabel* label = makeRemark(remark, trial == TrialClass::Ask ? "warning" : "muted");
            label->setObjectName(qs("idleRisk-" + candidate.change.knob));
            label->setContentsMargins(indent, 0, 0, 0);
            list.addWidget(label);
        }
    }
}

QCheckBox* IdleSearchPage::makeTick(const IdleCandidate& candidate) {
    auto* tick = new QCheckBox;
    tick->setObjectName(qs("idle-" + candidate.change.knob));
    tick->setAccessibleDescription(qs(printable(candidate.risk)));
    tick->setToolTip(plainTip(qs(printable(candidate.change.knob))));
    tick->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    connect(tick, &QCheckBox::clicked, this,
            [this, knob = candidate.change.knob, trial = candidate.trial](bool ticked) {
                if (trial == TrialClass::Ask) {
                    live_.whatIf.acceptRisk(knob, ticked);
                } else if (ticked) {
                    unticked_.erase(knob);
                } else {
                    unticked_.insert(knob);
                }
                followTicks();
            });
    return tick;
}

bool IdleSearchPage::isTicked(const IdleCandidate& candidate) const {
    switch (candidate.trial) {
    case TrialClass::Safe: return !unticked_.contains(candidate.change.knob);
    case TrialClass::Ask: return live_.whatIf.riskAccepted(candidate.change.knob);
    case TrialClass::PrintOnly: break;
    }
    return false;
}

IdleSearch IdleSearchPage::withTicks(IdleSearch search) const {
    for (IdleCandidate& candidate : search.candidates) {
        candidate.allowed = isTicked(candidate);
    }
    return search;
}

QString IdleSearchPage::obstacle() const {
    if (!failure_.isEmpty() || !planned_.machine) {
        return failure_.isEmpty() ? tr("Looking at the devices…") : failure_;
    }
    if (live_.session.readOnly()) {
        return tr("A search changes settings, and the window is read-only.");
    }
    if (!planned_.unmeasurable.empty()) {
        return qs(planned_.unmeasurable);
    }
    if (ticks_.empty()) {
        return tr("There is no change that the search could try on this machine.");
    }
    return withTicks(planned_).canRun() ? QString() : tr("Tick at least one change.");
}

void IdleSearchPage::followTicks() {
    for (const auto& [index, tick] : ticks_) {
        const IdleCandidate& candidate = planned_.candidates[index];
        const Knob* knob = findKnob(live_.whatIf.knobs(), candidate.change.knob);
        const bool strong = knob != nullptr && knob->gate && knob->gate->suspicion == Suspicion::Strong;
        const QString title = sentence(candidate.title).replace('&', "&&");
        tick->setText(strong ? tr("%1 (often the cure)").arg(title) : title);
        tick->setChecked(isTicked(candidate));
    }
    QString status = obstacle();
    start_->setEnabled(status.isEmpty());
    if (status.isEmpty()) {
        const QString length = unbroken(qs(roughDuration(withTicks(planned_).expectedS())));
        status =
            planned_.machine->simulated()
                ? tr("It takes about %1 of simulated time, which passes in seconds.").arg(length)
                : tr("It takes about %1. Close busy programs first, and then leave the machine alone.").arg(length);
        if (!live_.whatIf.authenticated()) {
            status += ' ' + tr("It asks you to unlock.");
        }
    }
    status_->setText(status);
}

} // namespace turboscope
