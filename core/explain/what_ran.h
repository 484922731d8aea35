#pragma once

#include "samples/programs.h"

namespace turboscope {

/// What ran in some time, by name alone. It is small, so it can be kept for longer than the samples are.
class WhatRan {
public:
    WhatRan() = default;
    explicit WhatRan(const ProgramsPtr& programs);

    void add(const WhatRan& more);
    /// Whether any of its samples held programs.
    [[nodiscard]] bool followed() const { return durationS_ > 0; }
    /// As leadingPrograms().
    [[nodiscard]] Strings leading() const;

private:
    void credit(const std::string& label, double runS);

    double durationS_ = 0;
    double busyS_ = 0;
    std::vector<std::pair<std::string, double>> runS_;
};

} // namespace turboscope
