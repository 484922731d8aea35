#include "files/output_file.h"
#include "machine/model_key.h"
#include "session/rated_clock.h"
#include "support/files.h"

namespace turboscope {
namespace {

Machine machineWithBrand(const std::string& brand, Origin origin = Origin::Native) {
    return {.origin = origin, .identity = {.vendor = Vendor::Intel, .family = 6, .model = 37, .brand = brand}};
}

const std::string i5Brand = "Intel(R) Core(TM) i5 CPU         650  @ 3.20GHz";

TEST(ModelKey, IsTheOneThatReleasedFilesHold) {
    EXPECT_EQ(modelKey(machineWithBrand(i5Brand)), "Intel Core i5 650");
    EXPECT_EQ(modelKey(machineWithBrand(i5Brand, Origin::Simulator)), "Intel Core i5 650 (simulated)");
    EXPECT_EQ(modelKey(machineWithBrand("AMD Ryzen 7 5800X 8-Core Processor")), "AMD Ryzen 7 5800X 8-Core");
    EXPECT_EQ(modelKey(machineWithBrand("")), "Intel family 6 model 37");
    EXPECT_EQ(modelKey({}), "Unnamed CPU");
}

TEST(ModelKey, ACaptureIsTheSameMachineAndASimulationIsNot) {
    const Machine real = machineWithBrand(i5Brand);
    EXPECT_TRUE(sameMachine(real, machineWithBrand("Intel(R) Core(TM) i5 CPU 650 @ 3.20GHz", Origin::Capture)));
    EXPECT_FALSE(sameMachine(real, machineWithBrand(i5Brand, Origin::Simulator)));
    EXPECT_FALSE(sameMachine(real, machineWithBrand("Intel(R) Core(TM) i5 CPU 660")));
}

TEST(RatedClock, IsFoundInAReleasedFileAndCanBeForgotten) {
    const ScratchFolder folder;
    setenv("XDG_DATA_HOME", folder.path().c_str(), 1);
    std::filesystem::create_directory(dataFolder());
    folder.write("turboscope/rated-clocks.json",
                 R"j({"version":1,"mhz":{"Intel Core i5 650":3460.0,"Intel Core i5 650 (simulated)":3600.0}})j");
    const Machine real = machineWithBrand(i5Brand);
    EXPECT_EQ(rememberedRatedClock(real), 3460);
    rememberRatedClock(real, missing);
    EXPECT_FALSE(known(rememberedRatedClock(real)));
    EXPECT_EQ(rememberedRatedClock(machineWithBrand(i5Brand, Origin::Simulator)), 3600);
}

} // namespace
} // namespace turboscope
