#include "machine/devices/device_names.h"

namespace turboscope {
namespace {

std::string_view inBrackets(std::string_view text) {
    const auto open = text.find('[');
    const auto close = text.find(']', open);
    return close == std::string_view::npos ? std::string_view() : text.substr(open + 1, close - open - 1);
}

/// Up to the words that only say that it is a company.
std::string shortMakerName(std::string_view maker) {
    if (std::string_view brand = inBrackets(maker); !brand.empty()) {
        return std::string(takeUntil(brand, '/')); // "[AMD/ATI]"
    }
    static const auto companyWords =
        words("co co. corp corp. corporation inc inc. ltd ltd. limited llc gmbh ag electronics semiconductor "
              "semiconductors technology technologies systems group international company");
    Strings kept;
    for (const std::string_view word : words(maker, " ,")) {
        if (!kept.empty() && contains(companyWords, lowerCase(word))) {
            break;
        }
        kept.emplace_back(word);
    }
    return join(kept, " ");
}

/// "RTL8125", "I226-V" or "82599", but not "2.5GbE" or the "400" of a series.
bool isPartNumber(std::string_view word) {
    const auto digits = std::ranges::count_if(word, [](char c) { return c >= '0' && c <= '9'; });
    const bool hasCapital = std::ranges::any_of(word, [](char c) { return c >= 'A' && c <= 'Z'; });
    return word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-x") == std::string_view::npos &&
           digits >= (hasCapital ? 3 : 5);
}

std::string shortModelName(std::string_view model, Role role) {
    // Brackets hold the name on the box, as in "GA106 [GeForce RTX 3060]", or else a controller's mode or its code
    // name.
    if (const std::string_view boxName = inBrackets(model);
        role != Role::Other && !boxName.empty() && !contains(lowerCase(boxName), "mode") &&
        (role == Role::Graphics || boxName.find_first_of("0123456789") != std::string_view::npos)) {
        return std::string(boxName);
    }
    Strings parts = wordList(model.substr(0, model.find('[')));
    // Where the role does not say what the device is, its name must.
    if (const auto part = std::ranges::find_if(parts, isPartNumber); role != Role::Other && part != parts.end()) {
        return *part;
    }
    if (parts.size() > 1 && lowerCase(parts.back()) == "controller") {
        parts.pop_back();
    }
    return join(parts, " ");
}

std::string withMaker(const std::string& maker, const std::string& model) {
    if (maker.empty() || contains(lowerCase(model), lowerCase(maker))) {
        return model;
    }
    return model.empty() ? maker : maker + ' ' + model;
}

} // namespace

std::string shortPciName(std::string_view maker, std::string_view model, Role role) {
    return withMaker(shortMakerName(maker), shortModelName(model, role));
}

std::string shortUsbName(std::string_view maker, std::string_view product) {
    return withMaker(lowerCase(maker) == "generic" ? "" : shortMakerName(maker), join(wordList(product), " "));
}

} // namespace turboscope
