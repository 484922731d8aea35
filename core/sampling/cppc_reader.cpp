#include "machine/cpu_models.h"
#include "sampling/probe.h"
#include "sampling/readers.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

class CppcReader : public CounterReader {
public:
    CppcReader(Os& os, const Machine& machine, const CpuSet& cpus) {
        double mperfMhz = missing;
        for (const int id : cpus) {
            const std::string folder = fmt::format("{}/cpu{}/acpi_cppc/", cpuFolder, id);
            if (auto node = os.open(folder + "feedback_ctrs")) {
                const double declaredMhz = os.number(folder + "reference_perf") * os.number(folder + "nominal_freq") /
                                           os.number(folder + "nominal_perf");
                // On x86 the reference counter is MPERF.
                if (cpus_.empty()) {
                    mperfMhz = readCounterRates(os, machine.identity, id, os.readMsr(id, msr::platformInfo)).mperfMhz;
                }
                cpus_.push_back(
                    {id, std::move(node), knownOr(mperfMhz, knownOr(machine.identity.tscMhz, declaredMhz))});
            }
        }
    }

    [[nodiscard]] bool empty() const { return cpus_.empty(); }

    void read(Counters& counters) override {
        for (const OneCpu& entry : cpus_) {
            std::string_view text = entry.node->read().value_or(""); // "ref:123 del:456"
            const auto next = [&] {
                takeUntil(text, ':');
                return parseNumber(takeWord(text));
            };
            CpuCounters& cpu = counters.cpus[entry.id];
            cpu.cppcReference = next();
            cpu.cppcDelivered = next();
            cpu.cppcReferenceMhz = entry.referenceMhz;
        }
    }

private:
    struct OneCpu {
        int id;
        std::unique_ptr<Node> node;
        double referenceMhz;
    };
    std::vector<OneCpu> cpus_;
};

} // namespace

ReaderPtr openCppc(Os& os, const Machine& machine, const CpuSet& cpus) {
    auto reader = std::make_unique<CppcReader>(os, machine, cpus);
    return reader->empty() ? nullptr : std::move(reader);
}

std::string cppcFault(Os& os, const Machine& machine, const CpuSet& probeable) {
    if (probeable.empty()) {
        return "there is no CPU on which to check it against the probe";
    }
    const int cpu = *probeable.begin();
    const ReaderPtr reader = openCppc(os, machine, {cpu});
    if (!reader) {
        return "the firmware offers no CPPC counters";
    }
    Counters before;
    before.cpus.resize(cpu + 1);
    Counters after = before;
    const double startS = os.now().steadyS;
    reader->read(before);
    if (os.now().steadyS - startS > 0.002) {
        return "each read waits for the firmware";
    }
    // The firmware picks the registers, and may declare their rate wrongly. So keep the CPU busy and compare.
    const std::vector<int> again(200, cpu);
    std::vector<double> probed(again.size());
    os.probe(again, probed, probeThisCpuMhz);
    reader->read(after);
    const double probeMhz = averageOf(probed);
    const CpuCounters& first = before.cpus.back();
    const CpuCounters& last = after.cpus.back();
    const double mhz = last.cppcReferenceMhz * growth(first.cppcDelivered, last.cppcDelivered) /
                       growth(first.cppcReference, last.cppcReference);
    return std::abs(mhz / probeMhz - 1) < 0.1 ? "" : "its counters do not agree with the probe";
}

} // namespace turboscope
