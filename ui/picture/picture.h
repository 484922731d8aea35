#pragma once

#include "picture/clock_band.h"
#include "picture/lane_band.h"
#include "picture/power_band.h"

namespace turboscope {

struct PictureOptions {
    bool withLanes = true;
    CpuSet picked;
    bool canUnlock = false; ///< A password would bring the figures that need privilege.
    double pixelRatio = 1;
    double typeScale = 1;
    std::vector<ProgramId> chosen;
};

/// What follows the pointer and the user's marks.
struct PictureReadout {
    const Column* figures = nullptr; ///< For the labels beside the lanes and the power.
    bool isMean = false;             ///< They are of a span, and not of a moment.
    double cursorS = missing;
    std::optional<TimeSpan> marked;
    std::optional<std::pair<TimeSpan, TimeSpan>> compared;
};

/// The clock chart, the ribbons, the lanes and the power, on one time axis. The window and the reports both draw it.
class Picture {
public:
    /// All that decides how a column looks, and at what height.
    struct Look {
        QRect plots;
        std::array<int, 5> heights{};
        double pixelsPerS = 0;
        double pixelRatio = 0;
        ClockScale clocks;
        ClockRange heat;
        std::pair<double, double> powerTops;
        CpuSet picked;
        std::vector<ProgramId> chosen;
        bool dark = false;

        bool operator==(const Look&) const = default;
    };

    /// `data` must outlive it.
    Picture(const PictureData& data, const QRect& area, const PictureOptions& options);
    Picture(const Picture&) = delete;
    Picture& operator=(const Picture&) = delete;

    /// The columns from `first` on, within plots(). It is the part of the picture that only scrolls as time goes on.
    void paintData(QPainter& painter, std::size_t first = 0) const;
    /// All the rest, over the data.
    void paintLabels(QPainter& painter, const PictureReadout& readout) const;

    [[nodiscard]] const TimeAxis& axis() const { return context_.axis; }
    [[nodiscard]] QRect plots() const;
    [[nodiscard]] Look look() const;
    [[nodiscard]] const LaneRows& rows() const { return lanes_->rows(); }
    [[nodiscard]] bool isOnRibbon(int y) const { return y >= ribbonTop_ && y < causesBottom_; }
    [[nodiscard]] bool isOnPackageRibbon(int y) const { return y >= packageTop_ && y < ribbonBottom_; }
    [[nodiscard]] bool isOnPower(int y) const { return y >= powerTop_ && y < plotsBottom_; }

private:
    void paintSpans(QPainter& painter, const PictureReadout& readout) const;

    Pens pens_;
    BandContext context_;
    QStringList absence_; ///< Wordings of what this machine does not give, and why.
    int clockTop_ = 0;
    int clockBottom_ = 0;
    // The causes come first and then the package. A ribbon that is left out has no height.
    int ribbonTop_ = 0;
    int causesBottom_ = 0;
    int packageTop_ = 0;
    int ribbonBottom_ = 0;
    int powerTop_ = 0;
    int plotsBottom_ = 0;
    std::optional<ClockBand> clock_;
    std::optional<LaneBand> lanes_;
    std::optional<PowerBand> power_;
};

/// The height at which each lane has its own label, within reason.
int comfortablePictureHeight(const PictureData& data);

} // namespace turboscope
