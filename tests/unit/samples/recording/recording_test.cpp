#include "base/json.h"
#include "samples/format/program_formats.h"
#include "samples/recording/sample_record.h"
#include "sampling/monitor.h"
#include "simulator/simulator.h"
#include "support/faulty_simulator.h"
#include "support/logs.h"

#include <rapidcheck.h>

namespace turboscope {
namespace {

Log watchDemo(const std::string& model) {
    Log log;
    FaultySimulator os(model, Simulator::Clock::Fake);
    Monitor monitor(os, {}, 1, true, [&](const Update& update) { log.add(update); });
    for (int second = 0; second < 5; ++second) {
        if (second == 1) {
            os.setLoad(0, 0.7);
            monitor.addEvent(EventKind::Load, "a \"load\"\non CPU 0");
        } else if (second == 3) {
            os.resetCounters(30);
        }
        os.sleep(1);
        monitor.tick();
    }
    return log;
}

std::string recorded(const std::vector<Update>& updates) {
    const ScratchFolder folder;
    RecordingWriter writer(folder.path("a.tscope"), IfExists::Refuse);
    for (const Update& update : updates) {
        writer.write(update);
    }
    return fileText(folder.path("a.tscope"));
}

const std::string smallHeader = R"({"format":"tscope","version":1,"fields":{"cpu":["later","busy_mhz","cpu"]},)"
                                R"("machine":{"cpus":[{"cpu":1},{"cpu":0,"kind":"lost"},{"cpu":1}]},"later":1})"
                                "\n";
const std::string smallSample = R"({"type":"sample","time":1,"interval":1,"cpus":[[0,2000,1],[0,1000,0,9]],"x":1})"
                                "\n";

TEST(Recording, GivesBackThePrograms) {
    Log live;
    Simulator os("desktop", Simulator::Clock::Fake);
    Monitor monitor(os, {}, 1, true, [&](const Update& update) { live.add(update); });
    monitor.followPrograms(ProgramFocus());
    const auto processes = allProcesses(os);
    for (const ThreadRecord& thread : threadsOf(os, findBy(processes, &ThreadRecord::name, "blender")->id)) {
        os.setThreadAffinity(thread.id, {1, 2, 3});
    }
    for (int second = 0; second < 3; ++second) {
        os.sleep(1);
        monitor.tick();
    }
    const auto printed = [&](const Log& log) {
        std::string text;
        for (const Update& update : log.updates) {
            if (const auto* sample = std::get_if<SamplePtr>(&update)) {
                text += programsText(*monitor.sampler().machine(), *(*sample)->programs, true);
            }
        }
        return text;
    };
    EXPECT_THAT(printed(live), AllOf(HasSubstr("blender"), HasSubstr("busiest thread"), HasSubstr("CPUs 1-3")));
    EXPECT_EQ(printed(logOf(recorded(live.updates))), printed(live));
}

TEST(Recording, LeavesOutDamagedProgramsAndKeepsTheRest) {
    const std::string line = R"({"type":"sample","time":1,"interval":1,"programs":{"interval":1,"list":[)"
                             R"(7,[-1,0,"a",1,[1]],[5,0,"b",1,["x"]],[6,0,9,1,[0.25]],)"
                             R"([8,3,"c",1,[0.5,-1,0,[1,0.4,3000,0,0.1,900,99999,1,1,2],"0-"]]]}})";
    const Programs programs = *SampleParser().parse(line).value_or(Sample()).programs;
    EXPECT_THAT(mapped(programs.programs, &ProgramUse::label), ElementsAre("c", "process 6"));
    const RunTime& time = programs.programs.at(0).all;
    EXPECT_THAT(mapped(time.cpus, &CpuTime::cpu), ElementsAre(1));
    EXPECT_FALSE(known(time.waitS) || time.allowed || known(programs.otherPct()));
    EXPECT_EQ(SampleParser().parse(R"({"type":"sample","programs":{"interval":0}})").value_or(Sample()).programs,
              nullptr);
}

TEST(Recording, GivesBackWhatWatchPrinted) {
    for (const char* model : {"i5-650", "hybrid", "server:8"}) {
        const Log live = watchDemo(model);
        const Log reopened = logOf(recorded(live.updates));
        EXPECT_THAT(reopened.warnings, IsEmpty());
        for (const auto format : {SampleFormat::Text, SampleFormat::JsonLines, SampleFormat::Csv}) {
            EXPECT_EQ(reopened.printed(format), live.printed(format)) << model;
        }
        EXPECT_EQ(machineToJson(reopened.machine(), *reopened.timeline.settings),
                  machineToJson(live.machine(), *live.timeline.settings));
        EXPECT_EQ(listSettings(*reopened.timeline.settings), listSettings(*live.timeline.settings));
        EXPECT_EQ(reopened.timeline.events.at(0).text, "a \"load\"\non CPU 0");
        EXPECT_TRUE(reopened.sample(3).gap);
    }
}

TEST(Recording, KeepsAnyFigureAsItPrints) {
    const MachinePtr machine = watchDemo("i5-650").timeline.machine;
    EXPECT_TRUE(rc::check([&](int clock, int busy, bool throttled) {
        CpuSample cpu{.throttled = throttled,
                      .busyMhz = static_cast<float>(clock % 6000000) / 1000,
                      .busyPct = static_cast<float>(busy % 10000) / 1000};
        cpu.statePct[2] = cpu.busyPct;
        const PackageSample package{.watts = cpu.busyPct, .limits = static_cast<unsigned>(busy) % 32};
        Log live;
        live.add(machine);
        live.add(std::make_shared<const Sample>(Sample{1.7e9 + clock / 7e3, 0.1, false, {cpu}, {package}, "é\x1b"}));
        RC_ASSERT(logOf(recorded(live.updates)).printed() == live.printed());
    }));
}

TEST(Recording, CutAtAnyByteLosesOnlyTheCutRecord) {
    const std::string file = recorded(watchDemo("i5-650").updates);
    const std::size_t headerBytes = file.find('\n');
    const std::string whole = logOf(file).printed();
    EXPECT_TRUE(rc::check([&] {
        const auto size = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(1, file.size()));
        const std::string kept = file.substr(0, size);
        if (size < headerBytes) {
            RC_ASSERT(refusalOf(kept) == "log:1: the recording's header is cut short");
            return;
        }
        const Log log = logOf(kept);
        const auto records = std::count(file.begin(), file.begin() + static_cast<std::ptrdiff_t>(size) + 1, '\n');
        RC_ASSERT(log.updates.size() == static_cast<std::size_t>(records) + 1); // The header holds two.
        RC_ASSERT(whole.starts_with(log.printed()));
        RC_ASSERT(log.warnings.empty() == (kept.back() == '\n' || file[size] == '\n'));
    }));
}

TEST(Recording, Version1Opens) {
    const Log log = logOf(fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/version-1.tscope"));
    EXPECT_THAT(log.warnings, IsEmpty());
    EXPECT_TRUE(log.machine().simulated());
    EXPECT_EQ(log.machine().coreCount(), 2U);
    EXPECT_NEAR(log.machine().kinds[0].ceilingMhz(1), 3466.7, 0.1);
    EXPECT_EQ(log.timeline.settings->idleLimit.at(3), "C1");
    EXPECT_EQ(log.size(), 4U);
    EXPECT_FLOAT_EQ(log.sample(1).cpus.at(0).busyMhz, 3333.3F);
    EXPECT_FLOAT_EQ(log.sample(1).cpus.at(0).busyPct, 100);
    EXPECT_FLOAT_EQ(log.sample(1).cpus.at(1).statePct[0], 100);
    EXPECT_EQ(log.timeline.events.at(0).text, "integer on CPU 0");
}

TEST(Recording, SkipsWhatItDoesNotKnowAndSortsCpus) {
    const Log log = logOf("Welcome to the server\n" + smallHeader + "{\"type\":\"run\",\"value\":3}\n" + smallSample);
    EXPECT_THAT(log.warnings, IsEmpty());
    EXPECT_EQ(log.machine().online(), (CpuSet{0, 1}));
    EXPECT_EQ(log.sample().cpus.at(0).busyMhz, 1000);
    EXPECT_EQ(log.sample().cpus.at(1).busyMhz, 2000);
    EXPECT_EQ(numberAt(log.others.at(0), "value"), 3);
}

TEST(Recording, NamesEachDamagedLine) {
    const Log log = logOf(smallHeader + "{\"type\":\"sam\n" + R"({"type":"sample","time":0,"interval":0})" + "\n" +
                          replaceAll(smallSample, "2000,1", "2000,7"));
    EXPECT_THAT(log.warnings, ElementsAre(HasSubstr("log:2: not valid JSON"), HasSubstr("log:3: the sample has no"),
                                          HasSubstr("log:4: the sample has CPUs that the machine lacks")));
    EXPECT_EQ(log.sample().cpus.size(), 1U);
}

TEST(Recording, WarnsWhereTheTimeGoesBack) {
    const Log log = logOf(smallHeader + replaceAll(smallSample, "\"time\":1", "\"time\":9e9") + smallSample +
                          replaceAll(smallSample, "\"time\":1", "\"time\":2"));
    EXPECT_THAT(log.warnings, ElementsAre(HasSubstr("log:3: the time goes back")));
}

/// Long enough to be parsed on several threads, by SampleLookahead. Sample n is on line n + 1 and runs at n MHz.
std::string longRecording(const std::map<int, std::string>& replaced = {}, std::string_view ending = "\n") {
    std::string text = smallHeader;
    for (int n = 1; n <= 3000; ++n) {
        text += replaced.contains(n)
                    ? replaced.at(n)
                    : fmt::format(R"({{"type":"sample","time":{0},"interval":1,"cpus":[[7,{0},0]],"x":"{0:200}"}})", n);
        text += ending;
    }
    return text;
}

TEST(Recording, ALongOneKeepsItsOrderAndItsLineNumbers) {
    for (const char* ending : {"\n", "\r\n", "\r"}) {
        const Log log =
            logOf(longRecording({{1500, R"({"type":"sam)"}, {1600, ""}, {2000, std::string(9, '\0') + "{"}}, ending));
        EXPECT_THAT(log.warnings,
                    ElementsAre(HasSubstr("log:1501: "), HasSubstr("log:2001: "), HasSubstr("log:2001: ")));
        ASSERT_EQ(log.size(), 2997U);
        for (const SamplePtr& sample : log.timeline.history.all()) {
            ASSERT_EQ(sample->cpus.at(0).busyMhz, sample->timeS);
        }
    }
    EXPECT_THAT(refusalOf(longRecording({{1500, replaceAll(smallSample, "2000,1", "2000,9000")}})),
                HasSubstr("log:1501: '9000' is not a CPU number"));
}

TEST(Recording, NewFieldsHoldFromTheNextLineOfALongOne) {
    const Log log = logOf(longRecording({{1500, R"({"type":"fields","fields":{"cpu":["busy_mhz","later","cpu"]}})"}}));
    EXPECT_EQ(log.sample(1498).cpus.at(0).busyMhz, 1499);
    for (std::size_t i = 1499; i < 2999; ++i) {
        ASSERT_EQ(log.sample(i).cpus.at(0).busyMhz, 7);
    }
}

TEST(Recording, ReadsASampleHoweverItsJsonIsSpelled) {
    const Log log = logOf(smallHeader + R"({ "cpus": [[100000000000000000000000, 2e3, 1.0]], "time": 9, "interval": 1,)"
                                        R"( "time": 1, "type": "s\u0061mple" })");
    EXPECT_EQ(log.sample().timeS, 1);
    EXPECT_EQ(log.sample().cpus.at(0).busyMhz, 2000);
    const auto nested = [](std::size_t levels) {
        return smallHeader +
               replaceAll(smallSample, "\"x\":1", "\"x\":" + std::string(levels, '[') + '1' + std::string(levels, ']'));
    };
    EXPECT_EQ(logOf(nested(maxJsonDepth - 1)).size(), 1U);
    EXPECT_THAT(refusalOf(nested(maxJsonDepth)), HasSubstr("nested deeper"));
}

TEST(Recording, RefusesANewerVersionAndWhatIsPastALimit) {
    EXPECT_THAT(refusalOf(R"({"format":"tscope","version":2,"program":"Turboscope 9"})"),
                HasSubstr("version 2, written by Turboscope 9"));
    EXPECT_THAT(refusalOf(replaceAll(smallHeader, "\"cpu\":0", "\"cpu\":8192")), HasSubstr("limit of 8192"));
    EXPECT_THAT(refusalOf(smallHeader + std::string(99, '[') + std::string(99, ']')),
                HasSubstr("log:2: JSON is nested deeper"));
    EXPECT_THAT(refusalOf("{\"results\": []}\n"), HasSubstr("neither a Turboscope recording nor a capture"));
    EXPECT_THAT(refusalOf(""), HasSubstr("empty"));
}

TEST(Recording, NeverOverwritesUnaskedAndAppendsAfterACut) {
    const ScratchFolder folder;
    const std::string path = folder.write("old.tscope", smallHeader + smallSample + R"({"type":"sa)");
    EXPECT_THAT(errorOf([&] { RecordingWriter(path, IfExists::Refuse); }), HasSubstr("exists already"));
    RecordingWriter(path, IfExists::Append)
        .write(std::make_shared<const Sample>(Sample{2, 1, false, {{.cpu = 0, .busyMhz = 1500}}}));
    const Log log = logOf(fileText(path));
    EXPECT_THAT(log.warnings, IsEmpty());
    EXPECT_THAT(log.firstCpuMhz(), ElementsAre(1000, 1500));
}

TEST(Recording, ReportsAFullDisk) {
    if (!std::filesystem::exists("/dev/full")) {
        GTEST_SKIP() << "there is no /dev/full";
    }
    RecordingWriter writer("/dev/full", IfExists::Refuse);
    writer.write(std::make_shared<const Machine>());
    EXPECT_THAT(errorOf([&] { writer.write(Event{}); }), HasSubstr("cannot write /dev/full: No space left"));
}

TEST(MachineJson, PrintsACaptureAsItsMachineAndUnknownsAsNull) {
    const Json json = machineToJson({.origin = Origin::Capture}, {});
    EXPECT_EQ(json, machineToJson({}, {}));
    for (const char* key : {"model", "packages", "cores", "bus_mhz", "base_mhz", "max_mhz", "frequency_driver"}) {
        EXPECT_TRUE(json.at(key).is_null()) << key;
    }
    EXPECT_EQ(json.at("turbo"), Json::array());
}

TEST(SamplePrinter, NeverPrintsIdleEntriesAsTime) {
    const Log log = watchDemo("i5-650");
    const std::string lines = log.printed();
    const Json line = parseJson(lines.substr(0, lines.find('\n')));
    const Json& cpu = line.at("cpus").at(0);
    EXPECT_NEAR(numberAt(cpu.at("idle_pct"), "idle"), 100 - numberAt(cpu, "busy_pct"), 0.011);
    EXPECT_EQ(cpu.at("idle_pct").size(), 1U);
    EXPECT_EQ(numberAt(cpu.at("cx_usage_pct"), "C1"), 100);
    EXPECT_TRUE(flagAt(line, "simulated"));
    EXPECT_THAT(log.printed(SampleFormat::Text), HasSubstr("(simulated); clocks from APERF/MPERF"));
    EXPECT_THAT(log.printed(SampleFormat::Text), HasSubstr("shares of idle entries"));
}

TEST(SamplePrinter, KeepsCsvColumnsWhenTheMachineChanges) {
    Log log = watchDemo("hybrid");
    for (const Update& update : watchDemo("i5-650").updates) {
        log.add(update);
    }
    const std::string csv = log.printed(SampleFormat::Csv);
    const auto rows = words(csv, "\n");
    EXPECT_EQ(rows.size(), 1 + 5 * 16 + 5 * 4U);
    for (const auto row : rows) {
        EXPECT_EQ(std::count(row.begin(), row.end(), ','), std::count(rows[0].begin(), rows[0].end(), ','));
    }
    EXPECT_THAT(csv, HasSubstr("cx_usage_pct_C1=100"));
    EXPECT_THAT(std::string(rows.back()), HasSubstr(",entries,simulated,"));
}

} // namespace
} // namespace turboscope
