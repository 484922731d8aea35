#pragma once

#include "experiment/compare/compared_file.h"

namespace turboscope {

/// Something in which the sets differ: a factor of the experiment, or the file that they come from.
struct Dimension {
    std::string name; ///< As --rows and --columns take it.
    std::string title;
    Strings values;
    Strings levels;        ///< The values as they are shown.
    bool isFactor = false; ///< Of the experiment.

    [[nodiscard]] bool countsWorkers() const { return name == "threads" || name == "cpus"; }
};

inline const std::string fileDimensionName = "file";

/// A set against its baseline.
struct Contrast {
    std::optional<std::size_t> baseline; ///< Its index. Nothing for a baseline itself, or for a set that has none.
    Difference difference;
};

/// One configuration of a result, or one list of numbers.
struct ComparedSet {
    NumberSet numbers;
    std::vector<Run> runs;           ///< Empty for plain numbers.
    std::vector<std::size_t> levels; ///< Its place in each of the comparison's dimensions.
    Summary summary;
    Contrast change;

    std::string row;       ///< Its name without the last factor or the file.
    std::string givenName; ///< The label or the name of its file, where several results are compared.
    std::string fileLabel;
    /// Sets of one quantity share a scale. It is the unit, and for a workload that measures a cost also its name.
    std::string quantity;
    MachinePtr machine; ///< Null for plain numbers.
    CpuSet cpus;
    std::string group;          ///< The name of the group of cores that `cpus` are, if they are one.
    double workers = missing;   ///< Its threads, or its CPUs, where either is a factor.
    std::size_t pooledSets = 1; ///< Of CPUs, in a class.
    bool isBaseline = false;    ///< Some set is compared with it.
    bool timesCommand = false;
    bool isWorkRate = false; ///< It is a built-in workload's rate, so all runs take the same time.

    /// Else it measures a cost or the clock for a fixed time, and the energy of a run means nothing.
    [[nodiscard]] bool doesKnownWork() const { return timesCommand || isWorkRate; }
    /// The same for all sets that differ only in this dimension.
    [[nodiscard]] std::vector<std::size_t> levelsBesides(std::size_t dimension) const;
    [[nodiscard]] double meanOf(double Run::*figure) const;
    [[nodiscard]] std::vector<double> valuesOf(double Run::*figure) const;
    /// The work that each run did for a joule. Empty unless it is a rate, with energy measured.
    [[nodiscard]] std::vector<double> workPerJoule() const;
    [[nodiscard]] std::size_t disturbedRuns() const;
};

/// A set's baseline is the set that differs from it only in the keys' dimensions, and has the keys' levels there.
struct BaselineKey {
    std::size_t dimension = 0;
    std::optional<std::size_t> level; ///< Nothing for the first level that has a set.

    bool operator==(const BaselineKey&) const = default;
};

/// The keys that make this set the baseline of all others.
std::vector<BaselineKey> baselineKeysOf(const ComparedSet& set);

struct CompareOptions {
    double confidencePct = 95;
    Strings baseline; ///< A file's label, a factor's value or a set's name; several add up.
    Strings rows;
    std::string columns;
    bool eachConfiguration = false; ///< Lists every configuration, in place of a grid or of classes of CPU sets.
    bool hideCommands = false;

    [[nodiscard]] bool choosesLayout() const { return !baseline.empty() || !rows.empty() || !columns.empty(); }
};

/// All that a command line can say about a comparison of files.
struct CompareRequest : CompareOptions {
    Strings labels;
    NumberFileOptions numbers;
};

/// How the runs were made, in whole sentences, and the commands that make them again.
struct Method {
    std::string text;
    std::vector<Strings> repeatCommands; ///< Each as its words, quoted for a shell.
};

/// What every chart, table and export of a result is made from.
struct Comparison {
    std::string title;
    std::string label; ///< Of a single result.
    std::string description;
    std::string soleChange; ///< "Turbo off", where every result holds that one change and no other.
    View view = View::Dots;
    CompareOptions options;
    bool provisional = false;
    std::vector<MachinePtr> machines; ///< Of each result.
    NamedValues settings;             ///< Those that were the same in all runs.
    std::string clocksourceInUse;
    bool unrelated = false; ///< Some file has no configuration in common with the first.
    Strings fileNames;      ///< As they are shown.
    std::vector<EnvironmentDifference> environments;
    Method method;

    std::vector<Dimension> dimensions;
    std::vector<ComparedSet> sets;
    std::vector<std::size_t> rowDimensions;
    std::optional<std::size_t> columnDimension; ///< Nothing where there is only one dimension.
    std::vector<BaselineKey> baselineKeys;
    bool bestFirst = false;
    bool ranked = false; ///< The data chose the baseline, so the intervals hold for all pairs.

    Strings notes; ///< Warnings and disturbances.

    /// Else some file holds plain numbers.
    [[nodiscard]] bool hasOnlyResults() const { return machines.size() == fileNames.size(); }
    [[nodiscard]] bool simulated() const;
    [[nodiscard]] std::optional<std::size_t> find(std::string_view dimension) const;
    /// Whether a set may differ from its baseline in it.
    [[nodiscard]] bool isCompared(std::size_t dimension) const;
    /// The set's levels in these dimensions, as in "100 Hz, C2".
    [[nodiscard]] std::string nameIn(const ComparedSet& set, const std::vector<std::size_t>& some) const;
    /// Those of the rows, and then that of the columns.
    [[nodiscard]] std::vector<std::size_t> shownDimensions() const;
    /// The dimensions that are compared, or those that are not.
    [[nodiscard]] std::vector<std::size_t> dimensionsWhere(bool compared) const;
    /// The set's name among those that share its baseline, with its unit and direction.
    [[nodiscard]] NumberSet displayName(const ComparedSet& set) const;
    /// The same, but "the settings as found" and the change's name in place of "As found" and "As changed".
    [[nodiscard]] NumberSet nameInSentence(const ComparedSet& set) const;
};

/// Takes results and numbers, not recordings, and redacts them for posting. Throws a UsageError for a baseline, row or
/// column that they lack.
Comparison compare(const ComparedFiles& files, const CompareOptions& options = {});
Comparison compareConfigurations(const Result& result, const CompareOptions& options = {});

/// "C2 is 2.7% ± 0.2% faster than C1". Empty for a set without a baseline.
std::string verdictAgainstBaseline(const Comparison& comparison, const ComparedSet& set);

/// What is shown of it: for a sweep of CPU sets, the sets of one class are pooled.
Comparison pooledByClass(const Comparison& comparison);

} // namespace turboscope
