#pragma once

#include "sampling/monitor.h"
#include "session/session.h"

namespace turboscope {

/// A monitor of the session's machine that follows its settings. Where that is a demo with a past, the sink has had the
/// samples of that past when this returns: a second or more apart, and the last of them at the present.
std::unique_ptr<Monitor> openMonitorWithPast(const Session& session, double intervalS, UpdateSink sink);

} // namespace turboscope
