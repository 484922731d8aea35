#include "helper/node_table.h"
#include "machine/detect/detect.h"
#include "machine/summary.h"
#include "unit/freebsd/replayed_kernel.h"

namespace turboscope {
namespace {

using FreeBsdMachines = FreeBsdOutput;

struct GuestMachine {
    std::string name;
    std::size_t cpus;
    std::size_t cores;
    std::size_t packages;
    std::string driver;
    double tickHz;
    std::vector<double> turboMhz; ///< Of each kind of core, as root sees it; 0 where nothing tells.
};

const std::vector<GuestMachine> guestMachines{
    {"hwp-intel", 4, 2, 1, "hwpstate_intel", 1000, {4500}},
    {"hwp-intel-nosmt", 2, 2, 1, "hwpstate_intel", 1000, {4500}},
    {"hwp-hybrid-hz100", 4, 3, 1, "hwpstate_intel", 100, {4900, 3800}},
    {"est-intel", 4, 2, 1, "est", 1000, {4500}},
    {"hwpstate-amd", 4, 2, 1, "hwpstate", 1000, {0}},
    {"vm-2socket", 4, 4, 2, "", 100, {0}},
};

void expectShapeOf(const GuestMachine& guest, const Machine& machine) {
    EXPECT_EQ(machine.kernel, "FreeBSD 15.1-RELEASE-p1");
    EXPECT_EQ(machine.cpus.size(), guest.cpus);
    EXPECT_EQ(machine.coreCount(), guest.cores);
    EXPECT_EQ(machine.frequencyDriver, guest.driver);
    EXPECT_EQ(machine.tickHz, guest.tickHz);
    EXPECT_EQ(machine.virtualMachine, guest.name == "vm-2socket");
    EXPECT_EQ(machine.idleStates.size(), machine.virtualMachine ? 1U : 3U);
    EXPECT_EQ(machine.idleBasis, IdleBasis::Entries);
}

void expectAllOf(const GuestMachine& guest, const Machine& machine) {
    expectShapeOf(guest, machine);
    EXPECT_EQ(machine.packageCount(), guest.packages);
    EXPECT_EQ(mapped(machine.kinds, [](const CoreKind& kind) { return knownOr(kind.turboMhz, 0); }), guest.turboMhz);
}

TEST_F(FreeBsdMachines, AreTheSameLiveCapturedAndRecorded) {
    for (const GuestMachine& guest : guestMachines) {
        SCOPED_TRACE(guest.name);
        ReplayedKernel kernel(guest.name);
        expectAllOf(guest, *Sampler(kernel, {}).machine());
        expectAllOf(guest, *timelineOf(guest.name + "-capture-root.txt").machine);
        expectAllOf(guest, *timelineOf(guest.name + "-root-load.tscope").machine);
        const MachinePtr seenByUser = timelineOf(guest.name + "-capture-user.txt").machine;
        expectShapeOf(guest, *seenByUser);
        EXPECT_EQ(seenByUser->kinds.size(), guest.turboMhz.size());
        EXPECT_THAT(seenByUser->kinds.front().ladder, IsEmpty());
    }
}

TEST_F(FreeBsdMachines, AreReadFromEachPastedListing) {
    for (const GuestMachine& guest : guestMachines) {
        // A listing does not say whether powerd runs, so its level is not taken for a cap.
        NamedValues live = listSettings(ReplayedKernel(guest.name).settings());
        std::erase_if(live, [](const auto& setting) { return setting.first == "max-mhz"; });
        for (const char* reading : {"idle-1", "idle-2", "load-1", "load-2"}) {
            const std::string file = fmt::format("{}-sysctl-{}.txt", guest.name, reading);
            SCOPED_TRACE(file);
            const Timeline pasted = timelineOf(file);
            expectShapeOf(guest, *pasted.machine);
            EXPECT_EQ(listSettings(*pasted.settings), live);
        }
    }
    const Timeline all = timelineOf("hwp-intel-sysctl-a.txt");
    expectShapeOf(guestMachines.front(), *all.machine);
    EXPECT_EQ(all.settings->idleLimit.at(3), "C2");
}

TEST_F(FreeBsdMachines, HaveOnlySysctlsThatReadAsTheSystemPrintsThem) {
    for (const GuestMachine& guest : guestMachines) {
        ReplayedKernel kernel(guest.name);
        const auto formats = sysctlFormatsOf(guest.name);
        int compared = 0;
        for (const auto& [name, text] : sysctlsIn(guest.name + "-sysctl-idle-1.txt")) {
            if (formats.contains(name) && formats.at(name).type != SysctlType::Opaque) {
                EXPECT_EQ(kernel.read(name), text) << guest.name << ' ' << name;
                ++compared;
            }
        }
        EXPECT_GT(compared, 100) << guest.name;
    }
}

TEST_F(FreeBsdMachines, HaveKnobsOnlyOfTheTypesThatCanBeWritten) {
    for (const GuestMachine& guest : guestMachines) {
        int knobs = 0;
        for (const auto& [name, format] : sysctlFormatsOf(guest.name)) {
            if (findRule(Platform::FreeBsd, name) != nullptr) {
                EXPECT_THAT(format.type, testing::AnyOf(SysctlType::Int, SysctlType::Unsigned, SysctlType::String))
                    << name;
                ++knobs;
            }
        }
        EXPECT_GE(knobs, 16) << guest.name;
    }
}

TEST_F(FreeBsdMachines, KeepTheirSettingsInACapture) {
    for (const GuestMachine& guest : guestMachines) {
        ReplayedKernel kernel(guest.name);
        const auto capture = openCaptureText(writeCapture(kernel, *Sampler(kernel, {}).machine()));
        const Settings settings = readSettings(*capture, detectMachine(*capture));
        EXPECT_EQ(listSettings(settings), listSettings(kernel.settings())) << guest.name;
        EXPECT_TRUE(settings.idleBarrier.has_value()) << guest.name;
        EXPECT_EQ(capture->text("kern.eventtimer.et.i8254.flags"), "1") << guest.name;
    }
}

TEST_F(FreeBsdMachines, ListMaxTurboInPlaceOfItsMarker) {
    const auto topIn = [](const std::string& file) {
        const Timeline timeline = timelineOf(file);
        return cpuTable(*timeline.machine, *timeline.settings).rows.at(0).back();
    };
    EXPECT_EQ(topIn("est-intel-capture-root.txt"), "4500");
    EXPECT_EQ(topIn("est-intel-sysctl-idle-1.txt"), "3601"); // Nothing better is known.
}

} // namespace
} // namespace turboscope
