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
    constexpr double height = 12;
    const std::size_t count = std::clamp<std::size_t>(static_cast<std::size_t>(area.width() / narrowest), 1, lanes_);
    std::vector<double> seconds(count);
    for (const CpuTime& on : time.cpus) {
        if (const auto lane = laneOfCpu_.find(on.cpu); lane != laneOfCpu_.end()) {
            seconds[lane->second * count / lanes_] += on.runS;
        }
    }
    const double mostS = std::ranges::max(seconds);
    const double bottom = std::round(area.center().y() + height / 2);
    const auto edge = [&](std::size_t i) {
        return std::round(area.left() + (area.width() + 1) * static_cast<double>(i) / static_cast<double>(count));
    };
    for (std::size_t i = 0; i < count; ++i) {
        const bool used = seconds[i] > 0;
        const double tall = used ? std::max(std::round(height * seconds[i] / mostS), 1.0) : 1;
        painter.fillRect(QRectF(edge(i), bottom - tall, edge(i + 1) - edge(i) - 1, tall),
                         used ? withAlpha(theme().kind(0), time.sure() ? 1 : 0.45) : withAlpha(theme().muted, 0.3));
    }
}

} // namespace turboscope
