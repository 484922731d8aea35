#pragma once

#include "experiment/compare/any_comparison.h"
#include "report/report_dialog.h"
#include "style/card.h"

class QBoxLayout;
class QLabel;
class QMenu;
class QPushButton;
class QScrollArea;

namespace turboscope {

class LayoutBar;
class SectionView;

/// A comparison's answer, chart and tables, with the means to rearrange and export it.
class ResultView : public Card {
    Q_OBJECT
public:
    ResultView();
    /// Throws what compareAny() throws, and then goes on showing what it showed.
    void display(ComparedFiles files, const CompareOptions& options = {});
    /// Shows a message in place of a result.
    void showText(const QString& text);
    /// Null unless results or numbers are shown.
    [[nodiscard]] const Comparison* comparison() const { return shown_ ? std::get_if<Comparison>(&*shown_) : nullptr; }
    [[nodiscard]] const TuningOutcome* tuning() const {
        return shown_ ? std::get_if<TuningOutcome>(&*shown_) : nullptr;
    }
    [[nodiscard]] const IdleOutcome* idleOutcome() const {
        return shown_ ? std::get_if<IdleOutcome>(&*shown_) : nullptr;
    }
    /// Null unless one result or one idle search is shown.
    [[nodiscard]] const Machine* soleMachine() const;
    /// Null unless one result is shown.
    [[nodiscard]] const Result* soleResult() const {
        return shown_ && files_.size() == 1 ? files_.front().result() : nullptr;
    }
    [[nodiscard]] bool showsIncomplete() const;
    /// Shows the buttons that use a search's winner, or keep settings that an experiment has tried.
    void offerWinner(bool toTry);
    /// Shows the same again, with a numbered word for each command.
    void hideCommands();
    /// Empty while nothing is shown.
    [[nodiscard]] ReportMaker reportMaker() const;

Q_SIGNALS:
    void presented();
    void message(const QString& text);
    void tryRequested(const std::vector<Change>& changes);
    void keepRequested(const std::vector<Change>& changes);

protected:
    bool event(QEvent* event) override;

private:
    void rearrange(const CompareOptions& options);
    /// Empty unless a search is shown that has a winner.
    [[nodiscard]] std::vector<Change> winningChanges() const;
    void offerToKeep();
    void render();
    void exportAs(ComparisonFormat format, const QString& ending);

    ComparedFiles files_;
    CompareOptions options_;
    std::optional<AnyComparison> shown_;
    bool offersWinner_ = false;
    QLabel* placeholder_;
    QLabel* title_;
    QLabel* answer_;
    QWidget* content_;
    LayoutBar* layoutBar_;
    QPushButton* try_;
    QPushButton* keep_;
    QMenu* keepMenu_;
    std::vector<Change> toKeep_; ///< Empty where the menu offers several.
    QBoxLayout* body_;
    QScrollArea* chartArea_;
    SectionView* details_;
};

} // namespace turboscope
