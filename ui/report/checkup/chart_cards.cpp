#include "report/checkup/chart_cards.h"

#include "report/checkup/latency_map.h"
#include "report/checkup/part_plots.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

constexpr int usualChartHeight = 250;

using ChartPainter = std::function<void(QPainter&, const QRectF&, double scale)>;

/// `owner` is named where the chart is of one side of two.
PageBlock chartCard(const PageContext& page, Part part, const QStringList& captions, const ChartPainter& paintChart,
                    const PageSide* owner = nullptr) {
    const QString title = qs(titleOf(part));
    const QString tag = owner != nullptr ? qs(owner->name) : QString();
    const QColor tagColour = owner != nullptr ? owner->colour : QColor();
    const auto paint = [=, scale = page.scale](QPainter& painter, const QRect& area) {
        paintCard(painter, area);
        const Pens pens(scale);
        const QRectF inner = QRectF(area).adjusted(cardPadding, 0, -cardPadding, -7);
        const double y = inner.top() + 19 * scale;
        pens.smallBold.write(painter, {inner.right(), y}, tag, tagColour, Qt::AlignRight);
        pens.writeHeading(painter, {inner.left(), y}, title, captions, inner.right() - pens.smallBold.width(tag + " "));
        paintChart(painter, inner.adjusted(0, std::round(32 * scale), 0, 0), scale);
    };
    return {{0, 0, 0, page.px(usualChartHeight)}, paint, {}, title + ": " + captions.value(0), part};
}

PageBlock waitingCard(const PageContext& page, Part part) {
    const QString words = page.waitingWords(part);
    const QColor colour = page.running == part ? theme().accent : theme().muted;
    return chartCard(page, part, {}, [=](QPainter& painter, const QRectF& area, double scale) {
        for (int line = 0; line < 4; ++line) {
            const double y = std::round(area.top() + 10 + line * (area.height() - 40) / 3);
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), mix(theme().surface, theme().grid, 0.6));
        }
        TextPen(smallFont(false, scale))
            .write(painter, area.center() - QPointF(0, 10), words, colour, Qt::AlignHCenter);
    });
}

std::vector<PageBlock> measuredCards(const PageContext& page, Part part) {
    const auto ran = [&](const PageSide& side) {
        const PartVerdict* verdict = side.verdict.find(part);
        return verdict != nullptr && verdict->grade != Grade::NotRun;
    };
    if (!page.awaits(part) && std::ranges::none_of(page.sides, ran)) {
        return {};
    }
    std::vector<PageBlock> cards;
    if (const auto made = plotOf(page, part)) {
        cards.push_back(chartCard(page, part, made->captions, std::bind_front(&LinePlot::paint, made->plot)));
        const auto strips = static_cast<double>(made->plot.strips.size());
        cards.back().area.setHeight(
            page.px(usualChartHeight + (page.paired() ? 1.1 : 0.8) * strips * LinePlot::stripHeight));
    }
    for (const PageSide& side : page.sides) {
        if (const auto map = part == Part::Latency ? LatencyMap::of(page, side) : std::nullopt) {
            cards.push_back(chartCard(page, part, map->captions(), std::bind_front(&LatencyMap::paint, *map), &side));
        }
    }
    return cards;
}

} // namespace

std::vector<PageBlock> chartCards(const PageContext& page) {
    std::vector<PageBlock> cards;
    // Core to core is last, so that the matrices of two sides share a row.
    for (const Part part : {Part::Sustained, Part::Ramp, Part::Ladder, Part::Vector, Part::Efficiency, Part::Latency}) {
        const std::vector<PageBlock> measured = measuredCards(page, part);
        append(cards, measured);
        if (measured.empty() && page.awaits(part)) {
            cards.push_back(waitingCard(page, part));
        }
    }
    return cards;
}

} // namespace turboscope
