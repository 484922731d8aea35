#include "import/machines/tools/tool_evidence.h"

#include "base/error.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Firmware lists all of turbo as one level 1 MHz above the base.
void findTurboInLevel(const LevelReport& level, Settings& settings) {
    if (std::fmod(level.topMhz, 100) == 1 && level.mhz >= level.topMhz - 1) {
        settings.turbo = level.mhz < level.topMhz ? TurboState::Off : TurboState::On;
        settings.turboEvidence = fmt::format("{} selects level {:.0f} under load, and turbo is level {:.0f}",
                                             reportingToolNames.of(level.tool), level.mhz, level.topMhz);
    }
}

} // namespace

void ToolEvidence::add(LimitReport report) {
    auto held = std::ranges::find_if(
        reports_.limits, [&](const LimitReport& each) { return each.tool == report.tool && each.name == report.name; });
    if (held == reports_.limits.end()) {
        held = reports_.limits.insert(
            held,
            {.tool = report.tool, .limit = report.limit, .name = report.name, .readings = 0, .readingsInState = 0});
    }
    if (report.state == LimitState::Unread) {
        return;
    }
    ++held->readings;
    if (report.state >= held->state) {
        held->readingsInState = report.state == held->state ? held->readingsInState + 1 : 1;
        held->state = report.state;
        held->figures = std::move(report.figures);
    }
}

void ToolEvidence::add(const LevelReport& report) {
    if (auto& held = reports_.level; !held || !known(held->mhz) || report.mhz < held->mhz) {
        held = report;
    } else if (report.mhz == held->mhz) {
        held->belowTop = held->belowTop || report.belowTop;
    }
}

void ToolEvidence::add(std::vector<CpuSample> cpus) {
    constexpr std::size_t maxRows = 1000000;
    rows_ += cpus.size();
    if (rows_ > maxRows) {
        throw Error("the paste has more than the limit of {} rows of auto-cpufreq", maxRows);
    }
    tables_.push_back(std::move(cpus));
}

void ToolEvidence::applyTo(const Machine& machine, Settings& settings) const {
    if (reports_.limits.empty() && !reports_.level) {
        return;
    }
    ToolReports reports = reports_;
    reports.gpuMetricsHex = settings.toolReports ? settings.toolReports->gpuMetricsHex : "";
    if (auto& level = reports.level) {
        if (machine.platform != Platform::FreeBsd) {
            throw Error("this has both Linux's files and FreeBSD's {}, so it is of two machines: give one at a time",
                        reportingToolNames.of(level->tool));
        }
        if (!machine.policies.empty() && !machine.policies.front().levelsMhz.empty()) {
            level->topMhz = machine.policies.front().levelsMhz.front();
        }
        findTurboInLevel(*level, settings);
    }
    settings.toolReports = std::make_shared<const ToolReports>(std::move(reports));
}

std::vector<SamplePtr> ToolEvidence::samplesFor(Machine& machine) const {
    machine.origin = Origin::AutoCpufreq;
    machine.remark = "auto-cpufreq prints no times: each table is taken for 1 s, and its clocks are of one instant.";
    std::vector<SamplePtr> samples;
    for (std::vector<CpuSample> cpus : tables_) {
        std::erase_if(cpus, [&](const CpuSample& cpu) { return machine.find(cpu.cpu) == nullptr; });
        if (!cpus.empty()) {
            samples.push_back(std::make_shared<const Sample>(
                Sample{.timeS = static_cast<double>(samples.size() + 1), .durationS = 1, .cpus = std::move(cpus)}));
        }
    }
    return samples;
}

} // namespace turboscope
