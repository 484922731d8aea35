#include "os/table_os.h"

#include "base/missing.h"

#include <cerrno>

namespace turboscope {

class TableOs::TableNode : public Node {
public:
    TableNode(const TableOs& os, std::size_t getterIndex) : os_(os), getterIndex_(getterIndex) {}

    std::optional<std::string_view> read() override {
        const auto guard = os_.lock();
        text_ = os_.getters_[getterIndex_]();
        return text_;
    }

private:
    const TableOs& os_;
    std::size_t getterIndex_;
    std::optional<std::string> text_;
};

void TableOs::define(const std::string& name, std::string value) {
    define(name, [value = std::move(value)] { return value; });
}

void TableOs::define(const std::string& name, Getter get, Setter set) {
    const auto guard = lock();
    Entry& entry = nodes_.try_emplace(name, Entry{getters_.size(), {}}).first->second;
    getters_.resize(nodes_.size());
    getters_[entry.getterIndex] = std::move(get);
    entry.set = std::move(set);
}

void TableOs::defineWritable(const std::string& name, std::string value) {
    const auto text = std::make_shared<std::string>(std::move(value));
    const auto write = [text](const std::string& written) {
        *text = written;
        return 0;
    };
    define(
        name, [text] { return *text; }, write);
}

void TableOs::defineCpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf, CpuidLeaf value) {
    cpuid_[{cpu, leaf, subleaf}] = value;
}

void TableOs::defineMsr(int cpu, std::uint32_t address, std::uint64_t value) {
    msrs_[{cpu, address}] = value;
}

std::unique_ptr<Node> TableOs::open(const std::string& name) {
    const auto guard = lock();
    const auto found = nodes_.find(name);
    return found == nodes_.end() ? nullptr : std::make_unique<TableNode>(*this, found->second.getterIndex);
}

Strings TableOs::list(const std::string& parent) {
    const auto guard = lock();
    const char separator = parent.starts_with('/') ? '/' : '.';
    const std::string prefix = parent + separator;
    std::set<std::string> children;
    for (auto node = nodes_.lower_bound(prefix); node != nodes_.end() && node->first.starts_with(prefix); ++node) {
        std::string_view rest = std::string_view(node->first).substr(prefix.size());
        children.emplace(takeUntil(rest, separator));
    }
    return {children.begin(), children.end()};
}

int TableOs::write(const std::string& name, const std::string& value) {
    const auto guard = lock();
    const auto found = nodes_.find(name);
    if (found == nodes_.end()) {
        return ENOENT;
    }
    return found->second.set ? found->second.set(value) : EACCES;
}

std::optional<CpuidLeaf> TableOs::cpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf) {
    const auto found = cpuid_.find({cpu, leaf, subleaf});
    return found == cpuid_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> TableOs::readMsr(int cpu, std::uint32_t address) {
    const auto found = msrs_.find({cpu, address});
    return found == msrs_.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<PerfGroup> TableOs::openPerf(int /*cpu*/, std::span<const PerfEvent> /*events*/) {
    return nullptr;
}

void TableOs::probe(std::span<const int> /*cpus*/, std::span<double> mhz, double (& /*measure*/)()) {
    std::fill(mhz.begin(), mhz.end(), missing);
}

Instant TableOs::now() {
    const auto guard = lock();
    return {clockS_, 0, clockS_};
}

void TableOs::sleep(double seconds) {
    const auto guard = lock();
    clockS_ += std::max(seconds, 0.0);
}

} // namespace turboscope
