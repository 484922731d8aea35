#include "pinning/pin_guard.h"
#include "style/theme.h"
#include "support/files.h"
#include "window/application.h"

#include <QSettings>

#include <csignal>
#include <iostream>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): it would end the tests, as it should.
    turboscope::serveIfPinGuard(argc, argv);
    const turboscope::ScratchFolder settings;
    std::signal(SIGPIPE, SIG_IGN);
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("XDG_RUNTIME_DIR", settings.path().c_str());
    testing::InitGoogleTest(&argc, argv);
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& text) {
        if (!text.startsWith("This plugin does not support")) {
            std::cerr << text.toStdString() << '\n';
        }
    });
    const turboscope::Application application(argc, argv);
    QApplication::setOrganizationName("turboscope");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path().c_str());
    turboscope::applyTheme(turboscope::ThemeChoice::Light);
    return RUN_ALL_TESTS();
}
