#pragma once

#include "experiment/checkup/run/checkup_run.h"
#include "experiment/checkup/verdict/checkup_verdict.h"
#include "knobs/settings_changer.h"
#include "support/faulty_simulator.h"

#include <gmock/gmock.h>

namespace turboscope {

/// Without privilege, it hides its counters and its registers.
class GuardedSimulator : public FaultySimulator {
public:
    using FaultySimulator::FaultySimulator;

    [[nodiscard]] bool privileged() const override { return asRoot; }
    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override {
        return asRoot ? FaultySimulator::readMsr(cpu, address) : std::nullopt;
    }
    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override {
        return asRoot ? FaultySimulator::openPerf(cpu, events) : nullptr;
    }

    bool asRoot = true;
};

/// An idle simulated machine on a fake clock, to run check-ups on.
struct CheckupRig {
    explicit CheckupRig(const std::string& model) : os(model, Simulator::Clock::Fake, DemoDay::Quiet) {}

    Checkup run(const CheckupRequest& request = {}) {
        const CheckupContext context{os, sampling, os.asRoot ? &changer : nullptr};
        Checkup checkup = beginCheckup(context, request);
        runCheckup(context, checkup, events);
        return checkup;
    }
    Checkup run(Part part, double sustainS = usualSustainS) { return run({.parts = {part}, .sustainS = sustainS}); }

    GuardedSimulator os;
    Journal journal;
    SettingsChanger changer{os, journal};
    SamplerOptions sampling;
    CheckupEvents events;
};

inline PartVerdict verdictOn(const Checkup& checkup, Part part) {
    const CheckupVerdict verdict = judgeCheckup(checkup);
    return verdict.find(part) != nullptr ? *verdict.find(part) : PartVerdict();
}

inline double figureIn(const PartVerdict& verdict, const std::string& key) {
    const PartFigure* figure = findBy(verdict.figures, &PartFigure::key, key);
    EXPECT_NE(figure, nullptr) << key;
    return figure != nullptr ? figure->value : missing;
}

inline std::vector<StepDown> stepsDownOf(const Checkup& checkup) {
    return checkup.sustained.value_or(SustainedPart()).steps;
}

} // namespace turboscope
