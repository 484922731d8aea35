#include "monitor/side/span_facts.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "picture/power_band.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>

namespace turboscope {
namespace {

std::vector<std::pair<QString, QString>> factsOf(const PictureData& data) {
    Mean watts;
    for (const ColumnPtr& column : data.columns) {
        // The firmware is asked only while a core is busy, so the mean of its watts would be too high.
        watts.add(column->wattsFromFirmware ? missing : column->watts, column->span.lengthS());
    }
    const double heldBackS = totalOf(data.incidents, [&](const Incident& incident) {
        return incident.fault && !incident.misplaced
                   ? std::min(incident.span.toS, data.span.toS) - std::max(incident.span.fromS, data.span.fromS)
                   : 0;
    });
    std::vector<std::pair<QString, QString>> facts;
    if (const double mhz = data.highest(&Column::peakMhz); known(mhz)) {
        facts.emplace_back("Highest clock at work", qs(formatClock(mhz)));
    }
    if (known(watts.value())) {
        facts.emplace_back("Mean power", formatWatts(watts.value()));
    }
    if (const double celsius = data.highest(&Column::celsius); known(celsius)) {
        facts.emplace_back("Hottest" + data.peakQualifier(), QString("%1 °C").arg(qRound(celsius)));
    }
    if (heldBackS > 0) {
        facts.emplace_back("Time held back, in red", qs(formatDuration(heldBackS)));
    }
    return facts;
}

} // namespace

SpanFacts::SpanFacts() {
    nameWidget(*this, "spanFacts", tr("In the time shown"));
    setFixedHeight(qRound(6.3 * TextPen(smallFont()).lineHeight()));
}

void SpanFacts::display(const PictureData& shown) {
    if (auto facts = factsOf(shown); facts != facts_) {
        facts_ = std::move(facts);
        QStringList spoken;
        for (const auto& [name, value] : facts_) {
            spoken << name + ' ' + value;
        }
        setAccessibleDescription(spoken.join(", "));
        update();
    }
}

void SpanFacts::paintEvent(QPaintEvent* /*event*/) {
    if (facts_.empty()) {
        return;
    }
    QPainter painter(this);
    const Pens pens;
    const double pitch = 1.15 * pens.small.lineHeight();
    double y = height() - pitch * (static_cast<double>(facts_.size()) + 0.65);
    painter.fillRect(9, qRound(y - 0.8 * pitch), width() - 18, 1, theme().grid);
    pens.smallBold.write(painter, {9, y}, accessibleName(), theme().text);
    for (const auto& [name, value] : facts_) {
        y += pitch;
        pens.small.write(painter, {9, y}, name, theme().muted);
        pens.small.write(painter, {width() - 9.0, y}, value, theme().text, Qt::AlignRight);
    }
}

} // namespace turboscope
