#include "explain/what_ran.h"

#include "base/lists.h"

namespace turboscope {

WhatRan::WhatRan(const ProgramsPtr& programs) {
    if (programs) {
        durationS_ = programs->durationS;
        busyS_ = programs->busyS;
        for (const ProgramUse& program : programs->programs) {
            credit(program.label(), program.all.runS);
        }
    }
}

void WhatRan::credit(const std::string& label, double runS) {
    auto* entry = findBy(runS_, &std::pair<std::string, double>::first, label);
    (entry != nullptr ? *entry : runS_.emplace_back(label, 0)).second += runS;
}

void WhatRan::add(const WhatRan& more) {
    constexpr std::size_t mostNames = 24;
    durationS_ += more.durationS_;
    busyS_ += more.busyS_;
    for (const auto& [label, runS] : more.runS_) {
        credit(label, runS);
    }
    if (runS_.size() > mostNames) {
        // Half go at once, which gives a newcomer the time to catch up.
        std::ranges::stable_sort(runS_, std::greater(), &std::pair<std::string, double>::second);
        runS_.resize(mostNames / 2);
    }
}

Strings WhatRan::leading() const {
    Programs programs{.durationS = durationS_, .busyS = busyS_};
    for (const auto& [label, runS] : runS_) {
        programs.programs.push_back({.name = label, .all = {.runS = runS}});
    }
    return leadingPrograms(programs);
}

} // namespace turboscope
