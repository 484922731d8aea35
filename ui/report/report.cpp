#include "report/report.h"

#include "files/redaction.h"
#include "os/process/identity.h"
#include "report/checkup/checkup_page.h"
#include "report/comparison_chart.h"

namespace turboscope {
namespace {

std::string hostToName(const ReportText& text) {
    if (!text.nameHost) {
        return "";
    }
    return text.otherHost.empty() ? userAtHost() : text.otherHost;
}

} // namespace

Report::Report(const ReportText& text, const std::string& fallbackTitle, Strings facts) {
    begin(text, fallbackTitle, std::move(facts));
}

Report::Report(const AnyComparison& comparison, const ReportText& text) {
    const auto [title, subtitle, sections] =
        comparisonDocument(comparison, {.forPage = true, .hideCommands = text.hideTasks});
    begin(text, title, {subtitle, text.title.empty() ? "" : title});
    if (const auto* checkups = std::get_if<CheckupComparison>(&comparison)) {
        checkup_ = std::make_shared<CheckupPage>(
            *checkups, std::nullopt,
            PageHead{document_.title, mapped(document_.sections.front().paragraphs, &Prose::text), hostToName(text)});
        add(sections);
        return;
    }
    add(Sections{sections.front()});
    const std::shared_ptr<PanelChart> chart(showOnChart(comparison));
    if (const int height = chart ? chart->wantedHeight() : 0; height > 0) {
        add(Drawing{chart->accessibleName(), height, [chart](QPainter& painter, const QRect& area) {
                        chart->drawOn(painter, area.adjusted(-10, 0, 0, 0));
                    }});
    }
    add(Sections(sections.begin() + 1, sections.end()));
}

void Report::begin(const ReportText& text, const std::string& fallbackTitle, Strings facts) {
    facts.push_back(hostToName(text));
    facts.emplace_back("Turboscope " TURBOSCOPE_VERSION);
    std::erase(facts, "");
    document_.title = text.title.empty() ? fallbackTitle : redacted(text.title, TextKind::Prose);
    document_.subtitle = join(facts, " · ");
    const std::string note = redacted(text.note, TextKind::Prose);
    Section& section = document_.sections.emplace_back();
    for (const std::string_view line : words(note, "\n")) {
        section.paragraphs.emplace_back(std::string(line));
    }
}

void Report::add(const Sections& sections) {
    append(document_.sections, sections);
}

void Report::add(Drawing drawing) {
    drawings_[document_.sections.size()] = std::move(drawing);
    document_.sections.emplace_back();
}

void Report::addSideBySide(const Section& left, const Section& right) {
    add(Sections{left, right});
    if (!left.empty() && !right.empty()) {
        besidePrevious_.insert(document_.sections.size() - 1);
    }
}

Document Report::withoutDrawings() const {
    Document document{document_.title, document_.subtitle};
    for (std::size_t i = 0; i < document_.sections.size(); ++i) {
        const auto drawing = drawings_.find(i);
        append(document.sections,
               drawing != drawings_.end() ? drawing->second.asText : Sections{document_.sections[i]});
    }
    return document;
}

} // namespace turboscope
