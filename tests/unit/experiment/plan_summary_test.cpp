#include "experiment/plan/plan_summary.h"
#include "machine/detect/detect.h"
#include "simulator/simulator.h"
#include "support/files.h"

namespace turboscope {
namespace {

struct OfferingMachine {
    explicit OfferingMachine(const std::string& model)
        : os(model, Simulator::Clock::Fake), machine(detectMachine(os, ModelRegisters())),
          knobs(listKnobs(os, machine, readSettings(os, machine))) {}

    Simulator os;
    Machine machine;
    std::vector<Knob> knobs;
};

TEST(PlanSummary, GivesTheSizeOrTheObstacle) {
    OfferingMachine demo("i5-650");
    const Plan plan = findPreset("idle-depth").value();
    const PlanSummary summary = summarizePlan(plan, demo.machine, demo.knobs);
    EXPECT_EQ(summary.configurations, 3);
    EXPECT_EQ(roughDuration(summary.seconds), "40 s");
    EXPECT_EQ(summary.obstacle, "");
    for (Knob& knob : demo.knobs) {
        knob.reason = "there is no driver";
    }
    EXPECT_EQ(summarizePlan(plan, demo.machine, demo.knobs).obstacle,
              summary.changedKnobs.at(0) + " cannot be changed: there is no driver");
}

TEST(PlanSummary, ListsAFactorsOwnValuesFirst) {
    const OfferingMachine demo("i5-650");
    EXPECT_EQ(factorChoices({"idle-limit", {"C3", "C1"}}, "all", demo.machine, demo.knobs),
              (std::vector<FactorChoice>{{"C3", "C3", true}, {"C1", "C1", true}, {"C2", "C2", false}}));
}

TEST(PlanSummary, KeepsALongSweepAsOneChoice) {
    const OfferingMachine demo("server:256");
    EXPECT_EQ(factorChoices({"cpus", {"@each-core"}}, "all", demo.machine, demo.knobs),
              (std::vector<FactorChoice>{{"@each-core", "each core in turn (128)", true}}));
}

} // namespace
} // namespace turboscope
