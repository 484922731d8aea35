#include "experiment/checkup/output/checkup_file.h"

#include "experiment/checkup/output/checkup_fields.h"
#include "samples/recording/json_values.h"
#include "samples/task_names.h"

namespace turboscope {
namespace {

constexpr std::size_t mostStoredGroups = 64;
constexpr std::size_t mostStoredReadings = 1024;
constexpr std::size_t mostStoredPoints = 65536;

class FieldWriter {
public:
    template <typename Fields>
    static Json jsonOf(Fields& fields) {
        FieldWriter writer;
        visitFields(writer, fields);
        return std::move(writer.json_);
    }

    void operator()(const char* key, double& value, FigureRange /*range*/) { json_[key] = exactNumber(value); }
    void operator()(const char* key, std::vector<double>& values, FigureRange /*range*/) {
        json_[key] = mapped(values, exactNumber);
    }
    void operator()(const char* key, std::map<int, double>& byCpu, FigureRange /*range*/) {
        json_[key] = mapped(byCpu, [](const auto& each) {
            return Json::array({each.first, exactNumber(each.second)});
        });
    }
    void operator()(const char* key, std::string& text) { json_[key] = jsonText(text); }
    void operator()(const char* key, CpuSet& cpus) { json_[key] = formatCpuList(cpus); }
    template <typename Item>
    void operator()(const char* key, std::vector<Item>& items) {
        Json& list = json_[key] = Json::array();
        for (Item& item : items) {
            list.push_back(jsonOf(item));
        }
    }
    template <typename Field>
    void operator()(const char* key, Field& field) {
        if constexpr (std::is_integral_v<Field>) {
            json_[key] = field;
        } else {
            json_[key] = jsonOf(field);
        }
    }

private:
    Json json_ = Json::object();
};

double figureWithin(const Json& json, FigureRange range) {
    const double value = numberOf(json);
    return value >= range.lowest && value <= range.highest ? value : missing;
}

void requireOnline(const Machine& machine, int cpu) {
    if (const Cpu* found = machine.find(cpu); found == nullptr || !found->online) {
        throw Error("the check-up names CPU {}, which its machine does not have online", cpu);
    }
}

/// Each field is checked by itself here, and against the others by checkMeasured().
class FieldReader {
public:
    FieldReader(const Json& json, const Checkup& checkup) : json_(json), checkup_(checkup) {}

    void operator()(const char* key, double& value, FigureRange range) const {
        value = figureWithin(member(json_, key), range);
    }
    void operator()(const char* key, std::vector<double>& byGroup, FigureRange range) const {
        byGroup = mapped(boundedArrayAt(json_, key, checkup_.groups.size()),
                         [&](const Json& each) { return figureWithin(each, range); });
        byGroup.resize(checkup_.groups.size(), missing);
    }
    void operator()(const char* key, std::map<int, double>& byCpu, FigureRange range) const {
        for (const Json& pair : boundedArrayAt(json_, key, maxCpus)) {
            if (!pair.is_array() || pair.size() < 2) {
                throw Error("\"{}\" must list pairs of a CPU and a figure", key);
            }
            requireOnline(*checkup_.machine, cpuNumber(pair[0]));
            byCpu[cpuNumber(pair[0])] = figureWithin(pair[1], range);
        }
    }
    void operator()(const char* key, std::string& text) const { text = sentenceAt(json_, key); }
    void operator()(const char* key, bool& flag) const { flag = flagAt(json_, key); }
    void operator()(const char* key, CpuSet& cpus) const {
        const auto listed = tryParseCpuList(textAt(json_, key));
        if (!listed) {
            throw Error("{} is not a list of CPUs", quote(textAt(json_, key)));
        }
        cpus = *listed;
        for (const int cpu : cpus) {
            requireOnline(*checkup_.machine, cpu);
        }
    }
    template <typename Item>
    void operator()(const char* key, std::vector<Item>& items) const {
        constexpr bool many = std::is_same_v<Item, SustainedPoint> || std::is_same_v<Item, CorePair>;
        for (const Json& item : boundedArrayAt(json_, key, many ? mostStoredPoints : mostStoredReadings)) {
            const FieldReader reader(item, checkup_);
            visitFields(reader, items.emplace_back());
        }
    }
    template <typename Field>
    void operator()(const char* key, Field& field) const {
        if constexpr (std::is_integral_v<Field>) {
            const int number = integerAt(json_, key);
            if (number < 0 || number > maxCpus) {
                throw Error("\"{}\" must be a number from 0 to {}", key, maxCpus);
            }
            field = static_cast<Field>(number);
        } else {
            const FieldReader reader(member(json_, key), checkup_);
            visitFields(reader, field);
        }
    }

private:
    const Json& json_;
    const Checkup& checkup_;
};

template <typename Item>
void requireSome(const std::vector<Item>& items, std::string_view what) {
    if (items.empty()) {
        throw Error("the record has no {}", what);
    }
}

/// From `lowest` on. An unknown figure is out of order.
template <typename Items, typename Figure>
void requireRising(const Items& items, const Figure& figure, std::string_view what, double lowest = 0) {
    for (const auto& item : items) {
        const double value = std::invoke(figure, item);
        if (!(value >= std::exchange(lowest, value))) {
            throw Error("the record's {} are incomplete or out of order", what);
        }
    }
}

void checkMeasured(const Checkup& /*checkup*/, const IdlePart& /*idle*/) {}

void checkMeasured(const Checkup& /*checkup*/, const LoadReading& reading) {
    if (reading.cpus.empty()) {
        throw Error("the record has a load without CPUs");
    }
}

void checkMeasured(const Checkup& checkup, const RampPart& part) {
    constexpr double earliestMs = 1e-6; // The times go on a log axis.
    requireSome(part.ramps, "ramps");
    for (const GroupRamp& each : part.ramps) {
        if (each.group >= checkup.groups.size()) {
            throw Error("a ramp belongs to no group of cores");
        }
        requireOnline(*checkup.machine, each.cpu);
        requireSome(each.ramp.points, "points for a ramp");
        requireRising(each.ramp.points, &RampPoint::atMs, "points", earliestMs);
        if (!known(totalOf(each.ramp.points, &RampPoint::mhz))) {
            throw Error("a point of a ramp has no clock");
        }
    }
}

void checkMeasured(const Checkup& checkup, const OneCorePart& part) {
    checkMeasured(checkup, part.best);
}

void checkMeasured(const Checkup& checkup, const LadderPart& part) {
    requireSome(part.steps, "steps");
    requireRising(part.steps, &LadderStep::cores, "steps", 1);
    for (const LadderStep& step : part.steps) {
        checkMeasured(checkup, step.reading);
    }
}

void checkMeasured(const Checkup& /*checkup*/, const VectorPart& part) {
    if (part.widths.empty() || part.widths.front().bits != 0) {
        throw Error("the record's widths do not begin with scalar work");
    }
    requireRising(part.widths, &WidthReading::bits, "widths");
}

void checkMeasured(const Checkup& checkup, const LatencyPart& part) {
    requireSome(part.pairs, "pairs");
    for (const CorePair& pair : part.pairs) {
        requireOnline(*checkup.machine, pair.first);
        requireOnline(*checkup.machine, pair.second);
        if (pair.first >= pair.second) {
            throw Error("a pair must name two CPUs, the lower one first");
        }
    }
}

void checkMeasured(const Checkup& checkup, const EfficiencyPart& part) {
    requireSome(part.caps, "caps");
    requireRising(std::span(part.caps).first(part.caps.size() - 1), &CapReading::capMhz, "caps");
    for (const CapReading& cap : part.caps) {
        checkMeasured(checkup, cap.reading);
    }
}

void checkMeasured(const Checkup& /*checkup*/, const SustainedPart& part) {
    requireSome(part.points, "points");
    requireRising(part.points, &SustainedPoint::atS, "points");
    requireRising(part.steps, &StepDown::atS, "steps down");
}

CheckupRequest storedRequest(const Json& record) {
    CheckupRequest request{.parts = {},
                           .sustainS = numberAt(record, "sustain_s"),
                           .ratedMhz = figureWithin(member(record, "rated_mhz"), clockRange)};
    for (const std::string& name : textsAt(record, "parts")) {
        if (const auto part = partNames.find(name)) {
            request.parts.insert(*part);
        }
    }
    if (request.parts.empty()) {
        throw Error("the check-up has no part that this release knows");
    }
    checkRequest(request);
    return request;
}

} // namespace

CheckupWriter::CheckupWriter(const std::string& path, IfExists ifExists, const Checkup& checkup)
    : writer_(path, ifExists) {
    writer_.write(checkup.machine);
    writer_.write(withoutTaskNames(Update(checkup.settings)));
    Json obstacles = Json::object();
    for (const auto& [part, why] : checkup.obstacles) {
        obstacles[std::string(partNames.of(part))] = why;
    }
    writer_.writeRecord(
        {{"type", "checkup"},
         {"started", exactNumber(checkup.startedS)},
         {"demo", jsonText(checkup.demo)},
         {"label", jsonText(checkup.label)},
         {"note", jsonText(checkup.note)},
         {"parts", mapped(checkup.request.parts, [](Part part) { return partNames.of(part); })},
         {"sustain_s", exactNumber(checkup.request.sustainS)},
         {"rated_mhz", exactNumber(checkup.request.ratedMhz)},
         {"groups", mapped(checkup.groups, [](CheckedGroup group) { return FieldWriter::jsonOf(group); })},
         {"obstacles", obstacles}});
}

void CheckupWriter::add(const Checkup& checkup, Part part) {
    const auto obstacle = checkup.obstacles.find(part);
    const bool barred = obstacle != checkup.obstacles.end();
    if ((!barred && !checkup.has(part)) || !written_.insert(part).second) {
        return;
    }
    Json record{{"type", "checkup-part"},
                {"part", partNames.of(part)},
                {"obstacle", jsonText(barred ? obstacle->second : "")},
                {"frequency_source", jsonText(clockSourceNames.of(checkup.source))}};
    withMeasurement(checkup, part,
                    [&](auto measured) { record["measured"] = measured ? FieldWriter::jsonOf(*measured) : Json(); });
    writer_.writeRecord(record);
}

void CheckupWriter::finish(const Checkup& checkup) {
    for (const Part part : allParts) {
        add(checkup, part);
    }
    writer_.writeRecord({{"type", "checkup-ending"},
                         {"finished", checkup.finished},
                         {"frequency_source", jsonText(clockSourceNames.of(checkup.source))}});
}

void CheckupReader::read(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update); machine != nullptr && !started_) {
        checkup_.machine = *machine;
    } else if (const auto* settings = std::get_if<SettingsPtr>(&update); settings != nullptr && !started_) {
        checkup_.settings = *settings;
    }
}

void CheckupReader::read(const Json& record) {
    const std::string type = textAt(record, "type");
    if (type == "checkup") {
        readStart(record);
    }
    if (!started_) {
        return;
    }
    if (type == "checkup" || type == "label") {
        checkup_.label = sentenceAt(record, "label");
        checkup_.note = sentenceAt(record, "note");
    } else if (type == "checkup-part" || type == "checkup-ending") {
        checkup_.source = clockSourceNames.find(textAt(record, "frequency_source")).value_or(ClockSource::None);
        checkup_.finished = checkup_.finished || flagAt(record, "finished");
        if (const auto part = partNames.find(textAt(record, "part"))) {
            readPart(*part, record);
        }
    }
}

void CheckupReader::readStart(const Json& record) {
    if (started_) {
        throw Error("a second check-up starts here: keep each result in a file of its own");
    }
    checkup_.request = storedRequest(record);
    checkup_.startedS = numberAt(record, "started");
    checkup_.demo = nameAt(record, "demo");
    boundedArrayAt(record, "groups", mostStoredGroups);
    FieldReader(record, checkup_)("groups", checkup_.groups);
    requireSome(checkup_.groups, "groups of cores");
    for (CheckedGroup& group : checkup_.groups) {
        if (group.cpus.empty() || group.title.empty() || group.title.size() > maxNameBytes) {
            throw Error("a group of cores has no CPUs, or no usable title");
        }
    }
    for (const Part part : allParts) {
        if (std::string why = sentenceAt(member(record, "obstacles"), partNames.of(part)); !why.empty()) {
            checkup_.obstacles[part] = std::move(why);
        }
    }
    started_ = true;
}

void CheckupReader::readPart(Part part, const Json& record) {
    if (checkup_.has(part) || !checkup_.request.parts.contains(part)) {
        throw Error("the part {} comes twice, or was not asked for", partNames.of(part));
    }
    const std::string obstacle = sentenceAt(record, "obstacle");
    if (member(record, "measured").is_object()) {
        withMeasurement(checkup_, part, [&]<typename Measured>(std::optional<Measured>& kept) {
            Measured measured;
            FieldReader(record, checkup_)("measured", measured);
            checkMeasured(checkup_, measured);
            kept = std::move(measured);
        });
    } else if (obstacle.empty()) {
        throw Error("the part {} has neither a measurement nor an obstacle", partNames.of(part));
    }
    checkup_.obstacles.erase(part);
    if (!obstacle.empty()) {
        checkup_.obstacles[part] = obstacle;
    }
}

std::optional<Checkup> CheckupReader::checkup(const Strings& damage) const {
    if (!started_) {
        return std::nullopt;
    }
    Checkup checkup = checkup_;
    bool wentOn = checkup.finished;
    for (auto part = checkup.request.parts.rbegin(); part != checkup.request.parts.rend(); ++part) {
        if (wentOn && !checkup.has(*part) && !checkup.obstacles.contains(*part)) {
            if (!damage.empty()) {
                throw Error("the check-up has lost its part {}: {}", partNames.of(*part), damage.front());
            }
            checkup.obstacles[*part] = "the file has no record of it";
        }
        wentOn = wentOn || checkup.has(*part);
    }
    return checkup;
}

void refuseCheckup(const Json& record) {
    if (textAt(record, "type") == "checkup") {
        throw Error("this is a check-up, which holds no samples: turboscope-cli compare shows its verdicts and their "
                    "causes, also as JSON or CSV");
    }
}

} // namespace turboscope
