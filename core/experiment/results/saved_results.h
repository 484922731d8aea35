#pragma once

#include "experiment/results/redactor.h"
#include "experiment/results/result.h"

#include <mutex>

// Results are saved in the user's data folder, in files named after the time and the experiment.
namespace turboscope {

std::string newResultPath(const Plan& plan);
/// Puts a result that was saved elsewhere on the list of saved ones, if the data folder can be written.
void listAmongSaved(const std::string& path, const Plan& plan);

/// One line of the list of results.
struct SavedResult {
    std::string path;
    std::string title;       ///< Its label, or else its experiment's name.
    std::string date;        ///< "2026-01-31 12:00".
    std::string environment; ///< What sets it apart from the other results, or why it cannot be read.
    std::string label;
    std::string note;
    bool unfinished = false;
    bool isCheckup = false;
    std::string modelKey; ///< Of a check-up's machine.

    bool operator==(const SavedResult&) const = default;
};

/// Lists the saved results again and again, and reads only the files that are new or have changed. For any thread.
class SavedResultLister {
public:
    /// Newest first.
    std::vector<SavedResult> list();

private:
    struct Entry {
        std::pair<double, std::int64_t> writtenAndSize;
        double startedS = 0;
        SavedResult saved;
        std::optional<Environment> environment; ///< Nothing if it cannot be read.
        Strings progressAndKernel;
    };

    Entry read(const std::string& path, std::pair<double, std::int64_t> writtenAndSize);

    std::mutex mutex_;
    Redactor redactor_;
    std::map<std::string, Entry> entries_;
};

inline std::vector<SavedResult> savedResults() {
    return SavedResultLister().list();
}

/// Throws an Error if it cannot be deleted, or is being written.
void deleteResult(const std::string& path);

/// "01-31 12:00  name" for the file 2026-01-31-120000-name.tscope. A file that the user has renamed keeps its name.
std::string savedResultLabel(const std::string& path);

/// "2026-01-31 12:00" in local time. Empty for an unknown time.
std::string localTimeText(double unixS);

} // namespace turboscope
