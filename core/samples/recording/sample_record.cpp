#include "samples/recording/sample_record.h"

#include "samples/format/sample_fields.h"
#include "samples/format/waker_formats.h"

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

/// Unknown values at the end of an array are left out.
void closeArray(std::string& text) {
    constexpr std::string_view unknown = ",null";
    while (text.ends_with(unknown)) {
        text.resize(text.size() - unknown.size());
    }
    text += ']';
}

void appendShareArray(std::string& text, std::span<const float> shares) {
    if (std::none_of(shares.begin(), shares.end(), known)) {
        text += ",null";
        return;
    }
    text += ",[";
    for (const float pct : shares) {
        appendFigure(text += text.back() == '[' ? "" : ",", pct, pctDecimals);
    }
    closeArray(text);
}

void appendCpuArray(std::string& text, const CpuSample& cpu) {
    text.append(text.back() == '[' ? "[" : ",[").append(std::to_string(cpu.cpu)).append(",");
    if (cpu.source == ClockSource::None) {
        text += "null";
    } else {
        appendJsonText(text, clockSourceNames.of(cpu.source));
    }
    appendShareArray(text, cpu.statePct);
    appendShareArray(text, cpu.reachedPct);
    text += cpu.throttled ? ",true" : ",null";
    for (const CpuFigure& figure : cpuFigures) {
        appendFigure(text += ',', cpu.*figure.value, figure.decimals);
    }
    closeArray(text);
}

void appendPackageArray(std::string& text, const PackageSample& package) {
    text.append(text.back() == '[' ? "[" : ",[").append(std::to_string(package.package));
    appendShareArray(text, package.reachedPct);
    appendLimits(text += ',', package);
    for (const PackageFigure& figure : packageFigures) {
        appendFigure(text += ',', package.*figure.value, figure.decimals);
    }
    closeArray(text);
}

} // namespace

Json sampleFieldNames() {
    return {{"cpu", fieldNames({"cpu", "frequency_source", "state_pct", "reached_pct", "throttled"}, cpuFigures)},
            {"package", fieldNames({"package", "reached_pct", "limits"}, packageFigures)}};
}

std::string sampleRecordLine(const Sample& sample) {
    const Sample rounded = roundedSample(sample);
    std::string text = R"({"type":"sample","time":)";
    appendFigure(text, rounded.timeS, timeDecimals);
    appendFigure(text += R"(,"interval":)", rounded.durationS, durationDecimals);
    text += rounded.gap ? R"(,"gap":true,"cpus":[)" : R"(,"cpus":[)";
    for (const CpuSample& cpu : rounded.cpus) {
        appendCpuArray(text, cpu);
    }
    text += R"(],"packages":[)";
    for (const PackageSample& package : rounded.packages) {
        appendPackageArray(text, package);
    }
    text += ']';
    if (!rounded.busiestInterrupt.empty()) {
        appendJsonText(text += R"(,"busiest_interrupt":)", rounded.busiestInterrupt);
    }
    if (sample.wakers) {
        text += R"(,"wakers":)" + toLine(wakersToJson(*sample.wakers));
    }
    text += '}';
    return text;
}

} // namespace turboscope
