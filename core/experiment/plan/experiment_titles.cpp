#include "experiment/plan/experiment_titles.h"

#include "experiment/plan/plan.h"
#include "experiment/tune/tuning_spec.h"

#include <fmt/format.h>

#include <map>

namespace turboscope {
namespace {

const std::map<std::string, std::string>& titlesByName() {
    static const auto titles = [] {
        std::map<std::string, std::string> all{{benchmarkName, "Benchmark of the changes"}};
        for (const std::string& name : presetNames()) {
            all[name] = findPreset(name).value_or(Plan()).title;
        }
        for (const std::string_view goal : goalNames.names) {
            all[fmt::format("tune for {}", goal)] = fmt::format("Tune for {}", goal);
        }
        return all;
    }();
    return titles;
}

} // namespace

bool isOwnExperiment(const std::string& name) {
    return titlesByName().contains(name);
}

std::string experimentTitle(const std::string& name) {
    return isOwnExperiment(name) ? titlesByName().at(name) : name;
}

std::string experimentMark(const std::string& name) {
    if (name == Plan().name) {
        return "Experiment";
    }
    return (name == benchmarkName ? "" : "Experiment: ") + experimentTitle(name);
}

Strings ownExperimentMarks() {
    return mapped(keysOf(titlesByName()), experimentMark);
}

} // namespace turboscope
