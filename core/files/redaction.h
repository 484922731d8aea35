#pragma once

#include <string>
#include <string_view>

namespace turboscope {

enum class TextKind {
    Prose,    ///< Or a file's name. Only its home folders go.
    Command,  ///< A command to read, or a name that may be one.
    Template, ///< A line for sh that must still run, with the {placeholders} of an experiment.
};

/// The text as it may be posted. A home folder becomes ~, or $HOME where a shell would not expand that.
/// TOKEN=secret becomes TOKEN="$TOKEN" where it sets an environment variable, also in a line within the line, and
/// wherever its name is that of a secret. All else stays as it was typed.
std::string redacted(std::string_view text, TextKind kind);

} // namespace turboscope
