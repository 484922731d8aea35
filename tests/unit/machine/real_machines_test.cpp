#include "knobs/reading/settings_reader.h"
#include "machine/detect/detect.h"
#include "machine/summary.h"
#include "samples/sample_mean.h"
#include "sampling/arithmetic.h"
#include "support/files.h"
#include "support/made_up_machine.h"

namespace turboscope {
namespace {

Machine realMachine(const Strings& files) {
    Strings paths;
    for (const std::string& file : files) {
        for (const char* ending : {"", ".xz"}) {
            if (const std::string path = machinesFolder + file + ending; std::filesystem::exists(path)) {
                paths.push_back(path);
            }
        }
    }
    return detectMachine(*openCaptures(paths));
}

using TabbedRow = std::map<std::string, std::string>;

/// The rows below the first line that starts with `firstColumn`.
std::vector<TabbedRow> tabbedRows(const std::string& file, std::string_view firstColumn) {
    const std::string text = fileText(machinesFolder + file);
    std::vector<std::string_view> header;
    std::vector<TabbedRow> rows;
    for (std::string_view line : words(text, "\n")) {
        if (line.starts_with(firstColumn)) {
            header = words(line, "\t");
        } else if (!header.empty()) {
            TabbedRow& row = rows.emplace_back();
            for (const std::string_view name : header) {
                row[std::string(name)] = takeUntil(line, '\t');
            }
        }
    }
    return rows;
}

void expectClock(double mhz, std::string_view expected) {
    if (expected != "?") {
        EXPECT_NEAR(mhz, parseNumber(expected), 0.005 * parseNumber(expected));
    }
}

void expectLadder(const Machine& machine, const std::string& expected) {
    const CoreKind& kind = machine.kinds.front();
    EXPECT_EQ(machine.turbo == TurboSupport::Absent, expected == "none");
    for (std::string_view step : words(contains(expected, ":") ? std::string_view(expected) : "", ",")) {
        const std::string_view cores = takeUntil(step, ':');
        expectClock(kind.ceilingMhz(static_cast<int>(parseUnsigned(cores).value_or(1))), step);
    }
}

TEST(RealMachines, EachRegisterDumpGivesItsPublishedClocks) {
    SKIP_WITHOUT_MACHINES();
    for (const std::string folder : {"x86/", "linux/"}) {
        const auto rows = tabbedRows(folder + "expected.tsv", "name\t");
        ASSERT_FALSE(rows.empty());
        for (const TabbedRow& row : rows) {
            const std::string stem = folder + row.at("name");
            SCOPED_TRACE(stem);
            const auto os = openCaptures({std::filesystem::exists(machinesFolder + stem + ".msr")
                                              ? machinesFolder + stem + ".msr"
                                              : machinesFolder + stem + ".msr.xz"});
            const Machine machine = realMachine({stem + ".tree", stem + ".msr"});
            expectClock(machine.busMhz, row.at("bus_mhz"));
            expectClock(machine.kinds.front().baseMhz, row.at("base_mhz"));
            if (row.at("turbo_mhz") == "none" || os->readMsr(0, msr::turboRatios)) {
                expectLadder(machine, row.at("turbo_mhz"));
            } else {
                EXPECT_EQ(known(machine.kinds.front().turboMhz), machine.kinds.front().topIsRated)
                    << "the dump holds no table to take it from";
                EXPECT_NE(machine.turbo, TurboSupport::Absent);
            }
        }
    }
}

/// As SOURCES.md words it: "a" where all CPUs agree, else "a (CPUs 0-7); b (CPUs 8-15)".
template <typename Describe>
std::string describedByCpu(const Machine& machine, Describe describe) {
    std::vector<std::pair<std::string, CpuSet>> runs;
    for (const int id : machine.online()) {
        const std::string text = describe(*machine.find(id));
        (runs.empty() || runs.back().first != text ? runs.emplace_back(text, CpuSet()) : runs.back()).second.insert(id);
    }
    Strings parts;
    for (const auto& [text, cpus] : runs) {
        parts.push_back(runs.size() == 1 ? text : fmt::format("{} (CPUs {})", text, formatCpuList(cpus)));
    }
    return join(parts, "; ");
}

std::string stateNames(const Cpu& cpu) {
    Strings names;
    for (const IdleState& state : cpu.idleStates) {
        names.push_back(state.name);
    }
    return join(names, " ");
}

std::string asInSources(const Machine& machine) {
    const auto limits = [](const Cpu& cpu) { return fmt::format("{:.7g}-{:.7g}", cpu.minMhz, cpu.maxMhz); };
    return fmt::format("{} package(s), {} cores, {} threads online. {}. {}.", machine.packageCount(),
                       machine.coreCount(), machine.online().size(),
                       machine.policies.empty() ? "No cpufreq"
                                                : fmt::format("cpufreq driver `{}`, cpuinfo min-max MHz {}",
                                                              machine.frequencyDriver, describedByCpu(machine, limits)),
                       machine.idleStates.empty() ? "No idle states"
                                                  : fmt::format("Idle driver `{}`, states {}", machine.idleDriver,
                                                                describedByCpu(machine, stateNames)));
}

TEST(RealMachines, EachLinuxTreeGivesWhatItsSourcesExpect) {
    SKIP_WITHOUT_MACHINES();
    const std::string sources = fileText(machinesFolder + "linux/SOURCES.md");
    Strings files;
    int checked = 0;
    for (const std::string_view line : words(sources, "\n")) {
        if (line.starts_with("## ")) {
            files = wordList(replaceAll(std::string(line.substr(3)), ",", ""));
        }
        constexpr std::string_view key = "- Expected: ";
        for (const std::string& file : line.starts_with(key) ? files : Strings()) {
            std::string expected(line.substr(key.size()));
            const auto aside = expected.find(" (from ");
            expected.erase(aside, expected.find(')', aside) + 1 - aside);
            if (contains(file, ".tree")) {
                EXPECT_EQ(asInSources(realMachine({"linux/" + file})), expected) << file;
                ++checked;
            }
        }
    }
    EXPECT_GT(checked, 0);
}

TEST(RealMachines, KindsOfCoreAreToldApart) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [file, expected] :
         {std::pair("linux/alderlake-4p8e.tree", "P (CPUs 0-7); E (CPUs 8-15)"),
          {"linux/alderlake-i7-1260p.t0.tree", "P (CPUs 0-7); E (CPUs 8-15)"},
          {"linux/meteorlake-ultra7-164u.tree", "P (CPUs 0-3); E (CPUs 4-11); LP-E (CPUs 12-13)"},
          {"linux/arm64-qualcomm-3-clusters.tree", "little (CPUs 0-2); big (CPUs 3-6); prime (CPUs 7)"},
          {"linux/zen5-2s-epyc-9555.tree", "standard"},
          {"x86/alderlake-i9-12900k.msr", "P (CPUs 0-15); E (CPUs 16-23)"},
          {"x86/meteorlake-ultra7-155h.msr", "P (CPUs 0-1); E (CPUs 2-9); P (CPUs 10-19); LP-E (CPUs 20-21)"}}) {
        const Machine machine = realMachine({file});
        EXPECT_EQ(describedByCpu(machine, [&](const Cpu& cpu) { return machine.kinds[cpu.kind].name; }), expected);
    }
}

TEST(RealMachines, CpuidAloneGivesTheTopology) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [file, expected] : {std::pair("conroe-e6750", "2 cores, 2 threads"),
                                         {"pineview-atom-d525", "2 cores, 4 threads"},
                                         {"clarkdale-i5-650", "2 cores, 4 threads"},
                                         {"silvermont-j1900", "4 cores, 4 threads"},
                                         {"skylake-sp-2s-8160", "2 packages, 48 cores, 96 threads"},
                                         {"meteorlake-ultra7-155h", "16 cores, 22 threads"},
                                         {"zen2-3950x", "16 cores, 32 threads"},
                                         {"zen5-9950x", "16 cores, 32 threads"}}) {
        EXPECT_EQ(topologySummary(realMachine({fmt::format("x86/{}.msr", file)})), expected) << file;
    }
}

TEST(RealMachines, ATreeAndItsRegistersAddUpInEitherOrder) {
    SKIP_WITHOUT_MACHINES();
    const std::string tree = "linux/alderlake-i7-1260p.t0.tree";
    const std::string registers = "x86/alderlake-i7-1260p.msr";
    for (const Machine& machine : {realMachine({tree, registers}), realMachine({registers, tree})}) {
        EXPECT_EQ(machine.coreCount(), 12U);
        ASSERT_EQ(machine.kinds.size(), 2U);
        EXPECT_EQ(machine.kinds[0].ceilingMhz(3), 4000);
        EXPECT_EQ(machine.kinds[1].baseMhz, 1500);
        EXPECT_EQ(machine.kinds[1].ceilingMhz(5), 3200);
    }
}

TEST(RealMachines, AMissingTurboFlagIsNoProofThatThereIsNoTurbo) {
    SKIP_WITHOUT_MACHINES();
    const Machine machine = realMachine({"linux/haswell-2s-offline-cpu0.tree"});
    EXPECT_EQ(machine.turbo, TurboSupport::Unknown);
    EXPECT_FALSE(known(machine.kinds.front().maxMhz));
}

TEST(RealMachines, FreeBsdListingsOldAndNew) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [file, expected] : {std::pair("amd-gx-412tc", "1 CPU listed||C1 C2|C2|600|1000|1000"),
                                         {"celeron-j3160", "4 CPUs listed||C1 C2 C3|C1|-|-|-"},
                                         {"core-i5-8279u-vmware", "1 core, 1 thread||C1|C1|-|2400|-"},
                                         {"core-i7-4500u", "2 CPUs listed||-|-|768|2400|2401"},
                                         {"core-i7-9750h", "12 CPUs listed|hwpstate_intel|-|-|-|2600|-"},
                                         {"cortex-a53-rpi3", "4 CPUs listed||-|-|-|-|-"},
                                         {"intel-1600mhz-freebsd7", "1 core, 1 thread|est|C1 C2|C1|75|1600|1600"},
                                         {"intel-2500mhz-turbo", "1 CPU listed||C1 C2|C1|800|2500|2501"},
                                         {"smt-4-cores-8-threads", "4 cores, 8 threads||-|-|-|-|-"}}) {
        const auto os = openCaptures({fmt::format("{}freebsd/{}.sysctl", machinesFolder, file)});
        const Machine machine = detectMachine(*os);
        const Strings last = cpuTable(machine, readSettings(*os, machine)).rows.back();
        EXPECT_EQ(machine.platform, Platform::FreeBsd);
        EXPECT_EQ(fmt::format("{}|{}|{}", topologySummary(machine), machine.frequencyDriver,
                              join(Strings(last.begin() + 4, last.end()), "|")),
                  expected);
    }
}

TEST(RealMachines, PowercapFragmentsHoldOnePackage) {
    SKIP_WITHOUT_MACHINES();
    EXPECT_EQ(packagePowerZones(*openCaptures({machinesFolder + "linux/fragment-rapl-domains.tree"})).size(), 1U);
    const auto os = openCaptures({machinesFolder + "linux/fragment-rapl-package.tree"});
    EXPECT_EQ(readSettings(*os, detectMachine(*os)).powerLimitW, 125);
}

TEST(RealMachines, EveryCaptureSurvivesBeingWrittenAgain) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& entry : std::filesystem::recursive_directory_iterator(machinesFolder)) {
        const std::string path = entry.path().string();
        const std::string name = entry.path().filename().string();
        if (!contains(name, ".tree") && !contains(name, ".sysctl") &&
            !contains(path, "x86/" + name.substr(0, name.find('.')) + ".msr")) {
            continue;
        }
        SCOPED_TRACE(name);
        const auto os = openCaptures({path});
        const Machine machine = detectMachine(*os);
        const auto copy = openCaptureText(writeCapture(*os, machine));
        const Machine again = detectMachine(*copy);
        EXPECT_EQ(machineFacts(again), machineFacts(machine));
        EXPECT_EQ(ladderTable(again).rows, ladderTable(machine).rows);
        EXPECT_EQ(cpuTable(again, readSettings(*copy, again)).rows, cpuTable(machine, readSettings(*os, machine)).rows);
    }
}

TEST(RealMachines, ResidencyBetweenTwoTreesAgreesWithTurbostat) {
    SKIP_WITHOUT_MACHINES();
    const auto os = openCaptures({machinesFolder + "linux/alderlake-i7-1260p.t0.tree"});
    Machine machine = detectMachine(*os);
    machine.idleBasis = IdleBasis::Requested;
    const ReaderPtr reader = openCpuidle(*os, machine);
    Counters before;
    before.cpus.assign(machine.cpus.size(), {.online = true});
    Counters after = before;
    reader->read(before);
    Listing later;
    addCapture(LineReader::open(machinesFolder + "linux/alderlake-i7-1260p.t1.tree"), *os, later);
    reader->read(after);

    // The time between the trees was not recorded. The CPU that slept most was idle for all but a sliver of it.
    for (std::size_t cpu = 0; cpu < after.cpus.size(); ++cpu) {
        double sleptS = 0;
        for (std::size_t state = 0; state < machine.idleStates.size(); ++state) {
            sleptS += after.cpus[cpu].stateS[state] - before.cpus[cpu].stateS[state];
        }
        after.time.steadyS = std::max(after.time.steadyS, sleptS);
    }
    const CpuSample mean = meanOverAll(computeSample(machine, ClockSource::None, before, after));
    const auto log = tabbedRows("turbostat/alderlake-i7-1260p-120s.txt", "Time_Of_Day");
    for (std::size_t state = 0; state < machine.idleStates.size(); ++state) {
        Mean turbostatPct;
        for (const TabbedRow& row : log) {
            turbostatPct.add(row.at("CPU") == "-" ? parseNumber(row.at(machine.idleStates[state] + '%')) : missing);
        }
        EXPECT_NEAR(mean.statePct[state], turbostatPct.value(), 1) << machine.idleStates[state];
    }
}

} // namespace
} // namespace turboscope
