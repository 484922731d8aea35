#pragma once

#include "helper/message.h"
#include "helper/raw_counters.h"

namespace turboscope {

inline constexpr double helperSpacingS = 0.02;
inline constexpr double readerSpacingS = 0.1;

/// Answers requests for counters, in the helper and in the reader.
class CounterService {
public:
    /// Readings are at least `spacingS` apart.
    CounterService(KernelReader& kernel, EnergyDetail energy, double spacingS)
        : kernel_(kernel), counters_(kernel, energy), spacingS_(spacingS) {}

    /// After its first record, the request has SET CPU INDEX for each query. The answer has TIME VALUE... for each, and
    /// then this program's cost.
    Message answer(const Message& request);
    RawCounters& counters() { return counters_; }

private:
    KernelReader& kernel_;
    RawCounters counters_;
    double spacingS_;
    double nextTurnS_ = 0;
};

} // namespace turboscope
