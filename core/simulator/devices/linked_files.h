#pragma once

#include "os/table_os.h"

namespace turboscope {

/// A tree of files with symbolic links, as sysfs is.
class LinkedFiles {
public:
    struct File {
        std::function<std::string()> read;
        TableOs::Setter write;
    };

    void add(const std::string& path, std::string text);
    void add(const std::string& path, std::function<std::string()> read, TableOs::Setter write = {});
    /// `target` is a whole path without links.
    void link(const std::string& path, std::string target) { links_[path] = std::move(target); }

    /// Null if there is none.
    [[nodiscard]] const File* find(std::string_view path) const;
    [[nodiscard]] Strings list(std::string_view folder) const;

private:
    [[nodiscard]] std::string resolve(std::string_view path) const;

    std::map<std::string, File> files_;
    std::map<std::string, std::string> links_;
};

} // namespace turboscope
