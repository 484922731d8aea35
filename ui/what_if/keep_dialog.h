#pragma once

#include "state/background.h"
#include "state/live_machine.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace turboscope {

/// Shows changes as a file for the system's own tools, to copy or save. It installs nothing.
class KeepDialog : public QDialog {
    Q_OBJECT
public:
    KeepDialog(const LiveMachine& live, std::vector<Change> changes, QWidget* parent);

private:
    void makeFile();
    void showFile(const std::string& text, const Strings& warnings);
    void save();

    const LiveMachine& live_;
    std::vector<Change> changes_;
    std::string path_;
    QComboBox* format_;
    QPlainTextEdit* text_;
    QLabel* warning_;
    QPushButton* copy_;
    QPushButton* save_;
    Background background_;
};

} // namespace turboscope
