#include "samples/firmware_limits.h"
#include "samples/format/json_writer.h"
#include "samples/format/program_formats.h"
#include "samples/format/sample_printer.h"

namespace turboscope {
namespace {

void writeStateShares(JsonWriter& json, const Machine& machine, const CpuSample& cpu) {
    json.openObject();
    const auto states = sampledStates(machine);
    for (std::size_t i = 0; i < states.size(); ++i) {
        if (known(cpu.statePct[i])) {
            json.key(states[i]).figure(cpu.statePct[i], pctDecimals);
        }
    }
    json.closeObject();
}

void writeReachedShares(JsonWriter& json, std::string_view prefix, std::span<const int> depths,
                        std::span<const float> pct) {
    if (std::ranges::none_of(pct, known)) {
        json.null();
        return;
    }
    json.openObject();
    for (std::size_t i = 0; i < depths.size(); ++i) {
        if (known(pct[i])) {
            json.key(std::string(prefix) + std::to_string(depths[i])).figure(pct[i], pctDecimals);
        }
    }
    json.closeObject();
}

void writeCpuObject(JsonWriter& json, const Machine& machine, const CpuSample& cpu) {
    json.openObject();
    json.key("cpu").figure(cpu.cpu < 0 ? missing : static_cast<double>(cpu.cpu), 0);
    for (const auto& figure : cpuFigures) {
        json.key(figure.name).figure(cpu.*figure.value, figure.decimals);
    }
    json.key("turbo_steps").figure(turboStepsOf(machine, cpu), 0);
    json.key("frequency_source").word(clockSourceNames.of(cpu.source));
    json.key("thin_evidence").flag(cpu.thinEvidence());
    json.key("throttled").flag(cpu.throttled);
    if (statesShareTime(machine)) {
        writeStateShares(json.key("idle_pct"), machine, cpu);
    } else {
        json.key("idle_pct").openObject();
        json.key("idle").figure(cpu.idlePct(), pctDecimals);
        json.closeObject();
    }
    if (machine.idleBasis == IdleBasis::Entries) {
        writeStateShares(json.key("cx_usage_pct"), machine, cpu);
    }
    writeReachedShares(json.key("reached_pct"), "C", reachedCoreStates, cpu.reachedPct);
    json.closeObject();
}

void writePackageObject(JsonWriter& json, const PackageSample& package) {
    json.openObject();
    json.key("package").figure(package.package < 0 ? missing : static_cast<double>(package.package), 0);
    for (const auto& figure : packageFigures) {
        json.key(figure.name).figure(package.*figure.value, figure.decimals);
    }
    json.key("limits").verbatim(limitsJson(package));
    json.key("firmware_limits")
        .verbatim(isAnyKnown(package.firmwareLimits) ? toLine(activeLimitNames(package.firmwareLimits)) : "null");
    writeReachedShares(json.key("reached_pct"), "PC", reachedPackageStates, package.reachedPct);
    json.closeObject();
}

} // namespace

std::string sampleJsonLine(const Machine& machine, const Sample& sample) {
    JsonWriter json;
    json.openObject();
    json.key("time").figure(sample.timeS, timeDecimals);
    json.key("interval").figure(sample.durationS, durationDecimals);
    json.key("gap").flag(sample.gap);
    if (machine.simulated()) {
        json.key("simulated").flag(true);
    }
    json.key("idle_basis").word(idleBasisNames.of(machine.idleBasis));
    json.key("cpus").openArray();
    for (const CpuSample& cpu : sample.cpus) {
        writeCpuObject(json, machine, cpu);
    }
    json.closeArray();
    json.key("packages").openArray();
    for (const PackageSample& package : sample.packages) {
        writePackageObject(json, package);
    }
    json.closeArray();
    json.key("busiest_interrupt").word(sample.busiestInterrupt);
    json.key("battery_watts").figure(sample.batteryW, 2);
    if (sample.programs) {
        json.key("programs").verbatim(toLine(programListJson(machine, *sample.programs)));
        json.key("other_pct").figure(sample.programs->otherPct(), pctDecimals);
    }
    json.closeObject();
    return json.takeText() + '\n';
}

} // namespace turboscope
