#include "explained_files.h"

namespace turboscope {
namespace {

/// A minute of a recording's last sample, whose busy CPUs and package each second may change.
class Stutter {
public:
    using Change = std::function<void(int second, CpuSample& busyCpu, PackageSample& package)>;

    explicit Stutter(const std::string& file) : Stutter(LineReader::open(dataFiles + file)) {}
    explicit Stutter(LineReader lines) {
        openFile(lines, {.updates = [&](const Update& update) { source_.apply(update); }});
    }
    explicit Stutter(const CpuSet& busyOnHybrid) {
        Rig rig("hybrid");
        rig.load(busyOnHybrid);
        source_ = rig.watch();
    }

    [[nodiscard]] Explanation with(const Change& change) const {
        Timeline timeline;
        timeline.apply(source_.machine);
        timeline.apply(source_.settings);
        for (int second = 0; second < 60; ++second) {
            Sample sample = *source_.history.latest();
            sample.timeS = second + 1;
            sample.durationS = 1;
            for (CpuSample& cpu : sample.cpus) {
                if (cpu.busyPct > fullyBusyFromPct) {
                    change(second, cpu, sample.packages.front());
                }
            }
            timeline.apply(std::make_shared<const Sample>(std::move(sample)));
        }
        return explainSpan(timeline, {});
    }

    [[nodiscard]] Explanation dipping(float fromMhz, float toMhz, int startS = 20) const {
        return with([&](int second, CpuSample& cpu, PackageSample&) {
            cpu.busyMhz = second >= startS && second < startS + 6 ? toMhz : fromMhz;
        });
    }

private:
    Timeline source_;
};

bool isInDip(int second) {
    return second >= 20 && second < 26;
}

Strings outlineOf(const Explanation& explanation) {
    return mapped(explanation.episodes, [](const Episode& each) {
        return fmt::format("{}-{} {} {:.0f}{}", each.span.fromS, each.span.toS, each.cause, each.busyMhz,
                           each.health == Health::HeldBack ? " held" : "");
    });
}

TEST(Stutter, ADipShowsUnderTheCauseThatHeldBefore) {
    const Stutter game(CpuSet{0});
    EXPECT_THAT(outlineOf(game.dipping(4600, 1500)),
                ElementsAre("0-20 unknown 4600 held", "20-26 unknown 1500 held", "26-60 unknown 4600 held"));
    const Explanation power = game.with([](int second, CpuSample& cpu, PackageSample& package) {
        cpu.busyMhz = isInDip(second) ? 1500 : 4300;
        package.watts = 45;
    });
    EXPECT_THAT(outlineOf(power), ElementsAre("0-20 power-limit 4300 held", "20-26 power-limit 1500 held",
                                              "26-60 power-limit 4300 held"));
    EXPECT_THAT(power.headline(), HasSubstr("and at only 1.50 GHz from 0:20"));
}

TEST(Stutter, ThrottlingThatWandersOrEasesForASecondIsOneEpisode) {
    const Explanation heat = Stutter(CpuSet{0}).with([](int second, CpuSample& cpu, PackageSample& package) {
        cpu.busyMhz = second == 30 ? 4500.0F : 3000 + 150 * static_cast<float>(second % 4);
        package.limits = limitBit(Limit::Thermal);
    });
    EXPECT_THAT(mapped(heat.episodes, &Episode::cause), ElementsAre("thermal"));
}

TEST(Stutter, ADipIsAFaultWhereMaxTurboIsOnlyEstimated) {
    const std::string recording = contentOf(dataFiles + "made-up/ryzen-at-rated-clock.tscope");
    const Stutter ryzen(LineReader::fromText("recording", replaceAll(recording, "7700X", "unlisted")));
    const Explanation middle = ryzen.dipping(5450, 4600);
    EXPECT_THAT(outlineOf(middle), ElementsAre("0-20 at-top 5450", "20-26 unknown 4600 held", "26-60 at-top 5450"));
    EXPECT_THAT(middle.headline(), HasSubstr("For 6 s from 0:20, at 4.60 GHz: Cause unknown: the clock dips to"));
    EXPECT_THAT(middle.episodes[1].evidence, HasSubstr("to 4.60 GHz from 5.45 GHz"));
    EXPECT_EQ(middle.findings.front().costMhz, 850);
    EXPECT_EQ(outlineOf(ryzen.dipping(5450, 4600, 0)).front(), "0-6 unknown 4600 held");
    EXPECT_NE(ryzen.dipping(5450, 5200).health, Health::HeldBack);
}

TEST(Stutter, AnIdleLimitThatHeldAllAlongIsNotBlamedForADip) {
    const Explanation explanation = Stutter("guests/intel-user-idle-limit.tscope").dipping(4400, 3700);
    EXPECT_THAT(outlineOf(explanation),
                ElementsAre("0-20 idle-limit 4400 held", "20-26 unknown 3700 held", "26-60 idle-limit 4400 held"));
    EXPECT_THAT(causesIn(explanation), ElementsAre("unknown", "idle-limit"));
}

TEST(Stutter, HeatLastsWhileTheClockStaysDownThoughOnlyItsStartIsCounted) {
    const Stutter unprivileged("guests/intel-user-loaded.tscope");
    const Explanation explanation = unprivileged.with([](int second, CpuSample& cpu, PackageSample&) {
        cpu.busyMhz = isInDip(second) ? 3000 : 4500;
        cpu.throttled = second == 20;
    });
    EXPECT_THAT(outlineOf(explanation),
                ElementsAre("0-20 at-top 4500", "20-26 thermal 3000 held", "26-60 at-top 4500"));
}

TEST(Stutter, ProchotOnAWarmCpuThatReportsNoHeatIsTheBoards) {
    const Explanation explanation = Stutter(CpuSet{0}).with([](int second, CpuSample& cpu, PackageSample& package) {
        cpu.busyMhz = isInDip(second) ? 1500 : 4800;
        package.temperatureC = 88;
        package.limits = isInDip(second) ? limitBit(Limit::Prochot) : 0;
    });
    EXPECT_THAT(causesIn(explanation), ElementsAre("platform"));
}

TEST(Stutter, ANoisyClockIsOneEpisodeAndItsMeanIsGiven) {
    const Explanation explanation = Stutter(CpuSet{0}).with(
        [](int second, CpuSample& cpu, PackageSample&) { cpu.busyMhz = second % 2 == 0 ? 4800 : 4660; });
    EXPECT_THAT(explanation.episodes.front().span.toS, testing::Ge(59));
    EXPECT_NEAR(explanation.clockMhz, 4730, 5);
}

TEST(Stutter, ALoadThatHoversAboutBeingBusyIsOneEpisode) {
    const Explanation explanation = Stutter(CpuSet{0}).with([](int second, CpuSample& cpu, PackageSample&) {
        cpu.busyMhz = 4000;
        cpu.busyPct = second % 2 == 0 ? 65 : 55;
    });
    EXPECT_THAT(outlineOf(explanation), ElementsAre("0-60 unknown 4000 held"));
}

TEST(Stutter, ADeepDipIsNeitherPutDownToTheCoresRankNorCalledFine) {
    const Stutter game(CpuSet{0});
    EXPECT_THAT(textOf(game.dipping(4800, 1200)), Not(HasSubstr("Rank the cores")));
    const Explanation halfBusy = game.with([](int second, CpuSample& cpu, PackageSample&) {
        cpu.busyMhz = isInDip(second) ? 1200 : 4800;
        cpu.busyPct = 52;
    });
    EXPECT_THAT(textOf(halfBusy), Not(HasSubstr("Nothing is wrong")));
}

TEST(Stutter, AHybridsMaxTurboIsNeverPassedOffAsThatOfItsSlowCores) {
    Rig rig("hybrid");
    rig.load({8});
    Timeline timeline = rig.watch(5);
    EXPECT_THAT(textOf(explainSpan(timeline, {})), HasSubstr("The E cores' max turbo is 3.60 GHz"));
    rig.load({8}, 0);
    rig.load({0});
    const Timeline onPCore = rig.watch(5);
    for (const SamplePtr& sample : onPCore.history.all()) {
        timeline.apply(sample);
    }
    EXPECT_THAT(textOf(explainSpan(timeline, {})), HasSubstr("The max turbo is 4.80 GHz"));
}

TEST(Stutter, WorkThatHopsBetweenCoresIsJudgedByTheCoresThatItTouches) {
    const Explanation explanation = Stutter(CpuSet{0, 2, 4, 6}).with([](int, CpuSample& cpu, PackageSample&) {
        cpu.busyMhz = 4690;
        cpu.busyPct = 25;
    });
    EXPECT_THAT(explanation.headline(), HasSubstr("all that 4 working cores may reach"));
    EXPECT_THAT(explanation.headline(), HasSubstr("and more while some rest"));
}

} // namespace
} // namespace turboscope
