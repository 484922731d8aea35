#include "export/metric_family.h"

#include "base/missing.h"
#include "base/text.h"

#include <fmt/format.h>

namespace turboscope {

std::string metricLabel(std::string_view name, std::string_view value) {
    std::string label = std::string(name) + "=\"";
    for (const char c : printable(value)) {
        label.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    }
    return label + '"';
}

void MetricFamily::add(const std::string& labels, double amount) {
    if (known(amount) && amount >= 0) {
        series_[labels] += amount;
    }
}

void MetricFamily::appendTo(std::string& text, std::string_view commonLabels) const {
    if (series_.empty()) {
        return;
    }
    text.append("# HELP ").append(name_).append(" ").append(help_);
    text.append("\n# TYPE ").append(name_).append(isCounter() ? " counter\n" : " gauge\n");
    for (const auto& [labels, value] : series_) {
        text += name_;
        if (!labels.empty() || !commonLabels.empty()) {
            text.append("{").append(labels).append(labels.empty() || commonLabels.empty() ? "" : ",");
            text.append(commonLabels).append("}");
        }
        text.append(" ").append(fmt::to_string(value)).append("\n");
    }
}

} // namespace turboscope
