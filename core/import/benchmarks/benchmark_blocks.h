#pragma once

#include "import/pasted_line.h"

#include <map>
#include <span>

// People paste the runs from before and after a change one below the other. The lines between them tell the two apart.
namespace turboscope {

/// What stands between two runs, from the weakest sign of a change to the strongest.
enum class Divider { Text, Command, Heading };

struct BlockStart {
    const PastedLine* line = nullptr;
    std::string label;
    Divider kind = Divider::Text;
    bool decisive = false; ///< It says "before" or "after", or names another host.
};

/// "Run 2:" counts the runs, and names no change.
bool countsRuns(std::string_view heading);

/// By the first run below it.
using BlockStarts = std::map<const PastedLine*, BlockStart>;

/// The lines above the runs that may start a block. `runs` are in the file's order. What recurs above most runs of the
/// largest set, which has `mostRuns`, is routine and starts none.
BlockStarts findBlockStarts(std::span<const PastedLine> lines, const std::vector<bool>& understood,
                            const std::vector<const PastedLine*>& runs, std::size_t mostRuns);

struct RunBlocks {
    /// Each block's label, and the places of its runs in the set. Empty if the set stays whole.
    std::vector<std::pair<std::string, std::vector<std::size_t>>> blocks;
    const PastedLine* pooledAcross = nullptr; ///< A line within a block that may mark a change.
};

/// Splits the runs of one set.
RunBlocks splitIntoBlocks(const std::vector<const PastedLine*>& runs, const BlockStarts& starts);
/// Gives each run a block of its own.
RunBlocks splitIntoSingles(const std::vector<const PastedLine*>& runs, const BlockStarts& starts);

} // namespace turboscope
