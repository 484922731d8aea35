#include "base/quantities.h"
#include "experiment/tune/tuning.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

/// The first, the middle and the last.
Strings threeOf(const Strings& values) {
    return values.size() <= 3 ? values : Strings{values.front(), values[values.size() / 2], values.back()};
}

/// What the work does under the present settings. Each is `missing` until it has been measured.
struct WorkingPoint {
    double mhz = missing;
    double packageWatts = missing;
};

double slackOf(const TuningSpec& spec) {
    return std::max(spec.withinPct, 2.0) / 100;
}

/// As shares of the work's clock. Even for time some are tried, since a cap can leave more of a power limit to other
/// cores.
std::vector<double> capShares(const TuningSpec& spec) {
    if (known(spec.withinPct)) {
        // Work that waits for memory loses less time than clock.
        const double slack = slackOf(spec);
        return {1 / (1 + slack), 1 / (1 + 2 * slack), 1 / (1 + 4 * slack)};
    }
    return spec.goal == Goal::Time ? std::vector{1.0, 0.9} : std::vector{0.9, 0.75, 0.55};
}

/// As shares of the work's power, which falls with about the square or the cube of the clock.
std::vector<double> powerShares(const TuningSpec& spec) {
    if (known(spec.withinPct)) {
        return {std::pow(1 + slackOf(spec), -2), std::pow(1 + slackOf(spec), -3.5)};
    }
    return spec.goal == Goal::Time ? std::vector<double>() : std::vector{0.7, 0.4};
}

/// No cap, and some lower ones.
Strings capsToTry(const TuningSpec& spec, const Knob& knob, double workMhz) {
    Strings caps{formatFixed(std::floor(knob.highest), 0)};
    for (const double share : capShares(spec)) {
        const double mhz = std::clamp(100 * std::ceil(share * knownOr(workMhz, knob.highest) / 100),
                                      std::ceil(knob.lowest), std::floor(knob.highest));
        const auto level = std::ranges::find_if(knob.choices, [&](auto& each) { return parseNumber(each) <= mhz; });
        const std::string cap = level != knob.choices.end() ? *level : formatFixed(mhz, 0);
        addOnce(caps, cap);
    }
    return caps;
}

Strings powerLimitsToTry(const TuningSpec& spec, const Knob& knob, double workWatts) {
    Strings limits;
    for (const double share : powerShares(spec)) {
        const double watts = std::round(share * std::fmin(workWatts, knob.highest));
        if (watts >= knob.lowest && watts < knob.highest) {
            addOnce(limits, formatFixed(watts, 0));
        }
    }
    return limits;
}

Strings valuesToTry(const TuningSpec& spec, const Machine& machine, const Knob& knob, const WorkingPoint& work = {}) {
    Strings values = knob.choices.empty() ? knob.blockedChoices : knob.choices;
    if (knob.name == "max-mhz") {
        return capsToTry(spec, knob, work.mhz);
    }
    if (knob.name == "power-limit") {
        return powerLimitsToTry(spec, knob, work.packageWatts);
    }
    if (knob.name == "governor") {
        std::erase_if(values, [](const std::string& each) {
            return !contains(Strings{"performance", "powersave", "schedutil"}, each);
        });
    } else if (knob.name == "epp" && values.empty() && knob.numeric()) {
        values = {formatFixed(knob.lowest, 0), formatFixed(knob.highest / 2, 0), formatFixed(knob.highest, 0)};
    } else if (knob.name == "idle-limit" || knob.name == "platform-profile") {
        std::erase_if(values, [](const std::string& each) { return each == "POLL" || each == "custom"; });
        values = threeOf(values);
    } else if (knob.name == "turbo" && machine.platform == Platform::FreeBsd) {
        values.clear(); // It is the top level of max-mhz.
    }
    return values;
}

bool isPresentValue(const Knob& knob, const std::string& value, const Settings& settings) {
    if (knob.name == "max-mhz" && parseNumber(value) <= knob.highest + 0.5 && !settings.policies.empty() &&
        std::ranges::all_of(settings.policies, [&](const PolicySettings& policy) {
            return policy.maxMhz >= policy.uncappedMhz && parseNumber(value) >= policy.uncappedMhz;
        })) {
        return true;
    }
    return knob.values.size() == 1 && lowerCase(knob.values.front().value) == lowerCase(value);
}

void putPresentValuesFirst(Plan& plan, const std::vector<Knob>& knobs, const Settings& settings) {
    for (Factor& factor : plan.factors) {
        if (const Knob* knob = findKnob(knobs, factor.name)) {
            std::erase_if(factor.values,
                          [&](auto& value) { return value == presentValue || isPresentValue(*knob, value, settings); });
            factor.values.insert(factor.values.begin(), presentValue);
        }
    }
    std::erase_if(plan.factors, [](const Factor& factor) { return factor.values == Strings{presentValue}; });
}

bool awaitsValues(const TuningSpec& spec, const Factor& factor) {
    return followsFirstRun(factor) && !contains(spec.typedFactors, factor.name);
}

/// Takes values from the middle of the longest lists, so that every knob stays in the search.
void thinOut(Plan& plan) {
    while (plan.configurationCount() > Plan::maxConfigurations) {
        Strings& values =
            std::ranges::max_element(plan.factors, {}, [](const Factor& each) { return each.values.size(); })->values;
        values.erase(values.begin() + std::ssize(values) / 2);
    }
}

/// The firmware replaces the power limit with the profile's own, so the limits that were picked would not fit.
bool changesProfileAndPowerLimit(const Configuration& configuration) {
    const std::vector<Change> changes = changesOf(configuration);
    return valueAfter(changes, "platform-profile") && valueAfter(changes, "power-limit");
}

/// Leaves out the configurations whose settings cannot hold together. A value that no configuration can take is the
/// user's mistake.
void excludeImpossibleConfigurations(Result& result, const std::vector<Knob>& knobs, bool usersValues) {
    const std::vector<Configuration> configurations = configurationsOf(result.plan);
    std::set<std::pair<std::string, std::string>> possible;
    std::map<std::pair<std::string, std::string>, std::exception_ptr> failures;
    for (std::size_t configuration = 0; configuration < configurations.size(); ++configuration) {
        if (changesProfileAndPowerLimit(configurations[configuration])) {
            result.tuning->excludedConfigurations.insert(configuration);
            continue;
        }
        try {
            checkConfiguration(result.plan, configurations[configuration], *result.machine, knobs);
            possible.insert(configurations[configuration].levels.begin(), configurations[configuration].levels.end());
        } catch (const Error&) {
            result.tuning->excludedConfigurations.insert(configuration);
            for (const auto& level : configurations[configuration].levels) {
                failures.try_emplace(level, std::current_exception());
            }
        }
    }
    for (const auto& [level, failure] : failures) {
        if ((usersValues || contains(result.tuning->typedFactors, level.first)) && !possible.contains(level)) {
            std::rethrow_exception(failure);
        }
    }
}

} // namespace

TuningSpec specOf(const TuneRequest& request) {
    constexpr double weekS = 7 * 86400;
    TuningSpec spec{request.goal.value_or(known(request.withinPct) ? Goal::Energy : Goal::Time), request.withinPct,
                    request.budgetS};
    spec.typedFactors = request.typedFactors;
    if (!(spec.budgetS > 0 && spec.budgetS <= weekS)) {
        throw UsageError("the budget must be above 0 seconds and at most a week, not {}", spec.budgetS);
    }
    if (known(spec.withinPct) && (spec.goal != Goal::Energy || spec.withinPct < 0)) {
        throw UsageError("--within is the extra time that the least energy may take: it needs the goal energy, and 0 "
                         "percent or more");
    }
    return spec;
}

std::vector<Factor> offeredTuningFactors(const TuningSpec& spec, const Machine& machine,
                                         const std::vector<Knob>& knobs) {
    std::vector<Factor> factors;
    for (const Knob& knob : knobs) {
        if (findDefinition(knob.name)->tuned != Tuned::Never && (knob.available() || !knob.blockedChoices.empty())) {
            if (Strings values = valuesToTry(spec, machine, knob); !values.empty()) {
                factors.push_back({knob.name, std::move(values)});
            }
        }
    }
    std::stable_partition(factors.begin(), factors.end(), isUsuallyTuned);
    return factors;
}

bool isUsuallyTuned(const Factor& factor) {
    const KnobDefinition* knob = findDefinition(factor.name);
    return knob == nullptr || knob->tuned == Tuned::Usually;
}

bool followsFirstRun(const Factor& factor) {
    return factor.name == "max-mhz" || factor.name == "power-limit";
}

std::vector<Factor> usualTuningFactors(const TuningSpec& spec, const Machine& machine, const std::vector<Knob>& knobs) {
    std::vector<Factor> factors = offeredTuningFactors(spec, machine, knobs);
    std::erase_if(factors, std::not_fn(isUsuallyTuned));
    return factors;
}

void planSearch(Result& result, const std::vector<Knob>& knobs, bool usualFactors) {
    Plan& plan = result.plan;
    const bool usersValues = !plan.factors.empty() && !usualFactors;
    if (plan.varies("workload")) {
        throw UsageError("workloads do different work, so they cannot be ranked: choose one with --workload");
    }
    if (!plan.hasCommand()) {
        unitOfWork(findWorkload(plan.workload));
    }
    if (!usersValues) {
        plan.factors = usualFactors ? plan.factors : usualTuningFactors(*result.tuning, *result.machine, knobs);
        putPresentValuesFirst(plan, knobs, *result.settings);
        thinOut(plan);
        result.tuning->awaitsFirstRun = std::ranges::any_of(
            plan.factors, [&](const Factor& factor) { return awaitsValues(*result.tuning, factor); });
    }
    plan.name = fmt::format("tune for {}", goalNames.of(result.tuning->goal));
    // The present settings take at most a twelfth of the budget, so a run this long has lost.
    plan.timeoutS = plan.hasCommand() && plan.timeoutS == 0 ? result.tuning->budgetS / 4 : plan.timeoutS;
    plan.runs = firstConfirmingRound + confirmingRounds;
    plan = expandPlan(plan, *result.machine, knobs);
    putPresentValuesFirst(plan, knobs, *result.settings);
    excludeImpossibleConfigurations(result, knobs, usersValues);
    if (plan.configurationCount() - result.tuning->excludedConfigurations.size() < 2) {
        throw Error("there is nothing to search: {}", usersValues
                                                          ? "every value given is the present one"
                                                          : "no setting of this machine can be changed (see knobs)");
    }
    const double runS = estimateRunSeconds(plan);
    if (fewestSearchRuns * runS > result.tuning->budgetS) {
        throw UsageError(
            "a run takes {}, so a search needs a --budget of at least {:.0f} seconds, or a shorter --duration",
            formatDuration(runS), std::ceil(fewestSearchRuns * runS));
    }
}

void fitSearchToFirstRun(Result& result, const std::vector<Knob>& knobs) {
    const Run& run = result.runs.front();
    const auto packages = static_cast<double>(std::max<std::size_t>(result.machine->packageCount(), 1));
    // A cap reaches the fastest kind of core first.
    const WorkingPoint work{maxOf(
                                run.mhzByKind, [](const auto& kind) { return kind.second; }, run.busyMhz),
                            run.joules / run.wallS / packages};
    for (Factor& factor : result.plan.factors) {
        if (const Knob* knob = findKnob(knobs, factor.name); knob != nullptr && awaitsValues(*result.tuning, factor)) {
            factor.values = valuesToTry(*result.tuning, *result.machine, *knob, work);
        }
    }
    putPresentValuesFirst(result.plan, knobs, *result.settings);
    thinOut(result.plan);
    result.tuning->excludedConfigurations.clear();
    excludeImpossibleConfigurations(result, knobs, false);
    result.tuning->awaitsFirstRun = false;
}

} // namespace turboscope
