#pragma once

#include "charts/chart_data.h"
#include "experiment/compare/any_comparison.h"

#include <QImage>

namespace turboscope {

class Chart;
class EpisodeLog;

struct ReportText {
    std::string title;
    std::string note;
    bool nameHost = false;
    bool hideTasks = false;
    std::string otherHost; ///< Where the samples came from, unless from this machine.
};

/// A composed page about a span of a timeline or about an experiment, which every format is made from.
class Report {
public:
    Report(const Timeline& timeline, TimeSpan span, const CpuScope& cpus, const ReportText& text,
           double ratedMhz = missing, const EpisodeLog* episodes = nullptr);
    Report(const AnyComparison& comparison, const ReportText& text);
    ~Report();

    /// By the path's ending: png, pdf, svg, html or txt.
    void save(const std::string& path) const;
    /// Throws what save() would throw for its path.
    static void checkPath(const std::string& path);

    /// At twice the page's size.
    [[nodiscard]] QImage image() const;
    [[nodiscard]] std::string plainText() const;

private:
    struct PlacedChart {
        std::unique_ptr<Chart> chart;
        int height = 0;
    };
    class Page;

    /// Sets the title and the subtitle, and adds the user's note.
    void begin(const ReportText& text, const std::string& fallbackTitle, Strings facts, std::string_view separator);
    void add(const Sections& sections);
    /// `textChart` stands for it in plain text.
    void addChart(std::unique_ptr<Chart> chart, int height, const std::string& textChart = {});
    void addTimeCharts(const ChartData& data, const std::string& clocksAsText);

    [[nodiscard]] QByteArray pdf() const;
    [[nodiscard]] QByteArray svg() const;
    [[nodiscard]] QByteArray html() const;

    Document document_;
    ChartDataBuilder chartData_;
    std::map<std::size_t, PlacedChart> charts_; ///< By the index of the section that each stands for.
};

} // namespace turboscope
