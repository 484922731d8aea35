#pragma once

#include "experiment/run/run_clock.h"
#include "samples/timeline.h"
#include "sampling/sampler.h"

namespace turboscope {

/// Gathers the samples that an experiment takes anyway, with the settings and the CPUs of their time, so that a monitor
/// can show them. It reads nothing itself. Its times count from the zero of the OS's steady clock.
class RunTrace {
public:
    /// Without a sink it keeps nothing.
    RunTrace(const Sampler& sampler, UpdateSink sink);

    /// Samples between two runs become one, since some last only a moment.
    void addRest(const Sample& sample);
    /// The run, and the rest that comes before it, count as spent under these settings.
    void beginRun(Settings settings);
    void add(Sample sample);
    /// The last sample's spot readings came after the command had ended. These were made while it ran.
    void useClocksOf(const CommandClock& clock);
    /// Tells the sink all that has been gathered.
    void flush();

private:
    const Sampler& sampler_;
    UpdateSink sink_;
    CpuSet online_;
    NamedValues settings_;
    std::vector<SamplePtr> rest_;
    std::vector<Update> gathered_;
};

} // namespace turboscope
