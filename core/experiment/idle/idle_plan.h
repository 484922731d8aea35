#pragma once

#include "experiment/idle/idle_search.h"
#include "session/session.h"

// What comes before an idle search's first window. It changes nothing, and asks for no password.
namespace turboscope {

/// A search without windows yet. Throws a UsageError for a request that is out of range, or that names a change which
/// cannot be allowed.
IdleSearch planIdleSearch(Os& os, const SamplerOptions& sampling, const IdleRequest& request);
IdleSearch beginIdleSearch(const Session& session, const IdleRequest& request);

} // namespace turboscope
