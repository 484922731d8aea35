#include "command_line.h"
#include "pinning/pin_guard.h"
#include "window/launch.h"

#include <CLI/CLI.hpp>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): only a mistake in the grammar could throw.
    using namespace turboscope;
    serveIfPinGuard(argc, argv);
    Launch launch;
    double intervalS = missing;
    CLI::App app("Each core's real clock, why it is not faster, and what a setting changes.", "turboscope");
    app.add_option(
        "FILE", launch.files,
        "A recording, a result, a check-up, a log or numbers; several are compared; - follows standard input");
    addSamplingOptions(app, launch.machine, intervalS);
    addDemoOption(app, launch.machine);
    addCaptureOption(app, launch.machine);
    app.add_option("--connect", launch.host, "Watch another machine through ssh")->type_name("HOST");
    addRatedClockOption(app, launch.ratedMhz);
    app.add_option("--theme", launch.theme, "The system's by default")->check(CLI::IsMember({"light", "dark"}));
    app.add_option("--size", launch.size, "Of the window")->type_name("WxH");
    app.add_option("--tab", launch.tab, "The tab to start on")->check(CLI::IsMember(tabChoices()));
    app.add_option("--view", launch.view, "What the Monitor tab shows")->check(CLI::IsMember(viewChoices()));
    app.add_flag("--compact", launch.compact, "Start as a small window that asks to stay on top");
    app.add_flag("--tray", launch.trayOnly, "Start with only the icon in the tray");
    app.add_flag("--read-only", launch.machine.readOnly, "Refuse every change of a setting");
    app.add_flag("--checkup", launch.checkup, "Start a check-up; a report or a screenshot is written when it ends");
    app.add_option("--sustain", launch.sustainS, "Of the check-up's last load; 120 by default")->type_name("S");
    app.add_option("--load", launch.load, "Start this workload")->type_name("WORKLOAD");
    app.add_option("--cpus", launch.cpus, "The CPUs to load, or without --load, to select")->type_name("LIST|GROUP");
    app.add_option("--duration", launch.durationS, "Sample this long, then exit")->type_name("S");
    app.add_option("--screenshot", launch.screenshot, "Write a picture of the window, then exit")->type_name("OUT.png");
    app.add_option("--report", launch.report, "Write a report, then exit")->type_name("OUT.png|pdf|svg|html|md|txt");
    app.add_flag("--force", launch.force, "Replace the screenshot or the report if it exists");
    app.add_option("--title", launch.title, "Of the report");
    app.add_option("--note", launch.note, "A note in the report");
    app.add_option("--part", launch.parts, "A further part of a Monitor report; may be repeated")
        ->allow_extra_args(false)
        ->check(CLI::IsMember(reportPartChoices()));
    app.add_flag("--hide-tasks", launch.hideTasks,
                 "Leave the names of programs, threads and commands out of the window and all that it saves");
    app.add_flag("--name-host", launch.nameHost, "Name this user and host in the report");
    addCompareOptions(app, launch.comparing);
    return runProgram(app, {argv + 1, argv + argc}, [&] {
        launch.intervalS = app.count("--interval") > 0 ? std::optional(intervalS) : std::nullopt;
        for (const char* flag :
             {"--label", "--baseline", "--rows", "--columns", "--each-arm", "--confidence", "--column", "--decimal"}) {
            launch.comparingAsked = launch.comparingAsked || app.count(flag) > 0;
        }
        checkDuration(launch.durationS.value_or(1));
        return runWindow(launch);
    });
}
