#pragma once

#include "machine/gpu_metrics.h"
#include "machine/gpu_metrics_file.h"
#include "samples/sample.h"

namespace turboscope {

/// Adds what a Ryzen's firmware reports to samples. It asks at most once a second, and only while a core is busy.
class FirmwareReader {
public:
    /// The file's first reading, taken at `nowS`, only starts the counters.
    FirmwareReader(GpuMetricsFile file, double nowS);

    /// `nowS` is the sample's end on the steady clock.
    void addTo(Sample& sample, const Machine& machine, double nowS);

private:
    void read(double nowS, double intervalS);

    GpuMetricsFile file_;
    GpuMetrics last_;
    double readAtS_;
    double dueS_;
    LimitWeights weights_ = noLimitWeights;
    /// The busy cores' clock at the last reading, which also stands for the samples up to the next one.
    double clockThenMhz_ = missing;
    bool holds_ = false;
};

} // namespace turboscope
