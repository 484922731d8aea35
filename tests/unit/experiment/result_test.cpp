#include "base/json.h"
#include "experiment/compare/comparison.h"
#include "experiment/results/saved_results.h"
#include "experiment/run/schedule.h"
#include "knobs/reading/settings_reader.h"
#include "support/files.h"
#include "support/rig.h"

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
    EXPECT_THAT(compareConfigurations(twice).notes, testing::Contains(testing::HasSubstr("some runs twice")));
    EXPECT_THAT(errorOf([&] { resultIn(join(lines, "") + join(lines, "")); }),
                testing::HasSubstr("a second experiment"));
}

TEST(ResultFile, NamesADamagedRunAndSchedulesThatOne) {
    Strings lines = releasedLines();
    std::string& damaged = lines[lines.size() - 3];
    const Json lost = parseJson(damaged);
    damaged = damaged.substr(0, 30) + '\n';
    Result result = resultIn(join(lines, ""));
    EXPECT_THAT(compareConfigurations(result).notes,
                testing::Contains(testing::StartsWith(fmt::format("result:{}:", lines.size() - 2))));
    result.plan.warmUpRuns = 0;
    Schedule schedule(result);
    ASSERT_EQ(schedule.left(), 1);
    const ScheduledRun turn = schedule.next().value();
    EXPECT_EQ(turn.configuration, integerAt(lost, "arm"));
    EXPECT_EQ(turn.round, integerAt(lost, "round"));
    EXPECT_FALSE(schedule.next());
}

TEST(Schedule, KeepsTheOrderOfAReleasedResult) {
    const Result released = resultIn(fileText(releasedResult));
    Schedule schedule({released.plan});
    ASSERT_EQ(schedule.left(), released.runs.size());
    for (const turboscope::Run& run : released.runs) {
        const ScheduledRun turn = schedule.next().value();
        EXPECT_EQ(std::pair(turn.configuration, turn.round), std::pair(run.configuration, run.round));
    }
}

TEST(Disturbances, AreReadFromTheTextsThatOlderFilesHold) {
    const Strings texts{"foreign load: 184% of a CPU",
                        "steal time: 10%",
                        "throttling",
                        "overwritten setting: turbo: on -> off",
                        "suspend or hotplug",
                        "escaped affinity",
                        "stopped",
                        "failed: 'sh -c 'exit 1'' failed with status 1, and printed nothing",
                        "cosmic rays: 2"};
    using enum DisturbanceKind;
    const Disturbances expected{{ForeignLoad, "184% of a CPU"},
                                {StealTime, "10%"},
                                {Throttling},
                                {OverwrittenSetting, "turbo: on -> off"},
                                {SuspendOrHotplug},
                                {EscapedAffinity},
                                {Stopped},
                                {Failed, "failed with status 1, and printed nothing", "'sh -c 'exit 1''"},
                                {Other, "cosmic rays: 2"}};
    EXPECT_EQ(Disturbances::ofRecord({{"taints", texts}}), expected);
    EXPECT_EQ(expected.texts(), texts);
    EXPECT_EQ(expected[1].cause(), "the hypervisor (steal time)");
}

TEST(Disturbances, AreStoredByKindWhateverTheirTextsSay) {
    turboscope::Run run;
    run.disturbances = {{DisturbanceKind::StealTime, "10%"},
                        {DisturbanceKind::Failed, "didn't end 'soon' enough", "'make'"},
                        {DisturbanceKind::Other, "cosmic rays: 2"}};
    Json record = runToJson(run);
    record["taints"] = {"reworded"};
    EXPECT_EQ(Disturbances::ofRecord(record), run.disturbances);
    record["disturbances"][0]["kind"] = "sunspots";
    EXPECT_EQ(Disturbances::ofRecord(record)[0], (Disturbance{DisturbanceKind::Other, "sunspots: 10%"}));
}

TEST(Environment, DifferencesHaveKeysWhateverTheirNames) {
    const Result first = resultIn(fileText(releasedResult));
    Result second = first;
    Machine machine = *first.machine;
    machine.identity.brand = "Other(R) CPU";
    second.machine = std::make_shared<Machine>(machine);
    second.plan.factors.push_back({"Size", {"4"}});
    const auto differences = differencesAmong({environmentOf(first), environmentOf(second)});
    ASSERT_EQ(differences.size(), 2);
    EXPECT_EQ(differences[0].key, FactKey::Processor);
    EXPECT_EQ(differences[0].briefs[1], "Other");
    EXPECT_EQ(differences[1].key, FactKey::Setting);
    EXPECT_THAT(differences[1].briefs, ElementsAre("", "Size 4"));
}

TEST(Environment, OnlyTheRatedClocksMayDifferForAResume) {
    const Result first = resultIn(fileText(releasedResult));
    Machine machine = *first.machine;
    machine.busMhz = 123;
    machine.kinds[0].baseMhz = 1234;
    Result second{first.plan, std::make_shared<Machine>(machine), first.settings};
    const auto differences = [&] { return differencesAmong({environmentOf(first), environmentOf(second)}); };
    const auto differsIn = [](const char* name, const auto& values) {
        return testing::Contains(testing::AllOf(testing::Field(&EnvironmentDifference::name, name),
                                                testing::Field(&EnvironmentDifference::values, values)));
    };
    EXPECT_THAT(differences(), differsIn("Base clock", testing::_));
    EXPECT_NO_THROW(checkSameEnvironment(first, second.machine, first.settings));
    machine.kernel = "Another";
    EXPECT_THAT(errorOf([&] { checkSameEnvironment(first, std::make_shared<Machine>(machine), first.settings); }),
                testing::HasSubstr("has changed: Kernel:"));
    second.plan.metric = "a=(.*)";
    second.plan.prepare = "sync";
    EXPECT_THAT(differences(), differsIn("Metric", ElementsAre("none", "a=(.*)")));
    EXPECT_THAT(differences(), differsIn("Prepare", ElementsAre("none", "sync")));
}

TEST(Environment, AReleasedResultResumesUnderSettingsThatItCouldNotRecord) {
    const Result result = resultIn(fileText(releasedResult));
    Machine machine = *result.machine;
    machine.bootArguments = "nohz=off";
    Settings settings = *result.settings;
    settings.tunables["platform-profile"] = "balanced";
    EXPECT_NO_THROW(
        checkSameEnvironment(result, std::make_shared<Machine>(machine), std::make_shared<Settings>(settings)));
}

TEST(Environment, BootArgumentsNameNoDiskOrHost) {
    EXPECT_EQ(
        speedBootArguments("BOOT_IMAGE=/vmlinuz root=UUID=12 nohz=off ip=10.0.0.1 intel-pstate=passive -- idle=x"),
        "nohz=off intel-pstate=passive");
}

TEST(Environment, ACommandResumesOnlyInItsOwnFolder) {
    Result result = resultIn(fileText(releasedResult));
    result.plan.command = {"cat", "value"};
    for (const std::string& folder : {std::string(), commandFolder(result.plan)}) {
        result.folder = folder;
        EXPECT_NO_THROW(checkSameEnvironment(result, result.machine, result.settings));
    }
    result.folder = "/elsewhere";
    EXPECT_THAT(errorOf([&] { checkSameEnvironment(result, result.machine, result.settings); }),
                testing::HasSubstr("Folder: /elsewhere"));
}

TEST(SavedResults, AreLabelledWithTheirDate) {
    EXPECT_EQ(savedResultLabel("/data/2026-01-31-120559-idle-depth.tscope"), "01-31 12:05  idle-depth");
    EXPECT_EQ(savedResultLabel("/data/before-the-update-of-v1.2.tscope"), "before-the-update-of-v1.2");
}

TEST(Comparing, BringsFilesToOneUnitOrSaysThatItCannot) {
    const ScratchFolder folder;
    const auto compared = [&](const std::string& first, const std::string& second) {
        return compareFiles({folder.write("a", first), folder.write("b", second)});
    };
    EXPECT_DOUBLE_EQ(compared("time (ms)\n950\n960\n970\n", "time (s)\n1.1\n1.2\n1.15\n").sets[1].summary.mean, 1150);
    for (const char* first : {"950\n960\n970\n", "950 MB\n960 MB\n970 MB\n"}) {
        const Comparison comparison = compared(first, "950 ms\n960 ms\n970 ms\n");
        EXPECT_FALSE(comparison.sets[1].change.baseline);
        EXPECT_THAT(comparison.notes, testing::ElementsAre(testing::HasSubstr("not compared")));
    }
    EXPECT_THAT(compared("1.1\n1.2\n1.3\n", "950 ms\n960 ms\n970 ms\n").notes, testing::IsEmpty());
}

} // namespace
} // namespace turboscope
