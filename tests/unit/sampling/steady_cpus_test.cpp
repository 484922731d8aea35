#include "sampling/wakers/steady_cpus.h"

#include "sampling/wakers/waker_counts.h"
#include "support/rig.h"

namespace turboscope {
namespace {

CpuSet cpusCountedInASecond(Rig& rig, WakerSource& source) {
    rig.os.sleep(1);
    return cpusWhere(source.take(5)->cpus, &CpuWakers::cpu, [](const CpuWakers& /*cpu*/) { return true; });
}

TEST(SteadyCpus, OneThatGoesOfflineIsDroppedForGoodAndTheOthersAreStillCounted) {
    Rig rig("server:4");
    const MachinePtr machine = rig.machine();
    Strings notes;
    const auto source = keptToSteadyCpus(rig.os, *machine, openWakerCounts(rig.os, machine),
                                         [&](std::string note) { notes.push_back(std::move(note)); });
    for (const char* online : {"0", "1"}) {
        rig.os.write(cpuFolder + "/cpu2/online", online);
        EXPECT_EQ(cpusCountedInASecond(rig, *source), (CpuSet{0, 1, 3}));
    }
    EXPECT_THAT(notes, ElementsAre("no longer counting CPU 2, which went offline"));
}

TEST(SteadyCpus, AreAllOfThemOnFreeBsd) {
    Rig rig("i5-650");
    const MachinePtr machine = rig.machine();
    const auto source = keptToSteadyCpus(rig.os, *machine, openWakerCounts(rig.os, machine),
                                         [](const std::string& note) { ADD_FAILURE() << note; });
    EXPECT_EQ(cpusCountedInASecond(rig, *source), machine->online());
}

} // namespace
} // namespace turboscope
