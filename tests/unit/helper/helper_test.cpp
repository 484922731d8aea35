#include "base/descriptor.h"
#include "helper/channel.h"
#include "helper/counter_service.h"
#include "helper/helper_server.h"
#include "sampling/hardware/hardware_reader.h"
#include "sampling/monitor.h"
#include "session/helper_client.h"
#include "support/test_machines.h"

#include <rapidcheck.h>

#include <regex>
#include <thread>

namespace turboscope {
namespace {

/// serveHelper() on a thread, with the front end's side of its pipes.
class ServedHelper {
public:
    ServedHelper(Os& os, Journal* journal)
        : server_([this, &os, journal] {
              serveHelper(os, journal, {requests_.reader.get(), replies_.writer.get(), stop_.reader.get()});
          }) {
        EXPECT_EQ(channel_.receive(), greeting);
    }
    ServedHelper(const ServedHelper&) = delete;
    ServedHelper& operator=(const ServedHelper&) = delete;
    ~ServedHelper() { endInput(); }

    void send(std::string_view bytes) const { writeAll(requests_.writer.get(), bytes); }
    /// Returns the reply's first word.
    std::string ask(const std::string& line) {
        channel_.send(line);
        return decodeMessage(channel_.receive().value_or("")).front().front();
    }

    void endInput() {
        requests_.writer.reset();
        if (server_.joinable()) {
            server_.join();
        }
    }
    void signal() {
        writeAll(stop_.writer.get(), "!");
        server_.join();
    }

private:
    Pipe requests_ = makePipe();
    Pipe replies_ = makePipe();
    Pipe stop_ = makePipe();
    Channel channel_{replies_.reader.get(), requests_.writer.get(), [](pollfd wanted) { return waitFor(wanted); }};
    std::thread server_;
};

std::string writeRequest(const std::string& node, const std::string& value) {
    return encodeMessage({{"write", "1", "knob"}, {node, optionalWord(value), "false"}});
}

class Helper : public testing::Test {
protected:
    Demo os{"hybrid"};
    NamedValues found = settingsOf(os);
    Journal journal;
};

TEST_F(Helper, WritesAndRestoresAtTheEndOfInput) {
    ServedHelper helper(os, &journal);
    EXPECT_EQ(helper.ask("acquire"), "ok");
    EXPECT_EQ(helper.ask(writeRequest(noTurboNode, "1")), "ok");
    EXPECT_EQ(os.text(noTurboNode), "1");
    helper.endInput();
    EXPECT_EQ(settingsOf(os), found);
}

TEST_F(Helper, RestoresOnASignalEvenIfNobodyReadsItsReplies) {
    ServedHelper helper(os, &journal);
    helper.ask("acquire");
    helper.ask(writeRequest(noTurboNode, "1"));
    helper.send(join(Strings(3000, "counters\t0 0 0\n"), ""));
    helper.signal();
    EXPECT_EQ(settingsOf(os), found);
}

TEST_F(Helper, RestoresWhatWasLeftEvenIfItIsAskedNothing) {
    SettingsChanger(os, journal).set(parseChange("turbo=off"));
    ServedHelper(os, &journal).endInput();
    EXPECT_EQ(settingsOf(os), found);
}

TEST_F(Helper, AReadOnlyOneCountsAndChangesNothing) {
    ServedHelper helper(os, nullptr);
    EXPECT_EQ(helper.ask("counters\t0 0 0"), "ok");
    EXPECT_EQ(helper.ask("acquire"), "usage");
    EXPECT_EQ(helper.ask(writeRequest(noTurboNode, "1")), "usage");
    helper.endInput();
    EXPECT_THAT(os.takeWrites(), IsEmpty());
}

TEST_F(Helper, RefusesMalformedOversizedAndOutOfRangeRequestsAndWritesNothing) {
    ServedHelper helper(os, &journal);
    EXPECT_EQ(helper.ask(writeRequest(noTurboNode, "1")), "usage") << "the journal has not been acquired";
    helper.ask("acquire");
    const std::string valid = writeRequest(noTurboNode, "1");
    const std::string limit = "/sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw";
    for (const std::string& line : Strings{"",
                                           "WRITE",
                                           "write",
                                           "write x knob",
                                           "undo",
                                           "undo -1",
                                           "wakers sched",
                                           valid + " x",
                                           valid + "\t/sys/power/state =mem false",
                                           valid + "%",
                                           valid + "%00",
                                           valid + '\0',
                                           valid + std::string(maxLineOfChannel, 'e'),
                                           "counters\t0 0",
                                           "counters\t10 0 0",
                                           "counters\t0 8192 0",
                                           "counters\t0 0 0\t0 0 0",
                                           "counters\t0 0 0\t0 0 1",
                                           writeRequest(cpuFolder + "/smt/control", "forceoff"),
                                           writeRequest(cpuFolder + "/cpu1/online", "0"),
                                           writeRequest(limit, "45000001"),
                                           writeRequest(limit, "040000000"),
                                           writeRequest(policyNode(0, "scaling_governor"), "userspace"),
                                           writeRequest(policyNode(0, "scaling_max_freq"), "nan")}) {
        EXPECT_EQ(helper.ask(line), "usage") << quote(line);
    }
    helper.send(valid); // Cut short before its newline.
    helper.endInput();
    EXPECT_THAT(os.takeWrites(), IsEmpty());
}

/// A machine on which every node exists and takes any write, so that only the helper stands in the way.
class OpenKernel : public TableOs {
public:
    using TableOs::TableOs;

    std::unique_ptr<Node> open(const std::string& name) override {
        if (!TableOs::open(name)) {
            defineWritable(name, foundIn(name));
        }
        return TableOs::open(name);
    }
    int write(const std::string& name, const std::string& value) override {
        written.emplace_back(name, value);
        open(name);
        return TableOs::write(name, value);
    }
    static std::string foundIn(const std::string& name) {
        if (name.ends_with(".choice")) {
            return "HPET(950) dummy(-1000000)";
        }
        return contains(name, "available_") || name.ends_with("_choices") ? "listed other" : "5000000";
    }

    NamedValues written;
};

/// Stated here a second time and in other terms, so that a slip in the table or in its matching shows.
bool isMeantToBeWritten(const std::string& node, const std::string& value) {
    const std::string cpu = "/sys/devices/system/cpu/";
    const std::string policy = cpu + "cpufreq/policy\\d+/";
    const std::string number = "[1-9]\\d*";
    static const std::vector<std::pair<std::regex, std::regex>> meant = [&] {
        std::vector<std::pair<std::regex, std::regex>> rows;
        for (const auto& [nodes, values] :
             NamedValues{{cpu + "smt/control", "on|off"},
                         {cpu + "(intel_pstate/no_turbo|cpufreq/boost|cpu\\d+/cpuidle/state\\d+/disable)", "0|1"},
                         {policy + "scaling_governor", "listed|other"},
                         {policy + "scaling_(max|min)_freq", number},
                         {"/sys/class/powercap/intel-rapl:\\d+/constraint_\\d+_power_limit_uw", "[1-4]\\d{6}"},
                         {"kern\\.timecounter\\.hardware", "HPET"},
                         {R"(dev\.cpu\.\d+\.cx_lowest)", "C[1-8]"},
                         {R"(kern\.sched(\.ule)?\.slice)", "[1-9]\\d{0,4}"},
                         // These are only ever put back.
                         {cpu + "cpu\\d+/online|/proc/irq/\\d+/smp_affinity_list", "5000000"},
                         {cpu + "cpufreq/ondemand(/(?!\\.\\.(/|$))[^/]*)+", "5000000|listed other"},
                         {R"(/sys/fs/cgroup(/(?!\.\./)[^/]*)+/cpuset\.cpus)", "5000000"}}) {
            rows.emplace_back(nodes, values + "|5000000");
        }
        return rows;
    }();
    return std::any_of(meant.begin(), meant.end(), [&](const auto& row) {
        return std::regex_match(node, row.first) && std::regex_match(value, row.second);
    });
}

rc::Gen<std::string> anyNode() {
    const Strings nodes{cpuFolder + "/smt/control",
                        noTurboNode,
                        cpuFolder + "/cpufreq/boost",
                        cpuFolder + "/cpu1/cpuidle/state2/disable",
                        cpuFolder + "/cpu1/online",
                        policyNode(0, "scaling_governor"),
                        policyNode(12, "scaling_max_freq"),
                        policyNode(0, "scaling_min_freq"),
                        cpuFolder + "/cpufreq/ondemand/up_threshold",
                        "/sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw",
                        "/proc/irq/9/smp_affinity_list",
                        "/sys/fs/cgroup/cpuset/a/cpuset.cpus",
                        "kern.timecounter.hardware",
                        "dev.cpu.0.cx_lowest",
                        "kern.sched.ule.slice",
                        "/etc/shadow",
                        "/sys/power/state",
                        "/proc/sys/kernel/core_pattern",
                        "kern.securelevel"};
    const Strings insertions{
        "/../../../../../../etc/shadow", "/..", "/../", "/", "#", " ", "\n", std::string(1, '\0'), "%", "*"};
    return rc::gen::exec([nodes, insertions] {
        std::string node = *rc::gen::elementOf(nodes);
        if (*rc::gen::element(true, false, false)) {
            const std::size_t at =
                *rc::gen::element(std::size_t{0}, node.size(), std::min(node.rfind('/'), node.size()));
            node.insert(at, *rc::gen::elementOf(insertions));
        }
        return node;
    });
}

TEST(NodeTable, NoRequestReachesANodeOrAValueOutsideIt) {
    std::set<std::string> reached;
    EXPECT_TRUE(rc::check([&] {
        const auto anyValue = rc::gen::element<std::string>(
            "", "=0", "=1", "=on", "=off", "=forceoff", "=listed", "=unlisted", "=2000000", "=5000001", "=-1", "=1e6",
            "=01", "=1\n0", "= 1", "=", "=HPET", "=dummy", "=C3", "=C9", "=on off");
        OpenKernel kernel(*rc::gen::element(Platform::Linux, Platform::Linux, Platform::FreeBsd));
        Journal journal;
        ServedHelper helper(kernel, &journal);
        helper.ask("acquire");
        for (int step = 0; step < 60; ++step) {
            const std::string id = *rc::gen::element<std::string>("1", "2");
            Message request{*rc::gen::weightedElement<Record>(
                {{8, {"write", id, "knob"}}, {1, {"settle", id}}, {1, {"undo", id}}})};
            for (int nodes = *rc::gen::element(1, 1, 2); nodes > 0; --nodes) {
                request.push_back({*anyNode(), *anyValue, *rc::gen::element<std::string>("true", "false")});
            }
            helper.ask(encodeMessage(request));
        }
        helper.endInput();
        for (const auto& [node, value] : kernel.written) {
            RC_LOG() << node << '=' << value << '\n';
            RC_ASSERT(isMeantToBeWritten(node, value));
            RC_ASSERT(kernel.text(node) == OpenKernel::foundIn(node) || kernel.text(node) == noCapKhz);
            reached.insert(node);
        }
    }));
    EXPECT_GE(reached.size(), 8) << "too few requests were valid for the property to mean anything";
}

TEST(NodeTable, AWildcardNeverLeadsOutOfItsFolder) {
    EXPECT_NE(findRule(Platform::Linux, "/sys/fs/cgroup/cpuset/a b/cpuset.cpus"), nullptr);
    for (const std::string& node :
         Strings{"/sys/fs/cgroup/../../../home/cpuset.cpus", cpuFolder + "/cpufreq/ondemand/..",
                 cpuFolder + "/cpufreq/../../../../../home/ondemand/file", "dev.cpu.0.freq"}) {
        EXPECT_EQ(findRule(Platform::Linux, node), nullptr) << node;
    }
}

TEST(Messages, AnyWordsComeBackAsTheyWere) {
    EXPECT_TRUE(rc::check([] {
        const auto word = rc::gen::container<std::string>(rc::gen::nonZero<char>());
        const auto record = rc::gen::nonEmpty(rc::gen::container<Record>(word));
        const Message message = *rc::gen::resize(12, rc::gen::nonEmpty(rc::gen::container<Message>(record)));
        RC_ASSERT(!contains(encodeMessage(message), "\n"));
        RC_ASSERT(decodeMessage(encodeMessage(message)) == message);
    }));
}

/// What the helper or the reader is to a front end, without the process.
class ServedCounters : public CounterAccess {
public:
    ServedCounters(Os& os, EnergyDetail energy, double spacingS)
        : service_(os, energy, spacingS), spacingS_(spacingS) {}

    void prepare(const CpuSet& cpus) override { service_.counters().prepare(cpus); }
    void read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) override {
        takeReadings(decodeMessage(encodeMessage(service_.answer(counterRequest(queries)))), readings);
    }
    [[nodiscard]] double shortestIntervalS() const override { return spacingS_; }

    [[nodiscard]] std::optional<std::uint64_t> value(const CounterQuery& query) {
        CounterReading reading;
        read({&query, 1}, {&reading, 1});
        return reading.values.front();
    }

private:
    CounterService service_;
    double spacingS_;
};

TEST_F(Helper, ReadingsKeepTheirSpacingFromTheFirst) {
    for (const double spacingS : {helperSpacingS, readerSpacingS}) {
        ServedCounters counters(os, EnergyDetail::None, spacingS);
        const double startS = os.steadyS();
        for (int request = 0; request < 11; ++request) {
            EXPECT_TRUE(counters.value({CounterSet::Clocks}));
        }
        EXPECT_NEAR(os.steadyS() - startS, 10 * spacingS, 1e-6);
    }
}

TEST_F(Helper, EnergyIsCoarseForTheHelperAndAbsentForTheReader) {
    os.define("/sys/class/powercap/intel-rapl:0/energy_uj", "123456789");
    os.define("/sys/bus/event_source/devices/power/type", "11");
    os.define("/sys/bus/event_source/devices/power/events/energy-pkg", "event=0x611");
    ServedCounters helper(os, EnergyDetail::Coarse, 0);
    ServedCounters reader(os, EnergyDetail::None, 0);
    EXPECT_EQ(helper.value({CounterSet::ZoneEnergy}), 123450000U);
    for (const CounterQuery& query : {CounterQuery{CounterSet::ZoneEnergy}, CounterQuery{CounterSet::PackageEnergy},
                                      CounterQuery{CounterSet::Register, 0, msr::packageEnergy}}) {
        EXPECT_TRUE(helper.value(query));
        EXPECT_FALSE(reader.value(query));
    }
    EXPECT_TRUE(reader.value({CounterSet::Register, 0, msr::turboRatios}));
    EXPECT_TRUE(os.readMsr(0, msr::aperf));
    EXPECT_FALSE(helper.value({CounterSet::Register, 0, msr::aperf})) << "it is not in the list";
}

TEST_F(Helper, OneRequestReadsAPackagesEnergyOnceThroughAllItsCpus) {
    struct Counting : Demo {
        using Demo::Demo;
        std::uint64_t reads = 0;
        std::optional<std::uint64_t> readMsr(int /*cpu*/, std::uint32_t /*address*/) override { return ++reads << 20U; }
    } counting("server:4");
    std::vector<CounterQuery> queries;
    for (const int cpu : {0, 1, 2, 3}) {
        counting.define(fmt::format("{}/cpu{}/topology/core_siblings_list", cpuFolder, cpu), cpu < 2 ? "0-1" : "2,3");
        queries.push_back({CounterSet::Register, cpu, msr::packageEnergy});
    }
    std::vector<CounterReading> readings(queries.size());
    RawCounters(counting, EnergyDetail::Coarse).read(queries, readings);
    EXPECT_EQ(counting.reads, 2);
    EXPECT_EQ(readings[1].values, readings[0].values);
    EXPECT_NE(readings[2].values, readings[0].values);
}

TEST_F(Helper, AnUndoOutOfOrderLeavesNothingChanged) {
    JournallingWriter writer(os, journal);
    writer.acquire();
    writer.write(1, "turbo", {{noTurboNode, "1"}});
    writer.write(2, "other", {{noTurboNode, std::nullopt}});
    writer.undo(1);
    writer.release();
    EXPECT_EQ(settingsOf(os), found);
}

/// The machine as an ordinary user finds it, with its time kept in step with the one that root reads.
struct Unprivileged : Demo {
    using Demo::Demo;
    std::optional<std::uint64_t> readMsr(int /*cpu*/, std::uint32_t /*address*/) override { return std::nullopt; }
    std::unique_ptr<PerfGroup> openPerf(int /*cpu*/, std::span<const PerfEvent> /*events*/) override { return nullptr; }
    [[nodiscard]] bool privileged() const override { return false; }
    void sleep(double seconds) override {
        Demo::sleep(seconds);
        ofRoot->sleep(seconds);
    }
    Os* ofRoot = nullptr;
};

TEST_F(Helper, ItsCountersOrTheReadersUpgradeARunningSampler) {
    for (const EnergyDetail energy : {EnergyDetail::Coarse, EnergyDetail::None}) {
        Demo rootOs("hybrid");
        Unprivileged userOs("hybrid");
        userOs.ofRoot = &rootOs;
        Sampler sampler(userOs, {});
        EXPECT_NE(sampler.source(), ClockSource::Perf);
        EXPECT_THAT(sampler.machine()->kinds.front().ladder, IsEmpty());

        const auto access = std::make_shared<ServedCounters>(rootOs, energy, 0);
        sampler.reconfigure({.hardware = openHardware(userOs, access, true, false),
                             .registers = readModelRegisters(*access, sampler.machine()->online())});
        rootOs.setLoad(0, 1);
        userOs.setLoad(0, 1);
        userOs.sleep(1);
        const Sample sample = sampler.take();
        EXPECT_EQ(sampler.source(), ClockSource::Perf);
        EXPECT_NEAR(sample.cpus.at(0).busyMhz, sampler.machine()->kinds.front().ladder.at(0).mhz, 50);
        EXPECT_TRUE(sample.packages.at(0).limits);
        EXPECT_EQ(sample.packages.at(0).watts > 0, energy == EnergyDetail::Coarse);
    }
}

TEST_F(Helper, SamplingFasterThanTheReaderAnswersDoesWithoutIt) {
    Unprivileged userOs("hybrid");
    userOs.ofRoot = &os;
    const auto access = std::make_shared<ServedCounters>(os, EnergyDetail::None, readerSpacingS);
    Monitor monitor(userOs, {.hardware = openHardware(userOs, access, true, false)}, 0.05, false, [](const Update&) {});
    EXPECT_NE(monitor.sampler().source(), ClockSource::Perf);
    monitor.setInterval(0.1);
    EXPECT_EQ(monitor.sampler().source(), ClockSource::Perf);
}

/// A stand-in for the helper, as a shell script.
HelperLaunch scriptedHelper(const std::string& script) {
    return {.commands = {{"/bin/sh", "-c", script}}};
}

TEST(HelperClient, PassesRefusalsOnAndNoticesALostHelper) {
    const std::atomic<bool> cancelled = false;
    HelperClient client(scriptedHelper(R"(echo '{"protocol":2}'; read x; echo usage no; read x)"), cancelled);
    EXPECT_THROW(client.write(1, "turbo", {{noTurboNode, "maybe"}}), UsageError);
    EXPECT_FALSE(client.lost());
    EXPECT_THROW(client.release(), HelperLost);
    EXPECT_TRUE(client.lost());
    const CounterQuery query;
    CounterReading reading{1, {2}};
    client.read({&query, 1}, {&reading, 1});
    EXPECT_FALSE(reading.values.front());
}

TEST(HelperClient, RefusesAnotherReleaseAndStopsWaitingWhenCancelled) {
    const auto failure = [](const std::string& script, const std::atomic<bool>& cancelled) {
        return errorOf([&] { const HelperClient client(scriptedHelper(script), cancelled); });
    };
    EXPECT_THAT(failure(R"(echo '{"protocol":1,"restored":[]}')", false), HasSubstr("another release"));
    EXPECT_EQ(failure("read password", true), "authentication was cancelled");
}

} // namespace
} // namespace turboscope
