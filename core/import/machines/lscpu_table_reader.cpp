#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// lscpu -e: a row for each CPU, with its core and its range of clocks.
namespace turboscope {
namespace {

class LscpuTableReader : public ListingReader {
public:
    using ListingReader::ListingReader;

    [[nodiscard]] std::string_view name() const override { return "lscpu"; }

    bool take(const PastedLine& line) override {
        if (line.text.starts_with("CPU ") && (contains(line.text, " SOCKET") || contains(line.text, " MAXMHZ"))) {
            columns_ = wordList(line.text);
            return true;
        }
        std::string_view rest = line.text;
        const auto cpu = columns_.empty() ? std::nullopt : parseUnsigned(takeWord(rest));
        if (!cpu || *cpu >= maxCpus) {
            columns_.clear();
            return false;
        }
        const auto cells = words(line.text);
        if (cells.size() != columns_.size()) {
            listing.warn("the row does not fit lscpu's columns; it is left out");
            return true;
        }
        const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, *cpu);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::string& column = columns_[i];
            const double figure = parseLocalNumber(cells[i]);
            if (known(figure) && (column == "CORE" || column == "SOCKET")) {
                listing.setFile(folder + (column == "CORE" ? "topology/core_id" : "topology/physical_package_id"),
                                cells[i]);
            } else if (figure >= 10 && figure < 2e4 && (column == "MAXMHZ" || column == "MINMHZ")) {
                listing.setRoundedClock(
                    folder + (column == "MAXMHZ" ? "cpufreq/cpuinfo_max_freq" : "cpufreq/cpuinfo_min_freq"),
                    1000 * figure);
                listing.remarks.topTool = "lscpu";
            }
        }
        return true;
    }

    void startOutput(const PastedCommand& /*next*/) override { columns_.clear(); }

private:
    Strings columns_;
};

} // namespace

std::unique_ptr<ListingReader> makeLscpuTableReader(Listing& listing) {
    return std::make_unique<LscpuTableReader>(listing);
}

} // namespace turboscope
