#include "window/qt_platform.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

TEST(QtPlatform, OnlyTheCompactWindowPrefersXwayland) {
    const Displays both{.wayland = true, .x11 = true};
    EXPECT_EQ(qtPlatformsFor({.compact = true}, both), "xcb;wayland");
    EXPECT_EQ(qtPlatformsFor({.compact = true}, {.wayland = true}), "");
    EXPECT_EQ(qtPlatformsFor({}, both), "");
}

TEST(QtPlatform, FilesCanBeWrittenWithoutADisplay) {
    EXPECT_EQ(qtPlatformsFor({.compact = true, .screenshot = "a.png"}, {.wayland = true, .x11 = true}),
              "xcb;offscreen");
    EXPECT_EQ(qtPlatformsFor({.screenshot = "a.png"}, {.wayland = true}), "wayland;offscreen");
    EXPECT_EQ(qtPlatformsFor({.screenshot = "a.png"}, {}), "offscreen");
    EXPECT_EQ(qtPlatformsFor({.report = "a.html"}, {.x11 = true}), "offscreen");
}

} // namespace
} // namespace turboscope
