#include "samples/recording/sample_record.h"

#include "samples/format/json_writer.h"
#include "samples/format/waker_formats.h"
#include "samples/recording/programs_record.h"

namespace turboscope {
namespace {

/// The figures go last, where the rarer ones take no room while they are unknown.
template <typename Figures>
Strings fieldNames(Strings names, const Figures& figures) {
    for (const auto& figure : figures) {
        names.emplace_back(figure.name);
    }
    return names;
}

void writeShareArray(JsonWriter& json, std::span<const float> shares) {
    if (std::ranges::none_of(shares, known)) {
        json.null();
        return;
    }
    json.openArray();
    for (const float pct : shares) {
        json.figure(pct, pctDecimals);
    }
    json.closeArrayWithoutLastNulls();
}

void writeCpuArray(JsonWriter& json, const CpuSample& cpu) {
    json.openArray();
    json.figure(cpu.cpu, 0);
    json.word(clockSourceNames.of(cpu.source));
    writeShareArray(json, cpu.statePct);
    writeShareArray(json, cpu.reachedPct);
    json.verbatim(cpu.throttled ? "true" : "null");
    for (const CpuFigure& figure : cpuFigures) {
        json.figure(cpu.*figure.value, figure.decimals);
    }
    json.closeArrayWithoutLastNulls();
}

void writePackageArray(JsonWriter& json, const PackageSample& package) {
    json.openArray();
    json.figure(package.package, 0);
    writeShareArray(json, package.reachedPct);
    json.verbatim(limitsJson(package));
    for (const PackageFigure& figure : packageFigures) {
        json.figure(package.*figure.value, figure.decimals);
    }
    writeShareArray(json, package.firmwareLimits);
    json.closeArrayWithoutLastNulls();
}

} // namespace

Json sampleFieldNames() {
    Strings ofPackage = fieldNames({"package", "reached_pct", "limits"}, packageFigures);
    ofPackage.emplace_back("firmware_limit_weights");
    return {{"cpu", fieldNames({"cpu", "frequency_source", "state_pct", "reached_pct", "throttled"}, cpuFigures)},
            {"package", ofPackage}};
}

std::string sampleRecordLine(const Sample& sample) {
    const Sample rounded = roundedSample(sample);
    JsonWriter json;
    json.openObject();
    json.key("type").word("sample");
    json.key("time").figure(rounded.timeS, timeDecimals);
    json.key("interval").figure(rounded.durationS, durationDecimals);
    if (rounded.gap) {
        json.key("gap").flag(true);
    }
    json.key("cpus").openArray();
    for (const CpuSample& cpu : rounded.cpus) {
        writeCpuArray(json, cpu);
    }
    json.closeArray();
    json.key("packages").openArray();
    for (const PackageSample& package : rounded.packages) {
        writePackageArray(json, package);
    }
    json.closeArray();
    if (!rounded.busiestInterrupt.empty()) {
        json.key("busiest_interrupt").word(rounded.busiestInterrupt);
    }
    if (known(sample.batteryW)) {
        json.key("battery_watts").figure(sample.batteryW, 2);
    }
    if (sample.wakers) {
        json.key("wakers").verbatim(toLine(wakersToJson(*sample.wakers)));
    }
    if (sample.programs) {
        writeProgramsRecord(json.key("programs"), *sample.programs);
    }
    json.closeObject();
    return json.takeText();
}

} // namespace turboscope
