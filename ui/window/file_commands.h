#pragma once

#include "base/text.h"

// What the File menu does. Whatever is opened gets a window of its own, so that loads, changes and a recording in
// `window` go on.

namespace turboscope {

class MainWindow;

/// Also adds it to the recent files. An empty path does nothing.
void openInNewWindow(MainWindow& window, const std::string& path);
/// Two check-ups are compared in one window.
void openDropped(MainWindow& window, const Strings& paths);
void pasteIntoNewWindow(MainWindow& window);
void askForHostToWatch(MainWindow& window);
/// Returns false if the user cancels.
bool askToStartRecording(MainWindow& window);
void saveScreenshotInPictures(MainWindow& window);

} // namespace turboscope
