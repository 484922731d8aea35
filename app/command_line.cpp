#include "command_line.h"

#include <CLI/CLI.hpp>

namespace turboscope {
namespace {

/// CLI11's message, in the voice of our own.
std::string describeParseError(const CLI::ParseError& failure) {
    const std::string text = printable(failure.what());
    const std::string_view conversion = "Could not convert: ";
    if (const auto equals = text.find(" = "); text.starts_with(conversion) && equals != std::string::npos) {
        return fmt::format("{} is not a number that {} takes (see --help)", quote(text.substr(equals + 3)),
                           text.substr(conversion.size(), equals - conversion.size()));
    }
    return fmt::format("{}{} (see --help)", text.starts_with("The ") ? "t" : text.substr(0, 1), text.substr(1));
}

} // namespace

void addRepeatable(CLI::App& app, const char* name, Strings& values, const char* purpose, const char* typeName) {
    app.add_option(name, values, purpose)->type_name(typeName)->allow_extra_args(false);
}

void addDemoOption(CLI::App& app, MachineChoice& choice) {
    app.add_option("--demo", choice.demo, "Use a simulated machine: desktop, x3d, laptop, i5-650, hybrid or server:N")
        ->type_name("MODEL");
}

void addCaptureOption(CLI::App& app, MachineChoice& choice) {
    addRepeatable(app, "--machine", choice.captures, "Use a capture or pasted output; repeat it to join files", "FILE");
}

void addSamplingOptions(CLI::App& app, MachineChoice& choice, double& intervalS) {
    app.add_option("-i,--interval", intervalS, "Seconds between samples, from 0.05 to 60")->type_name("S");
    app.add_option("--source", choice.source, "Where clocks come from: auto, perf, msr, cppc, kernel or probe")
        ->type_name("NAME");
    app.add_flag("--passive", choice.passive, "Use only sources that wake no other CPU");
    app.add_option_function<std::string>(
           "--untouched", [&choice](const std::string& list) { choice.untouched = list; },
           "CPUs never to wake, or none; the isolated ones by default")
        ->type_name("LIST");
}

void addRatedClockOption(CLI::App& app, std::optional<double>& ratedMhz) {
    app.add_option("--rated-mhz", ratedMhz,
                   "The CPU's rated turbo or boost clock, to judge against in place of the known one")
        ->type_name("MHZ");
}

void addLayoutOptions(CLI::App& app, CompareOptions& options) {
    const auto setConfidence = [&options](double percent) {
        if (!(percent >= 50 && percent < 100)) {
            throw UsageError("the confidence must be from 50 to below 100 percent");
        }
        options.confidencePct = percent;
    };
    app.add_option_function<double>("--confidence", setConfidence, "Of the intervals; 95 by default")
        ->type_name("PERCENT");
    addRepeatable(app, "--baseline", options.baseline,
                  "What the rest is compared with: a label, a factor's value or a set's name", "NAME");
    addRepeatable(app, "--rows", options.rows, "The factor down the table; file stands for the files", "FACTOR");
    app.add_option("--columns", options.columns, "The factor across the table")->type_name("FACTOR");
    app.add_flag("--each-arm", options.eachConfiguration,
                 "List every configuration with all its figures, in place of a grid or of classes");
}

void addCompareOptions(CLI::App& app, CompareRequest& request) {
    addRepeatable(app, "--label", request.labels, "Names the files, in their order", "NAME");
    addLayoutOptions(app, request);
    app.add_option("--column", request.numbers.column, "In a table of numbers: a header's name, or a number from 1")
        ->type_name("NAME");
    const auto setMark = [&request](const std::string& mark) {
        request.numbers.decimal = mark == "comma" ? DecimalMark::Comma : DecimalMark::Point;
    };
    app.add_option_function<std::string>("--decimal", setMark, "The decimal mark, where the file leaves it open")
        ->check(CLI::IsMember({"point", "comma"}));
}

void checkDuration(double seconds) {
    constexpr double yearS = 3.2e7;
    if (!(seconds > 0 && seconds <= yearS)) {
        throw UsageError("the duration must be above 0 seconds and at most a year, not {}", seconds);
    }
}

int runProgram(CLI::App& app, Strings arguments, const std::function<int()>& run) {
    const auto complain = [&](std::string_view message, int status) {
        const Strings lines = mapped(words(message, "\n"), printable);
        writeAll(STDERR_FILENO, fmt::format("{}: {}\n", app.get_name(), join(lines, "\n")));
        return status;
    };
    try {
        app.set_version_flag("--version", app.get_name() + " " TURBOSCOPE_VERSION);
        std::ranges::reverse(arguments);
        app.parse(arguments);
        return run();
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& failure) {
        return complain(describeParseError(failure), 2);
    } catch (const UsageError& failure) {
        return complain(failure.what(), 2);
    } catch (const std::exception& failure) {
        return complain(failure.what(), 1);
    }
}

} // namespace turboscope
