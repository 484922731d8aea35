#pragma once

#include "experiment/results/saved_results.h"
#include "state/background.h"

class QMenu;

namespace turboscope {

/// The saved check-ups, newest first.
class SavedCheckups : public QObject {
    Q_OBJECT
public:
    /// Reads them again, off the window's thread.
    void reload();

    [[nodiscard]] const std::vector<SavedResult>& all() const { return all_; }
    /// Empty if there is none.
    [[nodiscard]] std::string newestPathOf(const Machine& machine) const;
    /// Adds an entry for each. Those with the `ticked` paths get a tick, and the one that is `leftOut` no entry.
    void addTo(QMenu& menu, const Strings& ticked, const std::string& leftOut,
               const std::function<void(const std::string& path)>& choose) const;

Q_SIGNALS:
    void listed();
    void failed(const QString& cause);

private:
    std::vector<SavedResult> all_;
    SavedResultLister lister_;
    Background listing_;
};

} // namespace turboscope
