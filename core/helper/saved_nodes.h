#pragma once

#include "helper/node_table.h"

// Putting nodes back as they were found.
namespace turboscope {

/// One node's part in a change.
struct SavedNode {
    std::string node;
    /// What was written. Nothing for a node that is only saved, because other writes or their undoing may reset it.
    std::optional<std::string> value;
    std::string found;   ///< What it read before.
    std::string restore; ///< What to write to get that back, which is not always the same text.
    /// For a cap: what to write instead if `found` proves to be a thermal or firmware limit, and not a user's.
    std::optional<std::string> restoreIfThermal;
    /// What it read once the change was made. Nothing while it is being made or undone, when any value may be ours.
    std::optional<std::string> seen;
    std::string device; ///< Its deviceBehind(). Nothing is written back once that differs.

    bool operator==(const SavedNode&) const = default;
};

/// The only place where root writes a setting. Returns 0 or an errno, and refuses a node that is not in the table.
int writeListedNode(Kernel& kernel, const std::string& node, const std::string& value);

/// A cap that a user had set, and that the change is not meant to lift.
bool isKeptCap(const KernelReader& kernel, const SavedNode& saved);

/// Settles each `restoreIfImposed` by clearing the user's cap: if the value rises, a user had set it. That also shows
/// a floor which the cap was hiding.
void classifyLimits(Kernel& kernel, std::vector<SavedNode>& nodes);

/// Drops the nodes that someone else has written since, whose values are to stay, and says whether we had written any
/// of those. This is decided and journalled before the first node is restored, because restoring one may change
/// another. An EPP that someone's performance governor hides gets a switch of the governor around it. The nodes of a
/// device that has gone are dropped too.
bool dropOverwritten(KernelReader& kernel, std::vector<SavedNode>& nodes);

/// Restores the nodes, last first. Returns those that could not be restored.
std::vector<SavedNode> restoreNodes(Kernel& kernel, const std::vector<SavedNode>& nodes);

} // namespace turboscope
