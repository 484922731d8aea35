#include "monitor/views/figure_table.h"

#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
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
    view->setModel(model);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setTabKeyNavigation(false);
    view->setTextElideMode(Qt::ElideNone);
    view->setWordWrap(false);
    view->setShowGrid(false);
    view->setAlternatingRowColors(true);
    view->setCornerButtonEnabled(false);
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

int wholeHeight(const QTableView& view) {
    return view.horizontalHeader()->sizeHint().height() + view.verticalHeader()->length() + 2 * view.frameWidth() +
           view.horizontalScrollBar()->sizeHint().height();
}

/// Shares the spare width among the columns.
void spreadColumns(QTableView& view, const std::vector<int>& needed, int width) {
    const int count = static_cast<int>(needed.size());
    for (int column = 0; column < count; ++column) {
        view.setColumnWidth(column, needed[column] + std::max(width - wholeWidth(view, needed), 0) / count);
    }
}

} // namespace

FigureTable::FigureTable(const ViewContext& context) : feed_(context.feed), view_(context.view) {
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
    coverage_ = makeLabel({}, "muted", true);
    reset_ = makeButton(tr("Reset"), "resetTable", tr("Start the minimum, mean and maximum afresh"));
    tables_ = new QBoxLayout(QBoxLayout::LeftToRight);
    cpuModel_->setParent(this);
    detailModel_->setParent(this);
    makeColumn(this, {makeToolRow(), {tables_, 1}}, {.margins = {8, 4, 8, 4}});
    tables_->addWidget(cpuTable_, 3);
    tables_->addWidget(detailTable_, 2);
    connectTables();

    markTimer_.setSingleShot(true);
    markTimer_.setInterval(100);
    connect(&markTimer_, &QTimer::timeout, this, &FigureTable::display);
    connect(&view_, &ViewState::pointerChanged, this, [this] {
        if (isVisible() && (view_.marked() || markedSpan_)) {
            markTimer_.start();
        }
    });
    connect(&view_, &ViewState::changed, this, [this] {
        if (isVisible()) {
            display();
        }
    });
}

QLayout* FigureTable::makeToolRow() {
    nameWidget(*statisticBox_, "tableStatistic", tr("Statistic shown for each CPU"));
    statisticBox_->addItems({tr("Now"), tr("Minimum"), tr("Mean"), tr("Maximum")});
    connect(statisticBox_, &QComboBox::currentIndexChanged, this, &FigureTable::display);
    coverage_->setObjectName("tableCoverage");
    connect(reset_, &QPushButton::clicked, this, [this] {
        running_.reset();
        display();
    });
    auto* text = makeButton(tr("Copy text"), "copyTableText", tr("Copy both tables as they are shown (Ctrl+C)"));
    connect(text, &QPushButton::clicked, this, &FigureTable::copyAsText);
    auto* csv = makeButton(tr("Copy CSV"), "copyTableCsv", tr("Copy all four statistics of every CPU and package"));
    connect(csv, &QPushButton::clicked, this,
            [this] { QApplication::clipboard()->setText(qs(shownStatistics().csv(cpuModel_->cpus()))); });

    if (feed_.isFinite()) {
        reset_->hide();
    }
    return makeRow(nullptr, {statisticBox_, {coverage_, 1}, reset_, text, csv});
}

void FigureTable::connectTables() {
    for (QTableView* table : {cpuTable_, detailTable_}) {
        table->horizontalHeader()->setDefaultSectionSize(1);
        table->installEventFilter(this);
    }
    detailTable_->verticalHeader()->hide();
    detailTable_->setSelectionMode(QAbstractItemView::SingleSelection);
    cpuTable_->setAccessibleDescription(tr("Selecting rows selects their CPUs. Enter sorts by the current column."));
    cpuTable_->setToolTip(plainTip(tr("Click a column's title, or press Enter in the column, to sort by it")));
    QHeaderView* header = cpuTable_->horizontalHeader();
    header->setSectionsClickable(true);
    header->setSortIndicatorClearable(true);
    header->setSortIndicator(-1, Qt::DescendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder order) {
        if (!presenting_) {
            cpuModel_->sort(column, order);
            display();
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

void FigureTable::followMarkedSpan() {
    const auto& span = view_.marked();
    if (span && (!markedSpan_ || span->fromS != markedSpan_->fromS || span->toS != markedSpan_->toS)) {
        marked_ = {};
    }
    markedSpan_ = span;
    if (span) {
        marked_.update(feed_.timeline(), *span);
    }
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

/// The tables stand side by side where both fit whole. Failing that, they do where it leaves the CPUs at least half of
/// the width, unless both fit whole one above the other.
void FigureTable::arrangeTables() {
    const QRect room = rect().marginsRemoved(layout()->contentsMargins());
    const int detailWidth = wholeWidth(*detailTable_, detailWidths_);
    const int roomBeside = room.width() - detailWidth - tables_->spacing();
    const bool fitStacked =
        wholeHeight(*cpuTable_) + wholeHeight(*detailTable_) + 2 * statisticBox_->height() < room.height();
    const bool beside = roomBeside >= wholeWidth(*cpuTable_, cpuWidths_) || (width() >= 2 * detailWidth && !fitStacked);
    spreadColumns(*cpuTable_, cpuWidths_, beside ? roomBeside : room.width());
    spreadColumns(*detailTable_, detailWidths_, beside ? detailWidth : room.width());
    cpuTable_->setMaximumHeight(!beside && fitStacked ? wholeHeight(*cpuTable_) : QWIDGETSIZE_MAX);
    if (const auto direction = beside ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom;
        direction != tables_->direction()) {
        tables_->setDirection(direction);
    }
    detailTable_->setMinimumWidth(beside ? detailWidth : 0);
    detailTable_->setMaximumWidth(beside ? detailWidth : QWIDGETSIZE_MAX);
}

void FigureTable::display() {
    const QScopedValueRollback guard(presenting_, true);
    running_.update(feed_.timeline());
    followMarkedSpan();
    const FigureStatistics& statistics = shownStatistics();
    cpuModel_->display(statistics, statistic());
    QHeaderView* header = cpuTable_->horizontalHeader();
    header->setSortIndicator(cpuModel_->sortedColumn(), header->sortIndicatorOrder());
    header->setSortIndicatorShown(cpuModel_->sortedColumn() >= 0); // Showing it makes every title wider.
    showSelection();
    detailModel_->display(statistics.detailTable(detailedCpu()));
    fitColumns();
    reset_->setEnabled(!markedSpan_);
    coverage_->setText(
        (markedSpan_ ? tr("Minimum, mean and maximum of the marked %1") : tr("Minimum, mean and maximum over %1"))
            .arg(qs(formatDuration(statistics.coveredS()))));
}

void FigureTable::copyAsText() const {
    const FigureStatistics& statistics = shownStatistics();
    QApplication::clipboard()->setText(QString("%1. %2\n%3\n%4")
                                           .arg(statisticBox_->currentText(), coverage_->text(),
                                                qs(toText(statistics.table(cpuModel_->cpus(), statistic()))),
                                                qs(toText(statistics.detailTable(detailedCpu())))));
}

void FigureTable::showEvent(QShowEvent* /*event*/) {
    display();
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
