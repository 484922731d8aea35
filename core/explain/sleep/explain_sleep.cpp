#include "explain/sleep/explain_sleep.h"

#include "base/quantities.h"
#include "explain/rules/idle_states.h"
#include "explain/sleep/sleep_rules.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

void applySleepRules(const SleepSituation& now, Explanation& explanation) {
    for (const SleepRule& rule : sleepRules) {
        addRuling(rule.cause, rule.subject, rule.judge(now), explanation);
    }
    // A limit that lies deeper than the package gets is only the next thing in its way.
    std::ranges::stable_partition(explanation.findings,
                                  [&](const Finding& finding) { return now.isStoppedAt(finding.limit); });
    for (Finding& finding : explanation.findings) {
        if (!now.isStoppedAt(finding.limit)) {
            finding.evidence += " That is not what stops the package now, but it would be next.";
        }
    }
}

SleepState stateOf(const SleepSituation& now, const std::vector<Finding>& findings) {
    if (!findings.empty()) {
        return SleepState::Shallow;
    }
    if (!now.packageIsCounted()) {
        return SleepState::Uncounted;
    }
    return now.packageReaches(now.usualDepth) || now.isHeldByGraphicsCard() ? SleepState::Normal : SleepState::Shallow;
}

Explanation ofMachineAtWork(const Settings& settings, const Sample& mean) {
    const double meanPct = meanOverAll(mean).busyPct;
    const double mostPct = maxOf(mean.cpus, &CpuSample::busyPct);
    Explanation explanation{.activity = Activity::LoadUnknown, .judged = mean};
    const Prose step("Stop the work and ask again. ", "turboscope-cli programs", " shows what runs.");
    for (const SleepRule& rule : sleepRules) {
        explanation.checks.push_back({rule.cause, rule.subject, CheckState::NotChecked, "Let the machine idle."});
    }
    const bool summary = mean.cpus.size() == 1 && mean.cpus.front().cpu < 0;
    explanation.findings.push_back(
        {.evidence = !known(mostPct) ? "Nothing that was read shows it at rest."
                                     : fmt::format("Its CPUs work {:.1f}% of the time{}.", meanPct,
                                                   summary ? "" : fmt::format(", and the busiest {:.0f}%", mostPct)),
         .remedy = step});
    if (const std::string spin = whatMakesIdleCpusSpin(settings); !spin.empty()) {
        Check& check = *findBy(explanation.checks, &Check::cause, sleepCauseNamed("idle-limit"));
        check.state = CheckState::Found;
        check.evidence = fmt::format("With {}, idle CPUs spin and never sleep, which can pass for work.", spin);
        explanation.findings.insert(
            explanation.findings.begin(),
            {.cause = check.cause, .evidence = check.evidence.text(), .remedy = "Lift that first."});
    }
    explanation.summary = "The machine is not idle, so its sleep cannot be judged.";
    explanation.sleep = std::make_shared<const SleepDepth>(
        SleepDepth{.state = SleepState::NotIdle, .busyPct = meanPct, .lead = explanation.summary});
    return explanation;
}

bool allowSameSleep(const Settings& a, const Settings& b) {
    const auto barrierOf = [](const Settings& settings) { return settings.idleBarrier.value_or(IdleBarrier()).kind; };
    const bool sameDevices = !a.devices || !b.devices || *a.devices == *b.devices;
    return a.idleLimit == b.idleLimit && a.resumeLatencyUs == b.resumeLatencyUs && barrierOf(a) == barrierOf(b) &&
           knownOr(a.latencyLimitUs, -1) == knownOr(b.latencyLimitUs, -1) && sameDevices;
}

enum class DepthClass { Unclear, Shallow, Deep };

DepthClass depthClassOf(const Sample& sample) {
    const PackageSample* package = leastDeepPackage(sample);
    const double deepPct = package != nullptr ? knownOr(sharePctFrom(*package, 6), 0) : missing;
    if (deepPct >= restfulFromPct) {
        return DepthClass::Deep;
    }
    return deepPct < usedFromPct ? DepthClass::Shallow : DepthClass::Unclear;
}

/// Where the package went from deep sleep to shallow or back and stayed there, as in a paste of a before and an after,
/// the number of samples before the last such turn. A mean over both would describe neither.
std::size_t samplesBeforeLastTurn(std::span<const SamplePtr> samples) {
    constexpr double lastingS = 4.5;
    DepthClass last = DepthClass::Unclear;
    DepthClass ofRun = DepthClass::Unclear;
    double runS = 0;
    std::size_t runEnd = 0;
    for (std::size_t i = samples.size(); i-- > 0;) {
        if (const DepthClass depth = depthClassOf(*samples[i]); depth != ofRun) {
            std::tie(ofRun, runS, runEnd) = std::tuple(depth, 0, i + 1);
        }
        runS += samples[i]->durationS;
        if (ofRun != DepthClass::Unclear && runS >= lastingS) {
            if (last != DepthClass::Unclear && last != ofRun) {
                return runEnd;
            }
            last = ofRun;
        }
    }
    return 0;
}

std::string describeEarlierSleep(const Sample& sample) {
    const PackageSleep sleep = packageSleepOf(sample);
    return sleep.deepest == 0 ? " Just before, the package did not sleep."
                              : fmt::format(" Just before, the package was in PC{} {:.1f}% of the time.", sleep.deepest,
                                            sleep.deepestPct);
}

void addSleepChecks(const Explanation& ofSleep, bool isQuestion, Explanation& ofClock) {
    for (Check& check : ofClock.checks) {
        if (isQuestion && check.state == CheckState::NotChecked) {
            check.evidence = notShownWhileIdle;
        }
    }
    for (const Check& check : ofSleep.checks) {
        Check* held = findBy(ofClock.checks, &Check::cause, check.cause);
        if (held == nullptr) {
            ofClock.checks.push_back(check);
        } else if (held->state != CheckState::Found && (!ofClock.loaded() || check.state == CheckState::Found)) {
            *held = check;
        }
    }
}

bool isConclusion(const Finding& finding) {
    return finding.cause == unknownCause;
}

} // namespace

Explanation explainSleep(const Machine& machine, const Settings& settings, const Sample* idle) {
    const SleepSituation now(machine, settings, idle);
    Explanation explanation{.activity = idle != nullptr ? Activity::Idle : Activity::NotSampled,
                            .judged = idle != nullptr ? *idle : Sample()};
    applySleepRules(now, explanation);
    SleepDepth depth = now.depth;
    depth.state = stateOf(now, explanation.findings);
    if (explanation.findings.empty() || !now.isStoppedAt(explanation.findings.front().limit)) {
        explanation.findings.insert(explanation.findings.begin(), concludeOnSleep(now, depth.state));
    }
    if (now.devices != nullptr && !now.packageReaches(now.wantedDepth) && !now.isHeldByGraphicsCard() &&
        !machine.virtualMachine) {
        depth.suspects = suspectsOf(*now.devices);
        depth.unread = now.devices->unread;
    }
    putSleepInWords(now, explanation.findings.front(), depth);
    explanation.summary = depth.lead;
    explanation.sleep = std::make_shared<const SleepDepth>(std::move(depth));
    return explanation;
}

Explanation explainSleep(const Timeline& timeline, TimeSpan span) {
    const Machine& machine = *timeline.machine;
    const auto samples = timeline.history.within(span);
    std::vector<SamplePtr> idle;
    SettingsPtr settings;
    SettingsPtr alike;
    bool cutShort = false;
    for (auto sample = samples.rbegin(); sample != samples.rend() && !cutShort; ++sample) {
        if (!showsIdleMachine(machine, **sample)) {
            continue;
        }
        const SettingsPtr then = timeline.settingsDuring(**sample).back();
        settings = settings ? settings : then;
        cutShort = then != alike && !allowSameSleep(*then, *settings);
        alike = then;
        if (!cutShort) {
            idle.push_back(*sample);
        }
    }
    if (idle.empty()) {
        const bool unsampled = std::ranges::all_of(samples, [](const SamplePtr& sample) { return sample->gap; });
        return unsampled ? explainSleep(machine, *timeline.settings, nullptr)
                         : ofMachineAtWork(*timeline.settings, mergeSamples(samples));
    }
    std::ranges::reverse(idle);
    const std::size_t turn = samplesBeforeLastTurn(idle);
    const std::string earlier = turn > 0 ? describeEarlierSleep(*idle[turn - 1]) : "";
    idle.erase(idle.begin(), idle.begin() + static_cast<std::ptrdiff_t>(turn));
    const Sample mean = mergeSamples(idle);
    Explanation explanation = explainSleep(machine, *settings, &mean);
    if (idle.size() < samples.size() && known(mean.durationS) && !explanation.sleep->figures.empty()) {
        SleepDepth depth = *explanation.sleep;
        depth.sinceChange = cutShort || turn > 0;
        depth.figures += fmt::format(" These figures are of {}{} of idle time{}.{}",
                                     depth.sinceChange ? "the last " : "", formatDuration(mean.durationS),
                                     cutShort && turn == 0 ? ", since the settings changed" : "", earlier);
        explanation.sleep = std::make_shared<const SleepDepth>(std::move(depth));
    }
    return explanation;
}

bool isPasteOnSleep(const Machine& machine, const Settings& settings) {
    const ToolReports* reports = settings.toolReports.get();
    const bool onClock =
        !settings.clockReadings.empty() || (reports != nullptr && (!reports->limits.empty() || reports->level));
    const bool listsDevices = settings.devices && settings.policies.empty() && settings.idleLimit.empty();
    return machine.pasted && !onClock &&
           (listsDevices || (reports != nullptr && (reports->wakeUps || reports->packageCounts)));
}

void addSleep(const Machine& machine, const Explanation& ofSleep, Explanation& ofClock) {
    SleepDepth depth = *ofSleep.sleep;
    if (depth.state == SleepState::NotIdle) {
        return;
    }
    const bool isQuestion = (machine.pasted || machine.logged()) && !ofClock.loaded();
    const bool shallow = depth.state == SleepState::Shallow;
    const bool clockHasFault = !ofClock.loaded() && !std::ranges::all_of(ofClock.findings, isConclusion);
    std::vector<Finding> added = ofSleep.findings;
    std::erase_if(added, [&](const Finding& finding) {
        // A limit that also costs a turbo step has been found already, with its price.
        return isConclusion(finding) ? !shallow && (!isQuestion || clockHasFault)
                                     : findBy(ofClock.findings, &Finding::cause, finding.cause) != nullptr;
    });
    if (isQuestion || (shallow && !ofClock.loaded())) {
        std::erase_if(ofClock.findings, isConclusion);
    }
    if (isQuestion) {
        ofClock.summary = ofSleep.summary;
        depth.isQuestion = true;
    }
    const bool firstIsAdded = !added.empty() && added.front().cause == ofSleep.findings.front().cause;
    depth.leads = firstIsAdded && (!clockHasFault || (isQuestion && shallow));
    ofClock.findings.insert(depth.leads ? ofClock.findings.begin() : ofClock.findings.end(), added.begin(),
                            added.end());
    addSleepChecks(ofSleep, isQuestion, ofClock);
    ofClock.sleep = std::make_shared<const SleepDepth>(std::move(depth));
}

bool gpuWouldTellMore(const Explanation& explanation) {
    return explanation.sleep && explanation.sleep->package.totalPct < restfulFromPct &&
           std::ranges::all_of(explanation.findings, [](const Finding& finding) {
               return isConclusion(finding) || finding.likely || finding.limit > 0;
           });
}

} // namespace turboscope
