#pragma once

#include "monitor/views/monitor_view.h"

#include <QListView>

namespace turboscope {

/// What held the clock back, and what was changed, since the start, the newest first. A click or a key goes to each.
class IncidentList : public QListView {
    Q_OBJECT
public:
    explicit IncidentList(const ViewContext& context);

    void display();
    /// Lists them anew at the next display(), after their texts have changed.
    void forget() { listed_ = {}; }
    /// Goes to the incident after the marked one, or before it. With none marked, it goes to the newest.
    void step(bool forwards);
    [[nodiscard]] int wantedHeight() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    struct Entry;
    class Entries;
    class RowPainter;

    /// Of the incidents and of the events: how many there are, and the newest.
    using Gist = std::tuple<std::size_t, double, std::string, std::size_t, double>;

    void relist();
    void goTo(const QModelIndex& index);

    ViewContext context_;
    Entries* entries_;
    Gist listed_;
};

} // namespace turboscope
