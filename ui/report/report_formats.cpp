#include "charts/chart.h"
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

QString imageHtml(const Drawing& drawing) {
    const QRect area(0, 0, bodyWidth, drawing.height);
    const QByteArray picture = pngOf(paintImage(area.size(), [&](QPainter& painter) { drawing.paint(painter, area); }));
    return R"(<img alt=")" + drawing.name.toHtmlEscaped() + R"(" src="data:image/png;base64,)" + picture.toBase64() +
           "\">\n";
}

QString endingOf(const std::string& path) {
    return QFileInfo(qs(path)).suffix().toLower();
}

} // namespace

/// The report's sections and charts, laid out one under the other.
class Report::Page {
public:
    struct Item {
        std::unique_ptr<QTextDocument> text;
        const Drawing* drawing;
        int height;
    };

    explicit Page(const Report& report) {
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
        return {pageWidth, std::accumulate(items.begin(), items.end(), 2 * pageMargin,
                                           [](int sum, const Item& item) { return sum + item.height; })};
    }

    /// `nextSheet` is called where an item would pass `sheetHeight`.
    void paint(QPainter& painter, int sheetHeight, const std::function<void()>& nextSheet = {}) const {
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
    // The proportions of A4, unless one item is taller than that.
    int sheetHeight = qRound(pageWidth * std::numbers::sqrt2);
    for (const Page::Item& item : page.items) {
        sheetHeight = std::max(sheetHeight, item.height + 2 * pageMargin);
    }
    return bytesFrom([&](QBuffer& buffer) {
        QPdfWriter writer(&buffer);
        writer.setTitle(qs(document_.title));
        writer.setCreator("Turboscope");
        writer.setResolution(layoutDpi());
        writer.setPageLayout({QPageSize(QSizeF(210, 210.0 * sheetHeight / pageWidth), QPageSize::Millimeter),
                              QPageLayout::Portrait,
                              {}});
        withChartPainter(writer, true, [&](QPainter& painter) {
            painter.scale(1.0 * writer.width() / pageWidth, 1.0 * writer.width() / pageWidth);
            page.paint(painter, sheetHeight, [&] { writer.newPage(); });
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
    return ("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
            "content=\"width=device-width\"><title>" +
            qs(escapeHtml(document_.title)) + "</title>\n<style>\n" + style + "</style></head><body>\n" + body +
            "</body></html>\n")
        .toUtf8();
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
