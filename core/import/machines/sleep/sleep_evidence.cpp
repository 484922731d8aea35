#include "import/machines/sleep/sleep_evidence.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

template <typename Held, typename Value>
void keepLater(std::optional<Held>& held, Value value, std::size_t depth, std::string_view what, Warnings& warnings) {
    if (held) {
        warnings.aboutFile(fmt::format("{} is given more than once, and {} holds", what,
                                       depth == held->depth ? "the last" : "the writer's own, not the quoted one,"));
    }
    if (!held || depth <= held->depth) {
        held = {std::move(value), depth};
    }
}

bool isSameGate(const DeviceGate& one, const DeviceGate& other) {
    const bool bothPlaced = !one.device.address.empty() && !other.device.address.empty();
    return one.gate == other.gate &&
           (bothPlaced ? one.device.address == other.device.address : one.device.name == other.device.name);
}

/// A controller has six ports or more, and a paste does not show which have a disk, so they make one suspect.
void joinSataPorts(std::vector<DeviceGate>& gates) {
    const auto isShutPort = [](const DeviceGate& gate) { return gate.gate == Gate::SataLink && !gate.saving; };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(gates, isShutPort));
    if (count < 2) {
        return;
    }
    const auto first = std::ranges::find_if(gates, isShutPort);
    first->advice = replaceAll(first->advice, first->device.address, "host*");
    first->reading = fmt::format("powertop rates {} Bad", countOf(count, "port"));
    first->device.address = "of any disk";
    gates.erase(std::remove_if(first + 1, gates.end(), isShutPort), gates.end());
}

} // namespace

void SleepEvidence::add(IdleFigures figures, std::size_t quoteDepth, Warnings& warnings) {
    keepLater(idle_, std::move(figures), quoteDepth, "powertop's table of idle states", warnings);
}

void SleepEvidence::add(WakeReport report, std::size_t quoteDepth, Warnings& warnings) {
    keepLater(wakeUps_, std::move(report), quoteDepth, "powertop's overview", warnings);
}

void SleepEvidence::add(const PackageListing& listing, std::size_t quoteDepth, Warnings& warnings) {
    if (!listings_ || quoteDepth != listings_->depth) {
        keepLater(listings_, PackageListings{listing}, quoteDepth, "package_cstate_show", warnings);
        return;
    }
    PackageListings& held = listings_->value;
    if (std::ranges::equal(listing.seconds, held.last.value_or(held.first).seconds, std::not_fn(std::less()))) {
        held.last = listing;
        return;
    }
    warnings.aboutFile("a counter of package_cstate_show has fallen, so the machine was rebooted in between; only "
                       "what follows is used");
    held = {listing};
}

void SleepEvidence::add(DeviceGate gate, std::size_t quoteDepth, Warnings& warnings) {
    constexpr std::size_t mostGates = 2000;
    const auto held = std::ranges::find_if(gates_, [&](const auto& each) { return isSameGate(each.value, gate); });
    if (held == gates_.end()) {
        if (gates_.size() == mostGates) {
            throw Error("the paste has more than the limit of {} devices", mostGates);
        }
        gates_.push_back({std::move(gate), quoteDepth});
    } else if (quoteDepth <= held->depth) {
        if (held->value.saving != gate.saving) {
            warnings.aboutFile("a device is listed with power saving both off and on, and the last listing holds");
        }
        *held = {std::move(gate), quoteDepth};
    }
}

DevicesPtr SleepEvidence::surveyWith(const DevicesPtr& listed) const {
    DeviceSurvey survey = listed ? *listed : DeviceSurvey();
    survey.complete = false;
    std::vector<DeviceGate> gates = mapped(gates_, &Quoted<DeviceGate>::value);
    joinSataPorts(gates);
    // powertop lists every function of the chipset, and those are the least likely.
    std::ranges::stable_partition(gates, [](const DeviceGate& gate) {
        return gate.gate != Gate::RuntimePm || (gate.device.role != Role::Other && gate.device.role != Role::Bridge);
    });
    append(survey.gates, gates);
    append(survey.unread, unread_);
    return std::make_shared<const DeviceSurvey>(std::move(survey));
}

void SleepEvidence::applyTo(Settings& settings) const {
    if (!gates_.empty() || !unread_.empty()) {
        settings.devices = surveyWith(settings.devices);
    }
    if (!wakeUps_ && !listings_) {
        return;
    }
    ToolReports reports = settings.toolReports ? *settings.toolReports : ToolReports();
    if (wakeUps_) {
        reports.wakeUps = wakeUps_->value;
    }
    if (listings_) {
        const auto& [first, last] = listings_->value;
        PackageCounts counts{.seconds = first.seconds, .sinceBoot = !last};
        if (last) {
            std::ranges::transform(last->seconds, first.seconds, counts.seconds.begin(), std::minus());
        }
        reports.packageCounts = counts;
    }
    settings.toolReports = std::make_shared<const ToolReports>(std::move(reports));
}

} // namespace turboscope
