#include "os/kernel.h"

namespace turboscope {

std::optional<std::string> KernelReader::read(const std::string& name) {
    const auto node = open(name);
    const auto content = node ? node->read() : std::nullopt;
    return content ? std::optional(std::string(trim(*content))) : std::nullopt;
}

double readNumber(Node* node) {
    auto content = node != nullptr ? node->read() : std::nullopt;
    const std::string_view word = content ? takeWord(*content) : "";
    // Nearly every node holds a whole number, which is much quicker to parse.
    const auto whole = parseUnsigned(word);
    return whole ? static_cast<double>(*whole) : parseNumber(word);
}

} // namespace turboscope
