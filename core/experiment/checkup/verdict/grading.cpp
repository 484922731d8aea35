#include "base/quantities.h"
#include "experiment/checkup/verdict/part_verdicts.h"
#include "explain/rules/rules.h"

namespace turboscope {

std::string sentences(Strings parts) {
    std::erase(parts, "");
    return join(parts, " ");
}

std::string culpritOf(const Diagnosis& diagnosis) {
    if (!diagnosis.fault || ruleFor(diagnosis.cause) == nullptr) {
        return "";
    }
    if (diagnosis.cause == causeNamed("power-limit") && known(diagnosis.limit)) {
        return fmt::format("the {:.0f} W limit", diagnosis.limit);
    }
    if (diagnosis.cause == causeNamed("frequency-cap") && known(diagnosis.limit)) {
        return "a cap of " + formatClock(diagnosis.limit);
    }
    return diagnosis.cause == causeNamed("wake-ups") ? "the waking of idle cores"
                                                     : std::string(subjectOf(diagnosis.cause));
}

std::string heldBy(const Diagnosis& diagnosis) {
    const std::string culprit = culpritOf(diagnosis);
    return culprit.empty() ? "cause unknown" : fmt::format("{}held by {}", diagnosis.likely ? "likely " : "", culprit);
}

std::string evidenceOf(const Diagnosis& diagnosis) {
    return diagnosis.evidence.empty() ? "Nothing that was checked accounts for that." : diagnosis.evidence;
}

Prose adviceOn(const Diagnosis& diagnosis) {
    if (diagnosis.cause == causeNamed("power-limit") && !diagnosis.likely) {
        return "A power limit is a choice of the machine's maker, and no defect. A performance profile or the "
               "firmware's setup may raise it, if the cooling allows.";
    }
    return diagnosis.remedy;
}

bool isSetting(const Diagnosis& diagnosis) {
    const Rule* rule = ruleFor(diagnosis.cause);
    return diagnosis.fault && !diagnosis.likely && rule != nullptr && rule->nature == Nature::Setting;
}

std::string groupPhrase(const Checkup& checkup, std::size_t group) {
    const std::string& title = checkup.groups[group].title;
    if (checkup.groups.size() == 1) {
        return "all cores";
    }
    if (title == "Other die") {
        return "the die without V-Cache";
    }
    return title.ends_with(" die") ? "the " + title : title;
}

std::string otherGroupsAt(const Checkup& checkup, const std::vector<double>& mhzByGroup) {
    Strings others;
    for (std::size_t group = 1; group < std::min(checkup.groups.size(), mhzByGroup.size()); ++group) {
        if (known(mhzByGroup[group])) {
            others.push_back(checkup.groups[group].title + ' ' + formatClock(mhzByGroup[group]));
        }
    }
    return join(others, ", ");
}

void settleGrade(PartVerdict& verdict, Grade grade, const Diagnosis& diagnosis, const Interference& interference) {
    const bool poor = grade == Grade::CouldBeBetter;
    verdict.grade = grade;
    verdict.advice = poor ? adviceOn(diagnosis) : Prose();
    if (interference.spoiltBy.empty() || grade == Grade::AsExpected || (poor && isSetting(diagnosis))) {
        return;
    }
    // Only the first sentence, which gives the figure, is kept: the rest would blame something.
    const std::size_t end = verdict.summary.find(". ");
    verdict.summary = fmt::format("{} That is not judged, because {}.",
                                  end == std::string::npos ? verdict.summary : verdict.summary.substr(0, end + 1),
                                  interference.spoiltBy);
    verdict.grade = Grade::NotJudged;
    verdict.excused = poor;
    verdict.detail = interference.spoiltBy;
    verdict.advice = "Run it again while nothing else goes on.";
    verdict.gist.clear();
}

} // namespace turboscope
