#include "samples/recording/programs_record.h"

#include "samples/recording/json_values.h"

namespace turboscope {

namespace {

constexpr int runDecimals = 6;

void writeRunTime(JsonWriter& json, const RunTime& time) {
    json.openArray();
    json.figure(time.runS, runDecimals);
    json.figure(time.waitS, runDecimals);
    json.figure(std::sqrt(time.guessedS2), runDecimals);
    json.openArray();
    for (const CpuTime& on : time.cpus) {
        json.figure(on.cpu, 0);
        json.figure(on.runS, runDecimals);
        json.figure(on.mhz, 0);
    }
    json.closeArray();
    json.word(allowedCpusText(time));
    json.closeArrayWithoutLastNulls();
}

bool isOneThread(const ProgramUse& use) {
    return use.threads == 1 && use.busiestName == use.name && use.busiest.cpus.size() == use.all.cpus.size() &&
           std::abs(use.busiest.runS - use.all.runS) < 1e-6;
}

/// The entries of an array, one after the other. Past the end, or of another type, each is unknown.
class Entries {
public:
    explicit Entries(simdjson::simdjson_result<simdjson::dom::element> value) {
        if (simdjson::dom::array entries; value.get(entries) == simdjson::SUCCESS) {
            next_ = entries.begin();
            left_ = entries.size();
        }
    }

    [[nodiscard]] std::size_t left() const { return left_; }

    simdjson::simdjson_result<simdjson::dom::element> take() {
        if (left_ == 0) {
            return simdjson::INDEX_OUT_OF_BOUNDS;
        }
        --left_;
        return *next_++;
    }

    /// `missing` unless it is from 0 to below `limit`.
    double amount(double limit = largestFigure) { return amountIn(take(), limit); }

    std::string_view text(std::size_t mostBytes = maxNameBytes) {
        std::string_view value;
        return take().get(value) == simdjson::SUCCESS ? value.substr(0, mostBytes) : "";
    }

    static double amountIn(simdjson::simdjson_result<simdjson::dom::element> value, double limit = largestFigure) {
        double number = 0;
        return value.get(number) == simdjson::SUCCESS && number >= 0 && number < limit ? number : missing;
    }

private:
    simdjson::dom::array::iterator next_;
    std::size_t left_ = 0;
};

RunTime runTimeIn(Entries fields) {
    RunTime time{.runS = fields.amount(), .waitS = fields.amount()};
    time.guessedS2 = std::pow(knownOr(fields.amount(), time.runS), 2);
    Entries places(fields.take());
    checkEntryCount("programs", places.left() / 3, maxCpus);
    time.cpus.reserve(places.left() / 3);
    while (places.left() > 0) {
        const double cpu = places.amount(maxCpus);
        const double runS = places.amount();
        const double mhz = places.amount();
        if (known(runS) && known(cpu) && (time.cpus.empty() || static_cast<int>(cpu) > time.cpus.back().cpu)) {
            time.cpus.push_back({static_cast<int>(cpu), toFigure(runS), mhz > 0 ? toFigure(mhz) : missing});
        }
    }
    if (const std::string_view allowed = fields.text(SIZE_MAX); allowed == "all") {
        time.allowed = CpuScope::all();
    } else if (auto listed = allowed.empty() ? std::nullopt : tryParseCpuList(allowed); listed && !listed->empty()) {
        time.allowed = std::move(*listed);
    }
    return time;
}

std::optional<ProgramUse> programIn(Entries fields) {
    constexpr double largestExactInteger = 9e15;
    const double pid = fields.amount(INT32_MAX);
    const double start = fields.amount(largestExactInteger);
    ProgramUse use{.name = std::string(fields.text()),
                   .threads = static_cast<int>(knownOr(fields.amount(INT32_MAX), 0)),
                   .all = runTimeIn(Entries(fields.take()))};
    if (!known(pid) || !known(start) || !known(use.all.runS)) {
        return std::nullopt;
    }
    use.id = {static_cast<int>(pid), static_cast<std::uint64_t>(start)};
    const bool oneThread = fields.left() == 0;
    use.busiestName = oneThread ? use.name : fields.text();
    use.busiest = oneThread ? use.all : runTimeIn(Entries(fields.take()));
    use.busiest = known(use.busiest.runS) ? std::move(use.busiest) : RunTime();
    return use;
}

} // namespace

void writeProgramsRecord(JsonWriter& json, const Programs& programs) {
    json.openObject();
    json.key("interval").figure(programs.durationS, durationDecimals);
    json.key("busy").figure(programs.busyS, runDecimals);
    if (programs.hidden != HiddenTasks::None) {
        json.key("hidden").word(hiddenTasksNames.of(programs.hidden));
    }
    json.key("list").openArray();
    for (const ProgramUse& use : programs.programs) {
        json.openArray();
        json.figure(use.id.pid, 0);
        json.verbatim(std::to_string(use.id.start));
        json.word(use.name);
        json.figure(use.threads, 0);
        writeRunTime(json, use.all);
        if (!isOneThread(use)) {
            json.word(use.busiestName);
            writeRunTime(json, use.busiest);
        }
        json.closeArray();
    }
    json.closeArray();
    json.closeObject();
}

ProgramsPtr parseProgramsRecord(simdjson::dom::element record) {
    constexpr std::size_t mostListed = 2 * maxCpus;
    Programs programs{.durationS = Entries::amountIn(record["interval"]), .busyS = Entries::amountIn(record["busy"])};
    if (!(programs.durationS >= shortestDurationS)) {
        return nullptr;
    }
    if (std::string_view hidden; record["hidden"].get(hidden) == simdjson::SUCCESS) {
        programs.hidden = hiddenTasksNames.find(hidden).value_or(HiddenTasks::Sandbox);
    }
    Entries list(record["list"]);
    checkEntryCount("programs", list.left(), mostListed);
    programs.programs.reserve(list.left());
    while (list.left() > 0) {
        if (auto use = programIn(Entries(list.take()))) {
            programs.programs.push_back(std::move(*use));
        }
    }
    rankPrograms(programs, everyProgram);
    return std::make_shared<const Programs>(std::move(programs));
}

} // namespace turboscope
