#pragma once

#include <string>

namespace turboscope {

/// Whether we are root on behalf of another user, through sudo, doas or pkexec.
bool elevatedFromUser();
/// Becomes that user permanently, with their groups and home. Does nothing unless elevatedFromUser().
void returnToUser();

std::string hostName();
/// "user@host", for a report that is asked to name them.
std::string userAtHost();

} // namespace turboscope
