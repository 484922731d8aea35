#pragma once

#include "explain/episode_log.h"
#include "explain/explanation_document.h"
#include "import/open_file.h"
#include "machine/summary.h"
#include "samples/format/sample_printer.h"
#include "samples/recording/machine_json.h"
#include "samples/recording/recording.h"

namespace turboscope {

inline void require(bool promise, const char* what) {
    if (!promise) {
        throw std::logic_error(what);
    }
}

inline void checkSample(const Machine& machine, const Sample& sample) {
    require(known(sample.timeS) && known(sample.durationS) && sample.durationS > 0, "a sample has a time");
    int last = -2;
    for (const CpuSample& cpu : sample.cpus) {
        require(cpu.cpu > std::exchange(last, cpu.cpu), "CPUs rise");
        require(cpu.cpu < 0 ? machine.cpus.empty() : machine.find(cpu.cpu) != nullptr, "CPUs are the machine's");
    }
}

inline void checkExplanation(const Timeline& timeline, const EpisodeLog& episodes) {
    const Explanation explanation = explainSpan(timeline, {}, missing, &episodes);
    require(!explanation.findings.empty(), "there is an answer");
    for (const Episode& episode : explanation.episodes) {
        const Check* check = findBy(explanation.checks, &Check::cause, episode.cause);
        require(check == nullptr || check->state == CheckState::Found, "an episode's cause is found");
    }
    require(!contains(toText(explanationDocument(*timeline.machine, explanation), 80), "\x1b"),
            "an explanation cannot steer a terminal");
    require(Json::accept(toLine(explanationJson(*timeline.machine, explanation, {}, {}))), "its JSON is sound");
}

/// Reads a log as the window, `export` and `explain` do, and checks what they are promised.
inline Timeline readAndPrint(const std::string& log) {
    auto lines = LineReader::fromText("input", log);
    Timeline timeline;
    EpisodeLog episodes;
    SamplePrinter text(SampleFormat::Text);
    SamplePrinter json(SampleFormat::JsonLines);
    SamplePrinter csv(SampleFormat::Csv);
    const auto check = [&](const Update& update) {
        timeline.apply(update);
        episodes.follow(timeline, missing);
        const Machine& machine = *timeline.machine;
        if (const auto* sample = std::get_if<SamplePtr>(&update)) {
            checkSample(machine, **sample);
            require(!contains(text.print(machine, **sample), "\x1b"), "text cannot steer a terminal");
            require(!contains(csv.print(machine, **sample), "\x1b"), "CSV cannot steer a terminal");
            require(Json::accept(json.print(machine, **sample)), "JSON is sound");
        }
    };
    openFile(lines, {.updates = check});
    machineFacts(*timeline.machine);
    ladderTable(*timeline.machine);
    cpuTable(*timeline.machine, *timeline.settings);
    listSettings(*timeline.settings);
    machineFromJson(machineToJson(*timeline.machine, *timeline.settings));
    checkExplanation(timeline, episodes);
    return timeline;
}

} // namespace turboscope
