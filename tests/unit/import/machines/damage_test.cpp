#include "import/benchmarks/number_files.h"
#include "pasted.h"

#include <random>

// Lines are dropped, repeated and wrapped. Each figure must then be the right one, unless the user is told.
namespace turboscope {
namespace {

constexpr int damageTrials = 60;

struct Damaged {
    std::string text;
    std::size_t dropped = 0;
};

/// Does one to three things to different lines. A wrap is at a blank, as in mail, or in a long line anywhere.
Damaged damage(const std::string& whole, std::mt19937& random) {
    const auto lines = words(whole, "\n");
    std::map<std::size_t, unsigned> edits;
    for (auto left = 1 + random() % 3; left > 0; --left) {
        const std::size_t line = random() % lines.size();
        edits[line] = random() % 3;
    }
    Damaged damaged;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        std::string line = std::string(lines[i]) + '\n';
        const unsigned edit = edits.contains(i) ? edits[i] : 3;
        if (const auto blank = line.find_first_of(" \t", random() % line.size());
            edit == 2 && blank != std::string::npos) {
            line[blank] = '\n';
        } else if (edit == 2 && line.size() > 50) {
            line.insert(40 + random() % (line.size() - 41), "\n");
        }
        damaged.dropped += edit == 0 ? 1 : 0;
        if (edit != 0) {
            damaged.text += edit == 1 ? line + line : line;
        }
    }
    return damaged;
}

/// Every figure that was read, by a name that says whose it is.
std::map<std::string, std::set<std::string>> figuresOf(const Pasted& pasted) {
    std::map<std::string, std::set<std::string>> figures;
    const auto add = [&](const std::string& name, double value) {
        if (known(value)) {
            figures[name].insert(formatFixed(value, 2));
        }
    };
    for (const SamplePtr& sample : pasted.timeline.history.all()) {
        for (const CpuSample& cpu : sample->cpus) {
            add(fmt::format("clock {}", cpu.cpu), cpu.busyMhz);
            add(fmt::format("busy {}", cpu.cpu), cpu.busyPct);
            add(fmt::format("temperature {}", cpu.cpu), cpu.temperatureC);
        }
        add("watts", sample->watts());
    }
    const Settings& settings = *pasted.timeline.settings;
    for (const PolicySettings& policy : settings.policies) {
        add("cap", policy.maxMhz);
        add("firmware cap", policy.firmwareCapMhz);
    }
    add("percent", settings.maxPerfPct);
    add("power limit", settings.powerLimitW);
    return figures;
}

TEST(DamagedPaste, OfAMachineGivesNoWrongFigureInSilence) {
    std::mt19937 random(1);
    std::size_t compared = 0;
    for (const char* file :
         {"turbostat-limit-reasons.txt", "turbostat-summary.txt", "turbostat-below-base.txt",
          "turbostat-joined-names.txt", "cpupower-monitor.txt", "cpupower-frequency-info.txt", "cpupower-idle-info.txt",
          "sysfs-one-policy.txt", "sysfs-relative.txt", "sysfs-cat.txt", "sysfs-mail-quote.txt", "tlp-stat.txt",
          "lscpu.txt", "freebsd-prompts.txt", "freebsd-write-echo.txt"}) {
        const Pasted whole(pastedFile(file));
        auto right = figuresOf(whole);
        for (int trial = 0; trial < damageTrials; ++trial) {
            const Damaged damaged = damage(pastedFile(file), random);
            std::optional<Pasted> pasted;
            if (errorOf([&] { pasted.emplace(damaged.text); }) != "(no error)" ||
                std::any_of(pasted->reading.warnings.begin(), pasted->reading.warnings.end(),
                            [](const std::string& warning) { return !contains(warning, "is assumed"); })) {
                continue;
            }
            for (const auto& [name, values] : figuresOf(*pasted)) {
                ++compared;
                ASSERT_THAT(values, testing::IsSubsetOf(right[name])) << name << " in\n" << damaged.text;
            }
            for (const Finding& finding : pasted->explanation.findings) {
                ASSERT_TRUE(finding.likely || finding.cause == unknownCause ||
                            whole.check(finding.cause).state == CheckState::Found)
                    << finding.evidence << " in\n"
                    << damaged.text;
            }
        }
    }
    EXPECT_GT(compared, 1000U);
}

TEST(DamagedPaste, OfABenchmarkGivesItsRunsOrSaysWhyNot) {
    std::mt19937 random(1);
    std::size_t compared = 0;
    const auto setsOf = [](const std::string& text) {
        LineReader lines = LineReader::fromText("runs", text);
        return readNumberSets(lines);
    };
    for (const char* file : {"time-posix.txt", "time-bash.txt", "time-freebsd.txt", "perf-stat-table.txt",
                             "go-bench.txt", "google-benchmark.json", "openssl-speed.txt", "real/gnu-time.txt"}) {
        std::multiset<double> right;
        for (const NumberSet& set : setsOf(pastedFile(file))) {
            right.insert(set.values.begin(), set.values.end());
        }
        for (int trial = 0; trial < damageTrials; ++trial) {
            const Damaged damaged = damage(pastedFile(file), random);
            std::vector<NumberSet> sets;
            // The first note only says what was read.
            if (errorOf([&] { sets = setsOf(damaged.text); }) != "(no error)" || sets.front().notes.size() > 1) {
                continue;
            }
            std::multiset<double> read;
            for (const NumberSet& set : sets) {
                read.insert(set.values.begin(), set.values.end());
            }
            ++compared;
            ASSERT_TRUE(std::includes(right.begin(), right.end(), read.begin(), read.end())) << damaged.text;
            ASSERT_GE(read.size() + damaged.dropped, right.size()) << damaged.text;
        }
    }
    EXPECT_GT(compared, 100U);
}

} // namespace
} // namespace turboscope
