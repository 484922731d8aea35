#pragma once

#include "charts/panel_chart.h"
#include "experiment/compare/output/result_table.h"

namespace turboscope {

/// An experiment's result: every run as a dot with its interval, in groups for two factors, or as curves.
class ResultChart : public PanelChart {
    Q_OBJECT
public:
    ResultChart();
    void display(const Comparison& comparison);

private:
    /// A set, and where it lies along the axis of places.
    struct Placed {
        const ComparedSet* set;
        double place;
    };
    using Series = std::vector<Placed>;

    static QString valueTitle(const ComparedSet& set, const FigureScale& scale);
    static void fitValues(QCPAxis& axis, const Series& all, const FigureScale& scale);
    void addRuns(QCPAxis& places, QCPAxis& values, const Series& series, double spread, const QColor& colour);
    void addMeans(QCPAxis& places, QCPAxis& values, const QVector<double>& where, const QVector<double>& means,
                  const QVector<double>& margins, const QColor& colour);

    void addBand(const Panel& panel, double fromPlace, double toPlace);
    /// Each goes from the mean of a set's baseline to its own.
    void addArrows(const Panel& panel, const Comparison& shown, const Series& series, const QColor& colour);
    static void labelChanges(QCPAxis& axis, const Comparison& shown, const Series& all);
    void addDots(const Comparison& shown, const Grid& grid, const std::string& quantity, const FigureScale& scale);

    void addCurves(const Comparison& shown, std::size_t along, const FigureScale& scale);
    void addChanges(const std::vector<Series>& curves, const QString& title);
    static void labelCounts(QCPAxis& axis, const Series& all);
    void addWatts(Panel& panel, const Series& curve, const QColor& colour, bool above);
    void addRatedLadder(Panel& panel, const Machine& machine);
};

} // namespace turboscope
