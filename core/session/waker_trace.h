#pragma once

#include "sampling/wakers/waker_follower.h"
#include "session/session.h"

namespace turboscope {

/// Throws an Error that says why if the helper cannot trace.
std::unique_ptr<WakerSource> openWakerTrace(Os& os, MachinePtr machine, std::shared_ptr<HelperClient> helper);

/// Traces where that needs no password, and else estimates. The session must outlive it.
WakerOpener bestWakers(const Session& session);
/// For when the user has not asked for wakers. A trace interrupts every CPU, so with isolated ones this estimates.
WakerOpener unobtrusiveWakers(const Session& session);

} // namespace turboscope
