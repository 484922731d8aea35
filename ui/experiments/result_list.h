#pragma once

#include "experiment/results/saved_results.h"
#include "state/background.h"

#include <QWidget>

class QListWidget;
class QPushButton;

namespace turboscope {

/// The saved results with their environments, and the means to name, annotate and delete them.
class ResultList : public QWidget {
    Q_OBJECT
public:
    ResultList();
    /// Reads the results again off the window's thread, and keeps the selection.
    void reload();
    /// The same, but it selects that file alone, which is shown already, so selected() is not emitted.
    void reloadAndMark(const std::string& path);
    /// Oldest first.
    [[nodiscard]] Strings selectedPaths() const;
    /// Whether something is selected, and all of it is check-ups.
    [[nodiscard]] bool selectsCheckups() const;

Q_SIGNALS:
    /// The selection has changed, or a selected result has.
    void selected();
    void resumeRequested();
    void checkupsRequested();
    void failed(const QString& cause);

private:
    [[nodiscard]] std::vector<SavedResult> selection() const;
    void display(std::vector<SavedResult> results);
    void showCause(const QString& cause);
    void updateButtons();
    void editText(const QString& title, const QString& prompt, std::string SavedResult::*text);
    void deleteSelected();

    std::vector<SavedResult> results_;
    QListWidget* list_;
    QPushButton* rename_;
    QPushButton* note_;
    QPushButton* delete_;
    QPushButton* resume_;
    QPushButton* openCheckups_;
    std::string toMark_;
    SavedResultLister lister_;
    Background loading_;
    Background relabelling_;
};

} // namespace turboscope
