#include "base/error.h"
#include "os/native.h"
#include "os/own_cost.h"
#include "sampling/probe.h"
#include "workloads/loads.h"

#include <atomic>
#include <csignal>
#include <future>
#include <list>
#include <thread>

namespace turboscope {
namespace {

class Workers : public Load {
public:
    ~Workers() override {
        stopping_ = true;
        for (Worker& worker : workers_) {
            if (worker.thread.joinable()) {
                worker.thread.join();
            }
        }
    }

    std::future<void> add(const LoadSpec& spec, const CpuSet& cpus) {
        Worker& worker = workers_.emplace_back();
        std::future<void> started = worker.started.get_future();
        worker.thread = std::thread([this, &worker, spec, cpus] { work(worker, spec, cpus); });
        return started;
    }

    Tally tally() override {
        Tally tally;
        for (Worker& worker : workers_) {
            const std::lock_guard guard(worker.mutex);
            tally.push_back(worker.tally);
        }
        return tally;
    }

    bool leftItsCpus() override { return moved_; }

private:
    struct Worker {
        std::thread thread;
        std::promise<void> started;
        std::mutex mutex;
        WorkerTally tally;
    };

    static Step prepare(const LoadSpec& spec, const CpuSet& cpus) {
        becomeWorkerOn(cpus);
        if (spec.probeClock) {
            counterNs(); // Or the first probe would sleep, and find an idle core's clock.
        }
        return findWorkload(spec.workload).isCost ? makeCostStep(spec, without(spec.cpus, cpus)) : makeRateStep(spec);
    }

    void work(Worker& worker, const LoadSpec& spec, const CpuSet& cpus) {
        Step step;
        try {
            step = prepare(spec, cpus);
            worker.started.set_value();
        } catch (const std::exception&) {
            worker.started.set_exception(std::current_exception());
            return;
        }
        WorkerTally tally;
        double lastS = steadySeconds();
        for (double checkS = lastS; !stopping_;) {
            const StepResult result = step();
            const double nowS = steadySeconds();
            tally.count += result.count;
            tally.seconds += knownOr(result.seconds, nowS - lastS);
            lastS = nowS;
            if (nowS >= checkS) {
                checkS = nowS + 0.05;
                // Before any system call: a clock that wide vectors have lowered is back within a millisecond.
                if (const double mhz = spec.probeClock ? probeThisCpuMhz() : missing; known(mhz)) {
                    tally.probedMhzSum += mhz;
                    ++tally.probes;
                }
                if (mayRunOutside(0, cpus)) { // Unplugging a CPU moves its threads.
                    moved_ = true;
                }
            }
            tally.cpuS = threadCost().cpuS;
            const std::lock_guard guard(worker.mutex);
            worker.tally = tally;
        }
    }

    std::list<Worker> workers_;
    std::atomic<bool> stopping_ = false;
    std::atomic<bool> moved_ = false;
};

} // namespace

void becomeWorkerOn(const CpuSet& cpus) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr); // Signals are for the thread that waits.
    // The kernel quietly narrows a mask, so it is read back.
    if (!pinThread(cpus) || affinityOf(0) != cpus) {
        throw Error("the kernel would not pin a worker to {}", describeCpus(cpus));
    }
}

std::unique_ptr<Load> startWorkers(const LoadSpec& spec) {
    auto workers = std::make_unique<Workers>();
    std::vector<std::future<void>> starts;
    if (spec.workload == "wake" || spec.workload == "shootdown") {
        starts.push_back(workers->add(spec, {*spec.cpus.begin()})); // The other CPUs are there to sleep.
    } else if (spec.threads > 0) {
        std::generate_n(std::back_inserter(starts), spec.threads, [&] { return workers->add(spec, spec.cpus); });
    } else {
        std::ranges::transform(spec.cpus, std::back_inserter(starts),
                               [&](int cpu) { return workers->add(spec, {cpu}); });
    }
    for (auto& start : starts) {
        start.get();
    }
    return workers;
}

} // namespace turboscope
