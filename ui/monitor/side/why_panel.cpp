#include "monitor/side/why_panel.h"

#include "explain/explanation_document.h"
#include "explain/sleep/sleep_depth.h"
#include "explain/span_figures.h"
#include "explain/verdict.h"
#include "monitor/monitor_model.h"
#include "monitor/side/gap_bar.h"
#include "report/section_view.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/widgets.h"

#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpressionValidator>
#include <QScrollArea>
#include <QToolButton>

namespace turboscope {
namespace {

QLabel* makeSectionLabel(const QString& objectName) {
    QLabel* label = makeLabel({}, "", true);
    label->setObjectName(objectName);
    label->setTextFormat(Qt::RichText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setFocusPolicy(Qt::NoFocus);
    label->setMinimumWidth(1); // A long path must not widen the panel.
    return label;
}

void showSections(QLabel& label, const Sections& sections) {
    QString html;
    for (const Section& section : sections) {
        html += qs(toHtml(section));
    }
    static const QRegularExpression spaceBeforeUnit("(?<=[0-9]) (?=[GM]Hz|W\\b|°C)");
    html = "<style>" + documentStyleSheet() +
           "h2 { font-size: medium; margin: 10px 0 0 0; } p, .point { margin-top: 3px; }</style>" +
           html.replace(spaceBeforeUnit, QString(QChar::Nbsp));
    label.setText(html);
}

Section timeAtStepsSection(const ViewContext& context) {
    const Timeline& timeline = context.feed.timeline();
    Section section;
    for (const StepShare& share :
         timeAtSteps(*timeline.machine, timeline.history.within(context.view.markedOrVisible()), context.view.cpus())) {
        if (share.pct >= 0.5) {
            section.facts.emplace_back(share.name, formatFixed(share.pct, 0) + '%');
        }
    }
    return section;
}

} // namespace

/// A title that opens and closes the text under it.
class WhyPanel::Fold : public QWidget {
public:
    Fold(QString title, const QString& name, WhyPanel& panel)
        : title_(std::move(title)), button_(new QToolButton), text_(makeSectionLabel(name + "Text")) {
        button_->setObjectName(name);
        button_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button_->setArrowType(Qt::RightArrow);
        button_->setIconSize({10, 10});
        button_->setAutoRaise(true);
        button_->setText(title_);
        makeColumn(this, {button_, text_}, {.spacing = 0});
        text_->hide();
        connect(button_, &QToolButton::clicked, &panel, [this, &panel] {
            text_->setVisible(!isOpen());
            button_->setArrowType(isOpen() ? Qt::DownArrow : Qt::RightArrow);
            panel.display();
        });
    }

    [[nodiscard]] bool isOpen() const { return !text_->isHidden(); }
    void showText(Section section) {
        if (isOpen()) {
            section.heading.clear();
            showSections(*text_, {section});
        }
    }
    /// It hides while the list is empty.
    void showList(const Section& section, std::size_t count) {
        button_->setText(QString("%1 (%2)").arg(title_).arg(count));
        setVisible(!section.empty());
        showText(section);
    }

private:
    QString title_;
    QToolButton* button_;
    QLabel* text_;
};

WhyPanel::WhyPanel(const ViewContext& context)
    : context_(context), title_(makeLabel({}, "heading")), bar_(new GapBar), found_(makeSectionLabel("found")),
      search_(makeButton(tr("Search for a cure"), "whySearch",
                         tr("Open the search for the fewest changes that let the package sleep."))),
      notChecked_(new Fold(tr("Not checked"), "notChecked", *this)),
      ruledOut_(new Fold(tr("Ruled out"), "ruledOut", *this)),
      episodes_(new Fold(tr("Episodes in view"), "episodes", *this)),
      steps_(new Fold(tr("Busy time at each turbo step"), "steps", *this)), rated_(new QLineEdit) {
    title_->setObjectName("whyTitle");
    title_->setText(tr("Why?"));
    auto* close = makeButton(tr("Close"), "closeWhy", tr("Back to the chip map."));
    connect(close, &QPushButton::clicked, this, &WhyPanel::closeRequested);
    connect(search_, &QPushButton::clicked, this, &WhyPanel::idleSearchRequested);
    search_->hide();
    auto* content = new QWidget;
    makeColumn(content, {bar_, found_, notChecked_, ruledOut_, episodes_, steps_, spareRoom, makeRatedClockRow()},
               {.margins = {cardPadding, 0, cardPadding - 3, 4}, .spacing = 3});
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setBackgroundRole(QPalette::Base);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* head = makeRow(nullptr, {{title_, 1}, search_, close}, {.margins = {cardPadding, 0, 6, 0}, .spacing = 6});
    makeColumn(this, {head, {area, 1}}, {.margins = {0, 6, 0, cardGap}, .spacing = 4});
}

QLayout* WhyPanel::makeRatedClockRow() {
    rated_->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,5}"), rated_));
    rated_->setPlaceholderText(tr("not given"));
    rated_->setToolTip(plainTip(
        tr("The turbo or boost clock on the CPU's box. It replaces the one in use, and is saved for this CPU.")));
    rated_->setFixedWidth(fontMetrics().horizontalAdvance(rated_->placeholderText()) + 24);
    connect(rated_, &QLineEdit::editingFinished, this, [this] {
        if (rated_->isModified()) {
            rated_->setModified(false);
            Q_EMIT ratedClockEntered(parseNumber(rated_->text().toStdString()));
        }
    });
    auto* label = makeLabel(tr("Rated clock, MHz"), "muted");
    label->setBuddy(rated_);
    nameWidget(*rated_, "ratedClock", label->text());
    return makeRow(nullptr, {{label, 1}, rated_});
}

void WhyPanel::display() {
    if (context_.model->explanation().findings.empty()) {
        return;
    }
    const MonitorModel& model = *context_.model;
    // A chosen program is explained even where nothing is wrong with it, unless the verdict is on a fault of the
    // machine.
    const ProgramExplanation* program = model.leadingProgram();
    if (program == nullptr && model.chosenProgram() && !blamesMachine(model.verdict())) {
        program = model.judgedProgram();
    }
    const Explanation explanation = program != nullptr ? program->explanation : model.fullExplanation();
    const Verdict verdict =
        program != nullptr ? program->verdict : verdictOf(*context_.feed.timeline().machine, model.explanation());
    title_->setText(program != nullptr ? tr("Why? For %1").arg(qs(program->use.label())) : tr("Why?"));
    const ExplanationParts parts = explanationParts(explanation);
    bar_->display(explanation);
    Sections found = parts.found;
    if (found.size() > explanation.findings.size() && found.back().heading.empty()) { // It is only background.
        found.back() = {.smallPrint = join(mapped(found.back().paragraphs, &Prose::text), " ")};
    }
    const auto leading = found.begin() + (&leadingFinding(explanation, verdict) - explanation.findings.data());
    std::rotate(found.begin(), leading, leading + 1);
    if (program != nullptr && verdict.text() != model.verdict().text()) {
        found.insert(found.begin(), {.lead = verdict.text()});
    }
    showSections(*found_, found);
    search_->setVisible(context_.live != nullptr && context_.live->canTryDevices() && explanation.sleep &&
                        (verdict.restless || !explanation.sleep->suspects.empty()));
    notChecked_->showList(parts.notChecked, explanation.subjects(CheckState::NotChecked).size());
    ruledOut_->showList(parts.ruledOut, explanation.subjects(CheckState::RuledOut).size());
    episodes_->showList(parts.episodes, explanation.episodes.size());
    steps_->setVisible(!context_.model->picture().columns.empty());
    steps_->showText(steps_->isOpen() ? timeAtStepsSection(context_) : Section());
    if (!rated_->isModified()) {
        rated_->setText(qs(formatFixed(context_.model->ratedMhz(), 0, "")));
    }
}

} // namespace turboscope
