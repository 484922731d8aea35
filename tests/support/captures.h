#pragma once

#include "export/capture_writer.h"
#include "import/machines/paste_scanner.h"
#include "import/open_file.h"

namespace turboscope {

inline std::shared_ptr<TableOs> openCaptures(const Strings& paths) {
    return openMachineFiles(paths, [](const Update&) {}).os;
}

/// Adds a capture to an OS that is in use. `listing` holds the nodes of the captures that were added before.
inline void addCapture(LineReader lines, TableOs& os, Listing& listing) {
    const UpdateSink ignore = [](const Update&) {};
    PasteScanner scanner(lines, listing, os, ignore);
    while (const auto line = lines.next()) {
        scanner.take(*line);
    }
    scanner.finish();
    listing.defineIn(os);
}

inline std::shared_ptr<TableOs> openCaptureText(const std::string& text, const std::string& name = "capture") {
    LineReader lines = LineReader::fromText(name, text);
    return openFile(lines, {.updates = [](const Update&) {}}).os;
}

} // namespace turboscope
