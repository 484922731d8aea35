#include "pasted.h"

// A setting is judged against the clock that was read beside it.
namespace turboscope {
namespace {

TEST(ClockBesideSettings, ACapThatItExceedsIsNotInForce) {
    const std::string text = pastedFile("cpupower-cap-exceeded.txt");
    const std::string policy = "~/cpu3/cpufreq/cpuinfo_max_freq:4790000\n~/cpu3/cpufreq/scaling_max_freq:1600000\n";
    for (const std::string& variant :
         {text, "> " + replaceAll(text, "\n", "\n> "), replaceAll(text, "4.12 GHz", "4120000"),
          replaceAll(text, "frequency: 4.12 GHz", "frequency is 4.12 GHz."),
          policy + "~/cpu3/cpufreq/scaling_cur_freq:4120000\n",
          policy + "processor\t: 3\nstepping\t: 1\ncpu MHz\t\t: 4120.113\n",
          policy + "cpu MHz : 4120.1\ncpu MHz : 3990.2\n"}) {
        SCOPED_TRACE(variant);
        const Pasted pasted(variant);
        EXPECT_THAT(pasted.causes(), ElementsAre("unknown"));
        EXPECT_THAT(
            pasted.first().evidence,
            testing::ContainsRegex("1600 MHz is set but not in force, since .* reads 4120 MHz. It costs nothing"));
        EXPECT_EQ(pasted.check("frequency-cap").state, CheckState::NotChecked);
    }
}

TEST(ClockBesideSettings, AReadingOfAnotherCpuOrTimeLeavesTheCapStanding) {
    const std::string top = "~/cpu3/cpufreq/cpuinfo_max_freq:4790000\n";
    const std::string cap = "~/cpu3/cpufreq/scaling_max_freq:1600000\n";
    const std::string reading = "~/cpu3/cpufreq/scaling_cur_freq:4120000\n";
    const Strings texts{top + cap + replaceAll(reading, "cpu3", "cpu2"),
                        top + cap + "cpu MHz : 4120.1\ncpu MHz : 1599.2\n",
                        top + reading + "$ sudo cpupower frequency-set -u 1600MHz\n" + cap,
                        top + reading + replaceAll(cap, "1600", "4790") + cap,
                        "> " + reading + top + cap,
                        top + cap + "> " + reading};
    for (const std::string& text : texts) {
        EXPECT_THAT(Pasted(text).causes(), ElementsAre("frequency-cap")) << text;
    }
    const Pasted nominal(top + cap + replaceAll(reading, "4120", "2800") +
                         "~/cpu3/cpufreq/scaling_driver:intel_pstate\n");
    EXPECT_THAT(nominal.first().evidence, HasSubstr("nominal clock for an idle CPU"));
    EXPECT_TRUE(nominal.first().likely);
}

TEST(ClockBesideSettings, ACapThatSamplesExceedCostsNothing) {
    const Pasted pasted(replaceAll(pastedFile("cpupower-cap-exceeded.txt"), "4.12 GHz", "1.60 GHz") +
                        "CPU Busy% Bzy_MHz\n3 99.90 4790\n");
    EXPECT_THAT(pasted.causes(), testing::Not(Contains("frequency-cap")));
    EXPECT_THAT(pasted.explanation.summary,
                HasSubstr("1600 MHz is set but not in force, since CPU 3 runs at 4790 MHz"));
}

TEST(ClockBesideSettings, AtTheMinimumItComesBeforeMissingTurbo) {
    const std::string text = pastedFile("cpupower-at-minimum.txt");
    const Pasted pasted(text);
    EXPECT_THAT(pasted.causes(), ElementsAre("unknown", "turbo-off"));
    EXPECT_EQ(pasted.first().evidence,
              "The one reading, 500 MHz, is the minimum, and the policy does not ask for that: it "
              "allows 2300 MHz. Missing turbo cannot explain it.");
    EXPECT_THAT(pasted.first().remedy.text(), HasSubstr("sudo turbostat"));
    EXPECT_THAT(Pasted(replaceAll(text, "frequency: 500 MHz", "frequency: 2.30 GHz")).causes(),
                ElementsAre("turbo-off"));
    EXPECT_THAT(Pasted(replaceAll(text, "and 2.30 GHz", "and 500 MHz")).causes(), testing::Not(Contains("unknown")));
}

TEST(ClockBesideSettings, AloneItNamesNoCauseAndRulesNoneOut) {
    const std::string text = pastedFile("cpupower-clocks-only.txt");
    const std::string cpuinfo = replaceAll(replaceAll(text, "  current CPU frequency:", "cpu MHz\t\t:"),
                                           " MHz (asserted by call to kernel)", ".042");
    for (const std::string& variant : {text, cpuinfo, replaceAll(cpuinfo, "\ncpu MHz", "\nprocessor\t: 1\ncpu MHz"),
                                       replaceAll(cpuinfo, ".042\ncpu", ".042 cpu")}) {
        SCOPED_TRACE(variant);
        const Pasted pasted(variant);
        EXPECT_THAT(pasted.explanation.summary, HasSubstr("8 readings of the clock, 607 to 614 MHz"));
        EXPECT_THAT(pasted.causes(), ElementsAre("unknown"));
        EXPECT_THAT(pasted.explanation.subjects(CheckState::RuledOut), IsEmpty());
        EXPECT_THAT(pasted.first().remedy.text(), HasSubstr("sudo turbostat -n 1; grep"));
        EXPECT_THAT(pasted.reading.warnings, IsEmpty());
    }
}

TEST(PastedDriver, ItsAbsenceIsNamedAndTurboIsNotCalledOff) {
    const Pasted pasted(pastedFile("cpupower-no-driver.txt"));
    EXPECT_THAT(pasted.causes(), ElementsAre("unknown"));
    EXPECT_THAT(pasted.first().evidence, HasSubstr("No cpufreq driver is active"));
    EXPECT_EQ(pasted.check("turbo-off").state, CheckState::NotChecked);
    EXPECT_THAT(Pasted(pastedFile("cpupower-frequency-info.txt") +
                       "analyzing CPU 6:\n no or unknown cpufreq driver is active\n")
                    .causes(),
                ElementsAre("frequency-cap"));
}

TEST(PastedDriver, StepsThatLackTheTopAreACap) {
    const std::string text = pastedFile("cpupower-steps-lack-top.txt");
    const Pasted pasted(text);
    EXPECT_THAT(pasted.causes(), ElementsAre("frequency-cap"));
    EXPECT_THAT(pasted.first().evidence, HasSubstr("800 MHz of 1600 MHz: the steps of the qoriq_cpufreq driver lack"));
    EXPECT_THAT(Pasted(replaceAll(text, "qoriq_cpufreq", "acpi-cpufreq")).causes(), ElementsAre("unknown"));
    const Pasted boosted(
        replaceAll(text, "  available cpufreq", "  boost frequency steps: 1.60 GHz\n  available cpufreq"));
    EXPECT_THAT(boosted.first().remedy.text(), testing::StartsWith("Lift the cap"));
}

TEST(TurbostatHwp, AMaximumThatTheCoresRunAtIsACap) {
    const std::string text = pastedFile("turbostat-hwp-request.txt");
    const Pasted pasted(text);
    EXPECT_THAT(pasted.causes(), ElementsAre("frequency-cap"));
    EXPECT_THAT(pasted.first().evidence, HasSubstr("capped at 400 MHz: its MSR_HWP_REQUEST allows level 4 of 34"));
    EXPECT_EQ(pasted.first().costMhz, 3000);
    EXPECT_THAT(Pasted(replaceAll(text, "\t400\t", "\t3400\t")).causes(), ElementsAre("at-top"));
    EXPECT_THAT(Pasted(replaceAll(text, "0x80000404", "0x80002204")).causes(), ElementsAre("platform"));
    EXPECT_THAT(Pasted(replaceAll(text, "0x80000404", "0x80001404")).causes(), Contains("platform"));
}

TEST(TurbostatTables, ALaterHotOneIsJudgedThoughItIsLessBusy) {
    const std::string text = pastedFile("turbostat-hot-later.txt");
    for (const std::string& variant : {text, replaceAll(text, "```\nA minute on, same load:\n```\n", "")}) {
        const Pasted pasted(variant);
        EXPECT_EQ(pasted.timeline.history.all().size(), 2U);
        EXPECT_EQ(pasted.first().cause, "thermal");
        EXPECT_THAT(pasted.first().evidence, HasSubstr("98 °C"));
        EXPECT_TRUE(pasted.first().likely);
    }
}

TEST(ClockBesideSettings, BelowTheMinimumItIsNotCalledTheMinimum) {
    const Pasted pasted(replaceAll(pastedFile("cpupower-at-minimum.txt"), "frequency: 500", "frequency: 200"));
    EXPECT_THAT(pasted.first().evidence, HasSubstr("200 MHz, is below the minimum"));
}

TEST(ClockBesideSettings, AGovernorThatItExceedsIsNotBlamed) {
    const std::string policy = "~/cpu0/cpufreq/scaling_driver:acpi-cpufreq\n~/cpu0/cpufreq/scaling_governor:powersave\n"
                               "~/cpu0/cpufreq/scaling_min_freq:1400000\n~/cpu0/cpufreq/scaling_cur_freq:";
    EXPECT_THAT(Pasted(policy + "1397000\n").causes(), ElementsAre("governor"));
    const Pasted fast(policy + "3400000\n");
    EXPECT_THAT(fast.causes(), ElementsAre("unknown"));
    EXPECT_EQ(fast.check("governor").state, CheckState::NotChecked);
}

TEST(ClockBesideSettings, AboveTheBaseItPutsTurboBeingOffInDoubt) {
    const std::string off = "~/intel_pstate/no_turbo:1\n~/cpu0/cpufreq/base_frequency:2500000\n"
                            "~/cpu0/cpufreq/scaling_cur_freq:";
    EXPECT_FALSE(Pasted(off + "2500000\n").first().likely);
    const Pasted fast(off + "3100000\n");
    EXPECT_TRUE(fast.first().likely);
    EXPECT_THAT(fast.first().evidence, HasSubstr("above the base of 2.50 GHz"));
}

TEST(TurbostatTables, ASummaryBeforeATableOfCpusIsJudgedToo) {
    const Pasted pasted("Avg_MHz Busy% Bzy_MHz TSC_MHz\n399 99.70 400 2700\n"
                        "CPU Avg_MHz Busy% Bzy_MHz TSC_MHz\n- 399 99.70 400 2700\n"
                        "1 399 99.70 400 2700\n2 399 99.70 400 2700\n3 399 99.70 400 2700\n");
    ASSERT_THAT(pasted.explanation.episodes, Not(IsEmpty()));
    EXPECT_EQ(pasted.explanation.episodes.front().span.fromS, 0);
    EXPECT_EQ(pasted.explanation.episodes.front().busyMhz, 400);
}

TEST(TurbostatTables, IdleTimeAtTheThrottlePointDoesNotHideHeat) {
    const std::string text = pastedFile("turbostat-hot-later.txt");
    const std::string summaries = "Busy% Bzy_MHz PkgTmp\n99.70 4100 78\n99.70 4100 88\n65.20 2900 98\n";
    for (const std::string& variant : {replaceAll(replaceAll(text, "66.2", "52.0"), "184", "145"), summaries}) {
        const Pasted pasted(variant);
        EXPECT_EQ(pasted.first().cause, "thermal") << variant;
        EXPECT_TRUE(pasted.first().likely);
        EXPECT_THAT(pasted.explanation.summary, HasSubstr("held back for 5 s"));
        EXPECT_THAT(Pasted(replaceAll(variant, "98", "70")).causes(), ElementsAre("unknown"));
    }
    EXPECT_EQ(Pasted("Busy% Bzy_MHz PkgTmp\n66.22 2790 98\n").first().cause, "thermal");
}

} // namespace
} // namespace turboscope
