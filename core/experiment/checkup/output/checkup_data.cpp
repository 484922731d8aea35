#include "experiment/checkup/output/checkup_text.h"
#include "machine/summary.h"

// A check-up's JSON and CSV.
namespace turboscope {
namespace {

constexpr int figureDecimals = 3;

Json jsonMhz(double mhz) {
    return jsonNumber(mhz, 1);
}

Json jsonFigure(double value) {
    return jsonNumber(value, figureDecimals);
}

/// Adds to the keys that say which load it is.
Json withReading(Json json, const LoadReading& reading) {
    json.update({{"mhz", jsonMhz(reading.mhz)},
                 {"mhz_by_group", mapped(reading.mhzByGroup, jsonMhz)},
                 {"expected_mhz", jsonMhz(reading.expectedMhz)},
                 {"work_per_s", jsonNumber(reading.workPerS, 0)},
                 {"watts", jsonFigure(reading.watts)},
                 {"temperature_c", jsonNumber(reading.temperatureC, 1)},
                 {"cause", jsonText(reading.diagnosis.cause)}});
    return json;
}

Json rampSeries(const RampPart& part) {
    const auto pointJson = [](const RampPoint& point) -> Json {
        return {{"at_ms", jsonNumber(point.atMs, 4)}, {"mhz", jsonMhz(point.mhz)}};
    };
    const auto rampJson = [&](const GroupRamp& each) -> Json {
        return {{"group", each.group},
                {"cpu", each.cpu},
                {"first_mhz", jsonMhz(each.ramp.firstMhz)},
                {"final_mhz", jsonMhz(each.ramp.finalMhz)},
                {"reach_ms", jsonFigure(each.ramp.reachMs)},
                {"lost_ms", jsonFigure(each.ramp.lostMs)},
                {"still_rising", each.ramp.stillRising},
                {"points", mapped(each.ramp.points, pointJson)}};
    };
    return {{"ramps", mapped(part.ramps, rampJson)}};
}

Json oneCoreSeries(const OneCorePart& part) {
    const auto cpuJson = [](const auto& each) -> Json { return {{"cpu", each.first}, {"mhz", jsonMhz(each.second)}}; };
    return {{"cpus", mapped(part.mhzByCpu, cpuJson)}};
}

Json ladderSeries(const LadderPart& part) {
    const auto stepJson = [](const LadderStep& step) { return withReading({{"cores", step.cores}}, step.reading); };
    return {{"steps", mapped(part.steps, stepJson)}};
}

Json vectorSeries(const VectorPart& part) {
    const auto widthJson = [](const WidthReading& width) -> Json {
        return {{"bits", width.bits},
                {"one_core", withReading(Json::object(), width.oneCore)},
                {"all_cores", withReading(Json::object(), width.allCores)}};
    };
    return {{"widths", mapped(part.widths, widthJson)}, {"skipped", jsonText(part.skipped)}};
}

Json latencySeries(const Machine& machine, const LatencyPart& part) {
    const auto classJson = [](const LatencyClass& each) -> Json {
        return {{"name", each.name}, {"median_ns", jsonFigure(each.medianNs)}, {"crosses_l3", each.crossesL3}};
    };
    const auto pairJson = [](const CorePair& pair) -> Json {
        return {{"first", pair.first}, {"second", pair.second}, {"ns", jsonFigure(pair.ns)}};
    };
    return {
        {"classes", part.pairs.empty() ? Json::array() : Json(mapped(latencyClasses(machine, part.pairs), classJson))},
        {"pairs", mapped(part.pairs, pairJson)}};
}

Json efficiencySeries(const EfficiencyPart& part) {
    const auto capJson = [](const CapReading& cap) {
        return withReading({{"cap_mhz", jsonMhz(cap.capMhz)}}, cap.reading);
    };
    return {{"caps", mapped(part.caps, capJson)}};
}

Json sustainedSeries(const SustainedPart& part) {
    const auto stepJson = [](const StepDown& step) -> Json {
        return {{"at_s", jsonFigure(step.atS)},
                {"from_mhz", jsonMhz(step.fromMhz)},
                {"to_mhz", jsonMhz(step.toMhz)},
                {"from_w", jsonFigure(step.fromW)},
                {"to_w", jsonFigure(step.toW)},
                {"cause", jsonText(step.diagnosis.cause)},
                {"likely", step.diagnosis.likely},
                {"gradual", step.gradual},
                {"evidence", jsonText(step.diagnosis.evidence)}};
    };
    const auto pointJson = [](const SustainedPoint& point) -> Json {
        return {{"at_s", jsonFigure(point.atS)},
                {"mhz", jsonMhz(point.mhzByGroup.empty() ? missing : point.mhzByGroup.front())},
                {"mhz_by_group", mapped(point.mhzByGroup, jsonMhz)},
                {"work_per_s", jsonNumber(point.workPerS, 0)},
                {"watts", jsonFigure(point.watts)},
                {"temperature_c", jsonNumber(point.temperatureC, 1)}};
    };
    return {{"steps", mapped(part.steps, stepJson)}, {"points", mapped(part.points, pointJson)}};
}

/// A part that has not run has the same keys, with empty lists.
Json seriesOf(const Checkup& checkup, Part part) {
    switch (part) {
    case Part::Idle: break;
    case Part::Ramp: return rampSeries(checkup.ramp.value_or(RampPart()));
    case Part::OneCore: return oneCoreSeries(checkup.oneCore.value_or(OneCorePart()));
    case Part::Ladder: return ladderSeries(checkup.ladder.value_or(LadderPart()));
    case Part::AllCores:
        return {{"mhz_by_group", mapped(checkup.allCores.value_or(LoadReading()).mhzByGroup, jsonMhz)}};
    case Part::Vector: return vectorSeries(checkup.vector.value_or(VectorPart()));
    case Part::Latency: return latencySeries(*checkup.machine, checkup.latency.value_or(LatencyPart()));
    case Part::Efficiency: return efficiencySeries(checkup.efficiency.value_or(EfficiencyPart()));
    case Part::Sustained: return sustainedSeries(checkup.sustained.value_or(SustainedPart()));
    }
    return Json::object();
}

Json partJson(const Checkup& checkup, const PartVerdict& part) {
    Json figures = Json::object();
    for (const PartFigure& figure : part.figures) {
        figures[figure.key] = figure.unit == "MHz" ? jsonMhz(figure.value) : jsonFigure(figure.value);
    }
    figures.update(seriesOf(checkup, part.part));
    return {{"part", partNames.of(part.part)},
            {"state", partStateNames.of(part.state())},
            {"summary", part.summary},
            {"figures", figures},
            {"grade", gradeWords.of(part.grade)},
            {"figure", part.figure},
            {"detail", jsonText(part.detail)},
            {"advice", jsonText(part.advice.text())}};
}

Json sideJson(const JudgedCheckup& side) {
    const Checkup& checkup = side.checkup;
    const auto groupJson = [](const CheckedGroup& group) -> Json {
        return {{"title", group.title}, {"cpus", group.cpus}};
    };
    return {{"parts", mapped(side.verdict.parts, [&](const PartVerdict& part) { return partJson(checkup, part); })},
            {"headline", side.verdict.headline},
            {"machine", machineTitle(*checkup.machine)},
            {"groups", mapped(checkup.groups, groupJson)},
            {"simulated", checkup.machine->simulated()},
            {"finished", checkup.finished},
            {"started", jsonNumber(checkup.startedS, 0)},
            {"label", jsonText(checkup.label)},
            {"note", jsonText(checkup.note)},
            {"frequency_source", jsonText(clockSourceNames.of(checkup.source))},
            {"conditions", side.verdict.conditions},
            {"command", join(side.verdict.command, " ")},
            {"file", jsonText(side.file)}};
}

Json comparedFigureJson(const ComparedFigure& figure) {
    return {{"part", partNames.of(figure.part)},
            {"key", figure.key},
            {"title", figure.title},
            {"unit", figure.unit},
            {"values", Json::array({jsonFigure(figure.before), jsonFigure(figure.after)})},
            {"change", known(figure.after - figure.before) ? Json(shiftNames.of(figure.shift)) : Json()}};
}

} // namespace

Json jsonOf(const CheckupComparison& comparison) {
    if (comparison.sides.size() == 1) {
        return sideJson(comparison.sides.front());
    }
    const auto namedSideJson = [](const JudgedCheckup& side) {
        Json json{{"name", side.name}};
        json.update(sideJson(side));
        return json;
    };
    const auto isSimulated = [](const JudgedCheckup& side) { return side.checkup.machine->simulated(); };
    return {{"headline", comparison.headline},
            {"same_machine", comparison.sameMachine},
            {"simulated", std::ranges::any_of(comparison.sides, isSimulated)},
            {"figures", mapped(comparison.figures, comparedFigureJson)},
            {"notes", comparison.notes},
            {"checkups", mapped(comparison.sides, namedSideJson)}};
}

Table csvTableOf(const CheckupComparison& comparison) {
    Table table{{"checkup", "part", "state", "grade", "key", "title", "value", "unit", "remark"}, {}};
    for (const JudgedCheckup& side : comparison.sides) {
        for (const PartVerdict& part : side.verdict.parts) {
            for (const PartFigure& figure : part.figures) {
                table.rows.push_back({side.name, std::string(partNames.of(part.part)),
                                      std::string(partStateNames.of(part.state())),
                                      std::string(gradeWords.of(part.grade)), figure.key, figure.title,
                                      formatFixed(figure.value, figureDecimals, ""), figure.unit,
                                      side.checkup.machine->simulated() ? "simulated" : ""});
            }
        }
    }
    return table;
}

} // namespace turboscope
