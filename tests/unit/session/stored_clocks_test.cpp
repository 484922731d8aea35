#include "files/output_file.h"
#include "machine/model_key.h"
#include "session/stored_clocks.h"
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

TEST(StoredTurboLimits, AreFoundInTheFilesOfEachRelease) {
    const ScratchFolder folder;
    setenv("XDG_DATA_HOME", folder.path().c_str(), 1);
    Machine ryzen = machineWithBrand("AMD Ryzen 7 5800X 8-Core Processor");
    ryzen.cpus.resize(16);
    const std::string ofModel = "turboscope/measured-ladders/AMD Ryzen 7 5800X 8-Core, 16 CPUs";
    std::filesystem::create_directories(folder.path(ofModel));
    std::filesystem::copy(TURBOSCOPE_SOURCE_DIR "/tests/data/measured-ladder-v1.json",
                          dataFolder() + "/measured-ladder.json");
    const std::vector<TurboStep> limits = rememberedTurboLimits(ryzen);
    ASSERT_EQ(limits.size(), 2);
    EXPECT_EQ(std::pair(limits[1].activeCores, limits[1].mhz), std::pair(8, 4550.0));

    folder.write(
        ofModel + "/my%2Ehost.json",
        R"({"version":1,"machine":"AMD Ryzen 7 5800X 8-Core, 16 CPUs","steps":[{"active_cores":1,"mhz":4825.0}]})");
    EXPECT_EQ(rememberedTurboLimits(ryzen, "my.host").at(0).mhz, 4825);
}

TEST(StoredTurboLimits, AreSavedForEachMachineThatSharesTheFolder) {
    const ScratchFolder folder;
    setenv("XDG_DATA_HOME", folder.path().c_str(), 1);
    const Machine twin = machineWithBrand("One/Model");
    const Machine other = machineWithBrand("Other");
    rememberTurboLimits(twin, {{1, 3000}}, "a");
    rememberTurboLimits(twin, {{1, 3100}}, "b");
    EXPECT_THAT(rememberedTurboLimits(other, "b"), testing::IsEmpty());
    rememberTurboLimits(other, {{1, 3200}}, "b");
    EXPECT_EQ(rememberedTurboLimits(twin, "a").at(0).mhz, 3000);
    EXPECT_EQ(rememberedTurboLimits(twin, "b").at(0).mhz, 3100);
    EXPECT_EQ(rememberedTurboLimits(other, "b").at(0).mhz, 3200);
    EXPECT_EQ(rememberedTurboLimits(other, "renamed").at(0).mhz, 3200);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
        if (entry.is_regular_file()) {
            std::ofstream(entry.path()) << "{damaged";
        }
    }
    EXPECT_THAT(rememberedTurboLimits(twin), testing::IsEmpty());
}

} // namespace
} // namespace turboscope
