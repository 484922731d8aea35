#pragma once

namespace turboscope {

/// Notices Esc on standard input, while that is a terminal and we are in its foreground. It has no thread, so it wakes
/// no CPU. The terminal is put back when this goes, and when a signal suspends or ends the program. One at a time.
class EscapeKey {
public:
    EscapeKey();
    EscapeKey(const EscapeKey&) = delete;
    EscapeKey& operator=(const EscapeKey&) = delete;
    ~EscapeKey();

    [[nodiscard]] static bool canBeRead();
    /// Whether it has been pressed so far. It never waits.
    bool pressed();

private:
    bool pressed_ = false;
};

} // namespace turboscope
