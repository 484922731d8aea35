#include "base/missing.h"
#include "base/units.h"
#include "support/files.h"

namespace turboscope {
namespace {

TEST(Units, EverySpellingOfATimeIsACost) {
    for (const char* unit :
         {"s", "sec", "Seconds", "min", "h", "µs", "μs", "msec", "ns/op", "ms per frame", "cycles/byte"}) {
        EXPECT_TRUE(isTimeCost(unit) && measuresSpeed(unit)) << unit;
    }
    for (const char* unit : {"ops/s", "MB/s", "H/s", "runs per minute", "fps", "MHz"}) {
        EXPECT_TRUE(!isTimeCost(unit) && measuresSpeed(unit)) << unit;
    }
    EXPECT_FALSE(measuresSpeed("points") || measuresSpeed(""));
}

TEST(Units, ConvertOnlyWithinAKind) {
    EXPECT_DOUBLE_EQ(conversionFactor("min", "ms"), 60000);
    EXPECT_DOUBLE_EQ(conversionFactor("GiB/s", "MiB/s"), 1024);
    EXPECT_DOUBLE_EQ(conversionFactor("kreq/min", "req/s"), 1000.0 / 60);
    EXPECT_DOUBLE_EQ(conversionFactor("k", "MB/s"), 0.001);
    EXPECT_DOUBLE_EQ(conversionFactor("M", "keys/s"), 1e6);
    EXPECT_FALSE(known(conversionFactor("MB/s", "Mb/s")));
    EXPECT_FALSE(known(conversionFactor("ms", "MB")));
    EXPECT_FALSE(known(conversionFactor("k", "s")));
}

} // namespace
} // namespace turboscope
