#include "experiments/result_view.h"

#include "experiment/results/settings_tried.h"
#include "experiments/layout_bar.h"
#include "files/input_files.h"
#include "report/comparison_chart.h"
#include "report/report.h"
#include "report/section_view.h"
#include "state/qt_text.h"
#include "style/dialogs.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QTimer>

namespace turboscope {

ResultView::ResultView()
    : placeholder_(makeLabel({}, "muted", true)), title_(makeLabel({}, "muted", true)),
      answer_(makeLabel({}, "heading", true)), content_(new QWidget), layoutBar_(new LayoutBar),
      try_(makeButton(tr("Try now"), "tryWinner", tr("Make these changes until you undo them or quit."))),
      keep_(makeButton(tr("Keep…"), "keepWinner", tr("Write a file that makes these changes at every boot."))),
      keepMenu_(new QMenu(keep_)), chartArea_(new QScrollArea), details_(new SectionView(tr("The result"))) {
    details_->setObjectName("resultDetails");
    placeholder_->setAlignment(Qt::AlignCenter);
    placeholder_->setMargin(40);
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    answer_->setObjectName("answer");
    answer_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    answer_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    connect(layoutBar_, &LayoutBar::chosen, this, &ResultView::rearrange);
    chartArea_->setWidgetResizable(true);
    chartArea_->setFrameShape(QFrame::NoFrame);
    chartArea_->setAccessibleName(tr("Chart of the result"));
    chartArea_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    details_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* exportButton = makeButton(tr("Export"), "exportResult",
                                    tr("Copy or save the figures. Report, above, makes a page with the chart."));
    auto* menu = new QMenu(exportButton);
    exportButton->setMenu(menu);
    menu->addAction(tr("Copy as &text"), this, [this] { exportAs(ComparisonFormat::Text, ""); });
    menu->addAction(tr("Copy as &Markdown"), this, [this] { exportAs(ComparisonFormat::Markdown, ""); });
    menu->addAction(tr("Copy as mini&stat"), this, [this] { exportAs(ComparisonFormat::Ministat, ""); });
    menu->addAction(tr("Save as &CSV…"), this, [this] { exportAs(ComparisonFormat::Csv, "csv"); });
    menu->addAction(tr("Save the &grid as CSV…"), this, [this] { exportAs(ComparisonFormat::GridCsv, "csv"); });
    menu->addAction(tr("Save as &JSON…"), this, [this] { exportAs(ComparisonFormat::JsonObject, "json"); });
    connect(try_, &QPushButton::clicked, this, [this] { Q_EMIT tryRequested(winningChanges()); });
    connect(keep_, &QPushButton::clicked, this, [this] { Q_EMIT keepRequested(toKeep_); });
    auto* controls = makeRow(nullptr, {layoutBar_, spareRoom, exportButton});
    auto* headline =
        makeRow(nullptr, {{makeColumn(nullptr, {answer_, title_}, {.spacing = 4}), 1}, try_, keep_}, {.spacing = 6});
    auto* top = makeColumn(nullptr, {controls, headline}, {.margins = {14, 6, 8, 0}, .spacing = 4});
    body_ = makeColumn(nullptr, {chartArea_, details_});
    makeColumn(content_, {top, {body_, 1}}, {.spacing = 0});
    makeColumn(this, {placeholder_, content_}, {.margins = {0, 0, 0, 8}});
    showText({});
}

void ResultView::showText(const QString& text) {
    shown_.reset();
    content_->hide();
    placeholder_->setText(text);
    placeholder_->show();
}

void ResultView::display(ComparedFiles files, const CompareOptions& options) {
    shown_ = compareAny(files, options);
    options_ = options;
    layoutBar_->offer(*shown_);
    for (const ComparedFile& file : files) {
        protectInput(file.path);
    }
    files_ = std::move(files);
    try_->setVisible(offersWinner_ && !winningChanges().empty());
    offerToKeep();
    placeholder_->hide();
    content_->show();
    render();
    Q_EMIT presented();
}

const Machine* ResultView::soleMachine() const {
    if (idleOutcome() != nullptr) {
        return idleOutcome()->search.machine.get();
    }
    return soleResult() != nullptr ? soleResult()->machine.get() : nullptr;
}

std::vector<Change> ResultView::winningChanges() const {
    if (idleOutcome() != nullptr) {
        return idleOutcome()->winningChanges();
    }
    return tuning() != nullptr ? tuning()->winningChanges() : std::vector<Change>();
}

void ResultView::offerToKeep() {
    std::vector<SettingsTried> tried;
    if (!winningChanges().empty()) {
        tried = {{"", winningChanges()}};
    } else if (tuning() == nullptr && soleResult() != nullptr && !showsIncomplete()) {
        tried = settingsTriedBy(soleResult()->plan);
    }
    keepMenu_->clear();
    for (const SettingsTried& each : tried) {
        keepMenu_->addAction(qs(printable(each.name)).replace('&', "&&"), this,
                             [this, changes = each.changes] { Q_EMIT keepRequested(changes); });
    }
    toKeep_ = tried.size() == 1 ? tried.front().changes : std::vector<Change>();
    keep_->setMenu(tried.size() > 1 ? keepMenu_ : nullptr);
    keep_->setVisible(offersWinner_ && !tried.empty());
}

void ResultView::rearrange(const CompareOptions& options) {
    try {
        display(files_, CompareOptions(options));
    } catch (const Error& failure) {
        Q_EMIT message(sentence(failure.what()));
    }
}

void ResultView::offerWinner(bool toTry) {
    offersWinner_ = true;
    try_->setEnabled(toTry);
}

bool ResultView::showsIncomplete() const {
    return (comparison() != nullptr && comparison()->provisional) ||
           (tuning() != nullptr && !tuning()->result.complete()) ||
           (idleOutcome() != nullptr && !idleOutcome()->complete());
}

ReportMaker ResultView::reportMaker() const {
    if (!shown_) {
        return {};
    }
    return [files = files_, options = options_](const ReportText& text) {
        CompareOptions chosen = options;
        chosen.hideCommands = text.hideTasks;
        return std::make_unique<Report>(compareAny(files, chosen), text);
    };
}

void ResultView::hideCommands() {
    if (shown_) {
        CompareOptions hiding = options_;
        hiding.hideCommands = true;
        display(files_, hiding);
    }
}

void ResultView::render() {
    if (!shown_) {
        return;
    }
    Document document = comparisonDocument(*shown_, {.forPage = true, .hideCommands = options_.hideCommands});
    Sections& sections = document.sections;
    title_->setText(qs(printable(document.title)) + (showsIncomplete() ? " · " + tr("incomplete") : ""));
    answer_->setText(qs(printable(sections.front().lead)));
    sections.front().lead.clear();
    if (tuning() == nullptr && idleOutcome() == nullptr) {
        std::swap(sections[0], sections[1]); // The table matters more than the rest of the answer.
    }
    details_->display(sections);

    PanelChart* chart = showOnChart(*shown_, chartArea_->widget());
    chartArea_->setVisible(chart != nullptr);
    if (chart == nullptr) {
        return;
    }
    chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    chart->setMinimumHeight(chart->leastHeight());
    chartArea_->setWidget(chart);
    // Recordings have a tall chart and a tall, narrow table.
    const bool sideBySide = std::holds_alternative<RecordingComparison>(*shown_);
    const int chartHeight = std::clamp(std::max(chart->wantedHeight(), 3 * chart->leastHeight() / 2), 1, 560);
    body_->setDirection(sideBySide ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    body_->setStretchFactor(chartArea_, sideBySide ? 330 : chartHeight);
    body_->setStretchFactor(details_, 280);
}

void ResultView::exportAs(ComparisonFormat format, const QString& ending) {
    try {
        const std::string text = formatComparison(*shown_, format);
        if (ending.isEmpty()) {
            QApplication::clipboard()->setText(qs(text));
            Q_EMIT message(tr("Copied."));
        } else if (const std::string path = askWhereToSave(this, tr("Export the result"), "result", {ending});
                   !path.empty()) {
            replaceFile(path, text);
        }
    } catch (const Error& failure) {
        Q_EMIT message(sentence(failure.what()));
    }
}

bool ResultView::event(QEvent* event) {
    if (event->type() == QEvent::Show || event->type() == QEvent::PaletteChange) {
        QTimer::singleShot(0, this, &ResultView::render);
    }
    return QWidget::event(event);
}

} // namespace turboscope
