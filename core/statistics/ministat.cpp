#include "statistics/ministat.h"

#include "base/error.h"
#include "base/quantities.h"

#include <array>

namespace turboscope {
namespace {

constexpr std::string_view classicSymbols = "x+*%#@O";

/// ministat's seven symbols, then letters.
char plotSymbol(std::size_t setIndex) {
    constexpr std::string_view letters = "abcdefghijklmnpqrstuvwyzBCDEFGHIJKLNPQRSTUVWYZ";
    return setIndex < classicSymbols.size() ? classicSymbols[setIndex]
                                            : letters[(setIndex - classicSymbols.size()) % letters.size()];
}

class PlotAxis {
public:
    PlotAxis(std::span<const Summary> summaries, int width) : width_(width) {
        for (const Summary& summary : summaries) {
            low_ = std::fmin(low_, std::fmin(summary.min, summary.mean - summary.stddev));
            high_ = std::fmax(high_, std::fmax(summary.max, summary.mean + summary.stddev));
        }
    }

    [[nodiscard]] bool hasSpan() const { return high_ > low_; }

    [[nodiscard]] std::size_t column(double value) const {
        const double step = (high_ - low_) / (width_ - 1);
        return static_cast<std::size_t>(std::clamp(knownOr((value - (low_ - step / 2)) / step, 0), 0.0, width_ - 1));
    }

private:
    double width_;
    double low_ = missing;
    double high_ = missing;
};

/// Where two sets overlap, ministat ORs their symbol numbers. That works for up to seven sets.
char sharedSymbol(char present, std::size_t setIndex, std::size_t setCount) {
    if (present == ' ') {
        return plotSymbol(setIndex);
    }
    return setCount > classicSymbols.size() ? '?'
                                            : plotSymbol(((classicSymbols.find(present) + 1) | (setIndex + 1)) - 1);
}

void drawBar(std::string& row, const Summary& summary, const PlotAxis& axis) {
    const std::size_t left = axis.column(summary.mean - summary.stddev);
    const std::size_t right = axis.column(summary.mean + summary.stddev);
    for (std::size_t column = left; column < right; ++column) {
        row[column] = row[column] == ' ' ? '_' : row[column];
    }
    row[left] = row[right] = '|';
    row[axis.column(summary.median)] = 'M';
    row[axis.column(summary.mean)] = 'A';
}

/// A dot for each value, above a bar for each set's deviation with its median (M) and average (A).
std::string dotPlot(std::span<const NumberSet> sets, std::span<const Summary> summaries,
                    const MinistatOptions& options) {
    const PlotAxis axis(summaries, options.width);
    if (!axis.hasSpan()) {
        return "[no plot, span is zero width]\n";
    }
    const std::string blankRow(static_cast<std::size_t>(options.width), ' ');
    Strings rows;
    Strings bars(options.separateBars ? sets.size() : 1, blankRow);
    for (std::size_t index = 0; index < sets.size(); ++index) {
        std::vector<std::size_t> heights(blankRow.size());
        for (const double value : sets[index].values) {
            const std::size_t column = axis.column(value);
            const std::size_t row = heights[column]++;
            rows.resize(std::max(rows.size(), row + 1), blankRow);
            rows[row][column] = sharedSymbol(rows[row][column], index, sets.size());
        }
        // ministat cuts the plot to the height of the set that it drew last, and the published plots show that.
        rows.resize(std::ranges::max(heights));
        drawBar(bars[options.separateBars ? index : 0], summaries[index], axis);
    }
    std::ranges::reverse(rows);
    append(rows, bars);
    const std::string frame = '+' + std::string(blankRow.size(), '-') + "+\n";
    return frame + '|' + join(rows, "|\n|") + "|\n" + frame;
}

/// t as ministat looks it up: to three decimals, and the normal value past 100 degrees of freedom.
double tabulatedT(std::size_t degreesOfFreedom, double confidencePct) {
    // ministat's 99.5% column really holds 99.8%, and is slightly wrong from 7 to 12 degrees of freedom.
    constexpr std::array misprints{4.782, 4.499, 4.296, 4.143, 4.024, 3.929};
    constexpr std::size_t firstMisprint = 7;
    const bool mislabelled = confidencePct == 99.5;
    if (mislabelled && degreesOfFreedom >= firstMisprint && degreesOfFreedom < firstMisprint + misprints.size()) {
        return misprints.at(degreesOfFreedom - firstMisprint);
    }
    const double degrees = degreesOfFreedom > 100 ? HUGE_VAL : static_cast<double>(degreesOfFreedom);
    return std::round(1000 * criticalT(degrees, mislabelled ? 0.002 : 1 - confidencePct / 100)) / 1000;
}

/// The upper median, and sums taken in one pass so that even the last digit is ministat's.
Summary classicSummary(const NumberSet& set) {
    Summary summary = summarizeSet(set);
    if (summary.count < 3 || summary.count != set.values.size()) {
        throw Error("{} has {}; ministat's format needs at least 3, and all must be numbers", quote(set.name),
                    countOf(set.values.size(), "value"));
    }
    std::vector<double> sorted = set.values;
    std::ranges::sort(sorted);
    summary.median = sorted[sorted.size() / 2];

    double sum = 0;
    double squares = 0;
    for (const double value : set.values) {
        sum += value;
        squares += value * value;
    }
    const auto count = static_cast<double>(summary.count);
    const double stddev = std::sqrt((squares - sum * sum / count) / (count - 1));
    // For nearly equal values one pass gives noise or NaN, which is not worth copying.
    if (std::abs(stddev - summary.stddev) <= 1e-4 * summary.stddev) {
        summary.mean = sum / count;
        summary.stddev = stddev;
    }
    return summary;
}

std::string pooledTest(const Summary& first, const Summary& other, double confidencePct) {
    const auto firstCount = static_cast<double>(first.count);
    const auto otherCount = static_cast<double>(other.count);
    const double pooled =
        std::sqrt(((firstCount - 1) * first.stddev * first.stddev + (otherCount - 1) * other.stddev * other.stddev) /
                  (firstCount + otherCount - 2));
    const double margin = tabulatedT(first.count + other.count - 2, confidencePct) *
                          (pooled * std::sqrt(1 / firstCount + 1 / otherCount));
    const double difference = other.mean - first.mean;
    if (std::abs(difference) > margin && !isWithinRounding(first, other)) {
        return fmt::format(
            "Difference at {:.1f}% confidence\n\t{:g} +/- {:g}\n\t{:g}% +/- {:g}%\n\t(Student's t, pooled s = {:g})\n",
            confidencePct, difference, margin, difference * 100 / first.mean, margin * 100 / first.mean, pooled);
    }
    return fmt::format("No difference proven at {:.1f}% confidence\n", confidencePct);
}

/// Also checks the options.
std::vector<Summary> classicSummaries(std::span<const NumberSet> sets, const MinistatOptions& options) {
    if (!contains(std::array{80.0, 90.0, 95.0, 98.0, 99.0, 99.5}, options.confidencePct)) {
        throw UsageError("ministat's format has no confidence of {}%: choose 80, 90, 95, 98, 99 or 99.5",
                         options.confidencePct);
    }
    constexpr int widestPlot = 1000;
    if (options.width < 2 || options.width > widestPlot) {
        throw UsageError("a plot cannot be {} columns wide: choose from 2 to {}", options.width, widestPlot);
    }
    if (sets.empty()) {
        throw Error("there are no values to compare");
    }
    return mapped(sets, classicSummary);
}

} // namespace

std::string ministatText(std::span<const NumberSet> sets, const MinistatOptions& options) {
    const auto summaries = classicSummaries(sets, options);
    std::string text;
    for (std::size_t index = 0; index < sets.size(); ++index) {
        text += fmt::format("{} {}\n", plotSymbol(index), printable(sets[index].name));
    }
    text += dotPlot(sets, summaries, options);
    text += fmt::format("  {:>3} {:>13} {:>13} {:>13} {:>13} {:>13}\n", "N", "Min", "Max", "Median", "Avg", "Stddev");
    for (std::size_t index = 0; index < summaries.size(); ++index) {
        const Summary& set = summaries[index];
        text += fmt::format("{} {:3} {:13.8g} {:13.8g} {:13.8g} {:13.8g} {:13.8g}\n", plotSymbol(index), set.count,
                            set.min, set.max, set.median, set.mean, set.stddev);
        text += index == 0 ? "" : pooledTest(summaries[0], set, options.confidencePct);
    }
    return text;
}

} // namespace turboscope
