#include "charts/chart.h"
#include "report/checkup/checkup_page.h"
#include "report/report.h"
#include "report/section_view.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QFileInfo>
#include <QGuiApplication>
#include <QPainter>
#include <QPdfWriter>
#include <QScreen>
#include <QSvgGenerator>
#include <QTextDocument>

#include <numbers>

namespace turboscope {
namespace {

constexpr int pageWidth = 1000;
constexpr int pageMargin = 32;
constexpr int bodyWidth = pageWidth - 2 * pageMargin;
constexpr int checkupWidth = 1100;

/// Text is laid out for the screen, so other devices are given its resolution.
int layoutDpi() {
    return qRound(QGuiApplication::primaryScreen()->logicalDotsPerInch());
}

QByteArray bytesFrom(const std::function<void(QBuffer&)>& write) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    write(buffer);
    return buffer.data();
}

QImage paintImage(QSize size, const std::function<void(QPainter&)>& paint) {
    QImage image(2 * size, QImage::Format_RGB32);
    image.fill(theme().surface);
    withChartPainter(image, false, [&](QPainter& painter) {
        painter.scale(2, 2);
        paint(painter);
    });
    return image;
}

QByteArray pngOf(const QImage& image) {
    return bytesFrom([&](QBuffer& buffer) { image.save(&buffer, "PNG"); });
}

QString imageHtml(const Drawing& drawing, int width = bodyWidth) {
    const QRect area(0, 0, width, drawing.height);
    const QByteArray picture = pngOf(paintImage(area.size(), [&](QPainter& painter) { drawing.paint(painter, area); }));
    return R"(<img alt=")" + drawing.name.toHtmlEscaped() + R"(" src="data:image/png;base64,)" + picture.toBase64() +
           "\">\n";
}

/// The blocks keep their rows where the browser is wide enough, and else follow each other.
QString checkupHtml(const CheckupPage& page) {
    const std::vector<PageBlock> blocks = page.blocksFor(checkupWidth);
    QString html = R"(<div class="row">)";
    int rowTop = blocks.empty() ? 0 : blocks.front().area.top();
    for (const PageBlock& block : blocks) {
        if (std::exchange(rowTop, block.area.top()) != block.area.top()) {
            html += "</div>\n<div class=\"row\">";
        }
        const Drawing chart{block.name, block.area.height(), block.paint};
        html += block.html.isEmpty() ? "<div>" + imageHtml(chart, block.area.width()) + "</div>" : block.html;
    }
    return html + "</div>\n";
}

QString checkupStyleSheet() {
    return QString("body { background: %1; font: 13px system-ui, sans-serif; max-width: %3px; margin: 24px auto; "
                   "padding: 0 16px; overflow-wrap: anywhere; }\n"
                   "p { margin: 0; line-height: 1.35; }\n"
                   "img { display: block; width: 100%; }\n"
                   ".row { display: flex; flex-wrap: wrap; gap: 8px; margin-bottom: 8px; }\n"
                   ".row > * { flex: 1 1 280px; box-sizing: border-box; }\n"
                   ".row > .striped, .pair { background: %2; border-radius: 8px; padding: 9px 13px; }\n"
                   ".row > .striped { flex-basis: 220px; }\n"
                   ".striped { border-left: 4px solid; }\n"
                   ".pair .striped { flex: 1; padding-left: 8px; margin-top: 5px; }\n"
                   ".ends { display: flex; justify-content: space-between; gap: 8px; }\n")
        .arg(theme().window.name(), theme().surface.name())
        .arg(checkupWidth - 56);
}

QByteArray webPage(const std::string& title, const QString& style, const QString& body) {
    return ("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
            "content=\"width=device-width\"><title>" +
            qs(escapeHtml(title)) + "</title>\n<style>\n" + style + "</style></head><body>\n" + body +
            "</body></html>\n")
        .toUtf8();
}

QString endingOf(const std::string& path) {
    return QFileInfo(qs(path)).suffix().toLower();
}

} // namespace

/// The report's sections and charts, laid out one under the other; or a check-up's page.
class Report::Page {
public:
    struct Item {
        std::unique_ptr<QTextDocument> text;
        const Drawing* drawing;
        int height;
    };

    explicit Page(const Report& report) : checkup_(report.checkup_.get()) {
        if (checkup_ != nullptr) {
            return;
        }
        const Sections& sections = report.document_.sections;
        addText(titleHtml(report.document_));
        for (std::size_t i = 0; i < sections.size(); ++i) {
            if (const auto placed = report.drawings_.find(i); placed != report.drawings_.end()) {
                items.push_back({nullptr, &placed->second, placed->second.height});
            } else if (const std::string html = report.sectionHtml(i); !html.empty()) {
                addText(html);
            }
        }
    }

    [[nodiscard]] QSize size() const {
        if (checkup_ != nullptr) {
            return {checkupWidth, checkup_->heightFor(checkupWidth)};
        }
        return {pageWidth, std::accumulate(items.begin(), items.end(), 2 * pageMargin,
                                           [](int sum, const Item& item) { return sum + item.height; })};
    }

    /// Of paper. It has the proportions of A4, unless one item is taller than that. A check-up has one of its own size.
    [[nodiscard]] QSize sheet() const {
        if (checkup_ != nullptr) {
            return size();
        }
        int height = qRound(pageWidth * std::numbers::sqrt2);
        for (const Item& item : items) {
            height = std::max(height, item.height + 2 * pageMargin);
        }
        return {pageWidth, height};
    }

    /// `nextSheet` is called where an item would pass `sheetHeight`.
    void paint(QPainter& painter, int sheetHeight, const std::function<void()>& nextSheet = {}) const {
        if (checkup_ != nullptr) {
            checkup_->paint(painter, {0, 0, checkupWidth, sheetHeight});
            return;
        }
        int y = sheetHeight;
        for (const Item& item : items) {
            if (y + item.height > sheetHeight - pageMargin) {
                if (&item != &items.front()) {
                    nextSheet();
                }
                painter.fillRect(0, 0, pageWidth, sheetHeight, theme().surface);
                y = pageMargin;
            }
            if (item.drawing != nullptr) {
                item.drawing->paint(painter, {pageMargin, y, bodyWidth, item.height});
            } else {
                QAbstractTextDocumentLayout::PaintContext context;
                context.palette.setColor(QPalette::Text, theme().text);
                painter.save();
                painter.translate(pageMargin, y + gap);
                item.text->documentLayout()->draw(&painter, context);
                painter.restore();
            }
            y += item.height;
        }
    }

    std::vector<Item> items;

private:
    static constexpr int gap = 8;

    void addText(const std::string& html) {
        auto document = std::make_unique<QTextDocument>();
        document->setDefaultStyleSheet(documentStyleSheet());
        document->setDocumentMargin(0);
        document->setUseDesignMetrics(true);
        document->setHtml(qs(html));
        document->setTextWidth(bodyWidth);
        const int height = static_cast<int>(std::ceil(document->size().height())) + 2 * gap;
        items.push_back({std::move(document), nullptr, height});
    }

    const CheckupPage* checkup_;
};

std::string Report::sectionHtml(std::size_t index) const {
    const Sections& sections = document_.sections;
    if (besidePrevious_.contains(index) || sections[index].empty()) {
        return "";
    }
    if (!besidePrevious_.contains(index + 1)) {
        return toHtml(sections[index], 2);
    }
    return R"(<table width="100%"><tr><td width="58%" valign="top" style="padding-right: 24px">)" +
           toHtml(sections[index]) + R"(</td><td width="42%" valign="top">)" + toHtml(sections[index + 1]) +
           "</td></tr></table>\n";
}

QImage Report::image() const {
    const Page page(*this);
    return paintImage(page.size(), [&](QPainter& painter) { page.paint(painter, page.size().height()); });
}

QByteArray Report::pdf() const {
    const Page page(*this);
    const QSize sheet = page.sheet();
    return bytesFrom([&](QBuffer& buffer) {
        QPdfWriter writer(&buffer);
        writer.setTitle(qs(document_.title));
        writer.setCreator("Turboscope");
        writer.setResolution(layoutDpi());
        writer.setPageLayout({QPageSize(QSizeF(210, 210.0 * sheet.height() / sheet.width()), QPageSize::Millimeter),
                              QPageLayout::Portrait,
                              {}});
        withChartPainter(writer, true, [&](QPainter& painter) {
            painter.scale(1.0 * writer.width() / sheet.width(), 1.0 * writer.width() / sheet.width());
            page.paint(painter, sheet.height(), [&] { writer.newPage(); });
        });
    });
}

QByteArray Report::svg() const {
    const Page page(*this);
    return bytesFrom([&](QBuffer& buffer) {
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        generator.setTitle("Turboscope report"); // Qt does not escape this, so the user's title stays out of it.
        generator.setDescription("Turboscope " TURBOSCOPE_VERSION);
        generator.setResolution(layoutDpi());
        generator.setSize(page.size());
        generator.setViewBox(QRect({}, page.size()));
        withChartPainter(generator, true, [&](QPainter& painter) { page.paint(painter, page.size().height()); });
    });
}

QByteArray Report::html() const {
    if (checkup_) {
        return webPage(document_.title, checkupStyleSheet(), checkupHtml(*checkup_));
    }
    QString body = qs(titleHtml(document_));
    for (std::size_t i = 0; i < document_.sections.size(); ++i) {
        const auto placed = drawings_.find(i);
        body += placed == drawings_.end() ? qs(sectionHtml(i)) : imageHtml(placed->second);
    }
    const QString style = documentStyleSheet() + QString("body { background: %1; font: 14px system-ui, sans-serif; "
                                                         "max-width: %2px; margin: 32px auto; padding: 0 16px; }\n"
                                                         "img { display: block; width: 100%; margin-top: 8px; }\n")
                                                     .arg(theme().surface.name())
                                                     .arg(bodyWidth);
    return webPage(document_.title, style, body);
}

std::string Report::plainText() const {
    return toText(withoutDrawings(), postingWidth, TextStyle::Report);
}

std::string Report::markdown() const {
    return toMarkdown(withoutDrawings());
}

void Report::checkPath(const std::string& path) {
    if (!QStringList{"png", "pdf", "svg", "html", "htm", "md", "txt"}.contains(endingOf(path))) {
        throw UsageError("a report's name must end in .png, .pdf, .svg, .html, .md or .txt, and {} does not",
                         quote(path));
    }
    checkWritable(path);
}

void Report::save(const std::string& path) const {
    checkPath(path);
    const QString ending = endingOf(path);
    QByteArray bytes;
    if (ending == "png") {
        bytes = pngOf(image());
    } else if (ending == "pdf") {
        bytes = pdf();
    } else if (ending == "svg") {
        bytes = svg();
    } else if (ending == "txt" || ending == "md") {
        bytes = QByteArray::fromStdString(ending == "txt" ? plainText() : markdown());
    } else {
        bytes = html();
    }
    replaceFile(path, {bytes.data(), static_cast<std::size_t>(bytes.size())});
}

} // namespace turboscope
