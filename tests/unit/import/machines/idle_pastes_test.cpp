#include "explain/explanation_document.h"
#include "machine/devices/devices.h"
#include "machine/tool_reports.h"
#include "pasted.h"
#include "samples/package_sleep.h"

// What people paste when their machine idles badly.
namespace turboscope {
namespace {

using testing::AllOf;
using testing::Not;

std::string idlePaste(const std::string& name) {
    return pastedFile("idle/" + name + (contains(name, ".") ? "" : ".txt"));
}

/// As mail programs and forums pass a text on.
Strings passedOn(const std::string& text) {
    return {text,
            replaceAll(text, "\n", "\r\n"),
            replaceAll(text, " ", "\u00A0"),
            replaceAll(text, "\t", "    "),
            replaceAll(replaceAll(replaceAll(text, "\t", " "), "    ", " "), "  ", " "),
            replaceAll(text, "\n\t\t", "\n"),
            "> > " + replaceAll(text, "\n", "\n> > "),
            replaceAll(text, "\n", "\n\n"),
            "[code]" + text + "[/code]\n",
            join(Strings(2100, "Jan  1 07:00:01 den systemd[1]: Started Session 4."), "\n") + '\n' + text};
}

std::string answerTo(const Pasted& pasted) {
    return toText(explanationDocument(*pasted.timeline.machine, pasted.explanation), 10000);
}

const Sample& sampleOf(const Pasted& pasted) {
    return *pasted.timeline.history.all().back();
}

/// As in "PC2 4.9 PC3 91.6", without the states that are missing.
std::string packageShares(const Pasted& pasted, std::size_t package = 0) {
    Strings shares;
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        if (const float pct = sampleOf(pasted).packages.at(package).reachedPct.at(i); known(pct)) {
            shares.push_back(fmt::format("PC{} {:g}", reachedPackageStates.at(i), pct));
        }
    }
    return join(shares, " ");
}

Strings suspectsIn(const Pasted& pasted) {
    return mapped(suspectsOf(*pasted.timeline.settings->devices), [](const DeviceGate& gate) {
        return fmt::format("{} {} {}", suspicionNames.of(gate.suspicion), gateNames.of(gate.gate), nameOfDevice(gate));
    });
}

Strings wakersIn(const Pasted& pasted) {
    return mapped(pasted.timeline.settings->toolReports->wakeUps.value_or(WakeReport()).wakers,
                  [](const ReportedWaker& waker) {
                      return fmt::format("{} {} {} {:g}", waker.category, waker.pid, waker.name, waker.perS);
                  });
}

TEST(IdlePaste, EachKindGetsItsAnswerHoweverItWasPassedOn) {
    struct Case {
        std::string file;
        std::string cause;
        Strings words;
    };
    for (const auto& [file, cause, expected] :
         std::vector<Case>{{"turbostat-package-stuck", "device", {"stops at PC2", "98%", "94.4%", "lspci -vv"}},
                           {"powertop-idle-stats", "device", {"stops at PC3", "91.6%", "lspci -vv"}},
                           {"pmc-core-package-states", "device", {"stops at PC3", "49.2 s"}},
                           {"turbostat-state-unused", "idle-limit", {"C3 is offered", "latency request"}},
                           {"powertop-overview", "wake-ups", {"1464", "1012", "notesyncd"}},
                           {"guest-turbostat-limit", "package-limit", {"PC2", "locked"}},
                           {"guest-powertop.csv", "device", {"stops at PC3", "99.2%"}},
                           {"lspci-cut", "device", {"Realtek RTL8125 network card"}},
                           {"guest-lspci", "device", {"Intel 82574L network card"}},
                           {"pciconf", "device", {"Realtek RTL8111/8168/8411 network card"}}}) {
        for (const std::string& variant : passedOn(idlePaste(file))) {
            SCOPED_TRACE(file + ": " + variant.substr(0, 300));
            const Pasted pasted(variant);
            EXPECT_THAT(pasted.causes(), ElementsAre(cause));
            for (const std::string& part : expected) {
                EXPECT_THAT(answerTo(pasted), HasSubstr(part));
            }
        }
    }
}

TEST(IdlePaste, NobodyIsToldToLoadACore) {
    for (const auto& file : std::filesystem::directory_iterator(TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/idle")) {
        if (file.path().filename() != "guest-powertop-frequency-stats.txt") {
            EXPECT_THAT(lowerCase(answerTo(Pasted(fileText(file.path())))),
                        Not(testing::ContainsRegex("(^| )load |under load|while [a-z ]*busy|stress")))
                << file.path();
        }
    }
}

TEST(IdlePaste, NoLostLineBreaksAReaderOrChangesThePackagesOtherShares) {
    for (const char* file : {"powertop-idle-stats", "guest-powertop-idle-stats"}) {
        const std::string text = idlePaste(file);
        for (const std::string_view line : words(text, "\n")) {
            const Pasted pasted(
                std::string(text).erase(static_cast<std::size_t>(line.data() - text.data()), line.size()));
            EXPECT_EQ(contains(packageShares(pasted), "PC3 9"), !contains(line, "(pc3)")) << line;
            // A lost state must not pass for busy time.
            EXPECT_FALSE(maxOf(sampleOf(pasted).cpus, &CpuSample::busyPct) > 5) << line;
        }
    }
}

TEST(PowertopIdleStats, AScreenGivesEachCpusFigures) {
    for (const std::string& text :
         {idlePaste("powertop-idle-stats"), replaceAll(idlePaste("powertop-idle-stats"), ".", ",")}) {
        const Pasted pasted(text);
        EXPECT_EQ(pasted.timeline.machine->origin, Origin::Powertop);
        EXPECT_FALSE(pasted.timeline.machine->allCpusListed);
        EXPECT_THAT(pasted.timeline.machine->idleStates, ElementsAre("POLL", "C1_ACPI", "C2_ACPI", "C3_ACPI"));
        EXPECT_EQ(packageShares(pasted), "PC2 4.9 PC3 91.6 PC6 0 PC7 0 PC8 0 PC9 0 PC10 0");
        const CpuSample& cpu = sampleOf(pasted).cpus.at(1);
        EXPECT_NEAR(cpu.busyPct, 0.3, 0.001);
        EXPECT_FLOAT_EQ(cpu.statePct[3], 98.7F);
        EXPECT_FLOAT_EQ(cpu.reachedPct[3], 98.5F);
        EXPECT_FALSE(known(cpu.reachedPct[0]));
        EXPECT_NEAR(cpu.wakeUpsPerS, 1 / 0.2 + 9 / 1.0 + 987 / 51.6, 0.01);
    }
}

TEST(PowertopIdleStats, TranslatedHeadingsTouchingFiguresAndTheGpuAreRead) {
    const Pasted pasted("  Paket(HW)  |  Kern(HW) |  ЦП(ОС) 0   ЦП(ОС) 4\n"
                        "             |           | C0 aktiv 445,1%   0,0%\n"
                        "C10 (pc10)100,0% | C6 (cc6) 76,8% | C6  50,0%  59,4 ms100,0%  134,7 ms\n"
                        "             | C7 (cc7) 74,8% |\n\n"
                        "  |  GPU |\n  | Powered On  0,4% |\n  | RC6  99,6% |\n  | RC6p  0,0% |\n");
    EXPECT_EQ(packageShares(pasted), "PC10 100");
    EXPECT_FLOAT_EQ(sampleOf(pasted).packages[0].gpuSleepPct, 99.6F);
    EXPECT_EQ(pasted.timeline.machine->find(4)->firstSibling, 0);
    EXPECT_FLOAT_EQ(sampleOf(pasted).find(0)->busyPct, 50);
    EXPECT_FLOAT_EQ(sampleOf(pasted).find(4)->statePct[0], 100);
    EXPECT_NEAR(sampleOf(pasted).find(4)->reachedPct[2], 2, 0.001); // An E-core's C6 includes its C7.
}

TEST(PowertopIdleStats, ThePackagesColumnAloneGivesNoCpus) {
    for (const char* heading : {"", "   Pkg(HW)  |\n", "Package(HW)\n"}) {
        const Pasted pasted(std::string(heading) + "C2 (pc2) 4.9% |\nC3 (pc3) 91.6%\nC6 (pc6) 0.0% |\n");
        EXPECT_EQ(packageShares(pasted), "PC2 4.9 PC3 91.6 PC6 0");
        EXPECT_THAT(sampleOf(pasted).cpus, IsEmpty());
        EXPECT_THAT(answerTo(pasted), HasSubstr("stops at PC3"));
    }
}

TEST(PowertopIdleStats, ARemarkOrAWrapLosesNoCounterInSilence) {
    const std::string text = idlePaste("powertop-idle-stats");
    for (const std::string& variant :
         {replaceAll(text, "38.2 ms", "38.2\nms"), replaceAll(text, "38.2 ms", "38.2 ms why?"),
          std::string("C2 (pc2) 4.9%\nC3 (pc3) 91.6% stuck here\n")}) {
        EXPECT_THAT(packageShares(Pasted(variant)), testing::StartsWith("PC2 4.9 PC3 91.6")) << variant;
    }
    const Pasted withProse(text + "\nC3 (pc3) 50% is what a friend gets\n");
    EXPECT_THAT(packageShares(withProse), HasSubstr("PC3 91.6"));
    EXPECT_THAT(withProse.reading.warnings, ElementsAre(HasSubstr("is none")));
    EXPECT_THAT(errorOf([&] { Pasted(text + pastedFile("lscpu.txt")); }), HasSubstr("two machines"));
}

TEST(PowertopIdleStats, AllReportsGiveTheSameTable) {
    const std::string csv =
        "Package;0\nC2 (pc2);  4.9%\nC3 (pc3); 91.6%\n;\n;Core 0\nC7 (cc7); 97.0%\n;Core 1\n"
        "C7 (cc7); 98.0%\nCPU;0;CPU;2\nC0 active;  0.1%;  0.2%;\nC10; 98.6%; 136.8 ms;100.0%; 251.8 ms\n"
        "CPU;1;CPU;3\nC0 active;  0.1%;  0.2%;\nC10; 99.0%; 10.0 ms; 99.5%; 20.0 ms\n";
    const std::string old = "Package 0;;Core 0;;CPU 0;CPU 2\nC2 (pc2); 4.9%;;;;\n"
                            "C3 (pc3); 91.6%;;C7 (cc7); 97.0%;;C10; 98.6%; 136.8 ms;100.0%; 251.8 ms\n"
                            ";;Core 1;;CPU 1;CPU 3\n;;C7 (cc7); 98.0%;;C10; 99.0%; 10.0 ms; 99.5%; 20.0 ms\n";
    const std::string html =
        "<tr> <td class=\"a\"> " + replaceAll(replaceAll(csv, ";", " </td> <td > "), "\n", " </td> </tr>\n<tr> <td > ");
    for (const std::string& text : {csv, old, html, "# Processor Idle State Report\n" + replaceAll(csv, ";", ","),
                                    replaceAll(replaceAll(csv, ";", ","), ".", ","), replaceAll(csv, ";", "\t")}) {
        SCOPED_TRACE(text);
        const Pasted pasted(text);
        EXPECT_EQ(packageShares(pasted), "PC2 4.9 PC3 91.6");
        EXPECT_TRUE(pasted.timeline.machine->allCpusListed);
        EXPECT_THAT(mapped(sampleOf(pasted).cpus, [](const CpuSample& cpu) { return cpu.reachedPct[3]; }),
                    ElementsAre(97, 98, 97, 98));
        EXPECT_FLOAT_EQ(sampleOf(pasted).find(1)->wakeUpsPerS, 99);
    }
}

TEST(PowertopIdleStats, ASecondSocketAddsUpButASecondScreenReplaces) {
    const auto screen = [](int cpu, int pct) {
        return fmt::format("Pkg(HW) | Core(HW) | CPU(OS) {}\nC2 (pc2) {}.0% | | C6 99.0% 9.0 ms\n", cpu, pct);
    };
    const Pasted sockets(screen(0, 10) + screen(1, 20));
    EXPECT_EQ(packageShares(sockets, 0) + ' ' + packageShares(sockets, 1), "PC2 10 PC2 20");
    for (const std::string& text :
         {screen(0, 10) + screen(0, 20), std::string("C2 (pc2) 10.0%\nC2 (pc2) 20.0%\n"),
          "C2 (pc2) 10.0%\n" + screen(0, 20), screen(0, 20) + "> " + replaceAll(screen(0, 10), "\n", "\n> ")}) {
        const Pasted twice(text);
        EXPECT_EQ(packageShares(twice), "PC2 20") << text;
        EXPECT_EQ(sampleOf(twice).packages.size(), 1U);
        EXPECT_THAT(twice.reading.warnings, ElementsAre(HasSubstr("more than once")));
    }
}

TEST(PowertopIdleStats, WhatIsNoCountOfTheHardwareIsLeftOut) {
    const Pasted byOs("Pkg(OS) | Core(OS) | CPU(OS) 0\nC3_ACPI 50.0% | C3_ACPI 60.0% | C3_ACPI 99.0% 9.0 ms\n");
    EXPECT_THAT(sampleOf(byOs).packages, IsEmpty());
    EXPECT_FLOAT_EQ(sampleOf(byOs).cpus.at(0).statePct[0], 99);
    EXPECT_THAT(byOs.reading.warnings, ElementsAre(HasSubstr("Pkg(OS)")));
    const Pasted unknown("Pkg(HW) | Core(HW) | CPU(OS) 0\nC3 (pc3) 0.0% | | C3_ACPI 99.0% 9.0 ms\nC6 (pc6) 0.0% | |\n");
    EXPECT_THAT(sampleOf(unknown).packages, IsEmpty());
    EXPECT_THAT(unknown.reading.warnings, ElementsAre(HasSubstr("does not know the CPU")));
    EXPECT_EQ(packageShares(Pasted("C2 (pc2) 0.0%\nC3 (pc3) 0.0%\n")), "PC2 0 PC3 0");
}

TEST(PowertopIdleStats, ProseAndOtherTabsAreRefused) {
    for (const std::string& text :
         {idlePaste("guest-powertop-frequency-stats"), std::string("I get C3 (pc3) 90% at best\n"),
          std::string("Pkg(OS) |\nC1_ACPI 50.0% |\n"), std::string("C2 (pc2) 90.0%\nC3 (pc3) 90.0%\n"),
          std::string("00:02.0 VGA compatible controller: Intel Corporation Alder Lake-N [UHD Graphics]\n")}) {
        EXPECT_THAT(errorOf([&] { Pasted{text}; }), AllOf(HasSubstr("powertop"), HasSubstr("lspci -vv"))) << text;
    }
}

TEST(PowertopOverview, WakersAreNamedWithoutPathsAndArguments) {
    const Pasted pasted(idlePaste("powertop-overview"));
    EXPECT_THAT(wakersIn(pasted), ElementsAre("process 3318 notesyncd 1012.4", "timer 0 tick_sched_timer 271.9",
                                              "process 1744 kwin_wayland 58.3", "interrupt 0 iwlwifi 29.7"));
    const Pasted german("Zusammenfassung: 512,3 Aufwachvorgänge/Sekunde, 0,0 GPU-Vorgänge/Sekunde, 0,0 VFS-Vorgänge/s "
                        "und 6,1% CPU-Auslastung\n 100,0%  Device  Audio codec hwC0D0\n"
                        " 9,5 µs/s  3,5  Process  [PID 15] [kworker/0:1]\n");
    EXPECT_THAT(wakersIn(german), ElementsAre("process 15 kworker/0:1 3.5"));
    const WakeReport report = german.timeline.settings->toolReports->wakeUps.value_or(WakeReport());
    EXPECT_EQ(report.perS, 512.3);
    EXPECT_EQ(report.cpuPct, 6.1);
}

TEST(PowertopOverview, AReportsTwoListsCountEachWakerOnce) {
    for (const char* separator : {";", ","}) {
        const Pasted pasted(replaceAll(idlePaste("guest-powertop.csv"), ";", separator));
        const WakeReport report = pasted.timeline.settings->toolReports->wakeUps.value_or(WakeReport());
        EXPECT_EQ(report.perS, 26.4);
        EXPECT_EQ(report.cpuPct, 2);
        EXPECT_NEAR(totalOf(report.wakers, &ReportedWaker::perS), 26.4, 0.3);
        EXPECT_EQ(pasted.timeline.machine->identity.brand, "Emulated Coffee Lake CPU @ 3.60GHz");
    }
}

TEST(PowertopTunables, BadRowsAreWeakSuspectsAndALaterGoodClearsOne) {
    const std::string bad = ">> Bad   Runtime PM for PCI Device Intel Corporation Cannon Lake PCH SMBus Controller\n"
                            "   Bad   Enable SATA link power management for host0\n"
                            "   Bad   Enable SATA link power management for host1\n"
                            "   Bad   VM writeback timeout\n"
                            "   Bad   Autosuspend for USB device xHCI Host Controller [usb1]\n"
                            "   Bad   Autosuspend for USB device USB Receiver [Logitech]\n"
                            "   Bad   Runtime PM for PCI Device Intel Corporation Ethernet Controller I226-V\n"
                            "   Good  Runtime PM for PCI Device Intel Corporation Ethernet Controller I226-V\n"
                            "   Good  Enable Audio codec power management\n";
    EXPECT_THAT(suspectsIn(Pasted(bad)), ElementsAre("weak sata-link the SATA port of any disk",
                                                     "weak usb-suspend the Logitech USB Receiver input device",
                                                     "weak runtime-pm the Intel I226-V network card",
                                                     "weak runtime-pm the Intel Cannon Lake PCH SMBus device"));
    EXPECT_THAT(suspectsIn(Pasted(bad + "Later:\n Good Autosuspend for USB device USB Receiver [Logitech]\n")),
                Not(Contains(HasSubstr("Logitech"))));
    EXPECT_THAT(suspectsIn(Pasted(
                    "Ruhezustand für Gerät X;echo 'auto' > '/sys/bus/usb/devices/1-4/power/control';\n"
                    "Wake status for USB device 1-2;echo 'enabled' > '/sys/bus/usb/devices/1-2/power/wakeup';\n")),
                ElementsAre("weak usb-suspend the USB device 1-4"));
}

TEST(Lspci, OnlyADevicesOwnLinkIsASuspect) {
    const Pasted pasted(idlePaste("lspci-cut"));
    EXPECT_THAT(suspectsIn(pasted), ElementsAre("strong link the Realtek RTL8125 network card",
                                                AllOf(testing::StartsWith("fair link"), HasSubstr("JMicron"))));
    const DeviceSurvey& survey = *pasted.timeline.settings->devices;
    EXPECT_FALSE(survey.complete);
    EXPECT_THAT(suspectsOf(survey)[0].advice, HasSubstr("/0000:03:00.0/link/l1_aspm"));
    EXPECT_THAT(suspectsOf(survey)[1].advice, HasSubstr("No setting helps"));
    EXPECT_EQ(survey.gates.back().device.address, "10000:e1:00.0");
    EXPECT_TRUE(survey.gates.back().saving);
}

TEST(Lspci, TheWholeOutputShowsPortsSubstatesAndSlots) {
    const auto link = [](std::string_view port, std::string_view card) {
        return Pasted(fmt::format(
            "00:01.0 PCI bridge [0604]: Intel Corporation 12th Gen Core Processor PCI Express x16 Controller #1 "
            "[8086:460d]\n"
            "\tBus: primary=00, secondary=01, subordinate=01, sec-latency=0\n\t\tLnkCtl:\tASPM {}; RCB 64 bytes\n\n"
            "01:00.0 Ethernet controller [0200]: Intel Corporation Ethernet Controller X710 for 10GbE SFP+ [8086:1572] "
            "(rev 02)\n"
            "\t\tLnkCtl:\tASPM L1 Enabled; RCB 64 bytes, Disabled- CommClk+\n"
            "\t\tL1SubCap: PCI-PM_L1.2+ PCI-PM_L1.1+ ASPM_L1.2+ ASPM_L1.1+ L1_PM_Substates+\n"
            "\t\tL1SubCtl1: PCI-PM_L1.2+ PCI-PM_L1.1+ ASPM_L1.2- ASPM_L1.1-\n\n"
            "01:00.1 Ethernet controller: Intel Corporation Ethernet Controller X710\n\t\tLnkCtl:\tASPM {}; RCB 64 "
            "bytes\n",
            port, card));
    };
    const std::string slot = "fair cpu-slot the Intel X710 network card";
    EXPECT_THAT(suspectsIn(link("L1 Enabled", "L1 Enabled")),
                ElementsAre(slot, "weak link-substates the Intel X710 network card"));
    EXPECT_THAT(suspectsIn(link("Disabled", "L1 Enabled")),
                ElementsAre("strong link the Intel X710 network card", slot));
    EXPECT_THAT(suspectsIn(link("L1 Enabled", "L0s Enabled")),
                ElementsAre("strong link the Intel X710 network card", slot));
}

TEST(Lspci, WhatItDoesNotShowIsUnreadAndNoSuspect) {
    const std::string card = "03:00.0 Ethernet controller: Realtek Semiconductor Co., Ltd. RTL8125\n";
    const std::string off = "\t\tLnkCtl:\tASPM Disabled; RCB 64 bytes, Disabled- CommClk+\n";
    for (const auto& [text, unread] : std::vector<std::pair<std::string, std::string>>{
             {card + "\tCapabilities: <access denied>\n", "sudo lspci -vv"},
             {off + off, "2 ports without a name"},
             {join({card, "And then the grep:", off}, "\n"), "1 port without a name"}}) {
        const Pasted pasted(text);
        EXPECT_THAT(suspectsIn(pasted), IsEmpty()) << text;
        EXPECT_THAT(pasted.timeline.settings->devices->unread, ElementsAre(HasSubstr(unread)));
    }
    const Pasted amd("00:00.0 Host bridge: Advanced Micro Devices, Inc. [AMD] Renoir/Cezanne Root Complex\n"
                     "05:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Cezanne\n" +
                     off + "05:00.3 USB controller: Advanced Micro Devices, Inc. [AMD] Renoir/Cezanne USB 3.1\n" + off +
                     card + off);
    EXPECT_THAT(suspectsIn(amd), ElementsAre("strong link the Realtek RTL8125 network card"));
    EXPECT_EQ(amd.timeline.machine->identity.vendor, Vendor::Amd);
}

TEST(Pciconf, ItsLinksAreFreeBsds) {
    const Pasted pasted(idlePaste("pciconf"));
    EXPECT_EQ(pasted.timeline.machine->platform, Platform::FreeBsd);
    EXPECT_THAT(suspectsIn(pasted), ElementsAre("strong link the Realtek RTL8111/8168/8411 network card"));
    EXPECT_EQ(pasted.timeline.settings->devices->gates.back().device.address, "0000:12:00.0");
}

TEST(PmcCore, AShortLatencyDemandIsASuspect) {
    const std::string text = idlePaste("ltr-show");
    for (const std::string& variant :
         {text, replaceAll(replaceAll(text, "\tNon-", "\nNon-"), "\tLTR_", "\nLTR_"), replaceAll(text, "PMC0:", "")}) {
        EXPECT_THAT(suspectsIn(Pasted(variant)), ElementsAre("fair latency the device on the PCIe ports SOUTHPORT_A",
                                                             "fair latency the chipset's USB controller"));
    }
}

TEST(PmcCore, OfTwoListingsOnlyTheDifferenceCountsUnlessItRebooted) {
    const auto listing = [](int seconds) { return fmt::format("Package C2 : {}000000\nPackage C10 : 0\n", seconds); };
    for (const auto& [text, seconds, sinceBoot, warnings] :
         std::vector<std::tuple<std::string, int, bool, std::size_t>>{
             {listing(5), 5, true, 0},
             {listing(5) + listing(7) + listing(9), 4, false, 0},
             {listing(5) + listing(3), 3, true, 1},
             {listing(5) + listing(3) + listing(4), 1, false, 1},
             {"> " + replaceAll(listing(5), "\nP", "\n> P") + listing(9), 9, true, 1}}) {
        SCOPED_TRACE(text);
        const Pasted pasted(text);
        const PackageCounts counts = pasted.timeline.settings->toolReports->packageCounts.value_or(PackageCounts());
        EXPECT_EQ(counts.seconds[0], seconds);
        EXPECT_FALSE(known(counts.seconds[1]));
        EXPECT_EQ(counts.sinceBoot, sinceBoot);
        EXPECT_EQ(pasted.reading.warnings.size(), warnings);
    }
}

TEST(TurbostatBanner, GivesTheLimitByItsRegisterOrElseByItsWord) {
    const auto limitIn = [](const std::string& text) {
        const auto limit = Pasted(text).timeline.machine->packageLimit;
        return limit ? fmt::format("{}{}", limit->deepest, limit->locked ? " locked" : "") : "unread";
    };
    const std::string line = "cpu0: MSR_PKG_CST_CONFIG_CONTROL: ";
    EXPECT_EQ(limitIn(line + "0x1e008403 (demote-C1, locked: pkg-cstate-limit=3: pc6r)\n"), "6 locked");
    EXPECT_EQ(limitIn(line + "0x00000005 (UNlocked,\npkg-cstate-limit=5 (pc7s))\n"), "7");
    EXPECT_EQ(limitIn(line + "0x00000008 (UNlocked, pkg-cstate-limit=8 (unlimited))\n"), "99");
    EXPECT_EQ(limitIn(line + "0x00000009 (UNlocked, pkg-cstate-limit=9 (reserved))\n"), "unread");
    EXPECT_EQ(limitIn("CPUID(0): GenuineIntel 15 CPUID levels; family:model:stepping 0x6:3f:2 (6:63:2)\n" + line +
                      "0x00000007 (UNlocked, pkg-cstate-limit=7 (pc9))\n"),
              "99");
}

TEST(TurbostatBanner, GivesTheLatencyRequestAndTheStatesHints) {
    const std::string log = idlePaste("guest-turbostat-limit");
    const Pasted pasted(log);
    EXPECT_FALSE(known(pasted.timeline.settings->latencyLimitUs));
    EXPECT_EQ(pasted.timeline.machine->cpus.at(1).idleStates.back().description, "MWAIT 0x60");
    const std::string held = replaceAll(log, "2000000000 usec (default)", "0 usec (constrained)");
    EXPECT_EQ(Pasted(held).timeline.settings->latencyLimitUs, 0);
    EXPECT_EQ(Pasted(held + idlePaste("lspci-cut")).timeline.settings->latencyLimitUs, 0);
}

TEST(TurbostatTable, AGpuThatSleptLongerThanTheRunShowsASuspend) {
    const Pasted pasted("GFX%rc6 Pkg%pc2 Pk%pc10\n4312.55 1.20 96.10\n");
    EXPECT_TRUE(holdsSuspend(sampleOf(pasted).packages.at(0)));
    EXPECT_THAT(pasted.reading.warnings, Contains(HasSubstr("suspended during the run")));
}

TEST(IdlePaste, KindsAddUp) {
    for (const char* depth : {"powertop-idle-stats", "turbostat-package-stuck", "pmc-core-package-states"}) {
        for (const std::string& text :
             {idlePaste(depth) + idlePaste("lspci-cut"), idlePaste("lspci-cut") + idlePaste(depth)}) {
            EXPECT_THAT(answerTo(Pasted(text)), AllOf(HasSubstr("stops at PC"), HasSubstr("Realtek RTL8125"))) << text;
        }
    }
    const Pasted limited("cpu0: MSR_PKG_CST_CONFIG_CONTROL: 0x00008002 (locked, pkg-cstate-limit=2 (pc3))\n" +
                         idlePaste("powertop-idle-stats"));
    EXPECT_THAT(limited.causes(), ElementsAre("package-limit"));
    const Pasted withLog("Core CPU Busy% Bzy_MHz CPU%c7\n- - 0.50 800 98.00\n0 0 0.50 800 98.00\n" +
                         idlePaste("powertop-idle-stats"));
    EXPECT_THAT(answerTo(withLog), AllOf(HasSubstr("stops at PC3"), HasSubstr("91.6%")));
}

} // namespace
} // namespace turboscope
