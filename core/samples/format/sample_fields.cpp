#include "samples/format/sample_fields.h"

#include "base/json.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr std::array<std::int64_t, 7> powersOfTen{1, 10, 100, 1000, 10000, 100000, 1000000};

double roundedTo(double value, int decimals) {
    const auto scale = static_cast<double>(powersOfTen.at(decimals));
    return std::round(value * scale) / scale + 0.0; // Adding 0 turns -0 into 0.
}

void roundShares(std::span<float> shares) {
    for (float& pct : shares) {
        pct = toFigure(roundedTo(pct, pctDecimals));
    }
}

template <typename Owner, std::size_t Count>
void roundFigures(Owner& owner, const std::array<Figure<Owner>, Count>& figures) {
    for (const auto& figure : figures) {
        owner.*figure.value = toFigure(roundedTo(owner.*figure.value, figure.decimals));
    }
    roundShares(owner.reachedPct);
}

} // namespace

Sample roundedSample(Sample sample) {
    sample.timeS = roundedTo(sample.timeS, timeDecimals);
    sample.durationS = std::fmax(roundedTo(sample.durationS, durationDecimals), shortestDurationS);
    for (CpuSample& cpu : sample.cpus) {
        roundFigures(cpu, cpuFigures);
        roundShares(cpu.statePct);
    }
    for (PackageSample& package : sample.packages) {
        roundFigures(package, packageFigures);
        roundShares(package.firmwareLimits);
    }
    return sample;
}

void appendFigure(std::string& text, double value, int decimals, std::string_view absent) {
    if (!(std::abs(value) < largestFigure)) {
        text += absent;
        return;
    }
    const std::int64_t scale = powersOfTen.at(decimals);
    const std::int64_t units = std::llround(std::abs(value) * static_cast<double>(scale));
    text.append(value < 0 && units > 0 ? "-" : "").append(fmt::format_int(units / scale).c_str());
    if (units % scale != 0) {
        // The leading 1 keeps the fraction's zeros, and gives its place to the point.
        const std::size_t point = text.size();
        text += fmt::format_int(scale + units % scale).c_str();
        text[point] = '.';
        text.erase(text.find_last_not_of('0') + 1);
    }
}

void appendJsonText(std::string& text, std::string_view value) {
    if (std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
        text.append("\"").append(value).append("\"");
    } else {
        text += toLine(Json(printable(value)));
    }
}

Strings limitList(const PackageSample& package) {
    Strings names;
    for (std::size_t i = 0; i < limitNames.names.size(); ++i) {
        if (package.limitedBy(static_cast<Limit>(i))) {
            names.emplace_back(limitNames.names[i]);
        }
    }
    return names;
}

std::string limitsJson(const PackageSample& package) {
    return package.limits ? toLine(limitList(package)) : "null";
}

std::string allowedCpusText(const RunTime& time) {
    if (!time.allowed) {
        return "";
    }
    return time.allowed->isAll() ? "all" : formatCpuList(time.allowed->listed());
}

} // namespace turboscope
