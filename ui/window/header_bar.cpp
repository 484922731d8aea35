#include "window/header_bar.h"

#include "machine/core_names.h"
#include "machine/summary.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QComboBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QShortcut>
#include <QTabBar>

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

/// "8 P + 8 E cores", or "2 cores, 4 threads".
QString coreCounts(const Machine& machine) {
    const std::vector<NamedCore> cores = namedCores(machine);
    QStringList counts;
    for (std::size_t kind = 0; kind < machine.kinds.size(); ++kind) {
        if (const auto count = std::ranges::count(cores, kind, &NamedCore::kind); count > 0) {
            counts << QString("%1 %2").arg(count).arg(qs(corePrefix(machine, kind)));
        }
    }
    return counts.size() > 1 && machine.allCpusListed ? counts.join(" + ") + " cores" : qs(topologySummary(machine));
}

QString joinGiven(QStringList parts, const char* separator) {
    parts.removeAll("");
    return parts.join(separator);
}

} // namespace

HeaderBar::HeaderBar(const Subject& subject, MainMenu& menu, Preferences preferences)
    : subject_(subject), title_(new FittingLabel("title")), summary_(new FittingLabel("muted")), tabs_(new QTabBar),
      source_(new FittingLabel("muted")),
      unlock_(makeButton(tr("Unlock"), "unlock",
                         tr("Asks for your password, and then shows watts, exact clocks and, on Intel, the package's "
                            "sleep. Nothing is changed."))) {
    const MainActions& actions = menu.mainActions();
    title_->setObjectName("title");
    summary_->setIndent(4);
    nameWidget(*tabs_, "tabs", tr("Tabs"));
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    tabs_->setDrawBase(false);
    tabs_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    for (const std::string_view name : tabNames.names) {
        tabs_->addTab(name == tabNames.of(Tab::Checkup) ? tr("Check-up") : sentence(name));
    }
    source_->setObjectName("source");
    source_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    source_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    source_->setContentsMargins(0, 0, 6, 0);
    auto* row =
        makeRow(this, {title_, summary_, tabs_, {source_, 1}, unlock_}, {.margins = {14, 7, 12, 5}, .spacing = 5});
    row->insertSpacing(2, 14);
    unlock_->hide();
    connect(unlock_, &QPushButton::clicked, this, [this] { subject_.live()->whatIf.authenticate(); });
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
    auto* menuButton = makeButton(tr("Menu"), "menu", tr("Every command, with its key (F10)."));
    menuButton->setMenu(&menu);
    new QShortcut(Qt::Key_F10, menuButton, menuButton, &QPushButton::showMenu);
    row->addWidget(menuButton);
}

/// It gets what the title, the tabs, the buttons and a short word on the source leave.
void HeaderBar::fitSummary() {
    const int others = layout()->sizeHint().width() - summary_->sizeHint().width() +
                       fontMetrics().horizontalAdvance("Demo, not this machine");
    const auto fitting = std::ranges::find_if(
        summaries_, [&](const QString& text) { return others + fontMetrics().horizontalAdvance(text) + 16 < width(); });
    summary_->setTexts({fitting != summaries_.end() ? *fitting : QString()});
}

void HeaderBar::displayTitle() {
    constexpr const char* dot = "  ·  ";
    const QStringList& names = subject_.names();
    if (subject_.kind() == Subject::Kind::Comparison) {
        const bool oneCheckup = subject_.resultsTab() == Tab::Checkup && names.size() == 1;
        title_->setTexts({oneCheckup ? "Check-up" : "Comparison"});
        summaries_ = {names.join(dot), tr("%1 files").arg(names.size())};
        fitSummary();
        window()->setWindowTitle(names.join(", ") + " - Turboscope");
        return;
    }
    const Machine& machine = *subject_.feed().timeline().machine;
    const bool remote = subject_.kind() == Subject::Kind::Remote;
    const bool awaited = remote && machine.cpus.empty();
    const QString model = awaited ? "" : qs(machineTitle(machine)).remove(QRegularExpression("^[0-9]+th Gen "));
    // Another machine is named first, so that it never passes for this one.
    const QString host = remote ? names.value(0) : "";
    title_->setTexts(
        {joinGiven({host, model}, ": "), joinGiven({host, awaited ? "" : qs(briefMachineName(machine))}, ": ")});
    const QString cores = awaited ? "" : coreCounts(machine);
    summaries_ = {joinGiven({cores, remote ? "" : names.value(0)}, dot), cores};
    fitSummary();
    window()->setWindowTitle(joinGiven({names.value(0), model, "Turboscope"}, " - "));
}

/// From the longest to the shortest.
QStringList HeaderBar::sourceTexts(ClockSource source) const {
    const Machine& machine = *subject_.feed().timeline().machine;
    if (machine.simulated()) {
        return {"Demo, not this machine", "Demo", ""};
    }
    if (machine.origin == Origin::Capture) {
        return {"A capture", ""};
    }
    if (source == ClockSource::None) {
        return {"No clock is known", ""};
    }
    return coversInterval(source) ? QStringList{"Clocks from exact counters", "Exact counters", ""}
                                  : QStringList{"Clocks are spot readings", "Spot readings", ""};
}

void HeaderBar::displaySource() {
    const Timeline& timeline = subject_.feed().timeline();
    const SamplePtr latest = timeline.history.latest();
    if (latest && latest->gap) {
        return;
    }
    const ClockSource source = latest ? meanOverAll(*latest).source : ClockSource::None;
    const bool told = latest || timeline.machine->origin == Origin::Capture || timeline.machine->simulated();
    source_->setTexts(told ? sourceTexts(source) : QStringList(""));
    source_->setToolTip(plainTip(tr("Clocks come from %1.").arg(qs(describeSource(source)))));
    unlock_->setVisible(subject_.live() != nullptr && subject_.live()->unlockingHelps());
}

} // namespace turboscope
