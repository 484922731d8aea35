#include "base/quantities.h"
#include "experiment/checkup/output/checkup_fields.h"
#include "experiment/checkup/output/checkup_text.h"
#include "experiment/results/environment.h"
#include "experiment/results/saved_results.h"
#include "files/redaction.h"
#include "machine/model_key.h"

namespace turboscope {
namespace {

std::string fitForPosting(std::string_view text) {
    return printable(redacted(text, TextKind::Prose));
}

/// Passes each text among the fields to `use`, with its key.
struct TextVisitor {
    std::function<void(std::string_view key, std::string& text)> use;

    template <typename Figure>
    void operator()(const char* /*key*/, Figure& /*figure*/, FigureRange /*range*/) const {}
    void operator()(const char* /*key*/, CpuSet& /*cpus*/) const {}
    void operator()(const char* key, std::string& text) const { use(key, text); }
    template <typename Item>
    void operator()(const char* /*key*/, std::vector<Item>& items) const {
        for (Item& item : items) {
            visitFields(*this, item);
        }
    }
    template <typename Field>
    void operator()(const char* /*key*/, Field& field) const {
        if constexpr (!std::is_integral_v<Field>) {
            visitFields(*this, field);
        }
    }

    void visitPart(Checkup& checkup, Part part) const {
        withMeasurement(checkup, part, [&](auto& measured) {
            if (measured) {
                visitFields(*this, *measured);
            }
        });
    }
};

void redactCheckup(Checkup& checkup) {
    const TextVisitor redact{[](std::string_view /*key*/, std::string& text) { text = fitForPosting(text); }};
    redact("label", checkup.label);
    redact("note", checkup.note);
    redact("groups", checkup.groups);
    for (auto& [part, why] : checkup.obstacles) {
        redact("obstacle", why);
    }
    for (const Part part : allParts) {
        redact.visitPart(checkup, part);
    }
}

/// A part whose clock passed is judged even so, but its work, watts and heat are then not the machine's alone.
bool wasDisturbed(Checkup& checkup, Part part) {
    bool disturbed = false;
    const TextVisitor look{[&](std::string_view key, std::string& text) {
        disturbed = disturbed || (key == spoiltByKey && !text.empty());
    }};
    look.visitPart(checkup, part);
    return disturbed && part != Part::Latency; // Its samples are shorter than a time slice.
}

/// A side keeps its label. One without gets the first of its machine, date and file in which the two differ.
void nameSides(std::vector<JudgedCheckup>& sides, Strings files) {
    files.resize(sides.size());
    const std::vector<Strings> choices{
        mapped(sides, [](const JudgedCheckup& side) { return briefMachineName(*side.checkup.machine); }),
        mapped(sides, [](const JudgedCheckup& side) { return localTimeText(side.checkup.startedS); }),
        mapped(files, fitForPosting),
        {"first", "second"}};
    const Strings& telling = *std::ranges::find_if(choices, [](const Strings& names) {
        return !contains(names, "") && (names.size() == 1 || names[0] != names[1]);
    });
    for (std::size_t i = 0; i < sides.size(); ++i) {
        sides[i].name = trim(sides[i].checkup.label).empty() ? telling[i] : sides[i].checkup.label;
    }
    if (sides.size() > 1 && sides[0].name == sides[1].name) {
        sides[0].name += ", " + telling[0];
        sides[1].name += ", " + telling[1];
    }
}

/// How far two runs on one machine usually differ. A difference must pass both bounds to count.
struct UsualSpread {
    std::string_view unit;
    double share;
    double amount;
};

constexpr std::array<UsualSpread, 12> usualSpreads{{{"MHz", 0.02, 20},
                                                    {"W", 0.05, 0.3},
                                                    {"°C", 0, 3},
                                                    {"s", 0.15, 1},
                                                    {"ms", 0.15, 0.2},
                                                    {"ns", 0.15, 1},
                                                    {"%", 0, 5},
                                                    {"°C/W", 0.15, 0},
                                                    {"/s", 0.5, 50},
                                                    {"ops/s", 0.05, 0},
                                                    {"flop/s", 0.05, 0},
                                                    {"ops/J", 0.1, 0}}};

UsualSpread usualSpreadOf(std::string_view unit) {
    const UsualSpread* spread = findBy(usualSpreads, &UsualSpread::unit, unit);
    return spread != nullptr ? *spread : UsualSpread{unit, 0.15, 0};
}

/// The difference, as a multiple of the usual spread.
double spreadsApart(const ComparedFigure& figure) {
    const UsualSpread spread = usualSpreadOf(figure.unit);
    return std::abs(figure.after - figure.before) / std::max(spread.share * std::abs(figure.before), spread.amount);
}

Shift shiftOf(const ComparedFigure& figure, Improves improves) {
    if (!(spreadsApart(figure) > 1)) {
        return Shift::Same;
    }
    if (improves == Improves::Neither) {
        // A cap is one of only six, and the clock on waking is of a few microseconds.
        const bool coarse = figure.part == Part::Efficiency || figure.part == Part::Ramp;
        return coarse && std::abs(figure.after - figure.before) <= figure.before / 4 ? Shift::Same : Shift::Other;
    }
    return (figure.after > figure.before) == (improves == Improves::Higher) ? Shift::Better : Shift::Worse;
}

bool isJudged(const PartVerdict* part) {
    return part != nullptr && part->grade != Grade::NotRun && part->grade != Grade::NotJudged;
}

double sustainedLengthS(const Checkup& checkup) {
    return checkup.sustained && !checkup.sustained->points.empty() ? checkup.sustained->points.back().atS : missing;
}

bool loadsLastedAlike(const CheckupComparison& two) {
    const double firstS = sustainedLengthS(two.sides[0].checkup);
    const double secondS = sustainedLengthS(two.sides[1].checkup);
    return std::abs(firstS - secondS) <= std::max(0.1 * std::max(firstS, secondS), 0.5);
}

/// "Sustained clock" within a sentence. "P cores" keeps its capital.
std::string withinSentence(std::string_view title) {
    const bool isWord = title.size() > 1 && title[1] >= 'a' && title[1] <= 'z';
    return isWord ? lowerCase(title.substr(0, 1)).append(title.substr(1)) : std::string(title);
}

/// For a sentence, which a long name would swamp.
std::string sideInWords(const CheckupComparison& two, std::size_t side) {
    constexpr std::size_t widest = 32;
    if (std::max(textWidth(two.sides[0].name), textWidth(two.sides[1].name)) > widest) {
        return side == 0 ? "the first" : "the second";
    }
    return quote(two.sides[side].name);
}

void addFigures(CheckupComparison& two, const PartVerdict& first, const PartVerdict& second) {
    const bool disturbed =
        wasDisturbed(two.sides[0].checkup, first.part) || wasDisturbed(two.sides[1].checkup, first.part);
    if (disturbed) {
        two.notes.push_back(
            fmt::format("{}: other activity disturbed it, so nothing but clocks is compared.", first.title));
    }
    for (const PartFigure& before : first.figures) {
        const PartFigure* after = findBy(second.figures, &PartFigure::key, before.key);
        const bool fair = (two.sameMachine || !before.sameMachineOnly) && (!disturbed || before.unit == "MHz");
        if (fair && after != nullptr && (known(before.value) || known(after->value))) {
            ComparedFigure figure{first.part, before.key, before.title, before.unit, before.value, after->value};
            figure.shift = shiftOf(figure, before.improves);
            two.figures.push_back(std::move(figure));
        }
    }
}

/// Returns a sentence for each side that has parts which need attention there alone, and one on parts left out.
Strings compareParts(CheckupComparison& two) {
    Strings leftOut;
    std::map<std::size_t, Strings> poorOnlyIn;
    std::size_t measured = 0;
    std::size_t compared = 0;
    for (const Part part : allParts) {
        const PartVerdict* first = two.sides[0].verdict.find(part);
        const PartVerdict* second = two.sides[1].verdict.find(part);
        const bool inEither = two.sides[0].checkup.has(part) || two.sides[1].checkup.has(part);
        measured += inEither ? 1 : 0;
        if (!isJudged(first) || !isJudged(second)) {
            if (inEither) {
                leftOut.emplace_back(titleOf(part));
            }
        } else if (part == Part::Sustained && !loadsLastedAlike(two)) {
            two.notes.push_back(fmt::format("The sustained loads lasted {} and {}, so their figures are not compared.",
                                            formatDuration(sustainedLengthS(two.sides[0].checkup)),
                                            formatDuration(sustainedLengthS(two.sides[1].checkup))));
        } else {
            ++compared;
            addFigures(two, *first, *second);
            if (first->state() != second->state()) {
                poorOnlyIn[first->state() == PartState::Attention ? 0 : 1].push_back(first->title);
            }
        }
    }
    if (!leftOut.empty()) {
        two.notes.push_back(fmt::format("Left out, since not both were run and judged: {}.", join(leftOut, ", ")));
    }
    Strings told = mapped(poorOnlyIn, [&](const auto& poor) {
        return fmt::format("Only {} needs attention under {}.", sideInWords(two, poor.first), joinWithAnd(poor.second));
    });
    if (compared > 0 && compared < measured) {
        told.push_back(fmt::format("Only {} of {} parts could be compared.", compared, measured));
    }
    return told;
}

/// The few that say most: of each part the first that is better or worse, since its main figure comes first.
std::vector<ComparedFigure> mostTelling(std::vector<ComparedFigure> differing) {
    constexpr std::size_t mostNamed = 3;
    std::stable_partition(differing.begin(), differing.end(),
                          [](const ComparedFigure& each) { return each.shift != Shift::Other; });
    std::vector<ComparedFigure> named;
    for (const ComparedFigure& figure : differing) {
        if (findBy(named, &ComparedFigure::part, figure.part) == nullptr) {
            named.push_back(figure);
        }
    }
    std::ranges::stable_sort(named, std::greater<>(), [](const ComparedFigure& each) {
        return std::tuple(each.shift != Shift::Other, each.part == Part::Sustained, spreadsApart(each));
    });
    named.resize(std::min(named.size(), mostNamed));
    return named;
}

std::string describeDifferences(const CheckupComparison& two) {
    const std::string first = sideInWords(two, 0);
    const std::string second = sideInWords(two, 1);
    if (std::ranges::none_of(two.figures, [](const ComparedFigure& each) { return known(each.after - each.before); })) {
        return fmt::format("{} and {} have no figure that can be compared.", first, second);
    }
    std::vector<ComparedFigure> differing = two.figures;
    std::erase_if(differing, [](const ComparedFigure& each) { return each.shift == Shift::Same; });
    if (differing.empty()) {
        return fmt::format("{} and {} are about the same: no figure differs by more than runs usually do.", first,
                           second);
    }
    const Strings named = mapped(mostTelling(differing), [](const ComparedFigure& each) {
        return fmt::format("{} {} from {} to {}", withinSentence(each.title), each.after > each.before ? "up" : "down",
                           formatPartFigure(each.before, each.unit), formatPartFigure(each.after, each.unit));
    });
    const std::size_t more = differing.size() - named.size();
    return fmt::format("From {} to {}: {}. {}", first, second, join(named, "; "),
                       more == 0
                           ? "The rest is about the same."
                           : fmt::format("{} {} too.", countOf(more, "more figure"), more == 1 ? "differs" : "differ"));
}

/// What the two could have had alike. The hardware of two machines goes without saying.
Environment conditionsOf(const Checkup& checkup, bool sameMachine) {
    const Machine& machine = *checkup.machine;
    Environment conditions = environmentOf(machine, *checkup.settings);
    std::erase_if(conditions.facts, [&](const Fact& fact) {
        if (fact.key == FactKey::Other) {
            return !fact.name.ends_with(" driver") && fact.name != "Power source" &&
                   !(sameMachine && fact.name == "Topology");
        }
        const bool followsHardware = fact.name.ends_with("-mhz") || fact.name == "idle-limit";
        return fact.key == FactKey::Processor || fact.key == FactKey::MaxClock || (followsHardware && !sameMachine);
    });
    const auto add = [&](const char* name, std::string_view value) {
        if (value.empty()) {
            conditions.unrecorded.emplace_back(name);
        } else {
            conditions.facts.push_back({name, std::string(value)});
        }
    };
    add("Microcode", sameMachine ? machine.identity.microcode : "");
    add("Usable CPUs", sameMachine ? formatCpuList(machine.usable()) : "");
    add("Source of clocks", clockSourceNames.of(checkup.source));
    return conditions;
}

void noteConditions(CheckupComparison& two) {
    const auto environments =
        mapped(two.sides, [&](const JudgedCheckup& side) { return conditionsOf(side.checkup, two.sameMachine); });
    for (const EnvironmentDifference& difference : differencesAmong(environments)) {
        const bool namesKnob = capitalized(difference.name) != difference.name;
        const Strings values = mapped(difference.values, [&](const std::string& value) {
            if (namesKnob && value == noValue) {
                return std::string("not reported");
            }
            return difference.name == "power-limit" && known(parseNumber(value)) ? value + " W" : value;
        });
        two.notes.push_back(fitForPosting(fmt::format("{}{}: {} against {}.", namesKnob ? "The setting " : "",
                                                      difference.name, values[0], values[1])));
    }
    const bool virtualMachine =
        std::ranges::any_of(two.sides, [](const JudgedCheckup& side) { return side.checkup.machine->virtualMachine; });
    two.notes.push_back(fmt::format("Each is a single run, so no difference is proven. Runs usually differ by up to 2% "
                                    "in clocks, 5% in watts, 3 °C, and 15% in latency and times{}.",
                                    virtualMachine ? ", and by more in a virtual machine" : ""));
}

void compareSides(CheckupComparison& two) {
    const Machine& first = *two.sides[0].checkup.machine;
    const Machine& second = *two.sides[1].checkup.machine;
    two.sameMachine = sameMachine(first, second);
    two.title = "Check-ups of " + machineTitle(first) + (two.sameMachine ? "" : " and " + machineTitle(second));
    Strings sentences = compareParts(two);
    sentences.insert(sentences.begin(), capitalized(describeDifferences(two)));
    two.headline = join(sentences, " ");
    noteConditions(two);
}

} // namespace

std::string formatPartFigure(double value, std::string_view unit) {
    if (!known(value)) {
        return "-";
    }
    if (unit == "MHz") {
        return formatClock(value);
    }
    if (unit.starts_with("ops/") || unit.starts_with("flop/")) {
        return formatQuantity(value, unit);
    }
    const int threeDigits = (std::abs(value) < 9.995 ? 1 : 0) + (std::abs(value) < 99.95 ? 1 : 0);
    const bool attached = unit == "%" || unit == "/s";
    const int decimals = attached || unit == "°C" ? 0 : threeDigits;
    return fmt::format("{}{}{}", formatFixed(value, decimals), attached ? "" : " ", unit);
}

std::string formatShift(const ComparedFigure& figure) {
    const double difference = figure.after - figure.before;
    if (!known(difference)) {
        return "";
    }
    // A percentage of next to nothing would be as large as it is meaningless.
    const UsualSpread spread = usualSpreadOf(figure.unit);
    if (spread.share > 0 && figure.before > spread.amount) {
        return fmt::format("{:+.1f}%", std::round(1000 * difference / figure.before) / 10 + 0.0);
    }
    const std::string size = figure.unit == "%" ? fmt::format("{:.0f} points", std::abs(difference))
                                                : formatPartFigure(std::abs(difference), figure.unit);
    const bool showsAsZero = size.find_first_of("123456789") == std::string::npos;
    return (difference < 0 && !showsAsZero ? "-" : "+") + size;
}

CheckupComparison compareCheckups(std::vector<Checkup> checkups, const Strings& names) {
    if (checkups.empty() || checkups.size() > 2) {
        throw UsageError("check-ups are shown alone or two side by side, and {} are given", checkups.size());
    }
    CheckupComparison comparison;
    for (Checkup& checkup : checkups) {
        redactCheckup(checkup);
        CheckupVerdict verdict = judgeCheckup(checkup);
        comparison.sides.push_back({.checkup = std::move(checkup), .verdict = std::move(verdict)});
    }
    nameSides(comparison.sides, names);
    const bool two = comparison.sides.size() > 1;
    for (const JudgedCheckup& side : comparison.sides) {
        if (!trim(side.checkup.note).empty()) {
            comparison.notes.push_back(two ? fmt::format("{}: \"{}\".", side.name, side.checkup.note)
                                           : side.checkup.note);
        }
    }
    if (two) {
        compareSides(comparison);
    } else {
        comparison.title = comparison.sides.front().verdict.title;
        comparison.headline = comparison.sides.front().verdict.headline;
        comparison.headline +=
            comparison.sides.front().checkup.finished ? "" : " The check-up was stopped before its end.";
    }
    return comparison;
}

} // namespace turboscope
