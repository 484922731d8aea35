#include "export/metrics.h"

#include "base/missing.h"
#include "base/text.h"
#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_rules.h"
#include "samples/format/sample_printer.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr double hertzPerMhz = 1e6;

/// `name="value"`, escaped and valid UTF-8. Labels are joined with commas.
std::string metricLabel(std::string_view name, std::string_view value) {
    std::string label = std::string(name) + "=\"";
    for (const char c : printable(value)) {
        label.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    }
    return label + '"';
}

std::string flagLabel(std::string_view name, bool value) {
    return metricLabel(name, value ? "true" : "false");
}

/// Prometheus takes an empty value for no label.
std::string numberLabel(std::string_view name, int number) {
    return metricLabel(name, number < 0 ? "" : std::to_string(number));
}

void addReachedStates(MetricFamily& family, const std::string& owner, std::string_view prefix,
                      std::span<const int> depths, std::span<const float> pct, double seconds) {
    for (std::size_t i = 0; i < depths.size(); ++i) {
        if (known(pct[i])) {
            family.add(fmt::format(R"({},state="{}{}")", owner, prefix, depths[i]), seconds * pct[i] / 100);
        }
    }
}

/// Rates, shares of time and watts add up to counters. Clocks and temperatures are gauges of the last interval.
template <typename Owner>
MetricFamily familyOf(const Figure<Owner>& figure, std::string_view owner) {
    constexpr EnumNames<Unit, 5> endings{{"hertz", "seconds_total", "total", "celsius", "joules_total"}};
    const auto [name, help] = figure.metric;
    return {name.empty() ? fmt::format("turboscope_{}_{}_{}", owner, figure.stem(), endings.of(figure.unit))
                         : std::string(name),
            help.empty() ? fmt::format("The {}'s {}.", owner, figure.title) : std::string(help)};
}

double amountOf(Unit unit, double value, double seconds) {
    switch (unit) {
    case Unit::Mhz: return value * hertzPerMhz;
    case Unit::Celsius: return value;
    case Unit::Percent: return seconds * value / 100;
    case Unit::PerSecond:
    case Unit::Watts: break;
    }
    return seconds * value;
}

} // namespace

void MetricFamily::add(const std::string& labels, double amount) {
    if (known(amount) && amount >= 0) {
        series_[labels] += amount;
    }
}

void MetricFamily::appendTo(std::string& text, std::string_view commonLabels) const {
    if (series_.empty()) {
        return;
    }
    text.append("# HELP ").append(name_).append(" ").append(help_);
    text.append("\n# TYPE ").append(name_).append(isCounter() ? " counter\n" : " gauge\n");
    for (const auto& [labels, value] : series_) {
        text += name_;
        if (!labels.empty() || !commonLabels.empty()) {
            text.append("{").append(labels).append(labels.empty() || commonLabels.empty() ? "" : ",");
            text.append(commonLabels).append("}");
        }
        text.append(" ").append(fmt::to_string(value)).append("\n");
    }
}

Metrics::Metrics(double ratedMhz) : ratedMhz_(ratedMhz) {
    for (const CpuFigure& figure : cpuFigures) {
        figures_.push_back(familyOf(figure, "cpu"));
    }
    for (const PackageFigure& figure : packageFigures) {
        figures_.push_back(familyOf(figure, "package"));
    }
}

void Metrics::apply(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update)) {
        machine_ = *machine;
        describeMachine();
    } else if (const auto* settings = std::get_if<SettingsPtr>(&update)) {
        settings_ = *settings;
    } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
        addSample(**sample);
    }
}

void Metrics::describeMachine() {
    const Machine& machine = *machine_;
    info_.clear();
    info_.add(join({metricLabel("model", machine.identity.brand), metricLabel("driver", machine.frequencyDriver),
                    metricLabel("idle_basis", idleBasisNames.of(machine.idleBasis)),
                    metricLabel("version", TURBOSCOPE_VERSION), flagLabel("privileged", machine.privileged),
                    flagLabel("simulated", machine.simulated())},
                   ","),
              1);
    cpuInfo_.clear();
    for (const Cpu& cpu : machine.cpus) {
        if (cpu.online) {
            cpuInfo_.add(join({numberLabel("cpu", cpu.id), numberLabel("package", cpu.package),
                               numberLabel("core", cpu.core), metricLabel("kind", machine.kindOf(cpu.id).name)},
                              ","),
                         1);
        }
    }
    stateLabels_.clear();
    for (const std::string& state : statesShareTime(machine) ? sampledStates(machine) : std::span<std::string>()) {
        stateLabels_.push_back(',' + metricLabel("state", state));
    }
}

void Metrics::addSample(const Sample& sample) {
    for (MetricFamily* gauge : {&cause_, &top_, &gap_, &firmwareLimit_, &battery_}) {
        gauge->clear();
    }
    battery_.add("", sample.batteryW);
    for (MetricFamily& family : figures_) {
        if (!family.isCounter()) {
            family.clear();
        }
    }
    if (sample.gap) {
        return;
    }
    sampled_.add("", sample.durationS);
    for (const CpuSample& cpu : sample.cpus) {
        addCpu(cpu, sample.durationS);
    }
    for (const PackageSample& package : sample.packages) {
        addPackage(package, sample.durationS);
    }
    addExplanation(sample);
    addSleepDepth(sample);
}

void Metrics::addCpu(const CpuSample& cpu, double seconds) {
    const std::string owner = numberLabel("cpu", cpu.cpu);
    const double busyS = seconds * cpu.busyPct / 100;
    if (known(cpu.busyMhz)) {
        const std::string labels = fmt::format(R"({},source="{}",covers="{}")", owner, clockSourceNames.of(cpu.source),
                                               coversInterval(cpu.source) ? "interval" : "instant");
        busy_.add(labels, busyS);
        cycles_.add(labels, busyS * cpu.busyMhz * hertzPerMhz);
    }
    states_.add(owner + R"(,state="busy")", busyS);
    if (machine_->virtualMachine) {
        states_.add(owner + R"(,state="stolen")", seconds * cpu.stolenPct / 100);
    }
    for (std::size_t i = 0; i < stateLabels_.size(); ++i) {
        states_.add(owner + stateLabels_[i], seconds * cpu.statePct[i] / 100);
    }
    if (std::none_of(cpu.statePct.begin(), cpu.statePct.begin() + std::ssize(stateLabels_), known)) {
        states_.add(owner + R"(,state="idle")", seconds * cpu.idlePct() / 100);
    }
    addReachedStates(reached_, owner, "C", reachedCoreStates, cpu.reachedPct, seconds);
    const Cpu* place = machine_->find(cpu.cpu);
    const bool firstOfCore = place != nullptr && place->firstSibling == cpu.cpu;
    for (std::size_t i = 0; i < cpuFigures.size(); ++i) {
        if (const CpuFigure& figure = cpuFigures[i];
            (figure.exports & inMetrics) != 0 && (firstOfCore || !figure.perCore)) {
            figures_[i].add(owner, amountOf(figure.unit, cpu.*figure.value, seconds));
        }
    }
}

void Metrics::addPackage(const PackageSample& package, double seconds) {
    const std::string owner = numberLabel("package", package.package);
    for (std::size_t i = 0; i < packageFigures.size(); ++i) {
        if (const PackageFigure& figure = packageFigures[i]; (figure.exports & inMetrics) != 0) {
            MetricFamily& family = figures_[cpuFigures.size() + i];
            family.add(owner, amountOf(figure.unit, package.*figure.value, family.isCounter() ? seconds : 1));
        }
    }
    for (std::size_t i = 0; i < package.firmwareLimits.size(); ++i) {
        if (const float weight = package.firmwareLimits[i]; known(weight)) {
            firmwareLimit_.add(owner + ',' + metricLabel("limit", firmwareLimitNames.names[i]), weight > 0 ? 1 : 0);
        }
    }
    addReachedStates(packageReached_, owner, "PC", reachedPackageStates, package.reachedPct, seconds);
}

void Metrics::addExplanation(const Sample& sample) {
    Explanation explanation = explain(*machine_, *settings_, &sample, ratedMhz_);
    if (explanation.activity == Activity::PartlyBusy) {
        explanation = explain(*machine_, *settings_, nullptr, ratedMhz_); // Light work must raise no alert.
    }
    const Finding& main = explanation.findings.front();
    const bool busy = explanation.activity == Activity::Busy;
    const double gapHertz = busy ? explanation.gapMhz * hertzPerMhz : missing;
    // Every cause starts at 0, since rate() cannot see the step by which a series comes into being.
    for (const Cause cause : allCauses()) {
        const double seconds = busy && cause == main.cause ? sample.durationS : 0;
        const std::string label = metricLabel("cause", cause);
        causeSeconds_.add(label, seconds);
        gapCycles_.add(label, seconds * gapHertz);
    }
    // With no core busy, only a setting can be a cause.
    if (busy || main.cause != unknownCause) {
        cause_.add(
            join({metricLabel("cause", main.cause), flagLabel("likely", main.likely), flagLabel("busy", busy)}, ","),
            1);
    }
    top_.add(flagLabel("estimate", explanation.top.estimate), explanation.gapEndMhz * hertzPerMhz);
    gap_.add("", gapHertz);
}

void Metrics::addSleepDepth(const Sample& sample) {
    const bool idle = showsIdleMachine(*machine_, sample);
    const Explanation explanation = idle ? explainSleep(*machine_, *settings_, &sample) : Explanation();
    const SleepState state = idle ? explanation.sleep->state : SleepState::NotIdle;
    const auto secondsIf = [&](bool holds) { return holds ? sample.durationS : 0; }; // Every series starts at 0.
    for (const std::string_view name : sleepStateNames.names) {
        sleepSeconds_.add(metricLabel("state", name), secondsIf(name == sleepStateNames.of(state)));
    }
    const Cause main = state == SleepState::Shallow ? explanation.findings.front().cause : Cause();
    sleepCauseSeconds_.add(metricLabel("cause", unknownCause), secondsIf(main == unknownCause));
    for (const SleepRule& rule : sleepRules) {
        sleepCauseSeconds_.add(metricLabel("cause", rule.cause), secondsIf(main == rule.cause));
    }
    for (const PackageSample& package : sample.packages) {
        const PackageSleep sleep = sleepOf(package);
        const auto addDepth = [&](int depth, bool counted) {
            deepestSeconds_.add(fmt::format(R"({},state="PC{}")", numberLabel("package", package.package), depth),
                                counted ? secondsIf(idle && depth == sleep.deepest) : missing);
        };
        addDepth(0, sleep.counted());
        for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
            addDepth(reachedPackageStates[i], known(package.reachedPct[i]));
        }
    }
}

void Metrics::appendPowerSupply(std::string& text, std::string_view commonLabels) const {
    MetricFamily onBattery("turboscope_on_battery", "1 on battery, and 0 while plugged in.");
    MetricFamily charger("turboscope_charger_watts", "What a USB-C charger has agreed to give.");
    MetricFamily weak("turboscope_weak_charger", "1 if the battery drains under load although it is plugged in.");
    if (settings_->powerSource != PowerSource::Unknown) {
        onBattery.add("", settings_->powerSource == PowerSource::Battery ? 1 : 0);
        charger.add("", settings_->chargerW);
        weak.add("", settings_->weakCharger ? 1 : 0);
    }
    for (const MetricFamily* family : {&onBattery, &charger, &weak}) {
        family->appendTo(text, commonLabels);
    }
    battery_.appendTo(text, commonLabels);
}

std::string Metrics::text(double unixTimeS) const {
    MetricFamily written("turboscope_written_timestamp_seconds", "When the file was written, in Unix time.");
    written.add("", unixTimeS);
    const std::string common = machine_->simulated() ? flagLabel("simulated", true) : "";
    std::string text;
    info_.appendTo(text);
    written.appendTo(text, common);
    for (const MetricFamily* family :
         {&cpuInfo_, &sampled_, &cycles_, &busy_, &states_, &reached_, &packageReached_, &deepestSeconds_,
          &sleepSeconds_, &sleepCauseSeconds_, &causeSeconds_, &gapCycles_, &cause_, &top_, &gap_, &firmwareLimit_}) {
        family->appendTo(text, common);
    }
    for (const MetricFamily& family : figures_) {
        family.appendTo(text, common);
    }
    appendPowerSupply(text, common);
    return text;
}

} // namespace turboscope
