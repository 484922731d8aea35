#include "picture/cell_look.h"

#include "state/qt_text.h"
#include "style/theme.h"

#include <numeric>

namespace turboscope {

SharePalette::SharePalette(const PictureData& data, const SleepStates& states) : heat_(data.heat) {
    for (std::size_t depth = 0; depth < states.names.size(); ++depth) {
        sleep_.push_back(theme().sleep(depth, states.names.size()).rgb());
    }
}

QColor SharePalette::busyColour(double mhz) const {
    return known(mhz) ? theme().heat(heat_.fractionOf(mhz)) : theme().muted;
}

QColor SharePalette::stolenColour() {
    return mix(theme().surface, theme().muted, 0.6);
}

std::span<const TimeShare> SharePalette::sharesOf(const CoreCell& cell) {
    shares_.clear();
    if (!known(cell.busyPct)) {
        return shares_;
    }
    const float busy = std::clamp(cell.busyPct / 100, 0.F, 1.F);
    const float stolen = std::clamp(cell.stolenPct / 100, 0.F, 1 - busy);
    const float idle = 1 - busy - stolen;
    shares_ = {{busy, busyColour(cell.mhz).rgb()}, {stolen, stolenColour().rgb()}};
    // The load and the states are counted apart, so they are a little off. A wide gap is left blank.
    const float counted = std::accumulate(cell.sleepPct.begin(), cell.sleepPct.end(), 0.F) / 100;
    const float scale = counted > 0.75F * idle && counted > 0 ? idle / counted : 1;
    for (std::size_t state = 0; state < sleep_.size(); ++state) {
        shares_.push_back({scale * cell.sleepPct.at(state) / 100, sleep_[state]});
    }
    shares_.push_back({std::max(idle - scale * counted, 0.F), theme().surface.rgb()});
    return shares_;
}

QColor dimmedColour(const QColor& colour) {
    return mix(theme().surface, colour, 0.3);
}

QString mainSleepOf(const SleepStates& states, const CoreCell& cell) {
    const auto* longest = std::ranges::max_element(cell.sleepPct);
    if (*longest < 0.5) {
        return {};
    }
    const std::string& name = states.names.at(static_cast<std::size_t>(longest - cell.sleepPct.begin()));
    if (states.basis == SleepStates::Basis::Entries) { // How long each state lasted is not known.
        return "mostly " + qs(printable(name));
    }
    // A guest's driver calls its state "haltpoll idle".
    return QString("%1 %2%")
        .arg(qs(printable(name.ends_with(" idle") ? "idle" : name)))
        .arg(qRound(std::min(*longest, 100.F)));
}

QString mainShareOf(const SleepStates& states, const CoreCell& cell) {
    QString sleep = mainSleepOf(states, cell);
    if (known(cell.busyPct) && (cell.busyPct >= workingFromPct || sleep.isEmpty())) {
        return QString("busy %1%").arg(qRound(std::min(cell.busyPct, 100.F)));
    }
    return sleep;
}

} // namespace turboscope
