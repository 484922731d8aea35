#include "explain/episode_label.h"

#include "base/quantities.h"
#include "explain/rules/rules.h"
#include "explain/rules/supply_context.h"

namespace turboscope {
namespace {

std::string labelOfCause(const Machine& machine, const Settings& settings, const Episode& episode) {
    static const std::map<Cause, const char*> labels{
        {causeNamed("frequency-cap"), "frequency cap"},  {causeNamed("governor"), "governor"},
        {causeNamed("power-limit"), "power limit"},      {causeNamed("platform"), "firmware or board"},
        {causeNamed("idle-limit"), "deep sleep barred"}, {causeNamed("wake-ups"), "wake-ups"},
        {causeNamed("epp"), "energy preference"},        {causeNamed("active-cores"), "many cores busy"},
        {causeNamed("slower-core"), "slower core"},      {causeNamed("hypervisor"), "the host"},
        {causeNamed("smt-sibling"), "shared core"},      {unknownCause, "cause unknown"},
        {causeNamed("current-limit"), "current limit"}};
    const Cause cause = episode.cause;
    if (!episode.limitName.empty()) {
        return episode.limitName;
    }
    if (cause == causeNamed("power-limit") && known(episode.limit)) {
        return fmt::format("power limit, {:.0f} W", episode.limit);
    }
    if (cause == causeNamed("frequency-cap") && known(episode.limit)) {
        return "cap, " + formatClock(episode.limit);
    }
    if (cause == causeNamed("turbo-off")) {
        return settings.turbo == TurboState::FirmwareOff ? "turbo off in firmware" : "turbo off";
    }
    if (cause == causeNamed("e-core")) {
        return machine.kinds.size() > 1 ? fmt::format("on {} cores", printable(episode.kindName)) : "V-Cache die";
    }
    return labels.contains(cause) ? labels.at(cause) : std::string(subjectOf(cause));
}

} // namespace

std::string episodeLabel(const Machine& machine, const Settings& settings, const Episode& episode) {
    if (episode.cause == atMaxTurbo || (episode.cause == unknownCause && episode.health != Health::HeldBack)) {
        return "";
    }
    return (episode.likely ? "likely " : "") +
           labelOfCause(machine, settings, episode).append(supplyLabelOf(settings, episode.cause));
}

} // namespace turboscope
