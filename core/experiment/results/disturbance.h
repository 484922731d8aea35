#pragma once

#include "base/text.h"

#include <nlohmann/json_fwd.hpp>

namespace turboscope {

enum class DisturbanceKind {
    ForeignLoad,
    StealTime,
    Throttling,
    OverwrittenSetting,
    SuspendOrHotplug,
    PowerSourceChange,
    EscapedAffinity,
    Stopped,
    Failed, ///< In a search, which drops a combination under which the command fails.
    Other,  ///< From a later release's file. The detail holds its whole text.
};

/// Something that disturbed a run.
struct Disturbance {
    DisturbanceKind kind = DisturbanceKind::Other;
    std::string detail;  ///< Such as "10%" for steal time. May be empty.
    std::string command; ///< In quotes, for one that failed. The detail then says how: "failed with status 1".

    /// "steal time: 10%".
    [[nodiscard]] std::string text() const;
    /// The detail, after the command if there is one.
    [[nodiscard]] std::string description() const { return command.empty() ? detail : command + ' ' + detail; }
    /// What disturbed the run, in plain words and without figures, so that runs can be counted by it.
    [[nodiscard]] std::string cause() const;
    bool operator==(const Disturbance&) const = default;
};

/// A run's disturbances.
struct Disturbances : std::vector<Disturbance> {
    using vector::vector;

    /// From a run's record in a result file.
    static Disturbances ofRecord(const nlohmann::ordered_json& run);
    [[nodiscard]] nlohmann::ordered_json toJson() const;
    [[nodiscard]] Strings texts() const;
};

} // namespace turboscope
