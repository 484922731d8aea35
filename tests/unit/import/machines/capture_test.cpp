#include "knobs/reading/settings_reader.h"
#include "machine/detect/detect.h"
#include "machine/summary.h"
#include "os/native.h"
#include "support/files.h"
#include "support/made_up_machine.h"

namespace turboscope {
namespace {

std::string captureError(const std::string& text) {
    return errorOf([&] { openCaptureText(text, "bug.tree"); });
}

std::string infoText(Os& os, Machine machine) {
    machine.origin = Origin::Capture;
    machine.remark.clear();
    const Settings settings = readSettings(os, machine);
    std::string text =
        toText(cpuTable(machine, settings)) + toText(ladderTable(machine)) + toText(sourceTable(machine));
    for (const auto& [name, value] : machineFacts(machine)) {
        text += fmt::format("{}: {}\n", name, value);
    }
    for (const Cpu& cpu : machine.cpus) {
        text += fmt::format("{} {} {}\n", cpu.id, cpu.core, cpu.firstSibling);
    }
    return text + settings.clocksource + settings.smt;
}

Machine expectSameAfterCapture(Os& os) {
    const Machine machine = *Sampler(os, {}).machine();
    const auto copy = openCaptureText(writeCapture(os, machine));
    Machine again = detectMachine(*copy);
    again.sources = capturedSources(*copy);
    again.bootArguments = Sampler(*copy, {}).machine()->bootArguments;
    EXPECT_EQ(infoText(*copy, again), infoText(os, machine));
    return again;
}

TEST(Capture, OfThisMachineReadsBackTheSame) {
    EXPECT_EQ(expectSameAfterCapture(*nativeOs()).remark, "");
}

TEST(Capture, OfADemoReadsBackTheSameAndSaysThatItIsSimulated) {
    for (const char* model : {"i5-650", "hybrid", "server:6"}) {
        Simulator simulator(model, Simulator::Clock::Fake);
        EXPECT_THAT(expectSameAfterCapture(simulator).remark, testing::HasSubstr("simulated"));
    }
}

TEST(Capture, HoldsNothingThatIdentifiesTheMachine) {
    MadeUpMachine linuxHost("/proc/cpuinfo:processor : 0\n/proc/cpuinfo:Serial : secret\n/proc/cmdline:root=secret\n"
                            "/proc/sys/kernel/hostname:secret\n/proc/version:Linux (me@secret)");
    MadeUpMachine freeBsdHost("hw.ncpu: 1\nkern.hostname: secret\nkern.hostuuid: secret\nkern.version: me@secret");
    for (Os* os : {&linuxHost, &freeBsdHost}) {
        EXPECT_FALSE(contains(writeCapture(*os, detectMachine(*os)), "secret"));
    }
}

TEST(Capture, EveryCutOfOneOfOursIsNoticed) {
    Simulator simulator("i5-650", Simulator::Clock::Fake);
    const std::string whole = writeCapture(simulator, detectMachine(simulator));
    for (std::size_t length = 0; length + 3 < whole.size(); length += 7) {
        ASSERT_THAT(captureError(whole.substr(0, length)), testing::ContainsRegex("^bug.tree:[0-9]+: ")) << length;
    }
}

TEST(Capture, ABadFileGetsAMessageWithItsLine) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "bug.tree:1: the file is empty"},
             {"# only\n\n", "bug.tree:2: no clock and no setting could be read"},
             {std::string("/a:1\n\x7f"
                          "ELF\0\0\n",
                          12),
              "bug.tree:2: this is binary data"},
             {"/a:1\nmsr 0 0xce 0x26", "bug.tree:2: the last line has no line ending"},
             {"msr 0 0xce\n", "bug.tree:1: this msr line has 2 fields"},
             {"msr 0 0xce 0xzz\n", "bug.tree:1: '0xzz' is not a register's"},
             {"msr 99999 0xce 0x1\n", "bug.tree:1: '99999' is not a CPU number"},
             {"Dear maintainer,\n", "bug.tree:1: no clock and no setting could be read"},
             {std::string("\xFD\x37zXZ\0\0\4\xE6\xD6\xB4\x46", 12), "bug.tree:1: the xz data is damaged"}}) {
        EXPECT_THAT(captureError(text), testing::StartsWith(message));
    }
}

TEST(Capture, ADamagedValueGetsAWarningWithItsLine) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"/a:1\n/b:26", "bug.tree:2: the last line has no ending"},
             {"hw.ncpu: 1\nkern.sched.topology_spec: <groups>\n", "bug.tree:2: '<groups>' is no whole value"},
             {cpuFolder + "/online:0-99999999\n/a:1\n", "bug.tree:1: '0-99999999' is no value of 'online'"}}) {
        auto lines = LineReader::fromText("bug.tree", text);
        EXPECT_THAT(openFile(lines, {.updates = [](const Update&) {}}).warnings,
                    testing::ElementsAre(testing::StartsWith(message)));
    }
}

TEST(Capture, AnOversizedFileIsRefused) {
    const std::string line = "kern.a: " + std::string(std::size_t{1} << 20U, 'x') + '\n';
    std::string text;
    while (text.size() <= maxCaptureBytes) {
        text += line;
    }
    EXPECT_THAT(captureError(text), testing::ContainsRegex("^bug.tree:[0-9]+: the file is larger than the limit"));
}

TEST(Capture, TakesWhatGrepAndSysctlPrintBesideTheirValues) {
    MadeUpMachine os("/proc/cpuinfo:processor : 0\ngrep: /sys/x: Permission denied\nkernel.osrelease = 6.1\n"
                     "/sys/class/powercap/intel-rapl:0:1/name:a:b\n"
                     "\x1b[35m\x1b[K/a\x1b[m\x1b[K:1");
    EXPECT_EQ(os.platform(), Platform::Linux);
    EXPECT_EQ(os.text("/a"), "1");
    EXPECT_EQ(os.text("/sys/class/powercap/intel-rapl:0:1/name"), "a:b");
}

TEST(Detect, AnUnknownModelKeepsToWhatSysfsSays) {
    MadeUpMachine os(cpuinfoOf("GenuineIntel", 19, 0x7F, "ida aperfmperf") +
                     "~/cpufreq/policy0/cpuinfo_max_freq:4000000\n~/cpufreq/policy0/base_frequency:2000000\n"
                     "msr 0 0xce 0x1500\nmsr 0 0x1ad 0x27272a2a");
    const Machine machine = detectMachine(os);
    EXPECT_EQ(machine.kinds.front().baseMhz, 2000);
    EXPECT_EQ(machine.kinds.front().turboMhz, 4000);
    EXPECT_TRUE(machine.kinds.front().ladder.empty());
    EXPECT_FALSE(known(machine.turboSteps(0, 3000)));
}

TEST(Detect, TellsAbsentTurboFromTurboThatFirmwareHides) {
    const auto turboWith = [](const std::string& registers) {
        MadeUpMachine os(cpuinfoOf("GenuineIntel", 6, 0x3C, "aperfmperf") + "msr 0 0xce 0x2200\n" + registers);
        return detectMachine(os).turbo;
    };
    EXPECT_EQ(turboWith(""), TurboSupport::Unknown);
    EXPECT_EQ(turboWith("msr 0 0x1a0 0x850089\nmsr 0 0x1ad 0x2222"), TurboSupport::Absent);
    EXPECT_EQ(turboWith("msr 0 0x1a0 0x4000850089\nmsr 0 0x1ad 0x2627"), TurboSupport::DisabledByFirmware);
}

} // namespace
} // namespace turboscope
