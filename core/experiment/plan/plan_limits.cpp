#include "experiment/plan/plan_limits.h"

#include "experiment/plan/shell_line.h"

namespace turboscope {

void checkPlanLimits(const Plan& plan) {
    constexpr std::size_t maxFactors = 64;
    constexpr std::size_t maxValueBytes = std::size_t{16} << 20U;
    if (plan.factors.size() > maxFactors) {
        throw UsageError("the experiment has more than the limit of {} factors", maxFactors);
    }
    std::size_t configurations = 1;
    for (const Factor& factor : plan.factors) {
        configurations *= factor.values.size();
        if (std::max(configurations, factor.values.size()) > Plan::maxConfigurations) {
            throw UsageError("the experiment has more than the limit of {} configurations", Plan::maxConfigurations);
        }
    }
    std::size_t valueBytes = 0;
    NamedValues hardestToQuote;
    for (const Factor& factor : plan.factors) {
        for (const std::string& value : factor.values) {
            valueBytes += (factor.name.size() + value.size()) * (configurations / factor.values.size());
        }
        const auto special = std::find_if(factor.values.begin(), factor.values.end(),
                                          [](const std::string& value) { return shellQuote(value) != value; });
        hardestToQuote.emplace_back(factor.name, special == factor.values.end() ? "plain" : *special);
    }
    if (valueBytes > maxValueBytes) {
        throw UsageError("the values of all configurations together are longer than the limit of {} MiB",
                         maxValueBytes >> 20U);
    }
    fillInShellLine(plan.shellCommand, hardestToQuote);
    fillInShellLine(plan.prepare, hardestToQuote);
}

} // namespace turboscope
