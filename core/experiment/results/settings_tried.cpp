#include "experiment/results/settings_tried.h"

namespace turboscope {

std::vector<SettingsTried> settingsTriedBy(const Plan& plan) {
    const std::vector<Change> held = mapped(plan.held, parseChange);
    if (plan.variesHeldChanges()) {
        return {{levelName(heldChangesFactor.name, heldChangesFactor.values.back()), held}};
    }
    std::vector<SettingsTried> tried;
    for (const Configuration& configuration : configurationsOf(plan)) {
        const std::vector<Change> own = changesOf(configuration);
        const std::string name =
            join(mapped(own, [](const Change& change) { return levelName(change.knob, change.value); }), ", ");
        if (own.empty() || findBy(tried, &SettingsTried::name, name) != nullptr) {
            continue;
        }
        std::vector<Change> changes = held;
        std::erase_if(changes, [&](const Change& change) { return valueAfter(own, change.knob).has_value(); });
        append(changes, own);
        sortChanges(changes);
        tried.push_back({name, changes});
    }
    return tried;
}

} // namespace turboscope
