#pragma once

#include "experiment/checkup/output/checkup_driver.h"
#include "experiment/compare/any_comparison.h"
#include "support/files.h"

namespace turboscope {

/// Every part on the demo laptop, with a load that is long enough for all its figures.
inline const Checkup& laptopCheckup() {
    static const Checkup checkup = [] {
        const Session session(choiceForCheckup({.demo = "laptop"}));
        Checkup whole = beginCheckup(session, {.sustainS = 60});
        runCheckup(session, whole, {});
        return whole;
    }();
    return checkup;
}

/// The lines of its file, each with its ending.
inline Strings savedLinesOf(const Checkup& checkup) {
    const ScratchFolder scratch;
    CheckupWriter(scratch.path("saved"), IfExists::Refuse, checkup).finish(checkup);
    const std::string text = fileText(scratch.path("saved"));
    return mapped(words(text, "\n"), [](std::string_view line) { return std::string(line) + '\n'; });
}

inline Checkup checkupIn(const Strings& lines) {
    LineReader reader = LineReader::fromText("saved", join(lines, ""));
    return std::get<Checkup>(readAnyResult(reader));
}

} // namespace turboscope
