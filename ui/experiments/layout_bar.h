#pragma once

#include "experiment/compare/recordings.h"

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
    void offer(const Comparison& comparison);
    void offer(const RecordingComparison& comparison);

Q_SIGNALS:
    void chosen(const CompareOptions& options);

private:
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
