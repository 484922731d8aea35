#pragma once

#include "explain/figure_statistics.h"

#include <QAbstractTableModel>

// The two models of the table view. They format a cell only when a view asks for it.
namespace turboscope {

/// A row for the whole machine and for each CPU, with one statistic of each column.
class CpuTableModel : public QAbstractTableModel {
    Q_OBJECT
public:
    /// `statistics` must outlive the next call.
    void display(const FigureStatistics& statistics, Statistic statistic);

    /// In the order shown. FigureStatistics::allCpus comes first.
    [[nodiscard]] const std::vector<int>& cpus() const { return cpus_; }
    /// The longest text that the column has held.
    [[nodiscard]] QString widestCell(int column) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// Takes effect at the next present(). Column -1 is the order of the CPUs' numbers.
    void sort(int column, Qt::SortOrder order) override;
    /// -1 unless the rows are sorted by a column.
    [[nodiscard]] int sortedColumn() const;

private:
    struct ShownColumn {
        std::size_t index;
        std::string title;
        std::string meaning;
        int decimals;
        bool operator==(const ShownColumn&) const = default;
    };

    const FigureStatistics* statistics_ = nullptr;
    Statistic statistic_ = Statistic::Now;
    std::vector<ShownColumn> columns_;
    std::vector<int> cpus_;
    std::string sortedBy_; ///< A title, since columns come and go.
    bool descending_ = false;
};

/// Every figure of one CPU and of the packages, with all four statistics.
class DetailTableModel : public QAbstractTableModel {
    Q_OBJECT
public:
    void display(Table table);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Table table_;
};

} // namespace turboscope
