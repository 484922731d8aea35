#pragma once

namespace turboscope {

/// From now on SIGINT, SIGTERM and SIGHUP are noted instead of ending the program, and a closed pipe or a file size
/// limit shows as a failed write.
void catchStopSignals();
/// The last stop signal that arrived, or 0.
int stopSignal();
/// A descriptor that becomes readable with the first stop signal.
int stopDescriptor();
/// How often the program has been continued after a stop, as by Ctrl-Z and fg.
int timesContinued();
/// Sleeps; false if a stop signal has arrived.
bool sleepUnlessStopped(double seconds);

} // namespace turboscope
