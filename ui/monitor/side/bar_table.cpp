#include "monitor/side/bar_table.h"

#include "state/qt_text.h"
#include "style/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <numeric>

namespace turboscope {
namespace {

constexpr int barTableGap = 10;
constexpr int shortestTrack = 30;

void paintBar(QPainter& painter, QRectF track, const BarTable::Bar& bar) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(theme().raised, 0.6));
    painter.drawRoundedRect(track, 2, 2);
    if (bar.fraction > 0) {
        track.setWidth(std::max(track.width() * std::min(bar.fraction, 1.0), 2.0));
        painter.setBrush(bar.colour);
        painter.setPen(mix(bar.colour, theme().muted, 0.5)); // Deep states are close to the background.
        painter.drawRoundedRect(track, 2, 2);
    }
}

} // namespace

BarTable::BarTable(const QString& name) {
    setAccessibleName(name);
}

void BarTable::display(Table table, std::vector<Bar> bars) {
    table_ = std::move(table);
    bars_ = std::move(bars);
    QStringList spoken;
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
        spoken << qs(join(table_.rows[row], " ")) + ' ' + bars_.at(row).detail;
    }
    setAccessibleDescription(spoken.join('\n'));
    update();
}

int BarTable::pitch() const {
    return fontMetrics().height() + 4;
}

int BarTable::heightForRows(std::size_t rows) const {
    return (static_cast<int>(rows) + 1) * pitch();
}

std::size_t BarTable::rowsThatFit(int height) const {
    return static_cast<std::size_t>(std::max(height / pitch() - 1, 0));
}

/// Each with the gap after it. Where room is short, the widest column of words gives way.
std::vector<int> BarTable::columnWidths() const {
    std::vector<int> widths;
    for (std::size_t column = 0; column < table_.header.size(); ++column) {
        int widest = fontMetrics().horizontalAdvance(qs(table_.header[column]));
        for (const Strings& row : table_.rows) {
            widest = std::max(widest, fontMetrics().horizontalAdvance(qs(row[column])));
        }
        // In steps, so that the columns do not move with every sample.
        widths.push_back((widest / barTableGap + 2) * barTableGap);
    }
    const auto words = widths.begin() + static_cast<std::ptrdiff_t>(table_.textColumns);
    for (int excess = std::accumulate(widths.begin(), widths.end(), shortestTrack) - width(); excess > 0; excess -= 4) {
        *std::max_element(widths.begin(), words) -= 4;
    }
    return widths;
}

bool BarTable::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto row = static_cast<std::size_t>(help->pos().y() / pitch() - 1);
    QToolTip::showText(
        help->globalPos(),
        row < bars_.size() ? plainTip(qs(trim(table_.rows[row].front())) + '\n' + bars_[row].detail) : QString(), this);
    return true;
}

void BarTable::paintEvent(QPaintEvent* /*event*/) {
    if (table_.rows.empty()) {
        return;
    }
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const std::vector<int> widths = columnWidths();
    const int trackWidth = width() - std::accumulate(widths.begin(), widths.end(), 0);
    for (std::size_t line = 0; line <= std::min(table_.rows.size(), rowsThatFit(height())); ++line) {
        const Strings& cells = line == 0 ? table_.header : table_.rows[line - 1];
        const int top = static_cast<int>(line) * pitch();
        int left = 0;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (column == table_.textColumns) {
                if (line > 0) {
                    paintBar(painter, QRectF(left, top + pitch() / 2.0 - 4, trackWidth, 8), bars_.at(line - 1));
                }
                left += trackWidth;
            }
            const bool figure = column >= table_.textColumns;
            const QRect box(left + (figure ? barTableGap : 0), top, widths[column] - barTableGap, pitch());
            painter.setPen(line > 0 && !cells.front().starts_with(' ') ? theme().text : theme().muted);
            painter.drawText(box, Qt::AlignVCenter | (figure ? Qt::AlignRight : Qt::AlignLeft),
                             fontMetrics().elidedText(qs(cells[column]), Qt::ElideRight, box.width()));
            left += widths[column];
        }
    }
    painter.fillRect(0, pitch() - 1, width(), 1, theme().grid);
}

} // namespace turboscope
