#pragma once

#include "sampling/monitor.h"
#include "state/live_machine.h"

namespace turboscope {

/// Moves a demo on whose clock stands still, and which thus gives the same samples every time.
inline void advanceStillDemo(LiveMachine& live, int seconds) {
    for (int second = 0; second < seconds; ++second) {
        live.feed.onMonitorThread([&](Monitor& monitor) {
            do {
                live.session.os().sleep(monitor.secondsUntilStep());
            } while (!monitor.step());
        });
        live.feed.publish();
    }
}

} // namespace turboscope
