#include "samples/recording/devices_json.h"

#include "samples/recording/json_values.h"

namespace turboscope {
namespace {

Json flagOrNull(std::optional<bool> flag) {
    return flag ? Json(*flag) : Json();
}

std::optional<bool> flagIfGiven(const Json& object, std::string_view key) {
    return member(object, key).is_boolean() ? std::optional(flagAt(object, key)) : std::nullopt;
}

Json gateToJson(const DeviceGate& gate) {
    Json json{{"gate", gateNames.of(gate.gate)},
              {"role", roleNames.of(gate.device.role)},
              {"suspicion", suspicionNames.of(gate.suspicion)},
              {"trial", trialClassNames.of(gate.trial)}};
    for (const auto& [key, text] : {std::pair("name", &gate.device.name),
                                    {"address", &gate.device.address},
                                    {"driver", &gate.device.driver},
                                    {"reading", &gate.reading},
                                    {"knob", &gate.knob},
                                    {"value", &gate.value},
                                    {"risk", &gate.risk},
                                    {"advice", &gate.advice}}) {
        if (!text->empty()) {
            json[key] = *text;
        }
    }
    return json;
}

/// These are printed in commands, so they may hold nothing that a shell would act on.
std::string knobWordAt(const Json& json, std::string_view key) {
    const std::string word = nameAt(json, key);
    return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-:.") == std::string::npos ? word : "";
}

DeviceGate gateFromJson(Gate kind, const Json& json) {
    return {.gate = kind,
            .device = {roleNames.find(textAt(json, "role")).value_or(Role::Other), nameAt(json, "name"),
                       nameAt(json, "address"), nameAt(json, "driver")},
            .suspicion = suspicionNames.find(textAt(json, "suspicion")).value_or(Suspicion::Weak),
            .reading = printable(sentenceAt(json, "reading")),
            .knob = knobWordAt(json, "knob"),
            .value = knobWordAt(json, "value"),
            .trial = trialClassNames.find(textAt(json, "trial")).value_or(TrialClass::PrintOnly),
            .risk = printable(sentenceAt(json, "risk")),
            .advice = printable(sentenceAt(json, "advice"))};
}

} // namespace

Json devicesToJson(const DeviceSurvey& survey) {
    const DisplayState& display = survey.display;
    return {{"suspects", mapped(suspectsOf(survey), gateToJson)},
            {"unread", survey.unread},
            {"complete", survey.complete},
            {"display_on", flagOrNull(display.on)},
            {"display_on_discrete_gpu", display.onDiscreteGpu},
            {"built_in_ethernet_in_use", survey.builtInEthernetInUse}};
}

DevicesPtr devicesFromJson(const Json& json) {
    constexpr std::size_t maxGates = 16384;
    if (!json.is_object()) {
        return nullptr;
    }
    DeviceSurvey survey{.complete = flagAt(json, "complete"),
                        .display = {flagIfGiven(json, "display_on"), flagAt(json, "display_on_discrete_gpu")},
                        .builtInEthernetInUse = flagAt(json, "built_in_ethernet_in_use")};
    for (const Json& gate : boundedArrayAt(json, "suspects", maxGates)) {
        if (const auto kind = gateNames.find(textAt(gate, "gate"))) {
            survey.gates.push_back(gateFromJson(*kind, gate));
        } else {
            survey.complete = false;
        }
    }
    for (const Json& subject : boundedArrayAt(json, "unread", maxGates)) {
        survey.unread.push_back(printable(clippedText(subject, maxSentenceBytes)));
    }
    return std::make_shared<const DeviceSurvey>(std::move(survey));
}

} // namespace turboscope
