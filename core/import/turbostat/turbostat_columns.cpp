#include "import/turbostat/turbostat_columns.h"

#include "samples/sample.h"

namespace turboscope {
namespace {

using Meaning = TurbostatColumn::Meaning;

/// In lower case. The names of plain figures are in samples/figures.h.
const std::map<std::string_view, Meaning> meaningOfName{
    {"time_of_day_seconds", Meaning::Time},
    {"package", Meaning::Package},
    {"pkg", Meaning::Package},
    {"pk", Meaning::Package},
    {"die", Meaning::Die},
    {"node", Meaning::Node},
    {"core", Meaning::Core},
    {"cor", Meaning::Core},
    {"cr", Meaning::Core},
    {"cpu", Meaning::Cpu},
    {"l3", Meaning::OtherId},
    {"module", Meaning::OtherId},
    {"apic", Meaning::OtherId},
    {"x2apic", Meaning::OtherId},
    {"ghz", Meaning::BusyGhz},
    {"pkg_j", Meaning::Joules},
    {"tsc_mhz", Meaning::TscMhz},
    {"tsc", Meaning::TscGhz},
    {"usec", Meaning::Unused},
    {"time", Meaning::Unused},
    {"corethr", Meaning::ThrottleEvents},
};

template <typename Figures>
std::optional<std::size_t> figureSlot(std::string_view name, const Figures& figures) {
    const auto found =
        std::ranges::find_if(figures, [&](const auto& figure) { return contains(words(figure.turbostat), name); });
    return found == figures.end() ? std::nullopt : std::optional<std::size_t>(found - figures.begin());
}

/// For a name such as "cpu%c6": a prefix, then the depth of a state.
std::optional<std::size_t> residencySlot(std::string_view name, std::initializer_list<std::string_view> prefixes,
                                         std::span<const int> depths) {
    for (const std::string_view prefix : prefixes) {
        for (std::size_t slot = 0; name.starts_with(prefix) && slot < depths.size(); ++slot) {
            if (name.substr(prefix.size()) == std::to_string(depths[slot])) {
                return slot;
            }
        }
    }
    return std::nullopt;
}

/// "poll", "c1e" or "c2acpi".
bool namesIdleState(std::string_view name) {
    constexpr std::size_t longest = 16;
    return name == "poll" ||
           (name.size() > 1 && name.size() <= longest && name[0] == 'c' && name[1] >= '0' && name[1] <= '9' &&
            name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string_view::npos);
}

bool shapedLikeColumn(std::string_view name) {
    const bool capitals = name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-") == std::string_view::npos;
    const bool unit =
        name.find_first_of("%_") != std::string_view::npos || contains(name, "MHz") || contains(name, "Watt");
    const char first = name.empty() ? '0' : name.front();
    return (first == '%' || first >= 'A') && (capitals || unit) &&
           name.find_first_of(" ,;:=") == std::string_view::npos;
}

/// Whether turbostat has a column of just this name. Counts of idle entries are left out, since any word may start so.
bool isExactName(std::string_view name) {
    static const auto unused = words("gfxmhz gfxamhz sam%mc6 sammhz samamhz totl%c0 any%c0 gfx%c0 cpugfx% "
                                     "cpu%lpi sys%lpi mod%c6 die%c6 gfxwatt ramwatt syswatt ram_% cor_j gfx_j ram_j "
                                     "sys_j cor_w gfx_w ram_w ipc nmi llcrps llc%hit");
    const TurbostatColumn column = classifyTurbostatColumn(name);
    return contains(unused, lowerCase(name)) ||
           (column.meaning > Meaning::Unused && column.meaning != Meaning::StateEntries);
}

} // namespace

std::vector<std::string_view> splitJoinedNames(std::string_view word) {
    // Only a tab that moves by one column is lost, so all names but the last nearly fill theirs.
    constexpr std::size_t shortestHead = 6;
    constexpr std::size_t longestHead = 19;
    std::vector<std::string_view> names;
    std::string_view rest = word;
    while (rest.size() > shortestHead && !isExactName(rest)) {
        std::size_t length = std::min(longestHead, rest.size() - 1);
        while (length >= shortestHead && !isExactName(rest.substr(0, length))) {
            --length;
        }
        if (length < shortestHead) {
            break;
        }
        names.push_back(rest.substr(0, length));
        rest.remove_prefix(length);
    }
    if (names.empty() || rest.size() < 2 || classifyTurbostatColumn(rest).meaning == Meaning::Unknown) {
        return {word};
    }
    names.push_back(rest);
    return names;
}

bool TurbostatColumn::isWhole() const {
    if (meaning != Meaning::OfCpu && meaning != Meaning::OfPackage) {
        return isEventCount() || meaning == Meaning::TscMhz;
    }
    const Unit unit = meaning == Meaning::OfCpu ? cpuFigures.at(slot).unit : packageFigures.at(slot).unit;
    return unit == Unit::Mhz || unit == Unit::PerSecond;
}

bool TurbostatColumn::inEveryRow() const {
    if (meaning == Meaning::OfCpu) {
        return !cpuFigures.at(slot).perCore && cpuFigures.at(slot).unit != Unit::PerSecond;
    }
    return meaning == Meaning::Time || meaning == Meaning::BusyGhz || isId();
}

TurbostatColumn classifyTurbostatColumn(std::string_view name) {
    const std::string lower = lowerCase(name);
    if (const auto found = meaningOfName.find(lower); found != meaningOfName.end()) {
        return {found->second};
    }
    if (const auto slot = figureSlot(lower, cpuFigures)) {
        return {Meaning::OfCpu, *slot};
    }
    if (const auto slot = figureSlot(lower, packageFigures)) {
        return {Meaning::OfPackage, *slot};
    }
    if (const auto slot = residencySlot(lower, {"cpu%c", "%c"}, reachedCoreStates)) {
        return {Meaning::CoreResidency, *slot};
    }
    if (const auto slot = residencySlot(lower, {"pkg%pc", "pk%pc", "%pc"}, reachedPackageStates)) {
        return {Meaning::PackageResidency, *slot};
    }
    if (namesIdleState(lower)) {
        return {Meaning::StateEntries};
    }
    if (!lower.empty() && namesIdleState(std::string_view(lower).substr(0, lower.size() - 1))) {
        switch (lower.back()) {
        case '%': return {Meaning::StatePct};
        case '-': return {Meaning::TooDeepEntries};
        case '+': return {Meaning::TooShallowEntries};
        default: break;
        }
    }
    return {shapedLikeColumn(name) ? Meaning::Unused : Meaning::Unknown};
}

} // namespace turboscope
