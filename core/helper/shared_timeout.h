#pragma once

#include "os/kernel.h"

namespace turboscope {

/// The kernel applies a clock limit or a new clock a moment after the write returns. All the waits of one change
/// share one timeout, so that the total does not grow with the number of CPUs.
class SharedTimeout {
public:
    explicit SharedTimeout(KernelReader& kernel) : kernel_(kernel) {}

    template <typename Condition>
    bool waitUntil(Condition condition) {
        constexpr double leastS = 0.01;
        leftS_ = std::max(leftS_, leastS);
        for (double stepS = 0.001; !condition(); stepS = std::min(2 * stepS, 0.05)) {
            if (leftS_ <= 0) {
                return false;
            }
            kernel_.sleep(stepS);
            leftS_ -= stepS;
        }
        return true;
    }

private:
    KernelReader& kernel_;
    double leftS_ = 1;
};

} // namespace turboscope
