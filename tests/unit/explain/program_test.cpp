#include "explain/incidents.h"
#include "explain/program/program_document.h"
#include "explained_files.h"
#include "samples/task_names.h"
#include "staged_programs.h"

#include <random>

// On the hybrid, CPUs 0-7 are the threads of four P cores, and 8-15 are E cores. The X3D has its V-Cache on 0-15.
namespace turboscope {
namespace {

CheckState stateIn(const ProgramExplanation& program, Cause cause) {
    return checkOf(program.explanation, cause).state;
}

std::string evidenceIn(const ProgramExplanation& program, Cause cause) {
    return checkOf(program.explanation, cause).evidence.text();
}

void capAt1200(ProgramStage& stage, const CpuSet& cpus) {
    for (const int cpu : cpus) {
        ASSERT_EQ(stage.os.write(fmt::format("{}/cpufreq/policy{}/scaling_max_freq", cpuFolder, cpu), "1200000"), 0);
    }
}

Timeline withSamplesEdited(const Timeline& timeline, const std::function<void(Sample&, Programs&)>& edit) {
    Timeline edited = timeline;
    edited.history = History();
    for (const SamplePtr& each : timeline.history.all()) {
        Sample sample = *each;
        Programs programs = *sample.programs;
        edit(sample, programs);
        sample.programs = std::make_shared<const Programs>(std::move(programs));
        edited.history.add(std::make_shared<const Sample>(std::move(sample)));
    }
    return edited;
}

TEST(ProgramOnSlowCores, IsToldWithItsShareItsClockAndTheSleepingCores) {
    ProgramStage stage("hybrid");
    const ProgramExplanation blender = stage.play({{"blender", busyThreadsOn({0, 8, 9, 10, 11})}}).explained();
    EXPECT_EQ(blender.verdict.lead, "blender runs 80% on E cores,");
    EXPECT_THAT(blender.verdict.rest, testing::MatchesRegex("at 3\\.(59|60) GHz, while 3 P cores sleep\\."));
    EXPECT_EQ(blender.verdict.health, Health::HeldBack);
    EXPECT_THAT(causesIn(blender.explanation), ElementsAre("e-core"));
    EXPECT_EQ(blender.suggestion(), "Try it on the P cores?");
    EXPECT_EQ(blender.explanation.findings.front().command, "turboscope-cli pin --pid 100 --cpus p-cores");
    EXPECT_NEAR(blender.cpuPct(), 500, 0.1);
    EXPECT_EQ(stateIn(blender, "affinity"), CheckState::RuledOut);
    EXPECT_EQ(stage.explained(true).verdict.lead, "blender ran 80% on E cores,");
    stage.timeline = withoutTaskNames(stage.timeline);
    EXPECT_EQ(stage.explained().verdict.lead, "process 100 runs 80% on E cores,");
}

TEST(ProgramOnSlowCores, CoresThatAreKeptAwakeAreNotSaidToSleep) {
    ProgramStage stage("hybrid");
    stage.changer.set({"idle-limit", "C1E"});
    EXPECT_THAT(stage.play({{"job", busyThreadsOn({8})}}).explained().verdict.rest, HasSubstr("while 4 P cores idle."));
}

TEST(ProgramOnSlowCores, HeldThereHasThatCauseFirstAndThenItsMask) {
    const ProgramExplanation job = ProgramStage("hybrid").play({{"job", busyThreadsOn({9}), CpuSet{9}}}).explained();
    EXPECT_THAT(causesIn(job.explanation), ElementsAre("e-core", "affinity"));
    EXPECT_THAT(evidenceIn(job, "affinity"), StartsWith("Its affinity, or a cpuset, holds it to core E 5 (CPU 9)"));
}

TEST(ProgramOnSlowCores, OurPinIsBlamedOnlyIfItChangedThisMask) {
    for (const bool ours : {true, false}) {
        ProgramStage stage("hybrid");
        stage.play({{"job", busyThreadsOn({9}), ours ? CpuScope::all() : CpuSet{9}}});
        stage.monitor.addEvent(EventKind::Pin, "pinned");
        stage.play({{"job", busyThreadsOn({9}), CpuSet{9}}}, 8);
        const auto job = explainProgram(stage.timeline, recentSpanOf(stage.timeline, ProgramStage::first),
                                        ProgramStage::first, missing, false);
        EXPECT_THAT(evidenceIn(job.value(), "affinity"), StartsWith(ours ? "Turboscope's pin" : "Its affinity"));
    }
}

TEST(ProgramOnSlowCores, OneHotThreadDoesNotVanishInTheSum) {
    StagedProgram game{"game", {{{{8, 0.7}}}}};
    for (const int cpu : {0, 2, 4, 6}) {
        game.threads.push_back({{{cpu, 0.3}}});
        game.threads.push_back({{{cpu + 1, 0.2}}});
    }
    const ProgramExplanation hot = ProgramStage("hybrid").play({game}).explained();
    EXPECT_EQ(hot.explanation.findings.front().cause, "e-core");
    EXPECT_THAT(hot.verdict.rest, HasSubstr("while P cores have room."));

    // Among the 16 threads of the larger machine, its share of the sum is no longer notable.
    game.threads = {{{{16, 1}}}};
    append(game.threads, mapped(CpuSet{0, 2, 4, 6, 8, 10, 12}, [](int cpu) { return StagedThread{{{cpu, 0.9}}}; }));
    EXPECT_EQ(ProgramStage("desktop").play({game}).explained().verdict.lead,
              "The busiest thread of game runs on E cores,");
}

TEST(ProgramOnSlowCores, IsNoFaultWhereItBelongsThere) {
    const std::map<std::string, std::vector<StagedProgram>> cases{
        {"light work", {{"player", {{{{8, 0.3}}}}}}},
        {"the P cores are full", {{"job", busyThreadsOn({8})}, {"build", busyThreadsOn({0, 2, 4, 6})}}},
        {"more threads than P cores", {{"job", busyThreadsOn({0, 2, 4, 6, 8, 9, 10})}}}};
    for (const auto& [why, programs] : cases) {
        const ProgramExplanation program = ProgramStage("hybrid").play(programs).explained();
        EXPECT_EQ(stateIn(program, "e-core"), CheckState::RuledOut) << why;
        EXPECT_FALSE(program.verdict.misplaced) << why;
        EXPECT_FALSE(program.tryOn) << why;
    }
}

TEST(ProgramOnSlowCores, IsNotOfferedFewerCpusThanItHasThreads) {
    StagedProgram job{"job", busyThreadsOn({8, 9, 10, 11, 12, 13, 14, 15})};
    job.threads.push_back({{{0, 1}}});
    const ProgramExplanation wide = ProgramStage("hybrid").play({job}).explained();
    EXPECT_EQ(stateIn(wide, "e-core"), CheckState::Found);
    EXPECT_FALSE(wide.tryOn);
}

TEST(ProgramOnX3d, IsSentToTheCacheButNeverBack) {
    const ProgramExplanation away = ProgramStage("x3d").play({{"game", busyThreadsOn({16})}}).explained();
    EXPECT_EQ(away.verdict.lead, "game runs on the die without V-Cache,");
    EXPECT_EQ(away.explanation.findings.front().cause, "no-v-cache");
    EXPECT_EQ(away.verdict.health, Health::Unclear);
    EXPECT_EQ(away.suggestion(), "Try it on the die with V-Cache?");

    const CpuSet die = parseCpuList("0-15");
    const ProgramExplanation there = ProgramStage("x3d").play({{"game", busyThreadsOn({2}), die}}).explained();
    EXPECT_EQ(there.verdict.lead, "game runs on the die with V-Cache,");
    EXPECT_EQ(there.verdict.health, Health::Healthy);
    EXPECT_FALSE(there.tryOn);
    EXPECT_EQ(stateIn(there, "no-v-cache"), CheckState::RuledOut);
    EXPECT_NE(stateIn(there, "affinity"), CheckState::Found);
    EXPECT_THAT(textOf(there.explanation),
                AllOf(HasSubstr("trades some clock for its cache"), Not(HasSubstr("Try it"))));
}

TEST(ProgramOnX3d, WithoutTheSizesOfTheCachesIsNotChecked) {
    ProgramStage stage("x3d");
    Machine machine = *stage.play({{"game", busyThreadsOn({16})}}).timeline.machine;
    machine.l3Domains.front().kib = missing;
    stage.timeline.machine = std::make_shared<const Machine>(machine);
    EXPECT_EQ(stateIn(stage.explained(), "no-v-cache"), CheckState::NotChecked);
}

TEST(ProgramBesideASibling, NamesWhoseThreadThatIs) {
    const ProgramExplanation other =
        ProgramStage("hybrid").play({{"job", busyThreadsOn({0})}, {"ffmpeg", busyThreadsOn({1})}}).explained();
    EXPECT_EQ(other.verdict.text(),
              "job shares a core 100% of the time, with ffmpeg (process 101), while a whole core has room.");
    const ProgramExplanation own =
        ProgramStage("hybrid").play({{"job", busyThreadsOn({0, 1}), CpuSet{0, 1}}}).explained();
    EXPECT_THAT(causesIn(own.explanation), ElementsAre("smt-sibling", "affinity"));
    EXPECT_THAT(own.verdict.rest, HasSubstr("another of its own threads"));
}

TEST(ProgramBesideASibling, AThreadThatHopsDoesNotShareWithItself) {
    EXPECT_EQ(stateIn(ProgramStage("hybrid").play({{"job", {{{{0, 0.5}, {1, 0.5}}}}}}).explained(), "smt-sibling"),
              CheckState::RuledOut);
    // These two may or may not meet.
    const StagedThread hopper{{{0, 0.25}, {1, 0.25}}};
    EXPECT_EQ(stateIn(ProgramStage("hybrid").play({{"job", {hopper, hopper}}}).explained(), "smt-sibling"),
              CheckState::NotChecked);
}

TEST(ProgramThatWaits, NamesItsRivalAndItsMask) {
    const StagedThread half{{{0, 0.5}}, 0.5};
    ProgramStage stage("hybrid");
    const ProgramExplanation job =
        stage.play({{"job", {half}, CpuSet{0}}, {"make", {half}}, {"far", busyThreadsOn({9})}}).explained();
    EXPECT_EQ(job.verdict.text(), "job waits for a CPU 50% of the time, and shares its CPUs with make (process 101).");
    EXPECT_THAT(causesIn(job.explanation), ElementsAre("competition", "affinity"));
    EXPECT_THAT(textOf(job.explanation), Not(HasSubstr("far")));
    EXPECT_EQ(job.suggestion(), "Try it on all CPUs?");
    EXPECT_EQ(job.explanation.findings.front().command, "turboscope-cli pin --pid 100 --cpus all");
    EXPECT_THAT(job.facts, ElementsAre(HasSubstr("runs on P cores"), "It waits for a CPU 50% of the time."));
    EXPECT_THAT(mapped(job.explanation.checks, &Check::subject), Not(Contains("")));
}

TEST(ProgramThatWaits, ForItsOwnThreadsOrAQuotaHasNoRival) {
    const StagedThread third{{{0, 1.0 / 3}}, 2.0 / 3};
    EXPECT_EQ(ProgramStage("hybrid").play({{"job", {third, third, third}, CpuSet{0}}}).explained().verdict.rest,
              "with 3 busy threads for 1 CPU.");
    const ProgramExplanation quota = ProgramStage("hybrid").play({{"job", {{{{0, 0.4}}, 0.6}}, CpuSet{0}}}).explained();
    EXPECT_THAT(textOf(quota.explanation), HasSubstr("no rival was seen on them. A CPU quota"));
    EXPECT_EQ(stateIn(quota, "affinity"), CheckState::NotChecked);
}

TEST(ProgramThatWaits, IsNotCheckedWhereWaitingIsNotCounted) {
    ProgramStage stage("hybrid");
    stage.timeline = withSamplesEdited(
        stage.play({{"job", busyThreadsOn({0})}}).timeline, [](Sample& /*sample*/, Programs& programs) {
            programs.programs.front().all.waitS = programs.programs.front().busiest.waitS = missing;
        });
    EXPECT_EQ(stateIn(stage.explained(), "competition"), CheckState::NotChecked);
    EXPECT_THAT(stage.explained().facts, Each(Not(HasSubstr("waits"))));
}

TEST(ProgramsClock, TheIdleStatesOfAGuestRuleNoIdleLimitOut) {
    ProgramStage stage("x3d");
    EXPECT_THAT(evidenceIn(stage.play({{"job", busyThreadsOn({16})}}).explained(), "idle-limit"),
                HasSubstr("in deep sleep"));
    Machine guest = *stage.timeline.machine;
    guest.virtualMachine = true;
    stage.timeline.machine = std::make_shared<const Machine>(guest);
    EXPECT_THAT(evidenceIn(stage.explained(), "idle-limit"), Not(HasSubstr("in deep sleep")));
}

TEST(ProgramsClock, OnlyACapOnItsOwnCpusIsItsCause) {
    ProgramStage stage("hybrid");
    capAt1200(stage, {2, 3});
    stage.play({{"free", busyThreadsOn({0})}, {"capped", busyThreadsOn({2})}});
    EXPECT_EQ(stateIn(stage.explained(), "frequency-cap"), CheckState::RuledOut);
    EXPECT_EQ(stage.explained().verdict.health, Health::Healthy);
    const auto capped = explainProgram(stage.timeline, {}, {101, 1}, missing, false);
    EXPECT_EQ(capped.value().verdict.lead, "A frequency cap holds capped at 1.20 GHz,");
}

TEST(ProgramsClock, ACostlierFaultComesBeforeItsPlace) {
    ProgramStage stage("hybrid");
    capAt1200(stage, stage.timeline.machine->online());
    EXPECT_THAT(causesIn(stage.play({{"job", busyThreadsOn({8})}}).explained().explanation),
                ElementsAre("frequency-cap", "e-core"));
}

TEST(ProgramsClock, OtherProgramsCountAsActiveCores) {
    const ProgramExplanation job =
        ProgramStage("hybrid").play({{"job", busyThreadsOn({0})}, {"build", busyThreadsOn({2})}}).explained();
    EXPECT_EQ(job.explanation.findings.front().cause, "active-cores");
    EXPECT_EQ(job.verdict.lead, "job runs on P cores at full speed,");
}

TEST(ProgramsClock, AThreadThatLeavesNoCpuBusyIsStillJudged) {
    ProgramStage stage("hybrid");
    capAt1200(stage, stage.timeline.machine->online());
    StagedThread hopper;
    for (int cpu = 0; cpu < 8; ++cpu) {
        hopper.shares[cpu] = 0.125;
    }
    const ProgramExplanation job = stage.play({{"job", {hopper}}}).explained();
    EXPECT_EQ(job.verdict.cause, "frequency-cap");
    EXPECT_EQ(job.explanation.busyCores, 1);
}

TEST(ProgramSeenSeldom, GetsNoFindingThatRestsOnShares) {
    ProgramStage stage("hybrid");
    capAt1200(stage, {2});
    const ProgramExplanation job = stage.play({{"job", busyThreadsOn({8}), CpuScope::all(), 1}}).explained();
    EXPECT_FALSE(job.sure);
    EXPECT_FALSE(job.tryOn);
    EXPECT_EQ(job.verdict.health, Health::Unclear);
    for (const Cause cause : {"e-core", "smt-sibling", "slower-core", "frequency-cap"}) {
        EXPECT_EQ(stateIn(job, cause), CheckState::NotChecked) << cause;
    }
    EXPECT_THAT(job.explanation.summary, HasSubstr("watch it for longer"));
}

TEST(ProgramThatSleeps, IsToldSoWhateverTheOthersDo) {
    ProgramStage stage("hybrid");
    capAt1200(stage, {0});
    const ProgramExplanation shell = stage.play({{"shell", {}}, {"job", busyThreadsOn({0})}}).explained();
    EXPECT_EQ(shell.verdict.text(), "shell sleeps. It uses under 1% of a CPU.");
    EXPECT_THAT(mapped(shell.explanation.checks, &Check::state), Each(CheckState::NotChecked));
    EXPECT_FALSE(explainProgram(stage.timeline, {}, {100, 2}, missing, false)) << "another owner of the id";
}

TEST(RecentSpanOfProgram, IsAsShortAsIsSure) {
    for (const auto& [looksPerS, seconds] : {std::pair(30.0, 5), {2.6, 20}, {0.5, 60}}) {
        ProgramStage stage("hybrid");
        stage.play({{"job", busyThreadsOn({8}), CpuScope::all(), looksPerS}}, 70);
        EXPECT_NEAR(recentSpanOf(stage.timeline, ProgramStage::first).lengthS(), seconds, 0.01);
    }
}

TEST(RecentSpanOfProgram, StopsAtItsStartAndAtAPin) {
    ProgramStage stage("hybrid");
    const StagedProgram job{"job", busyThreadsOn({8}), CpuScope::all(), 1};
    stage.play({}, 10).play({job}, 7);
    EXPECT_NEAR(recentSpanOf(stage.timeline, ProgramStage::first).lengthS(), 7, 0.01);
    stage.os.sleep(0.5);
    stage.monitor.addEvent(EventKind::Unpin, "unpinned");
    EXPECT_THAT(stage.timeline.history.within(recentSpanOf(stage.timeline, ProgramStage::first)), IsEmpty());
    EXPECT_NEAR(recentSpanOf(stage.play({job}, 3).timeline, ProgramStage::first).lengthS(), 2, 0.01);
}

TEST(ProgramWorthJudging, DoesMostOfMuchWork) {
    const auto among = [](std::vector<StagedProgram> programs) {
        return programWorthJudging(ProgramStage("hybrid").play(std::move(programs)).timeline, {});
    };
    EXPECT_EQ(among({{"game", busyThreadsOn({0, 2})}, {"player", {{{{8, 0.3}}}}}}), ProgramStage::first);
    EXPECT_FALSE(among({{"cc1", busyThreadsOn({0})}, {"cc1", busyThreadsOn({2})}, {"cc1", busyThreadsOn({4})}}));
    EXPECT_FALSE(among({{"kworker", {{{{0, 0.3}}}}}}));
}

TEST(WhatRanInAnIncident, OutlastsTheSamplesAndIsJoined) {
    ProgramStage stage("hybrid");
    stage.changer.set({"turbo", "off"});
    stage.play({{"make", busyThreadsOn({0})}}, 10).play({{"game", busyThreadsOn({8})}}, 30).play({}, 100);
    Timeline thinned{.machine = stage.timeline.machine, .history = History(16)};
    thinned.apply(stage.timeline.settings);
    EpisodeLog episodes;
    IncidentLog log;
    for (const SamplePtr& sample : stage.timeline.history.all()) {
        thinned.apply(sample);
        episodes.follow(thinned, missing);
        log.follow(thinned, episodes);
    }
    ASSERT_EQ(log.all().size(), 1);
    EXPECT_THAT(log.all().front().programs, ElementsAre("game", "make"));
    EXPECT_THAT(mapped(explainSpan(thinned, {}, missing, &episodes).episodes,
                       [](const Episode& each) { return each.programs.leading(); }),
                ElementsAre(Strings{"make"}, Strings{"game"}));
}

TEST(WhatRanInAnIncident, ARowOfBriefOnesNamesThemAll) {
    const auto briefOne = [](double fromS, const std::string& name, double runS) {
        const WhatRan work(std::make_shared<const Programs>(
            Programs{.durationS = 1, .programs = {{.name = name, .all = {.runS = runS}}}}));
        return Incident{
            .span = {fromS, fromS + 1}, .label = "heat", .fault = true, .programs = work.leading(), .work = work};
    };
    EXPECT_THAT(listIncidents({briefOne(0, "make", 1), briefOne(5, "game", 2)}).at(0).programs,
                ElementsAre("game", "make"));
}

enum class Reading { Loads, OneCpu, OtherPrograms, Waiting, Masks, Looks, Clocks, Caches, Count };

void forget(Reading reading, RunTime& time) {
    time.waitS = reading == Reading::Waiting ? missing : time.waitS;
    time.allowed = reading == Reading::Masks ? std::nullopt : time.allowed;
    time.guessedS2 = reading == Reading::Looks ? time.runS * time.runS : time.guessedS2;
    for (CpuTime& on : time.cpus) {
        on.mhz = reading == Reading::Clocks ? missing : on.mhz;
    }
}

void forget(Reading reading, int cpu, Sample& sample, Programs& programs) {
    for (CpuSample& each : sample.cpus) {
        const bool near = each.cpu % 2 == cpu % 2 && each.cpu / 8 == cpu / 8;
        each.busyPct = reading == Reading::Loads && near ? missing : each.busyPct;
    }
    std::erase_if(sample.cpus, [&](const CpuSample& each) { return reading == Reading::OneCpu && each.cpu == cpu; });
    std::erase_if(programs.programs, [&](const ProgramUse& use) {
        return reading == Reading::OtherPrograms && use.id != ProgramStage::first;
    });
    for (ProgramUse& use : programs.programs) {
        forget(reading, use.all);
        forget(reading, use.busiest);
    }
}

/// Takes one kind of reading out of one sample, or out of all.
Timeline withLessEvidence(const Timeline& timeline, std::mt19937& random) {
    const auto reading = static_cast<Reading>(random() % static_cast<unsigned>(Reading::Count));
    const int cpu = static_cast<int>(random() % timeline.machine->cpus.size());
    const auto only = random() % (2 * timeline.history.all().size());
    std::size_t index = 0;
    Timeline less = withSamplesEdited(timeline, [&](Sample& sample, Programs& programs) {
        if (index++ == only || only >= timeline.history.all().size()) {
            forget(reading, cpu, sample, programs);
        }
    });
    if (reading == Reading::Caches) {
        Machine machine = *less.machine;
        machine.l3Domains.clear();
        less.machine = std::make_shared<const Machine>(std::move(machine));
    }
    return less;
}

/// A program that is busy, light or waiting, another that is busy, and now and then a mask and a cap.
void playAtRandom(ProgramStage& stage, std::mt19937& random) {
    std::vector<int> cpus = mapped(stage.timeline.machine->cpus, &Cpu::id);
    std::ranges::shuffle(cpus, random);
    const double works = std::array{1.0, 1.0, 0.3, 0.5}.at(random() % 4);
    const auto others = cpus.begin() + 1 + static_cast<int>(random() % 5);
    const CpuSet own(cpus.begin(), others);
    const auto threads = mapped(own, [&](int cpu) { return StagedThread{{{cpu, works}}, works == 0.5 ? 0.5 : 0}; });
    if (random() % 4 == 0) {
        capAt1200(stage, {cpus[random() % 6]});
    }
    stage.play({{"job", threads, random() % 2 == 0 ? CpuScope::all() : own},
                {"other", busyThreadsOn(CpuSet(others, others + static_cast<int>(random() % 10)))}});
}

TEST(LessEvidenceOfAProgram, NeverRulesACauseOut) {
    std::mt19937 random(1);
    std::map<Cause, int> found;
    int lostProofs = 0;
    for (int round = 0; round < 80; ++round) {
        ProgramStage stage(round % 3 == 0 ? "x3d" : "hybrid");
        playAtRandom(stage, random);
        ProgramExplanation before = stage.explained();
        for (int step = 0; step < 4; ++step) {
            stage.timeline = withLessEvidence(stage.timeline, random);
            const ProgramExplanation after = stage.explained();
            for (const Check& check : after.explanation.checks) {
                const CheckState was = stateIn(before, check.cause);
                ASSERT_TRUE(was == CheckState::RuledOut || check.state != CheckState::RuledOut)
                    << round << ", " << check.cause << ": " << evidenceIn(before, check.cause) << " -> "
                    << check.evidence.text();
                ASSERT_NE(check.evidence.text(), "");
                lostProofs += was == CheckState::RuledOut && check.state != CheckState::RuledOut ? 1 : 0;
                found[check.cause] += was == CheckState::Found ? 1 : 0;
            }
            const std::string text = toText(programDocument(*stage.timeline.machine, after), 1000);
            ASSERT_THAT(text, AllOf(Not(HasSubstr("faster")), Not(HasSubstr("nan"))));
            before = after;
        }
    }
    // Without these, the removals would have missed the evidence.
    EXPECT_GT(lostProofs, 100);
    for (const Cause cause : {"e-core", "no-v-cache", "smt-sibling", "competition", "affinity", "frequency-cap"}) {
        EXPECT_GT(found[cause], 0) << cause;
    }
}

} // namespace
} // namespace turboscope
