#pragma once

#include "samples/timeline.h"

#include <QObject>

namespace turboscope {

/// What the user is looking at: which CPUs, and which stretch of time.
class ViewState : public QObject {
    Q_OBJECT
public:
    [[nodiscard]] const CpuScope& cpus() const { return cpus_; }
    /// The CPUs that are highlighted, of which there are none while all are shown.
    [[nodiscard]] CpuSet picked() const { return cpus_.isAll() ? CpuSet() : cpus_.listed(); }
    [[nodiscard]] bool isPicked(int cpu) const { return !cpus_.isAll() && cpus_.contains(cpu); }
    void selectCpus(CpuScope cpus);
    /// As a click does: selects these alone, or with `adding` as well. Picking what is selected takes it out again, and
    /// with the last one gone all are shown.
    void pickCpus(const CpuSet& cpus, bool adding);

    /// Sets the time span that has data. A file is shown whole, and a live feed by its latest part.
    void setExtent(TimeSpan extent) { extent_ = extent; }
    void showAll();
    [[nodiscard]] TimeSpan visible() const;
    [[nodiscard]] bool following() const { return !fixed_; }
    void setFollowing(bool following);
    void zoom(double factor, double aroundS);
    void pan(double seconds);

    /// The span that was dragged out for statistics and reports.
    [[nodiscard]] const std::optional<TimeSpan>& marked() const { return marked_; }
    void mark(std::optional<TimeSpan> span);
    /// The spans before and after a change, which the what-if panel compares and the charts shade.
    [[nodiscard]] const std::optional<std::pair<TimeSpan, TimeSpan>>& compared() const { return compared_; }
    void setCompared(std::optional<std::pair<TimeSpan, TimeSpan>> spans);
    /// Marks the span, and scrolls to it.
    void reveal(TimeSpan span);
    /// `missing` when the pointer is elsewhere.
    [[nodiscard]] double cursorS() const { return cursorS_; }
    void setCursor(double timeS);

Q_SIGNALS:
    void changed();
    /// Only the crosshair or the marked span has changed, so the charts need not be rebuilt.
    void pointerChanged();
    void comparedChanged();

private:
    void fix(TimeSpan span);

    CpuScope cpus_ = CpuScope::all();
    TimeSpan extent_{0, 0};
    double widthS_ = 60;
    std::optional<TimeSpan> fixed_;
    std::optional<TimeSpan> marked_;
    std::optional<std::pair<TimeSpan, TimeSpan>> compared_;
    double cursorS_ = missing;
};

} // namespace turboscope
