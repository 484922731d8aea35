#include "experiment/run/run_trace.h"

#include "machine/settings_differences.h"
#include "samples/sample_mean.h"

namespace turboscope {

RunTrace::RunTrace(const Sampler& sampler, UpdateSink sink)
    : sampler_(sampler), sink_(std::move(sink)), online_(sampler.machine()->online()) {}

void RunTrace::addRest(const Sample& sample) {
    if (sample.gap) {
        rest_.clear();
    } else if (sink_) {
        rest_.push_back(std::make_shared<const Sample>(sample));
    }
}

void RunTrace::beginRun(Settings settings) {
    if (!sink_) {
        return;
    }
    const CpuSet online = sampler_.machine()->online();
    const bool plugged = std::exchange(online_, online) != online;
    if (plugged) {
        gathered_.emplace_back(sampler_.machine());
    }
    settings.latencyLimitUs = sampler_.hardware().latencyLimitUs;
    settings.latencyHolder = sampler_.hardware().latencyHolder;
    NamedValues listed = listSettings(settings);
    listed.emplace_back("power source", powerSourceNames.of(settings.powerSource));
    if (plugged || listed != settings_) {
        settings_ = std::move(listed);
        gathered_.emplace_back(std::make_shared<const Settings>(std::move(settings)));
    }
}

void RunTrace::add(Sample sample) {
    if (!sink_) {
        return;
    }
    const auto keep = [this](Sample kept) {
        kept.timeS -= sampler_.timeOf({});
        gathered_.emplace_back(std::make_shared<const Sample>(std::move(kept)));
    };
    if (!rest_.empty()) {
        keep(mergeSamples(std::exchange(rest_, {})));
    }
    keep(std::move(sample));
}

void RunTrace::useClocksOf(const CommandClock& clock) {
    if (gathered_.empty()) {
        return;
    }
    Sample sample = *std::get<SamplePtr>(gathered_.back());
    for (CpuSample& cpu : sample.cpus) {
        const SampledClock sampled = clock.meanOn({cpu.cpu});
        cpu.busyMhz = sampled.mhz;
        cpu.source = sampled.source;
    }
    gathered_.back() = std::make_shared<const Sample>(std::move(sample));
}

void RunTrace::flush() {
    std::ranges::for_each(std::exchange(gathered_, {}), sink_);
}

} // namespace turboscope
