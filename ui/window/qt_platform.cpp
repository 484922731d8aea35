#include "window/qt_platform.h"

namespace turboscope {

std::string qtPlatformsFor(const Launch& launch, Displays displays) {
    if (!launch.screenshot.empty() && (displays.x11 || displays.wayland)) {
        return displays.x11 ? "xcb;offscreen" : "wayland;offscreen";
    }
    if (!launch.screenshot.empty() || !launch.report.empty()) {
        return "offscreen"; // A report alone shows no window.
    }
    // Wayland has no request to stay on top, but GNOME and KDE grant X11's through Xwayland.
    return launch.compact && displays.wayland && displays.x11 ? "xcb;wayland" : "";
}

} // namespace turboscope
