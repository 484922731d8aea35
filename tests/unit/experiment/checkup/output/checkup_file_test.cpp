#include "experiment/results/saved_results.h"
#include "saved_checkups.h"

namespace turboscope {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::size_t lineOfPart(Part part) {
    return 2 + static_cast<std::size_t>(part);
}

/// With the value at a JSON pointer in one record replaced.
Strings withValue(Strings lines, std::size_t line, const std::string& pointer, const Json& value) {
    Json record = parseJson(lines.at(line));
    record[Json::json_pointer(pointer)] = value;
    lines[line] = toLine(record) + '\n';
    return lines;
}

std::string allFormatsOf(const Checkup& checkup) {
    const CheckupComparison one = compareCheckups({checkup});
    return checkupText(one) + toLine(jsonOf(one)) + toCsv(csvTableOf(one));
}

TEST(CheckupFile, ReadsBackExactlyAndWithTheSameVerdict) {
    Checkup live = laptopCheckup();
    live.label = "new \"paste\" é";
    live.request.ratedMhz = 4700.5;
    ASSERT_TRUE(std::ranges::all_of(allParts, [&](Part part) { return live.has(part); }));
    const Strings lines = savedLinesOf(live);
    const Checkup reopened = checkupIn(lines);
    const Strings again = savedLinesOf(reopened);
    EXPECT_EQ(Strings(again.begin() + 1, again.end()), Strings(lines.begin() + 1, lines.end()));
    EXPECT_EQ(allFormatsOf(reopened), allFormatsOf(live));
    EXPECT_EQ(reopened.sustained.value_or(SustainedPart()).points.at(7).watts,
              live.sustained.value_or(SustainedPart()).points.at(7).watts);
}

TEST(CheckupFile, OpensAsStoppedWhereverItIsCut) {
    const Strings lines = savedLinesOf(laptopCheckup());
    for (std::size_t whole = 2; whole < lines.size(); ++whole) {
        Strings cut(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(whole));
        cut.push_back(lines[whole].substr(0, lines[whole].size() / 2));
        const Checkup checkup = checkupIn(cut);
        EXPECT_FALSE(checkup.finished);
        for (const Part part : allParts) {
            EXPECT_EQ(checkup.has(part), lineOfPart(part) < whole);
        }
        EXPECT_EQ(judgeCheckup(checkup).parts.size(), allParts.size());
    }
}

TEST(CheckupFile, SkipsWhatALaterReleaseAdds) {
    Strings lines = withValue(savedLinesOf(laptopCheckup()), 1, "/parts/-", "memory");
    lines = withValue(lines, lineOfPart(Part::Idle), "/measured/fan_rpm", 900);
    lines.insert(lines.begin() + 3, {R"({"type":"checkup-part","part":"memory","frequency_source":"x"})"
                                     "\n",
                                     R"({"type":"checkup-remark"})"
                                     "\n"});
    EXPECT_EQ(allFormatsOf(checkupIn(lines)), allFormatsOf(laptopCheckup()));
}

TEST(CheckupFile, RefusesWhatBreaksAPromiseAndNamesTheLine) {
    const Strings lines = savedLinesOf(laptopCheckup());
    const std::vector<std::tuple<std::size_t, const char*, Json, const char*>> cases{
        {1, "/groups", Json::array(), "no groups"},
        {1, "/groups/0/cpus", "0-900", "does not have online"},
        {1, "/groups/0/cpus", "", "no CPUs"},
        {1, "/sustain_s", -1, "must last from"},
        {1, "/parts", Json::array({"memory"}), "no part"},
        {lineOfPart(Part::Idle), "/measured", nullptr, "neither"},
        {lineOfPart(Part::Ramp), "/part", "idle", "twice"},
        {lineOfPart(Part::Ramp), "/measured/ramps/0/group", 2, "no group"},
        {lineOfPart(Part::Ramp), "/measured/ramps/0/group", -1, "from 0"},
        {lineOfPart(Part::Ramp), "/measured/ramps/0/points/0/at_ms", 0, "out of order"},
        {lineOfPart(Part::OneCore), "/measured/mhz_by_cpu/0/0", 500, "CPU 500"},
        {lineOfPart(Part::OneCore), "/measured/best/cpus", nullptr, "without CPUs"},
        {lineOfPart(Part::Ladder), "/measured/steps/0/cores", 99, "out of order"},
        {lineOfPart(Part::Ladder), "/measured/steps", Json::array_t(5000, Json::object()), "limit of 1024"},
        {lineOfPart(Part::AllCores), "/measured/mhz_by_group/-", 3000, "limit of 2"},
        {lineOfPart(Part::Vector), "/measured/widths/0/bits", 128, "scalar"},
        {lineOfPart(Part::Latency), "/measured/pairs/0/second", 0, "two CPUs"},
        {lineOfPart(Part::Efficiency), "/measured/caps", Json::array(), "no caps"},
        {lineOfPart(Part::Sustained), "/measured/points/3/at_s", 0, "out of order"},
        {lineOfPart(Part::Sustained), "/measured/points", "many", "no points"}};
    for (const auto& [line, pointer, value, words] : cases) {
        const Strings damaged = withValue(lines, line, pointer, value);
        EXPECT_THAT(errorOf([&] { checkupIn(damaged); }),
                    AllOf(StartsWith(fmt::format("saved:{}: ", line + 1)), HasSubstr(words)))
            << pointer;
    }
}

TEST(CheckupFile, ReadsAShortListAndAnImpossibleFigureAsUnknown) {
    const std::size_t line = lineOfPart(Part::AllCores);
    Strings lines = withValue(savedLinesOf(laptopCheckup()), line, "/measured/mhz_by_group", Json::array({3000}));
    lines = withValue(lines, line, "/measured/watts", 1e300);
    const LoadReading reading = checkupIn(lines).allCores.value_or(LoadReading{.watts = 0});
    EXPECT_THAT(reading.mhzByGroup, testing::ElementsAre(3000, testing::IsNan()));
    EXPECT_FALSE(known(reading.watts));
}

TEST(CheckupFile, NamesALineThatIsNoLongerJson) {
    const Strings lines = savedLinesOf(laptopCheckup());
    for (const std::size_t line : {std::size_t{1}, lineOfPart(Part::Ladder), lineOfPart(Part::Sustained)}) {
        Strings damaged = lines;
        damaged[line].erase(1, 1);
        EXPECT_THAT(errorOf([&] { checkupIn(damaged); }), HasSubstr(fmt::format("saved:{}: not valid", line + 1)));
    }
}

TEST(CheckupFile, SaysOfAPartWhoseLineIsGoneThatItIs) {
    Strings lines = savedLinesOf(laptopCheckup());
    lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(lineOfPart(Part::Vector)));
    EXPECT_EQ(checkupIn(lines).obstacles.at(Part::Vector), "the file has no record of it");
}

/// The pointers to a record's values, but of a list only to those of its first item.
void collectPointers(const Json& json, const std::string& pointer, Strings& pointers) {
    pointers.push_back(pointer);
    if (json.is_array() && !json.empty()) {
        collectPointers(json.front(), pointer + "/0", pointers);
    } else if (json.is_object()) {
        for (const auto& item : json.items()) {
            collectPointers(item.value(), pointer + '/' + item.key(), pointers);
        }
    }
}

TEST(CheckupFile, IsRefusedOrShownWhicheverValueIsSpoilt) {
    Checkup whole = laptopCheckup();
    SustainedPart sustained = whole.sustained.value_or(SustainedPart());
    sustained.points.resize(12);
    whole.sustained = sustained;
    const Strings lines = savedLinesOf(whole);
    CheckupReader begun;
    begun.read(Update(whole.machine));
    begun.read(parseJson(lines[1]));
    std::size_t shown = 0;
    for (const Part part : allParts) {
        const Json record = parseJson(lines[lineOfPart(part)]);
        Strings pointers;
        collectPointers(member(record, "measured"), "/measured", pointers);
        for (const std::string& pointer : pointers) {
            for (const Json& value : {Json(), Json(0), Json("\x1b[2J")}) {
                Json spoilt = record;
                spoilt[Json::json_pointer(pointer)] = value;
                CheckupReader reader = begun;
                if (errorOf([&] { reader.read(spoilt); }) == "(no error)") {
                    const std::string text = checkupText(compareCheckups({reader.checkup().value_or(Checkup())}));
                    EXPECT_THAT(text, Not(testing::ContainsRegex("\x1b|[ -](nan|inf)[ %.,]"))) << pointer;
                    ++shown;
                }
            }
        }
    }
    EXPECT_GT(shown, 300U);
}

TEST(CheckupFile, KeepsNoProgramsName) {
    Checkup checkup = laptopCheckup();
    Settings settings = *checkup.settings;
    settings.latencyHolder = "my-secret-game";
    checkup.settings = std::make_shared<const Settings>(settings);
    EXPECT_THAT(join(savedLinesOf(checkup), ""), Not(HasSubstr("my-secret-game")));
}

class CheckupDriver : public testing::Test {
protected:
    CheckupDriver() { setenv("XDG_DATA_HOME", scratch.path("data").c_str(), 1); }

    ScratchFolder scratch;
    Session session{choiceForCheckup({.demo = "i5-650"})};
    Checkup checkup = beginCheckup(session, {.parts = {Part::Idle, Part::OneCore, Part::AllCores}});
};

TEST_F(CheckupDriver, SavesEachPartBeforeItIsToldOfAndListsTheFile) {
    const ResultFile file = prepareCheckupFile({}, {});
    std::size_t told = 0;
    const auto onPart = [&](Part part) {
        EXPECT_TRUE(checkupIn({fileText(file.path)}).has(part));
        ++told;
    };
    runAndSave(session, checkup, file, {.cancelled = [&] { return told == 2; }, .onPart = onPart});
    EXPECT_EQ(told, 2U);
    relabelResult(file.path, "before", "old paste");
    const std::vector<SavedResult> saved = savedResults();
    ASSERT_EQ(saved.size(), 1U);
    EXPECT_THAT(saved[0].path, testing::EndsWith("-checkup.tscope"));
    EXPECT_EQ(std::tuple(saved[0].title, saved[0].note, saved[0].isCheckup), std::tuple("before", "old paste", true));
    EXPECT_THAT(saved[0].environment, StartsWith("checkup, stopped"));
}

TEST_F(CheckupDriver, KeepsTheOlderFileIfNothingIsMeasured) {
    const std::string path = scratch.write("old.tscope", "older");
    runAndSave(session, checkup, {path, IfExists::Replace}, {.cancelled = [] { return true; }});
    EXPECT_EQ(fileText(path), "older");
}

} // namespace
} // namespace turboscope
