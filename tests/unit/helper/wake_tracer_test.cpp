#include "helper/wake_tracer.h"

#include "base/error.h"
#include "simulator/simulator.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <deque>

namespace turboscope {
namespace {

/// The fields of every made-up event. The format file below describes them.
struct RawRecord {
    std::uint16_t id = 0;
    std::uint8_t flags = 0;
    std::uint8_t unused = 0;
    std::int32_t runningPid = 0;
    std::array<char, 16> name{};
    std::uint64_t function = 0;
    std::uint32_t number = 0;
    std::uint32_t padding = 0;
};
constexpr std::string_view rawFormat = "field:unsigned char common_flags; offset:2; size:1;\n"
                                       "field:int common_pid; offset:4; size:4;\n"
                                       "field:char comm[16]; offset:8; size:16;\n"
                                       "field:char next_comm[16]; offset:8; size:16;\n"
                                       "field:void * function; offset:24; size:8;\n"
                                       "field:u32 state; offset:32; size:4;\n"
                                       "field:pid_t pid; offset:32; size:4;\n"
                                       "field:pid_t next_pid; offset:32; size:4;\n"
                                       "field:int cpu; offset:32; size:4;\n"
                                       "field:int irq; offset:32; size:4;\n";
constexpr std::uint64_t timerAddress = 0xFFFFFFFF81000010;

/// A machine whose rings hold what a test has put there.
class ScriptedKernel : public Simulator {
public:
    using Records = std::deque<std::pair<std::uint64_t, RawRecord>>;

    ScriptedKernel() : Simulator("hybrid", Clock::Fake) {}

    void add(int cpu, std::uint64_t timeUs, std::string_view event, RawRecord record, std::string_view name = {}) {
        record.id = idOf(event);
        name.copy(record.name.data(), record.name.size());
        records_[cpu].emplace_back(1000 * timeUs, record);
    }
    std::unique_ptr<Tracepoints> openTracepoints() override { return std::make_unique<Points>(*this); }

    std::function<bool(int cpu)> opensRing = [](int /*cpu*/) { return true; };

private:
    class Ring : public TraceRing {
    public:
        explicit Ring(Records& records) : records_(records) {}
        [[nodiscard]] int descriptor() const override { return -1; }
        void start() override {}
        bool refresh() override { return true; }
        std::optional<TraceRecord> next() override {
            if (records_.empty()) {
                return std::nullopt;
            }
            given_ = records_.front();
            records_.pop_front();
            return TraceRecord{given_.first, {reinterpret_cast<const char*>(&given_.second), sizeof(RawRecord)}};
        }

    private:
        Records& records_;
        Records::value_type given_;
    };
    class Points : public Tracepoints {
    public:
        explicit Points(ScriptedKernel& kernel) : kernel_(kernel) {}
        std::string eventFile(std::string_view event, std::string_view file) override {
            const std::uint16_t id = kernel_.idOf(event);
            return file == "id" ? std::to_string(id) : fmt::format("\nID: {}\n{}", id, rawFormat);
        }
        void readSymbols() override {}
        std::unique_ptr<TraceRing> openRing(int cpu, std::span<const std::uint64_t> /*ids*/,
                                            std::size_t /*bytes*/) override {
            return kernel_.opensRing(cpu) ? std::make_unique<Ring>(kernel_.records_[cpu]) : nullptr;
        }
        [[nodiscard]] std::string_view functionAt(std::uint64_t address) const override {
            return address == timerAddress ? "watchdog_timer_fn" : "";
        }

    private:
        ScriptedKernel& kernel_;
    };

    std::uint16_t idOf(std::string_view event) {
        return ids_.try_emplace(std::string(event), static_cast<std::uint16_t>(300 + ids_.size())).first->second;
    }

    std::map<std::string, std::uint16_t> ids_;
    std::map<int, Records> records_;
};

class WakeTrace : public testing::Test {
protected:
    /// The CPU sleeps from `fromUs` for 50 µs.
    void sleeps(int cpu, std::uint64_t fromUs) {
        kernel.add(cpu, fromUs, "power/cpu_idle", {.number = 1});
        kernel.add(cpu, fromUs + 50, "power/cpu_idle", {.number = WakeEvent::noNumber});
    }
    /// The records of each CPU's causes, after its own record if it has lost events.
    std::map<int, Message> totals() {
        kernel.sleep(1);
        std::map<int, Message> byCpu;
        int cpu = -1;
        for (const Record& record : tracer.take()) {
            cpu += record[0] == "cpu" ? 1 : 0;
            if (record[0] == "cause" || (record[0] == "cpu" && record[2] != "0")) {
                byCpu[cpu].push_back(record);
            }
        }
        return byCpu;
    }

    ScriptedKernel kernel;
    WakeTracer tracer{kernel, OpenTrace(kernel)};
};

TEST_F(WakeTrace, RingsAreMergedByTimeSoThatEachSideOfAPingPongNamesTheOther) {
    const std::array<std::string_view, 2> names{"ping", "sixteen-letters!"};
    for (std::uint32_t turn = 0; turn < 21; ++turn) {
        const int cpu = static_cast<int>(turn % 2);
        const std::uint64_t startUs = 10000 * std::uint64_t{turn + 1};
        // A name that fills its field has no zero after it.
        const RawRecord task{.runningPid = 11 - cpu, .function = timerAddress, .number = 10 + turn % 2};
        if (turn > 0) {
            sleeps(cpu, startUs);
            kernel.add(1 - cpu, startUs + 40, "sched/sched_waking", task, names.at(cpu));
        }
        kernel.add(cpu, startUs + 60, "sched/sched_switch", task, names.at(cpu));
    }
    auto cpus = totals();
    EXPECT_EQ(cpus[0], (Message{recordOf("cause", "task", "ping", 10, "sixteen-letters!", 11, -1, 10)}));
    EXPECT_EQ(cpus[1], (Message{recordOf("cause", "task", "sixteen-letters!", 11, "ping", 10, -1, 10)}));
}

TEST_F(WakeTrace, OfRecordsWithTheSameTimeTheLowerCpusComesFirst) {
    kernel.add(0, 50, "sched/sched_switch", {.number = 7}, "caller");
    sleeps(1, 100);
    kernel.add(0, 150, "ipi/ipi_send_cpu", {.runningPid = 7, .number = 1});
    sleeps(1, 200);
    EXPECT_EQ(totals()[1], (Message{recordOf("cause", "ipi", "", 0, "caller", 7, -1, 1)}));
}

TEST_F(WakeTrace, ARecordOfNoKnownEventCountsAsLostWithTheSleepThatItInterrupts) {
    sleeps(1, 100);
    kernel.add(1, 160, "never/traced", {});
    sleeps(1, 200);
    EXPECT_EQ(totals()[1], Message{recordOf("cpu", 1, 1)});
}

TEST_F(WakeTrace, NothingOfOneWakeUpsCauseIsLeftInTheNext) {
    kernel.add(0, 50, "sched/sched_switch", {.number = 7}, "caller");
    sleeps(1, 100);
    kernel.add(0, 140, "sched/sched_waking", {.runningPid = 7, .number = 8}, "called");
    kernel.add(1, 160, "sched/sched_switch", {.number = 8}, "called");
    sleeps(1, 200);
    kernel.add(1, 260, "irq/irq_handler_entry", {.flags = 8, .number = 4});
    sleeps(1, 300);
    kernel.add(1, 360, "timer/hrtimer_expire_entry", {.flags = 8, .function = timerAddress});
    sleeps(1, 400);
    sleeps(1, 500);
    EXPECT_EQ(totals()[1], (Message{recordOf("cause", "task", "called", 8, "caller", 7, -1, 1),
                                    recordOf("cause", "timer", "watchdog_timer_fn", 0, "", 0, -1, 1),
                                    recordOf("cause", "interrupt", "", 0, "", 0, 4, 1),
                                    recordOf("cause", "unknown", "", 0, "", 0, -1, 1)}));
}

std::vector<int> cpusInTotals(ScriptedKernel& kernel, WakeTracer& tracer) {
    kernel.sleep(1);
    std::vector<int> cpus;
    for (const Record& record : tracer.take()) {
        if (record[0] == "cpu") {
            cpus.push_back(std::stoi(record[1]));
        }
    }
    return cpus;
}

TEST(WakeTraceStart, LeavesOutACpuThatIsGoingOfflineAndTracesTheOthers) {
    ScriptedKernel kernel;
    kernel.opensRing = [](int cpu) { return cpu != 1; };
    WakeTracer tracer(kernel, OpenTrace(kernel));
    const std::vector<int> cpus = cpusInTotals(kernel, tracer);
    EXPECT_EQ(cpus.size(), 15);
    EXPECT_FALSE(contains(cpus, 1));

    kernel.opensRing = [](int /*cpu*/) { return false; };
    EXPECT_THROW(OpenTrace{kernel}, Error);
}

TEST(WakeTraceStart, CountsTheCpusThatHaveRingsWhateverIsPluggedJustAfter) {
    ScriptedKernel kernel;
    kernel.write(cpuFolder + "/cpu1/online", "0");
    OpenTrace trace(kernel);
    kernel.write(cpuFolder + "/cpu1/online", "1");
    kernel.write(cpuFolder + "/cpu15/online", "0");
    kernel.add(15, 100, "power/cpu_idle", {.number = 1});
    WakeTracer tracer(kernel, std::move(trace));
    const std::vector<int> cpus = cpusInTotals(kernel, tracer);
    EXPECT_FALSE(contains(cpus, 1));
    EXPECT_TRUE(contains(cpus, 15));
}

} // namespace
} // namespace turboscope
