#pragma once

#include "charts/time_chart.h"

namespace turboscope {

/// A lane for each core: its clock against its own base and turbo steps, its residency as stacked colour, and its
/// figures. As room runs out, the clock is drawn over the residency, and then each lane becomes a strip of a heat map.
class LaneChart : public TimeChart {
    Q_OBJECT
public:
    [[nodiscard]] bool hasData(const ChartData& frame) const override { return !frame.lanes.empty(); }
    [[nodiscard]] std::vector<Reading> readingsAt(const Column& column) const override;

    /// The height in which this frame's lanes are best read, for a report.
    [[nodiscard]] static int comfortableHeight(const ChartData& frame);
    /// Where to click to select the core that holds this CPU.
    [[nodiscard]] QRect labelOf(int cpu) const;

protected:
    void fill() override;
    [[nodiscard]] std::pair<QString, QString> heading() const override;
    [[nodiscard]] std::vector<Reading> legend() const override;
    void decorateMargin(QPainter& painter) override;
    void drawReadout(QPainter& painter, const Column* pointed) const override;
    bool pressMargin(const QMouseEvent& mouse) override;
    bool pressKey(const QKeyEvent& key) override;
    [[nodiscard]] QString tipAt(QPoint point) const override;

private:
    enum class Detail { Split, Overlaid, HeatMap };

    /// A lane on the screen, or the heading of its group.
    struct Row {
        std::size_t lane = 0;
        bool heading = false;
        double top = 0;
        double height = 0;
    };
    struct Level {
        double mhz = 0;
        QString label;
    };
    /// The names and colours of one of laneShares()' two lists.
    struct Layers {
        std::vector<ResidencyShare> shares; ///< With `pct` known for those that occur.
        std::vector<QColor> colours;
    };

    void findLayers();
    void findRanges();
    [[nodiscard]] std::vector<Row> arrangeRows() const;
    [[nodiscard]] static Detail detailOf(const Row& row);
    [[nodiscard]] static bool isStrip(const Row& row) { return !row.heading && detailOf(row) == Detail::HeatMap; }
    [[nodiscard]] const Lane& laneOf(const Row& row) const { return shown().lanes[row.lane]; }
    [[nodiscard]] const Layers& layersOf(const LaneCell& cell) const { return layers_.at(cell.reached ? 1 : 0); }
    [[nodiscard]] QRectF trackOf(const Row& row) const;
    [[nodiscard]] QRect marginOf(const Row& row) const;
    [[nodiscard]] QString nameOf(const Lane& lane) const;
    [[nodiscard]] QString groupNameOf(const Lane& lane) const;
    [[nodiscard]] QString stateOf(const LaneCell& cell) const;
    [[nodiscard]] std::vector<Level> levelsOf(const Lane& lane) const;

    void drawResidency(QPainter& painter, std::size_t lane, const QRectF& box) const;
    void drawClock(QPainter& painter, std::size_t lane, const QRectF& box, const QColor& colour) const;
    void drawLevels(QPainter& painter, const Lane& lane, const QRectF& box) const;
    /// The first pixel of each column, and the one after its last.
    [[nodiscard]] std::vector<std::pair<int, int>> columnEdges() const;
    void drawHeatMap(QPainter& painter, std::span<const Row> rows) const;
    void drawHeatScale(QPainter& painter) const;
    void drawGroupHeading(QPainter& painter, const Row& row) const;
    void drawFigures(QPainter& painter, const Row& row, const LaneCell& cell) const;

    void choose(const Row& row, Qt::KeyboardModifiers modifiers);

    std::array<Layers, 2> layers_;
    std::vector<ClockRange> ranges_; ///< By kind of core.
    ClockRange heatRange_;
    std::vector<std::vector<Level>> levels_; ///< By group.
    std::set<std::size_t> foldedGroups_;
    std::size_t currentRow_ = 0; ///< Where the keyboard is.
    std::size_t anchorLane_ = 0; ///< Where a selection with Shift starts.
};

} // namespace turboscope
