#pragma once

#include "import/open_file.h"
#include "machine/detect/detect.h"
#include "support/captures.h"
#include "support/rig.h"

namespace turboscope {

inline const std::string dataFiles = TURBOSCOPE_SOURCE_DIR "/tests/data/";

inline bool isCaptureName(const std::string& path) {
    return contains(path, ".tree") || path.ends_with(".sysctl") || contains(path, ".msr");
}

/// The text of a file, unpacked.
inline std::string contentOf(const std::string& path) {
    return LineReader::open(path).rest(maxCaptureBytes);
}

/// The machine that the text of a capture describes.
struct CapturedMachine {
    explicit CapturedMachine(const std::string& text) {
        Listing listing;
        addCapture(LineReader::fromText("capture", text), os, listing);
        machine = detectMachine(os);
        settings = readSettings(os, machine);
    }

    TableOs os;
    Machine machine;
    Settings settings;
};

inline Explanation explainCaptureText(const std::string& text) {
    const CapturedMachine captured(text);
    return explain(captured.machine, captured.settings, nullptr);
}

inline Explanation explainLogText(const std::string& text, double ratedMhz = missing) {
    Timeline timeline;
    LineReader lines = LineReader::fromText("log", text);
    openFile(lines, {.updates = [&](const Update& update) { timeline.apply(update); }});
    return explainSpan(timeline, {}, ratedMhz);
}

inline const Check& checkOf(const Explanation& explanation, Cause cause) {
    return *std::find_if(explanation.checks.begin(), explanation.checks.end(),
                         [&](const Check& check) { return check.cause == cause; });
}

} // namespace turboscope
