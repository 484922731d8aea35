#pragma once

#include "base/document.h"
#include "base/json.h"
#include "samples/timeline.h"

// What a pin changed. None of it tells whether the program got more work done.
namespace turboscope {

/// One program over a span of time.
struct PinSide {
    double durationS = 0; ///< Of the samples in the span, without gaps.
    double listedS = 0;   ///< Of those among them that list the program, over which `time` is summed.
    RunTime time;
    double watts = missing; ///< Of the whole processor.
    double wattsReadS = 0;

    void add(const Sample& sample, ProgramId program);
};

/// Leave the sample in which the pin was made out of both spans. A history thins out with time, so keep the side
/// before a pin instead of measuring it again.
PinSide measurePinSide(const Timeline& timeline, ProgramId program, TimeSpan span);

enum class PinFigure { Clock, Waiting, Share, CpuUse, Power };

struct PinValue {
    double value = missing; ///< In MHz, percent or watts.
    bool sure = true;       ///< False for a share that rests on few looks.
};

struct PinRow {
    PinFigure figure = PinFigure::Clock;
    std::string title; ///< Such as "Clock" or "On P cores".
    CpuSet cpus;       ///< Only of a share.
    PinValue before;
    PinValue after;

    /// With its unit, such as "4.16 GHz", or "about 80%" where it is not sure; "-" where it is missing.
    [[nodiscard]] std::string format(const PinValue& side) const;
};

struct PinEffect {
    std::vector<PinRow> rows; ///< Without those that are unknown on both sides.
    Strings notes;            ///< Sentences on what is unsure or unknown.
    Prose speed;              ///< That the program's own speed is not measured, and the command that can measure it.
};

/// `cpus` are those of the pin.
PinEffect comparePinSides(const Machine& machine, const CpuSet& cpus, const PinSide& before, const PinSide& after);

/// The columns are the title, "Before" and "Pinned".
Table pinEffectTable(const PinEffect& effect);
Json pinSideToJson(const PinSide& side);

} // namespace turboscope
