#include "machine/rated_clocks.h"

#include "base/parsing.h"
#include "base/text.h"

#include <algorithm>

namespace turboscope {
namespace {

constexpr std::string_view ratedClocksTable =
#include "amd_rated_clocks.inc"
    ;

/// From the family to the model number, in lower case, as in "ryzen 7 pro 5850u". Empty for any other CPU.
std::string amdModelName(std::string_view brand) {
    std::string text = withPlainSpaces(lowerCase(brand));
    for (const char* mark : {"(tm)", "(r)", "™", "®"}) {
        text = replaceAll(text, mark, " ");
    }
    Strings name;
    for (const std::string& word : wordList(text)) {
        if (name.empty() && word != "ryzen" && word != "epyc") {
            continue;
        }
        name.push_back(word);
        if (word.size() > 1 && word.front() >= '0' && word.front() <= '9') {
            return join(name, " ");
        }
    }
    return "";
}

double boostMhzOfModel(const std::string& name) {
    static const std::string rows = lowerCase(ratedClocksTable);
    const std::string start = '\n' + name + '\t';
    const std::size_t row = name.empty() ? std::string::npos : rows.find(start);
    if (row == std::string::npos) {
        return missing;
    }
    const std::string_view rest = std::string_view(rows).substr(row + start.size());
    return parseNumber(rest.substr(0, rest.find('\t')));
}

double ratingOfFastestKind(const Machine& machine) {
    // A guest's CPUs are any of the host's, whose name may be made up too.
    if (machine.virtualMachine || machine.turbo == TurboSupport::Absent) {
        return missing;
    }
    // These have Zen 4c cores as well, which are a quarter slower, and must first be told from the others.
    const std::string name = amdModelName(machine.identity.brand);
    if ((name == "ryzen 5 8500g" || name == "ryzen 3 7440u") && machine.kinds.size() == 1) {
        return missing;
    }
    // A clock that is fixed by hand shows as the base clock, and leaves no boost to judge.
    const double mhz = boostMhzOfModel(name);
    return mhz <= machine.kinds.front().baseMhz + 1.5 ? missing : mhz;
}

} // namespace

double ratedBoostMhz(std::string_view brand) {
    return boostMhzOfModel(amdModelName(brand));
}

void settleRatedClock(Machine& machine) {
    const double mhz = ratingOfFastestKind(machine);
    for (CoreKind& kind : machine.kinds) {
        // A slower kind keeps the kernel's figure, unless that is above what the best core is rated for.
        const bool rated = known(mhz) && (&kind == &machine.kinds.front() || kind.maxMhz > mhz);
        if (rated) {
            kind.turboMhz = mhz;
        } else if (kind.topIsRated) {
            kind.turboMhz = kind.maxMhz > kind.baseMhz + 1.5 ? kind.maxMhz : missing;
        }
        kind.topIsRated = rated;
    }
}

} // namespace turboscope
