#include "samples/format/sample_fields.h"
#include "samples/format/sample_formats.h"

namespace turboscope {
namespace {

/// Writes a JSON object straight to text: building a tree for each sample would cost more than taking the sample.
class ObjectText {
public:
    explicit ObjectText(std::string& text) : text_(text) { text_ += '{'; }

    /// The text, for the caller to append the value to.
    std::string& key(std::string_view name) {
        text_ += text_.back() == '{' ? "" : ",";
        appendJsonText(text_, name);
        return text_ += ':';
    }
    void figure(std::string_view name, double value, int decimals) { appendFigure(key(name), value, decimals); }
    void flag(std::string_view name, bool value) { key(name) += value ? "true" : "false"; }
    void word(std::string_view name, std::string_view value) {
        if (value.empty()) {
            key(name) += "null";
        } else {
            appendJsonText(key(name), value);
        }
    }
    void close() { text_ += '}'; }

private:
    std::string& text_;
};

void appendStateShares(std::string& text, const Machine& machine, const CpuSample& cpu) {
    ObjectText shares(text);
    const auto states = sampledStates(machine);
    for (std::size_t i = 0; i < states.size(); ++i) {
        if (known(cpu.statePct[i])) {
            shares.figure(states[i], cpu.statePct[i], pctDecimals);
        }
    }
    shares.close();
}

void appendReachedShares(std::string& text, std::string_view prefix, std::span<const int> depths,
                         std::span<const float> pct) {
    if (std::none_of(pct.begin(), pct.end(), known)) {
        text += "null";
        return;
    }
    ObjectText shares(text);
    for (std::size_t i = 0; i < depths.size(); ++i) {
        if (known(pct[i])) {
            shares.figure(std::string(prefix) + std::to_string(depths[i]), pct[i], pctDecimals);
        }
    }
    shares.close();
}

void appendCpuObject(std::string& text, const Machine& machine, const CpuSample& cpu) {
    ObjectText object(text);
    object.figure("cpu", cpu.cpu < 0 ? missing : static_cast<double>(cpu.cpu), 0);
    for (const auto& figure : cpuFigures) {
        object.figure(figure.name, cpu.*figure.value, figure.decimals);
    }
    object.figure("turbo_steps", turboStepsOf(machine, cpu), 0);
    object.word("frequency_source", clockSourceNames.of(cpu.source));
    object.flag("thin_evidence", cpu.thinEvidence());
    object.flag("throttled", cpu.throttled);
    if (statesShareTime(machine)) {
        appendStateShares(object.key("idle_pct"), machine, cpu);
    } else {
        ObjectText idle(object.key("idle_pct"));
        idle.figure("idle", cpu.idlePct(), pctDecimals);
        idle.close();
    }
    if (machine.idleBasis == IdleBasis::Entries) {
        appendStateShares(object.key("cx_usage_pct"), machine, cpu);
    }
    appendReachedShares(object.key("reached_pct"), "C", reachedCoreStates, cpu.reachedPct);
    object.close();
}

void appendPackageObject(std::string& text, const PackageSample& package) {
    ObjectText object(text);
    object.figure("package", package.package < 0 ? missing : static_cast<double>(package.package), 0);
    for (const auto& figure : packageFigures) {
        object.figure(figure.name, package.*figure.value, figure.decimals);
    }
    appendLimits(object.key("limits"), package);
    appendReachedShares(object.key("reached_pct"), "PC", reachedPackageStates, package.reachedPct);
    object.close();
}

} // namespace

std::string sampleJsonLine(const Machine& machine, const Sample& sample) {
    std::string text;
    ObjectText object(text);
    object.figure("time", sample.timeS, timeDecimals);
    object.figure("interval", sample.durationS, durationDecimals);
    object.flag("gap", sample.gap);
    if (machine.simulated()) {
        object.flag("simulated", true);
    }
    object.word("idle_basis", idleBasisNames.of(machine.idleBasis));
    object.key("cpus") += '[';
    for (const CpuSample& cpu : sample.cpus) {
        appendCpuObject(text += text.back() == '[' ? "" : ",", machine, cpu);
    }
    text += ']';
    object.key("packages") += '[';
    for (const PackageSample& package : sample.packages) {
        appendPackageObject(text += text.back() == '[' ? "" : ",", package);
    }
    text += ']';
    object.word("busiest_interrupt", sample.busiestInterrupt);
    object.close();
    text += '\n';
    return text;
}

} // namespace turboscope
