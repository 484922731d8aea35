#pragma once

#include "base/table.h"
#include "machine/settings.h"

// A machine in words, the same for the terminal, the window and reports.
namespace turboscope {

/// "Core i5 650", without trademark signs; with "(simulated)" where it is.
std::string machineTitle(const Machine& machine);
/// "Core i7-13700K" or "Ryzen 9 7950X", without the maker, the generation and the graphics.
std::string briefMachineName(const Machine& machine);
/// "2 cores, 4 threads".
std::string topologySummary(const Machine& machine);
/// "base 3.20 GHz, turbo 3.47 GHz".
std::string clockSummary(const Machine& machine);

/// A kind's turbo limits, without entries for more cores than a package has, and with equal steps joined.
std::vector<TurboStep> distinctSteps(const Machine& machine, std::size_t kind);
/// "1 core" or "3-4 cores" for an entry of distinctSteps().
std::string stepCores(const std::vector<TurboStep>& steps, std::size_t index, const std::string& noun = "core");

/// What a fact is about, where code must know. A setting is told from another by its name, which is its knob's.
enum class FactKey { Other, Processor, MaxClock, Kernel, BootArguments, TickRate, Setting, Work, Cpus, Metric };

/// One thing that is known of a machine, or of the conditions of an experiment.
struct Fact {
    std::string name;
    std::string value;
    FactKey key = FactKey::Other;
    std::string brief; ///< The value as a part of a file's name. Empty where it would say nothing.
};

/// The boot arguments are among them even if there are none.
std::vector<Fact> keyedMachineFacts(const Machine& machine);
/// Those that have a value, to be listed.
NamedValues machineFacts(const Machine& machine);
/// How to change the tick rate, which no knob can.
std::string tickRateAdvice(const Machine& machine);

Table ladderTable(const Machine& machine);
/// A row for each set of CPUs that are alike.
Table cpuTable(const Machine& machine, const Settings& settings);
Table sourceTable(const Machine& machine);

} // namespace turboscope
