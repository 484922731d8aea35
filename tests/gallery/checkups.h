#pragma once

#include "gallery/screens.h"

#include <string>

namespace turboscope {

/// In both themes: the pages of the demos, of a large server, of a run under way, and of two pairs. Last comes this
/// machine's, which is measured now unless `savedCheckup` names a file. A name is like "checkup-laptop-dark".
void drawCheckups(const std::string& savedCheckup, const PictureSink& sink);

/// The page in docs/images. It comes out the same every time.
QImage checkupForManual();

} // namespace turboscope
