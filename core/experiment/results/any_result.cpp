#include "experiment/results/any_result.h"

#include "import/open_file.h"

namespace turboscope {

std::optional<AnyResult> AnyResultReader::result(const Strings& damage) const {
    if (auto search = idleSearches_.search()) {
        append(search->notes, damage);
        return std::move(*search);
    }
    if (auto result = results_.result()) {
        append(result->warnings, damage);
        return std::move(*result);
    }
    if (auto checkup = checkups_.checkup(damage)) {
        return std::move(*checkup);
    }
    return std::nullopt;
}

AnyResult readAnyResult(LineReader& lines) {
    AnyResultReader reader;
    const auto read = [&](const auto& updateOrRecord) { reader.read(updateOrRecord); };
    const bool isRecording = startsRecording(lines);
    const Strings damage = openFile(lines, {.updates = read, .records = read}).warnings;
    auto result = reader.result(damage);
    if (!result) {
        throw Error("{} is {}, and holds no experiment or search{}", lines.name(),
                    isRecording ? "a recording" : "a capture or a paste", isRecording ? pointToDamage(damage) : "");
    }
    return std::move(*result);
}

Plan namingPlanOf(const AnyResult& result) {
    if (const auto* experiment = std::get_if<Result>(&result)) {
        return experiment->plan;
    }
    return {.name = std::string(std::holds_alternative<Checkup>(result) ? checkupName : idleSearchName)};
}

std::string pointToDamage(const Strings& damage) {
    return damage.empty() ? "" : " that can be read: " + damage.front();
}

} // namespace turboscope
