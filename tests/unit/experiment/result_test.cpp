#include "comparison/comparison.h"
#include "experiment/kept_results.h"
#include "experiment/schedule.h"
#include "sampling/boot_arguments.h"
#include "support/files.h"
#include "support/rig.h"
#include "text/json_text.h"

namespace turboscope {
namespace {

const std::string releasedResult = TURBOSCOPE_SOURCE_DIR "/tests/data/result-v1.tscope";

/// The lines of the released result, each with its ending. The last is a run.
Strings releasedLines() {
    const std::string text = fileText(releasedResult);
    Strings lines;
    for (const std::string_view line : words(text, "\n")) {
        lines.push_back(std::string(line) + '\n');
    }
    return lines;
}

TEST(ResultFile, CountsEachRunOnce) {
    const Strings lines = releasedLines();
    const Result twice = resultIn(join(lines, "") + lines.back());
    EXPECT_EQ(twice.runsDone(), twice.runsPlanned());
    EXPECT_THAT(compareArms(twice).notes, testing::Contains(testing::HasSubstr("some runs twice")));
    EXPECT_THAT(errorOf([&] { resultIn(join(lines, "") + join(lines, "")); }),
                testing::HasSubstr("a second experiment"));
}

TEST(ResultFile, NamesADamagedRunAndSchedulesThatOne) {
    Strings lines = releasedLines();
    std::string& damaged = lines[lines.size() - 3];
    const Json lost = parseJson(damaged);
    damaged = damaged.substr(0, 30) + '\n';
    Result result = resultIn(join(lines, ""));
    EXPECT_THAT(compareArms(result).notes,
                testing::Contains(testing::StartsWith(fmt::format("result:{}:", lines.size() - 2))));
    result.plan.warmUpRuns = 0;
    Schedule schedule(result);
    ASSERT_EQ(schedule.left(), 1);
    const Turn turn = schedule.next().value();
    EXPECT_EQ(turn.arm, integerAt(lost, "arm"));
    EXPECT_EQ(turn.round, integerAt(lost, "round"));
    EXPECT_FALSE(schedule.next());
}

TEST(Schedule, KeepsTheOrderOfAReleasedResult) {
    const Result released = resultIn(fileText(releasedResult));
    Schedule schedule({released.plan});
    ASSERT_EQ(schedule.left(), released.runs.size());
    for (const turboscope::Run& run : released.runs) {
        const Turn turn = schedule.next().value();
        EXPECT_EQ(std::pair(turn.arm, turn.round), std::pair(run.arm, run.round));
    }
}

TEST(Taints, AreReadFromTheTextsOfAResultFile) {
    const Strings texts{"steal time: 10%", "throttling", "overwritten setting: turbo: on -> off", "cosmic rays: 2"};
    const Taints taints = Taints::fromTexts(texts);
    EXPECT_EQ(taints[0], (Taint{TaintKind::StealTime, "10%"}));
    EXPECT_EQ(taints[0].cause(), "the hypervisor (steal time)");
    EXPECT_EQ(taints[2], (Taint{TaintKind::OverwrittenSetting, "turbo: on -> off"}));
    EXPECT_EQ(taints[3].kind, TaintKind::Other);
    EXPECT_EQ(taints.texts(), texts);
}

TEST(SetUp, OnlyTheRatedClocksMayDifferForAResume) {
    const Result first = resultIn(fileText(releasedResult));
    Machine machine = *first.machine;
    machine.busMhz = 123;
    machine.kinds[0].baseMhz = 1234;
    Result second{first.plan, std::make_shared<Machine>(machine), first.settings};
    EXPECT_THAT(setUpDifferences(first, second), testing::Contains(testing::StartsWith("Base clock:")));
    EXPECT_NO_THROW(checkSameSetUp(first, second.machine, first.settings));
    machine.kernel = "Another";
    EXPECT_THAT(errorOf([&] { checkSameSetUp(first, std::make_shared<Machine>(machine), first.settings); }),
                testing::HasSubstr("has changed: Kernel:"));
    second.plan.metric = "a=(.*)";
    second.plan.prepare = "sync";
    EXPECT_THAT(setUpDifferences(first, second),
                testing::IsSupersetOf({"Metric: none -> a=(.*)", "Prepare: none -> sync"}));
}

TEST(SetUp, AReleasedResultResumesUnderSettingsThatItCouldNotRecord) {
    const Result result = resultIn(fileText(releasedResult));
    Machine machine = *result.machine;
    machine.bootArguments = "nohz=off";
    Settings settings = *result.settings;
    settings.tunables["platform-profile"] = "balanced";
    EXPECT_NO_THROW(checkSameSetUp(result, std::make_shared<Machine>(machine), std::make_shared<Settings>(settings)));
}

TEST(SetUp, BootArgumentsNameNoDiskOrHost) {
    EXPECT_EQ(
        speedBootArguments("BOOT_IMAGE=/vmlinuz root=UUID=12 nohz=off ip=10.0.0.1 intel-pstate=passive -- idle=x"),
        "nohz=off intel-pstate=passive");
}

TEST(SetUp, ACommandResumesOnlyInItsOwnFolder) {
    Result result = resultIn(fileText(releasedResult));
    result.plan.command = {"cat", "value"};
    for (const std::string& folder : {std::string(), commandFolder(result.plan)}) {
        result.folder = folder;
        EXPECT_NO_THROW(checkSameSetUp(result, result.machine, result.settings));
    }
    result.folder = "/elsewhere";
    EXPECT_THAT(errorOf([&] { checkSameSetUp(result, result.machine, result.settings); }),
                testing::HasSubstr("Folder: /elsewhere"));
}

TEST(KeptResults, AreLabelledWithTheirDate) {
    EXPECT_EQ(keptResultLabel("/data/2026-01-31-120559-idle-depth.tscope"), "01-31 12:05  idle-depth");
    EXPECT_EQ(keptResultLabel("/data/before-the-update-of-v1.2.tscope"), "before-the-update-of-v1.2");
}

TEST(Comparing, BringsFilesToOneUnitOrSaysThatItCannot) {
    const ScratchFolder folder;
    const auto compared = [&](const std::string& first, const std::string& second) {
        return compareFiles({folder.write("a", first), folder.write("b", second)});
    };
    EXPECT_DOUBLE_EQ(compared("time (ms)\n950\n960\n970\n", "time (s)\n1.1\n1.2\n1.15\n").sets[1].summary.mean, 1150);
    for (const char* first : {"950\n960\n970\n", "950 MB\n960 MB\n970 MB\n"}) {
        const Comparison comparison = compared(first, "950 ms\n960 ms\n970 ms\n");
        EXPECT_EQ(comparison.sets[1].verdict, "");
        EXPECT_THAT(comparison.notes, testing::ElementsAre(testing::HasSubstr("not compared")));
    }
    EXPECT_THAT(compared("1.1\n1.2\n1.3\n", "950 ms\n960 ms\n970 ms\n").notes, testing::IsEmpty());
}

} // namespace
} // namespace turboscope
