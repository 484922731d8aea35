#include "base/error.h"
#include "base/text.h"
#include "files/output_file.h"
#include "gallery/checkups.h"
#include "gallery/screens.h"
#include "window/application.h"

#include <CLI/CLI.hpp>
#include <QDir>
#include <QFont>
#include <QTemporaryDir>

#include <iostream>

namespace turboscope {
namespace {

/// The share of the pixels that plainly differ. Another CPU may round a blend differently.
double shareThatDiffers(const QImage& first, const QImage& second) {
    constexpr int plainly = 40;
    if (first.size() != second.size()) {
        return 1;
    }
    double differing = 0;
    for (int y = 0; y < first.height(); ++y) {
        for (int x = 0; x < first.width(); ++x) {
            differing += std::abs(qGray(first.pixel(x, y)) - qGray(second.pixel(x, y))) > plainly ? 1 : 0;
        }
    }
    return differing / first.width() / first.height();
}

int checkManual(const QDir& folder) {
    constexpr double mostShare = 0.0003; // About two words.
    int stale = 0;
    drawManualPictures([&](const QString& name, const QImage& picture) {
        if (shareThatDiffers(picture, QImage(folder.filePath(name + ".png"))) > mostShare) {
            std::cerr << name.toStdString() << ".png is out of date: run tests/gallery/run --manual\n";
            ++stale;
        }
    });
    return stale == 0 ? 0 : 1;
}

void writeIndex(const QDir& folder) {
    QString page = "<!DOCTYPE html><meta charset=utf-8><title>Turboscope gallery</title>"
                   "<style>body { font-family: sans-serif } figure { display: inline-block; margin: 8px } img { width: "
                   "440px }</style>\n";
    for (const QString& name : folder.entryList({"*.png"})) {
        page += QString("<figure><a href=\"%1\"><img loading=lazy src=\"%1\" "
                        "alt=\"\"></a><figcaption>%1</figcaption></figure>\n")
                    .arg(name);
    }
    replaceFile(folder.filePath("index.html").toStdString(), page.toStdString());
}

int draw(const QDir& folder, const Strings& demos, const std::string& savedCheckup, bool manual) {
    const PictureSink save = [&](const QString& name, const QImage& picture) {
        if (!folder.mkpath(".") || !picture.save(folder.filePath(name + ".png"))) {
            throw Error("cannot write {}", folder.filePath(name + ".png").toStdString());
        }
    };
    if (manual) {
        drawManualPictures(save);
        return 0;
    }
    for (const std::string& demo : demos) {
        if (demo == "checkups") {
            drawCheckups(savedCheckup, save);
        } else {
            drawEveryScreen(demo, save);
        }
    }
    writeIndex(folder);
    return 0;
}

} // namespace
} // namespace turboscope

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): only a mistake in the grammar could throw.
    using namespace turboscope;
    std::string folder;
    Strings demos{"checkups", "desktop", "x3d", "laptop", "i5-650", "server:128"};
    std::string savedCheckup;
    bool manual = false;
    bool check = false;
    CLI::App app("Draws every screen and report on simulated machines.");
    app.add_option("FOLDER", folder, "Where the pictures go")->required();
    app.add_option("--demo", demos, "Only these machines; 'checkups' stands for the check-ups' pages");
    app.add_option("--checkup", savedCheckup, "A saved check-up, to draw in place of a new one of this machine");
    app.add_flag("--manual", manual, "Draw only the manual's pictures");
    app.add_flag("--check", check, "Fail if the manual's pictures in the folder are out of date");
    CLI11_PARSE(app, argc, argv);

    // The pictures must not depend on the desktop, the time zone or the user's saved results.
    const QTemporaryDir home;
    for (const char* name : {"HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"}) {
        qputenv(name, home.path().toLocal8Bit());
    }
    qputenv("TZ", "UTC");
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    int qtArguments = 1;
    const Application application(qtArguments, argv);
    QFont font("Open Sans");
    font.setPointSizeF(9.75);
    QApplication::setFont(font);
    try {
        return check ? checkManual(QString::fromStdString(folder))
                     : draw(QString::fromStdString(folder), demos, savedCheckup, manual);
    } catch (const std::exception& failure) {
        std::cerr << "gallery: " << failure.what() << '\n';
        return 1;
    }
}
