#include "monitor/views/figure_table.h"

#include "base/quantities.h"
#include "monitor/monitor_model.h"
#include "monitor/views/flat_header.h"
#include "picture/package_ribbon.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTableView>

#include <numeric>

namespace turboscope {
namespace {

QTableView* makeFigureView(QAbstractItemModel* model, const char* name, const QString& accessibleName) {
    auto* view = new QTableView;
    nameWidget(*view, name, accessibleName);
    view->setHorizontalHeader(new FlatHeader(Qt::Horizontal));
    view->setVerticalHeader(new FlatHeader(Qt::Vertical));
    view->setModel(model);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setTabKeyNavigation(false);
    view->setTextElideMode(Qt::ElideNone);
    view->setWordWrap(false);
    view->setShowGrid(false);
    view->setFrameShape(QFrame::NoFrame);
    view->setAlternatingRowColors(true);
    view->setCornerButtonEnabled(false);
    view->findChild<QAbstractButton*>()->setMaximumSize(0, 0); // The corner would be drawn as a raised button.
    view->setAutoFillBackground(true);
    view->setBackgroundRole(QPalette::Base);
    view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    for (QHeaderView* header : {view->horizontalHeader(), view->verticalHeader()}) {
        // Sizing a section by its contents would format every cell.
        header->setSectionResizeMode(QHeaderView::Fixed);
        header->setHighlightSections(false);
        header->setMinimumSectionSize(1);
    }
    view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 5);
    return view;
}

/// Columns only grow, so that the table keeps still.
void widenColumn(const QTableView& view, std::vector<int>& needed, int column, const QFontMetrics& metrics,
                 const QString& text) {
    constexpr int padding = 14;
    needed.resize(view.model()->columnCount());
    needed[column] = std::max(
        {needed[column], view.horizontalHeader()->sectionSizeHint(column), metrics.horizontalAdvance(text) + padding});
}

/// All that is not columns, with room for a scroll bar.
int widthAroundColumns(const QTableView& view) {
    const QHeaderView& names = *view.verticalHeader();
    return (names.isHidden() ? 0 : names.sizeHint().width()) + 2 * view.frameWidth() +
           view.verticalScrollBar()->sizeHint().width();
}

int wholeWidth(const QTableView& view, const std::vector<int>& needed) {
    return std::accumulate(needed.begin(), needed.end(), widthAroundColumns(view));
}

/// Shares the spare width among the columns.
void spreadColumns(QTableView& view, const std::vector<int>& needed, int width) {
    const int count = static_cast<int>(needed.size());
    for (int column = 0; column < count; ++column) {
        view.setColumnWidth(column, needed[column] + std::max(width - wholeWidth(view, needed), 0) / count);
    }
}

} // namespace

FigureTable::FigureTable(const ViewContext& context)
    : feed_(context.feed), view_(context.view), model_(*context.model) {
    setAccessibleName(tr("Table"));
    running_.update(feed_.timeline());
    connect(&feed_, &Feed::changed, this, [this] { running_.update(feed_.timeline()); });
}

void FigureTable::setVisible(bool visible) {
    if (visible && layout() == nullptr) {
        build();
    }
    QWidget::setVisible(visible);
}

void FigureTable::build() {
    cpuModel_ = new CpuTableModel;
    detailModel_ = new DetailTableModel;
    cpuTable_ = makeFigureView(cpuModel_, "cpuTable", tr("Figures of each CPU"));
    detailTable_ = makeFigureView(detailModel_, "detailTable", tr("Now, minimum, mean and maximum of one row"));
    statisticBox_ = new QComboBox;
    periodBox_ = new QComboBox;
    coverage_ = makeLabel({}, "muted", true);
    reset_ = makeButton(tr("Reset"), "resetTable", tr("Start the minimum, mean and maximum afresh"));
    details_ =
        makeButton(tr("Details"), "tableDetails", tr("All four statistics of the selected row and the packages"));
    cpuModel_->setParent(this);
    detailModel_->setParent(this);
    makeColumn(this,
               {makeToolRow(), {makeRow(nullptr, {{cpuTable_, 1}, {detailTable_, 100}}, {.spacing = cardPadding}), 1}},
               {.margins = {cardPadding, cardGap, cardPadding, cardGap}});
    connectTables();
    connect(&view_, &ViewState::changed, this, [this] {
        if (isVisible()) {
            present();
        }
    });
}

QLayout* FigureTable::makeToolRow() {
    nameWidget(*statisticBox_, "tableStatistic", tr("Statistic shown for each CPU"));
    statisticBox_->addItems({tr("Last"), tr("Minimum"), tr("Mean"), tr("Maximum")});
    statisticBox_->setCurrentIndex(static_cast<int>(Statistic::Mean));
    connect(statisticBox_, &QComboBox::currentIndexChanged, this, &FigureTable::present);
    nameWidget(*periodBox_, "tablePeriod", tr("Time that the table covers"));
    periodBox_->addItems({tr("Same time as the tiles"), tr("Since the start")});
    connect(periodBox_, &QComboBox::currentIndexChanged, this, &FigureTable::displaySpan);
    coverage_->setObjectName("tableCoverage");
    connect(reset_, &QPushButton::clicked, this, [this] {
        running_.reset();
        periodBox_->setItemText(1, tr("Since the reset"));
        present();
    });
    details_->setCheckable(true);
    connect(details_, &QPushButton::clicked, this, [this] {
        detailsChosen_ = true;
        arrangeTables();
    });
    auto* text = makeButton(tr("Copy"), "copyTableText", tr("Copy the table and the details as text (Ctrl+C)"));
    connect(text, &QPushButton::clicked, this, &FigureTable::copyAsText);
    auto* csv = makeButton(tr("Copy CSV"), "copyTableCsv", tr("Copy all four statistics of every CPU and package"));
    connect(csv, &QPushButton::clicked, this,
            [this] { QApplication::clipboard()->setText(qs(shownStatistics().csv(cpuModel_->cpus()))); });

    if (feed_.isFinite()) {
        periodBox_->hide();
    }
    return makeRow(nullptr, {statisticBox_, periodBox_, reset_, {coverage_, 1}, details_, text, csv});
}

void FigureTable::connectTables() {
    for (QTableView* table : {cpuTable_, detailTable_}) {
        table->horizontalHeader()->setDefaultSectionSize(1);
        table->installEventFilter(this);
    }
    detailTable_->verticalHeader()->hide();
    detailTable_->setSelectionMode(QAbstractItemView::SingleSelection);
    cpuTable_->setAccessibleDescription(tr("Selecting rows selects their CPUs. Enter sorts by the current column."));
    QHeaderView* header = cpuTable_->horizontalHeader();
    header->setSectionsClickable(true);
    header->setSortIndicatorClearable(true);
    header->setSortIndicator(-1, Qt::DescendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder order) {
        if (!presenting_) {
            cpuModel_->sort(column, order);
            present();
        }
    });
    connect(cpuTable_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!presenting_) {
            view_.selectCpus(selectedCpus());
        }
    });
}

Statistic FigureTable::statistic() const {
    return allStatistics.at(statisticBox_->currentIndex());
}

/// All, if the row for the whole machine is among them or no row is selected.
CpuScope FigureTable::selectedCpus() const {
    CpuSet cpus;
    for (const QItemSelectionRange& range : cpuTable_->selectionModel()->selection()) {
        cpus.insert(cpuModel_->cpus().begin() + range.top(), cpuModel_->cpus().begin() + range.bottom() + 1);
    }
    return cpus.empty() || cpus.contains(FigureStatistics::allCpus) ? CpuScope::all() : cpus;
}

int FigureTable::detailedCpu() const {
    const QModelIndex current = cpuTable_->currentIndex();
    const int cpu = current.isValid() ? cpuModel_->cpus().at(current.row()) : FigureStatistics::allCpus;
    const CpuSet picked = view_.picked();
    if (picked.empty()) {
        return FigureStatistics::allCpus;
    }
    return picked.contains(cpu) ? cpu : *picked.begin();
}

bool FigureTable::sinceReset() const {
    return periodBox_->currentIndex() == 1;
}

void FigureTable::followTiles() {
    const Sample& judged = model_.explanation().judged;
    const TimeSpan span =
        model_.showsPresent() ? TimeSpan{judged.timeS - judged.durationS, judged.timeS} : view_.markedOrVisible();
    if (span.fromS != spanInView_.fromS || span.toS < spanInView_.toS) {
        inView_.forget();
    }
    spanInView_ = span;
    inView_.update(feed_.timeline(), span);
}

QString FigureTable::describePeriod() const {
    const QString length = qs(formatDuration(shownStatistics().coveredS()));
    if (sinceReset() || model_.showsPresent()) {
        return tr("the last %1").arg(length);
    }
    return (view_.marked() ? tr("the marked %1") : tr("the %1 in view")).arg(length);
}

void FigureTable::showSelection() {
    if (selectedCpus() == view_.cpus() || cpuModel_->columnCount() == 0) {
        return;
    }
    QItemSelection selection;
    for (int row = 0; row < cpuModel_->rowCount(); ++row) {
        if (view_.isPicked(cpuModel_->cpus()[row])) {
            selection.select(cpuModel_->index(row, 0), cpuModel_->index(row, cpuModel_->columnCount() - 1));
        }
    }
    cpuTable_->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void FigureTable::fitColumns() {
    const QFontMetrics bold(scaledFont(1, true));
    for (int column = 0; column < cpuModel_->columnCount(); ++column) {
        widenColumn(*cpuTable_, cpuWidths_, column, bold, cpuModel_->widestCell(column));
    }
    for (int column = 0; column < detailModel_->columnCount(); ++column) {
        QString longest;
        for (int row = 0; row < detailModel_->rowCount(); ++row) {
            const QString text = detailModel_->index(row, column).data().toString();
            longest = fontMetrics().horizontalAdvance(text) > fontMetrics().horizontalAdvance(longest) ? text : longest;
        }
        widenColumn(*detailTable_, detailWidths_, column, detailTable_->fontMetrics(), longest);
    }
    arrangeTables();
}

void FigureTable::arrangeTables() {
    const int room = width() - 2 * cardPadding;
    const int detailWidth = std::min(wholeWidth(*detailTable_, detailWidths_), 2 * room / 3);
    const int roomBeside = room - detailWidth - cardPadding;
    if (!detailsChosen_) {
        details_->setChecked(roomBeside >= wholeWidth(*cpuTable_, cpuWidths_));
    }
    detailTable_->setVisible(details_->isChecked());
    detailTable_->setMaximumWidth(detailWidth);
    spreadColumns(*cpuTable_, cpuWidths_, details_->isChecked() ? roomBeside : room);
    spreadColumns(*detailTable_, detailWidths_, detailWidth);
}

void FigureTable::displaySpan() {
    if (!sinceReset()) {
        followTiles();
    }
    present();
}

void FigureTable::present() {
    const QScopedValueRollback guard(presenting_, true);
    const FigureStatistics& statistics = shownStatistics();
    cpuModel_->display(statistics, statistic());
    QHeaderView* header = cpuTable_->horizontalHeader();
    header->setSortIndicator(cpuModel_->sortedColumn(), header->sortIndicatorOrder());
    header->setSortIndicatorShown(cpuModel_->sortedColumn() >= 0);
    showSelection();
    detailModel_->display(statistics.detailTable(detailedCpu()));
    fitColumns();
    reset_->setVisible(sinceReset());
    const std::array what{tr("Last sample"), tr("Minimum"), tr("Mean"), tr("Maximum")};
    QString package = qs(statistics.packageSummary(statistic()));
    if (const Column& means = model_.summary();
        statistic() == Statistic::Mean && !sinceReset() && means.packageSleep.deepest > 0) {
        const QString share = mainPackageShareOf(means.packageSleep);
        if (means.packageCount > 1) {
            package += (package.isEmpty() ? "" : "; ") + tr("shallowest package %1").arg(share);
        } else {
            package += (package.isEmpty() ? tr("package ") : ", ") + share;
        }
    }
    coverage_->setText(tr("%1 of %2").arg(what.at(statisticBox_->currentIndex()), describePeriod()) +
                       (package.isEmpty() ? "" : "; " + package));
}

void FigureTable::copyAsText() const {
    const FigureStatistics& statistics = shownStatistics();
    QApplication::clipboard()->setText(QString("%1\n%2\n%3")
                                           .arg(coverage_->text(),
                                                qs(toText(statistics.table(cpuModel_->cpus(), statistic()))),
                                                qs(toText(statistics.detailTable(detailedCpu())))));
}

void FigureTable::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
}

void FigureTable::showEvent(QShowEvent* /*event*/) {
    displaySpan();
}

void FigureTable::resizeEvent(QResizeEvent* /*event*/) {
    if (layout() != nullptr) { // A screenshot sends pending resize events to hidden widgets too.
        arrangeTables();
    }
}

bool FigureTable::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride) {
        return false;
    }
    const auto* key = static_cast<QKeyEvent*>(event);
    const bool sorts = watched == cpuTable_ && (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter);
    if (!sorts && !key->matches(QKeySequence::Copy)) {
        return false;
    }
    event->accept(); // Ahead of the window's own shortcuts.
    if (event->type() == QEvent::KeyPress && sorts) {
        // As with clicks: highest first, lowest first, and then by CPU again.
        QHeaderView* header = cpuTable_->horizontalHeader();
        const int column = cpuTable_->currentIndex().column();
        const bool again = column == header->sortIndicatorSection();
        header->setSortIndicator(again && header->sortIndicatorOrder() == Qt::AscendingOrder ? -1 : column,
                                 again ? Qt::AscendingOrder : Qt::DescendingOrder);
    } else if (event->type() == QEvent::KeyPress) {
        copyAsText();
    }
    return true;
}

} // namespace turboscope
