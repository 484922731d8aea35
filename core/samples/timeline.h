#pragma once

#include "machine/settings.h"
#include "samples/sample.h"

#include <functional>
#include <variant>

namespace turboscope {

/// All that a live machine, a simulated one or a file has to tell, a piece at a time. A machine comes first.
using Update = std::variant<MachinePtr, SettingsPtr, SamplePtr, Event>;
using UpdateSink = std::function<void(const Update&)>;

/// A log without timestamps counts from 0 instead.
inline bool isUnixTime(double timeS) {
    return timeS > 1e8 && timeS < 1e11;
}

struct TimeSpan {
    double fromS = -std::numeric_limits<double>::infinity();
    double toS = std::numeric_limits<double>::infinity();

    [[nodiscard]] double lengthS() const { return toS - fromS; }
    [[nodiscard]] bool contains(double timeS) const { return timeS >= fromS && timeS <= toS; }
};

/// Samples in bounded memory. When it is full, the older half is thinned by merging neighbours, which keeps peaks.
class History {
public:
    static constexpr std::size_t liveCapacity = 2400;
    static constexpr std::size_t fileCapacity = 40000;

    /// Holds `capacity` samples, and fewer where there are many CPUs.
    explicit History(std::size_t capacity = liveCapacity) : capacity_(capacity) {}

    /// One that is not later than the last is left out.
    void add(SamplePtr sample);
    /// Puts another sample of the same time in the place of each.
    void replaceEach(const std::function<void(SamplePtr&)>& replace) { std::ranges::for_each(samples_, replace); }

    [[nodiscard]] std::span<const SamplePtr> all() const { return samples_; }
    /// Those whose middle lies in the span.
    [[nodiscard]] std::span<const SamplePtr> within(TimeSpan span) const;
    /// The one whose interval holds the time; null in a hole.
    [[nodiscard]] SamplePtr at(double timeS) const;
    [[nodiscard]] SamplePtr latest() const { return samples_.empty() ? nullptr : samples_.back(); }
    [[nodiscard]] TimeSpan extent() const;

private:
    void thin();

    std::size_t capacity_;
    std::vector<SamplePtr> samples_;
};

/// What has been seen of a machine. Cheap to copy.
struct Timeline {
    static constexpr std::size_t maxEvents = 10000;

    MachinePtr machine = std::make_shared<Machine>();
    SettingsPtr settings = std::make_shared<Settings>();
    History history;
    std::vector<Event> events;
    /// Each state of the settings, with the time of the last sample before it.
    std::vector<std::pair<double, SettingsPtr>> pastSettings;

    void apply(const Update& update);
    [[nodiscard]] const Settings& settingsAt(double timeS) const;
    /// Those that the sample was taken under come last, after any that came and went within its interval.
    [[nodiscard]] std::vector<SettingsPtr> settingsDuring(const Sample& sample) const;
    /// Tells it all again, in order of time.
    void replay(const UpdateSink& sink) const;
};

} // namespace turboscope
