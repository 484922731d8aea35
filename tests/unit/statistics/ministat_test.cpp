#include "statistics/ministat.h"

#include "import/benchmarks/number_files.h"
#include "support/files.h"

#include <fmt/ranges.h>

#include <random>

namespace turboscope {
namespace {

using testing::HasSubstr;

NumberSet repeated(const std::string& name, std::initializer_list<std::pair<double, int>> counts) {
    NumberSet set{name};
    for (const auto& [value, count] : counts) {
        set.values.insert(set.values.end(), count, value);
    }
    return set;
}

// The timings of the turbo-or-latency study on a Core i5-650, recovered from its published statistics.
const std::vector<NumberSet> turboRuns{repeated("C1", {{12.68, 2}, {12.69, 12}, {12.84, 1}}),
                                       repeated("C2", {{12.35, 13}, {12.36, 2}}),
                                       repeated("C3", {{12.41, 3}, {12.42, 10}, {12.43, 1}, {12.44, 1}})};
const std::vector<NumberSet> cappedRuns{repeated("C1", {{13.72, 10}, {13.73, 5}}),
                                        repeated("C2", {{13.79, 1}, {13.80, 9}, {13.81, 4}, {13.82, 1}}),
                                        repeated("C3", {{13.89, 9}, {13.90, 6}})};

NumberSet withMoments(const std::string& name, int count, double mean, double stddev) {
    const double offset = stddev * std::sqrt((count - 1.0) / count);
    return repeated(name, {{mean - offset, count / 2}, {mean + offset, count / 2}});
}

/// Mail programs and manual pages change the spacing of the table.
std::string figuresOf(const std::string& text) {
    return join(wordList(text.substr(text.find("Stddev"))), " ");
}

std::string outputOf(const std::string& command) {
    std::string output;
    FILE* pipe = popen(command.c_str(), "r"); // NOLINT(bugprone-command-processor): the tests' own lines.
    if (pipe == nullptr) {
        return output;
    }
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) {
        output += static_cast<char>(c);
    }
    pclose(pipe);
    return output;
}

#define SKIP_WITHOUT_MINISTAT()                                                                                        \
    if (outputOf("ministat -h 2>&1 </dev/null | grep -e -Ans]").empty())                                               \
    GTEST_SKIP() << "Debian's ministat, which speaks the classic dialect, is not installed"

void expectSameAsMinistat(std::vector<NumberSet> sets, const MinistatOptions& options) {
    const ScratchFolder folder;
    std::string command =
        fmt::format("ministat -c {} -w {} {}", options.confidencePct, options.width, options.separateBars ? "-s" : "");
    for (NumberSet& set : sets) {
        set.name = folder.write(set.name, fmt::format("{}\n", fmt::join(set.values, "\n")));
        command += ' ' + shellQuote(set.name);
    }
    EXPECT_EQ(ministatText(sets, options), outputOf(command));
}

TEST(Ministat, GivesThePublishedDigitsOfTheStudies) {
    EXPECT_THAT(ministatText(turboRuns), AllOf(HasSubstr(" 12.698667 "), HasSubstr("\t-2.7352% +/- 0.164119%\n"),
                                               HasSubstr("\t-2.19446% +/- 0.166467%\n")));
    EXPECT_THAT(ministatText(cappedRuns), AllOf(HasSubstr(" 13.723333 "), HasSubstr("\t0.582949% +/- 0.0336337%\n"),
                                                HasSubstr("\t1.24362% +/- 0.0271164%\n")));
    const std::vector clocks{withMoments("ACPI-fast", 10, 823397.8, 509.43254),
                             withMoments("HPET", 10, 1503267.4, 2842.9779)};
    EXPECT_THAT(ministatText(clocks), HasSubstr("\t679870 +/- 1918.94\n\t82.5688% +/- 0.233052%\n"));
}

TEST(Ministat, DrawsThePublishedPlots) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [file, sets] : {std::pair("turbo", turboRuns), {"no-turbo", cappedRuns}}) {
        const std::string published = fileText(fmt::format("{}samples/ministat-i5-650-{}.out", machinesFolder, file));
        const std::string ours = ministatText(sets, {.width = 65, .separateBars = true});
        EXPECT_THAT(ours, testing::StartsWith(published.substr(0, published.rfind("-+\n"))));
        // Debian's ministat too rounds this one digit the other way.
        EXPECT_EQ(replaceAll(figuresOf(ours), "0.0072374687", "0.0072374686"), figuresOf(published));
    }
}

TEST(Ministat, GivesTheResultsOfItsManualPage) {
    SKIP_WITHOUT_MACHINES();
    std::vector<NumberSet> sets;
    for (const char* name : {"samples/iguana", "samples/chameleon"}) {
        auto lines = LineReader::open(machinesFolder + name);
        sets.push_back(readNumberSets(lines).at(0));
    }
    for (const double confidencePct : {80, 95}) {
        EXPECT_EQ(
            figuresOf(ministatText(sets, {confidencePct})),
            figuresOf(fileText(fmt::format("{}samples/iguana-chameleon.{}.expected", machinesFolder, confidencePct))));
    }
}

TEST(Ministat, MatchesDebiansByteForByteOnRandomSets) {
    SKIP_WITHOUT_MINISTAT();
    std::mt19937 random(1);
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<NumberSet> sets;
        const double scale = std::pow(10.0, static_cast<int>(random() % 13) - 6);
        for (auto left = 1 + random() % 7; left > 0; --left) {
            NumberSet& set = sets.emplace_back(NumberSet{std::to_string(left)});
            const auto offset = static_cast<double>(random() % 300) - 50;
            for (auto count = 4 + random() % 60; count > 0; --count) {
                set.values.push_back(scale * (offset + static_cast<double>(random() % 1000) / 10));
            }
        }
        expectSameAsMinistat(sets, {95, static_cast<int>(10 + random() % 120), trial % 2 == 0});
    }
}

TEST(Ministat, MatchesDebiansWholeTableOfT) {
    SKIP_WITHOUT_MINISTAT();
    for (const double confidencePct : {80.0, 90.0, 95.0, 98.0, 99.0, 99.5}) {
        for (int count = 2; count < 104; count += 6) {
            std::vector<NumberSet> sets{{"base", {1, 2, 3}}};
            for (int more = 0; more < 6; ++more) {
                sets.push_back(repeated(std::to_string(more), {{50, 1}, {51, count + more}}));
            }
            expectSameAsMinistat(sets, {confidencePct});
        }
    }
}

TEST(Ministat, TakesMoreThanSevenSets) {
    std::vector<NumberSet> sets(60, {"same", {1, 2, 3}});
    sets[7] = {"eighth", {11, 12, 13}};
    EXPECT_THAT(ministatText(sets), AllOf(HasSubstr("\na eighth\n"), HasSubstr("\t10 +/- "), HasSubstr("|?")));
}

TEST(Ministat, GivesEqualValuesNoDeviationAndNoPlot) {
    const std::vector sets{repeated("same", {{9.7, 5}})};
    EXPECT_THAT(ministatText(sets), AllOf(HasSubstr("[no plot, span is zero width]"), testing::EndsWith(" 0\n")));
}

TEST(Ministat, RefusesWhatItsFormatCannotSay) {
    EXPECT_THROW(ministatText(turboRuns, {97}), UsageError);
    EXPECT_THROW(ministatText(turboRuns, {.width = 0}), UsageError);
    EXPECT_THAT(errorOf([] {
                    ministatText(std::vector<NumberSet>{{"short", {1, 2}}});
                }),
                HasSubstr("'short' has 2 values"));
}

} // namespace
} // namespace turboscope
