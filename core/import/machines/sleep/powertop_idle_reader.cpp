#include "import/machines/listing_reader.h"
#include "import/machines/sleep/powertop_text.h"

// powertop's idle stats. A screen has a package's, a core's and its CPUs' columns side by side, and a report has them
// one below the other. Headings are translated, so a cell is known by its shape: the hardware's counters have "(pcN)"
// or "(ccN)", and only a CPU's own states have a mean sleep in ms.
namespace turboscope {
namespace {

using TokenKind = PowertopToken::Kind;
using TokenSpan = std::span<const PowertopToken>;

/// A label and the figures that follow it.
struct IdleCell {
    std::vector<std::string_view> label;
    TokenSpan figures;

    [[nodiscard]] bool holds(std::initializer_list<TokenKind> kinds) const {
        return std::ranges::equal(figures, kinds, {}, &PowertopToken::kind);
    }
    /// The N of a label such as "C3 (pcN)".
    [[nodiscard]] std::optional<std::uint64_t> depthAfter(std::string_view mark) const {
        const std::string_view word = label.empty() || label.size() > 2 ? "" : label.back();
        const bool marked = word.starts_with(mark) && word.ends_with(')');
        return marked ? parseUnsigned(word.substr(mark.size(), word.size() - mark.size() - 1)) : std::nullopt;
    }
    [[nodiscard]] bool isCounter() const {
        return (depthAfter("(pc") || depthAfter("(cc")) && holds({TokenKind::Percent});
    }
    [[nodiscard]] bool hasOnlyShares() const {
        return !figures.empty() && !label.empty() && label.size() <= 3 &&
               std::ranges::count(figures, TokenKind::Percent, &PowertopToken::kind) == std::ssize(figures);
    }
    /// "C0 active", in any language.
    [[nodiscard]] bool isActiveShare() const { return hasOnlyShares() && label.size() > 1 && label[0] == "C0"; }
    [[nodiscard]] bool isGpuSleep() const {
        return holds({TokenKind::Percent}) && label.size() == 1 && label[0].starts_with("RC6");
    }
    /// A share and a mean sleep for each CPU. The terminal's edge may have cut the last one short.
    [[nodiscard]] bool isRequestedState() const {
        for (std::size_t i = 0; i < figures.size(); ++i) {
            if (figures[i].kind != (i % 2 == 0 ? TokenKind::Percent : TokenKind::Milliseconds) &&
                (i + 1 < figures.size() || i < 2)) {
                return false;
            }
        }
        return figures.size() > 1 && !label.empty() && label.size() <= 3;
    }
    [[nodiscard]] bool isHeading() const {
        return !label.empty() && holds({TokenKind::Number}) &&
               parseUnsigned(figures[0].text).value_or(maxCpus) < maxCpus;
    }
};

std::vector<IdleCell> idleCellsOf(TokenSpan tokens) {
    std::vector<IdleCell> cells;
    while (!tokens.empty()) {
        IdleCell& cell = cells.emplace_back();
        for (; !tokens.empty() && tokens.front().kind == TokenKind::Word; tokens = tokens.subspan(1)) {
            cell.label.push_back(tokens.front().text);
        }
        const auto end = std::ranges::find(tokens, TokenKind::Word, &PowertopToken::kind);
        cell.figures = {tokens.begin(), end};
        tokens = {end, tokens.end()};
    }
    return cells;
}

template <std::size_t Count>
float* shareAtDepth(std::array<float, Count>& shares, const std::array<int, Count>& depths, std::uint64_t depth) {
    const auto found = std::ranges::find_if(depths, [&](int each) { return std::cmp_equal(each, depth); });
    return found == depths.end() ? nullptr : &shares.at(static_cast<std::size_t>(found - depths.begin()));
}

class PowertopIdleReader : public ListingReader {
public:
    explicit PowertopIdleReader(Listing& into) : ListingReader("powertop's idle stats", into) {}

    bool take(const PastedLine& line) override {
        const std::string text = asReportRow(line.text);
        const auto tokens = powertopTokens(text);
        const auto cells = idleCellsOf(tokens);
        const bool inTable = (lastLine_ > 0 && line.number == lastLine_ + 1) || contains(text, "|");
        if (takeHeadings(text, cells) || takeFigures(cells, inTable, line.quoteDepth)) {
            lastLine_ = line.number;
            return true;
        }
        if (!cells.empty() && cells[0].isCounter()) {
            listing.warn("the line starts as a row of powertop's idle stats, but is none; it is left out");
        }
        if (cells.empty() || text.starts_with('<')) {
            return !table_.packages.empty();
        }
        // The frequency stats have the same headings.
        headings_ = {};
        return false;
    }

    void startOutput(const PastedCommand& /*next*/) override {
        endTable();
        packageUncounted_ = false;
    }

private:
    /// They count only once figures follow them.
    struct Headings {
        bool package = false;
        std::optional<int> packageNumber; ///< Only a report has one.
        bool core = false;
        std::vector<int> cpus;
    };

    bool takeHeadings(std::string_view text, const std::vector<IdleCell>& cells) {
        if (cells.size() == 1 && cells[0].figures.empty()) {
            return (cells[0].label == std::vector<std::string_view>{"GPU"} && !table_.packages.empty()) ||
                   takeColumnNames(text, cells[0].label);
        }
        if (cells.empty() || !std::ranges::all_of(cells, &IdleCell::isHeading)) {
            return false;
        }
        const auto bar = text.find('|');
        const bool onScreen = bar != std::string_view::npos && !text.ends_with('|');
        if (!onScreen && !std::ranges::all_of(cells, isReportHeading)) {
            return false;
        }
        if (onScreen) {
            headings_ = {.package = bar > 0};
            warnIfUncounted(text.substr(0, bar));
        }
        for (const IdleCell& cell : cells) {
            const int number = static_cast<int>(cell.figures[0].value);
            if (onScreen || cell.label.back().starts_with("CPU")) {
                addOnce(headings_.cpus, number);
            } else if (cell.label[0] == "Package") {
                headings_ = {.package = true, .packageNumber = number};
                packageUncounted_ = false;
            } else {
                headings_.core = cell.label[0] == "Core";
            }
        }
        return true;
    }

    static bool isReportHeading(const IdleCell& cell) {
        constexpr std::array<std::string_view, 5> names{"Package", "Core", "GPU", "CPU", "CPU(OS)"};
        // A screen's heading has the same shape where its bars were lost.
        return contains(names, cell.label.back()) &&
               (cell.label.size() == 1 || (cell.label.size() <= 3 && cell.label.back() == "CPU(OS)"));
    }

    /// The heading of the first columns, pasted without the CPUs'.
    bool takeColumnNames(std::string_view text, const std::vector<std::string_view>& names) {
        if (names.size() > 2 || !(names[0].ends_with("(HW)") || names[0].ends_with("(OS)"))) {
            return false;
        }
        if (!text.starts_with('|')) {
            headings_ = {.package = true};
            warnIfUncounted(names[0]);
        }
        return true;
    }

    void warnIfUncounted(std::string_view packageHeading) {
        packageUncounted_ = packageHeading.empty() ? packageUncounted_ : contains(packageHeading, "(OS)");
        if (packageUncounted_) {
            listing.warnOnce("powertop's Pkg(OS) is no count by the hardware, so it is left out: the CPU has no such "
                             "counters, or this powertop does not know it");
        }
    }

    /// Within a table, a counter holds whatever follows it, such as a remark or a cell that mail has cut.
    bool takeFigures(const std::vector<IdleCell>& cells, bool inTable, std::size_t quoteDepth) {
        const auto isOurs = [&](const IdleCell& cell) {
            const bool ofCpu = cell.isActiveShare() || cell.isRequestedState();
            return cell.isCounter() || (cell.isGpuSleep() && !table_.packages.empty()) ||
                   (ofCpu && (!headings_.cpus.empty() || !table_.packages.empty()));
        };
        // Other shares are the OS's sums for a core or a package, or the GPU's time awake.
        const auto fits = [&](const IdleCell& cell) {
            return isOurs(cell) || cell.hasOnlyShares() || cell.isRequestedState();
        };
        if (cells.empty() || !(std::ranges::all_of(cells, fits) || (inTable && cells[0].isCounter()))) {
            return false;
        }
        if (std::ranges::none_of(cells, isOurs)) {
            return !table_.packages.empty() || headings_.package;
        }
        if (quoteDepth != quoteDepth_) {
            endTable();
            quoteDepth_ = quoteDepth;
        }
        followHeadings();
        for (const IdleCell& cell : cells) {
            if (cell.isCounter()) {
                takeCounter(cell);
            } else if (cell.isGpuSleep()) {
                float& pct = table_.packages.back().figures.gpuSleepPct;
                pct = static_cast<float>(std::min(knownOr(pct, 0) + cell.figures[0].value, 100.0));
            } else if (isOurs(cell)) {
                takeThreadFigures(cell);
            }
        }
        return true;
    }

    void followHeadings() {
        const Headings headings = std::exchange(headings_, {});
        const bool cpuRepeats = std::ranges::any_of(headings.cpus, [&](int cpu) { return cpus_.contains(cpu); });
        const bool nextSocket = headings.packageNumber
                                    ? !table_.packages.empty() && table_.fromReport &&
                                          *headings.packageNumber > table_.packages.back().figures.package
                                    : !headings.cpus.empty() && !cpus_.empty();
        if (cpuRepeats || (headings.package && !nextSocket)) {
            endTable();
        }
        if (headings.package || table_.packages.empty()) {
            const int number = headings.packageNumber.value_or(static_cast<int>(table_.packages.size()));
            table_.packages.push_back({.figures = {.package = number}});
            table_.fromReport = headings.packageNumber.has_value();
            coreOfThreads_.reset();
        }
        if (headings.core) {
            addCore().awaitsThreads = true;
        }
        if (headings.cpus.empty()) {
            return;
        }
        auto& cores = table_.packages.back().cores;
        IdleTable::Core* core = findBy(cores, &IdleTable::Core::awaitsThreads, true);
        core = core != nullptr ? core : &addCore();
        core->awaitsThreads = false;
        core->threads = mapped(headings.cpus, [](int cpu) { return IdleTable::Thread{.cpu = cpu}; });
        cpus_.insert(headings.cpus.begin(), headings.cpus.end());
        coreOfThreads_ = core - cores.data();
    }

    IdleTable::Core& addCore() {
        if (++coreCount_ > maxCpus) {
            throw Error("powertop's table has more than the limit of {} cores", maxCpus);
        }
        return table_.packages.back().cores.emplace_back();
    }

    /// A counter that comes again without a heading is the next screen's, or the next core's.
    void takeCounter(const IdleCell& cell) {
        const auto pct = static_cast<float>(std::min(cell.figures[0].value, 1e6));
        if (const auto depth = cell.depthAfter("(pc")) {
            const auto share = [&] {
                return shareAtDepth(table_.packages.back().figures.reachedPct, reachedPackageStates, *depth);
            };
            if (share() != nullptr && known(*share())) {
                endTable();
                followHeadings();
            }
            if (float* const slot = packageUncounted_ ? nullptr : share()) {
                *slot = pct;
            }
            return;
        }
        auto& cores = table_.packages.back().cores;
        const auto share = [&] {
            return shareAtDepth(cores.back().reachedPct, reachedCoreStates, cell.depthAfter("(cc").value_or(0));
        };
        if (cores.empty() || (share() != nullptr && known(*share()))) {
            addCore();
            coreOfThreads_.reset();
        }
        if (float* const slot = share()) {
            *slot = pct;
        }
    }

    void takeThreadFigures(const IdleCell& cell) {
        if (!coreOfThreads_) {
            listing.warnOnce("some of powertop's rows have no heading that names their CPUs; they are left out");
            return;
        }
        auto& threads = table_.packages.back().cores.at(*coreOfThreads_).threads;
        const bool isActive = cell.isActiveShare();
        const std::string state = cell.label[0] == "C0" ? "POLL" : printable(cell.label[0].substr(0, longestStateName));
        const bool repeats = isActive ? known(threads[0].activePct)
                                      : findBy(threads[0].states, &IdleTable::State::name, state) != nullptr;
        const std::size_t count = isActive ? cell.figures.size() : cell.figures.size() / 2;
        if (repeats || count > threads.size() || threads[0].states.size() == maxIdleStates) {
            coreOfThreads_.reset();
            return;
        }
        for (std::size_t i = 0; i < count; ++i) {
            if (isActive) {
                threads[i].activePct = cell.figures[i].value;
            } else {
                threads[i].states.push_back({state, cell.figures[2 * i].value, cell.figures[2 * i + 1].value});
            }
        }
    }

    void endTable() {
        Strings warnings;
        if (IdleFigures figures = figuresOf(std::exchange(table_, {}), warnings); !figures.empty()) {
            listing.addSleepEvidence(std::move(figures), quoteDepth_);
        }
        for (const std::string& warning : warnings) {
            listing.warnOnce(warning);
        }
        cpus_.clear();
        coreCount_ = 0;
        coreOfThreads_.reset();
    }

    static constexpr std::size_t longestStateName = 16;

    Headings headings_;
    bool packageUncounted_ = false;
    IdleTable table_;
    CpuSet cpus_;
    int coreCount_ = 0;
    std::optional<std::size_t> coreOfThreads_; ///< In the last package: the one whose CPUs the rows are of.
    std::size_t lastLine_ = 0;
    std::size_t quoteDepth_ = 0;
};

} // namespace

std::unique_ptr<ListingReader> makePowertopIdleReader(Listing& listing) {
    return std::make_unique<PowertopIdleReader>(listing);
}

} // namespace turboscope
