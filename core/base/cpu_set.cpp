#include "base/cpu_set.h"

#include "base/error.h"
#include "base/text.h"

#include <iterator>

namespace turboscope {

CpuSet parseCpuList(std::string_view text) {
    const auto cpus = tryParseCpuList(text);
    if (!cpus || cpus->empty()) {
        throw UsageError("{} is not a CPU list: give numbers below {} and rising ranges, such as 0,2-3", quote(text),
                         maxCpus);
    }
    return *cpus;
}

std::string formatCpuList(const CpuSet& cpus) {
    std::string text;
    for (auto next = cpus.begin(); next != cpus.end();) {
        const int first = *next;
        int last = first;
        while (++next != cpus.end() && *next == last + 1) {
            last = *next;
        }
        text += text.empty() ? "" : ",";
        text += first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
    }
    return text;
}

std::string describeCpus(const CpuSet& cpus) {
    return (cpus.size() == 1 ? "CPU " : "CPUs ") + formatCpuList(cpus);
}

CpuSet without(const CpuSet& cpus, const CpuSet& removed) {
    CpuSet rest;
    std::set_difference(cpus.begin(), cpus.end(), removed.begin(), removed.end(), std::inserter(rest, rest.end()));
    return rest;
}

CpuSet intersection(const CpuSet& first, const CpuSet& second) {
    CpuSet both;
    std::set_intersection(first.begin(), first.end(), second.begin(), second.end(), std::inserter(both, both.end()));
    return both;
}

bool CpuScope::overlaps(const CpuScope& other) const {
    return other.isAll() ? !isNone() : !among(other.listed()).empty();
}

void CpuScope::add(const CpuScope& other) {
    if (listed_ && other.listed_) {
        listed_->insert(other.listed_->begin(), other.listed_->end());
    } else {
        listed_.reset();
    }
}

bool CpuScope::includes(const CpuScope& other) const {
    return isAll() || (!other.isAll() && without(other.listed(), listed()).empty());
}

std::string describeScope(const CpuScope& cpus) {
    if (cpus.isAll()) {
        return "all CPUs";
    }
    return cpus.isNone() ? "no CPU" : describeCpus(cpus.listed());
}

} // namespace turboscope
