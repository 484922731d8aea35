#include "picture/lane_band.h"

#include "base/lists.h"
#include "explain/span_figures.h"
#include "picture/cell_look.h"
#include "picture/clock_scale.h"
#include "picture/program_look.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// Stacks the shares from the bottom up, busy time first. A pixel that several share gets their mix, so that a sliver
/// still shows.
void stackShares(std::span<const TimeShare> shares, std::span<QRgb> pixels) {
    const auto height = static_cast<float>(pixels.size());
    auto share = shares.begin();
    // A burst's share is under a pixel, where its colour would be lost. It is drawn taller, up to two pixels.
    float left = std::max(share->fraction * height, std::min({4 * share->fraction * height, 2.0F, 0.2F * height}));
    for (auto pixel = pixels.rbegin(); pixel != pixels.rend(); ++pixel) {
        std::array<float, 3> sum{};
        for (float room = 1; room > 0;) {
            const bool isLast = share + 1 == shares.end();
            const float part = isLast ? room : std::min(room, left);
            sum = {sum[0] + part * static_cast<float>(qRed(share->colour)),
                   sum[1] + part * static_cast<float>(qGreen(share->colour)),
                   sum[2] + part * static_cast<float>(qBlue(share->colour))};
            room -= part;
            left -= part;
            if (left <= 0 && !isLast) {
                left = (++share)->fraction * height;
            }
        }
        *pixel = qRgb(qRound(sum[0]), qRound(sum[1]), qRound(sum[2]));
    }
}

QStringList laneCaptions(SleepStates::Basis basis, const LaneRows& rows) {
    const std::size_t coresInLane = rows.lanes.front().count;
    const QString each =
        coresInLane > 1
            ? QString("each lane is %1 cores, each label %2").arg(coresInLane).arg(rows.labels.front().count)
            : "share of time";
    switch (basis) {
    case SleepStates::Basis::Reached: return {each + ", C-states as reached", each};
    case SleepStates::Basis::Requested: return {each + ", C-states as asked for", each};
    case SleepStates::Basis::Entries: return {each + "; C-states by count, not by time", "C-states by count"};
    default: return {each + "; no C-states are counted here", each};
    }
}

/// A working core's turbo step, with its share of the time unless that is nearly all; else its main sleep.
QString stateOf(const Machine& machine, int cpu, const SleepStates& states, const CoreCell& cell) {
    const double steps = machine.turboSteps(cpu, cell.mhz);
    if (!cell.working() || !known(steps)) {
        return mainShareOf(states, cell);
    }
    const QString step = steps == 0 ? "at base" : "step " + qs(stepName(steps)).replace('-', u'−');
    return cell.busyPct < fullyBusyFromPct ? QString("%1, %2%").arg(step).arg(qRound(cell.busyPct)) : step;
}

} // namespace

double LaneBand::leftWidth(const Pens& pens, const CoreOrder& order, const LaneRows& rows) {
    QString longest;
    for (const LaneRun& label : rows.labels) {
        const QString name = order.nameOf(label.first, label.count);
        longest = name.size() >= longest.size() ? name : longest;
    }
    return pens.smallBold.width(longest) + 14 + pens.smallBold.width("0.00 GHz");
}

double LaneBand::rightWidth(const Pens& pens, const Machine& machine) {
    const double states = maxOf(
        machine.idleStates,
        [&](const std::string& name) {
            return name.size() > 4 && !name.ends_with(" idle") ? pens.small.width(qs(printable(name)) + " 100%") : 0;
        },
        0);
    return std::max(states, pens.small.width("step +00, 00%"));
}

std::vector<QRgb> LaneBand::pixelsOf(const Column& column, int height) const {
    std::vector<QRgb> pixels(height, theme().surface.rgb());
    SharePalette palette(data_, column.states);
    const auto rowOf = [&](int y) {
        return std::min(qRound((y - rows_.lanes.front().top) * context_.pixelRatio), height);
    };
    const std::vector<float> lit =
        context_.chosen.empty() ? std::vector<float>() : litSharesPct(data_.order, column, context_.chosen);
    std::vector<TimeShare> dimmed;
    for (const LaneRun& lane : rows_.lanes) {
        auto shares = palette.sharesOf(meanOfCells(std::span(column.cores).subspan(lane.first, lane.count)));
        if (shares.empty()) {
            continue;
        }
        if (!lit.empty() && totalOf(std::span(lit).subspan(lane.first, lane.count), std::identity()) == 0) {
            dimmed.assign(shares.begin(), shares.end());
            dimmed.front().colour = dimmedColour(dimmed.front().colour).rgb(); // The busy time.
            shares = dimmed;
        }
        stackShares(shares, std::span(pixels).subspan(rowOf(lane.top), rowOf(lane.bottom) - rowOf(lane.top)));
    }
    return pixels;
}

void LaneBand::paintData(QPainter& painter, std::size_t first) const {
    if (rows_.lanes.empty() || first >= data_.columns.size()) {
        return;
    }
    const TimeAxis& axis = context_.axis;
    const double ratio = context_.pixelRatio;
    const auto pixelOf = [&](double timeS) {
        return qRound(ratio * std::clamp<double>(axis.xOf(timeS), axis.left, axis.right));
    };
    const int left = pixelOf(data_.leftEdgeS(first));
    const int top = qRound(ratio * rows_.lanes.front().top);
    QImage strip(pixelOf(data_.columns.back()->span.toS) - left, qRound(ratio * rows_.height()) - top,
                 QImage::Format_RGB32);
    if (strip.isNull()) {
        return;
    }
    strip.fill(theme().surface);
    for (std::size_t i = first; i < data_.columns.size(); ++i) {
        const int from = std::max(pixelOf(data_.leftEdgeS(i)) - left, 0);
        const int to = std::min(pixelOf(data_.columns[i]->span.toS) - left, strip.width());
        const std::vector<QRgb> pixels = from < to ? pixelsOf(*data_.columns[i], strip.height()) : std::vector<QRgb>();
        for (std::size_t y = 0; y < pixels.size(); ++y) {
            auto* line = reinterpret_cast<QRgb*>(strip.scanLine(static_cast<int>(y)));
            std::fill(line + from, line + to, pixels[y]);
        }
    }
    painter.drawImage(QRectF(left / ratio, top / ratio, strip.width() / ratio, strip.height() / ratio), strip);
}

double LaneBand::paintLegend(QPainter& painter, double y, const Column& column) const {
    const TextPen& pen = context_.pens.small;
    const SharePalette palette(data_, column.states);
    constexpr int swatch = 9;
    constexpr int barWidth = 64;
    std::vector<std::pair<QString, QColor>> keys;
    if (data_.machine->virtualMachine) {
        keys.emplace_back("stolen", SharePalette::stolenColour());
    }
    for (std::size_t state = 0; state < column.states.names.size(); ++state) {
        keys.emplace_back(qs(printable(column.states.names[state])), palette.sleepColour(state));
    }
    const QString low = "busy at " + inGigahertz(data_.heat.lowMhz, 1);
    const QString high = inGigahertz(data_.heat.highMhz, 1) + " GHz";
    const double scaleWidth = pen.width(low) + barWidth + pen.width(high) + 30;
    const auto keysWidth = [&] {
        return totalOf(keys, [&](const auto& key) { return swatch + 15 + pen.width(key.first); });
    };
    // The shades are in order, so the two ends explain those between them.
    while (keys.size() > 2 && scaleWidth + keysWidth() > context_.axis.right - context_.axis.left - 30) {
        keys.erase(keys.begin() + static_cast<std::ptrdiff_t>(keys.size() / 2));
    }
    const double start = context_.axis.right + 11 - keysWidth() - scaleWidth;
    double x = start;
    pen.write(painter, {x, y}, low, theme().muted);
    x += pen.width(low) + 5;
    for (int step = 0; step < barWidth; step += 2) {
        painter.fillRect(qRound(x) + step, qRound(y) - 4, 2, swatch, theme().heat(step / (barWidth - 2.0)));
    }
    pen.write(painter, {x + barWidth + 5, y}, high, theme().muted);
    x = start + scaleWidth;
    for (const auto& [name, colour] : keys) {
        const QRect box(qRound(x), qRound(y) - 4, swatch, swatch);
        painter.fillRect(box, mix(colour, theme().muted, 0.35));
        painter.fillRect(box.adjusted(1, 1, -1, -1), colour);
        pen.write(painter, {x + swatch + 4, y}, name, theme().muted);
        x += swatch + 15 + pen.width(name);
    }
    return start;
}

void LaneBand::paintLabel(QPainter& painter, const LaneRun& label, const Column* readout) const {
    const Pens& pens = context_.pens;
    const Machine& machine = *data_.machine;
    const double y = label.middle();
    bool picked = false;
    for (std::size_t core = label.first; core < label.first + label.count; ++core) {
        picked = picked || context_.isPicked(core);
    }
    if (picked) {
        const double left = context_.textLeft() - 5;
        paintRounded(painter, QRectF(left, label.top, context_.axis.left - 3 - left, label.bottom - label.top),
                     mix(theme().surface, theme().accent, 0.28), 3);
    }
    pens.small.write(painter, {context_.textLeft(), y}, data_.order.nameOf(label.first, label.count),
                     theme().kind(data_.order.groups[label.group].colour));
    if (readout == nullptr) {
        return;
    }
    const CoreCell cell = meanOfCells(std::span(readout->cores).subspan(label.first, label.count));
    const int firstCpu = *data_.order.cores[label.first].cpus.begin();
    const Cpu* cpu = machine.find(firstCpu);
    const QColor ink = cell.working() ? theme().text : theme().muted;
    const QString absent = cpu != nullptr && !cpu->online ? "offline" : "-";
    (cell.working() ? pens.smallBold : pens.small)
        .write(painter, {context_.leftLabels(), y}, known(cell.mhz) ? inGigahertz(cell.mhz) + " GHz" : absent, ink,
               Qt::AlignRight);
    pens.small.write(painter, {context_.rightLabels(), y}, stateOf(machine, firstCpu, readout->states, cell), ink);
}

void LaneBand::paintLabels(QPainter& painter, double headingY, const Column* readout, bool isMean) const {
    if (rows_.lanes.empty()) {
        return;
    }
    const Pens& pens = context_.pens;
    const Column* keyed = readout == nullptr && !data_.columns.empty() ? data_.columns.back().get() : readout;
    const double legendLeft = keyed != nullptr ? paintLegend(painter, headingY, *keyed) : context_.axis.right;
    pens.writeHeading(painter, {context_.textLeft(), headingY}, "Cores",
                      keyed != nullptr ? laneCaptions(keyed->states.basis, rows_) : QStringList(), legendLeft - 14);
    pens.small.write(painter, {context_.rightLabels() + 8, headingY}, isMean ? "mean figures" : "", theme().muted);
    for (const LaneRun& label : rows_.labels) {
        paintLabel(painter, label, readout);
    }
}

} // namespace turboscope
