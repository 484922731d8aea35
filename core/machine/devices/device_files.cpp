#include "machine/devices/device_files.h"

#include "machine/devices/survey.h"
#include "os/table_os.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::unique_ptr<Os> openDeviceListing(std::string_view listing) {
    std::map<std::string, std::string> texts;
    for (std::string_view line : words(listing, "\n")) {
        std::string& text = texts[std::string(takeWord(line))];
        text.append(trim(line)).append("\n");
    }
    auto os = std::make_unique<TableOs>();
    for (auto& [path, text] : texts) {
        os->define(path, std::move(text));
    }
    return os;
}

} // namespace

DeviceFiles::DeviceFiles(Os& os) : os_(os) {
    if (const auto listing = os.origin() == Origin::Capture ? os.read(capturedDevicesNode) : std::nullopt) {
        captured_ = openDeviceListing(*listing);
    }
}

std::string DeviceFiles::text(const std::string& path) {
    // A device chooses some of these texts, and a line break would start a new entry of the listing.
    std::string line(trim(printable(replaceAll(unnoted().text(path), "\n", " "))));
    if (!line.empty()) {
        noted_[path] = {line};
    }
    return line;
}

std::string DeviceFiles::field(const std::string& path, std::string_view key) {
    const std::string content = unnoted().text(path);
    for (const std::string_view line : words(content, "\n")) {
        if (line.starts_with(key)) {
            addOnce(noted_[path], printable(line));
            return printable(trim(line.substr(key.size())));
        }
    }
    return {};
}

Strings DeviceFiles::entries(const std::string& folder, std::string_view prefix) {
    Strings names = unnoted().list(folder);
    std::erase_if(names, [&](const std::string& name) { return name.empty() || !name.starts_with(prefix); });
    for (const std::string& name : names) {
        noted_[fmt::format("{}/{}/", folder, name)] = {""};
    }
    return names;
}

Strings DeviceFiles::textsBelow(const std::string& folder, std::string_view name) {
    Strings texts;
    for (const std::string& entry : unnoted().list(folder)) {
        if (!entry.empty()) {
            texts.push_back(printable(unnoted().text(fmt::format("{}/{}/{}", folder, entry, name))));
            noted_[fmt::format("{}/{}/{}", folder, texts.size(), name)] = {texts.back()};
        }
    }
    return texts;
}

std::string DeviceFiles::listing() const {
    std::string listing;
    for (auto entry = noted_.begin(); entry != noted_.end(); ++entry) {
        const auto& [path, lines] = *entry;
        const auto next = std::next(entry);
        if (path.ends_with('/') && next != noted_.end() && next->first.starts_with(path)) {
            continue; // What is in the folder shows that it is there.
        }
        for (const std::string& line : lines) {
            listing += fmt::format("{}{}{}\n", path, line.empty() ? "" : " ", line);
        }
    }
    return listing;
}

} // namespace turboscope
