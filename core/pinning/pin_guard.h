#pragma once

#include "base/descriptor.h"
#include "os/os.h"

#include <sys/types.h>

// The guard of a pin is this same program, started again under another name, since a fork of a program with threads
// may not allocate. It sleeps until the Turboscope that started it is gone, and then undoes what the journal holds.
namespace turboscope {

class PinJournal;
struct PinRecord;

/// Never returns in a guard. A program that pins real processes calls it first in main(), or else its pins are refused.
void serveIfPinGuard(int argc, char** argv);

/// Undoes this user's pins whose Turboscope and guard were both killed. Returns what it did: nothing if there are none.
Strings restoreLeftPins(Os& os);

class PinGuard {
public:
    /// Returns once the guard is out of reach of our terminal and process group. Throws an Error if it cannot start.
    explicit PinGuard(const PinJournal& journal);
    PinGuard(const PinGuard&) = delete;
    PinGuard& operator=(const PinGuard&) = delete;
    /// Ends the guard, which then undoes nothing.
    ~PinGuard() { dismiss(); }

    [[nodiscard]] bool alive() const;
    /// After the undo, leaves the guard to wait for the record's awaited CPUs, even beyond our end.
    void leaveWaiting(const PinRecord& record);

private:
    void dismiss();

    pid_t pid_ = -1;
    Descriptor lifeline_;
};

} // namespace turboscope
