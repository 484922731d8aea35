#include "machine/detect/detect.h"
#include "machine/package_limit.h"
#include "machine/summary.h"
#include "simulator/simulator.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

CpuIdentity intelOfModel(int model) {
    return {.vendor = Vendor::Intel, .family = 6, .model = model};
}

/// The limits of the values from 0 to 9, with "-" for no limit and "?" for a value that says nothing.
std::string limitsOfModel(int model) {
    Strings limits;
    for (std::uint64_t code = 0; code < 10; ++code) {
        const auto limit = decodePackageLimit(intelOfModel(model), 0x1E000400 | code);
        const std::string depth = limit ? std::to_string(limit->deepest) : "?";
        limits.push_back(limit && limit->deepest == PackageLimit::none ? "-" : depth);
    }
    return join(limits, " ");
}

TEST(PackageLimit, IsCodedByModel) {
    EXPECT_EQ(limitsOfModel(0x1A), "0 1 3 6 7 ? ? - 0 1");
    EXPECT_EQ(limitsOfModel(0x3A), "0 2 6 6 7 7 ? - 0 2");
    for (const int client : {0x3C, 0x8E, 0x9A, 0xBD, 0xBE}) {
        EXPECT_EQ(limitsOfModel(client), "0 2 3 6 7 7 8 9 10 ?") << client;
    }
    EXPECT_EQ(limitsOfModel(0x4F), "0 2 3 6 ? ? ? - 0 2");
    EXPECT_EQ(limitsOfModel(0x8F), "0 2 6 6 ? ? ? - 0 2");
    EXPECT_EQ(limitsOfModel(0x7A), "- 1 3 6 7 7 8 9 10 ?");
    for (const int unknown : {0x17, 0x37, 0x01}) {
        EXPECT_EQ(limitsOfModel(unknown), "? ? ? ? ? ? ? ? ? ?") << unknown;
    }
    EXPECT_FALSE(decodePackageLimit({.vendor = Vendor::Amd, .family = 0x19, .model = 0x61}, 1));
}

TEST(PackageLimit, KnowsTheDeepestStateThatAModelHas) {
    for (const auto& [model, deepest] : {std::pair(0x1A, 6),
                                         {0x2C, 6},
                                         {0x2A, 7},
                                         {0x3C, 7},
                                         {0x45, 10},
                                         {0x3F, 6},
                                         {0x55, 6},
                                         {0xB7, 10},
                                         {0x5F, 6},
                                         {0x9C, 10},
                                         {0x86, 0},
                                         {0x17, 0},
                                         {1, 0}}) {
        EXPECT_EQ(deepestPackageState(intelOfModel(model)), deepest) << model;
    }
}

TEST(PackageLimit, TellsZeroFromARegisterThatWasNotRead) {
    Simulator os("hybrid", Simulator::Clock::Fake);
    const auto limitWith = [&](std::uint64_t value) {
        return detectMachine(os, ModelRegisters{{{0, msr::packageStateLimit}, value}}).packageLimit;
    };
    EXPECT_THAT(limitWith(0), testing::Optional(testing::FieldsAre(0, false)));
    EXPECT_THAT(limitWith(0x8001), testing::Optional(testing::FieldsAre(2, true)));
    EXPECT_FALSE(detectMachine(os, ModelRegisters{{{0, msr::platformInfo}, 0}}).packageLimit);
}

TEST(PackageLimit, IsAmongTheMachinesFactsWhereItBarsAState) {
    const auto namesWith = [](int deepest) {
        return keysOf(machineFacts({.identity = intelOfModel(0x97), .packageLimit = {{deepest}}}));
    };
    EXPECT_TRUE(contains(namesWith(8), "Package may reach"));
    EXPECT_FALSE(contains(namesWith(10), "Package may reach"));
}

} // namespace
} // namespace turboscope
