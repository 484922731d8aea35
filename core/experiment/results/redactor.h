#pragma once

#include "experiment/results/result.h"

#include <map>

namespace turboscope {

/// Makes results fit for posting, by redacted(). Texts that differ still do afterwards, across all that it is given.
class Redactor {
public:
    /// With `hideCommands`, a numbered word stands for each command.
    explicit Redactor(bool hideCommands = false) : hideCommands_(hideCommands) {}

    /// Copies to show. They are not for running or for saving.
    Result result(Result result);
    Plan plan(Plan plan);
    /// The name of a set of numbers, which other tools take from its command.
    std::string setName(const std::string& name);
    /// What a name that the user gives, such as that of a baseline, has become.
    [[nodiscard]] std::string renamed(const std::string& name) const;

private:
    std::string shown(const std::string& original, std::string text, bool hidden);
    std::string line(const std::string& original);

    bool hideCommands_;
    std::map<std::string, Strings> originals_; ///< By what is left of them.
    std::map<std::string, std::string> names_; ///< What each text is shown as.
    std::map<std::string, std::size_t> hiddenNumbers_;
};

/// The note of a failed run names its command in a form that cannot be redacted.
Disturbances withoutCommands(Disturbances disturbances);

/// A copy without the names of tasks, and without the commands in its marks.
Timeline withoutTasks(Timeline timeline);
Update withoutTasks(const Update& update);

} // namespace turboscope
