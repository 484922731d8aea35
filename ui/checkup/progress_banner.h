#pragma once

#include "style/card.h"

class QLabel;
class QProgressBar;

namespace turboscope {

class CheckupJob;
class FittingLabel;

/// Above the page of a running check-up: the part, the time left, what the user should know now, and Stop.
class ProgressBanner : public Card {
    Q_OBJECT
public:
    explicit ProgressBanner(CheckupJob& job);

    /// Until the first part begins.
    void showWaiting(const QString& text);

private:
    void display();
    [[nodiscard]] QStringList noteWordings() const;

    CheckupJob& job_;
    QLabel* part_;
    QLabel* timeLeft_;
    QProgressBar* bar_;
    FittingLabel* note_;
};

} // namespace turboscope
