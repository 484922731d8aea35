#pragma once

#include "base/table.h"
#include "machine/settings.h"

#include <QString>

namespace turboscope {

/// A piece of a report or of a page in the window. All of its text is plain, and is escaped on the way out.
struct Section {
    std::string heading;
    NamedValues facts;
    Table table;
    Strings paragraphs;
    std::string smallPrint;
    NamedValues points;            ///< A list of sentences, each led by its subject, which may be long.
    std::string lead;              ///< Comes first, and stands out.
    std::vector<Strings> commands; ///< Come last, each as its words.

    [[nodiscard]] bool empty() const {
        return facts.empty() && table.rows.empty() && paragraphs.empty() && points.empty() && lead.empty() &&
               smallPrint.empty();
    }
};

using Sections = std::vector<Section>;

/// listSettings(), with a unit where the name has none.
NamedValues settingFacts(const Settings& settings);

QString escapedHtml(std::string_view text);
/// In the subset that both Qt and browsers lay out, with the style sheet to go with it.
QString toHtml(const Section& section, int factColumns = 1);
QString sectionStyleSheet();
std::string toText(const Section& section, std::size_t width);

} // namespace turboscope
