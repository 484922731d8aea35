#include "checkup/saved_checkups.h"

#include "machine/model_key.h"
#include "state/qt_text.h"

#include <QMenu>

#include <filesystem>

namespace turboscope {

void SavedCheckups::reload() {
    listing_.run([this] { return lister_.list(); },
                 [this](std::vector<SavedResult> results) {
                     all_ = std::move(results);
                     std::erase_if(all_, [](const SavedResult& result) { return !result.isCheckup; });
                     Q_EMIT listed();
                 },
                 [this](const QString& cause) { Q_EMIT failed(cause); });
}

std::string SavedCheckups::newestPathOf(const Machine& machine) const {
    const SavedResult* newest = findBy(all_, &SavedResult::modelKey, modelKey(machine));
    return newest != nullptr ? newest->path : "";
}

void SavedCheckups::addTo(QMenu& menu, const Strings& ticked, const std::string& leftOut,
                          const std::function<void(const std::string& path)>& choose) const {
    constexpr int widestEntry = 640;
    for (const SavedResult& saved : all_) {
        const auto isThis = [&](const std::string& path) {
            std::error_code gone;
            return std::filesystem::equivalent(path, saved.path, gone);
        };
        if (isThis(leftOut)) {
            continue;
        }
        Strings facts{saved.date, printable(saved.label), printable(saved.environment)};
        std::erase(facts, "");
        QString text = menu.fontMetrics().elidedText(qs(join(facts, "  ·  ")), Qt::ElideRight, widestEntry);
        QAction* entry = menu.addAction(text.replace('&', "&&"), [choose, path = saved.path] { choose(path); });
        entry->setCheckable(std::ranges::any_of(ticked, isThis));
        entry->setChecked(entry->isCheckable());
    }
}

} // namespace turboscope
