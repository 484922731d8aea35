#pragma once

#include "experiment/compare/any_comparison.h"

#include <QImage>

namespace turboscope {

class CheckupPage;

/// What a Monitor report can have beyond its one page.
enum class ReportPart { Why, Cpus, Wakers, Machine };
inline constexpr EnumNames<ReportPart, 4> reportPartNames{{"why", "cpus", "wakers", "machine"}};

struct ReportText {
    std::string title;
    std::string note;
    bool nameHost = false;
    bool hideTasks = false;
    std::string otherHost;                     ///< Where the samples came from, unless from this machine.
    std::optional<std::set<ReportPart>> parts; ///< Without a choice, those that the report would be pointless without.
};

/// A picture as wide as the page.
struct Drawing {
    QString name;
    int height = 0;
    std::function<void(QPainter&, const QRect&)> paint;
    Sections asText; ///< Stands for it in Markdown and in plain text.
};

/// A composed page about a span of a timeline, an experiment or a check-up, which every format is made from.
class Report {
public:
    /// One with only its title, a subtitle made of the facts, and the user's note.
    Report(const ReportText& text, const std::string& fallbackTitle, Strings facts);
    Report(const AnyComparison& comparison, const ReportText& text);

    void add(const Sections& sections);
    void add(Drawing drawing);
    /// On a page. In text they follow each other.
    void addSideBySide(const Section& left, const Section& right);

    /// By the path's ending: png, pdf, svg, html, md or txt.
    void save(const std::string& path) const;
    /// Throws what save() would throw for its path.
    static void checkPath(const std::string& path);

    /// At twice the page's size.
    [[nodiscard]] QImage image() const;
    [[nodiscard]] std::string plainText() const;
    [[nodiscard]] std::string markdown() const;

    /// Those that it has something for, and whether it holds each.
    std::map<ReportPart, bool> furtherParts;

private:
    class Page;

    void begin(const ReportText& text, const std::string& fallbackTitle, Strings facts);
    [[nodiscard]] Document withoutDrawings() const;
    /// Nothing for a section that stands beside the one before it.
    [[nodiscard]] std::string sectionHtml(std::size_t index) const;
    [[nodiscard]] QByteArray pdf() const;
    [[nodiscard]] QByteArray svg() const;
    [[nodiscard]] QByteArray html() const;

    Document document_;
    std::set<std::size_t> besidePrevious_;
    std::map<std::size_t, Drawing> drawings_; ///< By the index of the empty section that holds each one's place.
    /// Where there is one, it is the whole page, and the document serves only for Markdown and plain text.
    std::shared_ptr<const CheckupPage> checkup_;
};

} // namespace turboscope
