#include "base/quantities.h"
#include "cli/commands.h"
#include "cli/escape_key.h"
#include "experiment/checkup/output/checkup_driver.h"
#include "os/process/signals.h"
#include "session/stored_clocks.h"

#include <unistd.h>

#include <filesystem>

namespace turboscope {
namespace {

void checkCheckupOutput(const std::string& path) {
    if (path == "-") {
        throw UsageError("the check-up needs a file, since standard output takes the answer");
    }
    if (contains(words(".png .pdf .svg .html .htm .md"), lowerCase(std::filesystem::path(path).extension().string()))) {
        throw UsageError("-o saves the measurements, as in -o checkup.tscope; to get the page from them, run: "
                         "turboscope checkup.tscope --report {}",
                         printable(shellQuote(path)));
    }
}

CheckupRequest checkupRequestOf(const Arguments& arguments) {
    CheckupRequest request;
    if (!arguments.parts.empty()) {
        request.parts = parseParts(join(arguments.parts, ","));
    }
    request.sustainS = arguments.sustainS.value_or(request.sustainS);
    if (arguments.ratedMhz) {
        checkRatedClock(*arguments.ratedMhz);
        request.ratedMhz = *arguments.ratedMhz;
    }
    checkRequest(request);
    return request;
}

/// Root needs no password. Under sudo, the session has authenticated already.
void authenticateIfRoot(Session& session, const CheckupRequest& request) {
    if (geteuid() != 0 || session.control() || !request.parts.contains(Part::Efficiency)) {
        return;
    }
    try {
        warn(session.authenticate(Prompt::Terminal));
    } catch (const Error& failure) {
        warn({fmt::format("going on without changing settings: {}", failure.what())});
    }
}

bool willRun(const Checkup& checkup, Part part) {
    return checkup.request.parts.contains(part) && !checkup.obstacles.contains(part);
}

/// A line as each part begins, and now and then within a long one.
class CheckupProgressLines {
public:
    explicit CheckupProgressLines(bool simulated) : simulated_(simulated) {}

    void show(const CheckupProgress& progress) {
        constexpr double lineEveryS = 20;
        const bool begins = std::exchange(part_, progress.part) != progress.part;
        if (begins || (!simulated_ && shownLeftS_ - progress.secondsLeft >= lineEveryS)) {
            shownLeftS_ = progress.secondsLeft;
            const std::string left = fmt::format(", about {} left", formatDuration(std::ceil(shownLeftS_)));
            warn({fmt::format("{:.0f}%: {}{}", 100 * progress.doneShare, partNames.of(progress.part),
                              simulated_ ? "" : left)});
        }
        if (!simulated_ && known(progress.heatInS) && !std::exchange(warnedOfHeat_, true)) {
            warn({fmt::format("{} It begins in {}.", heatWarning, formatDuration(std::ceil(progress.heatInS)))});
        }
    }

private:
    bool simulated_;
    std::optional<Part> part_;
    double shownLeftS_ = 0;
    bool warnedOfHeat_ = false;
};

void runCheckupWithProgress(const Session& session, Checkup& checkup, const ResultFile& file) {
    EscapeKey escape;
    const bool simulated = checkup.machine->simulated();
    if (simulated) {
        warn({"check-up on simulated time, so nothing is waited for"});
    } else if (const double seconds = expectedSeconds(checkup); seconds > 0) {
        warn({fmt::format("check-up of about {}; leave the machine alone meanwhile, or stop it with {}",
                          formatDuration(std::ceil(seconds)), EscapeKey::canBeRead() ? "Esc" : "Ctrl-C")});
    }
    if (!simulated && willRun(checkup, Part::Sustained)) {
        warn({heatWarning});
    }
    CheckupProgressLines lines(simulated);
    runAndSave(session, checkup, file,
               {.cancelled = [&] { return stopSignal() != 0 || escape.pressed(); },
                .onProgress = [&](const CheckupProgress& progress) { lines.show(progress); }});
}

bool hasMeasuredPart(const Checkup& checkup) {
    return std::ranges::any_of(allParts, [&](Part part) { return checkup.has(part); });
}

void printCheckup(const Checkup& checkup, const std::string& path, const std::string& format) {
    ComparedFile file = comparedFileOf(checkup);
    file.path = path;
    printComparison(compareAny({file}), format);
}

} // namespace

int checkupCommand(const Arguments& arguments) {
    CheckupRequest request = checkupRequestOf(arguments);
    checkCheckupOutput(arguments.output);
    Session session(choiceForCheckup(arguments.machine));
    warn(session.startNotes());
    const ResultFile file =
        prepareCheckupFile({arguments.output, arguments.ifExists()}, [](const std::string& note) { warn({note}); });
    if (const MachinePtr machine = session.describe(); arguments.ratedMhz) {
        checkRatedClock(*machine, *arguments.ratedMhz);
    } else {
        request.ratedMhz = rememberedRatedClock(*machine);
    }
    authenticateIfRoot(session, request);
    Checkup checkup = beginCheckup(session, request);
    checkup.label = arguments.label.value_or("");
    checkup.note = arguments.note.value_or("");
    try {
        if (session.control() && willRun(checkup, Part::Efficiency)) {
            withControl(session, [&](Control& /*control*/) { runCheckupWithProgress(session, checkup, file); });
        } else {
            runCheckupWithProgress(session, checkup, file);
        }
    } catch (const Error&) {
        if (hasMeasuredPart(checkup)) { // A full disk must not cost minutes of measuring.
            printCheckup(checkup, "", arguments.format);
        }
        throw;
    }
    const bool saved = hasMeasuredPart(checkup);
    const char* stopped = checkup.finished ? "" : "stopped; ";
    warn({stopped + (saved ? "saved as " + file.path : "no part was measured, so nothing is saved")});
    printCheckup(checkup, saved ? file.path : "", arguments.format);
    return checkup.finished ? 0 : 1;
}

} // namespace turboscope
