#pragma once

#include "base/table.h"
#include "samples/format/cpu_columns.h"
#include "samples/sample_mean.h"
#include "samples/timeline.h"

namespace turboscope {

enum class Statistic { Now, Minimum, Mean, Maximum };
inline constexpr EnumNames<Statistic, 4> statisticNames{{"now", "minimum", "mean", "maximum"}};
inline constexpr std::array allStatistics{Statistic::Now, Statistic::Minimum, Statistic::Mean, Statistic::Maximum};

/// The latest, lowest, mean and highest value of every column, for each CPU, each package and the whole machine.
class FigureStatistics {
public:
    /// The row for the whole machine, in place of a CPU's number.
    static constexpr int allCpus = -1;

    /// One figure of one CPU or package, with all four statistics.
    struct Line {
        std::string title;
        int decimals;
        std::array<double, allStatistics.size()> values;
    };

    /// Takes the samples of the span that are later than those already taken. The history merges old samples, which
    /// loses their extremes, so this is to be called as they come.
    void update(const Timeline& timeline, TimeSpan span = {});
    /// Keeps only the latest values.
    void reset();
    /// Starts over for another span. The rows and columns stay, so that a table of them keeps still.
    void forget();

    /// The time that the minimum, mean and maximum cover.
    [[nodiscard]] double coveredS() const { return coveredS_; }
    /// Those that have had a value, as indices for column() and value(). The most asked for come first.
    [[nodiscard]] std::vector<std::size_t> shownColumns() const;
    /// The package's figures in a few words: "25 W, 55 °C". Empty if there are none.
    [[nodiscard]] std::string packageSummary(Statistic statistic) const;
    /// "All", or the CPU with its core: "P 1, CPU 2".
    [[nodiscard]] std::string rowTitle(int cpu) const;
    [[nodiscard]] const CpuColumn& column(std::size_t index) const { return columns_.at(index); }
    /// The largest value that any row has had in the column.
    [[nodiscard]] double largest(std::size_t column) const { return largest_.at(column); }
    [[nodiscard]] double value(int cpu, std::size_t column, Statistic statistic) const;
    /// Whether the value is a clock of a CPU that was too idle for it to be reliable.
    [[nodiscard]] bool unreliable(int cpu, std::size_t column, Statistic statistic) const;

    /// allCpus, then the CPUs: by number, or by their value in a column with the unknown ones last.
    [[nodiscard]] std::vector<int> rows() const;
    [[nodiscard]] std::vector<int> sortedRows(std::size_t column, Statistic statistic, bool descending) const;
    /// Every figure of one row, then those of the packages.
    [[nodiscard]] std::vector<Line> linesOf(int cpu) const;

    [[nodiscard]] Table table(const std::vector<int>& cpus, Statistic statistic) const;
    [[nodiscard]] Table detailTable(int cpu) const;
    /// A line for each statistic of each of these rows and of each package. An unknown value is an empty cell.
    /// The columns are those of `watch`, under turbostat's names.
    [[nodiscard]] std::string csv(const std::vector<int>& cpus) const;

private:
    struct Cell {
        static constexpr float infinity = std::numeric_limits<float>::infinity();
        float now = missing;
        float minimum = infinity; ///< This and the next are infinite until there is a value.
        float maximum = -infinity;
        FigureMean mean;

        void add(Merge rule, double value, const CpuSample& cpu, double seconds);
        [[nodiscard]] double of(Statistic statistic, Merge rule) const;
    };
    /// Rising by the number of the CPU or package. A map's scattered nodes would cost more than all the arithmetic.
    using Rows = std::vector<std::pair<int, std::vector<Cell>>>;

    /// Null if there is no such row.
    [[nodiscard]] const std::vector<Cell>* findCpu(int cpu) const;
    /// Finds or adds a row, from `next` on, and moves `next` past it. The rows passed over have no value now.
    static std::vector<Cell>& advanceTo(Rows& rows, std::size_t& next, int id);
    static void passOver(Rows& rows, std::size_t& next, int untilId);

    [[nodiscard]] double valueIn(const Sample& sample, const CpuSample& cpu, int row, std::size_t column) const;
    void adopt(const MachinePtr& machine);
    void add(const Sample& sample, double seconds);

    MachinePtr machine_;
    std::map<int, std::string> coreNames_; ///< By CPU.
    std::vector<CpuColumn> columns_;       ///< Those of `watch`, then the peak and the package's temperature.
    std::size_t busyColumn_ = 0;
    std::vector<double> largest_;
    Rows cpus_;
    Rows packages_;
    double lastTimeS_ = missing;
    double coveredS_ = 0;
};

} // namespace turboscope
