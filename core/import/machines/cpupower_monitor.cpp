#include "import/machines/cpupower_monitor.h"

namespace turboscope {
namespace {

constexpr std::size_t maxMonitorTables = 10000;

std::vector<std::string_view> monitorCells(std::string_view text) {
    auto cells = words(text, "|");
    std::ranges::transform(cells, cells.begin(), trim);
    return cells;
}

template <std::size_t Count>
std::optional<std::size_t> slotOfDepth(std::string_view digits, const std::array<int, Count>& depths) {
    const auto depth = std::ranges::find(depths, static_cast<int>(parseUnsigned(digits).value_or(0)));
    return depth == depths.end() ? std::nullopt : std::optional<std::size_t>(depth - depths.begin());
}

/// Without the monitor that counts C7, a core that sleeps there shows as awake in all of the hardware's columns.
bool countersMissDeepSleep(const Strings& counted, const Strings& requested) {
    const bool noneDeeper = !requested.empty() && std::ranges::all_of(requested, [](const std::string& state) {
        return isShallowState(state) ||
               (!contains(state, "ACPI") && (state.starts_with("C3") || state.starts_with("C6")));
    });
    return !contains(counted, "C6") || !(contains(counted, "C7") || noneDeeper);
}

/// A share that is worked out as the rest of 100% can come out just below 0.
double monitorFigure(std::string_view cell) {
    return cell.starts_with('-') ? 0 * parseLocalNumber(cell.substr(1)) : parseLocalNumber(cell);
}

} // namespace

void CpupowerMonitor::startOutput(const PastedCommand& next) {
    columns_.clear();
    const auto option = std::ranges::find(next.words, "-i");
    const double seconds = option != next.words.end() && option + 1 != next.words.end() ? parseNumber(option[1]) : 1;
    durationS_ = contains(next.words, "monitor") && seconds >= 1 && seconds < 1e8 ? seconds : 1;
}

bool CpupowerMonitor::take(const PastedLine& line) {
    const std::string_view text = line.text;
    if (const auto took = text.find(" took "); took != std::string_view::npos && contains(text, "seconds and exited")) {
        std::string_view rest = text.substr(took + 6);
        const double seconds = parseLocalNumber(takeWord(rest));
        durationS_ = seconds >= 0.001 && seconds < 1e8 ? seconds : durationS_;
        return true;
    }
    if (!contains(text, "|")) {
        return false;
    }
    if (takeHeader(text) || contains(text, "Mperf") || contains(text, "Idle_Stats")) {
        return true;
    }
    if (columns_.empty()) {
        return false;
    }
    if (!text.ends_with("*is offline")) {
        takeRow(monitorCells(text));
    }
    return true;
}

bool CpupowerMonitor::takeHeader(std::string_view text) {
    const auto names = monitorCells(text);
    if (names.size() < 2 || (names[0] != "CPU" && names[0] != "PKG") || !contains(names, "CPU") ||
        !(contains(names, "Freq") || contains(names, "POLL") || contains(names, "C1") || contains(names, "PC6"))) {
        return false;
    }
    if (intervals_.size() == maxMonitorTables) {
        throw Error("the paste has more than the limit of {} tables of cpupower monitor", maxMonitorTables);
    }
    columns_.clear();
    Strings counted;
    // The line above names the groups, but is often left out. Only the kernel's own states include POLL or C1.
    const std::string grouped = replaceAll(std::string(text), "||", "\n");
    for (const std::string_view group : words(grouped, "\n")) {
        const auto members = monitorCells(group);
        const bool ofIdleStats = !contains(members, "C0") && std::ranges::any_of(members, isShallowState);
        for (const std::string_view member : members) {
            // The names are cut to four letters.
            const std::string name = std::string(member) + (member.ends_with("_A") ? "CPI" : "");
            if (columns_.emplace_back(classify(name, ofIdleStats)).meaning == Meaning::Reached) {
                counted.push_back(name);
            }
        }
    }
    for (Column& column : columns_) {
        column = column.meaning == Meaning::Reached && countersMissDeepSleep(counted, states_) ? Column() : column;
    }
    intervals_.push_back({.durationS = durationS_});
    return true;
}

CpupowerMonitor::Column CpupowerMonitor::classify(const std::string& name, bool ofIdleStats) {
    static const std::map<std::string, Meaning> fixed{{"PKG", Meaning::Package},
                                                      {"CORE", Meaning::Core},
                                                      {"CPU", Meaning::Cpu},
                                                      {"C0", Meaning::Busy},
                                                      {"Freq", Meaning::Clock}};
    if (const auto found = fixed.find(name); found != fixed.end()) {
        return {found->second};
    }
    if (ofIdleStats) {
        if (!contains(states_, name) && states_.size() < maxIdleStates) {
            states_.push_back(printable(name));
        }
        const auto state = std::ranges::find(states_, name);
        return state == states_.end() ? Column()
                                      : Column{Meaning::Requested, static_cast<std::size_t>(state - states_.begin())};
    }
    if (const auto slot = name.starts_with("PC") ? slotOfDepth(name.substr(2), reachedPackageStates) : std::nullopt) {
        return {Meaning::PackageReached, *slot};
    }
    const auto slot = name.starts_with('C') ? slotOfDepth(name.substr(1), reachedCoreStates) : std::nullopt;
    return slot ? Column{Meaning::Reached, *slot} : Column();
}

void CpupowerMonitor::takeRow(const std::vector<std::string_view>& cells) {
    Cpu cpu{.id = -1};
    CpuSample sample;
    PackageSample package;
    Mean requestedPct;
    bool fits = cells.size() == columns_.size();
    for (std::size_t i = 0; fits && i < cells.size(); ++i) {
        const auto [meaning, slot] = columns_[i];
        const double value = monitorFigure(cells[i]);
        const bool isId = meaning == Meaning::Package || meaning == Meaning::Core || meaning == Meaning::Cpu;
        // Stars stand for a counter that could not be read.
        fits = isId ? parseUnsigned(cells[i]).value_or(maxCpus) < maxCpus : known(value) || cells[i].starts_with('*');
        const int id = isId && fits ? static_cast<int>(value) : -1;
        const float pct = value <= 110 ? static_cast<float>(value) : missing;
        switch (meaning) {
        case Meaning::Unused: break;
        case Meaning::Package: cpu.package = id; break;
        case Meaning::Core: cpu.core = id; break;
        case Meaning::Cpu: cpu.id = sample.cpu = id; break;
        case Meaning::Busy: sample.busyPct = pct; break;
        case Meaning::Clock: sample.busyMhz = value > 0 && value < 1e5 ? static_cast<float>(value) : missing; break;
        case Meaning::Requested: requestedPct.add(sample.statePct.at(slot) = pct); break;
        case Meaning::Reached: sample.reachedPct.at(slot) = pct; break;
        case Meaning::PackageReached: package.reachedPct.at(slot) = pct; break;
        }
    }
    Interval& interval = intervals_.back();
    if (!fits || cpu.id < 0 || interval.cpus.contains(cpu.id)) {
        warnings_.aboutLine(fits ? "the table has this CPU already; the row is left out"
                                 : "the row does not fit cpupower monitor's columns, as if wrapped; it is left out");
        return;
    }
    // The kernel counts a sleep when it ends, so a CPU that slept through the interval shows none.
    if (requestedPct.sum() + sample.busyPct < 80) {
        sample.statePct.fill(missing);
    }
    sample.source = known(sample.busyMhz) ? ClockSource::Msr : ClockSource::None;
    sample.peakMhz = sample.busyMhz;
    sample.avgMhz = sample.busyMhz * sample.busyPct / 100;
    interval.cpus[cpu.id] = sample;
    if (std::ranges::any_of(package.reachedPct, known)) {
        package.package = std::max(cpu.package, 0);
        interval.packages.try_emplace(package.package, package);
    }
    cpus_.try_emplace(cpu.id, cpu);
}

void CpupowerMonitor::send(const UpdateSink& sink) const {
    Machine machine;
    machine.origin = Origin::Cpupower;
    machine.pasted = true;
    machine.allCpusListed = static_cast<std::size_t>(cpus_.rbegin()->first) + 1 == cpus_.size();
    machine.idleStates = states_;
    machine.idleBasis = states_.empty() ? IdleBasis::None : IdleBasis::Requested;
    machine.remark = "cpupower monitor prints no times: an interval is 1 s unless its command line says otherwise.";
    machine.sources.push_back({"msr", true, "APERF/MPERF as cpupower monitor printed them, the mean while busy"});
    std::map<std::pair<int, int>, int> firstOfCore;
    for (auto [id, cpu] : cpus_) {
        cpu.firstSibling = cpu.core < 0 ? -1 : firstOfCore.try_emplace({cpu.package, cpu.core}, id).first->second;
        for (const std::string& state : states_) {
            cpu.idleStates.push_back({.name = state});
        }
        machine.cpus.push_back(std::move(cpu));
    }
    sink(std::make_shared<const Machine>(std::move(machine)));
    double timeS = 0;
    for (const Interval& interval : intervals_) {
        timeS += interval.durationS;
        Sample sample{.timeS = timeS, .durationS = interval.durationS};
        for (const auto& [id, cpu] : interval.cpus) {
            sample.cpus.push_back(cpu);
        }
        for (const auto& [id, package] : interval.packages) {
            sample.packages.push_back(package);
        }
        if (!sample.cpus.empty()) {
            sink(std::make_shared<const Sample>(std::move(sample)));
        }
    }
}

} // namespace turboscope
