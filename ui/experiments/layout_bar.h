#pragma once

#include "experiment/compare/any_comparison.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;

namespace turboscope {

/// Chooses the rows, the columns and the baseline of a comparison that has been made.
class LayoutBar : public QWidget {
    Q_OBJECT
public:
    LayoutBar();
    /// Hides itself for a search, which has nothing to choose.
    void offer(const AnyComparison& comparison);

Q_SIGNALS:
    void chosen(const CompareOptions& options);

private:
    void offerSets(const Comparison& comparison);
    void offerRecordings(const RecordingComparison& comparison);
    QComboBox* addChoice(const QString& title, const char* name);
    void showChoice(QComboBox& box, bool shown);
    void addBaseline(const std::string& text, const Strings& names, bool current);

    CompareOptions options_;
    std::vector<Strings> baselines_;
    std::map<QComboBox*, QLabel*> titles_;
    QComboBox* rows_;
    QComboBox* columns_;
    QComboBox* baseline_;
    QCheckBox* eachConfiguration_;
};

} // namespace turboscope
