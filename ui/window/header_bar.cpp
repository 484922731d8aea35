#include "window/header_bar.h"

#include "machine/summary.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QComboBox>
#include <QPushButton>

namespace turboscope {
namespace {

QPushButton* buttonFor(QAction& action, const char* name) {
    const QString keys = action.shortcut().toString(QKeySequence::NativeText);
    auto* button = makeButton(action.iconText(), name, QString("%1 (%2)").arg(action.statusTip(), keys));
    button->setCheckable(action.isCheckable());
    QObject::connect(button, &QPushButton::clicked, &action, &QAction::trigger);
    QObject::connect(&action, &QAction::toggled, button, &QPushButton::setChecked);
    // A toggle that was turned down, such as a cancelled recording, must show so.
    QObject::connect(button, &QPushButton::clicked, button,
                     [button, &action] { button->setChecked(action.isChecked()); });
    return button;
}

QComboBox* makeIntervalBox(LiveFeed& feed, Preferences preferences) {
    auto* box = new QComboBox;
    nameWidget(*box, "interval", "Interval");
    box->setToolTip("Time between samples");
    for (const double seconds : std::set<double>{0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, feed.intervalS()}) {
        box->addItem(QString::number(seconds) + " s", seconds);
    }
    box->setCurrentIndex(box->findData(feed.intervalS()));
    QObject::connect(box, &QComboBox::currentIndexChanged, &feed, [box, &feed, preferences] {
        feed.setInterval(box->currentData().toDouble());
        preferences.set("interval", box->currentData());
    });
    return box;
}

QString joinGiven(QStringList parts, const char* separator) {
    parts.removeAll("");
    return parts.join(separator);
}

} // namespace

HeaderBar::HeaderBar(const Subject& subject, const MainActions& actions, Preferences preferences)
    : subject_(subject), title_(new FittingLabel("title")), summary_(new FittingLabel("muted")),
      source_(new FittingLabel("badge")) {
    title_->setObjectName("title");
    summary_->setIndent(6);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    source_->setObjectName("source");
    auto* row = makeRow(this, {title_, {summary_, 1}, source_}, {.margins = {10, 4, 10, 0}});
    if (subject.kind() == Subject::Kind::LiveMachine) {
        row->addWidget(makeIntervalBox(subject.live()->feed, preferences));
    }
    if (subject.feed().isLive()) {
        row->addWidget(buttonFor(*actions.pause, "pause"));
    }
    if (actions.record->isEnabled()) {
        row->addWidget(buttonFor(*actions.record, "record"));
    }
    row->addWidget(buttonFor(*actions.report, "report"));
}

void HeaderBar::displayTitle() {
    constexpr const char* dot = "  ·  ";
    const QStringList& names = subject_.names();
    if (subject_.kind() == Subject::Kind::Comparison) {
        title_->setTexts({"Comparison"});
        summary_->setTexts({names.join(dot), tr("%1 files").arg(names.size()), ""});
        source_->hide();
        window()->setWindowTitle(names.join(", ") + " - Turboscope");
        return;
    }
    const Machine& machine = *subject_.feed().timeline().machine;
    const bool remote = subject_.kind() == Subject::Kind::Remote;
    const bool awaited = remote && machine.cpus.empty();
    const QString model = awaited ? "" : qs(machineTitle(machine));
    // Another machine is named first, so that it never passes for this one.
    title_->setTexts({joinGiven({remote ? names.value(0) : "", model}, ": ")});
    QStringList parts{awaited ? "" : qs(topologySummary(machine)), qs(clockSummary(machine)),
                      remote ? "" : names.value(0)};
    parts.removeAll("");
    summary_->setTexts({parts.join(dot), parts.mid(0, 2).join(dot), parts.value(0), ""});
    window()->setWindowTitle(joinGiven({names.value(0), model, "Turboscope"}, " - "));
}

/// From the longest to the shortest.
QStringList HeaderBar::sourceTexts(ClockSource source) const {
    const Machine& machine = *subject_.feed().timeline().machine;
    if (machine.simulated()) {
        return {"Demo, not this machine", "Demo"};
    }
    if (machine.origin == Origin::Capture) {
        return {"A capture"};
    }
    if (source == ClockSource::None) {
        return {"No clock"};
    }
    if (coversInterval(source)) {
        return {"Clock: exact means", "Exact"};
    }
    const bool authenticationHelps =
        subject_.kind() == Subject::Kind::LiveMachine && !machine.privileged && machine.identity.has("aperfmperf");
    const QString spot = "Clock: spot readings";
    return {authenticationHelps ? spot + ". Authenticate for exact means" : spot, spot, "Spot"};
}

void HeaderBar::displaySource() {
    const Timeline& timeline = subject_.feed().timeline();
    const SamplePtr latest = timeline.history.latest();
    if (latest && latest->gap) {
        return;
    }
    const ClockSource source = latest ? meanOverAll(*latest).source : ClockSource::None;
    source_->setTexts(sourceTexts(source));
    source_->setToolTip(plainTip(tr("Clocks come from %1.").arg(qs(describeSource(source)))));
    source_->setVisible(latest || timeline.machine->origin == Origin::Capture || timeline.machine->simulated());
}

} // namespace turboscope
