#pragma once

#include "monitor/programs/share_bars.h"
#include "monitor/views/monitor_view.h"
#include "state/program_rows.h"

#include <QDeadlineTimer>
#include <QListView>

namespace turboscope {

/// The programs of the time in view, each with its figures and a bar of where it ran. A click or a key chooses one.
class ProgramList : public QListView {
    Q_OBJECT
public:
    /// With all detail it has a row for each process, and scrolls. Otherwise it has the folded rows that fit.
    ProgramList(const ViewContext& context, ProgramDetail detail);

    void display();
    /// The last is "all the rest". There are none where no programs are known.
    [[nodiscard]] const ProgramRows& rows() const { return rows_; }
    [[nodiscard]] const std::vector<CoreGroup>& groups() const { return bars_.groups(); }
    /// Rows keep their places for a while after the pointer has moved, as long as it stays over the parent.
    void holdStill() { stillUntil_.setRemainingTime(4000); }
    [[nodiscard]] int heightForRows(int count) const;

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override {}
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;
    class RowPainter;
    class Header;

    [[nodiscard]] int pitch() const { return fontMetrics().height() + 5; }
    [[nodiscard]] ProgramRows freshRows() const;
    [[nodiscard]] std::vector<ProgramId> wantedPrograms() const;
    [[nodiscard]] bool isChosen(const ProgramRow& row) const;
    [[nodiscard]] QString describe(std::size_t row) const;
    void layOutColumns();
    void paintRow(QPainter& painter, const QRect& area, std::size_t row, bool hovered) const;
    void paintHeader(QPainter& painter, const QRect& area) const;
    void choose(int row, bool toggling);

    ViewContext context_;
    ProgramDetail detail_;
    Model* model_;
    Header* header_;
    MachinePtr machine_;
    ShareBars bars_;
    ProgramRows rows_;
    Table table_;
    std::vector<double> widths_; ///< That each column needs. They only grow, so that the table keeps still.
    std::vector<double> edges_;  ///< Where each column ends, and then where the bars begin.
    QDeadlineTimer stillUntil_;
};

} // namespace turboscope
