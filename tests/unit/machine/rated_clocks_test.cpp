#include "machine/rated_clocks.h"

#include "import/open_file.h"
#include "machine/measured_ladder.h"
#include "machine/summary.h"
#include "machine/top_clocks.h"
#include "samples/recording/machine_json.h"
#include "samples/timeline.h"
#include "support/files.h"
#include "support/made_up_chips.h"

namespace turboscope {
namespace {

Machine ryzenListing(const std::string& model, const char* flags = "cpb") {
    return chips::Detected(chips::ryzen(model, 4500, 5883, flags)).machine;
}

Machine machineInPaste(const std::string& text) {
    Timeline timeline;
    LineReader lines = LineReader::fromText("paste", text);
    openFile(lines, {.updates = [&](const Update& update) { timeline.apply(update); }});
    return timeline.machine ? *timeline.machine : Machine();
}

TEST(RatedClocks, EveryRowIsFoundUnderEachFormOfItsName) {
    const std::string table = fileText(TURBOSCOPE_SOURCE_DIR "/resources/amd-rated-clocks.tsv");
    std::set<std::string> models;
    for (std::string_view row : words(table, "\n")) {
        if (row.starts_with('#') || row.starts_with("model\t")) {
            continue;
        }
        const std::string model(takeUntil(row, '\t'));
        const double mhz = parseNumber(takeUntil(row, '\t'));
        EXPECT_TRUE(models.insert(model).second) << model << " is listed twice";
        EXPECT_TRUE(mhz >= 2000 && mhz <= 6500) << model;
        EXPECT_THAT(std::string(row), testing::AnyOf("amd", "opendb", "both")) << model;
        for (const char* ending : {"", " 16-Core Processor  ", " with Radeon Graphics", " w/ Radeon  780M Graphics"}) {
            EXPECT_EQ(ratedBoostMhz("AMD " + model + ending), mhz) << model << ending;
        }
    }
    EXPECT_GT(models.size(), 380U);
}

TEST(RatedClocks, TheWholeModelWordAndProDecide) {
    for (const auto& [brand, mhz] : {std::pair("AMD Ryzen 7 5800X 8-Core Processor", 4700),
                                     {"AMD Ryzen 7 5800X3D 8-Core Processor", 4500},
                                     {"AMD Ryzen 7 5800 8-Core Processor", 4600},
                                     {"AMD Ryzen 9 9950X3D2 16-Core Processor", 5600},
                                     {"AMD Ryzen 7 2700X Eight-Core Processor         ", 4300},
                                     {"AMD Ryzen 7 PRO 2700X Eight-Core Processor", 4100},
                                     {"AMD Ryzen 7 PRO 5850U with Radeon Graphics", 4400},
                                     {"AMD Ryzen 5 PRO 2500U w/ Radeon Vega Mobile Gfx", 3600},
                                     {"AMD Ryzen Threadripper PRO 3995WX 64-Cores", 4200},
                                     {"AMD Ryzen Threadripper PRO 9985WX 64-Cores", 5400},
                                     {"AMD EPYC 7F52 16-Core Processor", 3900},
                                     {"  AMD  RYZEN(TM) 9\t7950X", 5700},
                                     {"AMD Ryzen™ 5\u00A07600", 5100}}) {
        EXPECT_EQ(ratedBoostMhz(brand), mhz) << brand;
    }
    for (const char* brand : {"", "AMD EPYC", "AMD EPYC Processor (with IBPB)", "AMD EPYC-Milan Processor",
                              "AMD Ryzen 9", "AMD EPYC 7B13 64-Core Processor", "AMD Ryzen 9 795", "AMD Ryzen 9 7950",
                              "AMD Ryzen 9 7950X3", "AMD Ryzen 9 PRO 7950X", "AMD Ryzen 7 5850U", "AMD Ryzen 5 7950X",
                              "AMD Ryzen 9 7945HX3D with Radeon Graphics", "AMD Ryzen AI 9 HX 370 w/ Radeon 890M",
                              "AMD Eng Sample: 100-000000514-20_Y", "Intel(R) Core(TM) i7-7700"}) {
        EXPECT_FALSE(known(ratedBoostMhz(brand))) << brand;
    }
}

TEST(RatedClocks, RealRyzensHaveTheClockOnTheirBox) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [name, mhz] : {std::pair("zen2-3950x", 4700), {"zen4-7950x", 5700}, {"zen5-9950x", 5700}}) {
        const Machine machine = detectMachine(*openCaptures({fmt::format("{}x86/{}.msr", machinesFolder, name)}));
        EXPECT_EQ(highestClockMhz(machine, machine.kinds.front()), mhz) << name;
        EXPECT_FALSE(machine.kinds.front().topIsEstimate()) << name;
    }
}

TEST(RatedClocks, TheRatingIsMaxTurboAndTheOsKeepsItsScale) {
    const Machine machine = ryzenListing("Ryzen 9 7950X 16-Core Processor");
    EXPECT_EQ(machine.kinds.front().turboMhz, 5700);
    EXPECT_EQ(machine.kinds.front().maxMhz, 5883);
    EXPECT_EQ(machine.cpus.front().maxMhz, 5883);
    EXPECT_EQ(clockSummary(machine), "base 4.50 GHz, turbo 5.70 GHz");
    EXPECT_THAT(machineFacts(machine),
                testing::Contains(
                    testing::Pair("Max clock", "5700 MHz, from AMD's rating for this model; the OS lists 5883 MHz")));
    EXPECT_FALSE(exceedsListedTop(machine, machine.kinds.front(), 6200));
}

TEST(RatedClocks, NoneIsGivenWhereItWouldMislead) {
    for (const Machine& machine : {ryzenListing("EPYC"), ryzenListing("Ryzen 9 7950X", "cpb hypervisor"),
                                   ryzenListing("Ryzen 5 3600"),     // Its base clock is set above its rating.
                                   ryzenListing("Ryzen 5 8500G")}) { // Its compact cores are not told from the others.
        EXPECT_TRUE(machine.kinds.front().topIsEstimate()) << machine.identity.brand;
        EXPECT_EQ(machine.kinds.front().turboMhz, 5883) << machine.identity.brand;
    }
}

TEST(RatedClocks, CompactCoresKeepTheirOwnTop) {
    Machine machine{.identity = {.vendor = Vendor::Amd, .brand = "AMD Ryzen 5 8500G w/ Radeon 740M Graphics"},
                    .kinds = {{"big", 3550, 5080, 5080}, {"little", 3550, 3710, 3710}}};
    settleRatedClock(machine);
    EXPECT_THAT(mapped(machine.kinds, &CoreKind::turboMhz), testing::ElementsAre(5000, 3710));
    EXPECT_FALSE(machine.kinds.back().topIsRated);
}

TEST(RatedClocks, ARecordingMadeWithoutTheTableGainsTheRating) {
    Json json = machineToJson(ryzenListing("EPYC"), {});
    json["model"] = "AMD Ryzen 9 7950X 16-Core Processor";
    const Machine reread = machineFromJson(machineToJson(machineFromJson(json), {}));
    EXPECT_EQ(reread.kinds.front().turboMhz, 5700);
    EXPECT_EQ(reread.kinds.front().maxMhz, 5883);
}

TEST(RatedClocks, PastesAreRatedUnlessTheyShowAGuest) {
    const std::string lscpu = fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/lscpu.txt");
    EXPECT_EQ(machineInPaste(lscpu).kinds.front().turboMhz, 4600);
    EXPECT_FALSE(machineInPaste(lscpu + "Hypervisor vendor:               KVM\n").kinds.front().topIsRated);
    const std::string sysctl = fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/made-up/amd-cppc.sysctl");
    EXPECT_EQ(machineInPaste(sysctl).kinds.front().turboMhz, 4300);
}

TEST(RatedClocks, MeasuredLimitsMustComeNearTheRating) {
    const CoreKind kind = ryzenListing("Ryzen 9 7950X").kinds.front();
    EXPECT_EQ(faultOfMeasuredLadder(kind, {{1, 5650}, {16, 5100}}), "");
    EXPECT_EQ(faultOfMeasuredLadder(kind, {{1, 5000}, {16, 4900}}), "one core reached only 5.00 GHz of 5.70 GHz");
}

} // namespace
} // namespace turboscope
