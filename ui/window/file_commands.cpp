#include "window/file_commands.h"

#include "state/qt_text.h"
#include "style/dialogs.h"
#include "window/main_window.h"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QInputDialog>
#include <QStandardPaths>

namespace turboscope {
namespace {

void showNewWindow(SubjectChoice choice, const WindowOptions& options) {
    auto* window = new MainWindow(std::move(choice), options);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
}

/// Empty unless the files are two check-ups.
ComparedFiles pairOfCheckups(const Strings& paths) {
    const auto readsQuickly = [](const std::string& path) {
        constexpr qint64 largestCheckupBytes = 8 << 20;
        const QFileInfo file(QFile::decodeName(path.c_str()));
        return file.isFile() && file.size() < largestCheckupBytes;
    };
    try {
        ComparedFiles files =
            paths.size() == 2 && std::ranges::all_of(paths, readsQuickly) ? readComparedFiles(paths) : ComparedFiles();
        return std::ranges::all_of(files, [](const ComparedFile& file) { return file.checkup() != nullptr; })
                   ? files
                   : ComparedFiles();
    } catch (const Error&) {
        return {}; // Each file's own window tells what is wrong with it.
    }
}

} // namespace

void openDropped(MainWindow& window, const Strings& paths) {
    if (ComparedFiles pair = pairOfCheckups(paths); !pair.empty()) {
        std::ranges::stable_sort(pair, {},
                                 [](const ComparedFile& file) { return knownOr(file.checkup()->startedS, 0); });
        showNewWindow(ComparisonChoice{std::move(pair)}, window.options());
        return;
    }
    for (const std::string& path : paths) {
        openInNewWindow(window, path);
    }
}

void openInNewWindow(MainWindow& window, const std::string& path) {
    constexpr int mostRecent = 8;
    if (path.empty()) {
        return;
    }
    QStringList recent = window.preferences().get("recent").toStringList();
    recent.prepend(QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath());
    recent.removeDuplicates();
    window.preferences().set("recent", recent.mid(0, mostRecent));
    showNewWindow(FileChoice{path}, window.options());
}

void pasteIntoNewWindow(MainWindow& window) {
    const QString text = QApplication::clipboard()->text();
    if (text.trimmed().isEmpty()) {
        window.showNotice("The clipboard holds no text.");
    } else {
        showNewWindow(FileChoice{"clipboard", text.toStdString()}, window.options());
    }
}

void askForHostToWatch(MainWindow& window) {
    const double intervalS = window.options().intervalS.value_or(window.preferences().intervalS());
    QString prompt =
        "A host as ssh takes it, such as me@build1.\nIt needs turboscope-cli, and a login without a password.";
    QString host = window.preferences().get("host").toString();
    while (true) {
        host = QInputDialog::getText(&window, "Watch another machine", prompt, QLineEdit::Normal, host).trimmed();
        if (host.isEmpty()) {
            return;
        }
        try {
            showNewWindow(RemoteTarget{host.toStdString(), intervalS}, window.options());
            window.preferences().set("host", host);
            return;
        } catch (const Error& failure) {
            prompt = plainTip(qs(failure.what()));
        }
    }
}

bool askToStartRecording(MainWindow& window) {
    const std::string path = askWhereToSave(&window, "Record to", datedName(), {"tscope"});
    if (!path.empty()) {
        window.showNotice("Recording to " + qs(path));
        window.live()->feed.startRecording(path);
    }
    return !path.empty();
}

void saveScreenshotInPictures(MainWindow& window) {
    const QDir pictures(QStandardPaths::writableLocation(QStandardPaths::PicturesLocation));
    const QString stem = (pictures.exists() ? pictures : QDir::home()).filePath(datedName());
    QString path = stem + ".png";
    for (int copy = 2; QFile::exists(path); ++copy) {
        path = stem + QString("-%1.png").arg(copy);
    }
    try {
        window.saveScreenshot(QFile::encodeName(path).toStdString());
        window.showNotice("Saved " + path);
    } catch (const Error& failure) {
        window.showNotice(sentence(failure.what()));
    }
}

} // namespace turboscope
