#include "import/machines/listing_reader.h"
#include "import/machines/sleep/powertop_text.h"

#include <fmt/format.h>

// powertop's overview: a summary, and a row for each waker. A row's category is never translated.
namespace turboscope {
namespace {

constexpr std::array<std::string_view, 5> wakerCategories{"Process", "Timer", "Interrupt", "kWork", "Device"};

struct OverviewRow {
    double perS = missing;
    std::string_view category;
    std::string_view description;
};

bool startsWithDigit(std::string_view text) {
    text = trim(text.substr(text.starts_with('"') ? 1 : 0));
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

std::string_view unquotedCell(std::string_view cell) {
    return trim(takeWord(cell, "\""));
}

/// "Usage;Events/s;Category;Description", or with "Wakeups/s" and three more rates in place of the events.
std::optional<OverviewRow> reportRow(std::string_view text, char separator) {
    std::vector<std::string_view> cells;
    while (!text.empty() && cells.size() <= 5) {
        const std::string_view cell = unquotedCell(takeUntil(text, separator));
        if (contains(wakerCategories, cell) && (cells.size() == 2 || cells.size() == 5) && startsWithDigit(cells[0])) {
            return OverviewRow{cells[1].empty() ? 0 : parseLocalNumber(cells[1]), cell,
                               unquotedCell(takeUntil(text, separator))};
        }
        cells.push_back(cell);
    }
    return std::nullopt;
}

/// "4.11 W  14.6 ms/s  1012.4  Process  [PID 3318] /usr/bin/notesyncd", often without the watts.
std::optional<OverviewRow> screenRow(std::string_view text) {
    constexpr std::size_t mostBeforeCategory = 5;
    std::vector<std::string_view> before;
    for (std::string_view word = takeWord(text); !word.empty() && before.size() <= mostBeforeCategory;
         word = takeWord(text)) {
        if (contains(wakerCategories, word) && !before.empty() && startsWithDigit(before[0])) {
            const bool hasRate = before.size() > 2 && before[before.size() - 2].ends_with("/s");
            const bool hasUsage = hasRate || before.back().ends_with('%') || before.back().ends_with("/s");
            return hasUsage || word == "Device"
                       ? std::optional(
                             OverviewRow{hasRate ? parseLocalNumber(before.back()) : missing, word, trim(text)})
                       : std::nullopt;
        }
        before.push_back(word);
    }
    return std::nullopt;
}

std::optional<OverviewRow> overviewRow(std::string_view text) {
    if (const auto row = screenRow(text)) {
        return row;
    }
    for (const char separator : {';', ',', '\t'}) {
        if (const auto row = reportRow(text, separator)) {
            return row;
        }
    }
    return std::nullopt;
}

/// From "[PID 3318] /usr/bin/notesyncd --watch", "[PID 15] [rcu_sched]", "[141] iwlwifi" or a function's name.
ReportedWaker wakerOf(const OverviewRow& row) {
    constexpr std::size_t longestName = 64;
    constexpr std::uint64_t highestPid = 1U << 22U;
    std::string_view text = row.description;
    ReportedWaker waker{.category = lowerCase(row.category), .perS = row.perS};
    if (text.starts_with("[PID ")) {
        const auto pid = parseUnsigned(takeUntil(text, ']').substr(5)).value_or(0);
        waker.pid = pid <= highestPid ? static_cast<int>(pid) : 0;
    } else if (row.category == "Interrupt" && text.starts_with('[') && contains(text, "] ")) {
        takeUntil(text, ']');
    }
    text = trim(text);
    if (row.category == "Process" && text.starts_with('[')) {
        text = takeWord(text, "[]");
    } else if (row.category == "Process") {
        text = takeWord(text);
        text = text.substr(text.starts_with('/') || text.starts_with('.') ? text.rfind('/') + 1 : 0);
        text.remove_suffix(text.ends_with(':') ? 1 : 0);
    }
    waker.name = printable(text.substr(0, longestName));
    return waker;
}

/// In any language it names the GPU and the VFS, and has one percentage, which is the CPU's. A report puts that third,
/// behind a target and the wake-ups.
std::optional<WakeReport> overviewSummary(std::string_view text) {
    using enum PowertopToken::Kind;
    const bool whole = contains(text, "GPU") && contains(text, "VFS");
    if (!whole && !(text.starts_with("Summary:") && contains(text, " wakeups/second"))) {
        return std::nullopt;
    }
    auto figures = powertopTokens(text);
    std::erase_if(figures,
                  [](const PowertopToken& token) { return token.kind == Word && !token.text.ends_with("nan"); });
    const auto share = std::ranges::find(figures, Percent, &PowertopToken::kind);
    if (figures.empty() || (!contains(text, " wakeups/second") && (figures.size() < 4 || share == figures.end()))) {
        return std::nullopt;
    }
    const bool ofReport = figures.size() == 6 && share == figures.begin() + 2;
    return WakeReport{.perS = figures[ofReport ? 1 : 0].value,
                      .cpuPct = share == figures.end() ? missing : share->value};
}

class PowertopOverviewReader : public ListingReader {
public:
    explicit PowertopOverviewReader(Listing& into) : ListingReader("powertop's overview", into) {}

    bool take(const PastedLine& line) override {
        const std::string text = asReportRow(line.text);
        if (takeCpuName(text)) {
            return true;
        }
        const auto row = overviewRow(text);
        const auto summary = row ? std::nullopt : overviewSummary(text);
        if (!row && !summary) {
            return text.starts_with("PowerTOP ") || (contains(text, "Events/s") && contains(text, "Category"));
        }
        if (summary || line.quoteDepth != quoteDepth_) {
            endFile();
            quoteDepth_ = line.quoteDepth;
            report_ = summary.value_or(WakeReport());
        }
        // A report lists the top ten twice, and the second list counts only their wake-ups.
        if (row && row->category != "Device" && row->perS < mostPerS && !row->description.empty() &&
            wakers_.size() < mostWakers) {
            wakers_[fmt::format("{} {}", row->category, row->description)] = wakerOf(*row);
        }
        if (report_.perS < mostPerS || !wakers_.empty()) {
            listing.countHeldValue();
        }
        return true;
    }

    void endFile() override {
        WakeReport report = std::exchange(report_, {});
        report.perS = report.perS < mostPerS ? report.perS : missing;
        report.wakers = valuesOf(std::exchange(wakers_, {}));
        std::erase_if(report.wakers, [](const ReportedWaker& waker) { return waker.perS == 0; });
        std::ranges::stable_sort(report.wakers, std::greater(), &ReportedWaker::perS);
        if (known(report.perS) || !report.wakers.empty()) {
            listing.addSleepEvidence(std::move(report), quoteDepth_);
        }
    }

private:
    /// A report's "CPU Information;4 Intel(R) N100", where the count may be written "4x".
    bool takeCpuName(std::string_view text) {
        constexpr std::string_view label = "CPU Information";
        text.remove_prefix(text.starts_with('"') ? 1 : 0);
        if (!text.starts_with(label) || text.find_first_of(";,") != label.size()) {
            return false;
        }
        text.remove_prefix(label.size() + 1);
        text = unquotedCell(takeUntil(text, ';'));
        if (!startsWithDigit(takeWord(text)) || trim(text).empty()) {
            return false;
        }
        listing.describeModel(trim(text));
        return true;
    }

    static constexpr std::size_t mostWakers = 1000;
    static constexpr double mostPerS = 1e8;

    WakeReport report_;
    std::map<std::string, ReportedWaker> wakers_; ///< By their rows' own words.
    std::size_t quoteDepth_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makePowertopOverviewReader(Listing& listing) {
    return std::make_unique<PowertopOverviewReader>(listing);
}

} // namespace turboscope
