#pragma once

#include "state/live_machine.h"

#include <QScrollArea>

class QGridLayout;

namespace turboscope {

class PresetCard;

/// A card for each preset, with its question, its length and what it needs on this machine.
class PresetCards : public QScrollArea {
    Q_OBJECT
public:
    explicit PresetCards(const LiveMachine& live);

    /// Works out each preset's length and needs again.
    void refresh();
    /// Marks the card of that name as the open one, or none.
    void markOpen(const std::string& name);

Q_SIGNALS:
    void opened(const std::string& name);
    void runRequested(const std::string& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange(int columns);

    const LiveMachine& live_;
    QGridLayout* grid_;
    std::vector<PresetCard*> cards_;
    int columns_ = 0;
};

} // namespace turboscope
