#include "experiments/preset_cards.h"

#include "experiment/plan/plan_summary.h"
#include "experiment/run/what_if.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

namespace turboscope {
namespace {

/// The presets in the order of their cards. Those that need no privilege come first.
std::vector<Plan> presetsInOrder() {
    Strings names{"turbo-ladder", "scaling", "best-core", "affinity", "idle-depth", "turbo-or-latency", "wake-cost"};
    for (const std::string& name : presetNames()) {
        addOnce(names, name);
    }
    return mapped(names, [&](const std::string& name) { return findPreset(name).value_or(Plan()); });
}

QString describeNeeds(const PlanSummary& summary, bool authenticated, bool readOnly) {
    if (!summary.obstacle.empty()) {
        return PresetCards::tr("Not available here. %1.").arg(sentence(summary.obstacle));
    }
    if (summary.changedKnobs.empty()) {
        return PresetCards::tr("Changes no setting.");
    }
    const QString knobs = qs(join(summary.changedKnobs, ", "));
    if (readOnly) {
        return PresetCards::tr("Changes %1, but this window is read-only.").arg(knobs);
    }
    return authenticated ? PresetCards::tr("Changes %1 while it runs.").arg(knobs)
                         : PresetCards::tr("Asks you to unlock, to change %1 while it runs.").arg(knobs);
}

} // namespace

class PresetCard : public QWidget {
public:
    explicit PresetCard(Plan preset)
        : plan(std::move(preset)),
          open(makeButton(PresetCards::tr("Open"), ("preset-" + plan.name).c_str(),
                          PresetCards::tr("Show this experiment in the form, where you can change it."))),
          run(makeButton(PresetCards::tr("Run"), ("run-" + plan.name).c_str(), PresetCards::tr("Run it as it is."))),
          length_(makeLabel({}, "muted", true)), needs_(makeLabel({}, "muted", true)) {
        const QString title = qs(plan.title);
        setAccessibleName(title);
        open->setCheckable(true);
        open->setAccessibleName(PresetCards::tr("Open: %1").arg(title));
        run->setAccessibleName(PresetCards::tr("Run: %1").arg(title));
        length_->setObjectName("length-" + qs(plan.name));
        needs_->setObjectName("needs-" + qs(plan.name));
        auto* description = makeLabel(qs(plan.description), "", true);
        auto* buttons = makeRow(nullptr, {{length_, 1}, open, run});
        makeColumn(this, {makeLabel(title, "heading", true), description, spareRoom, needs_, buttons},
                   {.margins = {12, 9, 10, 9}, .spacing = 4});
    }

    void display(const PlanSummary& summary, bool authenticated, bool readOnly) {
        const bool possible = summary.obstacle.empty();
        const bool barred = readOnly && !summary.changedKnobs.empty();
        length_->setText(possible ? PresetCards::tr("About %1").arg(unbroken(qs(roughDuration(summary.seconds))))
                                  : QString());
        needs_->setText(describeNeeds(summary, authenticated, readOnly));
        needs_->setForegroundRole(possible && !barred ? QPalette::PlaceholderText : QPalette::BrightText);
        run->setEnabled(possible);
    }

    void setOpen(bool isOpen) {
        open->setChecked(isOpen);
        open->setText(isOpen ? PresetCards::tr("Opened") : PresetCards::tr("Open"));
        update();
    }

    const Plan plan;
    QPushButton* const open;
    QPushButton* const run;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(open->isChecked() ? QPen(theme().accent, 2) : QPen(theme().grid, 1));
        painter.setBrush(theme().surface);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 6, 6);
    }

private:
    QLabel* length_;
    QLabel* needs_;
};

PresetCards::PresetCards(const LiveMachine& live) : live_(live), grid_(new QGridLayout) {
    auto* content = new QWidget;
    auto* introduction =
        makeLabel(tr("An experiment runs the same work many times under different conditions, in random "
                     "order, and tells whether the difference is real."),
                  "muted", true);
    auto* layout = makeColumn(content, {introduction, grid_}, {.margins = {0, 0, 4, 4}});
    layout->addStretch(1); // Or the cards would share the spare height.
    grid_->setSpacing(6);
    for (const Plan& preset : presetsInOrder()) {
        auto* card = cards_.emplace_back(new PresetCard(preset));
        card->setParent(content);
        connect(card->open, &QPushButton::clicked, this, [this, card] { Q_EMIT opened(card->plan.name); });
        connect(card->run, &QPushButton::clicked, this, [this, card] { Q_EMIT runRequested(card->plan.name); });
    }
    arrange(1);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus); // It follows the focus of the buttons inside it.
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName(tr("Ready-made experiments"));
}

void PresetCards::refresh() {
    for (PresetCard* card : cards_) {
        PlanSummary summary = summarizePlan(card->plan, *live_.feed.timeline().machine, live_.whatIf.knobs());
        summary.obstacle = withTitles(live_.whatIf.knobs(), summary.obstacle);
        card->display(summary, live_.whatIf.authenticated(), live_.session.readOnly());
    }
}

void PresetCards::markOpen(const std::string& name) {
    for (PresetCard* card : cards_) {
        card->setOpen(card->plan.name == name);
    }
}

void PresetCards::arrange(int columns) {
    if (columns == columns_) {
        return;
    }
    columns_ = columns;
    for (int index = 0; index < static_cast<int>(cards_.size()); ++index) {
        grid_->removeWidget(cards_[index]);
        grid_->addWidget(cards_[index], index / columns, index % columns);
    }
    for (int column = 0; column < grid_->columnCount(); ++column) {
        grid_->setColumnStretch(column, column < columns ? 1 : 0);
    }
}

void PresetCards::resizeEvent(QResizeEvent* event) {
    const int fitting = width() / (18 * fontMetrics().height());
    arrange(fitting >= 6 ? 4 : std::clamp(fitting, 1, 2)); // Eight cards leave a hole in three columns.
    QScrollArea::resizeEvent(event);
}

} // namespace turboscope
