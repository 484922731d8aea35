#pragma once

#include "tuning/write_plan.h"

// Making and undoing the writes of one change, each checked by reading it back.
namespace turboscope {

/// If a lowered clock limit turns out to be someone else's, such as the thermal driver's, makes `restore` withdraw
/// ours and not copy theirs.
void tellCapFromRequest(Os& os, Write& write);

/// Throws an Error that names the node and the cause.
void writeAndVerify(Os& os, std::vector<Write>& writes);

/// Whether the node holds something other than what we left in it.
bool overwritten(Os& os, const Write& write);

/// Puts back, last first, each node that is still ours. Returns those that would not go back.
std::vector<Write> undoWrites(Os& os, const std::vector<Write>& writes);

} // namespace turboscope
