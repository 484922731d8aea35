#include "pinning/pin_effect.h"

#include "support/rig.h"

namespace turboscope {
namespace {

constexpr ProgramId render{7, 70};

/// A second in which the program ran on one CPU.
SamplePtr secondOn(double timeS, CpuTime time, double waitS, double guessedS2 = 0) {
    const RunTime all{time.runS, waitS, {time}, guessedS2};
    Sample sample{.timeS = timeS, .durationS = 1};
    sample.programs = std::make_shared<Programs>(Programs{.durationS = 1, .programs = {{.id = render, .all = all}}});
    return std::make_shared<Sample>(sample);
}

PinSide sideOf(const std::vector<SamplePtr>& samples) {
    PinSide side;
    for (const SamplePtr& sample : samples) {
        side.add(*sample, render);
    }
    return side;
}

TEST(PinEffect, SetsTheTwoSpansSideBySide) {
    const MachinePtr machine = Rig("desktop").machine();
    Timeline timeline;
    for (const SamplePtr& sample : {secondOn(1, {16, 0.75, 4000}, 0.25), secondOn(2, {0, 0.25, 5000}, 0),
                                    secondOn(3, {17, 1, 1000}, 1), secondOn(4, {2, 1, 5400}, 0)}) {
        timeline.apply(sample);
    }
    PinSide before = measurePinSide(timeline, render, {0, 2});
    before.watts = 61.24;
    const PinEffect effect =
        comparePinSides(*machine, parseCpuList("0-15"), before, measurePinSide(timeline, render, {3, 4}));
    EXPECT_THAT(pinEffectTable(effect).rows,
                ElementsAre(Strings{"Clock", "4.25 GHz", "5.40 GHz"}, Strings{"Waiting", "20%", "0%"},
                            Strings{"On P cores", "25%", "100%"}, Strings{"On E cores", "75%", "0%"},
                            Strings{"CPU use", "50%", "100%"}, Strings{"Processor power", "61.2 W", "-"}));
    EXPECT_EQ(effect.speed.command, "turboscope-cli experiment --cpus e-cores --cpus p-cores -- COMMAND");
}

TEST(PinEffect, MarksUnsureSharesAndExplainsWhatItLeavesOut) {
    const PinEffect effect = comparePinSides(*Rig("desktop").machine(), {3}, sideOf({secondOn(1, {16, 1}, missing, 1)}),
                                             sideOf({secondOn(2, {3, 1}, missing)}));
    EXPECT_THAT(pinEffectTable(effect).rows,
                ElementsAre(Strings{"On P cores", "about 0%", "100%"}, Strings{"On E cores", "about 100%", "0%"},
                            Strings{"On CPU 3", "about 0%", "100%"}, Strings{"CPU use", "100%", "100%"}));
    EXPECT_THAT(effect.notes, ElementsAre(HasSubstr("No clock"), HasSubstr("does not count the time spent waiting"),
                                          HasSubstr("few looks"), HasSubstr("power could not be read")));
}

TEST(PinEffect, AProgramThatASampleDoesNotListIsUnknownAndNotIdle) {
    const SamplePtr unlisted = std::make_shared<Sample>(Sample{.timeS = 1, .durationS = 1});
    const PinEffect effect = comparePinSides(*Rig("desktop").machine(), {3}, sideOf({unlisted}),
                                             sideOf({unlisted, secondOn(2, {3, 1, 5000}, 0)}));
    EXPECT_THAT(pinEffectTable(effect).rows, Contains(Strings{"CPU use", "-", "100%"}));
    EXPECT_THAT(effect.notes, Contains(HasSubstr("not among the programs that were kept before the pin")));
    EXPECT_THAT(effect.notes, Contains("Its figures during the pin cover 1 s of 2 s."));
}

} // namespace
} // namespace turboscope
