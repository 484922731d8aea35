#include "base/units.h"
#include "import/benchmarks/benchmark_output.h"

#include <fmt/format.h>

// go test -bench. A result is a name, a count of iterations, and pairs of a value and its unit.
namespace turboscope {
namespace {

Better betterInGoUnit(std::string_view unit) {
    if (unit.ends_with("/op")) {
        return Better::Lower;
    }
    return unit.ends_with("/s") ? Better::Higher : Better::Unknown;
}

} // namespace

void readGoBenchmarks(BenchmarkOutput& output) {
    const std::string unit = output.column().empty() ? "ns/op" : output.column();
    const BenchmarkOutput::Measure measure{unit + " from go test", unit, betterInGoUnit(unit),
                                           "run go test with -count 10"};
    std::string package;
    std::size_t invocation = 0;
    std::map<std::string, std::pair<std::string, std::size_t>> firstSeenIn;
    for (const PastedLine& line : output.lines()) {
        const auto parts = words(line.text);
        const bool named = !parts.empty() && parts[0].starts_with("Benchmark");
        if (parts.size() == 2 && parts[0] == "pkg:") {
            package = parts[1];
        }
        invocation += line.text == "PASS" ? 1 : 0;
        if (!named || parts.size() < 4 || !parseUnsigned(parts[1]) || !contains(parts[3], "/")) {
            if (contains(parts, unit) && contains(unit, "/") && !line.command) {
                output.noteDamage(line);
            }
            continue;
        }
        const auto unitAt = std::find(parts.begin() + 3, parts.end(), unit);
        const double value = unitAt == parts.end() ? missing : parseNumber(unitAt[-1]);
        if (!known(value)) {
            output.refuseIfEmpty(line, fmt::format("this result has no figure in {}: give --column one of its units, "
                                                   "such as {}",
                                                   quote(unit), quote(parts[3])));
            continue;
        }
        std::string name(parts[0]);
        auto& [firstPackage, lastInvocation] = firstSeenIn.try_emplace(name, package, invocation).first->second;
        if (firstPackage != package) {
            name += " in " + package;
        } else if (lastInvocation != invocation) {
            lastInvocation = invocation;
            output.noteIfPooled(line,
                                fmt::format("{} is pooled with an earlier call of go test; to compare the two, give "
                                            "each a file.",
                                            quote(name)));
        }
        // Bytes and allocations are counted, not rounded.
        output.add(line, name, {value, measuresSpeed(unit) ? lastDigitOf(unitAt[-1]) : 0}, measure);
    }
}

} // namespace turboscope
