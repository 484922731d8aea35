#include "import/pasted_line.h"

#include "base/missing.h"

#include <algorithm>
#include <array>

namespace turboscope {
namespace {

std::string withoutTerminalCodes(std::string_view line) {
    std::string plain = withPlainSpaces(withoutEscapes(line));
    std::erase(plain, '\x1A'); // It ends a file from DOS.
    return contains(plain, "\u200B") ? replaceAll(std::move(plain), "\u200B", "") : plain;
}

/// Returns whether the line had markup for code.
bool stripCodeMarkup(std::string_view& text) {
    const std::size_t length = text.size();
    const bool namesLanguage = text.find_first_of(" /:=") == std::string_view::npos;
    if ((text.starts_with("```") || text.starts_with("~~~")) && namesLanguage) {
        text = {};
    }
    for (const std::string_view tag : {"<pre>", "<code>", "[code]", "[CODE]", "{code}", "{noformat}", "```"}) {
        text.remove_prefix(text.starts_with(tag) ? tag.size() : 0);
    }
    for (const std::string_view tag : {"</pre>", "</code>", "[/code]", "[/CODE]", "```"}) {
        text.remove_suffix(text.ends_with(tag) ? tag.size() : 0);
    }
    if (text.size() > 2 && text.starts_with('`') && text.ends_with('`')) {
        text = text.substr(1, text.size() - 2);
    }
    return text.size() != length;
}

bool namesKnownProgram(std::string_view word) {
    constexpr std::array<std::string_view, 17> programs{
        "sudo",     "doas",  "cat",      "grep",      "head", "tail", "cd",   "echo",        "sysctl",
        "cpupower", "lscpu", "tlp-stat", "turbostat", "time", "for",  "perf", "cpufreq-info"};
    return contains(programs, word);
}

/// How many of the line's first words are a prompt; 0 if it has none.
std::size_t promptLength(const std::vector<std::string_view>& parts) {
    constexpr std::size_t longestPrompt = 5;
    bool namesPlace = false;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string_view word = parts[i];
        const bool programFollows = i + 1 < parts.size() && namesKnownProgram(parts[i + 1]);
        namesPlace = namesPlace || contains(word, "@") || word.starts_with('~') || contains(word, ":~");
        const bool plainMark = word.ends_with('$') || word.ends_with('#');
        const bool rareMark = word.ends_with('%') || word.ends_with('>');
        // A mail address in angle brackets ends as some prompts do.
        if ((plainMark && (i == 0 || namesPlace || programFollows)) ||
            (rareMark && !contains(word, "<") && (namesPlace || programFollows || (i == 0 && word == "%"))) ||
            word.ends_with("❯") || word.ends_with("»") || (parts[0] == "➜" && programFollows)) {
            return i + 1;
        }
        if (i + 1 == longestPrompt || word.ends_with(':')) {
            break;
        }
    }
    return 0;
}

std::string folderInPrompt(const std::vector<std::string_view>& prompt) {
    std::string folder;
    for (std::string_view word : prompt) {
        word = word.substr(0, word.find_last_not_of("$#%>])") + 1);
        word.remove_prefix(word.find_last_of(":[") + 1);
        folder = word.empty() || contains(word, "@") || static_cast<unsigned char>(word.front()) > 0x7F
                     ? folder
                     : std::string(word);
    }
    return folder;
}

/// Without a prompt, only an option, a path or a sysctl's name tells a command from a sentence.
bool isBareCommand(const std::vector<std::string_view>& parts) {
    return parts.size() > 1 && namesKnownProgram(parts[0]) && parts[0] != "for" && parts[0] != "time" &&
           (parts[0] == "sudo" || parts[0] == "doas" || parts[0] == "cpupower" || parts[1].starts_with('-') ||
            (parts[1] != "version" && parts.back().find_first_of("/_*.") != std::string_view::npos &&
             parts[0] != "turbostat" && !parts.back().ends_with('.')));
}

std::optional<PastedCommand> commandIn(std::string_view text) {
    constexpr std::size_t longestCommand = 4096;
    const bool isFileLine = text.starts_with('/') && contains(text.substr(0, text.find(' ')), ":");
    if (text.empty() || text.size() > longestCommand || isFileLine || text.front() == '-' ||
        (text.front() >= '0' && text.front() <= '9' && !contains(text, "$ "))) {
        return std::nullopt;
    }
    const auto parts = words(text);
    auto word = parts.begin() + static_cast<std::ptrdiff_t>(promptLength(parts));
    if (word == parts.begin() && !isBareCommand(parts)) {
        return std::nullopt;
    }
    PastedCommand command{.folder = folderInPrompt({parts.begin(), word}),
                          .asRoot = word != parts.begin() && word[-1].ends_with('#')};
    for (; word != parts.end() &&
           (*word == "sudo" || *word == "doas" || contains(*word, "LANG=") || word->starts_with("LC_"));
         ++word) {
        command.asRoot = command.asRoot || !contains(*word, "=");
    }
    const std::string typed = join(Strings(word, parts.end()), " ");
    for (; word != parts.end(); ++word) {
        std::erase_if(command.words.emplace_back(*word), [](char c) { return c == '"' || c == '\''; });
    }
    command.name = contains(typed, "=") ? typed : join(command.words, " ");
    return command;
}

} // namespace

std::string_view PastedCommand::program() const {
    return words.empty() ? std::string_view() : std::string_view(words[0]).substr(words[0].rfind('/') + 1);
}

bool saysBeforeOrAfter(std::string_view text) {
    const std::string word = lowerCase(takeWord(text, " \t:,()"));
    return word == "before" || word == "after";
}

std::string_view PastedLine::heading() const {
    constexpr std::string_view marks = "#*=-_: \t";
    std::string_view bare = text;
    bare.remove_prefix(std::min(bare.find_first_not_of(marks), bare.size()));
    bare = bare.substr(0, bare.find_last_not_of(marks) + 1);
    const bool framed = text.starts_with("==") || text.starts_with("--") || text.starts_with("**");
    const bool marked =
        text.starts_with("##") || (framed && text.back() == text.front()) || (!command && text.ends_with(':'));
    return marked || saysBeforeOrAfter(bare) ? bare : std::string_view();
}

std::string_view PastedLine::host() const {
    const std::string_view prompt = std::string_view(text).substr(0, text.find_first_of("$#%>"));
    const auto at = prompt.find('@');
    if (!command || at == std::string_view::npos || prompt.size() == text.size()) {
        return {};
    }
    const std::string_view rest = prompt.substr(at + 1);
    return rest.substr(0, rest.find_first_of(": ])"));
}

std::string_view wordAfter(std::string_view line, std::string_view label, std::string_view separators) {
    const auto at = line.find(label);
    line.remove_prefix(at == std::string_view::npos ? line.size() : at + label.size());
    return takeWord(line, separators);
}

double parseLocalNumber(std::string_view text) {
    const bool plain = text.find_first_not_of("0123456789.,") == std::string_view::npos;
    return plain ? parseNumber(replaceAll(std::string(text), ",", ".")) : missing;
}

PastedLine readPastedLine(std::string_view raw, std::size_t number) {
    const std::string plain = withoutTerminalCodes(raw);
    const std::string_view quotes = std::string_view(plain).substr(0, plain.find_first_not_of(" \t>"));
    std::string_view text = trim(std::string_view(plain).substr(quotes.size()));
    const bool hadMarkup = stripCodeMarkup(text);
    text = trim(text);
    return {number,
            std::string(text),
            hadMarkup,
            commandIn(text),
            static_cast<std::size_t>(std::ranges::count(quotes, '>')),
            quotes.size()};
}

} // namespace turboscope
