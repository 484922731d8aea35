#include "base/cpu_set.h"
#include "support/files.h"

#include <rapidcheck.h>

namespace turboscope {
namespace {

TEST(CpuList, ReadsBackWhatItPrints) {
    EXPECT_EQ(formatCpuList(parseCpuList("8, 0-2 3")), "0-3,8");
    EXPECT_TRUE(rc::check([] {
        const auto cpus = *rc::gen::container<CpuSet>(rc::gen::inRange(0, maxCpus));
        RC_ASSERT(tryParseCpuList(formatCpuList(cpus)).value() == cpus);
    }));
}

TEST(CpuList, RefusesWhatIsNoList) {
    for (const char* text : {"", "3-1", "-1", "1-", "a", "0-99999999999", "1.5"}) {
        EXPECT_THROW(parseCpuList(text), UsageError) << text;
    }
}

TEST(CpuList, IntersectionAndDifferenceDivideASet) {
    EXPECT_EQ(intersection({0, 1, 4}, {1, 2, 4}), (CpuSet{1, 4}));
    EXPECT_EQ(without({0, 1, 4}, {1, 2, 4}), CpuSet{0});
}

TEST(CpuScope, NoCpuAndAllCpusDiffer) {
    const CpuScope none{CpuSet()};
    EXPECT_NE(none, CpuScope::all());
    EXPECT_EQ(none.among({0, 1}), CpuSet());
    EXPECT_EQ(CpuScope::all().among({0, 1}), (CpuSet{0, 1}));
    EXPECT_FALSE(none.overlaps(CpuScope::all()) || CpuScope::all().overlaps(none) || none.includes(CpuSet{0}));
    EXPECT_TRUE(CpuScope::all().includes(CpuSet{0}) && !CpuScope(CpuSet{0}).includes(CpuScope::all()));
}

} // namespace
} // namespace turboscope
