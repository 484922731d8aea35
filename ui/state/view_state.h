#pragma once

#include "samples/timeline.h"

#include <QObject>

namespace turboscope {

enum class ClockFigure { Busy, Average, Requested };

/// The View menu's choices for the time charts.
struct ChartOptions {
    ClockFigure figure = ClockFigure::Busy;
    bool timeOfDay = true;
    bool magnifyTurbo = false; ///< Leaves out what lies below base, so that the steps have the whole height.

    bool operator==(const ChartOptions&) const = default;
};

// The spans that have a button.
inline constexpr double liveSpanS = 120;
inline constexpr double hourSpanS = 3600;
inline constexpr double daySpanS = 86400;
inline constexpr double wholeHistoryS = 1e12;

/// What the user is looking at: which CPUs and programs, which stretch of time, and how it is drawn.
class ViewState : public QObject {
    Q_OBJECT
public:
    [[nodiscard]] const CpuScope& cpus() const { return cpus_; }
    /// The CPUs that are highlighted, of which there are none while all are shown.
    [[nodiscard]] CpuSet picked() const { return cpus_.listedOrNone(); }
    [[nodiscard]] bool isPicked(int cpu) const { return !cpus_.isAll() && cpus_.contains(cpu); }
    void selectCpus(CpuScope cpus);
    /// As a click does: selects these alone, or with `adding` as well. Picking what is selected takes it out again, and
    /// with the last one gone all are shown.
    void pickCpus(const CpuSet& cpus, bool adding);

    /// The processes that light up in the charts: one, or all of one name. None while none is chosen.
    [[nodiscard]] const std::vector<ProgramId>& chosenPrograms() const { return chosenPrograms_; }
    void choosePrograms(std::vector<ProgramId> programs);

    /// Sets the time span that has data. A file is shown whole, and a live feed by its latest part.
    void setExtent(TimeSpan extent) { extent_ = extent; }
    /// Follows the newest samples, with so many seconds in view and none marked.
    void showLatest(double seconds);
    void showAll() { showLatest(wholeHistoryS); }
    /// As last given to showLatest(), or as zoomed since.
    [[nodiscard]] double widthS() const { return widthS_; }
    /// Whether a live feed's figures are those of now. If not, they are means of markedOrVisible().
    [[nodiscard]] bool showsPresent() const;
    [[nodiscard]] TimeSpan visible() const;
    [[nodiscard]] bool following() const { return !fixed_; }
    void setFollowing(bool following);
    void zoom(double factor, double aroundS);
    void pan(double seconds);

    /// The span that was dragged out for statistics and reports.
    [[nodiscard]] const std::optional<TimeSpan>& marked() const { return marked_; }
    [[nodiscard]] TimeSpan markedOrVisible() const { return marked_.value_or(visible()); }
    void mark(std::optional<TimeSpan> span);
    /// The spans before and after a change, which the what-if panel compares and the charts shade.
    [[nodiscard]] const std::optional<std::pair<TimeSpan, TimeSpan>>& compared() const { return compared_; }
    void setCompared(std::optional<std::pair<TimeSpan, TimeSpan>> spans);
    /// Marks the span, and scrolls to it.
    void reveal(TimeSpan span);
    /// `missing` when the pointer is elsewhere.
    [[nodiscard]] double cursorS() const { return cursorS_; }
    void setCursor(double timeS);

    [[nodiscard]] const ChartOptions& chartOptions() const { return chartOptions_; }
    template <typename Value>
    void setChartOption(Value ChartOptions::*option, Value value) {
        chartOptions_.*option = value;
        Q_EMIT changed();
    }

Q_SIGNALS:
    void changed();
    /// Only the crosshair or the marked span has changed, so the charts need not be rebuilt.
    void pointerChanged();
    void comparedChanged();

private:
    void fix(TimeSpan span);

    CpuScope cpus_ = CpuScope::all();
    std::vector<ProgramId> chosenPrograms_;
    TimeSpan extent_{0, 0};
    double widthS_ = liveSpanS;
    std::optional<TimeSpan> fixed_;
    std::optional<TimeSpan> marked_;
    std::optional<std::pair<TimeSpan, TimeSpan>> compared_;
    double cursorS_ = missing;
    ChartOptions chartOptions_;
};

} // namespace turboscope
