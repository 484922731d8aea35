#include "session/reader_client.h"

#include "base/cpu_set.h"
#include "helper/counter_service.h"

namespace turboscope {

std::shared_ptr<ReaderClient> ReaderClient::start(KernelReader& kernel, const CpuSet& cpus) {
    auto client = std::make_shared<ReaderClient>(kernel, readerCommand);
    client->prepare(cpus);
    return client->program_ ? client : nullptr;
}

void ReaderClient::restart() {
    static const std::atomic<bool> neverCancelled = false;
    program_.reset();
    ofEndedReaders_ = ofEndedReaders_ + std::exchange(ofReader_, {});
    online_ = kernel_.text(cpuFolder + "/online");
    try {
        if (auto command = command_()) {
            command->push_back(formatCpuList(cpus_));
            program_ = std::make_unique<PrivilegedProgram>(HelperLaunch{.commands = {*command}}, neverCancelled);
        }
    } catch (const Error&) {
        program_.reset();
    }
    // The seat may be another user's for a while.
    constexpr double retryS = 10;
    nextTryS_ = program_ ? 0 : kernel_.steadyS() + retryS;
}

void ReaderClient::prepare(const CpuSet& cpus) {
    const std::lock_guard guard(mutex_);
    if (!program_ || !without(cpus, cpus_).empty() || online_ != kernel_.text(cpuFolder + "/online")) {
        cpus_ = cpus;
        restart();
    }
}

void ReaderClient::read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) {
    const std::lock_guard guard(mutex_);
    // A reader ends when its events have died in a suspend or a hotplug.
    for (int attempt = 0; attempt < 2; ++attempt) {
        if (!program_ && kernel_.steadyS() >= nextTryS_) {
            restart();
        }
        try {
            if (program_) {
                ofReader_ = takeReadings(program_->ask(counterRequest(queries)), readings);
                return;
            }
        } catch (const HelperLost&) {
            program_.reset();
        }
    }
    std::ranges::fill(readings, CounterReading());
}

Cost ReaderClient::cost() {
    const std::lock_guard guard(mutex_);
    return ofEndedReaders_ + ofReader_;
}

double ReaderClient::shortestIntervalS() const {
    return readerSpacingS;
}

} // namespace turboscope
