#pragma once

#include "state/live_machine.h"
#include "state/view_state.h"

#include <QWidget>

namespace turboscope {

class MonitorModel;

/// What the parts of the Monitor draw from.
struct ViewContext {
    const Feed& feed;
    ViewState& view;
    LiveMachine* live = nullptr;         ///< Null for a file, a capture or another machine.
    const MonitorModel* model = nullptr; ///< The Monitor tab adds its own.
};

/// One way to show the cores in the Monitor tab. To add one, derive from this and add a row to view_table.cpp.
class MonitorView : public QWidget {
public:
    /// Called while it is visible, for each new sample and each change of the selection or of the time in view.
    virtual void display() {}
    /// For figures over the whole span in view, which are slow. Called like display(), but not during a drag or a zoom.
    virtual void displaySpan() {}
    /// Whether samples should keep more than the few busiest programs while it is in view.
    [[nodiscard]] virtual bool listsEveryProgram() const { return false; }
};

/// In the order of their tabs.
enum class SidePage { Programs, Incidents, Wakers, WhatIf };

struct ViewDefinition {
    std::string name; ///< For --view, and in the remembered settings.
    QString title;    ///< With an & before its key in the menu.
    int number = 0;   ///< Alt and this digit choose it.
    QString tip;
    MonitorView* (*make)(const ViewContext&) = nullptr; ///< Null for one that is a page of the side panel.
    SidePage page = SidePage::Programs;
};

/// In the order of their buttons. The first is the default.
const std::vector<ViewDefinition>& monitorViews();
/// Null if no view has that name.
const ViewDefinition* findView(std::string_view name);

} // namespace turboscope
