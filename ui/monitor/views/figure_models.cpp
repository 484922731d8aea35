#include "monitor/views/figure_models.h"

#include "state/qt_text.h"
#include "style/theme.h"

namespace turboscope {
namespace {

QVariant cellAlignment(bool words) {
    return ((words ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
}

/// A share of time is tinted by its size, in the colour of work or of sleep, so that the busy rows stand out.
QVariant tintOf(std::string_view meaning, double pct) {
    const bool ofWork = meaning.starts_with("busy");
    if (!meaning.ends_with('%') || !(pct >= 1) || !(ofWork || meaning.starts_with('C'))) {
        return {};
    }
    return withAlpha(ofWork ? theme().kind(0) : theme().sleep(0, 2), 0.45 * std::min(pct, 100.0) / 100);
}

/// "clock while busy, MHz" on three short lines, of which the last is the unit.
QString columnHeading(const std::string& meaning) {
    const std::size_t comma = meaning.rfind(", ");
    QString name = sentence(meaning.substr(0, comma)).replace("asked for", unbroken("asked for"));
    qsizetype split = -1;
    for (qsizetype at = name.indexOf(' '); at >= 0; at = name.indexOf(' ', at + 1)) {
        split = split < 0 || std::abs(2 * at - name.size()) < std::abs(2 * split - name.size()) ? at : split;
    }
    if (split >= 0) {
        name[split] = '\n';
    }
    return comma == std::string::npos ? name : name + '\n' + qs(meaning.substr(comma + 2));
}

} // namespace

void CpuTableModel::display(const FigureStatistics& statistics, Statistic statistic) {
    statistics_ = &statistics;
    statistic_ = statistic;
    std::vector<ShownColumn> columns;
    std::vector<int> cpus = statistics.rows();
    for (const std::size_t index : statistics.shownColumns()) {
        const CpuColumn& column = statistics.column(index);
        columns.push_back({index, column.title, column.meaning, column.decimals});
        if (column.title == sortedBy_) {
            cpus = statistics.sortedRows(index, statistic, descending_);
        }
    }
    if (columns != columns_ || cpus.size() != cpus_.size()) {
        beginResetModel();
        columns_ = std::move(columns);
        cpus_ = std::move(cpus);
        endResetModel();
        return;
    }
    if (cpus != cpus_) {
        // The selection and the keyboard's place stay with their CPUs.
        Q_EMIT layoutAboutToBeChanged({}, VerticalSortHint);
        std::map<int, int> rowOfCpu;
        for (const int cpu : cpus) {
            rowOfCpu.emplace(cpu, static_cast<int>(rowOfCpu.size()));
        }
        for (const QModelIndex& old : persistentIndexList()) {
            changePersistentIndex(old, index(rowOfCpu[cpus_.at(old.row())], old.column()));
        }
        cpus_ = std::move(cpus);
        Q_EMIT layoutChanged({}, VerticalSortHint);
    }
    if (!columns_.empty()) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1),
                           {Qt::DisplayRole, Qt::ForegroundRole, Qt::BackgroundRole});
    }
}

QString CpuTableModel::widestCell(int column) const {
    return qs(formatFixed(statistics_->largest(columns_.at(column).index), columns_.at(column).decimals));
}

int CpuTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(cpus_.size());
}

int CpuTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant CpuTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const int cpu = cpus_.at(index.row());
    const ShownColumn& column = columns_.at(index.column());
    const auto unreliable = [&] { return statistics_->unreliable(cpu, column.index, statistic_); };
    switch (role) {
    case Qt::DisplayRole: return qs(formatFixed(statistics_->value(cpu, column.index, statistic_), column.decimals));
    case Qt::TextAlignmentRole: return cellAlignment(false);
    case Qt::FontRole: return cpu == FigureStatistics::allCpus ? scaledFont(1, true) : QVariant();
    case Qt::BackgroundRole: return tintOf(column.meaning, statistics_->value(cpu, column.index, statistic_));
    case Qt::ForegroundRole: return unreliable() ? theme().muted : QVariant();
    case Qt::ToolTipRole: return unreliable() ? tr("Too idle for a reliable clock") : QVariant();
    default: return {};
    }
}

QVariant CpuTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (section < 0 || section >= (orientation == Qt::Vertical ? rowCount() : columnCount())) {
        return {};
    }
    if (orientation == Qt::Vertical) {
        return role == Qt::DisplayRole ? qs(statistics_->rowTitle(cpus_[section])) : QVariant();
    }
    switch (role) {
    case Qt::DisplayRole: return columnHeading(columns_[section].meaning);
    case Qt::ToolTipRole:
        return plainTip(tr("%1 (%2).\nClick, or press Enter in the column, to sort by it.")
                            .arg(sentence(columns_[section].meaning), qs(columns_[section].title)));
    case Qt::AccessibleTextRole: return qs(columns_[section].meaning);
    case Qt::TextAlignmentRole: return (Qt::AlignRight | Qt::AlignBottom).toInt();
    case Qt::InitialSortOrderRole: return Qt::DescendingOrder;
    default: return {};
    }
}

void CpuTableModel::sort(int column, Qt::SortOrder order) {
    sortedBy_ = column >= 0 && column < columnCount() ? columns_[column].title : "";
    descending_ = order == Qt::DescendingOrder;
}

int CpuTableModel::sortedColumn() const {
    const auto found = std::ranges::find(columns_, sortedBy_, &ShownColumn::title);
    return found == columns_.end() ? -1 : static_cast<int>(found - columns_.begin());
}

void DetailTableModel::display(Table table) {
    if (table.rows.size() != table_.rows.size() || table.header != table_.header) {
        beginResetModel();
        table_ = std::move(table);
        endResetModel();
    } else if (!table.rows.empty()) {
        table_ = std::move(table);
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::DisplayRole});
    }
}

int DetailTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
}

int DetailTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.header.size());
}

QVariant DetailTableModel::data(const QModelIndex& index, int role) const {
    if (index.isValid() && role == Qt::DisplayRole) {
        return sentence(table_.rows.at(index.row()).at(index.column()));
    }
    return index.isValid() && role == Qt::TextAlignmentRole ? cellAlignment(index.column() == 0) : QVariant();
}

QVariant DetailTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Vertical || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::DisplayRole) {
        const std::array statistics{tr("Last"), tr("Min"), tr("Mean"), tr("Max")};
        return section == 0 ? sentence(table_.header.front()) : statistics.at(section - 1);
    }
    return role == Qt::TextAlignmentRole ? cellAlignment(section == 0) : QVariant();
}

} // namespace turboscope
