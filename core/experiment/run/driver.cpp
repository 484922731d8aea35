#include "experiment/run/driver.h"

#include "experiment/results/measured_turbo_limits.h"
#include "experiment/results/saved_results.h"
#include "files/input_files.h"
#include "session/stored_clocks.h"

#include <unistd.h>

#include <ctime>
#include <filesystem>

namespace turboscope {
namespace {

/// An account without a home folder, such as nobody, can still run an experiment.
std::string defaultResultPath(const Plan& plan, const NoteHandler& onNote) {
    try {
        std::string path = newResultPath(plan);
        checkWritable(path);
        return path;
    } catch (const Error&) {
        std::string path = std::filesystem::temp_directory_path() /
                           fmt::format("turboscope-{}-{}.tscope", std::time(nullptr), getpid());
        onNote(fmt::format("{} cannot be written, so the result goes to a temporary file, {}", dataFolder(), path));
        return path;
    }
}

void protectInputsOf(const Plan& plan) {
    Strings texts = plan.command;
    texts.insert(texts.end(), {plan.shellCommand, plan.prepare});
    for (const Factor& factor : plan.factors) {
        append(texts, factor.values);
    }
    std::ranges::for_each(texts, protectInputsNamedIn);
}

/// A mistyped command must not leave a file without runs, which would block the next try.
struct RemoveIfEmpty {
    const Result& result;
    const RunEvents& events;
    std::string path;

    ~RemoveIfEmpty() {
        if (std::error_code ignored; result.runs.empty() && !events.cancelled() &&
                                     std::filesystem::is_regular_file(std::filesystem::symlink_status(path, ignored))) {
            std::filesystem::remove(path, ignored);
        }
    }
};

/// Returns what to tell the user.
std::string saveTurboLimitsOf(const Result& result) {
    const MeasuredTurboLimits limits = measuredTurboLimitsOf(result);
    if (limits.steps.empty()) {
        return "these turbo limits are not remembered: " + limits.whyNone;
    }
    try {
        rememberTurboLimits(*result.machine, limits.steps);
    } catch (const Error& failure) {
        return fmt::format("these turbo limits cannot be remembered: {}", failure.what());
    }
    return "these turbo limits are remembered, and stand in where the CPU's own cannot be read";
}

} // namespace

ResultFile prepareResultFile(const Plan& plan, ResultFile file, const NoteHandler& onNote) {
    if (file.path.empty()) {
        // Another machine that shares the folder may just have begun a file of that name.
        file = {defaultResultPath(plan, onNote), IfExists::Refuse};
    }
    protectInputsOf(plan);
    checkOutput(file.path, file.ifExists);
    return file;
}

void runAndSave(const Session& session, Result& result, const ResultFile& file, const RunEvents& events) {
    // An older file is replaced only once there is a run to put in its place, and a plan is stored once it is final.
    std::optional<ResultWriter> writer;
    const bool planIsFinal = !result.tuning || !result.tuning->awaitsFirstRun;
    if (std::error_code ignored;
        planIsFinal && (file.ifExists != IfExists::Replace || !std::filesystem::exists(file.path, ignored))) {
        writer.emplace(file.path, file.ifExists, result);
    }
    const RemoveIfEmpty guard{result, events, writer && file.ifExists != IfExists::Append ? file.path : ""};
    const std::size_t runsBefore = result.runs.size();
    const auto saveRun = [&](const Run& run, double secondsLeft) {
        if (!writer) {
            writer.emplace(file.path, file.ifExists, result);
        }
        writer->add(run);
        if (result.runs.size() == runsBefore + 1) {
            listAmongSaved(file.path, result.plan);
        }
        events.onRun(run, secondsLeft);
    };
    const std::shared_ptr<Control> control = session.control();
    runToEnd({session.os(), session.samplerOptions(), control.get(), events.cancelled, saveRun, events.onTurn,
              events.onUpdate},
             result);
    if (result.tuningDone && writer) {
        writer->markTuningDone(*result.tuningDone);
    }
    if (result.plan.view == View::Ladder && result.complete() && result.machine->origin == Origin::Native) {
        events.onNote(saveTurboLimitsOf(result));
    }
}

} // namespace turboscope
