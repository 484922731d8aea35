#pragma once

#include "state/what_if.h"

#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace turboscope {

/// The devices that may keep the package awake, and those that the user has changed. It is hidden while there are none.
class DeviceGroup : public QWidget {
    Q_OBJECT
public:
    explicit DeviceGroup(WhatIf& whatIf);

    /// The likeliest first.
    void setSuspects(const std::vector<DeviceGate>& suspects);
    /// Makes the change, or if its risk is yet to be accepted, shows that with its tick.
    void tryOut(const DeviceGate& gate);
    void display();

Q_SIGNALS:
    void searchRequested();
    void tried();
    /// `part` should be brought into view.
    void riskShown(QWidget* part);

private:
    class Row;

    [[nodiscard]] std::optional<ChangeInForce> changeOf(const std::string& knob) const;
    [[nodiscard]] std::vector<DeviceGate> listedGates() const;

    WhatIf& whatIf_;
    std::vector<DeviceGate> suspects_;
    std::optional<DeviceGate> asked_; ///< The one whose risk is shown.
    QWidget* search_;
    QBoxLayout* column_;
    QToolButton* fold_;
    std::vector<Row*> rows_;
};

} // namespace turboscope
