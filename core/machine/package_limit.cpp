#include "machine/package_limit.h"

#include "machine/cpu_models.h"
#include "machine/registers.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr int reservedLimit = -1;

bool isModelAmong(const CpuIdentity& identity, std::initializer_list<int> models) {
    return identity.family == 6 && contains(models, identity.model);
}

/// The limit by the value of its field, which has 3 bits where the list has 8 entries, and else 4. After turbostat's
/// `*_pkg_cstate_limits`, which has no list of its own for the Xeons of Haswell and Broadwell.
std::vector<int> limitsByCode(const CpuIdentity& identity, const CpuModel& model) {
    constexpr int none = PackageLimit::none;
    if (model.bus == BusCoding::Mhz133) { // Nehalem and Westmere.
        return {0, 1, 3, 6, 7, reservedLimit, reservedLimit, none};
    }
    if (model.bus != BusCoding::Mhz100) {
        return {};
    }
    if (isModelAmong(identity, {0x2A, 0x2D, 0x3A, 0x3E})) { // Sandy and Ivy Bridge.
        return {0, 2, 6, 6, 7, 7, reservedLimit, none};
    }
    if (isModelAmong(identity, {0x3F, 0x4F, 0x56})) { // The Xeons of Haswell and Broadwell.
        return {0, 2, 3, 6, reservedLimit, reservedLimit, reservedLimit, none};
    }
    if (isModelAmong(identity, {0x5C, 0x5F, 0x7A, 0x86, 0x96, 0x9C})) { // Goldmont and Tremont.
        return {none, 1, 3, 6, 7, 7, 8, 9, 10};
    }
    if (model.packageStates.back() == 6) { // The Xeons from Skylake on.
        return {0, 2, 6, 6, reservedLimit, reservedLimit, reservedLimit, none};
    }
    return {0, 2, 3, 6, 7, 7, 8, 9, 10};
}

} // namespace

std::optional<PackageLimit> decodePackageLimit(const CpuIdentity& identity, std::uint64_t value) {
    const CpuModel* model = findModel(identity);
    const std::vector<int> limits = model != nullptr ? limitsByCode(identity, *model) : std::vector<int>();
    const std::uint64_t code = bits(value, limits.size() == 8 ? 2 : 3, 0);
    if (code >= limits.size() || limits[code] == reservedLimit) {
        return std::nullopt;
    }
    return PackageLimit{.deepest = limits[code], .locked = bits(value, 15, 15) != 0};
}

int deepestPackageState(const CpuIdentity& identity) {
    const CpuModel* model = findModel(identity);
    constexpr int snowRidge = 0x86;
    if (model == nullptr || model->packageStates.empty() || isModelAmong(identity, {snowRidge})) {
        return 0;
    }
    // Nehalem, Westmere, the Xeons from Sandy Bridge to Haswell, and Denverton count states that they never enter.
    const bool endsAtPc6 = model->bus == BusCoding::Mhz133 || isModelAmong(identity, {0x2D, 0x3E, 0x3F, 0x5F});
    return endsAtPc6 ? 6 : model->packageStates.back();
}

std::string describePackageLimit(const Machine& machine) {
    const int deepest = deepestPackageState(machine.identity);
    if (!machine.packageLimit || deepest == 0) {
        return {};
    }
    const int limit = machine.packageLimit->deepest;
    if (limit >= deepest) {
        return fmt::format("PC{}, its deepest state", deepest);
    }
    return limit < 2 ? "no state, by the firmware's limit"
                     : fmt::format("PC{}, by the firmware's limit; it has PC{}", limit, deepest);
}

} // namespace turboscope
