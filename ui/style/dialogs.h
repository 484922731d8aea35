#pragma once

#include "base/text.h"
#include <QStringList>

class QWidget;

namespace turboscope {

/// Empty if cancelled. The name gets one of the extensions, and the user is asked before a file is replaced.
std::string askWhereToSave(QWidget* parent, const QString& title, const QString& stem, const QStringList& endings);
std::string askWhatToOpen(QWidget* parent, const QString& title, const QString& filter);

/// "turboscope-2026-01-31-120000".
QString datedName();

/// Shows a file's shell lines in full, and returns whether the user lets them run.
bool askToRunLines(QWidget* parent, const Strings& lines);

} // namespace turboscope
