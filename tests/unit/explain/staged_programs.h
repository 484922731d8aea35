#pragma once

#include "explain/program/program_explanation.h"
#include "support/rig.h"

namespace turboscope {

/// A thread that works for these shares of each second on these CPUs.
struct StagedThread {
    std::map<int, double> shares;
    double waits = 0;
};

struct StagedProgram {
    std::string name;
    std::vector<StagedThread> threads; ///< Busiest first.
    CpuScope allowed = CpuScope::all();
    double looksPerS = 30;
};

inline std::vector<StagedThread> busyThreadsOn(const CpuSet& cpus) {
    return mapped(cpus, [](int cpu) { return StagedThread{{{cpu, 1}}}; });
}

/// A simulated machine that is loaded as some programs would load it, and whose samples list those.
struct ProgramStage : Rig {
    static constexpr ProgramId first{100, 1};

    explicit ProgramStage(const std::string& model)
        : Rig(model), monitor(os, {}, 1, true, [&](const Update& update) { take(update); }) {}

    /// The programs' ids count up from `first`.
    ProgramStage& play(std::vector<StagedProgram> staged, int seconds = 4) {
        programs = std::move(staged);
        std::map<int, double> duties;
        for (const StagedProgram& program : programs) {
            for (const StagedThread& thread : program.threads) {
                for (const auto& [cpu, share] : thread.shares) {
                    duties[cpu] += share;
                }
            }
        }
        for (const int cpu : timeline.machine->online()) {
            os.setLoad(cpu, duties[cpu]);
        }
        monitor.refreshSettings();
        for (int i = 0; i < seconds; ++i) {
            os.sleep(monitor.secondsUntilDue());
            monitor.tick();
        }
        return *this;
    }

    [[nodiscard]] ProgramExplanation explained(bool past = false) const {
        return explainProgram(timeline, {}, first, missing, past).value();
    }

    Timeline timeline;
    std::vector<StagedProgram> programs;
    Monitor monitor;

private:
    static RunTime timeOf(const StagedProgram& program, const StagedThread& thread, const Sample& sample) {
        RunTime time{.waitS = thread.waits * sample.durationS, .allowed = program.allowed};
        for (const auto& [cpu, share] : thread.shares) {
            time.cpus.push_back({cpu, static_cast<float>(share * sample.durationS), sample.find(cpu)->busyMhz});
            time.runS += share * sample.durationS;
        }
        time.guessedS2 = time.runS * time.runS / program.looksPerS;
        return time;
    }

    void take(const Update& update) {
        const auto* taken = std::get_if<SamplePtr>(&update);
        if (taken == nullptr) {
            timeline.apply(update);
            return;
        }
        Sample sample = **taken;
        Programs listed{.durationS = sample.durationS,
                        .busyS = totalOf(sample.cpus, &CpuSample::busyPct) / 100 * sample.durationS};
        for (const StagedProgram& program : programs) {
            ProgramUse use{{first.pid + static_cast<int>(listed.programs.size()), first.start},
                           program.name,
                           static_cast<int>(program.threads.size())};
            for (const StagedThread& thread : program.threads) {
                use.all.add(timeOf(program, thread, sample));
            }
            use.busiest = program.threads.empty() ? RunTime() : timeOf(program, program.threads.front(), sample);
            listed.programs.push_back(std::move(use));
        }
        rankPrograms(listed, programsKeptInSamples);
        sample.programs = std::make_shared<const Programs>(std::move(listed));
        timeline.apply(std::make_shared<const Sample>(std::move(sample)));
    }
};

} // namespace turboscope
