#include "samples/task_names.h"

#include "machine/tool_reports.h"

namespace turboscope {

namespace {

void forgetTaskNames(const MachinePtr& /*machine*/) {}

void forgetTaskNames(SettingsPtr& settings) {
    const bool hasWakers = settings->toolReports && settings->toolReports->wakeUps;
    if (settings->latencyHolder.empty() && !hasWakers) {
        return;
    }
    auto copy = std::make_shared<Settings>(*settings);
    copy->latencyHolder.clear();
    if (hasWakers) {
        auto reports = std::make_shared<ToolReports>(*settings->toolReports);
        for (ReportedWaker& waker : reports->wakeUps->wakers) {
            // A row whose category was cut off may be a program's.
            if (waker.pid != 0 || !contains(words("timer interrupt kwork"), waker.category)) {
                waker.name.clear();
            }
        }
        copy->toolReports = reports;
    }
    settings = copy;
}

void forgetTaskNames(SamplePtr& sample) {
    if (sample->wakers || sample->programs) {
        auto copy = std::make_shared<Sample>(*sample);
        copy->wakers = withoutTaskNames(sample->wakers);
        copy->programs = withoutTaskNames(sample->programs);
        sample = copy;
    }
}

void forgetTaskNames(Event& event) {
    if (event.kind == EventKind::Pin || event.kind == EventKind::Unpin) {
        event.text = event.kind == EventKind::Pin ? "a program pinned" : "a program unpinned";
    }
}

} // namespace

WakersPtr withoutTaskNames(const WakersPtr& wakers) {
    if (!wakers) {
        return nullptr;
    }
    auto copy = std::make_shared<Wakers>(*wakers);
    for (CpuWakers& cpu : copy->cpus) {
        for (Waker& waker : cpu.causes) {
            waker.cause.sender.clear();
            if (waker.cause.pid != 0 || waker.cause.kind == WakeKind::Task) {
                waker.cause.name.clear();
            }
        }
    }
    for (auto& [task, program] : copy->programs) {
        program.name.clear();
    }
    return copy;
}

ProgramsPtr withoutTaskNames(const ProgramsPtr& programs) {
    if (!programs) {
        return nullptr;
    }
    auto copy = std::make_shared<Programs>(*programs);
    for (ProgramUse& program : copy->programs) {
        program.name.clear();
        program.busiestName.clear();
    }
    return copy;
}

Update withoutTaskNames(Update update) {
    std::visit([](auto& part) { forgetTaskNames(part); }, update);
    return update;
}

Timeline withoutTaskNames(Timeline timeline) {
    timeline.history.replaceEach([](SamplePtr& sample) { forgetTaskNames(sample); });
    forgetTaskNames(timeline.settings);
    for (auto& past : timeline.pastSettings) {
        forgetTaskNames(past.second);
    }
    for (Event& event : timeline.events) {
        forgetTaskNames(event);
    }
    return timeline;
}

} // namespace turboscope
