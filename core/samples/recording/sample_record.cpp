#include "samples/recording/sample_record.h"

#include "samples/format/sample_fields.h"
#include "samples/format/waker_formats.h"

namespace turboscope {
namespace {

/// Figures that came after the first release go last, where they take no room while they are unknown.
enum class Group { FirstRelease, Added };

template <typename Figures, typename Action>
void forEachIn(Group group, const Figures& figures, const Action& action) {
    for (const auto& figure : figures) {
        if ((figure.added != 0) == (group == Group::Added)) {
            action(figure);
        }
    }
}

template <typename Figures>
Strings fieldNames(Strings names, const Figures& figures, const Strings& others) {
    const auto addName = [&](const auto& figure) { names.emplace_back(figure.name); };
    forEachIn(Group::FirstRelease, figures, addName);
    names.insert(names.end(), others.begin(), others.end());
    forEachIn(Group::Added, figures, addName);
    return names;
}

Strings cpuFieldNames() {
    return fieldNames({"cpu", "frequency_source"}, cpuFigures, {"state_pct", "reached_pct", "throttled"});
}

Strings packageFieldNames() {
    return fieldNames({"package"}, packageFigures, {"reached_pct", "limits"});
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
    const auto append = [&](const CpuFigure& figure) { appendFigure(text += ',', cpu.*figure.value, figure.decimals); };
    forEachIn(Group::FirstRelease, cpuFigures, append);
    appendShareArray(text, cpu.statePct);
    appendShareArray(text, cpu.reachedPct);
    text += cpu.throttled ? ",true" : ",null";
    forEachIn(Group::Added, cpuFigures, append);
    closeArray(text);
}

void appendPackageArray(std::string& text, const PackageSample& package) {
    text.append(text.back() == '[' ? "[" : ",[").append(std::to_string(package.package));
    const auto append = [&](const PackageFigure& figure) {
        appendFigure(text += ',', package.*figure.value, figure.decimals);
    };
    forEachIn(Group::FirstRelease, packageFigures, append);
    appendShareArray(text, package.reachedPct);
    appendLimits(text += ',', package);
    forEachIn(Group::Added, packageFigures, append);
    closeArray(text);
}

} // namespace

Json sampleFieldNames() {
    return {{"cpu", cpuFieldNames()}, {"package", packageFieldNames()}};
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
