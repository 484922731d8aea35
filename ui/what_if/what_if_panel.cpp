#include "what_if/what_if_panel.h"

#include "experiment/run/change_effect.h"
#include "experiment/run/what_if.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"
#include "what_if/keep_dialog.h"
#include "what_if/knob_controls.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QStyle>

namespace turboscope {
namespace {

/// Takes whatever room it is given, so that its content never makes the window larger.
QScrollArea* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setBackgroundRole(QPalette::Base);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    return area;
}

} // namespace

/// Figures before and after a change, side by side. It hides itself while it has none.
class EffectTable : public QWidget {
public:
    EffectTable();
    void display(const std::vector<BeforeAndAfter>& rows);

private:
    void setRow(int row, const BeforeAndAfter& cells, bool shown);

    QGridLayout* grid_;
};

EffectTable::EffectTable() : grid_(new QGridLayout) {
    setAccessibleName(tr("Before and after the last change"));
    setFont(scaledFont(0.9));
    grid_->setObjectName("effect");
    grid_->setHorizontalSpacing(8);
    grid_->setVerticalSpacing(1);
    grid_->setColumnStretch(0, 1);
    makeColumn(this, {grid_, makeLabel("A rough look. Benchmark it to be sure.", "muted", true)}, {.spacing = 2});
    setRow(0, {"Last change", "before", "after", ""}, true);
}

void EffectTable::setRow(int row, const BeforeAndAfter& cells, bool shown) {
    int column = 0;
    for (const std::string& text : {cells.name, cells.before, cells.after, cells.change}) {
        if (grid_->itemAtPosition(row, column) == nullptr) {
            QLabel* label = makeLabel({}, row == 0 ? "muted" : "", column == 0);
            label->setAlignment(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
            grid_->addWidget(label, row, column);
        }
        auto* label = qobject_cast<QLabel*>(grid_->itemAtPosition(row, column++)->widget());
        label->setText(qs(text));
        label->setVisible(shown);
    }
}

void EffectTable::display(const std::vector<BeforeAndAfter>& rows) {
    for (std::size_t i = 0; i < std::max<std::size_t>(rows.size(), grid_->rowCount() - 1); ++i) {
        setRow(static_cast<int>(i) + 1, i < rows.size() ? rows[i] : BeforeAndAfter(), i < rows.size());
    }
    setVisible(!rows.empty());
}

WhatIfPanel::WhatIfPanel(LiveMachine& live, ViewState& view)
    : live_(live), view_(view),
      authenticate_(makeButton(tr("Allow changes (needs root)"), "authenticate",
                               tr("Start the helper as root, to change settings and read exact "
                                  "clocks and watts. It puts everything back when you quit."))),
      notice_(makeLabel({}, "warning", true)), controls_(new KnobControls(authenticate_)),
      selectedOnly_(new QCheckBox(tr("Only the selected CPUs"))), obstacles_(makeLabel({}, "muted", true)),
      changesBox_(new QWidget), changeRows_(makeColumn(nullptr, {}, {.spacing = 3})),
      undoAll_(makeButton(tr("Undo all"), "revertAll", tr("Put every setting back as it was found."))),
      effect_(new EffectTable), actions_(new QWidget) {
    nameWidget(*this, "whatIf", tr("What if"));
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setMinimumWidth(std::max(250, 17 * fontMetrics().height()));
    obstacles_->setTextFormat(Qt::RichText);
    obstacles_->setFont(scaledFont(0.9));
    obstacles_->setMinimumWidth(1); // A long word must not widen the panel.
    notice_->setObjectName("whatIfNotice");
    notice_->setMinimumWidth(1);
    selectedOnly_->setObjectName("selectedOnly");
    selectedOnly_->setToolTip(plainTip(tr("Applies to the settings that can differ between CPUs.")));

    auto* content = new QWidget;
    makeColumn(content,
               {makeLabel(tr("What if"), "heading"), authenticate_, controls_, selectedOnly_, obstacles_, spareRoom},
               {.margins = {8, 6, 6, 6}});
    auto* whole = makeColumn(this, {{scrolling(content), 1}}, {.spacing = 0});
    foot_ = scrolling(makeFoot());
    whole->addWidget(foot_, 1000); // It gets all that fitFoot() allows it.

    WhatIf& whatIf = live.whatIf;
    connect(authenticate_, &QPushButton::clicked, &whatIf, &WhatIf::authenticate);
    connect(undoAll_, &QPushButton::clicked, &whatIf, &WhatIf::revertAll);
    connect(controls_, &KnobControls::edited, this, [this, &whatIf](const Knob& knob, const std::string& value) {
        const CpuSet online = live_.feed.timeline().machine->online();
        whatIf.set(
            {knob.name, value,
             knob.perCpu && selectedOnly_->isChecked() ? intersection(online, view_.picked()) : CpuScope::all()});
    });
    connect(&whatIf, &WhatIf::changed, this, &WhatIfPanel::display);
    display();
    displayEffect();
}

/// What stays in view while the controls scroll.
QWidget* WhatIfPanel::makeFoot() {
    auto* heading = makeRow(nullptr, {{makeLabel(tr("Changes in force"), "heading"), 1}, undoAll_});
    makeColumn(changesBox_, {heading, changeRows_}, {.spacing = 3});
    auto* measure = makeButton(tr("Benchmark this change"), "measureChange",
                               tr("Open an experiment that tests the last change against what it replaced."));
    auto* keep = makeButton(tr("Keep…"), "keepChanges", tr("Write a file that makes these changes at every boot."));
    connect(measure, &QPushButton::clicked, this, &WhatIfPanel::measureLastChange);
    connect(keep, &QPushButton::clicked, this, &WhatIfPanel::keepChanges);
    makeColumn(actions_, {measure, keep}, {.spacing = 3});
    auto* rule = new QFrame;
    rule->setFrameShape(QFrame::HLine);
    rule->setForegroundRole(QPalette::Mid);
    auto* foot = new QWidget;
    makeColumn(foot, {rule, notice_, changesBox_, effect_, actions_, spareRoom},
               {.margins = {8, 0, 6, 6}, .spacing = 5});
    return foot;
}

/// The foot is as tall as its content, but leaves room for a few controls.
void WhatIfPanel::fitFoot() {
    foot_->setVisible(!notice_->isHidden() || !changesBox_->isHidden() || !effect_->isHidden());
    QLayout* layout = foot_->widget()->layout();
    layout->activate();
    // As if the scroll bar were there, or once shown it would wrap the text further and never go.
    const int narrowed = width() - style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    const int wanted = std::max(layout->totalHeightForWidth(narrowed), layout->totalMinimumSize().height());
    foot_->setMaximumHeight(std::min(wanted, std::max(height() - 7 * fontMetrics().height(), height() / 2)));
}

void WhatIfPanel::resizeEvent(QResizeEvent* /*event*/) {
    fitFoot();
}

void WhatIfPanel::display() {
    const WhatIf& whatIf = live_.whatIf;
    authenticate_->setVisible(!whatIf.authenticated());
    authenticate_->setEnabled(!whatIf.working());
    notice_->setText(whatIf.notice());
    notice_->setVisible(!whatIf.notice().isEmpty());
    if (!whatIf.working()) {
        controls_->display(whatIf.knobs());
    }
    const auto& knobs = whatIf.knobs();
    selectedOnly_->setVisible(
        std::ranges::any_of(knobs, [](const Knob& knob) { return knob.perCpu && knob.available(); }));
    obstacles_->setText(KnobControls::obstacles(knobs));
    listChanges();
    fitFoot();
}

void WhatIfPanel::listChanges() {
    const std::vector<ChangeInForce> changes = changesThatDiffer(live_.whatIf.changes());
    QStringList lines;
    for (const ChangeInForce& change : changes) {
        lines << qs(describeChangeInForce(live_.whatIf.knobs(), change));
    }
    changesBox_->setVisible(!changes.empty());
    actions_->setVisible(!changes.empty());
    if (lines == listed_) {
        return;
    }
    listed_ = lines;
    while (const QLayoutItem* item = changeRows_->itemAt(0)) {
        item->widget()->hide(); // While it has its place, from which the focus moves on.
        item->widget()->deleteLater();
        delete changeRows_->takeAt(0);
    }
    QWidget* previous = undoAll_;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const std::string knob = changes[i].change.knob;
        const QString& line = lines[static_cast<qsizetype>(i)];
        auto* undo = makeButton(tr("Undo"), ("revert-" + knob).c_str(), tr("Put it back as it was found."));
        undo->setAccessibleName(tr("Undo %1").arg(line));
        connect(undo, &QPushButton::clicked, this, [this, knob] { live_.whatIf.revert(knob); });
        auto* row = new QWidget;
        makeRow(row, {{makeLabel(line, changes[i].overwritten.empty() ? "" : "warning", true), 1}, undo});
        changeRows_->addWidget(row);
        row->show(); // At once, so that fitFoot() counts it.
        setTabOrder(std::exchange(previous, undo), undo);
    }
}

void WhatIfPanel::displayEffect() {
    const Timeline& timeline = live_.feed.timeline();
    const double lastEventS = timeline.events.empty() ? missing : timeline.events.back().timeS;
    if (lastEventS == settledAtEventS_) {
        return;
    }
    const auto spans = spansAroundLastChange(timeline);
    const auto workloadFigures = [this](TimeSpan span) { return live_.loads.figuresIn(span); };
    view_.setCompared(spans);
    if (spans) {
        effect_->display(effectBetween(timeline, *spans, workloadFigures));
        settledAtEventS_ = spans->second.toS + 1 < timeline.history.extent().toS ? lastEventS : missing;
    } else {
        effect_->display({});
    }
    fitFoot();
}

void WhatIfPanel::keepChanges() {
    const std::vector<Change> changes = mapped(changesThatDiffer(live_.whatIf.changes()), &ChangeInForce::change);
    (new KeepDialog(live_, changes, this))->show();
}

void WhatIfPanel::measureLastChange() {
    const std::vector<ChangeInForce> changes = changesThatDiffer(live_.whatIf.changes());
    if (const ChangeInForce* last = lastMade(changes, live_.whatIf.knobsAsMade())) {
        Q_EMIT measureRequested(
            planForChange(*last, *live_.feed.timeline().machine, view_.picked(), live_.loads.specs()));
    }
}

} // namespace turboscope
