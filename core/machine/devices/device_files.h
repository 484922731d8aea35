#pragma once

#include "os/os.h"

#include <map>

namespace turboscope {

/// Reads the devices' files, from the kernel or from a capture's note, and can say what a capture needs of them.
class DeviceFiles {
public:
    explicit DeviceFiles(Os& os);

    /// Empty where the file cannot be read.
    std::string text(const std::string& path);
    /// What follows `key` on the line that starts with it. The other lines stay out of a capture.
    std::string field(const std::string& path, std::string_view key);
    /// The names in a folder that start with `prefix`.
    Strings entries(const std::string& folder, std::string_view prefix = {});
    /// The file `name` of each subfolder. Their own names stay out of a capture, as they may hold a MAC address.
    Strings textsBelow(const std::string& folder, std::string_view name);
    /// For reads that leave no trace in a capture.
    Os& unnoted() { return captured_ ? *captured_ : os_; }

    /// A line for each that was read: the path, a blank and the text. A folder's path ends in a slash.
    [[nodiscard]] std::string listing() const;

private:
    Os& os_;
    std::unique_ptr<Os> captured_;
    std::map<std::string, Strings> noted_;
};

} // namespace turboscope
