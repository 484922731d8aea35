#include "import/benchmarks/benchmark_output.h"

#include <fmt/format.h>

// openssl speed: the table of ciphers and digests, with a column for each block size.
namespace turboscope {
namespace {

/// Empty unless the line is "type 16 bytes 64 bytes ...".
std::vector<std::string_view> blockSizesIn(const std::vector<std::string_view>& parts) {
    std::vector<std::string_view> sizes;
    for (std::size_t i = 1; i + 1 < parts.size() && parts[0] == "type"; i += 2) {
        if (!parseUnsigned(parts[i]) || parts[i + 1] != "bytes") {
            return {};
        }
        sizes.push_back(parts[i]);
    }
    return sizes;
}

/// Up to 10000 bytes a second, a rate is printed in bytes and has no "k".
PrintedFigure kilobytesIn(std::string_view word) {
    const bool thousands = word.ends_with('k');
    word.remove_suffix(thousands ? 1 : 0);
    const bool twoDecimals = word.size() > 3 && contains(std::string_view(".,"), word[word.size() - 3]);
    return twoDecimals ? parseLocalFigure(word).times(thousands ? 1 : 0.001) : PrintedFigure();
}

} // namespace

void readOpensslSpeed(BenchmarkOutput& output) {
    const BenchmarkOutput::Measure measure{"throughput from openssl speed", "kB/s", Better::Higher,
                                           "run openssl speed several times into one file"};
    std::vector<std::string_view> sizes;
    std::map<std::string, std::string> spellings; // Release 3 prints in capitals what 1.1 printed in small letters.
    bool inTable = false;
    for (const PastedLine& line : output.lines()) {
        const auto parts = words(line.text);
        if (auto listed = blockSizesIn(parts); !listed.empty()) {
            sizes = std::move(listed);
            inTable = true;
            output.understand(line);
            continue;
        }
        std::size_t firstRate = parts.size();
        while (firstRate > 0 && known(kilobytesIn(parts[firstRate - 1]).value)) {
            --firstRate;
        }
        const bool hasRate = firstRate < parts.size() && (inTable || parts.back().ends_with('k'));
        if (hasRate && inTable && firstRate > 0 && parts.size() - firstRate == sizes.size()) {
            const std::string spelt =
                join({parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(firstRate)}, " ");
            const std::string& cipher = spellings.try_emplace(lowerCase(spelt), spelt).first->second;
            for (std::size_t i = 0; i < sizes.size(); ++i) {
                output.add(line, fmt::format("{}, {} bytes", cipher, sizes[i]), kilobytesIn(parts[firstRate + i]),
                           measure);
            }
        } else if (hasRate) {
            output.noteDamage(line);
        } else if (contains(parts, "sign/s") || contains(parts, "op/s")) {
            output.note(line, "openssl's table of public-key operations is not read.");
            inTable = false;
        } else {
            inTable = inTable && line.text.empty(); // The next table may have other block sizes.
        }
    }
}

} // namespace turboscope
