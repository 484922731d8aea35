#include "charts/overlay_chart.h"

#include "base/quantities.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {
namespace {

QString elapsedLabel(double seconds, double stepS) {
    return qs(formatElapsed(seconds, stepS < 1 ? 2 : 0));
}

/// Merges neighbours, so that a long recording has no more points than a chart has room for.
std::vector<Sample> thinnedSamples(std::span<const SamplePtr> samples) {
    constexpr std::size_t mostPoints = 500;
    const std::size_t together = (samples.size() + mostPoints - 1) / mostPoints;
    std::vector<Sample> thinned;
    for (std::size_t first = 0; first < samples.size(); first += together) {
        thinned.push_back(mergeSamples(samples.subspan(first, std::min(together, samples.size() - first))));
    }
    return thinned;
}

void plotRecorded(QCPGraph& line, const RecordedFigure& figure, const Timeline& timeline,
                  const std::vector<Sample>& samples) {
    const double startS = timeline.history.extent().fromS;
    double drawnToS = 0;
    for (const Sample& sample : samples) {
        const double value = figure.of(*timeline.machine, sample);
        const double toS = sample.timeS - startS;
        if (toS - drawnToS > 2 * sample.durationS) {
            line.addData(drawnToS, missing); // A hole in the recording stays one.
            drawnToS = toS - sample.durationS;
        }
        line.addData(drawnToS + sample.durationS / 100, value);
        line.addData(toS - sample.durationS / 100, value);
        drawnToS = toS;
    }
}

} // namespace

OverlayChart::OverlayChart() {
    setAccessibleName(tr("The recordings on one time axis"));
}

void OverlayChart::display(const RecordingComparison& comparison) {
    clearPanels();
    std::vector<std::vector<Sample>> thinned;
    double lengthS = 0;
    for (const ComparedRecording& recording : comparison.recordings) {
        thinned.push_back(thinnedSamples(recording.timeline.history.all()));
        lengthS = std::max(lengthS, recording.timeline.history.extent().lengthS());
    }
    std::vector<RecordedFigure> figures = comparison.figures;
    std::erase_if(figures, [](const RecordedFigure& figure) { return !figure.charted; });
    for (const RecordedFigure& figure : figures) {
        const bool first = &figure == &figures.front();
        const bool last = &figure == &figures.back();
        const int axisHeight = last ? 40 : 20;
        Panel& panel = addPanel(qs(figure.title + ", " + figure.unit), (first ? 170 : 115) + axisHeight,
                                (first ? 130 : 88) + axisHeight);
        QCPAxis& time = *panel.area->axis(QCPAxis::atBottom);
        QCPAxis& values = *panel.area->axis(QCPAxis::atLeft);
        double low = missing;
        double high = missing;
        for (std::size_t i = 0; i < thinned.size(); ++i) {
            QCPGraph& line = addLine(QPen(theme().series(i), 2), &time, &values);
            plotRecorded(line, figure, comparison.recordings[i].timeline, thinned[i]);
            for (const QCPGraphData& point : *line.data()) {
                low = std::fmin(low, point.value);
                high = std::fmax(high, point.value);
            }
            if (first) {
                panel.legend.emplace_back(theme().series(i), qs(printable(comparison.recordings[i].name)));
            }
        }
        const bool fromZero = figure.unit != "MHz" && figure.unit != "°C";
        fitRange(values, fromZero ? 0 : 0.98 * low, std::max(fromZero ? high : 1.02 * high, 1.0));
        labelNumbers(values);
        time.setRange(0, std::max(lengthS, 1e-3));
        labelTicks(time, elapsedLabel, 8, true);
        time.setLabel(last ? tr("time from the start of each recording") : "");
    }
    replot();
}

} // namespace turboscope
