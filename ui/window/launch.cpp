#include "window/launch.h"

#include "checkup/checkup_tab.h"
#include "files/input_files.h"
#include "machine/core_groups.h"
#include "monitor/monitor_tab.h"
#include "os/process/identity.h"
#include "os/process/signals.h"
#include "session/stored_clocks.h"
#include "state/checkup_job.h"
#include "state/last_resort.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "window/application.h"
#include "window/main_window.h"
#include "window/qt_platform.h"

#include <QApplication>
#include <QSocketNotifier>
#include <QTimer>

#include <filesystem>

namespace turboscope {
namespace {

bool writesFiles(const Launch& launch) {
    return !launch.screenshot.empty() || !launch.report.empty();
}

std::optional<QSize> parseSize(const std::string& text) {
    if (text.empty()) {
        return std::nullopt;
    }
    std::string_view rest = text;
    const auto width = parseUnsigned(takeUntil(rest, 'x')).value_or(0);
    const auto height = parseUnsigned(rest).value_or(0);
    if (std::min(width, height) < 200 || std::max(width, height) > 8192) {
        throw UsageError("{} is not a size: give WxH, each from 200 to 8192, such as 1280x720", quote(text));
    }
    return QSize(static_cast<int>(width), static_cast<int>(height));
}

RemoteTarget remoteTarget(const Launch& launch) {
    const MachineChoice& choice = launch.machine;
    return {launch.host.value_or(""), launch.intervalS.value_or(1), choice.source, choice.passive, choice.untouched};
}

void checkRemote(const Launch& launch) {
    sshCommand(remoteTarget(launch));
    if (!launch.files.empty() || !launch.machine.demo.empty() || !launch.machine.captures.empty() ||
        !launch.load.empty() || launch.trayOnly || launch.tab == "experiments") {
        throw UsageError("--connect only watches another machine: leave out files, --demo, --machine, --load, --tray "
                         "and --tab experiments");
    }
}

void checkCheckupOptions(const Launch& launch) {
    if (!launch.files.empty() || launch.host || !launch.machine.captures.empty()) {
        throw UsageError("a check-up needs this machine or a demo: leave out files, --machine and --connect");
    }
    if (launch.checkup && (!launch.load.empty() || launch.compact || launch.trayOnly ||
                           (!launch.tab.empty() && launch.tab != "checkup"))) {
        throw UsageError(
            "--checkup needs the machine to itself, and its own tab: leave out --load, --compact, --tray and --tab");
    }
    checkRequest({.sustainS = launch.sustainS.value_or(usualSustainS)});
}

void checkOutputs(const Launch& launch) {
    std::set<std::filesystem::path> targets;
    for (const std::string& path : {launch.screenshot, launch.report}) {
        if (path.empty()) {
            continue;
        }
        checkOutput(path, launch.force ? IfExists::Replace : IfExists::Refuse);
        if (!targets.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second) {
            throw UsageError("--screenshot and --report name the same file: give each its own");
        }
    }
}

void checkLaunch(const Launch& launch) {
    if (launch.host) {
        checkRemote(launch);
    }
    if (launch.checkup || launch.sustainS) {
        checkCheckupOptions(launch);
    }
    if (launch.intervalS) {
        checkInterval(*launch.intervalS);
    }
    if (launch.ratedMhz) {
        checkRatedClock(*launch.ratedMhz);
    }
    if (launch.compares() && (launch.files.empty() || launch.compact || launch.ratedMhz)) {
        throw UsageError("{}", launch.files.empty() ? "name the files to compare"
                                                    : "--compact and --rated-mhz do not go with a comparison");
    }
    if (!launch.files.empty() &&
        (!launch.machine.demo.empty() || !launch.machine.captures.empty() || !launch.load.empty())) {
        throw UsageError("a file names its own machine: leave out --demo, --machine and --load");
    }
    if (!launch.load.empty()) {
        findWorkload(launch.load);
    }
    if (!launch.report.empty()) {
        Report::checkPath(launch.report);
    }
    if (!launch.screenshot.empty() && !lowerCase(launch.screenshot).ends_with(".png")) {
        throw UsageError("a screenshot's name must end in .png, and {} does not", quote(launch.screenshot));
    }
    for (const std::string& file : launch.files) {
        checkReadable(file);
        protectInput(file);
    }
    std::ranges::for_each(launch.machine.captures, protectInput);
    checkOutputs(launch);
}

void choosePlatform(const Launch& launch) {
    const bool chosen = !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
    const bool wayland = !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
    const bool x11 = !qEnvironmentVariableIsEmpty("DISPLAY");
    if (!chosen && !wayland && !x11 && !writesFiles(launch)) {
        throw Error("there is no display: use turboscope-cli watch, or --screenshot or --report");
    }
    if (const std::string platforms = qtPlatformsFor(launch, {wayland, x11}); !chosen && !platforms.empty()) {
        qputenv("QT_QPA_PLATFORM", platforms.c_str());
    }
    if (!chosen && writesFiles(launch)) {
        // Without a desktop, Qt warns about features that only a desktop needs.
        qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& text) {
            if (!text.startsWith("This plugin does not support") && !text.startsWith("QStandardPaths")) {
                writeAll(STDERR_FILENO, text.toStdString() + '\n');
            }
        });
    }
    // Nothing here uses OpenGL, and loading its driver costs more than all the rest of the start.
    qputenv("QT_XCB_GL_INTEGRATION", "none");
}

ThemeChoice themeOf(const Launch& launch) {
    if (launch.theme.empty()) {
        return Preferences{.enabled = !writesFiles(launch)}.theme();
    }
    return launch.theme == "dark" ? ThemeChoice::Dark : ThemeChoice::Light;
}

/// Files to compare are read here, before there is a window, so that a bad one ends the program with its message.
SubjectChoice subjectOf(const Launch& launch, std::unique_ptr<Session> session) {
    if (session) {
        return session;
    }
    if (launch.host) {
        return remoteTarget(launch);
    }
    if (launch.compares()) {
        const CompareRequest& request = launch.comparing;
        return ComparisonChoice{readComparedFiles(launch.files, request.labels, request.numbers), request};
    }
    return FileChoice{launch.followedFile()};
}

void arrangeWindow(const Launch& launch, std::optional<QSize> size, MainWindow& window) {
    // A picture is the same on any screen.
    window.resize(size.value_or(writesFiles(launch) ? QSize(1280, 760) : window.size()));
    if (const ViewDefinition* view = findView(launch.view)) {
        window.showView(*view);
    }
    if (launch.compact) {
        window.setCompact(true);
        window.resize(size.value_or(window.size()));
    }
    if (launch.trayOnly && window.subject().kind() != Subject::Kind::LiveMachine) {
        throw Error("--tray shows a live machine's clock, not a file's or a capture's");
    }
    if (launch.trayOnly && !window.showTrayIcon()) {
        throw Error("this desktop has no tray: use --compact");
    }
    if (launch.ratedMhz) {
        window.monitor().setRatedClock(*launch.ratedMhz);
    }
    if (launch.sustainS) {
        window.checkup().chooseSustain(*launch.sustainS);
    }
    if (window.live() != nullptr && contains(launch.parts, "wakers")) {
        window.showView(*findView("wakers")); // They are counted only while that is open.
    }
    if (const auto tab = tabNames.find(launch.tab)) {
        window.showTab(*tab);
    }
}

/// The names of groups mean nothing until the file or the other machine has told of its CPUs.
void selectGroupsOnceKnown(const std::string& text, MainWindow& window) {
    auto* waiter = new QObject(&window);
    const auto select = [waiter, text, &window] {
        QObject::disconnect(&window.feed(), nullptr, waiter, nullptr);
        QObject::disconnect(&window, nullptr, waiter, nullptr);
        LastResort::guard([&] { window.view().selectCpus(parseCpuScope(*window.feed().timeline().machine, text)); });
    };
    QObject::connect(&window.feed(), &Feed::changed, waiter, [select, &window] {
        if (!window.feed().timeline().history.all().empty()) {
            select();
        }
    });
    QObject::connect(&window, &MainWindow::fileRead, waiter, select);
}

void startChosenLoad(const Launch& launch, MainWindow& window) {
    const bool described = window.live() != nullptr || window.subject().kind() == Subject::Kind::Capture;
    if (!described && !launch.cpus.empty() && !tryParseCpuList(checkedCpuText(launch.cpus))) {
        selectGroupsOnceKnown(launch.cpus, window);
        return;
    }
    const CpuSet cpus = launch.cpus.empty() ? CpuSet() : parseCpus(*window.feed().timeline().machine, launch.cpus);
    if (launch.load.empty()) {
        if (window.live() != nullptr) {
            requireUsable(*window.feed().timeline().machine, cpus);
        }
        window.view().selectCpus(launch.cpus.empty() ? CpuScope::all() : cpus);
    } else if (window.live() == nullptr) {
        throw UsageError("a capture cannot be loaded");
    } else {
        window.live()->loads.start(
            {.workload = launch.load, .cpus = launch.cpus.empty() ? window.feed().timeline().machine->usable() : cpus});
    }
}

/// Ends the event loop when the time is up or the file has been read. Throws if reading failed.
void runUntilDone(const Launch& launch, MainWindow& window) {
    QString failure;
    const std::string file = launch.followedFile();
    const bool following = window.feed().isLive() || isStream(file);
    if (following && (launch.durationS || (writesFiles(launch) && file.empty()))) {
        // A little over, so that the sample which is due at the end is in.
        const double seconds = launch.durationS.value_or(std::max(3.0, 2 * launch.intervalS.value_or(1))) + 0.08;
        auto* deadline = new QTimer(&window);
        deadline->setTimerType(Qt::PreciseTimer);
        QObject::connect(deadline, &QTimer::timeout, &window, [&window, deadline, file, checksUp = launch.checkup] {
            window.feed().publish();
            if (window.feed().timeline().history.all().empty() && file.empty() && !checksUp) {
                deadline->start(100);
            } else {
                QApplication::exit();
            }
        });
        deadline->start(static_cast<int>(std::min(1000 * seconds, 2e9)));
    } else if (writesFiles(launch) && file.empty()) {
        QTimer::singleShot(0, &window, [] { QApplication::exit(); });
    }
    const auto reading =
        QObject::connect(&window, &MainWindow::fileRead, &window, [&](const QString& failed, const QString& warnings) {
            if (writesFiles(launch) || (launch.host && launch.durationS)) {
                failure = failed;
                writeAll(STDERR_FILENO,
                         warnings.isEmpty() ? "" : "turboscope: " + printable(warnings.toStdString()) + '\n');
                QApplication::exit();
            }
        });
    QApplication::exec();
    QObject::disconnect(reading);
    if (!failure.isEmpty()) {
        throw Error("{}", failure.toStdString());
    }
}

/// For a script: the event loop ends with the check-up, which --duration or a signal stops early. Throws its failure.
void runCheckupUntilDone(const Launch& launch, MainWindow& window) {
    CheckupJob& job = *window.checkup().job();
    const QObject listener;
    QString failure;
    QObject::connect(&job, &CheckupJob::finished, &listener, [&failure](const QString& failed) {
        failure = failed;
        QApplication::exit();
    });
    if (launch.durationS) {
        QTimer::singleShot(static_cast<int>(std::min(1000 * *launch.durationS, 2e9)), Qt::PreciseTimer, &job,
                           &CheckupJob::stop);
    }
    if (launch.machine.demo.empty()) {
        writeAll(STDERR_FILENO, fmt::format("turboscope: checking this machine. {}\n", heatWarning));
    }
    QApplication::exec();
    job.stop();
    while (job.running()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    if (!failure.isEmpty()) {
        throw Error("{}", failure.toStdString());
    }
    if (!job.hasMeasured()) {
        throw Error("the check-up ended before it had measured anything");
    }
}

void writeFiles(const Launch& launch, MainWindow& window) {
    if (launch.ratedMhz) {
        checkRatedClock(*window.feed().timeline().machine, *launch.ratedMhz);
    }
    checkOutputs(launch); // A file may have appeared during the measurement.
    // All that was sampled, but a demo's two minutes and the few seconds since are still shown as the present.
    const double sampledS = window.feed().timeline().history.extent().lengthS();
    if (!window.feed().isLive() || sampledS > 1.1 * liveSpanS) {
        window.view().showAll();
    } else if (sampledS > 0) {
        window.view().showLatest(std::min(sampledS, liveSpanS));
    }
    for (int pass = 0; pass < 4; ++pass) { // Charts that one pass adds or resizes are laid out by the next.
        QApplication::processEvents();
    }
    if (!launch.screenshot.empty()) {
        window.saveScreenshot(launch.screenshot);
    }
    if (!launch.report.empty()) {
        ReportText text{launch.title, launch.note, launch.nameHost, launch.hideTasks};
        for (const std::string& name : launch.parts) {
            (text.parts ? *text.parts : text.parts.emplace()).insert(reportPartNames.find(name).value());
        }
        window.view().showAll();
        window.reportMaker()(text)->save(launch.report);
    }
}

} // namespace

Strings viewChoices() {
    Strings names;
    for (const ViewDefinition& view : monitorViews()) {
        names.push_back(view.name);
    }
    return names;
}

Strings tabChoices() {
    return {tabNames.names.begin(), tabNames.names.end()};
}

Strings reportPartChoices() {
    return {reportPartNames.names.begin(), reportPartNames.names.end()};
}

int runWindow(const Launch& launch) {
    const auto size = parseSize(launch.size);
    catchStopSignals();
    // First, because under sudo this is where root is given up.
    auto session = launch.files.empty() && !launch.host ? std::make_unique<Session>(launch.machine) : nullptr;
    returnToUser();
    checkLaunch(launch);
    choosePlatform(launch);
    SubjectChoice subject = subjectOf(launch, std::move(session));

    std::string name = "turboscope";
    std::array<char*, 2> argv{name.data(), nullptr};
    int argc = 1;
    const Application application(argc, argv.data());
    QApplication::setOrganizationName("turboscope");
    QApplication::setDesktopFileName("org.turboscope.Turboscope");
    applyTheme(themeOf(launch));

    WindowOptions options{launch.intervalS, !writesFiles(launch), launch.hideTasks};
    if (!launch.intervalS && launch.durationS && *launch.durationS < 1) {
        options.intervalS = std::max(*launch.durationS, shortestIntervalS);
    }
    auto* window = new MainWindow(std::move(subject), options);
    // Deleting a window stops its loads and puts its settings back, whichever way we leave.
    const auto closeAll = qScopeGuard([] {
        for (QWidget* widget : QApplication::topLevelWidgets()) {
            if (qobject_cast<MainWindow*>(widget) != nullptr) {
                widget->deleteLater();
            }
        }
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    });
    window->setAttribute(Qt::WA_DeleteOnClose, !writesFiles(launch));
    arrangeWindow(launch, size, *window);
    startChosenLoad(launch, *window);
    if ((launch.report.empty() && !launch.trayOnly) || !launch.screenshot.empty()) {
        window->show();
    }
    QSocketNotifier stop(stopDescriptor(), QSocketNotifier::Read);
    QObject::connect(&stop, &QSocketNotifier::activated, [&stop] {
        stop.setEnabled(false);
        QApplication::exit();
    });
    // Nobody reads the window of a script, which must end with the failure and not with a file that lacks something.
    QString failure;
    QObject::connect(&LastResort::instance(), &LastResort::caught, &stop, [&](const QString& caught) {
        if (writesFiles(launch)) {
            failure = caught;
            QApplication::exit();
        }
    });
    if (launch.checkup) {
        window->startCheckup();
    }
    if (launch.checkup && writesFiles(launch)) {
        runCheckupUntilDone(launch, *window);
    } else {
        runUntilDone(launch, *window);
    }
    if (writesFiles(launch) && failure.isEmpty()) {
        writeFiles(launch, *window);
    }
    if (!failure.isEmpty()) {
        throw Error("{}", failure.toStdString());
    }
    return 0;
}

} // namespace turboscope
