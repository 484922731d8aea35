#pragma once

#include "helper/journal.h"

namespace turboscope {

struct HelperChannel {
    int input;
    int output;
    int stop = -1; ///< Becomes readable when a signal asks us to end.
};

/// The helper's whole job: answer requests until the input ends, and put everything back. Throws an Error if that
/// fails. Without a journal it only reads and traces.
void serveHelper(Kernel& kernel, Journal* journal, HelperChannel channel);

} // namespace turboscope
