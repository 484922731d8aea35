#pragma once

#include <string>
#include <string_view>

// A home folder is this user's, or any that lies where systems keep them: /root, or in a folder named home or Users.
namespace turboscope {

/// The length of the home folder's path that the text starts with, or 0.
std::size_t leadingHomeLength(std::string_view text);

std::string replaceHomeFolders(std::string_view text, std::string_view replacement);

} // namespace turboscope
