#include "checkup/start_screen.h"

#include "base/quantities.h"
#include "experiment/checkup/verdict/checkup_verdict.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/run/what_if.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "style/card.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QPushButton>

namespace turboscope {
namespace {

QString questionOfPart(Part part) {
    constexpr std::array<const char*, allParts.size()> questions{"Does it sleep deeply when nothing runs?",
                                                                 "How soon is a waking core at full speed?",
                                                                 "Does it reach the clock on the box?",
                                                                 "How does the clock fall as more cores work?",
                                                                 "How fast do all the cores run together?",
                                                                 "Does wide vector work lower the clock?",
                                                                 "How long does data take to reach another core?",
                                                                 "Which clock does the most work per joule?",
                                                                 "How long does boost last, and what ends it?"};
    return questions.at(static_cast<std::size_t>(part));
}

QLabel* makeCentredLabel(const char* name, const QString& text, const char* role) {
    QLabel* label = makeLabel(text, role, true);
    label->setObjectName(name);
    label->setAlignment(Qt::AlignHCenter);
    return label;
}

void showUnlessEmpty(QLabel& label, const QString& text) {
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

} // namespace

StartScreen::StartScreen()
    : start_(makeButton(tr("Start the check-up"), "startCheckup",
                        tr("It leaves no setting changed, and Esc stops it (F5)."))),
      obstacle_(makeCentredLabel("checkupObstacle", {}, "warning")),
      stopLoads_(makeButton(tr("Stop the test loads"), "stopLoadsForCheckup", {})),
      heat_(makeCentredLabel("checkupHeat", heatWarning, "")),
      remarks_(makeCentredLabel("checkupRemarks", {}, "muted")), options_(new QWidget), sustain_(new QComboBox),
      efficiency_(new QCheckBox) {
    QLabel* question = makeCentredLabel("checkupQuestion", tr("Is this machine performing as it should?"), "");
    question->setFont(scaledFont(2.3, true));
    QLabel* promise = makeCentredLabel(
        "checkupPromise", tr("One run ends in one page, with a plain verdict on each part, to keep, compare or post."),
        "muted");
    promise->setFont(scaledFont(1.15));
    makePrimary(*start_);
    start_->setFont(scaledFont(1.4, true));
    start_->setMinimumSize(22 * fontMetrics().height(), 3 * fontMetrics().height());

    nameWidget(*sustain_, "checkupSustain", tr("Length of the sustained load"));
    sustain_->setToolTip(plainTip(tr("Some laptops step down a second time after five minutes.")));
    for (const double seconds : {usualSustainS, longSustainS}) {
        sustain_->addItem(qs(formatDuration(seconds)), seconds);
    }
    sustain_->addItem(tr("Skip it"), 0.0);
    efficiency_->setObjectName("checkupEfficiency");
    efficiency_->setToolTip(plainTip(tr("It caps the clock at several heights, and then puts the setting back.")));
    makeRow(options_, {spareRoom, makeLabel(tr("Sustained load"), "muted"), sustain_, efficiency_, spareRoom},
            {.spacing = 12});

    auto* column = new QWidget;
    column->setMaximumWidth(60 * fontMetrics().height());
    auto* invitation = makeColumn(nullptr, {question, promise}, {.spacing = 6});
    auto* action = makeColumn(nullptr,
                              {makeRow(nullptr, {spareRoom, start_, spareRoom}), obstacle_,
                               makeRow(nullptr, {spareRoom, stopLoads_, spareRoom}), heat_, remarks_},
                              {.spacing = 8});
    makeColumn(column, {spareRoom, invitation, action, makePartCards(), options_, spareRoom}, {.spacing = 24});
    auto* ground = new QWidget;
    makeRow(ground, {spareRoom, {column, 100}, spareRoom}, {.margins = {20, 8, 20, 20}});
    setWidget(ground);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    connect(start_, &QPushButton::clicked, this, &StartScreen::startRequested);
}

StartScreen::StartScreen(const QString& whyNot) : StartScreen() {
    obstacle_->setText(whyNot);
    start_->setEnabled(false);
    for (QWidget* widget : std::initializer_list<QWidget*>{stopLoads_, heat_, remarks_, options_}) {
        widget->hide();
    }
}

StartScreen::StartScreen(LiveMachine& live, const CheckupJob& job) : StartScreen() {
    live_ = &live;
    job_ = &job;
    wasUnlocked_ = live.whatIf.authenticated();
    efficiency_->setChecked(wasUnlocked_);
    connect(stopLoads_, &QPushButton::clicked, this, [this] { live_->loads.stop(CpuScope::all()); });
    connect(sustain_, &QComboBox::currentIndexChanged, this, &StartScreen::display);
    connect(efficiency_, &QCheckBox::toggled, this, &StartScreen::display);
    connect(&live.loads, &RunningLoads::changed, this, &StartScreen::display);
    connect(&live.experiment, &ExperimentRun::started, this, &StartScreen::display);
    connect(&live.experiment, &ExperimentRun::finished, this, &StartScreen::display);
    connect(&live.whatIf, &WhatIf::changed, this, [this] {
        if (const bool unlocked = live_->whatIf.authenticated(); std::exchange(wasUnlocked_, unlocked) != unlocked) {
            efficiency_->setChecked(unlocked);
        }
        survey();
        display();
    });
}

QLayout* StartScreen::makePartCards() {
    constexpr int columns = 3;
    auto* grid = new QGridLayout;
    grid->setSpacing(cardGap);
    for (const Part part : allParts) {
        const PartLabels labels{makeLabel(qs(titleOf(part)), "heading"),
                                makeLabel(questionOfPart(part), "muted", true)};
        labels.text->setObjectName("checkupCard-" + qs(partNames.of(part)));
        labels.text->setAlignment(Qt::AlignTop);
        auto* card = new Card;
        card->setToolTip(plainTip(qs(methodOf(part))));
        makeColumn(card, {labels.title, {labels.text, 1}},
                   {.margins = {cardPadding, cardPadding, cardPadding, cardPadding}, .spacing = 3});
        const int place = grid->count();
        grid->addWidget(card, place / columns, place % columns);
        grid->setColumnStretch(place % columns, 1);
        parts_[part] = labels;
    }
    return grid;
}

void StartScreen::chooseSustain(double seconds) {
    if (sustain_->findData(seconds) < 0) {
        sustain_->insertItem(0, qs(formatDuration(seconds)), seconds);
    }
    sustain_->setCurrentIndex(sustain_->findData(seconds));
}

bool StartScreen::offersEfficiency() const {
    if (live_->whatIf.authenticated()) {
        return !surveyed_.obstacles.contains(Part::Efficiency);
    }
    const Knob* cap = findKnob(live_->whatIf.knobs(), "max-mhz");
    return live_->unlockingHelps() && cap != nullptr && cap->available();
}

bool StartScreen::unlocksFirst() const {
    return offersEfficiency() && efficiency_->isChecked() && !live_->whatIf.authenticated();
}

CheckupRequest StartScreen::request() const {
    CheckupRequest request;
    if (const double seconds = sustain_->currentData().toDouble(); seconds > 0) {
        request.sustainS = seconds;
    } else {
        request.parts.erase(Part::Sustained);
    }
    // Where it cannot run anyway, it stays in, so that the page says why.
    if (live_->whatIf.authenticated() && offersEfficiency() && !efficiency_->isChecked()) {
        request.parts.erase(Part::Efficiency);
    }
    return request;
}

void StartScreen::survey() {
    if (!isVisible() || live_->experiment.running()) {
        return;
    }
    surveying_.run([&session = live_->session] { return beginCheckup(session, {}); },
                   [this](const Checkup& surveyed) {
                       surveyed_ = surveyed;
                       surveyFailure_.clear();
                       display();
                   },
                   [this](const QString& cause) {
                       surveyFailure_ = sentence(cause.toStdString()) + '.';
                       display();
                   });
}

void StartScreen::display() {
    if (!isVisible()) {
        return;
    }
    const QString obstacle = job_->obstacle();
    showUnlessEmpty(*obstacle_, obstacle.isEmpty() ? surveyFailure_ : obstacle);
    start_->setEnabled(obstacle.isEmpty());
    stopLoads_->setVisible(!live_->loads.empty());
    const bool simulated = !live_->session.demo().empty();
    heat_->setVisible(request().parts.contains(Part::Sustained));
    heat_->setText(simulated ? tr("On a real machine, the last part makes it hot and its fans loud.") : heatWarning);
    heat_->setForegroundRole(simulated || !obstacle.isEmpty() ? QPalette::WindowText : QPalette::BrightText);
    QStringList remarks{simulated ? tr("This demo is checked on an idle twin, in simulated time.")
                                  : tr("Close other programs first, and leave the machine alone meanwhile.")};
    const Strings changes = mapped(changesThatDiffer(live_->whatIf.changes()), [this](const ChangeInForce& each) {
        return describeSetting(live_->whatIf.knobs(), each.change);
    });
    if (!changes.empty()) {
        remarks << tr("Your changes stay in force, and are checked too: %1.").arg(qs(printable(join(changes, "; "))));
    }
    showUnlessEmpty(*remarks_, remarks.join('\n'));
    efficiency_->setText(live_->whatIf.authenticated() ? tr("Measure the efficiency curve")
                                                       : tr("Add the efficiency curve, which asks for your password"));
    efficiency_->setVisible(offersEfficiency());
    if (surveyed_.machine) {
        displayPlan();
    }
}

void StartScreen::displayPlan() {
    Checkup planned = surveyed_;
    planned.request = request();
    if (unlocksFirst()) {
        planned.obstacles.erase(Part::Efficiency);
    }
    const QString duration =
        planned.demo.empty() ? tr("about %1").arg(qs(roughDuration(expectedSeconds(planned)))) : tr("a few seconds");
    start_->setText(tr("Start the check-up  ·  %1").arg(duration));
    for (const auto& [part, labels] : parts_) {
        const auto obstacle = planned.obstacles.find(part);
        const bool barred = obstacle != planned.obstacles.end();
        const bool asked = planned.request.parts.contains(part);
        const QString text = barred ? tr("Left out: %1.").arg(qs(printable(obstacle->second))) : questionOfPart(part);
        labels.text->setText(asked ? text : tr("Left out, as you chose."));
        labels.title->setForegroundRole(asked && !barred ? QPalette::WindowText : QPalette::PlaceholderText);
    }
}

void StartScreen::showEvent(QShowEvent* event) {
    QScrollArea::showEvent(event);
    if (live_ != nullptr) {
        survey();
        display();
    }
}

} // namespace turboscope
