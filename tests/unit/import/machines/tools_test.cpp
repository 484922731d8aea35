#include "pasted.h"
#include "samples/recording/machine_json.h"
#include "support/rig.h"

// The output of tools that report limits themselves.
namespace turboscope {
namespace {

using testing::Not;

std::string toolOutput(const std::string& name) {
    return pastedFile("tools/" + name + ".txt");
}

Strings causesRuledOut(const Pasted& pasted) {
    Strings causes;
    for (const Check& check : pasted.explanation.checks) {
        if (check.state == CheckState::RuledOut) {
            causes.emplace_back(check.cause);
        }
    }
    return causes;
}

/// Two busy cores, with turbostat's columns.
std::string busyPairAt(int mhz, int celsius) {
    return fmt::format("Core CPU Busy% Bzy_MHz TSC_MHz CoreTmp\n- - 99.5 {0} 3000 {1}\n0 0 99.5 {0} 3000 {1}\n"
                       "1 1 99.5 {0} 3000 {1}\n",
                       mhz, celsius);
}

struct ToolCase {
    std::string file;
    Strings causes;
    std::string words;
    Strings ruledOut;
};

const std::vector<ToolCase> toolCases{
    {"ryzenadj-info", {"power-limit"}, "(STAPM) holds the clock down: 8.99 of 9 W", {"thermal", "current-limit"}},
    {"throttled-monitor", {"power-limit"}, "at about 12 W", {"thermal", "current-limit"}},
    {"dmesg-throttled", {"thermal"}, "918 core and 1404 package events", {}},
    {"auto-cpufreq", {"turbo-off"}, "auto-cpufreq says that turbo boost is off", {"governor"}},
    {"vcgencmd-hot", {"thermal"}, "throttled=0xe000e, at 85.6 °C and 1500 MHz", {}},
    {"freebsd-powerd", {"unknown", "idle-limit"}, "selects 1200 MHz, the highest level", {"frequency-cap", "governor"}},
    {"freebsd-powerdxx",
     {"frequency-cap"},
     "48 °C, powerd++ shows that the level stays at 1400 of 3301",
     {"governor"}}};

TEST(ToolPaste, EachToolGivesItsCauseHoweverItWasPassedOn) {
    for (const auto& [file, causes, words, ruledOut] : toolCases) {
        const std::string text = toolOutput(file);
        for (const std::string& variant :
             {text, replaceAll(text, "\n", "\r\n"), replaceAll(text, " ", "\u00A0"), replaceAll(text, "\t", "    "),
              replaceAll(replaceAll(text, "\t", " "), "   ", " "), "> > " + replaceAll(text, "\n", "\n> > "),
              replaceAll(text, "\n", "\n\n"), "[code]" + text + "[/code]\n"}) {
            SCOPED_TRACE(variant);
            const Pasted pasted(variant);
            EXPECT_EQ(pasted.causes(), causes);
            EXPECT_THAT(pasted.first().evidence, HasSubstr(words));
            EXPECT_EQ(causesRuledOut(pasted), ruledOut);
        }
    }
}

TEST(ToolPaste, LeavingOutALineRulesNothingMoreOut) {
    for (const ToolCase& each : toolCases) {
        const std::string text = toolOutput(each.file);
        for (const std::string_view line : words(text, "\n")) {
            // A listing beside it keeps the rest from being refused.
            const std::string rest =
                std::string(text).erase(static_cast<std::size_t>(line.data() - text.data()), line.size()) +
                (each.file.starts_with("freebsd") ? "hw.ncpu: 4\n" : "CPU max MHz: 3100\n");
            if (!contains(line, "throttled=0xe000e")) { // The reading before it is a healthy board's.
                EXPECT_THAT(causesRuledOut(Pasted(rest)), testing::IsSubsetOf(each.ruledOut)) << rest;
            }
        }
    }
}

TEST(ToolPaste, ReportsSurviveInARecording) {
    for (const ToolCase& each : toolCases) {
        const Pasted pasted(toolOutput(each.file));
        const Settings restored = settingsFromJson(settingsToJson(*pasted.timeline.settings));
        EXPECT_EQ(explain(*pasted.timeline.machine, restored, nullptr).findings.front().evidence,
                  explain(*pasted.timeline.machine, *pasted.timeline.settings, nullptr).findings.front().evidence)
            << each.file;
    }
}

TEST(ToolPaste, SentencesAboutThrottlingAreNoOutput) {
    for (const char* text :
         {"My CPU gets throttled, and Thermal: OK is all I see\n", "the STAPM LIMIT is too low, I think\n",
          "EDAC MC0: Temperature above threshold\n", "Processor: fast\nCores: 4\n", "temp=hot throttled=yes\n"}) {
        EXPECT_THROW(Pasted{text}, Error) << text;
    }
}

TEST(Ryzenadj, AnyPairOfLimitAndValueCanBeTheOne) {
    const std::string roomy = replaceAll(toolOutput("ryzenadj-info"), "  9.000", " 28.000");
    for (const auto& [value, raised, cause, words] :
         {std::tuple("9.112", "29.950", "power-limit", "fast power limit"),
          {"9.047", "24.990", "power-limit", "25 of 25 W"},
          {"8.410", "32.900", "current-limit", "(TDC) holds the clock down: 32.9 of 33 A"},
          {"31.206", "50.000", "current-limit", "(EDC) likely holds"},
          {"57.318", "94.800", "thermal", "94.8 of 95 °C"}}) {
        const Pasted pasted(replaceAll(roomy, value, raised));
        EXPECT_THAT(pasted.causes(), ElementsAre(cause)) << words;
        EXPECT_THAT(pasted.first().evidence, HasSubstr(words));
    }
    const Pasted skin(roomy + "STT LIMIT APU\t45.000\tapu-skin-temp\nSTT VALUE APU\t45.010\n");
    EXPECT_THAT(skin.causes(), ElementsAre("thermal"));
    EXPECT_THAT(causesRuledOut(skin), ElementsAre("power-limit", "current-limit"));
}

TEST(Ryzenadj, ATableWithRoomEverywhereMayBeOfAnIdleMachine) {
    const Pasted pasted(replaceAll(toolOutput("ryzenadj-info"), "  9.000", " 28.000") +
                        "| PPT LIMIT APU | nan | apu-slow-limit |\n| PPT VALUE APU | nan | |\n"
                        "| STT LIMIT dGPU | 0.000 | dgpu-skin-temp |\n| STT VALUE dGPU | 0.000 | |\n");
    EXPECT_THAT(pasted.causes(), ElementsAre("unknown"));
    EXPECT_THAT(pasted.first().remedy.text(), HasSubstr("ryzenadj --info"));
    EXPECT_THAT(causesRuledOut(pasted), IsEmpty());
}

TEST(Ryzenadj, ATableThatWasCutShortRulesNoLimitOut) {
    const Pasted pasted("| STAPM LIMIT | 25.000 |\n| STAPM VALUE | 9.000 |\n"
                        "| THM LIMIT CORE | 95.000 |\n| THM VALUE CORE | 95.000 |\n");
    EXPECT_THAT(pasted.causes(), ElementsAre("thermal"));
    EXPECT_THAT(causesRuledOut(pasted), IsEmpty());
}

TEST(Throttled, TheFlagThatIsSetMostComesFirst) {
    const auto line = [](const char* thermal, const char* power) {
        return fmt::format("[BATTERY] Thermal: {} - Power: {} - Current: OK - Cross-domain (e.g. GPU): OK || VCore: "
                           "700 mV - Package: 15.2 W - Graphics: 0.1 W - DRAM: 0.7 W - Total: 15.9 W\r",
                           thermal, power);
    };
    const Pasted hot(line("LIM", "OK"));
    EXPECT_THAT(hot.causes(), ElementsAre("thermal"));
    EXPECT_THAT(causesRuledOut(hot), ElementsAre("power-limit", "current-limit"));
    const Pasted mixed(line("LIM", "OK") + line("OK", "LIM") + line("OK", "LIM") + line("OK", "LIM"));
    EXPECT_THAT(mixed.causes(), ElementsAre("power-limit", "thermal"));
    EXPECT_THAT(mixed.first().evidence, HasSubstr("15 W, in 3 of 4 readings"));
    const Pasted clear(line("OK", "OK"));
    EXPECT_THAT(clear.causes(), ElementsAre("unknown"));
    EXPECT_THAT(causesRuledOut(clear), IsEmpty());
}

TEST(KernelLog, EveryWordingAndPrefixIsHistory) {
    for (const auto& [text, words] :
         {std::pair("Nov 22 13:41:07 box kernel: CPU12: Core temperature is above threshold, cpu clock is throttled "
                    "(total events = 1532)\n",
                    "1532 core events"),
          {"[Tue Mar  3 10:00:01 2026] CPU0: Package temperature/speed normal (total events = 1)\n",
           "1 package event."},
          {"<2>[   12.5] CPU0: Package temperature above threshold, cpu clock\nthrottled (total events = 77)\n",
           "77 package events"},
          {"2026-03-03T10:00:01+0100 box kernel: mce: CPU1: Core temperature/speed normal\n", "at some time."}}) {
        const Pasted pasted(text);
        EXPECT_THAT(pasted.causes(), ElementsAre("thermal")) << text;
        EXPECT_TRUE(pasted.first().likely);
        EXPECT_THAT(pasted.first().evidence, HasSubstr(words));
        EXPECT_THAT(pasted.first().remedy.text(), HasSubstr("turbostat"));
    }
    const Pasted pi("[   9.1] hwmon hwmon1: Undervoltage detected!\n");
    EXPECT_THAT(pi.causes(), ElementsAre("platform"));
    EXPECT_THAT(pi.first().remedy.text(), HasSubstr("vcgencmd"));
}

TEST(Vcgencmd, TellsHeatFromUnderVoltageAndNowFromEarlier) {
    for (const auto& [bits, causes, likely] : {std::tuple("0x50005", Strings{"platform"}, false),
                                               {"0x50000", {"platform"}, true},
                                               {"0x20002", {"thermal"}, false},
                                               {"0x80008", {"thermal"}, false},
                                               {"0xe0000", {"thermal"}, true},
                                               {"0x70005", {"platform", "thermal"}, false},
                                               {"0x70007", {"thermal", "platform"}, false},
                                               {"0x0", {"unknown"}, false}}) {
        const Pasted pasted(fmt::format("throttled={}\n", bits));
        EXPECT_EQ(pasted.causes(), causes) << bits;
        EXPECT_EQ(pasted.first().likely, likely) << bits;
        EXPECT_EQ(causesRuledOut(pasted), contains(causes, "thermal") ? Strings() : Strings{"thermal"}) << bits;
        EXPECT_THAT(textOf(pasted.explanation), Not(HasSubstr("turbostat"))) << bits;
    }
    EXPECT_TRUE(Pasted("temp=84.0'C\n").first().likely);
    EXPECT_THAT(causesRuledOut(Pasted("temp=50.0'C\n")), IsEmpty());
}

TEST(Vcgencmd, ACoolBoardIsNotSaidToBeHot) {
    const Pasted starved("throttled=0x70007\ntemp=45.0'C\n");
    EXPECT_THAT(starved.causes(), ElementsAre("platform"));
    EXPECT_THAT(causesRuledOut(starved), IsEmpty());
    EXPECT_TRUE(Pasted("throttled=0x20002\ntemp=45.0'C\n").first().likely);
}

TEST(Vcgencmd, OnlyTheArmClockIsTheCpus) {
    EXPECT_THAT(Pasted("$ vcgencmd get_throttled\nthrottled=0x50005\n$ vcgencmd measure_clock core\n"
                       "frequency(0)=500000000\n$ vcgencmd measure_clock arm\nfrequency(0)=600000000\n")
                    .first()
                    .evidence,
                HasSubstr("0x50005, at 600 MHz."));
    EXPECT_THAT(Pasted("temp=82.0'C frequency(1)=500000000 throttled=0x20002\n").first().evidence,
                HasSubstr("0x20002, at 82.0 °C."));
}

std::string powerdPolls(int loadPct, int mhz, int place, int wantedMhz) {
    const std::string line =
        fmt::format("load {:3}%, current freq {:4} MHz ({:2}), wanted freq {:4} MHz\n", loadPct, mhz, place, wantedMhz);
    return line + line;
}

TEST(Powerd, ItsLevelUnderLoadIsJudgedAgainstTheHighest) {
    const std::string levels = "dev.cpu.0.freq_levels: 2401/35000 2400/35000 1600/20000 800/9000\n";
    const Pasted capped(levels + powerdPolls(100, 1600, 0, 3200));
    EXPECT_THAT(capped.causes(), ElementsAre("frequency-cap"));
    EXPECT_THAT(capped.first().evidence, HasSubstr("1600 of 2401 MHz"));
    EXPECT_THAT(Pasted(levels + powerdPolls(100, 2400, 0, 4800)).causes(), ElementsAre("turbo-off"));
    EXPECT_THAT(causesRuledOut(Pasted(levels + "dev.cpu.0.freq: 2400\n" + powerdPolls(100, 2401, 0, 4802))),
                ElementsAre("turbo-off", "frequency-cap", "governor"));
    EXPECT_THAT(Pasted(powerdPolls(100, 800, 3, 4802)).causes(), ElementsAre("frequency-cap"));
    EXPECT_THAT(Pasted(levels + "now operating on battery power; changing frequency to 800 MHz\n").causes(),
                ElementsAre("frequency-cap"));
    for (const std::string& open : {levels + powerdPolls(4, 800, 3, 800), powerdPolls(100, 1600, 0, 3200)}) {
        EXPECT_THAT(Pasted(open).causes(), ElementsAre("unknown")) << open;
        EXPECT_EQ(Pasted(open).check("frequency-cap").state, CheckState::NotChecked) << open;
    }
    EXPECT_THROW(Pasted("~/intel_pstate/no_turbo:0\n" + powerdPolls(100, 1600, 0, 3200)), Error);
}

TEST(Powerdxx, TellsACapFromHeatAndFromTheTop) {
    const std::string capped = replaceAll(toolOutput("freebsd-powerdxx"), "cpu0.freq", "cpu.0.freq");
    EXPECT_EQ(Pasted(capped).first().costMhz, 1901);
    EXPECT_THAT(Pasted(replaceAll(replaceAll(capped, " 47 C", " 96 C"), " 48 C", " 96 C")).causes(),
                ElementsAre("thermal"));
    EXPECT_EQ(Pasted(replaceAll(capped, "3301 MHz", "1400 MHz")).check("frequency-cap").state, CheckState::RuledOut);
    for (const std::string& open :
         {capped.substr(capped.find("power:  online")), replaceAll(capped, "load: 1", "load:  "),
          capped + "power:  online, load: 1400 MHz,  48 C, cpu.1.freq: 1400 MHz, wanted: 3733 MHz\n"}) {
        EXPECT_EQ(Pasted(open).check("frequency-cap").state, CheckState::NotChecked) << open;
    }
}

TEST(AutoCpufreq, EachLayoutOfItsTableIsASample) {
    for (const char* table :
         {"Core\tUsage\tTemperature\tFrequency\nCPU0:\t 90.9%  61 °C  3179 MHz\nCPU1:\t 2.0%  nan °C  400 MHz\n",
          "Core\t Usage  Frequency  Temperature\nCPU0:\t 90.9%  3179 MHz  61 °C\nCPU1:\t 2.0%  400 MHz  0 °C\n",
          "Core   Usage  Temp  Freq (MHz)\nCPU0   90.9%  61°C  3179\nCPU1    2.0%     —   400\n"}) {
        const Pasted pasted(table);
        const SamplePtr sample = pasted.timeline.history.latest();
        ASSERT_TRUE(sample && sample->cpus.size() == 2) << table;
        EXPECT_EQ(sample->cpus[0].busyMhz, 3179);
        EXPECT_EQ(sample->cpus[0].busyPct, 90.9F);
        EXPECT_EQ(sample->cpus[0].temperatureC, 61);
        EXPECT_EQ(sample->cpus[1].busyMhz, 400);
        EXPECT_FALSE(known(sample->cpus[1].temperatureC));
        EXPECT_EQ(originName(*pasted.timeline.machine), "auto-cpufreq");
    }
}

TEST(AutoCpufreq, TurboIsOffOnlyWhereItFoundASwitch) {
    const std::string report = toolOutput("auto-cpufreq");
    for (const std::string& text :
         {replaceAll(report, "intel_pstate", "amd-pstate-epp"),
          replaceAll(report, "Currently turbo", "Warning: CPU turbo is not available\nCurrently turbo"),
          replaceAll(report, "Currently turbo boost is", "suggesting to set turbo boost")}) {
        EXPECT_EQ(Pasted(text).check("turbo-off").state, CheckState::NotChecked) << text;
    }
    EXPECT_TRUE(Pasted(replaceAll(report, "Currently turbo boost is", "setting turbo boost")).first().likely);
}

TEST(AutoCpufreq, ItsLimitAndTemperaturesAreJudgedToo) {
    const std::string report = replaceAll(toolOutput("auto-cpufreq"), "is: off", "is: on");
    const Pasted capped(replaceAll(report, "2500 MHz", "1200 MHz"));
    EXPECT_THAT(capped.causes(), ElementsAre("frequency-cap"));
    EXPECT_THAT(capped.explanation.summary, HasSubstr("4 busy CPUs run at 1.20 GHz"));
    EXPECT_EQ(capped.check("turbo-off").state, CheckState::RuledOut);
    EXPECT_THAT(Pasted(replaceAll(replaceAll(report, "58 °C", "99 °C"), "C      2500", "C      1700")).causes(),
                ElementsAre("thermal"));
}

TEST(ToolPaste, AddsUpWithALogOrAListing) {
    EXPECT_THAT(Pasted(busyPairAt(900, 55) + toolOutput("throttled-monitor")).causes(), ElementsAre("power-limit"));
    EXPECT_THAT(Pasted(toolOutput("ryzenadj-info") + busyPairAt(900, 55)).causes(), ElementsAre("power-limit"));
    EXPECT_THAT(Pasted(pastedFile("cpupower-frequency-info.txt") + toolOutput("ryzenadj-info")).causes(),
                ElementsAre("frequency-cap", "power-limit"));
    const Pasted both(busyPairAt(2500, 55) + toolOutput("auto-cpufreq"));
    EXPECT_EQ(both.first().cause, "turbo-off");
    EXPECT_THAT(both.reading.warnings, Contains(HasSubstr("auto-cpufreq's table is left out")));
}

TEST(AutoCpufreq, TheLimitThatTurboBeingOffLowersIsNoCap) {
    const Pasted pasted("analyzing CPU 0:\n driver: intel_pstate\n hardware limits: 400 MHz - 3.10 GHz\n" +
                        toolOutput("auto-cpufreq"));
    EXPECT_THAT(pasted.causes(), ElementsAre("turbo-off"));
    EXPECT_EQ(pasted.first().costMhz, 600);
}

TEST(ToolPaste, ALimitIsOnlyLikelyBesideAClockThatMayBeFine) {
    EXPECT_TRUE(Pasted(toolOutput("ryzenadj-info") + busyPairAt(4200, 55)).first().likely);
    EXPECT_FALSE(Pasted(toolOutput("ryzenadj-info") + busyPairAt(900, 55)).first().likely);
}

TEST(ToolPaste, SamplesAreWeighedAgainstAReportOfAnotherMoment) {
    const Pasted hot(toolOutput("dmesg-throttled") + busyPairAt(900, 98));
    EXPECT_THAT(hot.causes(), ElementsAre("thermal"));
    EXPECT_THAT(hot.first().evidence, testing::AllOf(HasSubstr("98 °C"), HasSubstr("918 core")));
    const Pasted cool(toolOutput("dmesg-throttled") + busyPairAt(900, 50));
    EXPECT_THAT(cool.causes(), ElementsAre("unknown"));
    EXPECT_THAT(cool.check("thermal").evidence.text(), HasSubstr("918 core"));
    EXPECT_THAT(Pasted(toolOutput("throttled-monitor") + busyPairAt(900, 98)).causes(),
                testing::UnorderedElementsAre("power-limit", "thermal"));
}

} // namespace
} // namespace turboscope
