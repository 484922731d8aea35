#include "import/benchmarks/number_files.h"

#include "base/json.h"
#include "support/files.h"

namespace turboscope {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

std::vector<NumberSet> setsIn(const std::string& text, const NumberFileOptions& options = {}) {
    auto lines = LineReader::fromText("runs", text);
    return readNumberSets(lines, options);
}

std::vector<double> valuesIn(const std::string& text, const NumberFileOptions& options = {}) {
    return setsIn(text, options).at(0).values;
}

TEST(NumberFiles, ReadsOneColumnHoweverItWasSaved) {
    for (const char* text :
         {"12.5\n13\n1234.25", "\xEF\xBB\xBF# a comment\r\n\r\n12.5 # warm\r\n\t13\t\r\n1.23425e3\r\n",
          "Build times of 2024\n\nwall seconds\n------\n12.5\n13\n1234.25\n", "FreeBSD 12.1\n12.5\n13\n1234.25\n",
          "12,5\n13\n1.234,25\n", "12,5\n13,0\n1234,25\n", "Time, s\n12,5\n13,0\n1234,25\n", "12.5\n13\n1,234.25\n",
          "12,5\n13\n1\u00A0234,25\n", "12.5\n13\n1'234.25\n", "\"12,5\"\n\"13\"\n\"1234,25\"\n",
          "12.5,\n13,\n1234.25,\n,\n", "name,time\n\"a, \"\"b\"\"\nc\",12.5\nd,13\ne,\"1,234.25\"\n",
          "sep=;\nname;time\na;12,5\nb;13\nc;1234,25\n", "real 12.5\nreal 13\nreal 1234.25\n",
          "| name | time |\n|---|--:|\n| a | 12.5 |\n| b | 13 |\n| c | 1234.25 |\n", "time\n12.5\n13\ntime\n1234.25\n",
          "time\n１２．５\n13\n1234.25\n"}) {
        SCOPED_TRACE(text);
        EXPECT_THAT(valuesIn(text), ElementsAre(12.5, 13, 1234.25));
    }
    EXPECT_EQ(setsIn("1\n2\n3\n").at(0).name, "runs");
}

TEST(NumberFiles, ChoosesAColumnByNameOrNumber) {
    for (const char* text : {"run,Time\n1,12\n2,13\n3,15\n", "Results\nrun;time;note\n1;12,0;a\n2;13;\n3;15;b\n4;;\n",
                             "run\ttime\n1\t12\n2\t13\n3\t15\n", "run  time\n1    12\n2    13\n3    15\n"}) {
        SCOPED_TRACE(text);
        EXPECT_THAT(valuesIn(text, {"time"}), ElementsAre(12, 13, 15));
        EXPECT_THAT(valuesIn(text, {"2"}), ElementsAre(12, 13, 15));
        EXPECT_THAT(errorOf([&] { setsIn(text); }), testing::HasSubstr("choose with --column from 1 ('run'), 2 ("));
        EXPECT_THAT(errorOf([&] { setsIn(text, {"watts"}); }), testing::HasSubstr("there is no column 'watts'"));
    }
}

TEST(NumberFiles, TakesTheDecimalMarkFromTheUserWhereBothFit) {
    const std::string text = "1,234\n5,678\n1,300\n";
    EXPECT_EQ(errorOf([&] { setsIn(text); }),
              "runs:1: '1,234' can have decimals or thousands: give --decimal point or --decimal comma");
    EXPECT_THAT(valuesIn(text, {"", DecimalMark::Point}), ElementsAre(1234, 5678, 1300));
    EXPECT_THAT(valuesIn(text, {"", DecimalMark::Comma}), ElementsAre(1.234, 5.678, 1.3));
    EXPECT_THAT(valuesIn("1.234\n5.678\n1.300\n"), ElementsAre(1.234, 5.678, 1.3));
    EXPECT_THAT(valuesIn("1 234\n5 678\n1 300\n", {"", DecimalMark::Point}), ElementsAre(1234, 5678, 1300));
    EXPECT_THAT(valuesIn("1,12\n2,13\n3,15\n", {"2"}), ElementsAre(12, 13, 15));
}

TEST(NumberFiles, ConvertsUnitsOfTime) {
    const NumberSet set = setsIn("500 ms\n1.5 s\n2s\n").at(0);
    EXPECT_THAT(set.values, ElementsAre(0.5, 1.5, 2));
    EXPECT_EQ(set.unit, "s");
    EXPECT_EQ(set.better, Better::Lower);
}

TEST(NumberFiles, ReadsDurationsPrefixesAndOtherUnits) {
    EXPECT_THAT(valuesIn("1m2.5s\n59.1s\n58.2s\n"), ElementsAre(62.5, 59.1, 58.2));
    EXPECT_THAT(valuesIn("1m 2s\n1m 3s\n1h 1m 4s\n"), ElementsAre(62, 63, 3664));
    EXPECT_THAT(valuesIn("run,time\n1,0:10.5\n2,0:11\n3,1:00\n", {"2"}), ElementsAre(10.5, 11, 60));
    EXPECT_THAT(valuesIn("run,rate\n1,950k\n2,1.5M\n3,970k\n", {"rate"}), ElementsAre(950e3, 1.5e6, 970e3));
    for (const char* text : {"950 MB/s\n1.5 GB/s\n980 MB/s\n", "950MB/s\n1.5GB/s\n980MB/s\n",
                             "time,unit\n950,ms\n1.5,s\n980,ms\n", "unit;time\nms;950\ns;1,5\nms;980\n"}) {
        EXPECT_THAT(valuesIn(text), ElementsAre(950, 1500, 980)) << text;
    }
    EXPECT_EQ(setsIn("run  time (ms)  n\n1  5  7\n2  6  7\n3  5  7\n", {"time"}).at(0).unit, "ms");
    EXPECT_THAT(valuesIn("size,when,time\n4k,12:30,5\n8k,12:31,7\n1M,12:32,6\n"), ElementsAre(5, 7, 6));
}

TEST(NumberFiles, FindsTheUnitWhereverAHeaderHasIt) {
    for (const auto& [unit, headers] : std::vector<std::pair<std::string, Strings>>{
             {"s", {"s", "seconds", "Seconds", "TIME (S)", "time\ns", "time/s", "wall secs", "seconds elapsed", "[s]"}},
             {"ms",
              {"ms", "TIME (MS)", "time\nms", "time\n(ms)", "time in ms", "elapsed-ms", "wallMs", "time_ms_p50",
               "time / ms", "time (ms) for 4 MB", "Time (ms)\nlaptop"}},
             {"µs", {"usec", "latency_us", "μs"}},
             {"min", {"minutes", "time (min)", "time\nmin"}},
             {"ns/op", {"ns/op", "ns_per_op"}},
             {"MB/s", {"MB/s", "MBps", "MBytes/sec", "speed (MB per second)"}},
             {"MiB/s", {"MiB/sec", "read_mib_per_s"}},
             {"Gbit/s", {"Gbps", "Gbits/sec"}},
             {"kops/s", {"kops/s", "rate (k ops/s)"}},
             {"events/s", {"events per second"}},
             {"kB", {"KB", "size_kb", "kilobytes"}},
             {"B", {"bytes"}},
             {"MHz", {"busy_mhz"}},
             {"", {"min", "time", "second run", "copy 4 MB", "Top speed", "time (old)", "plan b"}}}) {
        for (const std::string& header : headers) {
            EXPECT_EQ(setsIn(header + "\n5\n6\n8\n").at(0).unit, unit) << header;
        }
    }
    EXPECT_EQ(setsIn("run,time\n,ms\n1,5\n2,6\n3,8\n", {"time"}).at(0).unit, "ms");
}

TEST(NumberFiles, KnowsTheLastDigitThatWasPrinted) {
    for (const auto& [text, step] : std::vector<std::pair<std::string, double>>{{"0.1\n0.11\n0.1\n", 0.01},
                                                                                {"3,10\n", 0.01},
                                                                                {"1.5e3\n", 100},
                                                                                {"12 ms\n", 0.001},
                                                                                {"1:02.5\n", 0.1},
                                                                                {"1h 20min\n", 60},
                                                                                {"real\t1m2.500s\n", 0.001}}) {
        EXPECT_DOUBLE_EQ(setsIn(text).at(0).step, step) << text;
    }
}

TEST(NumberFiles, ALongTextIsJudgedByItsHeadUnlessItHasResults) {
    const std::string log = join(Strings(6000, "cc -O2 -c realloc.c\n"), "");
    // Had all been read, the open quote would be the fault.
    EXPECT_THAT(errorOf([&] { setsIn(log + "\"\n"); }), StartsWith("runs:1: no column holds numbers"));
    EXPECT_THAT(valuesIn(log + "real 1.5\nuser 1\nsys 0\n" + log), ElementsAre(1.5));
    EXPECT_EQ(valuesIn(join(Strings(6000, "1.5\n"), "")).size(), 6000U);
}

TEST(NumberFiles, RefusesAColumnThatMayNotBeTheMeasurement) {
    struct Case {
        std::string text;
        std::string column;
        std::string message;
    };
    for (const Case& each : std::vector<Case>{
             {"   wall  user\n0  10.2  5.1\n1  10.3  5.2\n2  10.4  5.3\n", "wall", "runs:2: this line has 3 columns"},
             {"Run no  Wall  User\n1  10.2  5.1\n2  10.3  5.2\n3  10.4  5.3\n", "Wall",
              "runs:2: this line has 3 columns"},
             {"run,ops\n1,1,234\n2,1,250\n3,998\n", "ops", "runs:2: this line has 3 columns"},
             {"run,ops\n1,1,234\n2,1,250\n3,998\n", "2", "runs:2: this line has more columns"},
             {"run,rate\n1,950k\n2,960k\n3,970k\n", "", "runs:2: column 1 seems to count the runs"},
             {"run,time\n1,0:10.1\n2,0:10.2\n3,0:10.3\n", "", "runs:2: column 1 seems to count the runs"},
             {"run,time\n1,10.1\n2,10.2\n3,10.3\nStd. dev,0.1\n", "time", "runs:5: this line sums up"},
             {"10.1 (cold)\n10.2\n10.3\n10.4\n", "", "runs:1: '10.1 (cold)' is not a number"},
             {"4k\n10.2\n10.3\n10.4\n", "", "runs:1: '4k' can be a header or a value"},
             {"950 MB/s\n3 ops/s\n980 MB/s\n", "", "runs:2: '3' is in ops/s and the first value in MB/s"}}) {
        EXPECT_THAT(errorOf([&] { setsIn(each.text, {each.column}); }), StartsWith(each.message));
    }
}

TEST(NumberFiles, TakesOnlyTheRealTimesThatTimePrints) {
    EXPECT_THAT(valuesIn("real 1.5\nuser 0.9\nsys 0.1\nreal 2.5\nuser 0.9\nsys 0.1\nreal 2\nuser 1\nsys 0\n"),
                ElementsAre(1.5, 2.5, 2));
    const std::string run = "\nreal\t1m2.500s\nuser\t3m44.954s\nsys\t0m11.840s\n";
    EXPECT_THAT(valuesIn(run + run + run), ElementsAre(62.5, 62.5, 62.5));
}

TEST(NumberFiles, NotesPooledGroupsAndFailedRuns) {
    EXPECT_THAT(setsIn("name,time\nold,10.1\nold,10.2\nnew,5.1\nnew,5.2\n").at(0).notes,
                ElementsAre(StartsWith("runs:4: rows labelled 'old' and 'new'")));
    EXPECT_THAT(setsIn("a,1\nb,5\nc,3\nd,4\n").at(0).notes, testing::IsEmpty());
    EXPECT_THAT(
        setsIn(R"({"results": [{"command": "a", "times": [1, 2, 3], "exit_codes": [0, 1, null]}]})").at(0).notes,
        ElementsAre(StartsWith("runs:1: 'a' failed in 2 of 3 runs")));
}

TEST(NumberFiles, NamesTheLineOfWhatItCannotTake) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "runs:1: the file has 0 values"},
             {"I ran it 3 times\n", "runs:1: the file has 1 value among other text"},
             {"Jan 5 07:00:01 ant cron: a\nJan 5 07:00:02 ant cron: b\nJan 6 07:00:03 ant cron: c\n",
              "runs:1: no column holds numbers"},
             {"nan\n1\n2\n3\n", "runs:1: 'nan' is not a number"},
             {"1\n2\n#DIV/0!\n3\n", "runs:3: '#DIV/0!' is not a number"},
             {"1\n2\n1e999\n3\n", "runs:3: '1e999' is not a number"},
             {"1.2x\n1\n2\n3\n", "runs:1: '1.2x' is not a number"},
             {"time\nabout 1.5\n1\n2\n3\n", "runs:2: 'about 1.5' can be a header or a value"},
             {"1.5\n2,5\n3.5\n", "runs:2: '2,5' is not a number with a decimal point"},
             {"987\n1.234\n1.002\n", "runs:2: '1.234' can have decimals or thousands"},
             {"1,12\n2,13\n3,15\n", "runs:1: '1,12' can be one number or two columns"},
             {"a,1\nb,\nc,3\nd,4\n", "runs:2: column 2 is empty"},
             {"a,1\nb,2\nc,3\nTotal,6\n", "runs:4: this line sums up the others"},
             {"1 ms\n2\n3 ms\n", "runs:2: '2' and the first value must both have a unit"},
             {"1\n\"2\n3\n", "runs:2: a quote is opened"},
             {"words\nonly\n", "runs:1: no column holds numbers"},
             {"1\n" + std::string(100000, '1'), "runs:2: the limit is"},
             {"\n{\"results\": [\n{\"times\": [1,\n", "runs:3: the JSON is damaged"},
             {"{\"results\": [\n{\"command\": \"a\",\n\"times\": []}]}", "runs:3: 'a' has no times"},
             {R"({"results": [{"command": "a", "times": [1, null, 3]}]})", "runs:1: time 2 of 'a' is not a number"},
             {"{}", "runs:1: this JSON has no \"results\""}}) {
        const std::string& content = text;
        EXPECT_THAT(errorOf([&] { setsIn(content); }), StartsWith(message));
    }
}

TEST(NumberFiles, AgreesWithHyperfinesOwnStatistics) {
    SKIP_WITHOUT_MACHINES();
    for (const char* name : {"samples/hyperfine-two-commands.json", "samples/hyperfine-old-zero-times.json"}) {
        const std::string text = fileText(machinesFolder + name);
        const Json results = parseJson(text).at("results");
        const auto sets = setsIn(text);
        ASSERT_EQ(sets.size(), results.size());
        for (std::size_t i = 0; i < sets.size(); ++i) {
            const Summary summary = summarize(sets[i].values);
            EXPECT_EQ(sets[i].name, textAt(results[i], "command"));
            EXPECT_EQ(sets[i].unit, "s");
            EXPECT_EQ(sets[i].better, Better::Lower);
            EXPECT_NEAR(summary.mean / numberAt(results[i], "mean"), 1, 1e-12);
            EXPECT_NEAR(summary.stddev / numberAt(results[i], "stddev"), 1, 1e-12);
            EXPECT_EQ(summary.median, numberAt(results[i], "median"));
        }
    }
}

TEST(NumberFiles, RowsAndColumnsThatAreNoRunsAreNamed) {
    const auto read = [](const std::string& text, const std::string& column = "") {
        LineReader lines = LineReader::fromText("f", text);
        return readNumberSets(lines, {column}).front();
    };
    EXPECT_THAT(errorOf([&] { read("run,time\n1,10.1\n2,10.2\n3,10.3\np95,10.3\n", "time"); }),
                testing::StartsWith("f:5:"));
    EXPECT_THAT(errorOf([&] { read("run,time\n10,~1.2\n20,~1.3\n30,~1.4\n"); }), testing::HasSubstr("count the runs"));
    EXPECT_THAT(read("10.1\n10.2\n10.3\n-----\n30.6\n").notes,
                testing::ElementsAre(testing::StartsWith("f:5: this is the sum")));
}

} // namespace
} // namespace turboscope
