#pragma once

#include "experiment/checkup/output/checkup_file.h"
#include "experiment/idle/idle_file.h"
#include "experiment/results/result.h"

#include <variant>

namespace turboscope {

/// What a saved result can be.
using AnyResult = std::variant<Result, IdleSearch, Checkup>;

/// Gathers whichever of them a recording holds, as it is read.
class AnyResultReader {
public:
    template <typename UpdateOrRecord>
    void read(const UpdateOrRecord& item) {
        results_.read(item);
        idleSearches_.read(item);
        checkups_.read(item);
    }
    /// Nothing for a recording without one. `damage` tells of the lines that were left out. An experiment and a search
    /// keep it among their notes, and a check-up throws an Error if it has lost a part.
    [[nodiscard]] std::optional<AnyResult> result(const Strings& damage = {}) const;

private:
    ResultReader results_;
    IdleSearchReader idleSearches_;
    CheckupReader checkups_;
};

/// Throws an Error if the file holds none.
AnyResult readAnyResult(LineReader& lines);

/// What a saved file is named after.
Plan namingPlanOf(const AnyResult& result);

/// Ends the message for a file without a result: the line that would have begun one may be among the damaged.
std::string pointToDamage(const Strings& damage);

} // namespace turboscope
