#include "files/home_folders.h"

#include "base/text.h"

#include <cctype>
#include <cstdlib>
#include <filesystem>

namespace turboscope {
namespace {

bool isInFileName(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte > 127 || std::isalnum(byte) != 0 || contains(std::string_view("_-.+%"), c);
}

/// $HOME as it is spelled, and with its links resolved.
Strings ownHomeFolders() {
    const char* given = std::getenv("HOME");
    if (given == nullptr || given[0] != '/') {
        return {};
    }
    std::error_code absent;
    Strings homes{given, std::filesystem::canonical(given, absent).string()};
    for (std::string& home : homes) {
        home.resize(home.find_last_not_of('/') + 1);
    }
    std::erase(homes, "");
    return homes;
}

bool startsWithFolder(std::string_view text, std::string_view folder) {
    if (!text.starts_with(folder)) {
        return false;
    }
    // A full stop may end a sentence.
    const std::string_view rest = text.substr(folder.size() + (text.substr(folder.size()).starts_with('.') ? 1 : 0));
    return rest.empty() || !isInFileName(rest[0]);
}

/// Whether a slash after this text starts an absolute path, as it does after a blank, = or -I.
bool leadsToPath(std::string_view before) {
    const std::string_view flag = before.substr(before.size() - std::min<std::size_t>(before.size(), 3));
    const bool afterFlag =
        flag.size() >= 2 && flag[flag.size() - 2] == '-' && (flag.size() == 2 || !isInFileName(flag[0]));
    return before.empty() || afterFlag || before.ends_with("file://") ||
           !(isInFileName(before.back()) || contains(std::string_view("/~})"), before.back()));
}

std::size_t usualHomeLength(std::string_view text) {
    constexpr std::size_t longestHome = 256;
    if (startsWithFolder(text, "/root")) {
        return std::string_view("/root").size();
    }
    std::size_t length = 0;
    while (length < std::min(text.size(), longestHome) &&
           (isInFileName(text[length]) || text[length] == '/' || text[length] == '@')) {
        ++length;
    }
    // Two slashes start the host of a URL.
    const std::string_view path = text.substr(0, text.starts_with("//") ? 0 : length);
    for (const std::string_view parent : {"/home/", "/homes/", "/Users/"}) {
        if (const auto at = path.find(parent); at != std::string_view::npos) {
            const std::string_view below = path.substr(at + parent.size());
            const std::size_t nameLength = below.substr(0, below.find('/')).find_last_not_of('.') + 1;
            return nameLength == 0 ? 0 : at + parent.size() + nameLength;
        }
    }
    return 0;
}

std::size_t homeLengthAt(std::string_view text, std::size_t at, const Strings& ownHomes) {
    const bool startsPath = leadsToPath(text.substr(0, at));
    for (const std::string& home : ownHomes) {
        // A backup's path may hold the whole of it, but a short one such as /root turns up there by chance.
        if (startsWithFolder(text.substr(at), home) && (startsPath || home.rfind('/') > 0)) {
            return home.size();
        }
    }
    return startsPath ? usualHomeLength(text.substr(at)) : 0;
}

} // namespace

std::size_t leadingHomeLength(std::string_view text) {
    return text.starts_with('/') ? homeLengthAt(text, 0, ownHomeFolders()) : 0;
}

std::string replaceHomeFolders(std::string_view text, std::string_view replacement) {
    const Strings ownHomes = contains(text, '/') ? ownHomeFolders() : Strings();
    std::string replaced;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t length = text[at] == '/' ? homeLengthAt(text, at, ownHomes) : 0;
        replaced += length > 0 ? replacement : text.substr(at, 1);
        at += std::max<std::size_t>(length, 1);
    }
    return replaced;
}

} // namespace turboscope
