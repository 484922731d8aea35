#pragma once

// How busy a CPU has to be for each word that is used of it.
namespace turboscope {

/// Below this, its clock rests on too little busy time to be trusted.
inline constexpr double thinEvidenceBelowPct = 5;
/// It is awake often enough to cost its neighbours a turbo step.
inline constexpr double workingFromPct = 20;
/// Its clock is judged against max turbo.
inline constexpr double busyFromPct = 60;
/// It hardly idles at all.
inline constexpr double fullyBusyFromPct = 90;

} // namespace turboscope
