#include "pasted.h"
#include "support/rig.h"

// What a paste leaves out is neither ruled out nor stated.
namespace turboscope {
namespace {

const std::string crawlingPair =
    "Core CPU Busy% Bzy_MHz TSC_MHz\n- - 99.5 900 3000\n0 0 99.5 900 3000\n1 1 99.5 900 3000\n";

TEST(PartialPaste, ATableThatWasCutShortRulesNoCoreOut) {
    for (const std::string& text :
         {crawlingPair + "[...]\n", crawlingPair + "On-line CPU(s) list: 0-7\n",
          replaceAll(crawlingPair, "1 1 ", "1 8 "),
          std::string("Core CPU Busy% Bzy_MHz IRQ\n- - 99.5 900 800\n0 0 99.5 900 100\n1 1 99.5 900 100\n")}) {
        const Pasted pasted(text);
        EXPECT_THAT(pasted.reading.warnings, Contains(HasSubstr("seem to have no row"))) << text;
        EXPECT_EQ(pasted.check("idle-limit").state, CheckState::NotChecked) << text;
        EXPECT_THAT(pasted.explanation.summary, HasSubstr("that are listed")) << text;
    }
    EXPECT_THAT(Pasted(crawlingPair + "...\n").timeline.machine->remark, HasSubstr("own summary has 900 MHz"));
    // A CPU is offline, and the counts show that no row is missing.
    EXPECT_TRUE(Pasted("CPU Busy% Bzy_MHz IRQ\n- 99.5 900 200\n0 99.5 900 100\n2 99.5 900 100\n")
                    .timeline.machine->allCpusListed);
}

TEST(PartialPaste, TurboBeingOffDoesNotExplainAClockFarBelowNominal) {
    const Pasted pasted(crawlingPair + "Vendor ID: AuthenticAMD\nFrequency boost: disabled\nCPU max MHz: 4400\n");
    EXPECT_THAT(pasted.causes(), testing::UnorderedElementsAre("turbo-off", "unknown"));
    EXPECT_THAT(textOf(pasted.explanation), HasSubstr("30% of the nominal 3000"));
}

TEST(PartialPaste, ALimitWithoutItsTopIsNamed) {
    const std::string limit = "~/cpu0/cpufreq/scaling_max_freq:900000\n";
    for (const std::string& text : {limit, crawlingPair + limit}) {
        const Pasted pasted(text);
        EXPECT_THAT(pasted.causes(), ElementsAre("frequency-cap")) << text;
        EXPECT_TRUE(pasted.first().likely);
    }
    const Pasted unsure(replaceAll(limit, "900", "2900") + "~/intel_pstate/no_turbo:0\n");
    EXPECT_THAT(unsure.first().evidence, HasSubstr("The limit is 2900 MHz"));
    EXPECT_EQ(unsure.check("frequency-cap").state, CheckState::NotChecked);
}

TEST(PartialPaste, WhatIsNormalOnAmdIsNoFinding) {
    const std::string policy = "~/cpu0/cpufreq/scaling_driver:acpi-cpufreq\n~/cpu0/cpufreq/cpuinfo_max_freq:4400000\n"
                               "~/cpu0/cpufreq/scaling_max_freq:3600000\n";
    EXPECT_EQ(Pasted(policy).check("frequency-cap").state, CheckState::NotChecked);
    EXPECT_THAT(Pasted(policy + "~/cpu0/cpufreq/scaling_available_frequencies:3800000 3600000\n").causes(),
                ElementsAre("frequency-cap"));
    const Pasted inactive("$ sudo cpupower frequency-info\nanalyzing CPU 0:\n driver: amd-pstate\n"
                          " hardware limits: 400 MHz - 4.40 GHz\n Supported: yes\n Active: no\n");
    EXPECT_EQ(inactive.check("turbo-off").state, CheckState::NotChecked);
    EXPECT_EQ(inactive.timeline.machine->kinds.front().maxOrigin, "cpupower");
}

TEST(PartialPaste, ACapIsNotLiftedToTheBaseClock) {
    const Pasted pasted(
        "CPU model = Intel(R) Core(TM) i5-8250U CPU @ 1.60GHz\n~/cpu0/cpufreq/scaling_max_freq = 900000 [kHz]\n");
    EXPECT_EQ(pasted.first().cause, "frequency-cap");
    EXPECT_EQ(pasted.first().knob, "");
    EXPECT_THAT(pasted.first().remedy.text(), HasSubstr("cpuinfo_max_freq"));
}

TEST(PartialPaste, LscpusBoostSwitchIsRead) {
    EXPECT_THAT(Pasted("Frequency boost: enabled\n").check("turbo-off").evidence.text(),
                HasSubstr("global switch is on"));
}

TEST(PartialPaste, AHybridsKindsAreNotAveraged) {
    const Pasted pasted("Core CPU Busy% Bzy_MHz TSC_MHz\n0 0 99 2100 2800\n0 1 99 2100 2800\n"
                        "8 2 99 1500 2800\n9 3 99 1500 2800\n10 4 99 1500 2800\n11 5 99 1500 2800\n");
    EXPECT_EQ(pasted.explanation.clockMhz, 2100);
    EXPECT_THAT(pasted.first().evidence, testing::Not(HasSubstr("nominal")));
}

TEST(PartialPaste, ClocksAloneAskForTheRest) {
    EXPECT_THAT(Pasted(" CPU| C0   | Cx   | Freq\n   0| 99.90|  0.10|   600\n").first().remedy.text(),
                HasSubstr("sudo turbostat -n 1; grep"));
}

} // namespace
} // namespace turboscope
