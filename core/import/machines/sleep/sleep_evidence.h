#pragma once

#include "files/warnings.h"
#include "import/machines/sleep/idle_table.h"
#include "machine/devices/devices.h"
#include "machine/settings.h"
#include "machine/tool_reports.h"

namespace turboscope {

/// One listing of package_cstate_show.
struct PackageListing {
    decltype(PackageCounts::seconds) seconds = allMissing<double, reachedPackageStates.size()>();
};

/// The listings since the last reboot that shows.
struct PackageListings {
    PackageListing first;
    std::optional<PackageListing> last;
};

template <typename Value>
struct Quoted {
    Value value;
    std::size_t depth = 0;
};

/// Adds up what the readers in this folder find, over all files. A thing that is shown twice is a before and an after,
/// so the later holds, unless it stands in a deeper quote.
class SleepEvidence {
public:
    void add(IdleFigures figures, std::size_t quoteDepth, Warnings& warnings);
    void add(WakeReport report, std::size_t quoteDepth, Warnings& warnings);
    void add(const PackageListing& listing, std::size_t quoteDepth, Warnings& warnings);
    void add(DeviceGate gate, std::size_t quoteDepth, Warnings& warnings);
    /// For DeviceSurvey::unread.
    void noteUnread(std::string subject) { addOnce(unread_, std::move(subject)); }
    /// It has been read after all.
    void forgetUnread(std::string_view subject) { std::erase(unread_, subject); }
    void noteFreeBsd() { ofFreeBsd_ = true; }

    [[nodiscard]] bool isOfFreeBsd() const { return ofFreeBsd_; }
    void applyTo(Settings& settings) const;
    /// powertop's idle stats, or null.
    [[nodiscard]] const IdleFigures* idleFigures() const { return idle_ ? &idle_->value : nullptr; }

private:
    [[nodiscard]] DevicesPtr surveyWith(const DevicesPtr& listed) const;

    std::optional<Quoted<IdleFigures>> idle_;
    std::optional<Quoted<WakeReport>> wakeUps_;
    std::optional<Quoted<PackageListings>> listings_;
    std::vector<Quoted<DeviceGate>> gates_;
    Strings unread_;
    bool ofFreeBsd_ = false;
};

} // namespace turboscope
