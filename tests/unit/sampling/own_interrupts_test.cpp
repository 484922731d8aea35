// The timers and the calls between CPUs that some systems list among the devices.

#include "sampling/wakers/waker_counts.h"
#include "support/made_up_machine.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// One idle CPU with a timer at 200, calls at 50 and a disk at 10 interrupts a second. The parameter is its rows of
/// /proc/interrupts, with {0} and {1} for the first two counts.
class OwnInterrupts : public testing::TestWithParam<const char*> {
protected:
    void countUpTo(int seconds) {
        os.set(fmt::format("/proc/stat:cpu0 0 0 0 {} 0 0 0 0\n~/cpu0/cpuidle/state0/name:C1\n"
                           "~/cpu0/cpuidle/state0/usage:{}\n~/cpu0/cpuidle/state0/time:{}",
                           100 * seconds, 260 * seconds, 1000000 * seconds));
        os.define("/proc/interrupts", fmt::format(" CPU0\n 40: {} PCI-MSI 1-edge      nvme0q1\n", 10 * seconds) +
                                          fmt::format(fmt::runtime(GetParam()), 200 * seconds, 50 * seconds));
    }

    MadeUpMachine os{"~/present:0"};
};

TEST_P(OwnInterrupts, AreCountedByTheirKindAndAreNeverTheBusiestDevice) {
    countUpTo(0);
    Sampler sampler(os, {});
    countUpTo(1);
    const Sample sample = sampleAfter(1, os, sampler);
    EXPECT_EQ(sample.cpus.at(0).timerPerS, 200);
    EXPECT_EQ(sample.cpus.at(0).ipisPerS, 50);
    EXPECT_EQ(sample.cpus.at(0).interruptsPerS, 260);
    EXPECT_EQ(sample.busiestInterrupt, "Rescheduling interrupts");
}

TEST_P(OwnInterrupts, AreNoDevicesInTheEstimateOfWakers) {
    countUpTo(0);
    const auto source = openWakerCounts(os, Sampler(os, {}).machine());
    countUpTo(1);
    os.sleep(1);
    const Strings causes = mapped(source->take(10)->cpus.at(0).causes, [](const Waker& waker) {
        return fmt::format("{:.0f} {} {}", waker.perS, wakeKindNames.of(waker.cause.kind), waker.cause.name);
    });
    EXPECT_THAT(causes, ElementsAre("200 timer ", "50 ipi ", "10 interrupt nvme0q1"));
}

INSTANTIATE_TEST_SUITE_P(
    OfEachSystem, OwnInterrupts,
    testing::Values(
        "LOC: 0   Local timer interrupts\nRES: {1}   Rescheduling interrupts\nHVS: {0}   Hyper-V stimer0 interrupts\n",
        " 11: {0}     GICv3  27 Level     arch_timer\nIPI0: {1}       Rescheduling interrupts\n",
        " 13: {0}     GICv3  31 Edge      Hyper-V stimer0\nIPI0: {1}       Rescheduling interrupts\n",
        " 11: {0}  RISC-V INTC   5 Edge      riscv-timer\nIPI0: {1}  Rescheduling interrupts\n",
        " 48: {0}  xen-percpu    -virq      timer0\n 49: {1}  xen-percpu    -ipi       resched0\n"
        "LOC: 0   Local timer interrupts\nRES: {1}   Rescheduling interrupts\n"));

} // namespace
} // namespace turboscope
