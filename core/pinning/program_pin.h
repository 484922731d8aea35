#pragma once

#include "pinning/pin_checks.h"

namespace turboscope {

/// Keeps all threads of a running program on some CPUs, without privilege. On a real machine a guard process undoes
/// that if we are killed; see pin_guard.h. Its messages have the form of an Error's, and never name a program.
/// For one thread at a time.
class ProgramPin {
public:
    /// A start of 0 means whichever process has the id now. Throws an Error with the reason, and then nothing is
    /// changed. A program takes one pin at a time, so undo the old one first. `os` must outlive the pin.
    ProgramPin(Os& os, const Machine& machine, ProgramId program, const CpuSet& cpus);
    ~ProgramPin();

    /// Call it once a second. It notes the processes that inherit the pin, and returns what is new to tell.
    Strings check();
    /// Whether the pin is over. check() undoes it once the program has ended, one of the CPUs has gone offline, the
    /// cpuset has changed them, or no thread has the mask any more, and says which.
    [[nodiscard]] bool ended() const;
    /// Returns what was not put back, and why; usually nothing. A second call does nothing.
    Strings undo();
    /// Whether the undo failed for a thread that still has the pin's mask.
    [[nodiscard]] bool leftPinned() const;

    [[nodiscard]] ProgramId program() const;
    /// As read back, so fewer than were asked for where a cpuset narrows them.
    [[nodiscard]] const CpuSet& cpus() const;
    /// What the user should be told at the start.
    [[nodiscard]] const Strings& warnings() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace turboscope
