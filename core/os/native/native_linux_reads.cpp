#include "os/native/native_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <cstring>
#include <filesystem>

namespace turboscope::native {
namespace {

class FileNode : public Node {
public:
    FileNode(Descriptor file, const std::string& path)
        : file_(std::move(file)), paged_(path.starts_with("/proc/") && path != "/proc/stat"),
          binary_(path == "/dev/cpu_dma_latency"), buffer_(path.ends_with("/gpu_metrics") ? 4096 : 64) {
    } // Each read of that file is a message to the firmware.

    std::optional<std::string_view> read() override {
        std::size_t length = 0;
        for (;;) {
            const ssize_t count =
                pread(file_.get(), buffer_.data() + length, buffer_.size() - length, static_cast<off_t>(length));
            if (count < 0) {
                return std::nullopt;
            }
            length += static_cast<std::size_t>(count);
            if (length == buffer_.size()) {
                // Start again with a larger buffer, or a counter's digits might come from two different reads.
                buffer_.resize(4 * std::exchange(length, 0));
            } else if (count == 0 || !paged_) {
                break;
            }
        }
        if (std::int32_t value = 0; binary_ && length == sizeof value) {
            std::memcpy(&value, buffer_.data(), sizeof value);
            length = fmt::format_to_n(buffer_.data(), buffer_.size(), "{}", value).size;
        }
        return std::string_view(buffer_.data(), length);
    }

private:
    Descriptor file_;
    bool paged_; ///< A seq_file returns a page at a time (fs/seq_file.c), so only an empty read marks the end.
    bool binary_;
    std::vector<char> buffer_;
};

class LinuxPerfGroup : public PerfGroup {
public:
    explicit LinuxPerfGroup(std::vector<Descriptor> events) : events_(std::move(events)), buffer_(events_.size() + 1) {}

    bool read(std::span<std::uint64_t> values) override {
        const auto bytes = static_cast<ssize_t>(buffer_.size() * sizeof(std::uint64_t));
        if (::read(events_.front().get(), buffer_.data(), bytes) != bytes || buffer_[0] != values.size()) {
            return false;
        }
        std::copy(buffer_.begin() + 1, buffer_.end(), values.begin());
        return true;
    }

private:
    std::vector<Descriptor> events_;
    std::vector<std::uint64_t> buffer_;
};

} // namespace

Platform platform() {
    return Platform::Linux;
}

std::unique_ptr<Node> openNode(const std::string& name) {
    Descriptor file(name.starts_with('/') ? ::open(name.c_str(), O_RDONLY | O_CLOEXEC) : -1);
    return file ? std::make_unique<FileNode>(std::move(file), name) : nullptr;
}

Strings listNodes(const std::string& parent) {
    Strings names;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(parent, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        names.push_back(entry->path().filename().string());
    }
    std::sort(names.begin(), names.end());
    return names;
}

Descriptor openMsrDevice(int cpu) {
    return Descriptor(::open(fmt::format("/dev/cpu/{}/msr", cpu).c_str(), O_RDONLY | O_CLOEXEC));
}

std::optional<std::uint64_t> readMsr(int device, std::uint32_t address) {
    std::uint64_t value = 0;
    return pread(device, &value, sizeof value, address) == sizeof value ? std::optional(value) : std::nullopt;
}

std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) {
    std::vector<Descriptor> opened;
    for (const PerfEvent& event : events) {
        perf_event_attr attributes{};
        attributes.size = sizeof attributes;
        attributes.type = event.type;
        attributes.config = event.config;
        attributes.read_format = PERF_FORMAT_GROUP;
        const int leader = opened.empty() ? -1 : opened.front().get();
        opened.emplace_back(
            static_cast<int>(syscall(SYS_perf_event_open, &attributes, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC)));
        if (!opened.back()) {
            return nullptr;
        }
    }
    return opened.empty() ? nullptr : std::make_unique<LinuxPerfGroup>(std::move(opened));
}

} // namespace turboscope::native
