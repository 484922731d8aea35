#pragma once

#include "report/checkup/page_block.h"
#include "style/painting.h"

namespace turboscope {

/// The latencies between one side's cores as a matrix, beside their classes. All sides share one scale of colour.
class LatencyMap {
public:
    /// Nothing where no pair was measured.
    static std::optional<LatencyMap> of(const PageContext& page, const PageSide& side);

    [[nodiscard]] QStringList captions() const;
    void paint(QPainter& painter, const QRectF& area, double scale) const;

private:
    /// A run of rows whose cores belong together.
    struct RowGroup {
        int first = 0;
        int count = 0;
        QString name;
        QColor colour;
    };

    LatencyMap(const PageContext& page, const Machine& machine, std::vector<CorePair> pairs);

    void assignRows(const Machine& machine);
    [[nodiscard]] QColor colourOf(double ns) const;
    void paintOnlyPair(QPainter& painter, const QRectF& area, double scale) const;
    void paintCells(QPainter& painter, const QRectF& square) const;
    void paintGroups(QPainter& painter, const QRectF& square, const TextPen& pen) const;
    void paintLegend(QPainter& painter, const QRectF& area, double scale) const;

    std::vector<CorePair> pairs_;
    std::vector<LatencyClass> classes_;
    std::size_t cores_; ///< Of the machine. A large one has rows for only some.
    int rows_ = 0;
    std::map<int, int> rowOf_; ///< By CPU.
    std::vector<RowGroup> groups_;
    double lowNs_ = missing;
    double highNs_ = missing;
};

} // namespace turboscope
