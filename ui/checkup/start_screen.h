#pragma once

#include "experiment/checkup/checkup.h"
#include "state/background.h"

#include <QScrollArea>

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;

namespace turboscope {

class CheckupJob;
struct LiveMachine;

/// Says what a check-up answers and how long it takes, and has the button that starts it.
class StartScreen : public QScrollArea {
    Q_OBJECT
public:
    StartScreen(LiveMachine& live, const CheckupJob& job);
    /// For a window without a machine to check.
    explicit StartScreen(const QString& whyNot);

    /// Offers this length of the sustained load, and chooses it.
    void chooseSustain(double seconds);
    [[nodiscard]] CheckupRequest request() const;
    /// Whether the efficiency curve is wanted, and needs the password.
    [[nodiscard]] bool unlocksFirst() const;

Q_SIGNALS:
    void startRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    StartScreen();

    QLayout* makePartCards();
    /// Finds out, off the window's thread, which parts this machine can run.
    void survey();
    void display();
    void displayPlan();
    [[nodiscard]] bool offersEfficiency() const;

    LiveMachine* live_ = nullptr;
    const CheckupJob* job_ = nullptr;
    QPushButton* start_;
    QLabel* obstacle_;
    QPushButton* stopLoads_;
    QLabel* heat_;
    QLabel* remarks_;
    QWidget* options_;
    QComboBox* sustain_;
    QCheckBox* efficiency_;
    struct PartLabels {
        QLabel* title = nullptr;
        QLabel* text = nullptr;
    };
    std::map<Part, PartLabels> parts_;
    Checkup surveyed_; ///< Of all parts. It has no machine until the survey is done.
    QString surveyFailure_;
    bool wasUnlocked_ = false;
    Background surveying_;
};

} // namespace turboscope
