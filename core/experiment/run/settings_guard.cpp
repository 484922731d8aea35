#include "experiment/run/settings_guard.h"

#include "knobs/registry.h"
#include "machine/settings_differences.h"

namespace turboscope {

SettingsGuard::SettingsGuard(const Plan& plan, Settings recorded) : recorded_(std::move(recorded)) {
    for (const Factor& factor : plan.factors) {
        movedByPlan_.push_back(factor.name);
        if (const KnobDefinition* knob = findDefinition(factor.name)) {
            movedByPlan_.insert(movedByPlan_.end(), knob->moves.begin(), knob->moves.end());
        }
    }
}

Strings SettingsGuard::changesSeenBy(std::size_t configuration, const Settings& now) {
    const auto part = [this](const Settings& settings, bool moved) {
        NamedValues values = listSettings(settings);
        std::erase_if(values, [&](const auto& each) { return contains(movedByPlan_, each.first) != moved; });
        return values;
    };
    Strings changes = describeDifferences(part(onCpusSharedWith(recorded_, now), false),
                                          part(onCpusSharedWith(now, recorded_), false));
    const NamedValues moved = part(now, true);
    const Strings inConfiguration =
        describeDifferences(firstSeen_.try_emplace(configuration, moved).first->second, moved);
    changes.insert(changes.end(), inConfiguration.begin(), inConfiguration.end());
    return changes;
}

} // namespace turboscope
