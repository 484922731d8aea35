#pragma once

#include "import/benchmarks/number_files.h"
#include "os/table_os.h"
#include "samples/recording/recording.h"

// The one way in for a user's file: a recording or a result, a capture, a paste, or a benchmark's numbers.
namespace turboscope {

/// Whether a file is read as a benchmark's numbers. The order matters for a paste that has both numbers and a machine.
enum class TryNumbers { Never, First, Last };

struct OpenOptions {
    /// Gets samples as they are read. Where settings are listed, the machine and its settings come again at the end.
    UpdateSink updates;
    /// Gets the records that only higher layers know, such as a result's. An Error that it throws is given the line.
    RecordSink records;
    TryNumbers tryNumbers = TryNumbers::Never;
    NumberFileOptions numbers;
};

struct OpenedFile {
    /// Not empty if the file was read as numbers, and then no other member is set.
    std::vector<NumberSet> numbers;
    bool hasSamples = false;
    /// The files, sysctls and registers that a capture or a paste lists.
    std::shared_ptr<TableOs> os = std::make_shared<TableOs>();
    /// For a paste with several runs of turbostat or cpupower monitor, as PasteScanner::runEnds() gives them.
    std::vector<std::optional<std::size_t>> runEnds;
    Strings read; ///< For each paste, the formats that it held and how much was skipped.
    Strings warnings;

    /// All that the user should be told.
    [[nodiscard]] Strings notes() const;
};

/// Tells the file's kind from its content. Throws an Error that names file and line if it is damaged, or of no known
/// kind. With TryNumbers::First, `lines` can be rewound afterwards unless the file is very long.
OpenedFile openFile(LineReader& lines, const OpenOptions& options);

/// Adds the files up to one machine, of which only one may hold samples. "-" is standard input.
OpenedFile openMachineFiles(const Strings& paths, const UpdateSink& updates, const RecordSink& records = {});

} // namespace turboscope
