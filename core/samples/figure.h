#pragma once

#include "base/enum_names.h"

// The terms in which samples/figures.h defines each figure.
namespace turboscope {

enum class Unit { Mhz, Percent, PerSecond, Celsius, Watts };
/// As written after a number.
inline constexpr EnumNames<Unit, 5> unitSuffixes{{" MHz", "%", "/s", " °C", " W"}};
/// As written at the end of a figure's name.
inline constexpr EnumNames<Unit, 5> unitEndings{{"_mhz", "_pct", "_per_s", "_c", "_watts"}};

/// How several values become one: those of one CPU over time, or those of a few CPUs as a typical one.
/// A missing value is left out, except where a rule says otherwise.
enum class Merge {
    Mean,
    MeanWhileBusy,     ///< Weighted by busy time, as turbostat weights Bzy_MHz.
    MeanOfIdleEntries, ///< Weighted by the number of idle entries.
    MeanWithIdleTime,  ///< Idle time counts as 0, even on a CPU without a value. See FigureMean.
    Highest,
};

/// How the value for the whole machine follows from those of its CPUs or packages.
enum class Total { Merged, Sum, Highest };

/// A figure's place in a table. Without a title, the table leaves the figure out.
struct FigureColumn {
    std::string_view title; ///< For a package, which is printed as a sentence, a phrase with {} for the value.
    int place = 0;          ///< Columns are sorted by it.
    int decimals = 0;
};
/// The places of the columns that are not plain figures.
inline constexpr int turboStepsPlace = 35;
inline constexpr int idleStatesPlace = 100;

/// The exports that a figure is in, as bits.
inline constexpr unsigned notExported = 0;
inline constexpr unsigned inMetrics = 1;    ///< Prometheus.
inline constexpr unsigned inTrace = 2;      ///< Perfetto.
inline constexpr unsigned inComparison = 4; ///< Of recordings.

struct FigureMetric {
    std::string_view name;
    std::string_view help;
};

/// A figure's row in a comparison of recordings.
struct FigureComparison {
    std::string_view title;
    int place = 1000; ///< Rows are sorted by it.
    int decimals = 1;
    bool charted = false;
};

/// All that the outputs know of one figure of `Owner`, which is a CpuSample or a PackageSample.
template <typename Owner>
struct Figure {
    std::string_view name; ///< In JSON, CSV and recordings.
    float Owner::*value;
    std::string_view title; ///< In tooltips, legends and reports.
    Unit unit;
    int decimals; ///< In JSON, CSV and recordings.
    Merge merge = Merge::Mean;
    Total total = Total::Merged;
    bool perCore = false;     ///< A core's threads all show the core's value, and a sum counts it once.
    bool quietAtZero = false; ///< Sentences and charts leave it out while it is 0.
    /// The entry of Machine::sources whose reason says why the figure is missing.
    std::string_view source;
    /// Its names in turbostat's logs, in lower case and separated by blanks.
    std::string_view turbostat;
    FigureColumn text;
    FigureColumn report;
    unsigned exports = inMetrics | inTrace | inComparison;
    // A name or a title that is left empty here is made from the figure's own.
    FigureMetric metric;
    std::string_view track; ///< In Perfetto.
    FigureComparison compared;

    /// The name without the unit at its end, such as "uncore" for uncore_mhz.
    [[nodiscard]] constexpr std::string_view stem() const {
        const std::string_view ending = unitEndings.of(unit);
        return name.ends_with(ending) ? name.substr(0, name.size() - ending.size()) : "";
    }
};

} // namespace turboscope
