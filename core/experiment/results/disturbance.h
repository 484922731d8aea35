#pragma once

#include "base/text.h"

namespace turboscope {

enum class DisturbanceKind {
    ForeignLoad,
    StealTime,
    Throttling,
    OverwrittenSetting,
    SuspendOrHotplug,
    EscapedAffinity,
    Stopped,
    Failed, ///< In a search, where a combination under which the command fails is a loser.
    Other,  ///< From a later release's file. The detail holds its whole text.
};

/// Something that disturbed a run.
struct Disturbance {
    DisturbanceKind kind = DisturbanceKind::Other;
    std::string detail; ///< Such as "10%" for steal time. May be empty.

    /// "steal time: 10%", as it is shown and as files hold it.
    [[nodiscard]] std::string text() const;
    /// What disturbed the run, in plain words and without figures, so that runs can be counted by it.
    [[nodiscard]] std::string cause() const;
    bool operator==(const Disturbance&) const = default;
};

/// A run's disturbances.
struct Disturbances : std::vector<Disturbance> {
    using vector::vector;

    /// Reads the texts that a result file holds.
    static Disturbances fromTexts(const Strings& texts);
    [[nodiscard]] Strings texts() const;
};

} // namespace turboscope
