#pragma once

#include "experiment/compare/any_comparison.h"
#include "experiment/run/runner.h"
#include "experiment/tune/tuning.h"
#include "explain/explain.h"
#include "knobs/settings_changer.h"
#include "sampling/monitor.h"
#include "simulator/simulator.h"
#include "support/faulty_simulator.h"
#include "support/files.h"

namespace turboscope {

/// From the text of its file.
inline Result resultIn(const std::string& text) {
    LineReader lines = LineReader::fromText("result", text);
    return readResult(lines);
}

/// A simulated machine on a fake clock, with all that an experiment or the explainer needs around it.
struct Rig {
    explicit Rig(const std::string& model) : os(model, Simulator::Clock::Fake) {}

    [[nodiscard]] MachinePtr machine() { return Sampler(os, {}).machine(); }
    [[nodiscard]] NamedValues settings() { return listSettings(readSettings(os, *machine())); }

    void load(const CpuSet& cpus, double duty = 1) {
        for (const int cpu : cpus) {
            os.setLoad(cpu, duty);
        }
    }

    Timeline watch(int seconds = 3) {
        Timeline timeline;
        Monitor monitor(os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
        for (int i = 0; i < seconds; ++i) {
            os.sleep(monitor.secondsUntilDue());
            monitor.tick();
        }
        return timeline;
    }
    Explanation explainNow() { return explainSpan(watch(), {}); }

    Result begin(Plan plan) {
        Result result{{}, machine(), nullptr, {}};
        result.settings = std::make_shared<const Settings>(readSettings(os, *result.machine));
        plan.seed = plan.seed.value_or(1);
        result.plan = resolvePlan(plan, *result.machine, listKnobs(os, *result.machine, *result.settings));
        return result;
    }
    void resume(Result& result) {
        runToEnd({os, {}, &changer, cancelled, [&](const Run& run, double /*secondsLeft*/) { onRun(run); }}, result);
    }
    Result run(const Plan& plan) {
        Result result = begin(plan);
        resume(result);
        return result;
    }

    Result beginSearch(const TuneRequest& request) {
        Result result{.plan = request.plan, .machine = machine(), .tuning = specOf(request)};
        result.settings = std::make_shared<const Settings>(readSettings(os, *result.machine));
        result.plan.seed = result.plan.seed.value_or(1);
        planSearch(result, listKnobs(os, *result.machine, *result.settings));
        return result;
    }
    Result tune(const TuneRequest& request) {
        Result result = beginSearch(request);
        resume(result);
        return result;
    }

    FaultySimulator os;
    Journal journal;
    SettingsChanger changer{os, journal};
    /// Asked several times during each run, so a test can also use it to disturb one.
    std::function<bool()> cancelled = [] { return false; };
    std::function<void(const Run&)> onRun = [](const Run& /*run*/) {};
};

inline Plan presetWith(const std::string& name, int runs) {
    Plan plan = findPreset(name).value_or(Plan());
    plan.runs = runs;
    return plan;
}

inline Plan planFrom(const std::string& toml, UnknownKeys unknownKeys = UnknownKeys::Refuse) {
    LineReader lines = LineReader::fromText("plan.toml", toml);
    return readPlan(lines, unknownKeys);
}

inline Strings causesIn(const Explanation& explanation) {
    Strings causes;
    for (const Finding& finding : explanation.findings) {
        causes.emplace_back(finding.cause);
    }
    return causes;
}

inline Comparison compareFiles(const Strings& paths) {
    return compare(readComparedFiles(paths));
}

inline const ComparedSet& setNamed(const Comparison& comparison, std::string_view name) {
    for (const ComparedSet& set : comparison.sets) {
        if (set.numbers.name == name) {
            return set;
        }
    }
    throw Error("there is no set named {}", name);
}

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

inline std::string textOf(const Explanation& explanation) {
    std::string text;
    for (const Prose& paragraph : explanation.paragraphs()) {
        text += paragraph.text() + ' ';
    }
    return text;
}

} // namespace turboscope
