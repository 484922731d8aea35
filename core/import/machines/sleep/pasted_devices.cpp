#include "import/machines/sleep/pasted_devices.h"

#include "machine/devices/device_names.h"

namespace turboscope {

Role roleInWords(std::string_view text) {
    struct Clue {
        Role role;
        std::string_view phrases;
    };
    // The first that fits holds: a wireless mouse is no Wi-Fi card, and the PCIe port of a GPU's maker no GPU.
    constexpr auto clues = std::to_array<Clue>({
        {Role::Bridge, "pci bridge|host bridge|isa bridge|root port|upstream port|downstream port"},
        {Role::Input, "keyboard|mouse|touchscreen|touchpad|receiver"},
        {Role::Bluetooth, "bluetooth"},
        {Role::Camera, "camera|webcam"},
        {Role::CardReader, "card reader|sd host"},
        {Role::Nvme, "non-volatile|nvme|nvm express"},
        {Role::Wireless, "wireless|wi-fi|wifi|802.11"},
        {Role::Network, "ethernet|network connection|gbe"},
        {Role::Storage, "sata|ahci|scsi|raid|storage"},
        {Role::Audio, "audio"},
        {Role::Graphics, "vga|3d controller|display controller|graphics|geforce|radeon"},
        {Role::UsbHost, "usb controller|xhci|ehci"},
        {Role::Management, "heci|mei controller|management engine"},
    });
    const std::string lower = lowerCase(text);
    for (const Clue& clue : clues) {
        if (std::ranges::any_of(words(clue.phrases, "|"),
                                [&](std::string_view phrase) { return contains(lower, phrase); })) {
            return clue.role;
        }
    }
    return Role::Other;
}

std::string shortPastedPciName(std::string_view makerAndModel, Role role) {
    constexpr std::size_t longestName = 200;
    constexpr std::size_t longestMaker = 7;
    static const auto endsOfMakers = words("co corp corporation inc ltd limited llc gmbh ag technology technologies "
                                           "semiconductor electronics subsidiaries");
    const std::string whole = printable(makerAndModel.substr(0, longestName));
    const Strings parts = wordList(whole);
    std::size_t makerWords = std::min<std::size_t>(parts.size(), 1);
    for (std::size_t i = 1; i < std::min(parts.size(), longestMaker); ++i) {
        std::string_view word = parts[i];
        const bool isBrand = i == makerWords && i > 1 && word.starts_with('[') && word.ends_with(']');
        makerWords = isBrand || contains(endsOfMakers, lowerCase(takeWord(word, ".,"))) ? i + 1 : makerWords;
    }
    const auto model = parts.begin() + static_cast<std::ptrdiff_t>(makerWords);
    return shortPciName(join({parts.begin(), model}, " "), join({model, parts.end()}, " "), role);
}

std::string fullPciAddress(std::string_view text) {
    const auto parts = words(text, ":.");
    const auto isHex = [](std::string_view digits) {
        return digits.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    };
    constexpr std::size_t shortLength = 7; // "03:00.0"
    constexpr std::size_t longestLength = 16;
    if (text.size() < shortLength || text.size() > longestLength || text[text.size() - 2] != '.' ||
        text[text.size() - 5] != ':' || !std::ranges::all_of(parts, isHex)) {
        return "";
    }
    if (parts.size() == 3 && text.size() == shortLength) {
        return "0000:" + std::string(text);
    }
    return parts.size() == 4 && parts[1].size() == 2 ? std::string(text) : "";
}

} // namespace turboscope
