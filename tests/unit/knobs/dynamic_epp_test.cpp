#include "knobs/registry.h"
#include "machine/detect/detect.h"
#include "support/made_up_machine.h"

#include <gtest/gtest.h>

namespace turboscope {
namespace {

TEST(DynamicEpp, SurvivesACaptureAndCanBeChanged) {
    MadeUpMachine os("~/present:0\n~/cpufreq/policy0/affected_cpus:0\n~/cpufreq/policy0/related_cpus:0\n"
                     "~/cpufreq/policy0/scaling_driver:amd-pstate-epp\n~/cpufreq/policy0/scaling_governor:powersave\n"
                     "~/cpufreq/policy0/energy_performance_preference:dynamic(profile:power)");
    const auto copy = openCaptureText(writeCapture(os, detectMachine(os)));
    const Machine machine = detectMachine(*copy);
    const std::vector<Knob> knobs = listKnobs(*copy, machine, readSettings(*copy, machine));
    const Knob* epp = findKnob(knobs, "epp");
    ASSERT_NE(epp, nullptr);
    EXPECT_EQ(epp->value, "dynamic(profile:power)");
    EXPECT_EQ(epp->reason, "");
}

} // namespace
} // namespace turboscope
