#include "saved_checkups.h"

namespace turboscope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Checkup labelledCheckup(const std::string& label) {
    Checkup checkup = laptopCheckup();
    checkup.label = label;
    return checkup;
}

template <typename Edit>
Checkup withSustained(Checkup checkup, const Edit& edit) {
    SustainedPart part = checkup.sustained.value_or(SustainedPart());
    edit(part);
    checkup.sustained = part;
    return checkup;
}

template <typename Edit>
Checkup withMachine(Checkup checkup, const Edit& edit) {
    Machine machine = *checkup.machine;
    edit(machine);
    checkup.machine = std::make_shared<const Machine>(machine);
    return checkup;
}

Checkup withSustainedClock(double factor) {
    return withSustained(labelledCheckup("after"), [&](SustainedPart& part) {
        for (SustainedPoint& point : part.points) {
            point.mhzByGroup = mapped(point.mhzByGroup, [&](double mhz) { return mhz * factor; });
        }
    });
}

std::optional<Shift> sustainedClockShift(const CheckupComparison& two) {
    for (const ComparedFigure& figure : two.figures) {
        if (figure.part == Part::Sustained && figure.key == "mhz") {
            return figure.shift;
        }
    }
    return std::nullopt;
}

TEST(CheckupComparison, NamesAClockOnlyBeyondTwoPercent) {
    const auto against = [](double factor) {
        return compareCheckups({labelledCheckup("before"), withSustainedClock(factor)});
    };
    EXPECT_THAT(against(1.019).headline, HasSubstr("about the same: no figure"));
    EXPECT_EQ(sustainedClockShift(against(1.019)), Shift::Same);
    EXPECT_THAT(against(1.021).headline, HasSubstr("sustained clock up from"));
    EXPECT_EQ(sustainedClockShift(against(1.021)), Shift::Better);
    EXPECT_EQ(sustainedClockShift(against(0.979)), Shift::Worse);
    EXPECT_THAT(against(1).notes, ElementsAre(HasSubstr("single run")));
}

TEST(CheckupComparison, NamesHeatOnlyBeyondThreeDegrees) {
    const auto headlineWhenCoolerBy = [](double celsius) {
        const Checkup cooler = withSustained(labelledCheckup("after"), [&](SustainedPart& part) {
            part.restC -= celsius;
            for (SustainedPoint& point : part.points) {
                point.temperatureC -= celsius;
            }
        });
        return compareCheckups({labelledCheckup("before"), cooler}).headline;
    };
    EXPECT_THAT(headlineWhenCoolerBy(2.9), HasSubstr("about the same: no figure"));
    EXPECT_THAT(headlineWhenCoolerBy(3.1), testing::ContainsRegex("down from [0-9]+ °C to [0-9]+ °C"));
}

TEST(CheckupComparison, LeavesOutLoadsOfUnlikeLengthAndSpoiltParts) {
    const Checkup shorter = withSustained(withSustainedClock(1.2), [](SustainedPart& part) { part.points.resize(80); });
    const CheckupComparison unlike = compareCheckups({labelledCheckup("before"), shorter});
    EXPECT_EQ(sustainedClockShift(unlike), std::nullopt);
    EXPECT_THAT(unlike.notes,
                Contains("The sustained loads lasted 1 min and 20 s, so their figures are not compared."));

    const Checkup spoilt = withSustained(withSustainedClock(0.5), [](SustainedPart& part) {
        part.interference.spoiltBy = "other programs took 300% of a CPU";
        part.diagnosis = {.cause = "thermal", .fault = true};
    });
    const CheckupComparison blameless = compareCheckups({labelledCheckup("before"), spoilt});
    EXPECT_EQ(sustainedClockShift(blameless), std::nullopt);
    EXPECT_THAT(blameless.headline, HasSubstr("about the same"));
    EXPECT_THAT(blameless.notes, Contains(HasSubstr("not both were run and judged: Sustained")));
}

TEST(CheckupComparison, BlamesNoMachineForTheWorkThatOtherProgramsTook) {
    Checkup disturbed = labelledCheckup("after");
    OneCorePart part = disturbed.oneCore.value_or(OneCorePart());
    part.best.watts *= 2;
    disturbed.oneCore = part;
    EXPECT_THAT(compareCheckups({labelledCheckup("before"), disturbed}).headline, HasSubstr("power with one core"));
    part.best.interference.spoiltBy = "other programs took 90% of a CPU";
    disturbed.oneCore = part;
    const CheckupComparison two = compareCheckups({labelledCheckup("before"), disturbed});
    EXPECT_THAT(two.headline, HasSubstr("about the same: no figure"));
    EXPECT_THAT(two.notes, Contains(HasSubstr("One core: other activity")));
}

TEST(CheckupComparison, SaysWhenNothingCanBeCompared) {
    Checkup empty{.machine = laptopCheckup().machine, .settings = laptopCheckup().settings};
    empty.groups = laptopCheckup().groups;
    EXPECT_THAT(compareCheckups({laptopCheckup(), empty}).headline, HasSubstr("no figure that can be compared"));
}

TEST(CheckupComparison, NotesTheConditionsThatDiffer) {
    const auto on = [](const std::string& kernel, const std::string& microcode, PowerSource source, TurboState turbo) {
        Checkup checkup = withMachine(laptopCheckup(), [&](Machine& machine) {
            machine.kernel = kernel;
            machine.identity.microcode = microcode;
        });
        Settings settings = *checkup.settings;
        settings.powerSource = source;
        settings.turbo = turbo;
        checkup.settings = std::make_shared<const Settings>(settings);
        return checkup;
    };
    const Checkup before = on("Linux 6.1", "0x123", PowerSource::Mains, TurboState::On);
    const Strings notes =
        compareCheckups({before, on("Linux 6.8", "0x12b", PowerSource::Battery, TurboState::Off)}).notes;
    EXPECT_THAT(notes, Contains("Kernel: Linux 6.1 against Linux 6.8."));
    EXPECT_THAT(notes, Contains("Microcode: 0x123 against 0x12b."));
    EXPECT_THAT(notes, Contains("The setting turbo: on against off."));
    EXPECT_THAT(notes, Contains(testing::StartsWith("Power source: ")).Times(1));
    EXPECT_THAT(compareCheckups({before, on("Linux 6.1", "", PowerSource::Unknown, TurboState::On)}).notes,
                ElementsAre(HasSubstr("single run")));
}

TEST(CheckupComparison, LeavesOutAcrossMachinesWhatHoldsOnlyForOne) {
    const Checkup friends = withMachine(laptopCheckup(), [](Machine& machine) {
        machine.identity.brand = "AMD Ryzen 7 7840U w/ Radeon 780M Graphics";
    });
    const CheckupComparison across = compareCheckups({laptopCheckup(), friends});
    const CheckupComparison within = compareCheckups({laptopCheckup(), laptopCheckup()});
    EXPECT_FALSE(across.sameMachine);
    EXPECT_EQ(across.sides[1].name, "Ryzen 7 7840U (simulated)");
    EXPECT_EQ(findBy(across.figures, &ComparedFigure::unit, "°C/W"), nullptr);
    EXPECT_NE(findBy(within.figures, &ComparedFigure::unit, "°C/W"), nullptr);
}

TEST(CheckupComparison, GivesTheSidesDifferentNames) {
    const auto names = [](const Checkup& first, const Checkup& second, const Strings& files) {
        return mapped(compareCheckups({first, second}, files).sides, &JudgedCheckup::name);
    };
    EXPECT_THAT(names(labelledCheckup("old"), laptopCheckup(), {"a", "b"}), ElementsAre("old", "b"));
    EXPECT_THAT(names(labelledCheckup("x"), labelledCheckup("x"), {"a", "b"}), ElementsAre("x, a", "x, b"));
    EXPECT_THAT(names(laptopCheckup(), laptopCheckup(), {"a", "a"}), ElementsAre("first", "second"));
    EXPECT_THROW(compareCheckups({laptopCheckup(), laptopCheckup(), laptopCheckup()}), UsageError);
}

TEST(CheckupComparison, WritesAShiftInTheUnitThatSuitsIt) {
    EXPECT_EQ(formatShift({.unit = "MHz", .before = 4000, .after = 4250}), "+6.3%");
    EXPECT_EQ(formatShift({.unit = "MHz", .before = 4000, .after = 3999.9}), "+0.0%");
    EXPECT_EQ(formatShift({.unit = "°C", .before = 95, .after = 86}), "-9 °C");
    EXPECT_EQ(formatShift({.unit = "%", .before = 80, .after = 92}), "+12 points");
    EXPECT_EQ(formatShift({.unit = "ms", .before = 0, .after = 1.5}), "+1.50 ms");
    EXPECT_EQ(formatShift({.unit = "W", .before = 10}), "");
}

TEST(CheckupText, FitsEightyColumnsAndKeepsAFilesTextAsText) {
    Checkup checkup = labelledCheckup("<b>|\x1b[2J" + std::string(150, 'x'));
    checkup.note = "see /home/alice/notes";
    for (const CheckupComparison& shown : {compareCheckups({checkup}), compareCheckups({checkup, laptopCheckup()})}) {
        const std::string text = checkupText(shown);
        for (const std::string_view line : words(text, "\n")) {
            EXPECT_LE(textWidth(line), 80U) << line;
        }
        EXPECT_THAT(text, AllOf(HasSubstr("see ~/notes"), Not(HasSubstr("\x1b"))));
        EXPECT_THAT(toMarkdown(checkupDocument(shown)), Not(HasSubstr("<b>")));
    }
}

} // namespace
} // namespace turboscope
