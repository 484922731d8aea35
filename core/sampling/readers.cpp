#include "sampling/readers.h"

namespace turboscope {

void RestingState::update(CpuCounters& cpu) {
    double mostS = 0;
    for (std::size_t i = 0; i < maxIdleStates; ++i) {
        if (const double moreS = cpu.stateS[i] - lastS_[i]; moreS > mostS) {
            mostS = moreS;
            // A few short naps before a long sleep say nothing of where that sleep is.
            state_ = moreS > 0.02 || i > state_ ? i : state_;
        }
    }
    lastS_ = cpu.stateS;
    cpu.restingState = state_;
}

void GaugeReader::add(std::unique_ptr<Node> node, CpuSet cpus, double CpuCounters::*field, double scale) {
    if (node && !cpus.empty()) {
        gauges_.push_back({std::move(node), std::move(cpus), field, scale, -1});
    }
}

void GaugeReader::addForPackage(std::unique_ptr<Node> node, int package, double scale) {
    if (node) {
        gauges_.push_back({std::move(node), {}, nullptr, scale, package});
    }
}

void GaugeReader::read(Counters& counters) {
    for (const Gauge& gauge : gauges_) {
        std::string_view text = trim(gauge.node->read().value_or(""));
        text.remove_suffix(text.ends_with('C') ? 1 : 0); // FreeBSD: "49.0C", and far below zero when invalid.
        const double read = parseNumber(text) / gauge.scale;
        const double value = read > -200 ? read : missing;
        for (const int cpu : gauge.cpus) {
            counters.cpus[cpu].*gauge.field = value;
        }
        if (gauge.package >= 0) {
            double& celsius = counters.packageTemperatureC.try_emplace(gauge.package, missing).first->second;
            celsius = std::fmax(celsius, value);
        }
    }
}

ReaderPtr GaugeReader::ifAny(std::unique_ptr<GaugeReader> reader) {
    return reader->gauges_.empty() ? nullptr : std::move(reader);
}

} // namespace turboscope
