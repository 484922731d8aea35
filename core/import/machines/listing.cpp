#include "import/machines/listing.h"

#include "import/machines/sysfs_names.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

using ListedNodes = std::map<std::string, std::string>;
using PolicyFiles = std::map<int, ListedNodes>;

constexpr std::size_t maxListedNodes = 1000000;
constexpr double roundingKhz = 5000;

/// Moves the policies' files out of `nodes`.
PolicyFiles takePolicies(ListedNodes& nodes) {
    PolicyFiles policies;
    for (auto node = nodes.begin(); node != nodes.end();) {
        const auto file = splitPolicyPath(node->first);
        if (file) {
            policies[file->cpu][file->name] = node->second;
        }
        node = file ? nodes.erase(node) : std::next(node);
    }
    return policies;
}

CpuSet cpusOfPolicy(int namesake, const ListedNodes& files) {
    for (const char* name : {"affected_cpus", "related_cpus"}) {
        if (const auto list = files.find(name); list != files.end() && !list->second.empty()) {
            return tryParseCpuList(list->second).value_or(CpuSet());
        }
    }
    return {namesake};
}

/// Each CPU of a shared policy shows the same files.
void joinSharedPolicies(PolicyFiles& policies) {
    for (auto policy = policies.begin(); policy != policies.end();) {
        const CpuSet cpus = cpusOfPolicy(policy->first, policy->second);
        const auto first = cpus.empty() ? policies.end() : policies.find(*cpus.begin());
        if (first != policies.end() && first->first < policy->first) {
            first->second.merge(policy->second);
            policy = policies.erase(policy);
        } else {
            ++policy;
        }
    }
}

std::string driverByStatus(const ListedNodes& nodes) {
    const auto status = nodes.find(cpuFolder + "/intel_pstate/status");
    if (status != nodes.end() && status->second == "active") {
        return "intel_pstate";
    }
    return status != nodes.end() && status->second == "passive" ? "intel_cpufreq" : "";
}

bool anyStartsWith(const ListedNodes& nodes, const std::string& prefix) {
    const auto next = nodes.lower_bound(prefix);
    return next != nodes.end() && next->first.starts_with(prefix);
}

std::string describeChanges(const std::map<std::string, std::string>& changes) {
    constexpr std::size_t mostNamed = 12;
    Strings named;
    for (auto change = changes.begin(); change != changes.end() && named.size() < mostNamed; ++change) {
        named.push_back(change->second);
    }
    return join(named, "; ") +
           (changes.size() > mostNamed ? fmt::format("; and {} more", changes.size() - mostNamed) : "");
}

} // namespace

std::string policyFile(int cpu, std::string_view name) {
    return fmt::format("{}/cpu{}/cpufreq/{}", cpuFolder, cpu, name);
}

void Listing::startFile(Warnings& warnings) {
    warnings_ = &warnings;
    setInThisFile_.clear();
    repeats_ = 0;
    quoteDepth_ = 0;
    shallowestQuote_.reset();
    changes_.clear();
    quotedChanges_.clear();
}

void Listing::endFile() {
    if (!changes_.empty()) {
        warnOnce(fmt::format("{} listed more than once, and the last value holds: {}",
                             repeats_ == 1 ? "a node is" : "nodes are", describeChanges(changes_)));
    }
    if (!quotedChanges_.empty()) {
        warnOnce(fmt::format("a quoted message has other values, and the writer's own hold: {}",
                             describeChanges(quotedChanges_)));
    }
    warnings_ = nullptr;
}

void Listing::set(const std::string& name, std::string value) {
    if (nodes_.size() == maxListedNodes) {
        throw Error("the paste has more than the limit of {} values", maxListedNodes);
    }
    ++valueCount_;
    followQuoteDepth();
    std::string& held = nodes_[name];
    if (const auto [depth, fresh] = setInThisFile_.try_emplace(name, quoteDepth_); !fresh) {
        const bool quoted = quoteDepth_ > depth->second;
        if (held != value && !movesByItself(name) && !rounded_.contains(name)) {
            const std::string file = printable(name.substr(name.rfind('/') + 1));
            (quoted ? quotedChanges_ : changes_)
                .try_emplace(file, fmt::format("{} is {}, {} {}", file, quote(held),
                                               quoted ? "and in the quote" : "then", quote(value)));
        }
        if (quoted) {
            return;
        }
        ++repeats_;
        depth->second = quoteDepth_;
    }
    if (!held.empty() && !(std::abs(parseNumber(held) - parseNumber(value)) <= roundingKhz) &&
        name.ends_with("/scaling_max_freq")) {
        forgetClockReadings(splitPolicyPath(name).value_or(PolicyPath{-1}).cpu);
    }
    held = std::move(value);
}

void Listing::setFile(const std::string& path, std::string_view value) {
    if (hasSeveralLines(path)) {
        ++valueCount_;
        std::string& text = nodes_[path];
        text = setInThisFile_.try_emplace(path, quoteDepth_).second ? "" : std::move(text) + '\n';
        text += value;
        return;
    }
    const auto checked = checkedValue(path, value);
    if (!checked) {
        warn(
            fmt::format("{} is no value of {}; it is left out", quote(value), quote(path.substr(path.rfind('/') + 1))));
        return;
    }
    const auto policy = splitPolicyPath(path);
    sawPolicyFolder_ = sawPolicyFolder_ || (policy && contains(path, "/policy"));
    const std::string name = policy ? policyFile(policy->cpu, policy->name) : path;
    if (rounded_.contains(name) && !(std::abs(parseNumber(nodes_[name]) - parseNumber(*checked)) <= roundingKhz)) {
        rounded_.erase(name); // It has really changed.
    }
    set(name, *checked);
    if (policy && (policy->name == "scaling_cur_freq" || policy->name == "cpuinfo_cur_freq")) {
        addClockReading({.cpu = policy->cpu, .mhz = parseNumber(*checked) / 1000});
    }
    if (name.ends_with("/cpuinfo_max_freq")) {
        remarks.topTool.clear();
    }
    rounded_.erase(name);
}

void Listing::setRoundedClock(const std::string& path, double khz) {
    if (const auto held = nodes_.find(path);
        held == nodes_.end() || !(std::abs(parseNumber(held->second) - khz) <= roundingKhz)) {
        rounded_.erase(path);
        set(path, formatFixed(khz, 0));
        rounded_.insert(path);
    }
}

void Listing::describeCpu(const std::string& field, std::string_view value) {
    ++valueCount_;
    std::string& held = cpuFields_[field];
    if ((field == "vendor_id" || field == "model name") && !held.empty() && words(held) != words(value)) {
        warn(fmt::format("the CPU is {}, then {}, so this may be of two machines; the later holds", quote(held),
                         quote(value)));
    }
    held = value;
}

void Listing::describeModel(std::string_view name) {
    describeCpu("model name", name);
    if (contains(name, "Intel") || name.starts_with("AMD")) {
        describeCpu("vendor_id", name.starts_with("AMD") ? "AuthenticAMD" : "GenuineIntel");
    }
}

void Listing::reportTurbo(TurboState state, std::string evidence, bool inDoubt) {
    ++valueCount_;
    remarks.turbo = state;
    remarks.turboEvidence = std::move(evidence);
    remarks.turboInDoubt = inDoubt;
}

void Listing::addClockReading(const ClockReading& reading) {
    followQuoteDepth();
    if (!(reading.mhz >= 10 && reading.mhz < 2e4) || quoteDepth_ > shallowestQuote_) {
        return;
    }
    if (remarks.clockReadings.size() == maxListedNodes) {
        throw Error("the paste has more than the limit of {} values", maxListedNodes);
    }
    ++valueCount_;
    remarks.clockReadings.push_back(reading);
}

void Listing::forgetClockReadings(int cpu) {
    std::erase_if(remarks.clockReadings,
                  [&](const ClockReading& reading) { return cpu < 0 || reading.cpu < 0 || reading.cpu == cpu; });
}

/// A clock in a quote was not read beside the writer's own settings.
void Listing::followQuoteDepth() {
    if (shallowestQuote_ && quoteDepth_ < *shallowestQuote_) {
        forgetClockReadings();
    }
    shallowestQuote_ = std::min(shallowestQuote_.value_or(quoteDepth_), quoteDepth_);
}

void Listing::noteMissingDriver() {
    ++valueCount_;
    remarks.noFrequencyDriver = true;
}

void Listing::defineIn(TableOs& os) const {
    ListedNodes nodes = nodes_;
    PolicyFiles policies = takePolicies(nodes);
    const bool linuxCpus =
        !policies.empty() || anyStartsWith(nodes, cpuFolder + "/") || nodes.contains("/proc/cpuinfo");
    if (linuxCpus && anyStartsWith(nodes, "dev.cpu.")) {
        throw Error("this has both Linux's files and FreeBSD's sysctls, so it is of two machines: give one at a time");
    }
    if (!linuxCpus &&
        (anyStartsWith(nodes, "dev.") || anyStartsWith(nodes, "hw.") || anyStartsWith(nodes, "kern.") ||
         anyStartsWith(nodes, "machdep.") || remarks.tools.isOfFreeBsd() || remarks.sleep.isOfFreeBsd())) {
        os.setPlatform(Platform::FreeBsd);
    }
    joinSharedPolicies(policies);
    CpuSet named;
    for (auto& [id, files] : policies) {
        const std::string highest = policyFile(id, "cpuinfo_max_freq");
        const std::string cap = policyFile(id, "scaling_max_freq");
        // The file marks the folder as a policy, even if it is empty.
        const double topKhz = parseNumber(files["cpuinfo_max_freq"]);
        if ((rounded_.contains(highest) || rounded_.contains(cap)) && files.contains("scaling_max_freq") &&
            std::abs(topKhz - parseNumber(files["scaling_max_freq"])) <= roundingKhz) {
            files["scaling_max_freq"] = files["cpuinfo_max_freq"];
        }
        files.try_emplace("scaling_driver", driverByStatus(nodes));
        for (const auto& [name, value] : files) {
            nodes[sawPolicyFolder_ ? fmt::format("{}/cpufreq/policy{}/{}", cpuFolder, id, name)
                                   : policyFile(id, name)] = value;
        }
        named.merge(cpusOfPolicy(id, files));
        named.insert(id);
    }
    for (const int cpu : named) {
        nodes.try_emplace(fmt::format("{}/cpu{}/uevent", cpuFolder, cpu), ""); // As in sysfs, a folder lists a CPU.
    }
    if (!cpuFields_.empty() && !nodes.contains("/proc/cpuinfo")) {
        std::string& record = nodes["/proc/cpuinfo"] = fmt::format("processor: {}", named.empty() ? 0 : *named.begin());
        for (const auto& [field, value] : cpuFields_) {
            record += fmt::format("\n{}: {}", field, value);
        }
    }
    for (auto& [name, value] : nodes) {
        os.define(name, std::move(value));
    }
}

} // namespace turboscope
