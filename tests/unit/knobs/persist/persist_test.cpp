#include "knobs/persist/persist.h"
#include "support/rig.h"

namespace turboscope {
namespace {

PersistentSettings keptOn(Rig& rig, const Strings& texts, KeepFormat format, const Strings& daemons = {}) {
    std::vector<Change> changes;
    std::transform(texts.begin(), texts.end(), std::back_inserter(changes), parseChange);
    Settings settings = readSettings(rig.os, *rig.machine());
    settings.daemons = daemons;
    return keepSettings(rig.os, *rig.machine(), settings, changes, format);
}

Strings linesOf(const PersistentSettings& kept) {
    Strings lines;
    for (const std::string_view line : words(kept.text, "\n")) {
        if (!line.starts_with('#')) {
            lines.push_back(replaceAll(std::string(line), cpuFolder + '/', ""));
        }
    }
    return lines;
}

TEST(Keep, WritesInAnOrderThatWorksAndAlsoWhatIsSetAlready) {
    Rig rig("hybrid");
    EXPECT_THAT(
        linesOf(keptOn(
            rig, {"max-mhz=2000", "epp=power", "governor=powersave", "turbo=off", "idle-limit=C10", "idle-limit=C6@3"},
            KeepFormat::Tmpfiles)),
        ElementsAre("w intel_pstate/no_turbo - - - - 1", "w cpufreq/policy*/scaling_governor - - - - powersave",
                    "w cpufreq/policy*/energy_performance_preference - - - - power",
                    "w cpufreq/policy*/scaling_max_freq - - - - 2000000",
                    "w cpu[0-9]*/cpuidle/state3/disable - - - - 0", "w cpu3/cpuidle/state3/disable - - - - 1",
                    "w cpu3/cpuidle/state2/disable - - - - 0"));
}

TEST(Keep, NamesNoPolicyThatSmtTakesOffline) {
    Rig rig("hybrid");
    const Strings lines = linesOf(keptOn(rig, {"governor=performance", "smt=off"}, KeepFormat::Tmpfiles));
    EXPECT_THAT(lines,
                AllOf(testing::SizeIs(13), Contains(HasSubstr("policy2/")), Not(Contains(HasSubstr("policy1/")))));
    EXPECT_EQ(lines.front(), "w smt/control - - - - off");
    EXPECT_THAT(linesOf(keptOn(rig, {"idle-limit=C6", "smt=off"}, KeepFormat::Systemd)),
                Contains(HasSubstr("in cpu0/cpuidle cpu2/cpuidle ")));
}

TEST(Keep, RefusesWhatAFormatCannotExpressAndWarnsOfADaemon) {
    Rig rig("hybrid");
    for (const char* change : {"smt=off", "idle-limit=C6", "power-limit=20", "max-mhz=2000@0"}) {
        EXPECT_THAT(errorOf([&] { keptOn(rig, {change}, KeepFormat::Tlp); }), StartsWith("TLP cannot keep"));
    }
    EXPECT_THAT(errorOf([&] { keptOn(rig, {"turbo=off"}, KeepFormat::Sysctl); }), HasSubstr("tmpfiles"));
    EXPECT_THAT(keptOn(rig, {"epp=power"}, KeepFormat::Tuned, {"tuned", "TLP", "thermald"}).warnings,
                ElementsAre(StartsWith("TLP is running")));
}

TEST(Keep, OnFreeBsdTheLastLevelWins) {
    Rig rig("i5-650");
    EXPECT_THAT(linesOf(keptOn(rig, {"turbo=off", "max-mhz=3067", "idle-limit=C2@1"}, KeepFormat::Sysctl)),
                ElementsAre("dev.cpu.0.freq=3067", "dev.cpu.1.cx_lowest=C2"));
    EXPECT_THAT(keptOn(rig, {"max-mhz=2500"}, KeepFormat::Sysctl).warnings, Contains(HasSubstr("rounded to 2400 MHz")));
    EXPECT_THAT(errorOf([&] { keptOn(rig, {"turbo=off"}, KeepFormat::Tmpfiles); }), HasSubstr("sysctl"));
}

/// The comments as one line.
std::string adviceOf(const PersistentSettings& kept) {
    Strings parts;
    for (const std::string_view line : words(kept.text, "\n")) {
        if (line.starts_with('#')) {
            parts.emplace_back(trim(line.substr(1)));
        }
    }
    return join(parts, " ");
}

TEST(Keep, TheTunedProfileGoesWhereTheInstalledTunedLooks) {
    Rig rig("hybrid");
    EXPECT_EQ(keptOn(rig, {"epp=power"}, KeepFormat::Tuned).path, "/etc/tuned/profiles/turboscope/tuned.conf");
    rig.os.define("/usr/lib/tuned/balanced/tuned.conf", "");
    EXPECT_EQ(keptOn(rig, {"epp=power"}, KeepFormat::Tuned).path, "/etc/tuned/turboscope/tuned.conf");
    rig.os.define("/usr/lib/tuned/profiles/balanced/tuned.conf", "");
    EXPECT_EQ(keptOn(rig, {"epp=power"}, KeepFormat::Tuned).path, "/etc/tuned/profiles/turboscope/tuned.conf");
}

TEST(Keep, BesideTunedPpdTheProfileIsMappedOrTheUnitIsAdvised) {
    Rig rig("hybrid");
    rig.os.defineProcess("tuned");
    rig.os.defineProcess("tuned-ppd");
    const Strings daemons = runningDaemons(rig.os);
    const PersistentSettings profile = keptOn(rig, {"smt=off"}, KeepFormat::Tuned, daemons);
    EXPECT_THAT(profile.warnings, ElementsAre(AllOf(StartsWith("tuned-ppd is running"), HasSubstr("ppd.conf"))));
    EXPECT_THAT(adviceOf(profile), AllOf(HasSubstr("balanced=turboscope"), HasSubstr("[battery]")));
    EXPECT_THAT(keptOn(rig, {"epp=power"}, KeepFormat::Tmpfiles, daemons).warnings,
                ElementsAre(AllOf(StartsWith("tuned-ppd is running"), HasSubstr("use the systemd format"))));
}

TEST(Keep, TlpGetsEachKeyForAllThreeProfilesAndSetsNothingOfItsOwn) {
    Rig rig("hybrid");
    EXPECT_THAT(linesOf(keptOn(rig, {"turbo=off"}, KeepFormat::Tlp)),
                ElementsAre("CPU_BOOST_ON_AC=0", "CPU_BOOST_ON_BAT=0", "CPU_BOOST_ON_SAV=0",
                            "CPU_ENERGY_PERF_POLICY_ON_AC=\"\"", "CPU_ENERGY_PERF_POLICY_ON_BAT=\"\"",
                            "CPU_ENERGY_PERF_POLICY_ON_SAV=\"\"", "PLATFORM_PROFILE_ON_AC=\"\"",
                            "PLATFORM_PROFILE_ON_BAT=\"\"", "PLATFORM_PROFILE_ON_SAV=\"\""));
}

TEST(Keep, OnlyATlpThatIsKnownToBeTooOldIsRefusedTheEppOfAmd) {
    Rig rig("hybrid");
    Machine machine = *rig.machine();
    const Settings settings = readSettings(rig.os, machine);
    machine.frequencyDriver = "amd-pstate-epp";
    const auto keep = [&] {
        return keepSettings(rig.os, machine, settings, {parseChange("epp=power")}, KeepFormat::Tlp);
    };
    EXPECT_THAT(adviceOf(keep()), HasSubstr("TLP 1.6 or later"));
    for (const std::string version : {"1.6.0", "1.10.1", "2.0"}) {
        rig.os.define("/usr/share/tlp/tlp-func-base", fmt::format("#!/bin/sh\nreadonly TLPVER=\"{}\"\n", version));
        EXPECT_THAT(linesOf(keep()), Contains("CPU_ENERGY_PERF_POLICY_ON_AC=power")) << version;
    }
    rig.os.define("/usr/share/tlp/tlp-func-base", "#!/bin/sh\nreadonly TLPVER=\"1.5.0\"\n");
    EXPECT_THAT(errorOf(keep), HasSubstr("older than 1.6"));
}

TEST(Keep, TheModulesThatTheMachineUsesAreNamed) {
    Rig rig("hybrid");
    rig.os.define("/sys/module/intel_rapl_tpmi/refcnt", "0");
    EXPECT_THAT(
        linesOf(keptOn(rig, {"power-limit=20"}, KeepFormat::Systemd)),
        AllOf(Contains("ExecStartPre=-/sbin/modprobe -q intel_rapl_tpmi"), Not(Contains(HasSubstr("rapl_msr")))));
    rig.os.define("/sys/firmware/acpi/platform_profile", "balanced");
    rig.os.define("/sys/firmware/acpi/platform_profile_choices", "balanced performance");
    rig.os.define("/sys/module/thinkpad_acpi/refcnt", "0");
    for (const KeepFormat format : {KeepFormat::Tmpfiles, KeepFormat::Tuned}) {
        EXPECT_THAT(adviceOf(keptOn(rig, {"platform-profile=performance"}, format)),
                    HasSubstr("list thinkpad_acpi in"));
    }
}

TEST(Keep, EveryFormatNamesTheIdleStates) {
    Rig rig("hybrid");
    for (const KeepFormat format : {KeepFormat::Tmpfiles, KeepFormat::Tuned}) {
        EXPECT_THAT(adviceOf(keptOn(rig, {"idle-limit=C6"}, format)), HasSubstr("state2 is C6, state3 is C10"));
    }
    for (const KeepFormat format : {KeepFormat::Systemd, KeepFormat::Shell}) {
        const PersistentSettings kept = keptOn(rig, {"idle-limit=C6"}, format);
        EXPECT_THAT(adviceOf(kept), AllOf(HasSubstr("state C6"), HasSubstr("now C10")));
        EXPECT_THAT(linesOf(kept), Not(Contains(HasSubstr("state3"))));
    }
}

TEST(Keep, AnOfflineCpuIsCoveredOrNamedInAWarning) {
    Rig rig("hybrid");
    ASSERT_EQ(rig.os.write(cpuFolder + "/smt/control", "off"), 0);
    const PersistentSettings file = keptOn(rig, {"max-mhz=2000", "idle-limit=C10"}, KeepFormat::Tmpfiles);
    EXPECT_THAT(linesOf(file), ElementsAre("w- cpufreq/policy*/scaling_max_freq - - - - 2000000",
                                           "w cpu[0-9]*/cpuidle/state3/disable - - - - 0"));
    EXPECT_THAT(adviceOf(file), HasSubstr("Offline now: CPUs 1,3,"));
    EXPECT_THAT(file.warnings, IsEmpty());
    EXPECT_THAT(keptOn(rig, {"max-mhz=2000"}, KeepFormat::Shell).warnings,
                ElementsAre(AllOf(StartsWith("CPUs 1,3,"), HasSubstr("left out of max-mhz"))));
}

} // namespace
} // namespace turboscope
