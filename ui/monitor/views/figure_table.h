#pragma once

#include "monitor/views/figure_models.h"
#include "monitor/views/monitor_view.h"

#include <QTimer>

class QBoxLayout;
class QComboBox;
class QLabel;
class QPushButton;
class QTableView;

namespace turboscope {

/// The table view: turbostat's columns for every CPU, and beside them all four statistics of the current row and of
/// the packages. It covers the marked span if there is one, and otherwise the time since the last reset.
class FigureTable : public MonitorView {
    Q_OBJECT
public:
    /// Follows the feed by itself, also while hidden, so that no minimum or maximum is missed.
    explicit FigureTable(const ViewContext& context);

    void display() override;
    /// Its widgets are made when it is first shown.
    void setVisible(bool visible) override;

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void build();
    QLayout* makeToolRow();
    void connectTables();
    [[nodiscard]] const FigureStatistics& shownStatistics() const { return markedSpan_ ? marked_ : running_; }
    [[nodiscard]] Statistic statistic() const;
    [[nodiscard]] int detailedCpu() const;
    [[nodiscard]] CpuScope selectedCpus() const;
    void followMarkedSpan();
    void showSelection();
    void fitColumns();
    void arrangeTables();
    void copyAsText() const;

    const Feed& feed_;
    ViewState& view_;
    FigureStatistics running_;
    FigureStatistics marked_;
    std::optional<TimeSpan> markedSpan_;
    QTimer markTimer_; ///< Waits for a drag to pause, since a span's statistics are computed from the start.
    bool presenting_ = false;
    std::vector<int> cpuWidths_; ///< What each column needs, as the next is for the other table.
    std::vector<int> detailWidths_;

    CpuTableModel* cpuModel_ = nullptr;
    DetailTableModel* detailModel_ = nullptr;
    QTableView* cpuTable_ = nullptr;
    QTableView* detailTable_ = nullptr;
    QComboBox* statisticBox_ = nullptr;
    QLabel* coverage_ = nullptr;
    QPushButton* reset_ = nullptr;
    QBoxLayout* tables_ = nullptr;
};

} // namespace turboscope
