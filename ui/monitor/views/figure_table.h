#pragma once

#include "monitor/views/figure_models.h"
#include "monitor/views/monitor_view.h"

class QComboBox;
class QLabel;
class QPushButton;
class QTableView;

namespace turboscope {

/// The table view: every figure of every CPU, and beside them all four statistics of the current row and of the
/// packages. It covers the same time as the tiles, or on request the time since the last reset.
class FigureTable : public MonitorView {
    Q_OBJECT
public:
    /// Follows the feed by itself, also while hidden, so that no minimum or maximum is missed.
    explicit FigureTable(const ViewContext& context);
    /// Hiding makes its headers ask for their titles, so that must come before the statistics go.
    ~FigureTable() override { QWidget::setVisible(false); }

    void displaySpan() override;
    /// Its widgets are made when it is first shown.
    void setVisible(bool visible) override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void build();
    QLayout* makeToolRow();
    void connectTables();
    [[nodiscard]] const FigureStatistics& shownStatistics() const { return sinceReset() ? running_ : inView_; }
    [[nodiscard]] bool sinceReset() const;
    [[nodiscard]] QString describePeriod() const;
    [[nodiscard]] Statistic statistic() const;
    [[nodiscard]] int detailedCpu() const;
    [[nodiscard]] CpuScope selectedCpus() const;
    void followTiles();
    void present();
    void showSelection();
    void fitColumns();
    void arrangeTables();
    void copyAsText() const;

    const Feed& feed_;
    ViewState& view_;
    const MonitorModel& model_;
    FigureStatistics running_;
    FigureStatistics inView_;
    TimeSpan spanInView_;
    bool detailsChosen_ = false; ///< Until the user has chosen, they show wherever there is room.
    bool presenting_ = false;
    std::vector<int> cpuWidths_; ///< What each column needs, as the next is for the other table.
    std::vector<int> detailWidths_;

    CpuTableModel* cpuModel_ = nullptr;
    DetailTableModel* detailModel_ = nullptr;
    QTableView* cpuTable_ = nullptr;
    QTableView* detailTable_ = nullptr;
    QComboBox* statisticBox_ = nullptr;
    QComboBox* periodBox_ = nullptr;
    QLabel* coverage_ = nullptr;
    QPushButton* reset_ = nullptr;
    QPushButton* details_ = nullptr;
};

} // namespace turboscope
