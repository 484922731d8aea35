#include "import/machines/listing_reader.h"

#include <fmt/format.h>

// cpupower idle-info: a heading for each state, such as "C6:" or "C6 (DISABLED) :", with its fields below.
namespace turboscope {
namespace {

class IdleInfoReader : public ListingReader {
public:
    explicit IdleInfoReader(Listing& into) : ListingReader("cpupower idle-info", into) {}

    bool take(const PastedLine& line) override {
        if (const auto cpu = analyzedCpu(line.text)) {
            endCpu();
            cpu_ = *cpu;
            return true;
        }
        std::string_view value = line.text;
        const std::string_view label = trim(takeUntil(value, ':'));
        value = trim(value);
        if (label == "CPUidle driver") {
            listing.setFile(cpuFolder + "/cpuidle/current_driver", value);
        } else if (label == "Number of idle states") {
            endCpu();
            inReport_ = true;
        } else if (label == "Available idle states") {
            announced_ = wordList(value);
            inReport_ = true;
        } else if (!states_.empty() && (label == "Flags/Description" || label == "Latency")) {
            // Without a heading of their own, they would be another state's.
            if (fieldsOfState_.emplace(label).second) {
                setStateFile(label == "Latency" ? "latency" : "desc", value);
            }
        } else if (label != "CPUidle governor" &&
                   !(inReport_ && (label == "Usage" || label == "Duration" || label == "Residency"))) {
            return value.empty() && takeHeading(label, line.text.ends_with(':'));
        }
        return true;
    }

    void startOutput(const PastedCommand& next) override {
        endCpu();
        cpu_ = 0;
        inReport_ = contains(next.words, "idle-info");
    }

private:
    bool takeHeading(std::string_view label, bool hasColon) {
        const std::string state(takeWord(label));
        const bool disabled = trim(label) == "(DISABLED)";
        const bool named = contains(announced_, state) || state == "POLL" ||
                           (state.size() > 1 && state[0] == 'C' && state[1] >= '0' && state[1] <= '9');
        if (!named || !(disabled || (inReport_ && hasColon && trim(label).empty()))) {
            return false;
        }
        if (!contains(states_, state) && states_.size() < maxListedStates) {
            states_.push_back(state);
            fieldsOfState_.clear();
            setStateFile("name", state);
            setStateFile("disable", disabled ? "1" : "0");
        }
        inReport_ = true;
        return true;
    }

    void setStateFile(std::string_view file, std::string_view value) {
        listing.setFile(fmt::format("{}/cpu{}/cpuidle/state{}/{}", cpuFolder, cpu_, states_.size() - 1, file), value);
    }

    void endCpu() {
        const auto lost =
            std::ranges::find_if(announced_, [&](const std::string& state) { return !contains(states_, state); });
        if (lost != announced_.end()) {
            listing.warn(fmt::format("idle-info above does not say whether {} is disabled, so that state is left out",
                                     quote(*lost)));
        }
        announced_.clear();
        states_.clear();
    }

    static constexpr std::size_t maxListedStates = 10; ///< The kernel's limit.

    int cpu_ = 0;
    bool inReport_ = false;
    Strings announced_;
    Strings states_;
    std::set<std::string> fieldsOfState_;
};

} // namespace

std::unique_ptr<ListingReader> makeIdleInfoReader(Listing& listing) {
    return std::make_unique<IdleInfoReader>(listing);
}

} // namespace turboscope
