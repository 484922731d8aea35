#pragma once

#include "state/live_machine.h"
#include "state/view_state.h"

#include <QWidget>

namespace turboscope {

/// What a view draws from.
struct ViewContext {
    const Feed& feed;
    ViewState& view;
    LiveMachine* live = nullptr; ///< Null for a file, a capture or another machine.
};

/// One way to show the cores in the Monitor tab. To add one, derive from this and add a row to view_table.cpp.
class MonitorView : public QWidget {
public:
    /// Called while it is visible, for each new sample and each change of the selection or of the time in view.
    virtual void display() {}
    /// For figures over the whole span in view, which are slow. Called like display(), but not during a drag or a zoom.
    virtual void displaySpan() {}
    /// The user has switched to this view, or away from it.
    virtual void setChosen(bool /*chosen*/) {}
};

struct ViewDefinition {
    std::string name; ///< For --view, and in the remembered settings.
    QString title;    ///< With an & before its key in the menu.
    QString tip;
    MonitorView* (*make)(const ViewContext&) = nullptr;
    bool hasTiles = false;      ///< The tiles that select cores stand at its left.
    bool showsAllCpus = false;  ///< It shows every CPU whatever is selected, and so does its report.
    bool costly = false;        ///< It makes sampling cost more, so a new window does not return to it by itself.
    std::string besideWhenWide; ///< The name of a view that shares a wide window with it.
};

/// In the order of their buttons. The first is the default.
const std::vector<ViewDefinition>& monitorViews();
/// Null if no view has that name.
const ViewDefinition* findView(std::string_view name);

} // namespace turboscope
