#pragma once

#include <map>
#include <string>

// Prometheus's text format.
namespace turboscope {

/// `name="value"`, escaped and valid UTF-8. Labels are joined with commas.
std::string metricLabel(std::string_view name, std::string_view value);

/// The series of one metric. It is a counter if its name ends in _total, else a gauge.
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

} // namespace turboscope
