#include "import/benchmarks/benchmark_json.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {

std::vector<NumberSet> readHyperfineJson(const JsonInFile& file, const Json& json) {
    std::vector<NumberSet> sets;
    std::size_t offset = 0;
    for (const Json& result : arrayAt(json, "results")) {
        offset = std::min(file.text.find("\"times\"", offset + 1), file.text.size());
        NumberSet set{.name = printable(textAt(result, "command")), .unit = "s", .better = Better::Lower};
        set.name = set.name.empty() ? fmt::format("{} ({})", file.fileName, sets.size() + 1) : set.name;
        for (const Json& time : arrayAt(result, "times")) {
            set.values.push_back(numberOf(time));
            if (!known(set.values.back())) {
                throw Error("{}: time {} of {} is not a number", file.placeOf(offset), set.values.size(),
                            quote(set.name));
            }
        }
        if (set.values.size() < fewestRuns) {
            throw Error("{}: {} has {}, and at least {} are needed: raise hyperfine's --runs", file.placeOf(offset),
                        quote(set.name), countOf(set.values.size(), "time"), fewestRuns);
        }
        const auto& statuses = arrayAt(result, "exit_codes");
        if (const std::size_t failed = statuses.size() - std::count(statuses.begin(), statuses.end(), 0); failed > 0) {
            set.notes.push_back(fmt::format("{}: {} failed in {} of {} runs, whose times are still counted.",
                                            file.placeOf(offset), quote(set.name), failed, statuses.size()));
        }
        sets.push_back(std::move(set));
    }
    if (sets.empty()) {
        throw Error("{}: this JSON has no \"results\", as hyperfine's --export-json writes them, nor Google "
                    "Benchmark's \"benchmarks\"",
                    file.placeOf(0));
    }
    return sets;
}

} // namespace turboscope
