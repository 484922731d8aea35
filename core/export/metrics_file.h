#pragma once

#include "base/descriptor.h"
#include "files/output_file.h"

#include <string>

namespace turboscope {

/// A file for node_exporter's textfile collector, which runs as another user and may read at any moment.
class MetricsFile {
public:
    /// Throws at once what writing would throw later, and if another MetricsFile keeps that file up. `ifForeign`
    /// is for a file that holds anything but Turboscope's metrics.
    explicit MetricsFile(std::string path, IfExists ifForeign = IfExists::Refuse);

    /// Writes PATH.tmp with mode 0644, and renames it. If that fails, it throws, and the file stays as it was.
    void replace(std::string_view text);

private:
    [[nodiscard]] Descriptor openDraft() const;
    [[noreturn]] void fail(int code) const;

    std::string path_;
    std::string draftPath_;
    Descriptor published_; ///< Open for the sake of its lock.
};

} // namespace turboscope
