#include "experiment/checkup/output/checkup_text.h"

#include "base/quantities.h"
#include "experiment/compare/output/comparison_text.h"
#include "experiment/results/saved_results.h"
#include "files/redaction.h"
#include "machine/summary.h"

namespace turboscope {
namespace {

/// Leaves out the columns of figures in which none is known, such as watts without privilege.
Section figureTable(std::string heading, Table table) {
    for (std::size_t column = table.header.size(); column-- > 1;) {
        if (std::ranges::all_of(table.rows, [&](const Strings& row) { return row[column] == "-"; })) {
            const auto offset = static_cast<std::ptrdiff_t>(column);
            table.header.erase(table.header.begin() + offset);
            for (Strings& row : table.rows) {
                row.erase(row.begin() + offset);
            }
        }
    }
    return {.heading = std::move(heading), .table = wrapCells(table, checkupTextWidth)};
}

Section ladderSection(const LadderPart& ladder) {
    const auto rowOf = [](const LadderStep& step) {
        return Strings{std::to_string(step.cores), formatClock(step.reading.mhz), formatClock(step.reading.expectedMhz),
                       formatPartFigure(step.reading.watts, "W")};
    };
    return figureTable(std::string(titleOf(Part::Ladder)),
                       {{"Busy cores", "Clock", "Expected", "Power"}, mapped(ladder.steps, rowOf), 0});
}

Section widthsSection(const VectorPart& vector) {
    const auto rowOf = [](const WidthReading& width) {
        return Strings{width.bits == 0 ? "scalar" : fmt::format("{}-bit", width.bits), formatClock(width.oneCore.mhz),
                       formatClock(width.allCores.mhz), formatPartFigure(width.allCores.watts, "W")};
    };
    return figureTable(std::string(titleOf(Part::Vector)),
                       {{"Work", "One core", "All cores", "Power of all"}, mapped(vector.widths, rowOf), 1});
}

Section stepsDownSection(const SustainedPart& sustained) {
    const auto rowOf = [](const StepDown& step) {
        const auto fall = [](double from, double to, std::string_view unit) {
            return known(from - to) ? formatPartFigure(from, unit) + " to " + formatPartFigure(to, unit) : "-";
        };
        const Diagnosis& why = step.diagnosis;
        return Strings{fmt::format("{} {:.1f} s", step.gradual ? "from" : "at", step.atS),
                       why.cause.empty() ? "not found" : why.cause + (why.likely ? " (likely)" : ""),
                       fall(step.fromMhz, step.toMhz, "MHz"), fall(step.fromW, step.toW, "W")};
    };
    return figureTable("Steps down", {{"When", "Cause", "Clock", "Power"}, mapped(sustained.steps, rowOf), 2});
}

std::vector<ListItem> methodPoints(const CheckupComparison& comparison) {
    std::vector<ListItem> points;
    for (const Part part : allParts) {
        if (std::ranges::any_of(comparison.sides, [&](const JudgedCheckup& side) { return side.checkup.has(part); })) {
            points.push_back({std::string(titleOf(part)), std::string(methodOf(part))});
        }
    }
    return points;
}

Section repeatSection(const CheckupComparison& comparison, const DocumentOptions& options) {
    if (options.hideCommands) {
        return {};
    }
    Section section{.smallPrint = comparison.sides.size() > 1 ? "To repeat them:" : "To repeat it:"};
    for (const JudgedCheckup& side : comparison.sides) {
        addOnce(section.commands, side.verdict.command);
    }
    return section;
}

std::string describeSide(const Checkup& checkup, const std::string& first) {
    Strings facts{first};
    addOnce(facts, localTimeText(checkup.startedS));
    facts.push_back(topologySummary(*checkup.machine));
    std::erase(facts, "");
    return join(facts, " · ");
}

Sections sectionsOfOne(const CheckupComparison& one) {
    const Checkup& checkup = one.sides.front().checkup;
    const CheckupVerdict& verdict = one.sides.front().verdict;
    Table overview{{"Part", "Figure", "Verdict"}, {}, 3};
    Section summaries;
    Section advice{.heading = "What to do"};
    for (const PartVerdict& part : verdict.parts) {
        overview.rows.push_back(
            {part.title, part.grade == Grade::NotRun ? "-" : part.figure, std::string(gradeWords.of(part.grade))});
        summaries.points.push_back({part.title, part.summary});
        if (ListItem* same = findBy(advice.points, &ListItem::prose, part.advice)) {
            same->subject += ", " + part.title;
        } else if (!part.advice.text().empty()) {
            advice.points.push_back({part.title, part.advice});
        }
    }
    return {{.table = wrapCells(overview, checkupTextWidth)},
            summaries,
            advice,
            checkup.ladder ? ladderSection(*checkup.ladder) : Section(),
            checkup.vector ? widthsSection(*checkup.vector) : Section(),
            checkup.sustained ? stepsDownSection(*checkup.sustained) : Section(),
            {.heading = "Notes", .points = listSection(one.notes).points},
            {.heading = "Method", .points = methodPoints(one)},
            {.paragraphs = {verdict.conditions}}};
}

/// Their names, where those are short enough.
Strings columnNames(const CheckupComparison& two) {
    constexpr std::size_t widest = 16;
    const Strings names = mapped(two.sides, &JudgedCheckup::name);
    return textWidth(names[0]) <= widest && textWidth(names[1]) <= widest ? names : Strings{"First", "Second"};
}

Sections sectionsOfTwo(const CheckupComparison& two) {
    constexpr EnumNames<Shift, 4> remarks{{"", "better", "worse", "differs"}};
    const Strings columns = columnNames(two);
    Table grades{{"Part", columns[0], columns[1]}, {}, 3};
    for (const Part part : allParts) {
        const Strings cells = mapped(two.sides, [&](const JudgedCheckup& side) {
            const PartVerdict* verdict = side.verdict.find(part);
            return std::string(gradeWords.of(verdict != nullptr ? verdict->grade : Grade::NotRun));
        });
        if (two.sides[0].verdict.find(part) != nullptr || two.sides[1].verdict.find(part) != nullptr) {
            grades.rows.push_back({std::string(titleOf(part)), cells[0], cells[1]});
        }
    }
    Table figures{{"Figure", columns[0], columns[1], "Change"}, {}, 1};
    for (const ComparedFigure& figure : two.figures) {
        figures.rows.push_back(
            {figure.title, formatPartFigure(figure.before, figure.unit), formatPartFigure(figure.after, figure.unit),
             std::string(trim(fmt::format("{} {}", remarks.of(figure.shift), formatShift(figure))))});
    }
    Section each;
    Section conditions;
    for (std::size_t i = 0; i < two.sides.size(); ++i) {
        const JudgedCheckup& side = two.sides[i];
        const std::string facts = describeSide(side.checkup, side.name == columns[i] ? "" : side.name);
        each.points.push_back({columns[i], facts + ". " + side.verdict.headline});
        conditions.points.push_back({columns[i], side.verdict.conditions});
    }
    return {{.table = wrapCells(grades, checkupTextWidth)},
            each,
            {.table = wrapCells(figures, checkupTextWidth)},
            {.heading = "Notes", .points = listSection(two.notes).points},
            {.heading = "Method", .points = methodPoints(two)},
            {.heading = "Conditions", .points = conditions.points}};
}

} // namespace

Document documentOf(const CheckupComparison& comparison, const DocumentOptions& options) {
    const bool one = comparison.sides.size() == 1;
    const Checkup& first = comparison.sides.front().checkup;
    Document document{.title = comparison.title,
                      .subtitle = one ? describeSide(first, first.label) : "",
                      .sections = {{.lead = comparison.headline}}};
    append(document.sections, one ? sectionsOfOne(comparison) : sectionsOfTwo(comparison));
    document.sections.push_back(repeatSection(comparison, options));
    return document;
}

Document checkupDocument(const CheckupComparison& comparison) {
    return documentOf(comparison, {});
}

std::string checkupText(const CheckupComparison& comparison) {
    Document document = checkupDocument(comparison);
    if (std::ranges::none_of(comparison.sides, &std::string::empty, &JudgedCheckup::file)) {
        Strings command{"turboscope"};
        for (const JudgedCheckup& side : comparison.sides) {
            const std::string path = side.file.starts_with('-') ? "./" + side.file : side.file;
            command.push_back(side.file == "-" ? "FILE" : redacted(shellQuote(path), TextKind::Command));
        }
        command.emplace_back("--report checkup.png");
        document.sections.push_back({.smallPrint = "To get the page, with its charts:", .commands = {command}});
    }
    return toText(document, checkupTextWidth);
}

} // namespace turboscope
