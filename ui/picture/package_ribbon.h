#pragma once

#include "picture/band.h"

// How deeply the package slept over time.
namespace turboscope {

/// Cuts the columns where the depth changes for longer than a moment, and at holes.
std::vector<SleepStretch> sleepStretchesOf(const PictureData& data);

/// "PC2 71%", or "awake 98%". It must have been counted.
QString mainPackageShareOf(const PackageSleep& sleep);
/// "PC2 71% of the time, never deeper", and then ever shorter wordings. None where nothing is counted.
QStringList packageSleepWordings(const PackageSleep& sleep);

/// Every state's share of the stretch.
QString describeStretch(const PictureData& data, const SleepStretch& stretch);

/// "Package", with a bar for each stretch.
void paintPackageRibbon(QPainter& painter, const BandContext& context, int top, int bottom);

} // namespace turboscope
