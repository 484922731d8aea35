#include "knobs/reading/settings_reader.h"
#include "pasted.h"
#include "samples/recording/machine_json.h"
#include "sampling/sampler.h"

namespace turboscope {
namespace {

struct KnownPaste {
    std::string file;
    Strings causes;
    std::string words;
};

const std::vector<KnownPaste> knownPastes{
    {"turbostat-limit-reasons.txt", {"power-limit", "active-cores"}, "reported that its power limit"},
    {"turbostat-summary.txt", {"power-limit", "active-cores"}, "its limit is 65 W"},
    {"turbostat-banner-only.txt", {"turbo-off"}, "in the firmware"},
    {"turbostat-below-base.txt", {"unknown"}, "800 MHz while busy is only 30% of the nominal 2694"},
    {"turbostat-half-busy.txt", {"unknown"}, "400 MHz while busy is only 25% of the nominal 1608"},
    {"cpupower-monitor.txt", {"idle-limit"}, "CPUs 1-3"},
    {"sysfs-one-policy.txt", {"frequency-cap"}, "1700 MHz of 4200"},
    {"sysfs-before-and-after.txt", {"frequency-cap"}, "2300 MHz of 3900"},
    {"sysfs-relative.txt", {"frequency-cap"}, "1200 MHz of 2401 MHz by the firmware"},
    {"sysfs-mail-quote.txt", {"turbo-off"}, "no_turbo is 1"},
    {"sysfs-cat.txt", {"frequency-cap"}, "1900 MHz of 3700"},
    {"tlp-stat.txt", {"turbo-off", "frequency-cap"}, "TLP may have set that"},
    {"cpupower-frequency-info.txt", {"frequency-cap"}, "CPU 5 is capped at 1400 MHz of 4790"},
    {"cpupower-idle-info.txt", {"idle-limit"}, "limited to C1E"},
    {"lscpu.txt", {"turbo-off"}, "boost is 0"},
    {"freebsd-prompts.txt", {"idle-limit"}, "limited to C1"},
    {"freebsd-write-echo.txt", {"turbo-off"}, "freq is 2700"}};

TEST(Paste, EachKindGivesItsCauseHoweverItWasPassedOn) {
    for (const auto& [file, causes, words] : knownPastes) {
        const std::string text = pastedFile(file);
        for (const std::string& variant :
             {text, replaceAll(text, "\n", "\r\n"), replaceAll(text, " ", "\u00A0"), replaceAll(text, "\t", "    "),
              "> > " + replaceAll(text, "\n", "\n> > "), "    " + replaceAll(text, "\n", "\n    "),
              text.substr(0, text.size() - 1), "[code]" + text + "[/code]\n",
              "Hi, my CPU is slow since 6.1:\n\n```console\n" + text + "```\nAny ideas? It has 4 cores.\n"}) {
            SCOPED_TRACE(variant);
            const Pasted pasted(variant);
            EXPECT_EQ(pasted.causes(), causes);
            EXPECT_THAT(pasted.first().evidence, HasSubstr(words));
        }
    }
}

TEST(Paste, TheGuestsToolsGiveTheCauseThatWasEnvironmentOrNone) {
    std::size_t named = 0;
    for (const auto& entry : std::filesystem::directory_iterator(TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/guests")) {
        const std::string name = entry.path().filename();
        const std::string environment = name.substr(name.find('-') + 1, name.find('.') - name.find('-') - 1);
        const Pasted pasted(fileText(entry.path()));
        const std::string first = pasted.causes().front();
        named += first == environment ? 1 : 0;
        EXPECT_TRUE(first == environment || first == "unknown" || (first == "at-top" && environment == "healthy") ||
                    contains(pasted.first().evidence, "cannot tell"))
            << name << ": " << pasted.first().evidence;
        EXPECT_THAT(pasted.reading.warnings, testing::Each(testing::Not(HasSubstr("left out")))) << name;
    }
    EXPECT_EQ(named, 15U);
}

TEST(Paste, SaysWhatWasReadAndSkipped) {
    EXPECT_THAT(
        Pasted("Look:\n" + pastedFile("lscpu.txt") + "and\n" + pastedFile("cpupower-idle-info.txt")).reading.read,
        ElementsAre("paste: read lscpu and cpupower idle-info; skipped 2 other lines, from line 1"));
    EXPECT_THAT(Pasted(pastedFile("sysfs-before-and-after.txt")).reading.warnings,
                ElementsAre(HasSubstr("scaling_max_freq is '3900000', then '2300000'")));
}

TEST(Paste, WithoutSettingsItSaysSo) {
    EXPECT_THAT(errorOf([] { Pasted("My laptop is slow.\n$ uname -r\n6.1.0\n"); }),
                HasSubstr("no setting could be read"));
    const Pasted pasted("~/cpu0/cpufreq/scaling_cur_freq:800000\n");
    EXPECT_THAT(pasted.first().evidence, HasSubstr("could not be read"));
    EXPECT_THAT(pasted.first().remedy.text(), HasSubstr("grep -rs . /sys/devices/system/cpu/"));
    EXPECT_THAT(pasted.explanation.subjects(CheckState::RuledOut), IsEmpty());
}

TEST(Paste, OnePolicyRulesNoCapOut) {
    const Pasted pasted(replaceAll(pastedFile("cpupower-frequency-info.txt"), "1.40 GHz", "4.79 GHz"));
    EXPECT_EQ(pasted.check("frequency-cap").state, CheckState::NotChecked);
}

TEST(Paste, AListingAddsToALogWhereverItStands) {
    const std::string log = pastedFile("turbostat-below-base.txt");
    const std::string cap = "$ cat ~/cpu*/cpufreq/scaling_max_freq\n800000\n800000\n800000\n800000\n"
                            "$ cat ~/cpu*/cpufreq/cpuinfo_max_freq\n3500000\n3500000\n3500000\n3500000\n";
    for (const std::string& text : {log + cap, cap + log, fmt::format("{0}{0}{0}{1}", log, cap)}) {
        const Pasted pasted(text);
        EXPECT_THAT(pasted.causes(), ElementsAre("frequency-cap")) << text;
        EXPECT_THAT(pasted.first().evidence, HasSubstr("CPUs 0-3"));
    }
}

TEST(Paste, OneCpusCapLikelyHoldsAnotherThatRunsAtIt) {
    const Pasted pasted(pastedFile("guests/intel-frequency-cap.turbostat.txt") +
                        pastedFile("guests/intel-frequency-cap.tlp-stat.txt"));
    EXPECT_THAT(pasted.causes(), ElementsAre("frequency-cap"));
    EXPECT_TRUE(pasted.first().likely);
    EXPECT_EQ(pasted.first().costMhz, 2500);
}

TEST(Paste, ContradictionsAreNamed) {
    EXPECT_THAT(Pasted(pastedFile("turbostat-summary.txt") + "~/intel_pstate/no_turbo:1\n").reading.warnings,
                Contains(HasSubstr("disagree on whether turbo is on")));
    EXPECT_THAT(errorOf([] { Pasted(pastedFile("sysfs-one-policy.txt") + pastedFile("freebsd-prompts.txt")); }),
                HasSubstr("two machines"));
    EXPECT_THAT(Pasted("~/intel_pstate/no_turbo:1\n# echo 0 > ~/intel_pstate/no_turbo\n").reading.warnings,
                ElementsAre(HasSubstr("writes a file that was listed")));
}

TEST(Paste, OnlyActiveLimitReasonsCount) {
    const std::string text = pastedFile("turbostat-limit-reasons.txt");
    const auto withActive = [&](const char* reasons) {
        return Pasted(replaceAll(text, "Active: PkgPwrL1, ", reasons));
    };
    EXPECT_EQ(withActive("Active: ").check("power-limit").state, CheckState::NotChecked);
    EXPECT_EQ(withActive("Active: ThermStatus, ").first().cause, "thermal");
    EXPECT_THAT(withActive("Active: PROCHOT, ").first().evidence, HasSubstr("PROCHOT"));
}

TEST(Paste, AnEarlyTurbostatGivesItsNominalClockInGigahertz) {
    EXPECT_THAT(Pasted("cor CPU %c0 GHz TSC\n0 0 99.90 0.80 2.69\n").first().evidence, HasSubstr("nominal 2690 MHz"));
}

TEST(Paste, NoTurboInCpuidAloneProvesNothing) {
    EXPECT_EQ(Pasted("CPUID(0): AuthenticAMD 0x10 CPUID levels\nCPUID(6): APERF, No-TURBO, No-DTS\n")
                  .check("turbo-off")
                  .state,
              CheckState::NotChecked);
}

TEST(Paste, ASummaryOfAPartlyBusyMachineIsNotJudgedAsAllCoresBusy) {
    const std::string text = pastedFile("turbostat-summary.txt");
    EXPECT_EQ(Pasted(text.substr(0, text.find("99.71"))).explanation.activity, Activity::Unmeasured);
}

TEST(Paste, AMachineIsCalledIdleOnlyIfTheBusyShareOfEachCpuWasRead) {
    for (const char* text : {"CPU\tBzy_MHz\n-\t4100\n0\t4100\n1\t4100\n", "Bzy_MHz\tPkgWatt\n4100\t31.58\n",
                             "CPU\tAvg_MHz\tBusy%\tBzy_MHz\n0\t4092\t\t4100\n1\t8\t0.20\t4100\n",
                             "CPU\tAvg_MHz\tBusy%\tBzy_MHz\n0\t4092\tnan\t4100\n1\t8\t0.20\t4100\n"}) {
        EXPECT_EQ(Pasted(text).explanation.summary,
                  "It is not known whether any core is busy, so only the settings are judged.")
            << text;
    }
    EXPECT_EQ(Pasted("CPU\tBusy%\tBzy_MHz\n0\t0.30\t4100\n1\t0.20\t4100\n").explanation.summary,
              "The machine is idle.");
}

TEST(Paste, ALogWithRowsLeftOutRulesNoOtherCoreOut) {
    const Pasted pasted("Core\tCPU\tBusy%\tBzy_MHz\n-\t-\t75.00\t3000\n0\t0\t99.00\t3000\n");
    EXPECT_EQ(pasted.check("active-cores").state, CheckState::NotChecked);
}

TEST(Paste, ABusyCpusSiblingIsNoIdleLimit) {
    const Pasted pasted(
        " CPU| C3   | C6   || C7   || C0   | Cx   | Freq\n   0|  0.00|  0.00||  0.00|| 99.90|  0.10|  3900\n"
        "   2|  0.00|  0.00||  0.00||  0.10| 99.90|  3900\n   1|  0.00|  1.00|| 98.00||  0.10| 99.90|  3800\n"
        "   3|  0.00|  1.00|| 98.00||  0.10| 99.90|  3800\n");
    EXPECT_EQ(pasted.check("idle-limit").state, CheckState::NotChecked);
}

TEST(Paste, SysfsIsReadInEachWayThatPeoplePrintIt) {
    for (const char* text :
         {"cpu2/cpufreq/cpuinfo_max_freq:3700000\ncpu2/cpufreq/scaling_max_freq:1900000\n",
          "./policy2/cpuinfo_max_freq:3700000\n./policy2/scaling_max_freq:1900000   <-- here\n",
          "[me@box policy2]$ grep . *\ncpuinfo_max_freq:3700000\nscaling_max_freq:1900000\n",
          "cpuinfo_max_freq:3700000\nscaling_max_freq:1900000\naffected_cpus:2\n",
          "$ cd ~/cpu2/cpufreq\n$ cat cpuinfo_max_freq scaling_max_freq\n3700000\n1900000\n",
          "$ cat ~/cpu2/cpufreq/cpuinfo_max_freq; sudo cat ~/cpu2/cpufreq/scaling_max_freq\n3700000\n1900000\n",
          "$ grep . ~/cpu2/cpufreq/cpuinfo_max_freq\n3700000\n$ grep . ~/cpu2/cpufreq/scaling_max_freq\n1900000\n",
          "❯ sudo cat ~/cpu2/cpufreq/{cpuinfo,scaling}_max_freq\n3700000\n1900000\n",
          "==> ~/cpu2/cpufreq/cpuinfo_max_freq <==\n3700000\n\n==> ~/cpu2/cpufreq/scaling_max_freq <==\n1900000\n",
          "~/cpu2/cpufreq/cpuinfo_max_freq 3700000\n~/cpufreq/policy2/scaling_max_freq: 1900000\n",
          "~/cpu2/cpufreq/cpuinfo_max_freq:3700000\n~/cpu2/cpufreq/scaling_max_freq:190\n0000\n",
          "~/cpu2/cpufreq/cpuinfo_max_freq:3700000\n~/cpu2/cpufreq/scaling_m\nax_freq:1900000\n"}) {
        EXPECT_THAT(Pasted(text).first().evidence, testing::ContainsRegex("CPU 2 .* capped at 1900 MHz of 3700"))
            << text;
    }
    EXPECT_THAT(errorOf([] { Pasted("$ cat ~/cpu0/cpufreq/*\n0\n3700000\n"); }), HasSubstr("cannot be matched"));
}

TEST(Paste, RoundedAndExactClocksMakeNoCap) {
    const Pasted pasted(pastedFile("cpupower-frequency-info.txt") + "~/cpu5/cpufreq/scaling_max_freq:4787000\n");
    EXPECT_EQ(pasted.check("frequency-cap").state, CheckState::NotChecked);
}

TEST(Paste, ReadsOlderFrequencyInfoAndDoubtsBoostWithoutRoot) {
    const std::string report =
        "analyzing CPU 0:\n  driver: acpi-cpufreq\n  CPUs which need to switch frequency at the same time: 0 1\n"
        "  hardware limits: 2.20 GHz - 4.65 GHz\n  available frequency steps: 3.70 GHz, 2.80 GHz,\n2.20 GHz\n"
        "  current policy: frequency should be within 2.20 GHz and\n3.70 GHz.\n"
        "                  The governor \"powersave\" may decide which speed to use\n"
        "  current CPU frequency is 2.20 GHz.\n";
    EXPECT_THAT(Pasted(report).causes(), ElementsAre("governor"));
    const std::string boost = "  boost state support:\n    Supported: yes\n    Active: no\n";
    EXPECT_TRUE(Pasted("$ cpupower frequency-info\n" + report + boost).timeline.settings->turboInDoubt);
    const Pasted asRoot("$ sudo cpupower frequency-info\n" + report + boost);
    EXPECT_EQ(asRoot.first().cause, "turbo-off");
    EXPECT_FALSE(asRoot.first().likely);
}

TEST(Paste, ReadsSysctlInEachSpelling) {
    const std::string levels = "dev.cpu.0.freq_levels=2701/45000 2700/45000\n2200/34100\n";
    for (const char* level :
         {"dev.cpu.0.freq=2700\n", "dev.cpu.0.freq = 2700\n", "% sysctl -n dev.cpu.0.freq\n2700\n"}) {
        EXPECT_THAT(Pasted(levels + level).causes(), ElementsAre("turbo-off")) << level;
    }
    const std::string states = "hw.acpi.cpu.cx_lowest: C1\ndev.cpu.0.cx_supported: C1/1/1 C2/2/59\n";
    EXPECT_THAT(Pasted(states).causes(), ElementsAre("idle-limit"));
    EXPECT_THAT(Pasted(states + "hw.acpi.cpu.cx_lowest: C1 -> C8\n").causes(), ElementsAre("unknown"));
}

TEST(Paste, ShortenedFlagsDoNotTakeTurboAway) {
    const std::string cpu = "Architecture: x86_64\nVendor ID: GenuineIntel\nFlags: fpu vme de\n";
    const std::string barred = "\n~/intel_pstate/no_turbo:1\n";
    EXPECT_EQ(Pasted(cpu + barred).timeline.settings->turbo, TurboState::Off);
    EXPECT_EQ(Pasted(cpu + "       epb dtherm arat pln\n" + barred).timeline.settings->turbo, TurboState::FirmwareOff);
}

TEST(Paste, ReadsCapturesOfRealMachinesWithoutAWarning) {
    SKIP_WITHOUT_MACHINES();
    std::size_t read = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(machinesFolder)) {
        const std::string path = entry.path();
        if (!(contains(path, ".tree") || contains(path, ".sysctl") || contains(path, ".msr")) ||
            path.ends_with(".xz")) {
            continue;
        }
        EXPECT_THAT(openMachineFiles({path}, [](const Update&) {}).warnings, IsEmpty()) << path;
        ++read;
    }
    EXPECT_GT(read, 20U);
}

TEST(Paste, OurOwnCaptureIsStillCheckedForItsEnd) {
    const std::string capture = fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/guests/intel-root.tree");
    EXPECT_THAT(Pasted(capture).reading.notes(), IsEmpty());
    EXPECT_THAT(errorOf([&] { Pasted(capture.substr(0, capture.size() / 2)); }), HasSubstr("truncated"));
}

} // namespace
} // namespace turboscope
