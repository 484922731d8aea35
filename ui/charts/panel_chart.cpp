#include "charts/panel_chart.h"

#include "base/missing.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {

PanelChart::PanelChart() : edges_(new QCPMarginGroup(&plot())) {
    clearPanels();
}

void PanelChart::clearPanels() {
    plot().clearPlottables();
    plot().clearItems();
    plot().plotLayout()->clear();
    plot().plotLayout()->simplify();
    panels_.clear();
    wantedHeight_ = leastHeight_ = 0;
}

PanelChart::Panel& PanelChart::addPanel(const QString& title, int wantedHeight, int leastHeight) {
    auto* area = new QCPAxisRect(&plot());
    const auto row = static_cast<int>(panels_.size());
    plot().plotLayout()->addElement(row, 0, area);
    plot().plotLayout()->setRowSpacing(0);
    plot().plotLayout()->setRowStretchFactor(row, wantedHeight);
    area->setMinimumMargins({10, QFontMetrics(scaledFont(1)).height() + 16, 24, 6});
    area->setMinimumSize(50, 10);
    area->setMarginGroup(QCP::msLeft | QCP::msRight, edges_);
    for (QCPAxis* axis : area->axes()) {
        styleAxis(*axis, true);
        axis->grid()->setLayer("grid");
    }
    wantedHeight_ += wantedHeight;
    leastHeight_ += leastHeight;
    return panels_.emplace_back(Panel{area, title, {}});
}

void PanelChart::fitRange(QCPAxis& axis, double low, double high) {
    const double room = std::max(0.08 * (high - low), 0.001 * std::abs(high) + 1e-12);
    axis.setRange(known(room) ? QCPRange(low - room, high + room) : QCPRange(0, 1));
}

void PanelChart::labelNumbers(QCPAxis& axis, double divisor) {
    labelTicks(
        axis,
        [divisor](double value, double step) {
            const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(step / divisor) - 1e-6)), 0, 9);
            return QString::number(std::abs(value) < step / 1000 ? 0 : value / divisor, 'f', decimals);
        },
        axis.orientation() == Qt::Vertical ? 4 : 6);
}

void PanelChart::decorate(QPainter& painter) {
    constexpr std::size_t mostInLegend = 10;
    for (const Panel& panel : panels_) {
        const int baseline = panel.area->top() - 10;
        const int left = panel.area->outerRect().left() + 10;
        painter.setPen(theme().text);
        painter.setFont(scaledFont(1, true));
        const int titleWidth =
            std::min(painter.fontMetrics().horizontalAdvance(panel.title) + 16, (panel.area->right() - left) / 2);
        painter.setFont(scaledFont(0.9));
        int right = panel.area->right();
        auto legend = panel.legend;
        if (legend.size() > mostInLegend) {
            legend.resize(mostInLegend);
            legend.back() = {Qt::transparent, tr("%1 more").arg(panel.legend.size() - mostInLegend + 1)};
        }
        for (auto entry = legend.rbegin(); entry != legend.rend(); ++entry) {
            const int room = (right - left - titleWidth) / static_cast<int>(legend.rend() - entry);
            const QString name = painter.fontMetrics().elidedText(entry->second, Qt::ElideLeft, room - 24);
            right -= painter.fontMetrics().horizontalAdvance(name) + 24;
            painter.fillRect(right + 12, baseline - 8, 8, 8, entry->first);
            painter.drawText(right + 24, baseline, name);
        }
        painter.setFont(scaledFont(1, true));
        painter.drawText(left, baseline, painter.fontMetrics().elidedText(panel.title, Qt::ElideRight, right - left));
    }
}

} // namespace turboscope
