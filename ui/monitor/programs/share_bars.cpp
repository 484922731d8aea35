#include "monitor/programs/share_bars.h"

#include "picture/core_order.h"
#include "state/qt_text.h"
#include "style/painting.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {

ShareBars::ShareBars(const Machine& machine) : groups_(mainGroups(machine)) {
    const CoreOrder order(machine);
    std::map<int, std::size_t> colourOfCpu;
    for (const auto& run : order.groups) {
        for (std::size_t lane = run.first; lane < run.first + run.count; ++lane) {
            for (const int cpu : order.cores[lane].cpus) {
                colourOfCpu[cpu] = run.colour;
                laneOfCpu_[cpu] = lane;
            }
        }
    }
    lanes_ = order.cores.size();
    colours_ = mapped(groups_, [&](const CoreGroup& group) { return colourOfCpu[*group.cpus.begin()]; });
    if (std::set(colours_.begin(), colours_.end()).size() < colours_.size()) {
        colours_.clear();
    }
}

void ShareBars::paintLegend(QPainter& painter, const QRectF& area) const {
    constexpr double gap = 6;
    const TextPen pen(smallFont());
    const double y = area.center().y();
    const auto widthOf = [&](const QString& text) { return pen.width(text); };
    auto titles = mapped(groups_, [](const CoreGroup& group) { return qs(group.title); });
    // The titles lose their nouns one by one, until they fit.
    for (const auto& [whole, shorter] : {std::pair("", ""), {"V-Cache die", "V-Cache"}, {" cores", ""}, {" die", ""}}) {
        for (QString& title : titles) {
            title.replace(whole, shorter);
        }
        const double spare = (area.width() - totalOf(titles, widthOf)) / static_cast<double>(titles.size() - 1);
        if (!colours_.empty() && spare >= gap) {
            double x = area.left();
            for (std::size_t i = 0; i < titles.size(); ++i) {
                pen.write(painter, {x, y}, titles[i], theme().kind(colours_[i]));
                x += pen.width(titles[i]) + spare;
            }
            return;
        }
    }
    pen.write(painter, {area.right(), y},
              pen.fitting({colours_.empty() ? "on each core" : "on each group", "where"}, area.width()), theme().muted,
              Qt::AlignRight);
}

void ShareBars::paint(QPainter& painter, const QRectF& area, const RunTime& time) const {
    if (!known(time.pctOn(CpuScope::all()))) {
        return;
    }
    if (colours_.empty()) {
        paintCores(painter, area, time);
    } else {
        paintGroups(painter, area, time);
    }
}

void ShareBars::paintGroups(QPainter& painter, const QRectF& area, const RunTime& time) const {
    const double height = time.sure() ? 8 : 4;
    const double top = std::round(area.center().y() - height / 2);
    double donePct = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        const double left = std::round(area.width() * donePct / 100);
        donePct += time.pctOn(groups_[i].cpus);
        // A gap parts them for those who cannot tell the colours apart.
        const double width = std::round(area.width() * donePct / 100) - left - (donePct < 99.5 ? 1 : 0);
        if (width > 0) {
            paintRounded(painter, {area.left() + left, top, width, height},
                         withAlpha(theme().kind(colours_[i]), time.sure() ? 1 : 0.72), 2);
        }
    }
}

void ShareBars::paintCores(QPainter& painter, const QRectF& area, const RunTime& time) const {
    constexpr double narrowest = 3;
    constexpr double widest = 26;
    constexpr double height = 10;
    const auto lanes = static_cast<double>(lanes_);
    const auto lanesInColumn = static_cast<std::size_t>(std::ceil(lanes * narrowest / std::max(area.width(), 1.0)));
    std::vector<double> seconds((lanes_ + lanesInColumn - 1) / lanesInColumn);
    for (const CpuTime& on : time.cpus) {
        if (const auto lane = laneOfCpu_.find(on.cpu); lane != laneOfCpu_.end()) {
            seconds[lane->second / lanesInColumn] += on.runS;
        }
    }
    const double mostS = std::ranges::max(seconds);
    const double bottom = std::round(area.center().y() + height / 2);
    const double pitch = std::min(std::floor((area.width() + 1) / static_cast<double>(seconds.size())), widest);
    const QColor ink = time.sure() ? theme().kind(0) : mix(theme().kind(0), theme().muted, 0.75);
    double left = area.right() + 1 - pitch * static_cast<double>(seconds.size());
    for (const double columnS : seconds) {
        const double tall = columnS > 0 ? std::max(std::round(height * columnS / mostS), 1.0) : 1;
        painter.fillRect(QRectF(left, bottom - tall, pitch - 1, tall),
                         columnS > 0 ? ink : withAlpha(theme().muted, 0.3));
        left += pitch;
    }
}

} // namespace turboscope
