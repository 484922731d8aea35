#pragma once

#include "charts/chart_data.h"
#include "experiment/compare/recordings.h"
#include "experiment/tune/tuning_text.h"
#include "explain/explain.h"
#include "report/section.h"

#include <QCoreApplication>
#include <QImage>

namespace turboscope {

class Chart;
class PanelChart;

struct ReportText {
    std::string title;
    std::string note;
    bool nameHost = false;
    bool hideTasks = false;
    std::string otherHost; ///< Where the samples came from, unless from this machine.
};

/// A composed page about a span of a timeline or about an experiment, which every format is made from.
class Report {
    Q_DECLARE_TR_FUNCTIONS(Report)
public:
    Report(const Timeline& timeline, TimeSpan span, const CpuScope& cpus, const ReportText& text,
           double ratedMhz = missing);
    Report(const Comparison& comparison, const ReportText& text);
    Report(const RecordingComparison& comparison, const ReportText& text);
    Report(const TuningOutcome& outcome, const ReportText& text);
    ~Report();

    /// By the path's ending: png, pdf, svg, html or txt.
    void save(const std::string& path) const;
    /// Throws what save() would throw for its path.
    static void checkPath(const std::string& path);

    /// At twice the page's size.
    [[nodiscard]] QImage image() const;
    [[nodiscard]] std::string plainText() const;

private:
    /// Text, or a chart.
    struct Block {
        Section section;
        std::unique_ptr<Chart> chart;
        int chartHeight = 0;
        std::string textOnly; ///< What stands for the chart in plain text.
        bool notInText = false;
    };
    class Page;

    void setHeading(const ReportText& text, const std::string& fallbackTitle, const Machine* machine, Strings facts);
    void add(Section section);
    /// The answer, the chart and the figures.
    void addWriteup(const Writeup& writeup, std::unique_ptr<PanelChart> chart);
    void addMachine(const Machine& machine, const Settings& settings);
    [[nodiscard]] QString headingHtml() const;

    [[nodiscard]] QByteArray pdf() const;
    [[nodiscard]] QByteArray svg() const;
    [[nodiscard]] QByteArray html() const;

    std::string title_;
    std::string subtitle_;
    ChartDataBuilder chartData_;
    std::vector<Block> blocks_;
};

/// The findings under `heading`, then what was ruled out, then what was not checked.
Sections explanationSections(const Explanation& explanation, const std::string& heading);

/// A page or a window shows this many rows of a table at most.
inline constexpr std::size_t mostResultRows = 48;

/// A comparison's answer.
Section answerSection(const Writeup& writeup);
/// Its table, what differs between the environments, and the notes.
Sections figureSections(const Writeup& writeup);
/// With `hideCommands`, it does not say how to repeat the runs.
Section methodSection(const Writeup& writeup, bool hideCommands);
/// Every configuration with all its figures. Empty where the main table lists the configurations itself.
Section detailSection(const Comparison& comparison);

} // namespace turboscope
