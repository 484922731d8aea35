#pragma once

#include <QImage>

#include <functional>

namespace turboscope {

inline constexpr double galleryTimeS = 1773498720; // 14:32 UTC.

using PictureSink = std::function<void(const QString& name, const QImage& picture)>;

/// Idle and loaded, in both themes and at two sizes. A name is like "desktop-loaded-why-dark-1366x768".
void drawEveryScreen(const std::string& demo, const PictureSink& sink);

/// Those in docs/images. They come out the same every time.
void drawManualPictures(const PictureSink& sink);

} // namespace turboscope
