#pragma once

#include "samples/timeline.h"

#include <map>
#include <string>

namespace turboscope {

/// The series of one metric, in Prometheus's text format. It is a counter if its name ends in _total, else a gauge.
class MetricFamily {
public:
    MetricFamily(std::string name, std::string help) : name_(std::move(name)), help_(std::move(help)) {}

    /// An unknown amount starts no series. Nor does a negative one count, which would look like a restart.
    void add(const std::string& labels, double amount);
    [[nodiscard]] bool isCounter() const { return name_.ends_with("_total"); }
    void clear() { series_.clear(); }
    /// Appends nothing if there is no series. Each series also gets `commonLabels`.
    void appendTo(std::string& text, std::string_view commonLabels = {}) const;

private:
    std::string name_;
    std::string help_;
    std::map<std::string, double> series_;
};

/// Adds samples, and the explainer's answer for each, up to Prometheus's metrics. They are sums, so that the ratio of
/// two rates is a true mean over any window.
class Metrics {
public:
    /// `ratedMhz` is as for explain().
    explicit Metrics(double ratedMhz = missing);

    void apply(const Update& update);
    /// A whole file for node_exporter's textfile collector.
    [[nodiscard]] std::string text(double unixTimeS) const;

private:
    void describeMachine();
    void addSample(const Sample& sample);
    void addCpu(const CpuSample& cpu, double seconds);
    void addPackage(const PackageSample& package, double seconds);
    void addExplanation(const Sample& sample);
    void addSleepDepth(const Sample& sample);
    void appendPowerSupply(std::string& text, std::string_view commonLabels) const;

    double ratedMhz_;
    MachinePtr machine_ = std::make_shared<const Machine>();
    SettingsPtr settings_ = std::make_shared<const Settings>();
    Strings stateLabels_; ///< For CpuSample::statePct; empty unless those are shares of time.

    MetricFamily info_{"turboscope_info", "What the machine is. Always 1."};
    MetricFamily cpuInfo_{"turboscope_cpu_info", "Where each online CPU is. Always 1."};
    MetricFamily sampled_{"turboscope_sampled_seconds_total", "Time that was sampled, without suspends and hotplugs."};
    MetricFamily cycles_{"turboscope_cpu_cycles_total",
                         "The clock while busy times the busy time. An estimate where covers is instant."};
    MetricFamily busy_{"turboscope_cpu_busy_seconds_total", "Busy time in which the clock was known."};
    MetricFamily states_{"turboscope_cpu_state_seconds_total", "Time that was busy, stolen, or in an idle state."};
    MetricFamily reached_{"turboscope_cpu_reached_seconds_total", "Time in an idle state, as the hardware counts it."};
    MetricFamily packageReached_{"turboscope_package_reached_seconds_total",
                                 "Time in a package state, as the hardware counts it."};
    std::vector<MetricFamily> figures_; ///< One for each row of cpuFigures, then for each of packageFigures.
    MetricFamily causeSeconds_{"turboscope_cause_seconds_total",
                               "Time in which a core was busy, by the main cause of its clock."};
    MetricFamily gapCycles_{"turboscope_gap_cycles_total",
                            "The gap from the busy cores' clock to max turbo, times its duration, by the main cause."};
    MetricFamily sleepSeconds_{"turboscope_sleep_seconds_total", "Time by what the machine's sleep came to."};
    MetricFamily sleepCauseSeconds_{
        "turboscope_sleep_cause_seconds_total",
        "Idle time in which sleep was shallow, by the main cause. A device is only likely."};
    MetricFamily deepestSeconds_{"turboscope_package_deepest_seconds_total",
                                 "Idle time, by the deepest state in which the package spent 5% of the interval."};
    MetricFamily cause_{"turboscope_cause", "The main cause in the last interval. Always 1."};
    MetricFamily firmwareLimit_{"turboscope_package_firmware_limit",
                                "1 if a Ryzen's firmware reported the limit in the last interval, else 0."};
    MetricFamily top_{"turboscope_top_hertz", "The clock that the busy cores are judged against."};
    MetricFamily battery_{"turboscope_battery_watts",
                          "What the batteries give, while a core is busy and they discharge."};
    MetricFamily gap_{"turboscope_gap_hertz", "From the busy cores' clock up to max turbo, in the last interval."};
};

} // namespace turboscope
