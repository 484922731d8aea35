#pragma once

#include "import/machines/listing.h"

namespace turboscope {

/// One function of a PCI device, as far as lspci or pciconf was pasted.
struct PastedFunction {
    Device device; ///< Its address is empty where a grep has left only the link's lines.
    std::string fullName;
    std::optional<bool> offersL1;
    std::optional<bool> usesL1;
    std::optional<bool> offersSubstates;
    std::optional<bool> usesSubstates;
    std::string busBehind; ///< Of a bridge: the start of its devices' addresses, as in "0000:03:".
    std::string reading;   ///< The tool's words for `usesL1`.
};

/// Adds a gate for each link that ends at a device. A bridge is no suspect, since its port may be empty.
void addLinkGates(const std::vector<PastedFunction>& functions, Platform platform, std::size_t quoteDepth,
                  Listing& listing);

} // namespace turboscope
