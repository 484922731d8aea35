#include "explained_files.h"
#include "support/faulty_simulator.h"

namespace turboscope {
namespace {

std::string madeUp(const std::string& name) {
    return contentOf(dataFiles + "made-up/" + name);
}

Explanation explainMadeUp(const std::string& name, const Strings& replacements = {}) {
    std::string text = madeUp(name);
    for (std::size_t i = 0; i < replacements.size(); i += 2) {
        EXPECT_THAT(text, HasSubstr(replacements[i]));
        text = replaceAll(text, replacements[i], replacements[i + 1]);
    }
    return isCaptureName(name) ? explainCaptureText(text) : explainLogText(text);
}

TEST(MadeUpFiles, EachGetsItsCausesAndSaysWhy) {
    const std::vector<std::tuple<std::string, Strings, std::string>> cases{
        {"policy-boost-off.tree", {"turbo-off"}, "cpufreq/policy0/boost is 0"},
        {"perf-pct-with-turbo-off.tree", {"turbo-off", "frequency-cap"}, "20%, which is 1000 MHz"},
        {"perf-pct-hides-cap.tree", {"frequency-cap"}, "capped at 800 MHz"},
        {"firmware-turbo-off.tree", {"turbo-off"}, "in the firmware, or this CPU has none"},
        {"amd-firmware-boost-off.tree", {"turbo-off"}, "in the firmware: the CPU's turbo-disable bit"},
        {"no-turbo-cpu.tree", {"unknown"}, "No setting that was read"},
        {"firmware-cap.tree", {"frequency-cap"}, "1199 MHz by the firmware"},
        {"mmio-power-limit.tree", {"platform"}, "low-power"},
        {"intel-at-100c.tscope", {"thermal"}, "100 °C"},
        {"ryzen-at-95c.tscope", {"thermal", "active-cores"}, "95 °C"},
        {"ryzen-at-rated-clock.tscope", {"at-top"}, "That is the max turbo"},
        {"at-short-term-limit.tscope", {"power-limit", "active-cores"}, "above its long-term limit of 15 W"},
        {"at-mmio-limit.tscope", {"unknown"}, "the power limit, which could not be checked"},
        {"no-msr-module.tscope", {"active-cores"}, "modprobe msr"},
        {"throttled.turbostat.txt", {"power-limit"}, "99% of the time"},
        {"powerd-minimum.tscope", {"frequency-cap"}, "powerd sets that level"},
        {"idle-hlt.sysctl", {"idle-limit"}, "machdep.idle=hlt"},
        {"timer-stops-in-c3.sysctl", {"idle-limit"}, "another event timer"},
        {"epp-package.sysctl", {"epp"}, "the whole package"},
        {"epp-raw-scale.sysctl", {"unknown"}, "No setting that was read"},
        {"amd-cppc.sysctl", {"epp"}, "is 255"}};
    for (const auto& [name, causes, words] : cases) {
        const Explanation explanation = explainMadeUp(name);
        EXPECT_EQ(causesIn(explanation), causes) << name;
        EXPECT_THAT(textOf(explanation), HasSubstr(words)) << name;
    }
}

TEST(MadeUpFiles, ACaptureOfEachKeepsItsFindingsAndPowerLimits) {
    const auto factsOf = [](const CapturedMachine& captured) {
        Strings facts;
        for (const Finding& finding : explain(captured.machine, captured.settings, nullptr).findings) {
            facts.push_back(finding.evidence);
        }
        for (const PackagePowerLimits& limits : captured.settings.powerLimits) {
            facts.push_back(fmt::format("{} W, {} W", limits.longTermW, limits.shortTermW));
        }
        return facts;
    };
    int compared = 0;
    for (const auto& file : std::filesystem::directory_iterator(dataFiles + "made-up")) {
        if (isCaptureName(file.path())) {
            CapturedMachine original(contentOf(file.path()));
            const CapturedMachine copy(writeCapture(original.os, original.machine));
            EXPECT_EQ(factsOf(copy), factsOf(original)) << file.path();
            ++compared;
        }
    }
    EXPECT_GT(compared, 0);
}

TEST(MadeUpFiles, ACaptureNamesTheDaemonsThatRun) {
    FaultySimulator os("i5-650", Simulator::Clock::Fake);
    const Machine machine = detectMachine(os);
    EXPECT_EQ(CapturedMachine(writeCapture(os, machine)).settings.powerd, Powerd::Absent);
    os.defineProcess("powerd", "");
    EXPECT_EQ(CapturedMachine(writeCapture(os, machine)).settings.powerd, Powerd::Running);
}

TEST(MadeUpFiles, AmdsRankingIsReadForEachPolicy) {
    const std::string ranking = cpuFolder + "/cpufreq/policy2/amd_pstate_prefcore_ranking:236\n";
    const CapturedMachine captured(madeUp("policy-boost-off.tree") + ranking);
    EXPECT_EQ(captured.machine.cpus.at(2).preference, 236);
    EXPECT_FALSE(known(captured.machine.cpus.at(0).preference));
}

TEST(MadeUpFiles, OnlyARealMachineWithoutDeepStatesIsSaidToLackThem) {
    const auto lacksThem = [](const std::string& extraFlag, const std::string& deepest) {
        std::string text = replaceAll(madeUp("policy-boost-off.tree"), "cpb cppc", "cpb cppc" + extraFlag);
        for (int cpu = 0; cpu < 4; ++cpu) {
            text += fmt::format("{0}/cpu{1}/cpuidle/state0/name:POLL\n{0}/cpu{1}/cpuidle/state1/name:{2}\n", cpuFolder,
                                cpu, deepest);
        }
        return CapturedMachine(text).settings.idleBarrier.value_or(IdleBarrier()).kind == IdleBarrierKind::NotOffered;
    };
    EXPECT_TRUE(lacksThem("", "C1"));
    EXPECT_FALSE(lacksThem("", "C6"));
    EXPECT_FALSE(lacksThem(" hypervisor", "C1"));
}

TEST(MadeUpFiles, NothingIsOfferedThatOnlyTheFirmwareCanChange) {
    for (const char* name : {"firmware-turbo-off.tree", "amd-firmware-boost-off.tree", "firmware-cap.tree"}) {
        EXPECT_EQ(explainMadeUp(name).findings[0].knob, "") << name;
    }
    EXPECT_THAT(explainMadeUp("firmware-cap.tree", {"bios_limit", "other_file"}).findings[0].remedy.text(),
                HasSubstr("If it stays"));
}

TEST(MadeUpFiles, AcpiCpufreqsZerosAreBelievedOnlyFromLinux610) {
    const auto turboOn = [](const char* release) {
        return checkOf(explainMadeUp("policy-boost-off.tree", {"amd-pstate-epp", "acpi-cpufreq", "6.12.0", release}),
                       "turbo-off")
            .state;
    };
    EXPECT_EQ(turboOn("6.8.0"), CheckState::NotChecked);
    EXPECT_EQ(turboOn("6.10.2"), CheckState::Found);
}

TEST(MadeUpFiles, TheLowestEnabledLimitOfAnyZoneCounts) {
    const auto limitsWith = [](const std::string& from, const std::string& to) {
        return CapturedMachine(replaceAll(madeUp("mmio-power-limit.tree"), from, to)).settings.powerLimits.at(0);
    };
    const PackagePowerLimits both =
        limitsWith("mmio:0/constraint_1_power_limit_uw:6", "mmio:0/constraint_1_power_limit_uw:4");
    EXPECT_EQ(std::pair(both.longTermW, both.shortTermW), std::pair(15.0, 40.0));
    const PackagePowerLimits disabled = limitsWith("mmio:0/enabled:1", "mmio:0/enabled:0");
    EXPECT_EQ(std::pair(disabled.longTermW, disabled.unsureLongTermW), std::pair(200.0, 15.0));
}

TEST(MadeUpFiles, ABootArgumentIsNamedOnlyWhereItBarsDeepSleep) {
    const auto named = [](const std::string& arguments, const std::string& driver, const Strings& states) {
        std::string text =
            madeUp("policy-boost-off.tree") +
            fmt::format("/proc/cmdline:ro {} quiet\n{}/cpuidle/current_driver:{}\n", arguments, cpuFolder, driver);
        for (std::size_t i = 0; i < 4 * states.size(); ++i) {
            text += fmt::format("{}/cpu{}/cpuidle/state{}/name:{}\n", cpuFolder, i % 4, i / 4, states[i / 4]);
        }
        const Check check = checkOf(explainCaptureText(text), "idle-limit");
        return check.state == CheckState::Found && contains(check.evidence.text(), arguments);
    };
    EXPECT_TRUE(named("intel_idle.max_cstate=2", "intel_idle", {"POLL", "C1", "C1E"}));
    EXPECT_TRUE(named("processor.max_cstate=1", "acpi_idle", {"POLL", "C1"}));
    for (const char* argument : {"idle=poll", "idle=halt", "cpuidle.off=1"}) {
        EXPECT_TRUE(named(argument, "none", {})) << argument;
    }
    EXPECT_FALSE(named("intel_idle.max_cstate=0", "acpi_idle", {"POLL", "C1", "C2"}));
    EXPECT_FALSE(named("processor.max_cstate=1", "intel_idle", {"POLL", "C1", "C6"}));
    EXPECT_FALSE(named("-- idle=poll", "none", {}));
}

TEST(MadeUpFiles, ALevelIsACapOnlyWhereNoPowerdCanHaveSetIt) {
    const auto capWith = [](const std::string& note) {
        return checkOf(explainMadeUp("idle-hlt.sysctl", {"dev.cpu.0.freq: 2501", note + "dev.cpu.0.freq: 800"}),
                       "frequency-cap")
            .state;
    };
    EXPECT_EQ(capWith("/turboscope/daemons:none\n"), CheckState::Found);
    EXPECT_EQ(capWith("/turboscope/daemons:powerd\n"), CheckState::NotChecked);
    EXPECT_EQ(capWith(""), CheckState::NotChecked);
}

TEST(MadeUpFiles, AHiddenPowerdIsUnknownAndNotAbsent) {
    class UsersView : public FaultySimulator {
    public:
        UsersView() : FaultySimulator("i5-650", Clock::Fake) {}
        [[nodiscard]] bool privileged() const override { return false; }
    } os;
    const Machine machine = detectMachine(os);
    os.write("dev.cpu.0.freq", "1200");
    SettingsReader reader(os);
    EXPECT_EQ(reader.read(machine).turbo, TurboState::Off);
    os.defineProcess("powerd", "");
    EXPECT_EQ(reader.read(machine).powerd, Powerd::Running);

    UsersView hidden;
    hidden.write("dev.cpu.0.freq", "1200");
    hidden.define("security.bsd.see_other_uids", "0");
    const Explanation explanation = explain(machine, readSettings(hidden, machine), nullptr);
    EXPECT_EQ(checkOf(explanation, "turbo-off").state, CheckState::NotChecked);
    EXPECT_EQ(checkOf(explanation, "frequency-cap").state, CheckState::NotChecked);
}

TEST(MadeUpFiles, ARatedClockTurnsAnEstimateIntoAVerdict) {
    const std::string recording = replaceAll(madeUp("ryzen-at-rated-clock.tscope"), "7700X", "unlisted");
    EXPECT_THAT(explainLogText(recording).headroom, HasSubstr("only the kernel's estimate"));
    EXPECT_EQ(explainLogText(recording, 5400).headline(), "The busy core runs at 5.45 GHz. That is the max turbo.");
    EXPECT_THAT(explainLogText(recording, 5700).summary, HasSubstr("250 MHz below the max turbo of 5.70 GHz"));
}

TEST(MadeUpFiles, PrivilegeIsPromisedOnlyWhatTheMachineHas) {
    const Strings unprivileged{R"("usable":true)", R"("usable":false)"};
    EXPECT_THAT(explainMadeUp("no-msr-module.tscope", unprivileged).unseen,
                AllOf(StartsWith("With privilege"), HasSubstr("turbo ratio limits")));
    EXPECT_THAT(explainMadeUp("ryzen-at-95c.tscope", unprivileged).unseen,
                AllOf(HasSubstr("watts"), Not(HasSubstr("turbo ratio limits")), Not(HasSubstr("throttling"))));
    EXPECT_EQ(explainMadeUp("ryzen-at-95c.tscope").unseen, "");
    EXPECT_THAT(explainMadeUp("no-msr-module.tscope").unseen, Not(HasSubstr("With privilege")));
}

TEST(MadeUpFiles, HygonCountsAsAmd) {
    const Explanation explanation =
        explainMadeUp("amd-firmware-boost-off.tree", {"AuthenticAMD", "HygonGenuine", "family\t: 25", "family\t: 24"});
    EXPECT_THAT(explanation.headline(), HasSubstr("turbo-disable bit"));
}

} // namespace

} // namespace turboscope
