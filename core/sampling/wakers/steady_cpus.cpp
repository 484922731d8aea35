#include "sampling/wakers/steady_cpus.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

class SteadyCpuWakers : public WakerSource {
public:
    SteadyCpuWakers(Os& os, CpuSet online, std::unique_ptr<WakerSource> source, NoteSink note)
        : os_(os), steady_(std::move(online)), source_(std::move(source)), note_(std::move(note)) {}

    [[nodiscard]] WakerMethod method() const override { return source_->method(); }

    WakersPtr take(std::size_t mostCauses) override {
        const WakersPtr all = source_->take(mostCauses);
        dropOfflineCpus();
        if (!all) {
            return nullptr;
        }
        auto wakers = std::make_shared<Wakers>(*all);
        std::erase_if(wakers->cpus, [&](const CpuWakers& cpu) { return !steady_.contains(cpu.cpu); });
        return wakers;
    }

private:
    void dropOfflineCpus() {
        const CpuSet online = os_.cpuList(cpuFolder + "/online"); // Empty on FreeBSD, which unplugs none.
        if (const CpuSet gone = without(steady_, online); !online.empty() && !gone.empty()) {
            steady_ = without(steady_, gone);
            note_(fmt::format("no longer counting {}, which went offline", describeCpus(gone)));
        }
    }

    Os& os_;
    CpuSet steady_;
    std::unique_ptr<WakerSource> source_;
    NoteSink note_;
};

} // namespace

std::unique_ptr<WakerSource> keptToSteadyCpus(Os& os, const Machine& machine, std::unique_ptr<WakerSource> source,
                                              NoteSink note) {
    return std::make_unique<SteadyCpuWakers>(os, machine.online(), std::move(source), std::move(note));
}

} // namespace turboscope
