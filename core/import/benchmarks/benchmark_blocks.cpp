#include "import/benchmarks/benchmark_blocks.h"

#include "import/benchmarks/benchmark_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace turboscope {
namespace {

std::optional<BlockStart> dividerIn(const PastedLine& line) {
    if (const std::string_view heading = line.heading(); !heading.empty()) {
        return BlockStart{&line, std::string(heading), countsRuns(heading) ? Divider::Text : Divider::Heading,
                          saysBeforeOrAfter(heading)};
    }
    const std::string text = line.command ? line.command->name : line.text;
    // Counters start with a figure or a remark on it, and rules have no letters.
    if (text.empty() || contains(std::string_view("0123456789<-="), text.front())) {
        return std::nullopt;
    }
    return BlockStart{&line, text, line.command ? Divider::Command : Divider::Text};
}

/// A program's own output differs from run to run in its figures, but another figure in a command is a change.
std::string recurringPart(const BlockStart& divider) {
    std::string text = divider.label;
    if (divider.kind == Divider::Text) {
        std::erase_if(text, [](char c) { return contains(std::string_view("0123456789., \t"), c); });
    }
    return text;
}

struct LinesAboveRun {
    const PastedLine* run = nullptr;
    std::vector<BlockStart> dividers;
    const PastedLine* prompt = nullptr; ///< The last that names a host.
};

/// Where the prompts name several hosts, each change of host starts a block, and every label names its host.
void addHosts(const std::vector<LinesAboveRun>& gaps, BlockStarts& starts) {
    std::set<std::string_view> hosts;
    for (const LinesAboveRun& gap : gaps) {
        if (gap.prompt != nullptr) {
            hosts.insert(gap.prompt->host());
        }
    }
    if (hosts.size() < 2) {
        return;
    }
    std::string_view host;
    for (const LinesAboveRun& gap : gaps) {
        const bool moved = gap.prompt != nullptr && gap.prompt->host() != host;
        host = moved ? gap.prompt->host() : host;
        const auto start = starts.find(gap.run);
        if (start != starts.end() && start->second.kind == Divider::Heading && !host.empty()) {
            start->second.label += fmt::format(" on {}", host);
            start->second.decisive = start->second.decisive || moved;
        } else if (moved) {
            starts[gap.run] = {gap.prompt, std::string(host), Divider::Heading, true};
        }
    }
}

/// The strongest start above each run of a set, back to its run before. Null where there is none.
std::vector<const BlockStart*> startsAbove(const std::vector<const PastedLine*>& runs, const BlockStarts& starts) {
    // Other sets' runs may lie between; the bound keeps the time linear however many there are.
    constexpr int mostLookedAt = 64;
    std::vector<const BlockStart*> above(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
        auto start = starts.upper_bound(runs[i]);
        for (int looked = 0; looked < mostLookedAt && start != starts.begin(); ++looked) {
            if (--start; i > 0 && start->first <= runs[i - 1]) {
                break;
            }
            above[i] = above[i] == nullptr || start->second.kind > above[i]->kind ? &start->second : above[i];
        }
    }
    return above;
}

/// Cuts at each start of that kind or a stronger one. Empty unless the blocks are likely of different things.
RunBlocks cutAtStarts(const std::vector<const BlockStart*>& above, Divider weakest) {
    std::vector<std::pair<std::string, std::vector<std::size_t>>> pieces;
    std::set<std::string> labels;
    bool decisive = false;
    for (std::size_t i = 0; i < above.size(); ++i) {
        if (i == 0 || (above[i] != nullptr && above[i]->kind >= weakest)) {
            labels.insert(pieces.emplace_back().first = above[i] != nullptr ? above[i]->label : "first runs");
            decisive = decisive || (i > 0 && above[i]->decisive);
        }
        pieces.back().second.push_back(i);
    }
    // Runs that take turns come together under their labels. Where all have one label, only their order names them.
    RunBlocks cut;
    std::map<std::string, std::size_t> places;
    for (const auto& [label, runs] : pieces) {
        const std::string name = labels.size() > 1 ? label : fmt::format("block {}", cut.blocks.size() + 1);
        const auto [place, added] = places.try_emplace(name, cut.blocks.size());
        if (added) {
            cut.blocks.emplace_back().first = name;
        }
        auto& block = cut.blocks[place->second].second;
        append(block, runs);
    }
    const std::size_t neededInDoubt = weakest == Divider::Heading && labels.size() > 1 ? 2 : fewestRuns;
    // Of one run a side, each has a label of its own, or a command lies between the two.
    const bool labelled = labels.size() > 1 && above[0] != nullptr && above[0]->kind >= weakest;
    const bool sides =
        above.size() == 2 ? labelled || weakest != Divider::Text : labelled && weakest == Divider::Heading;
    const std::size_t needed = decisive || sides ? 1 : neededInDoubt;
    const bool enough =
        std::ranges::all_of(cut.blocks, [&](const auto& block) { return block.second.size() >= needed; });
    return cut.blocks.size() > 1 && enough ? cut : RunBlocks();
}

} // namespace

bool countsRuns(std::string_view heading) {
    constexpr std::array<std::string_view, 7> nouns{"run", "try", "iteration", "round", "pass", "attempt", "trial"};
    const std::string lower = lowerCase(heading);
    const auto parts = words(lower, " #");
    return parts.size() == 2 && contains(nouns, parts[0]) && parseUnsigned(parts[1]);
}

BlockStarts findBlockStarts(std::span<const PastedLine> lines, const std::vector<bool>& understood,
                            const std::vector<const PastedLine*>& runs, std::size_t mostRuns) {
    std::vector<LinesAboveRun> gaps;
    std::map<std::string, std::size_t> gapsWith;
    std::size_t next = 0;
    for (const PastedLine* run : runs) {
        LinesAboveRun gap{.run = run};
        std::set<std::string> seen;
        for (; &lines[next] < run; ++next) {
            gap.prompt = lines[next].host().empty() ? gap.prompt : &lines[next];
            if (auto divider = understood[next] ? std::nullopt : dividerIn(lines[next])) {
                if (const auto [part, fresh] = seen.insert(recurringPart(*divider)); fresh) {
                    ++gapsWith[*part];
                    gap.dividers.push_back(std::move(*divider));
                }
            }
        }
        if (gap.prompt != nullptr || !gap.dividers.empty()) {
            gaps.push_back(std::move(gap));
        }
    }
    BlockStarts starts;
    for (const LinesAboveRun& gap : gaps) {
        // The strongest line, then the rarest, then the last.
        std::pair<Divider, std::size_t> best{Divider::Text, 0};
        for (const BlockStart& divider : gap.dividers) {
            const std::size_t count = gapsWith[recurringPart(divider)];
            if (2 * count <= mostRuns && std::pair(divider.kind, mostRuns - count) >= best) {
                best = {divider.kind, mostRuns - count};
                starts[gap.run] = divider;
            }
        }
    }
    addHosts(gaps, starts);
    return starts;
}

RunBlocks splitIntoBlocks(const std::vector<const PastedLine*>& runs, const BlockStarts& starts) {
    const auto above = startsAbove(runs, starts);
    RunBlocks split;
    std::optional<Divider> cutAt;
    for (const Divider weakest : {Divider::Text, Divider::Command, Divider::Heading}) {
        // The finest cut that leaves each block enough runs. Only headings may leave too few, if there are more than
        // two.
        RunBlocks cut = cutAtStarts(above, weakest);
        const bool sound =
            std::ranges::all_of(cut.blocks, [](const auto& block) { return block.second.size() >= fewestRuns; });
        if (!cutAt && !cut.blocks.empty() && (sound || weakest == Divider::Heading || runs.size() == 2)) {
            split = std::move(cut);
            cutAt = weakest;
        }
    }
    // Text above most runs is the program's own.
    const bool textIsRare = 2 * static_cast<std::size_t>(std::ranges::count(above, nullptr)) >= runs.size();
    for (std::size_t i = 1; i < above.size() && split.pooledAcross == nullptr; ++i) {
        if (above[i] != nullptr && (!cutAt || above[i]->kind < *cutAt) &&
            (above[i]->kind != Divider::Text || textIsRare)) {
            split.pooledAcross = above[i]->line;
        }
    }
    return split;
}

RunBlocks splitIntoSingles(const std::vector<const PastedLine*>& runs, const BlockStarts& starts) {
    RunBlocks split = splitIntoBlocks(runs, starts);
    if (runs.size() > 1 && split.blocks.size() < runs.size()) {
        split = {};
        for (std::size_t i = 0; i < runs.size(); ++i) {
            split.blocks.push_back({fmt::format("block {}", i + 1), {i}});
        }
    }
    return split;
}

} // namespace turboscope
