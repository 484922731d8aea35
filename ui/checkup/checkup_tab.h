#pragma once

#include "checkup/saved_checkups.h"
#include "report/report_dialog.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace turboscope {

class CheckupJob;
class CheckupView;
class ProgressBanner;
class StartScreen;
struct LiveMachine;

/// The screen that starts a check-up, its page as it fills in, and the saved ones, alone or two side by side.
class CheckupTab : public QWidget {
    Q_OBJECT
public:
    /// `typedRatedMhz` is asked at each start.
    CheckupTab(LiveMachine& live, std::function<double()> typedRatedMhz);
    /// One that only shows check-ups, and says why it runs none.
    explicit CheckupTab(const QString& whyNot);

    /// These two are for a live machine. If no check-up can start now, the start screen says why.
    void start();
    void chooseSustain(double seconds);
    /// Null without a live machine.
    [[nodiscard]] CheckupJob* job() const { return job_; }

    /// For a window whose title names these files, so that no saved check-up takes their place. Throws what comparing
    /// them throws.
    void keepTo(ComparedFiles files, const CompareOptions& options);
    /// Shows one check-up, or two side by side, once they have been read off the window's thread.
    void open(const Strings& paths);
    /// Puts the check-up in this file beside the one that is shown.
    void compareWith(const std::string& path);
    /// Empty unless a page is shown.
    [[nodiscard]] ReportMaker reportMaker() const;

Q_SIGNALS:
    void message(const QString& text);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Stage { Start, Running, Page };

    void layOut();
    QWidget* makeButtonRow();
    QPushButton* makeSavedButton();
    QPushButton* makeCompareButton();
    void display(ComparedFiles files, const CompareOptions& options = {});
    void followJob();
    void showRunSoFar();
    void showEndOfRun(const QString& failure);
    void showNewestOnce();
    void showStage(Stage stage);
    void showFailure(const QString& text);
    void askForLabel();
    [[nodiscard]] bool running() const;
    /// Calls `work` off the window's thread, and `done` with the files that it has read. Shows what either throws.
    void read(const std::function<ComparedFiles()>& work, const std::function<void(ComparedFiles)>& done);

    LiveMachine* live_ = nullptr;
    CheckupJob* job_ = nullptr;
    std::function<double()> typedRatedMhz_;
    StartScreen* startScreen_;
    CheckupView* view_ = nullptr;
    QWidget* bannerRow_ = nullptr;
    ProgressBanner* banner_ = nullptr;
    QLabel* failure_ = nullptr;
    QWidget* buttonRow_ = nullptr;
    QWidget* pageButtons_ = nullptr;
    QPushButton* savedButton_ = nullptr;
    QPushButton* label_ = nullptr;
    QPushButton* back_ = nullptr;
    Stage stage_ = Stage::Start;
    ComparedFiles files_;
    std::size_t chosenIndex_ = 0; ///< The file that the other was put beside.
    CompareOptions options_;
    std::optional<Part> drawnPart_;
    bool keepsToFiles_ = false;
    bool awaitsNewest_ = true;
    SavedCheckups saved_;
    Background reading_;
};

} // namespace turboscope
