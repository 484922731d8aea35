#include "machine/summary.h"

#include "base/quantities.h"
#include "machine/cpu_models.h"
#include "machine/model_key.h"
#include "machine/package_limit.h"
#include "machine/top_clocks.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string withOrigin(double mhz, const std::string& origin) {
    return fmt::format("{:.0f} MHz{}{}", mhz, origin.empty() ? "" : ", from ", origin);
}

std::string topClockFact(const Machine& machine, const CoreKind& kind) {
    if (kind.topIsRated) {
        const bool listsOther = kind.maxMhz > kind.baseMhz + 1.5 && std::abs(kind.maxMhz - kind.turboMhz) >= 1;
        return withOrigin(kind.turboMhz, kind.topOrigin()) +
               (listsOther ? fmt::format("; the OS lists {:.0f} MHz", kind.maxMhz) : "");
    }
    if (known(kind.discreditedMhz)) {
        return fmt::format("{}; the OS wrongly lists {:.0f} MHz",
                           known(kind.maxMhz) ? withOrigin(kind.maxMhz, kind.maxOrigin) : "unknown",
                           kind.discreditedMhz);
    }
    if (driverListsEveryClock(machine) && known(kind.maxMhz)) {
        return withOrigin(kind.maxMhz, kind.maxOrigin) + (machine.turbo == TurboSupport::Absent ? "; no turbo" : "");
    }
    if (machine.turbo == TurboSupport::Absent) {
        return "no turbo: the CPU reports none";
    }
    const bool present = machine.turbo != TurboSupport::Unknown;
    if (known(kind.turboMhz) || (known(kind.maxMhz) && (!present || !known(kind.baseMhz)))) {
        return withOrigin(kind.maxMhz, kind.maxOrigin) +
               (kind.topIsEstimate() ? "; the kernel's estimate, not the rated clock" : "");
    }
    if (!present) {
        return "unknown";
    }
    return known(kind.maxMhz)
               ? fmt::format("has turbo, but its highest clock is unknown; the OS lists up to {:.0f} MHz", kind.maxMhz)
               : "has turbo, but its highest clock is unknown";
}

std::string processorName(const CpuIdentity& identity) {
    if (std::string brand = plainBrand(identity); !brand.empty()) {
        return brand;
    }
    if (identity.vendor == Vendor::Other) {
        return "Unnamed CPU";
    }
    return fmt::format("{} family {} model {}", identity.vendor == Vendor::Intel ? "Intel" : "AMD", identity.family,
                       identity.model);
}

const char* availabilityOf(const Cpu& cpu) {
    if (!cpu.online) {
        return "offline";
    }
    if (!cpu.allowed) {
        return "not ours";
    }
    return cpu.isolated ? "isolated" : "online";
}

} // namespace

std::string machineTitle(const Machine& machine) {
    return processorName(machine.identity) + (machine.simulated() ? " (simulated)" : "");
}

std::string briefMachineName(const Machine& machine) {
    Strings kept = wordList(plainBrand(machine.identity));
    const auto line = std::ranges::find_if(
        kept, [](const std::string& word) { return contains(words("Core Xeon Ryzen EPYC"), word); });
    kept.erase(kept.begin(), line);
    kept.erase(
        std::ranges::find_if(
            kept, [](const std::string& word) { return word == "with" || word == "w/" || word.ends_with("-Core"); }),
        kept.end());
    return kept.size() < 2 ? machineTitle(machine) : join(kept, " ") + (machine.simulated() ? " (simulated)" : "");
}

std::string topologySummary(const Machine& machine) {
    Strings parts;
    if (machine.packageCount() > 1) {
        parts.push_back(countOf(machine.packageCount(), "package"));
    }
    const std::size_t threads = machine.online().size();
    if (machine.coreCount() == 0) {
        parts.push_back(threads == 0 ? "CPUs not listed" : countOf(threads, "CPU") + " listed");
    } else {
        parts.push_back(fmt::format("{}, {}", countOf(machine.coreCount(), "core"), countOf(threads, "thread")));
    }
    if (threads < machine.cpus.size()) {
        parts.push_back(fmt::format("{} offline", machine.cpus.size() - threads));
    }
    return join(parts, ", ");
}

std::string clockSummary(const Machine& machine) {
    const CoreKind& kind = machine.kinds.front();
    Strings parts;
    if (known(kind.baseMhz)) {
        parts.push_back("base " + formatClock(kind.baseMhz));
    }
    if (known(kind.turboMhz)) {
        const char* remark = kind.topIsEstimate() ? " (estimate)" : "";
        parts.push_back(fmt::format("turbo {}{}", formatClock(kind.turboMhz), remark));
    } else if (machine.turbo == TurboSupport::Absent) {
        parts.emplace_back("no turbo");
    } else if (parts.empty() && known(kind.maxMhz)) {
        parts.push_back("up to " + formatClock(kind.maxMhz));
    }
    return join(parts, ", ");
}

std::vector<TurboStep> distinctSteps(const Machine& machine, std::size_t kind) {
    std::map<int, int> coresInPackage;
    int mostCores = 0;
    for (const CpuSet& core : machine.coreCount() > 0 ? machine.cores() : std::vector<CpuSet>()) {
        if (const Cpu& cpu = *machine.find(*core.begin()); cpu.kind == kind) {
            mostCores = std::max(mostCores, ++coresInPackage[cpu.package]);
        }
    }
    std::vector<TurboStep> steps;
    for (TurboStep step : machine.kinds.at(kind).ladder) {
        if (mostCores > 0 && !steps.empty() && steps.back().activeCores >= mostCores) {
            break;
        }
        step.activeCores = mostCores > 0 ? std::min(step.activeCores, mostCores) : step.activeCores;
        if (!steps.empty() && std::abs(steps.back().mhz - step.mhz) < 1) {
            steps.pop_back();
        }
        steps.push_back(step);
    }
    return steps;
}

std::string stepCores(const std::vector<TurboStep>& steps, std::size_t index, const std::string& noun) {
    const int first = index == 0 ? 1 : steps[index - 1].activeCores + 1;
    const int last = steps[index].activeCores;
    return first >= last ? countOf(last, noun) : fmt::format("{}-{} {}s", first, last, noun);
}

std::vector<Fact> keyedMachineFacts(const Machine& machine) {
    const auto orElse = [](const std::string& text, const char* fallback) { return text.empty() ? fallback : text; };
    std::vector<Fact> facts{{"Processor", machineTitle(machine), FactKey::Processor, processorName(machine.identity)},
                            {"Topology", topologySummary(machine)}};
    if (const std::string unknown = describeUnknownModel(machine.identity); !unknown.empty()) {
        facts.push_back({"Model", unknown + ", so only what CPUID announces is read"});
    }
    for (const CoreKind& kind : machine.kinds) {
        const std::string suffix = machine.kinds.size() > 1 ? fmt::format(" ({})", kind.name) : "";
        facts.push_back(
            {"Base clock" + suffix, known(kind.baseMhz) ? withOrigin(kind.baseMhz, kind.baseOrigin) : "unknown"});
        facts.push_back({"Max clock" + suffix, topClockFact(machine, kind), FactKey::MaxClock});
    }
    facts.push_back({"Turbo step", known(machine.busMhz) ? fmt::format("{:.5g} MHz", machine.busMhz) : "unknown"});
    const std::string kernel =
        orElse(machine.kernel, "unknown") + (machine.virtualMachine ? ", in a virtual machine" : "");
    facts.push_back({"Kernel", kernel, FactKey::Kernel, machine.kernel.empty() ? "" : kernel});
    facts.push_back({"Boot arguments", machine.bootArguments.value_or(""), FactKey::BootArguments});
    const std::string tickRate = known(machine.tickHz) ? fmt::format("{:.0f} Hz", machine.tickHz) : "";
    facts.push_back({"Tick rate", orElse(tickRate, "unknown"), FactKey::TickRate, tickRate});
    const char* noDriver = machine.pasted ? "unknown" : "none"; // A paste may just leave it out.
    facts.push_back({"Frequency driver", orElse(machine.frequencyDriver,
                                                machine.policies.empty() || machine.pasted ? noDriver : "unnamed")});
    facts.push_back({"Idle driver",
                     orElse(machine.idleDriver, machine.idleStates.empty() || machine.pasted ? noDriver : "unnamed")});
    if (!machine.remark.empty()) {
        facts.push_back({"Note", machine.remark});
    }
    return facts;
}

NamedValues machineFacts(const Machine& machine) {
    NamedValues listed;
    for (const Fact& fact : keyedMachineFacts(machine)) {
        if (!fact.value.empty()) {
            listed.emplace_back(fact.name, fact.value);
        }
    }
    if (machine.packageLimit && machine.packageLimit->deepest < deepestPackageState(machine.identity)) {
        listed.emplace_back("Package may reach", describePackageLimit(machine));
    }
    return listed;
}

std::string tickRateAdvice(const Machine& machine) {
    return machine.platform == Platform::FreeBsd
               ? "To change the tick rate, add a line such as kern.hz=100 to /boot/loader.conf and reboot."
               : "To change the tick rate, build the kernel with a line such as CONFIG_HZ_1000=y.";
}

Table ladderTable(const Machine& machine) {
    Table table{{"Kind", "Active", "Source", "MHz", "Steps"}, {}, 3};
    for (std::size_t index = 0; index < machine.kinds.size(); ++index) {
        const CoreKind& kind = machine.kinds[index];
        const auto steps = distinctSteps(machine, index);
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const double above = std::round((steps[i].mhz - kind.baseMhz) / machine.busMhz);
            table.rows.push_back({kind.name, stepCores(steps, i), kind.ladderMeasured ? "measured" : "rated",
                                  formatFixed(steps[i].mhz, 0), known(above) ? fmt::format("{:+.0f}", above) : "-"});
        }
    }
    return table;
}

Table cpuTable(const Machine& machine, const Settings& settings) {
    std::vector<std::pair<Strings, CpuSet>> groups;
    for (const Cpu& cpu : machine.cpus) {
        const Strings states = mapped(cpu.idleStates, &IdleState::name);
        const auto limit = settings.idleLimit.find(cpu.id);
        const double turboMhz = hasTurboMarker({cpu.maxMhz, cpu.baseMhz}) ? machine.kinds[cpu.kind].turboMhz : missing;
        const Strings cells{availabilityOf(cpu),
                            cpu.package < 0 ? "-" : std::to_string(cpu.package),
                            cpu.online ? machine.kinds[cpu.kind].name : "-",
                            states.empty() ? "-" : join(states, " "),
                            limit == settings.idleLimit.end() ? "-" : limit->second,
                            formatFixed(cpu.minMhz, 0),
                            formatFixed(cpu.baseMhz, 0),
                            formatFixed(knownOr(turboMhz, cpu.maxMhz), 0)};
        const auto alike = std::ranges::find_if(groups, [&](const auto& group) { return group.first == cells; });
        (alike == groups.end() ? groups.emplace_back(cells, CpuSet()) : *alike).second.insert(cpu.id);
    }
    Table table{{"CPUs", "State", "Package", "Kind", "Idle states", "Limit", "Min MHz", "Base MHz", "Max MHz"}, {}, 6};
    for (auto& [cells, cpus] : groups) {
        cells.insert(cells.begin(), formatCpuList(cpus));
        table.rows.push_back(cells);
    }
    return table;
}

Table sourceTable(const Machine& machine) {
    Table table{{"Source", "Usable", "Detail"}, {}, 3};
    for (const SourceStatus& source : machine.sources) {
        // What a paste leaves out may well be there.
        const bool untold = machine.pasted && !source.usable;
        table.rows.push_back(
            {source.name, source.usable ? "yes" : "no", untold ? "not in what was read" : source.reason});
    }
    return table;
}

} // namespace turboscope
