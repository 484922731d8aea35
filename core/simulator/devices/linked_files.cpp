#include "simulator/devices/linked_files.h"

namespace turboscope {

void LinkedFiles::add(const std::string& path, std::string text) {
    add(path, [text = std::move(text)] { return text; });
}

void LinkedFiles::add(const std::string& path, std::function<std::string()> read, TableOs::Setter write) {
    files_[path] = {std::move(read), std::move(write)};
}

std::string LinkedFiles::resolve(std::string_view path) const {
    std::string resolved;
    for (const std::string_view part : words(path, "/")) {
        if (part == "..") {
            resolved.resize(resolved.empty() ? 0 : resolved.rfind('/'));
            continue;
        }
        resolved.append("/").append(part);
        if (const auto link = links_.find(resolved); link != links_.end()) {
            resolved = link->second;
        }
    }
    return resolved;
}

const LinkedFiles::File* LinkedFiles::find(std::string_view path) const {
    const auto found = files_.find(resolve(path));
    return found == files_.end() ? nullptr : &found->second;
}

Strings LinkedFiles::list(std::string_view folder) const {
    const std::string prefix = resolve(folder) + '/';
    std::set<std::string> children;
    const auto addChildren = [&](const auto& byPath) {
        for (auto at = byPath.lower_bound(prefix); at != byPath.end() && at->first.starts_with(prefix); ++at) {
            std::string_view rest = std::string_view(at->first).substr(prefix.size());
            children.emplace(takeUntil(rest, '/'));
        }
    };
    addChildren(files_);
    addChildren(links_);
    return {children.begin(), children.end()};
}

} // namespace turboscope
