#include "experiment/results/saved_results.h"
#include "experiment/run/driver.h"
#include "session/stored_clocks.h"
#include "support/rig.h"

#include <filesystem>

namespace turboscope {
namespace {

class Driver : public testing::Test {
protected:
    Driver() { setenv("XDG_DATA_HOME", scratch.path("data").c_str(), 1); }

    /// Returns the path of the result's file.
    std::string drive(Result& result, const ResultFile& wanted = {}) {
        const auto onNote = [&](const std::string& note) { notes.push_back(note); };
        const ResultFile file = prepareResultFile(result.plan, wanted, onNote);
        runAndSave(session, result, file, {onNote, [] { return false; }, [](const auto&, double) {}});
        return file.path;
    }

    /// As if it were begun on a real machine, since the limits of a simulated one are not remembered.
    Result realTurboExperiment() {
        Result result = beginExperiment(session, presetWith("turbo-ladder", 2));
        Machine real = *result.machine;
        real.origin = Origin::Native;
        result.machine = std::make_shared<const Machine>(real);
        return result;
    }

    ScratchFolder scratch;
    Session session{{.demo = "hybrid", .demoClock = SimulatorClock::Fake}};
    Strings notes;
};

TEST_F(Driver, SavesASearchAsDoneAndListsIt) {
    Result search = beginSearch(session, {.plan = {.factors = {{"max-mhz", {"1500", "2000"}}}}});
    drive(search, {scratch.path("search.tscope")});
    EXPECT_TRUE(resultIn(fileText(scratch.path("search.tscope"))).complete());
    EXPECT_EQ(savedResults().size(), 1);
    EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Driver, TheListReadsOnlyFilesThatHaveChanged) {
    Result result = beginExperiment(session, presetWith("idle-depth", 2));
    const std::string path = drive(result, {scratch.path("a.tscope")});
    SavedResultLister lister;
    const std::vector<SavedResult> first = lister.list();
    const std::string text = fileText(path);
    const auto written = std::filesystem::last_write_time(path);
    scratch.write("a.tscope", std::string(text.size(), 'x'));
    std::filesystem::last_write_time(path, written);
    EXPECT_EQ(lister.list(), first);
    EXPECT_NE(savedResults(), first);
    scratch.write("a.tscope", text);
    relabelResult(path, "mine", "");
    EXPECT_EQ(lister.list().at(0).title, "mine");
}

TEST_F(Driver, ATextPageLeavesPlotsToMinistatsFormat) {
    Result result = beginExperiment(session, presetWith("idle-depth", 3));
    drive(result);
    const AnyComparison comparison = compareAny({comparedFileOf(result)});
    EXPECT_THAT(toText(comparisonDocument(comparison, {.forPage = true}), postingWidth), Not(HasSubstr("Stddev")));
    EXPECT_THAT(formatComparison(comparison, ComparisonFormat::Ministat), HasSubstr("Stddev"));
}

TEST_F(Driver, RemembersTheTurboLimitsOfARealMachineAlone) {
    Result simulated = beginExperiment(session, presetWith("turbo-ladder", 2));
    drive(simulated);
    EXPECT_THAT(rememberedTurboLimits(*simulated.machine), IsEmpty());
    EXPECT_THAT(notes, IsEmpty());
    Result real = realTurboExperiment();
    drive(real);
    EXPECT_EQ(rememberedTurboLimits(*real.machine).size(), 4);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("are remembered")));
}

TEST_F(Driver, SaysWhyTurboLimitsAreNotRemembered) {
    scratch.write("data", "a file where the folder should be");
    Result result = realTurboExperiment();
    drive(result, {scratch.path("a.tscope")});
    session.control()->set(parseChange("turbo=off"));
    result = realTurboExperiment();
    drive(result, {scratch.path("b.tscope")});
    EXPECT_THAT(notes, ElementsAre(HasSubstr("cannot be remembered"), HasSubstr("a setting held")));
}

TEST(BeginExperiment, AReadOnlySessionRefusesAPlanThatChangesSettings) {
    const Session session({.demo = "i5-650", .readOnly = true});
    EXPECT_THAT(errorOf([&] { beginExperiment(session, presetWith("idle-depth", 2)); }), HasSubstr("read-only"));
    EXPECT_THAT(errorOf([&] { beginSearch(session, {}); }), HasSubstr("read-only"));
    EXPECT_NO_THROW(beginExperiment(session, presetWith("scaling", 2)));
}

} // namespace
} // namespace turboscope
