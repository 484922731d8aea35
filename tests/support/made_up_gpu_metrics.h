#pragma once

#include <cstdint>
#include <string>

namespace turboscope {

/// A table as amdgpu writes it: all ones, but for its header and the fields that are set.
struct MetricsTable {
    MetricsTable(int format, int content, std::size_t size) : bytes(size, '\xFF') {
        set(0, 2, size).set(2, 1, format).set(3, 1, content);
    }

    MetricsTable& set(std::size_t offset, std::size_t width, std::uint64_t value) {
        for (std::size_t i = 0; i < width; ++i) {
            bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
        }
        return *this;
    }

    std::string bytes;
};

/// Revision 2.1, with these bits in throttle_status.
inline MetricsTable phoenixTable(std::uint32_t status, int milliwatts, int celsius = 46) {
    return MetricsTable(2, 1, 120).set(108, 4, status).set(40, 2, milliwatts).set(8, 2, 100ULL * celsius);
}

/// The values of the 2.2 table in MangoHud's tests.
inline MetricsTable renoirTable() {
    MetricsTable table = MetricsTable(2, 2, 128).set(40, 2, 18844).set(108, 4, 6).set(120, 8, 96);
    for (std::size_t core = 0; core < 4; ++core) {
        table.set(88 + 2 * core, 2, 3475).set(8 + 2 * core, 2, core == 2 ? 8050 : 7000);
    }
    return table;
}

/// The values of a published 3.0 table of 16 cores.
inline MetricsTable strixTable() {
    MetricsTable table = MetricsTable(3, 0, 264).set(112, 4, 42111).set(124, 4, 11878).set(222, 2, 3569);
    for (std::size_t core = 0; core < 16; ++core) {
        table.set(8 + 2 * core, 2, 0);
    }
    std::size_t offset = 228;
    for (const std::uint32_t count : {0U, 8U, 75481927U, 3885104U, 977847959U, 246613473U, 0U}) {
        table.set(offset, 4, count);
        offset += 4;
    }
    return table;
}

} // namespace turboscope
