#pragma once

#include "helper/settings_writer.h"
#include "knobs/write_plan.h"

// The front end's part in writing: it asks the writer, reads the nodes back, and words what went wrong.
namespace turboscope {

/// Throws an Error that names the node and the cause if the kernel refuses a write, or takes one without effect.
void writeAndVerify(Os& os, SettingsWriter& writer, std::uint32_t id, const std::string& knob,
                    std::vector<Write>& writes);

/// Whether the node holds something other than what the change left in it.
bool overwritten(Os& os, const Write& write);

/// What could not be put back, and the user's next step. Empty if everything is back.
std::string describeStuck(Os& os, const std::vector<UndoReport>& reports);

} // namespace turboscope
