#include "helper/wake_tally.h"
#include "sampling/readers.h"

namespace turboscope {
namespace {

class ProcStatReader : public CounterReader {
public:
    explicit ProcStatReader(std::unique_ptr<Node> node) : node_(std::move(node)) {}

    void read(Counters& counters) override {
        std::string_view text = node_->read().value_or("");
        while (text.starts_with("cpu")) {
            std::string_view line = takeUntil(text, '\n');
            const auto id = parseUnsigned(takeWord(line).substr(3));
            if (!id || *id >= maxCpus) {
                continue;
            }
            // Guest time, which follows these, is in user and nice already.
            enum Field { User, Nice, System, Idle, IoWait, Irq, SoftIrq, Steal, Count };
            std::array<double, Count> ticks{};
            for (double& value : ticks) {
                value = static_cast<double>(parseUnsigned(takeWord(line, " ")).value_or(0));
            }
            counters.cpus.resize(std::max<std::size_t>(counters.cpus.size(), *id + 1));
            CpuCounters& cpu = counters.cpus[*id];
            cpu.online = true;
            cpu.busyTicks = ticks[User] + ticks[Nice] + ticks[System] + ticks[Irq] + ticks[SoftIrq];
            cpu.idleTicks = ticks[Idle] + ticks[IoWait];
            cpu.stolenTicks = ticks[Steal];
        }
    }

private:
    std::unique_ptr<Node> node_;
};

class ProcInterruptsReader : public CounterReader {
public:
    explicit ProcInterruptsReader(std::unique_ptr<Node> node) : node_(std::move(node)) {}

    void read(Counters& counters) override {
        std::string_view text = node_->read().value_or("");
        columns_.clear();
        std::string_view header = takeUntil(text, '\n');
        for (auto name = takeWord(header); name.starts_with("CPU"); name = takeWord(header)) {
            const std::size_t id = parseUnsigned(name.substr(3)).value_or(maxCpus);
            if (id >= counters.cpus.size()) {
                return; // It came online a moment ago.
            }
            columns_.push_back(&counters.cpus[id]);
            columns_.back()->interrupts = columns_.back()->timerInterrupts = columns_.back()->ipis = 0;
        }
        counts_.resize(columns_.size());
        mostGrowth_ = 0;
        counters.busiestInterrupt.reserve(longestName);
        for (std::size_t row = 0; !text.empty(); ++row) {
            readRow(row, takeUntil(text, '\n'), counters.busiestInterrupt);
        }
    }

private:
    static constexpr std::size_t longestName = 60;

    void readRow(std::size_t row, std::string_view line, std::string& busiest) {
        const std::string_view label = trim(takeUntil(line, ':'));
        if (label == "ERR" || label == "MIS" || label == "Err" || label == "MCP") {
            return; // One count for the whole machine, or no interrupt.
        }
        double total = 0;
        for (double& count : counts_) {
            const auto value = parseUnsigned(takeWord(line, " "));
            if (!value) {
                return;
            }
            total += count = static_cast<double>(*value);
        }
        line = trim(line);
        const WakeEventType type = parseUnsigned(label) ? typeOfInterrupt(line) : WakeEventType::Device;
        if (type == WakeEventType::Ipi) {
            return; // Xen counts these in the named rows too.
        }
        // Under Hyper-V, as in WSL2 and on Azure, the hypervisor's timer takes the place of the APIC's.
        const bool timer = label == "LOC" || label == "HVS" || type == WakeEventType::LocalTimer;
        const bool ipi =
            label == "RES" || label == "CAL" || label == "TLB" || label == "DBL" || label.starts_with("IPI");
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            columns_[i]->interrupts += counts_[i];
            columns_[i]->timerInterrupts += timer ? counts_[i] : 0;
            columns_[i]->ipis += ipi ? counts_[i] : 0;
        }
        totals_.resize(std::max(totals_.size(), row + 1), missing);
        // A busy CPU's own ticks would hide every other source.
        if (const double more = growth(std::exchange(totals_[row], total), total); !timer && more > mostGrowth_) {
            mostGrowth_ = more;
            busiest.assign((parseUnsigned(label) ? line.substr(line.rfind(' ') + 1) : line).substr(0, longestName));
        }
    }

    std::unique_ptr<Node> node_;
    std::vector<CpuCounters*> columns_;
    std::vector<double> counts_;
    std::vector<double> totals_;
    double mostGrowth_ = 0;
};

} // namespace

ReaderPtr openProcStat(Os& os) {
    auto node = os.open("/proc/stat");
    return node ? std::make_unique<ProcStatReader>(std::move(node)) : nullptr;
}

ReaderPtr openProcInterrupts(Os& os) {
    auto node = os.open("/proc/interrupts");
    return node ? std::make_unique<ProcInterruptsReader>(std::move(node)) : nullptr;
}

} // namespace turboscope
