#pragma once

#include "base/quantities.h"
#include "base/text.h"
#include "files/line_reader.h"

namespace turboscope {

/// What a reader has to tell the user. The list stays short however many lines are faulty.
class Warnings {
public:
    explicit Warnings(const LineReader& lines) : lines_(lines) {}

    void aboutLine(std::string_view text) {
        constexpr std::size_t mostListed = 10;
        if (listed_.size() < mostListed) {
            listed_.emplace_back(lines_.error("{}", text).what());
        } else {
            ++unlisted_;
        }
    }
    /// Said once, however often it is found.
    void aboutFile(std::string_view text) {
        if (std::string warning = fmt::format("{}: {}", lines_.name(), text); !contains(general_, warning)) {
            general_.push_back(std::move(warning));
        }
    }
    [[nodiscard]] Strings list() const {
        Strings all = general_;
        append(all, listed_);
        if (unlisted_ > 0) {
            all.push_back(fmt::format("{}: and {}", lines_.name(), countOf(unlisted_, "more warning")));
        }
        return all;
    }

private:
    const LineReader& lines_;
    Strings general_;
    Strings listed_;
    std::size_t unlisted_ = 0;
};

} // namespace turboscope
