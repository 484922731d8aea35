#include "experiment/compare/compared_file.h"
#include "experiment/results/saved_results.h"

namespace turboscope {
namespace {

/// The differences that make good names, the most telling first.
std::vector<EnvironmentDifference> namingDifferences(const std::vector<EnvironmentDifference>& differences) {
    constexpr std::size_t longestValue = 32;
    std::vector<EnvironmentDifference> usable;
    for (const FactKey wanted : {FactKey::Processor, FactKey::Kernel, FactKey::TickRate, FactKey::BootArguments,
                                 FactKey::Setting, FactKey::Work, FactKey::Cpus}) {
        std::copy_if(differences.begin(), differences.end(), std::back_inserter(usable), [&](const auto& each) {
            return each.key == wanted &&
                   std::all_of(each.values.begin(), each.values.end(),
                               [](const std::string& value) { return value.size() <= longestValue; });
        });
    }
    return usable;
}

std::size_t distinctIn(const Strings& names) {
    return std::set<std::string>(names.begin(), names.end()).size();
}

/// Takes only as many differences as it needs to tell the files apart.
Strings namesByEnvironment(std::size_t files, const std::vector<EnvironmentDifference>& differences) {
    Strings names(files);
    std::string nameOfPlainFile;
    for (const EnvironmentDifference& difference : namingDifferences(differences)) {
        Strings longer = names;
        for (std::size_t i = 0; i < files; ++i) {
            const std::string& part = difference.briefs[i];
            longer[i] += part.empty() || longer[i].empty() ? part : ", " + part;
        }
        if (distinctIn(longer) > distinctIn(names)) {
            names = std::move(longer);
            const bool recorded = !contains(difference.values, notRecorded);
            nameOfPlainFile = difference.key == FactKey::BootArguments && recorded ? "plain boot" : "";
        }
    }
    std::replace(names.begin(), names.end(), std::string(), nameOfPlainFile);
    return names;
}

} // namespace

Strings shownNamesOf(const ComparedFiles& files, const std::vector<EnvironmentDifference>& differences) {
    Strings wanted = namesByEnvironment(files.size(), differences);
    for (std::size_t i = 0; i < files.size(); ++i) {
        wanted[i] = files[i].label.empty() ? wanted[i] : files[i].label;
    }
    Strings names;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string& fileName = files[i].name;
        const std::string own = fileName == files[i].path ? fileName : savedResultLabel(fileName + ".tscope");
        std::string name = wanted[i].empty() ? own : wanted[i];
        if (!wanted[i].empty() && std::count(wanted.begin(), wanted.end(), wanted[i]) > 1) {
            name += ", " + own;
        }
        names.push_back(contains(names, name) ? fmt::format("{} ({})", name, i + 1) : name);
    }
    return names;
}

} // namespace turboscope
