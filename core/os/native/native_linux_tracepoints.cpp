#include "base/error.h"
#include "os/native/native_kernel.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <charconv>
#include <fstream>
#include <vector>

namespace turboscope {
namespace {

/// Empty if the CPU is offline, which perf knows a while before sysfs shows it.
std::vector<Descriptor> openTraceEvents(int cpu, std::span<const std::uint64_t> ids, std::size_t bytes) {
    std::vector<Descriptor> events;
    for (const std::uint64_t id : ids) {
        perf_event_attr attributes{};
        attributes.size = sizeof attributes;
        attributes.type = PERF_TYPE_TRACEPOINT;
        attributes.config = id;
        attributes.disabled = 1;
        attributes.sample_period = 1;
        attributes.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
        attributes.use_clockid = 1; // So that the times of different CPUs can be compared.
        attributes.clockid = CLOCK_MONOTONIC;
        attributes.watermark = 1;
        attributes.wakeup_watermark = static_cast<std::uint32_t>(bytes / 2);
        events.emplace_back(
            static_cast<int>(syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
        if (!events.back() && errno == ENODEV) {
            return {};
        }
        if (!events.back()) {
            throw Error("the kernel refuses to trace CPU {}: {}", cpu, errnoText(errno));
        }
    }
    return events;
}

class PerfRing : public TraceRing {
public:
    PerfRing(int cpu, std::vector<Descriptor> events, std::size_t bytes)
        : mappedBytes_(bytes + static_cast<std::size_t>(getpagesize())), events_(std::move(events)) {
        void* mapped = mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_SHARED, events_.at(0).get(), 0);
        if (mapped == MAP_FAILED) {
            throw Error("cannot map the trace of CPU {}: {}", cpu, errnoText(errno));
        }
        page_ = {static_cast<perf_event_mmap_page*>(mapped), [size = mappedBytes_](void* at) { munmap(at, size); }};
        data_ = {static_cast<const char*>(mapped) + (mappedBytes_ - bytes), bytes};
        for (std::size_t i = 1; i < events_.size(); ++i) {
            if (ioctl(events_[i].get(), PERF_EVENT_IOC_SET_OUTPUT, events_[0].get()) != 0) {
                throw Error("cannot join the traces of CPU {}: {}", cpu, errnoText(errno));
            }
        }
    }

    [[nodiscard]] int descriptor() const override { return events_.front().get(); }

    void start() override {
        for (const Descriptor& event : events_) {
            if (ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0) != 0) {
                throw Error("cannot start the trace: {}", errnoText(errno));
            }
        }
    }

    bool refresh() override {
        constexpr std::size_t longestRecordBytes = 256;
        head_ = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
        return head_ - tail_ + longestRecordBytes < data_.size();
    }

    std::optional<TraceRecord> next() override {
        while (tail_ < head_) {
            // Records are aligned to 8 bytes, so a header never wraps round the end.
            const std::size_t at = tail_ & (data_.size() - 1);
            const auto header = rawValueAt<perf_event_header>(data_, at);
            std::string_view record = data_.substr(at, header.size);
            if (record.size() < header.size) {
                record = wrapped_.assign(record).append(data_.substr(0, header.size - record.size()));
            }
            tail_ = header.size == 0 ? head_ : tail_ + header.size;
            constexpr std::size_t rawAt = 20; // After the header, the time and the raw size.
            if (header.type == PERF_RECORD_SAMPLE && record.size() > rawAt) {
                return TraceRecord{rawValueAt<std::uint64_t>(record, 8), record.substr(rawAt), 0};
            }
            if (header.type == PERF_RECORD_LOST && record.size() >= 24) {
                return TraceRecord{0, {}, rawValueAt<std::uint64_t>(record, 16)};
            }
        }
        __atomic_store_n(&page_->data_tail, tail_, __ATOMIC_RELEASE);
        return std::nullopt;
    }

private:
    std::size_t mappedBytes_;
    std::vector<Descriptor> events_;
    std::shared_ptr<perf_event_mmap_page> page_;
    std::string_view data_;
    std::string wrapped_;
    std::uint64_t head_ = 0;
    std::uint64_t tail_ = 0;
};

/// Where tracefs is not mounted, this makes a mount that is attached nowhere, and goes with its descriptor.
Descriptor openTracefs() {
    Descriptor mounted(open("/sys/kernel/tracing", O_PATH | O_CLOEXEC));
    if (faccessat(mounted.get(), "events", R_OK, 0) == 0) {
        return mounted;
    }
    const Descriptor context(static_cast<int>(syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC)));
    const bool made = context && syscall(SYS_fsconfig, context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0;
    Descriptor own(made ? static_cast<int>(syscall(SYS_fsmount, context.get(), FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY))
                        : -1);
    if (!own) {
        throw Error("tracefs is not mounted, and cannot be: {}", errnoText(errno));
    }
    return own;
}

class LinuxTracepoints : public Tracepoints {
public:
    void readSymbols() override {
        for (std::string line; std::getline(symbols_, line);) {
            std::uint64_t address = 0;
            const char* end = std::from_chars(line.data(), line.data() + line.size(), address, 16).ptr;
            const std::string_view rest(end); // " t name", and for a module "\t[module]".
            if (address != 0 && (rest.starts_with(" t ") || rest.starts_with(" T "))) {
                functions_.emplace_back(address, names_.size());
                names_.append(rest.substr(3, rest.find('\t') - 3)).push_back('\0');
            }
        }
        std::stable_sort(functions_.begin(), functions_.end());
    }

    std::string eventFile(std::string_view event, std::string_view file) override {
        const Descriptor opened(
            openat(tracefs_.get(), fmt::format("events/{}/{}", event, file).c_str(), O_RDONLY | O_CLOEXEC));
        std::string text(4096, '\0'); // The fields come first, and take less.
        text.resize(static_cast<std::size_t>(std::max<ssize_t>(read(opened.get(), text.data(), text.size()), 0)));
        return text;
    }

    std::unique_ptr<TraceRing> openRing(int cpu, std::span<const std::uint64_t> ids, std::size_t bytes) override {
        std::vector<Descriptor> events = openTraceEvents(cpu, ids, bytes);
        return events.empty() ? nullptr : std::make_unique<PerfRing>(cpu, std::move(events), bytes);
    }

    [[nodiscard]] std::string_view functionAt(std::uint64_t address) const override {
        const auto found = std::lower_bound(functions_.begin(), functions_.end(), std::pair(address, std::size_t{0}));
        return found != functions_.end() && found->first == address ? names_.c_str() + found->second : "";
    }

private:
    Descriptor tracefs_ = openTracefs();
    std::ifstream symbols_{"/proc/kallsyms"}; ///< It shows addresses if whoever opened it was root.
    std::vector<std::pair<std::uint64_t, std::size_t>> functions_; ///< Each address, and where its name starts.
    std::string names_;
};

} // namespace

/// Throws an Error if tracefs cannot be reached.
std::unique_ptr<Tracepoints> native::openTracepoints() {
    return std::make_unique<LinuxTracepoints>();
}

} // namespace turboscope
