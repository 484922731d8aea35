#pragma once

#include "files/line_reader.h"

namespace turboscope {

/// Keeps text that is no evidence, such as a system's log, from the readers of a paste, which are too slow for much of
/// it. They see the start of the text and what follows evidence; of the rest, only lines with a mark of some format.
class Skimmer {
public:
    explicit Skimmer(const LineReader& lines) : lines_(lines) {}

    /// Whether the readers should see the line. Throws where too much text in a row has held no evidence.
    bool admits(std::string_view line, bool mayBeRow);
    /// A reader knew the line, so the next may go on with it.
    void noteKnownLine() { knownLine_ = lines_.lineNumber(); }
    /// The line gave a value or a sample.
    void noteEvidence();

private:
    struct Amount {
        std::size_t lines = 0;
        std::size_t bytes = 0;
    };

    void spend(Amount& left, const Amount& limit, std::string_view line, std::string_view what) const;

    static constexpr Amount readAtStart{2000, std::size_t{256} << 10U};
    static constexpr Amount readAfterEvidence{40, std::size_t{4} << 10U};
    static constexpr Amount mostWithoutEvidence{2000000, std::size_t{64} << 20U};
    static constexpr Amount mostFalseLeads{5000, std::size_t{512} << 10U};

    const LineReader& lines_;
    Amount toRead_ = readAtStart;
    Amount toSkim_ = mostWithoutEvidence;
    Amount falseLeads_ = mostFalseLeads;
    std::size_t knownLine_ = 0;
};

} // namespace turboscope
