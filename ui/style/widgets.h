#pragma once

#include <QLabel>

class QPushButton;

namespace turboscope {

/// A label that shows any text as it is. `role` is "title", "heading", "muted", "badge", "warning" or nothing.
QLabel* makeLabel(const QString& text = {}, const char* role = "", bool wraps = false);
QPushButton* makeButton(const QString& text, const char* objectName, const QString& tip);
/// For a row of a list.
QPushButton* makeLowButton(const QString& text, const std::string& objectName, const QString& tip);
/// Fills it with the accent colour, as the one action that a page suggests.
void makePrimary(QPushButton& button);
/// `spokenName` is what a screen reader calls it.
void nameWidget(QWidget& widget, const QString& objectName, const QString& spokenName);

/// Leaves room for the title bar and the frame.
void resizeWithinScreen(QWidget& window, QSize wanted);

/// Shows the first of several wordings that fits its width, so that text is left out whole and not cut.
class FittingLabel : public QLabel {
    Q_OBJECT
public:
    /// `role` is as for makeLabel().
    explicit FittingLabel(const char* role = "");

    /// The longest first. If even the last does not fit, it is shortened.
    void setTexts(const QStringList& texts);
    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return {1, sizeHint().height()}; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] int padding() const;
    void showWhatFits();

    QStringList texts_;
};

} // namespace turboscope
