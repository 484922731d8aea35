#pragma once

#include "base/parsing.h"

namespace turboscope {

/// Reads a list that a user typed, or throws a UsageError that says what is wrong with it.
CpuSet parseCpuList(std::string_view text);

std::string formatCpuList(const CpuSet& cpus);

/// "CPU 3" or "CPUs 0-3,8".
std::string describeCpus(const CpuSet& cpus);

CpuSet without(const CpuSet& cpus, const CpuSet& removed);
CpuSet intersection(const CpuSet& first, const CpuSet& second);

/// All CPUs, whichever they are at the time, or exactly the listed ones. An empty list means no CPU.
class CpuScope {
public:
    CpuScope(CpuSet cpus) : listed_(std::move(cpus)) {}
    static CpuScope all() { return CpuScope(std::nullopt); }

    [[nodiscard]] bool isAll() const { return !listed_; }
    [[nodiscard]] bool isNone() const { return listed_ && listed_->empty(); }
    /// Throws for all CPUs, which have no list.
    [[nodiscard]] const CpuSet& listed() const { return listed_.value(); }
    [[nodiscard]] CpuSet listedOrNone() const { return listed_.value_or(CpuSet()); }
    [[nodiscard]] bool contains(int cpu) const { return !listed_ || listed_->contains(cpu); }
    /// Those of `cpus` that are in the scope.
    [[nodiscard]] CpuSet among(const CpuSet& cpus) const { return listed_ ? intersection(*listed_, cpus) : cpus; }
    /// The listed CPUs that are not in `cpus`. All CPUs are whichever there are, so none of those is ever absent.
    [[nodiscard]] CpuSet absentFrom(const CpuSet& cpus) const { return listed_ ? without(*listed_, cpus) : CpuSet(); }
    [[nodiscard]] bool overlaps(const CpuScope& other) const;
    [[nodiscard]] bool includes(const CpuScope& other) const;
    void add(const CpuScope& other);
    bool operator==(const CpuScope&) const = default;

private:
    explicit CpuScope(std::nullopt_t all) : listed_(all) {}

    std::optional<CpuSet> listed_;
};

/// "all CPUs", "no CPU", or as describeCpus().
std::string describeScope(const CpuScope& cpus);

} // namespace turboscope
