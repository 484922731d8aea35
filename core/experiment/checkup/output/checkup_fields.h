#pragma once

#include "experiment/checkup/checkup.h"

// Each stored field of a check-up, listed once for writing, reading and redacting. A `Visit` is called with a key and a
// field, and for a figure with its range. For a field that has fields of its own, it calls visitFields() in turn.
namespace turboscope {

/// What a machine could measure. A stored figure outside it reads as unknown.
struct FigureRange {
    double lowest;
    double highest;
};

inline constexpr FigureRange clockRange{1e-3, 1e6};
inline constexpr FigureRange timeRange{0, 1e7};
inline constexpr FigureRange rateRange{0, 1e18};
inline constexpr FigureRange wattsRange{0, 1e5};
inline constexpr FigureRange celsiusRange{-273, 1000};
inline constexpr FigureRange signedRange{-1e7, 1e7};

inline constexpr const char* spoiltByKey = "spoilt_by";

template <typename Visit>
void visitFields(Visit& visit, CheckedGroup& group) {
    visit("title", group.title);
    visit("cpus", group.cpus);
}

template <typename Visit>
void visitFields(Visit& visit, Prose& prose) {
    visit("before", prose.before);
    visit("command", prose.command);
    visit("after", prose.after);
}

template <typename Visit>
void visitFields(Visit& visit, Diagnosis& diagnosis) {
    visit("cause", diagnosis.cause);
    visit("fault", diagnosis.fault);
    visit("likely", diagnosis.likely);
    visit("limit", diagnosis.limit, signedRange);
    visit("evidence", diagnosis.evidence);
    visit("remedy", diagnosis.remedy);
}

template <typename Visit>
void visitFields(Visit& visit, Interference& interference) {
    visit("others_pct", interference.othersPct, signedRange);
    visit("stolen_pct", interference.stolenPct, signedRange);
    visit(spoiltByKey, interference.spoiltBy);
}

template <typename Visit>
void visitFields(Visit& visit, LoadReading& reading) {
    visit("cpus", reading.cpus);
    visit("mhz_by_group", reading.mhzByGroup, clockRange);
    visit("mhz", reading.mhz, clockRange);
    visit("low_mhz", reading.lowMhz, clockRange);
    visit("high_mhz", reading.highMhz, clockRange);
    visit("expected_mhz", reading.expectedMhz, clockRange);
    visit("work_per_s", reading.workPerS, rateRange);
    visit("watts", reading.watts, wattsRange);
    visit("temperature_c", reading.temperatureC, celsiusRange);
    visit("diagnosis", reading.diagnosis);
    visit("interference", reading.interference);
}

template <typename Visit>
void visitFields(Visit& visit, IdlePart& idle) {
    visit("seconds", idle.seconds, timeRange);
    visit("watts", idle.watts, wattsRange);
    visit("temperature_c", idle.temperatureC, celsiusRange);
    visit("busy_pct", idle.busyPct, signedRange);
    visit("cores_asleep_pct", idle.coresAsleepPct, signedRange);
    visit("wake_ups_per_s", idle.wakeUpsPerS, rateRange);
    visit("sleep", idle.sleep);
    visit("package", idle.package);
    visit("sentences", idle.sentences);
    visit("diagnosis", idle.diagnosis);
    visit("interference", idle.interference);
}

template <typename Visit>
void visitFields(Visit& visit, RampPoint& point) {
    visit("at_ms", point.atMs, timeRange);
    visit("mhz", point.mhz, clockRange);
}

template <typename Visit>
void visitFields(Visit& visit, GroupRamp& each) {
    visit("group", each.group);
    visit("cpu", each.cpu);
    visit("trials", each.ramp.trials);
    visit("first_mhz", each.ramp.firstMhz, clockRange);
    visit("final_mhz", each.ramp.finalMhz, clockRange);
    visit("reach_ms", each.ramp.reachMs, timeRange);
    visit("lost_ms", each.ramp.lostMs, signedRange);
    visit("still_rising", each.ramp.stillRising);
    visit("points", each.ramp.points);
}

template <typename Visit>
void visitFields(Visit& visit, RampPart& part) {
    visit("ramps", part.ramps);
    visit("interference", part.interference);
}

template <typename Visit>
void visitFields(Visit& visit, OneCorePart& part) {
    visit("best", part.best);
    visit("mhz_by_cpu", part.mhzByCpu, clockRange);
    visit("rated_mhz", part.ratedMhz, clockRange);
    visit("rated_origin", part.ratedOrigin);
}

template <typename Visit>
void visitFields(Visit& visit, LadderStep& step) {
    visit("cores", step.cores);
    visitFields(visit, step.reading);
}

template <typename Visit>
void visitFields(Visit& visit, LadderPart& part) {
    visit("steps", part.steps);
}

template <typename Visit>
void visitFields(Visit& visit, WidthReading& width) {
    visit("bits", width.bits);
    visit("one_core", width.oneCore);
    visit("all_cores", width.allCores);
}

template <typename Visit>
void visitFields(Visit& visit, VectorPart& part) {
    visit("widths", part.widths);
    visit("skipped", part.skipped);
}

template <typename Visit>
void visitFields(Visit& visit, CorePair& pair) {
    visit("first", pair.first);
    visit("second", pair.second);
    visit("ns", pair.ns, timeRange);
}

template <typename Visit>
void visitFields(Visit& visit, LatencyPart& part) {
    visit("pairs", part.pairs);
    visit("interference", part.interference);
}

template <typename Visit>
void visitFields(Visit& visit, CapReading& cap) {
    visit("cap_mhz", cap.capMhz, clockRange);
    visitFields(visit, cap.reading);
}

template <typename Visit>
void visitFields(Visit& visit, EfficiencyPart& part) {
    visit("caps", part.caps);
}

template <typename Visit>
void visitFields(Visit& visit, SustainedPoint& point) {
    visit("at_s", point.atS, timeRange);
    visit("mhz_by_group", point.mhzByGroup, clockRange);
    visit("work_per_s", point.workPerS, rateRange);
    visit("watts", point.watts, wattsRange);
    visit("temperature_c", point.temperatureC, celsiusRange);
}

template <typename Visit>
void visitFields(Visit& visit, StepDown& step) {
    visit("at_s", step.atS, timeRange);
    visit("from_mhz", step.fromMhz, clockRange);
    visit("to_mhz", step.toMhz, clockRange);
    visit("from_w", step.fromW, wattsRange);
    visit("to_w", step.toW, wattsRange);
    visit("gradual", step.gradual);
    visit("diagnosis", step.diagnosis);
}

template <typename Visit>
void visitFields(Visit& visit, SustainedPart& part) {
    visit("expected_mhz", part.expectedMhz, clockRange);
    visit("rest_w", part.restW, wattsRange);
    visit("rest_c", part.restC, celsiusRange);
    visit("mean_before_w", part.meanBeforeW, wattsRange);
    visit("predicted_step_s", part.predictedStepS, timeRange);
    visit("diagnosis", part.diagnosis);
    visit("interference", part.interference);
    visit("steps", part.steps);
    visit("points", part.points);
}

/// Calls `use` with the optional member that holds a part's measurement.
template <typename MaybeConstCheckup, typename Use>
void withMeasurement(MaybeConstCheckup& checkup, Part part, const Use& use) {
    switch (part) {
    case Part::Idle: use(checkup.idle); break;
    case Part::Ramp: use(checkup.ramp); break;
    case Part::OneCore: use(checkup.oneCore); break;
    case Part::Ladder: use(checkup.ladder); break;
    case Part::AllCores: use(checkup.allCores); break;
    case Part::Vector: use(checkup.vector); break;
    case Part::Latency: use(checkup.latency); break;
    case Part::Efficiency: use(checkup.efficiency); break;
    case Part::Sustained: use(checkup.sustained); break;
    }
}

} // namespace turboscope
