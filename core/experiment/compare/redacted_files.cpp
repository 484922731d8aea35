#include "experiment/compare/steps.h"
#include "experiment/results/redactor.h"
#include "files/redaction.h"

namespace turboscope {
namespace {

void redactSets(std::vector<NumberSet>& sets, const std::string& path, Redactor& redactor) {
    NamedValues renamed;
    for (NumberSet& set : sets) {
        const auto shown = [&](const std::string& name) {
            const bool namedAfterFile = contains(path, name);
            return namedAfterFile ? redacted(name, TextKind::Prose) : redactor.setName(name);
        };
        std::string name = shown(set.name);
        set.benchmark = shown(set.benchmark);
        set.part = shown(set.part);
        if (name != set.name) {
            renamed.emplace_back(quote(set.name), quote(name));
            set.name = std::move(name);
        }
    }
    for (NumberSet& set : sets) {
        for (std::string& note : set.notes) {
            for (const auto& [from, to] : renamed) {
                note = replaceAll(note, from, to);
            }
            note = redacted(note, TextKind::Command);
        }
    }
}

} // namespace

ComparedFiles redactedFiles(ComparedFiles files, CompareOptions& options) {
    Redactor redactor(options.hideCommands);
    for (ComparedFile& file : files) {
        if (auto* result = std::get_if<Result>(&file.content)) {
            *result = redactor.result(std::move(*result));
        } else if (auto* sets = std::get_if<std::vector<NumberSet>>(&file.content)) {
            redactSets(*sets, file.path, redactor);
        }
        for (std::string* text : {&file.name, &file.label, &file.path}) {
            *text = redacted(*text, TextKind::Prose);
        }
        for (std::string& warning : file.warnings) {
            warning = redacted(warning, TextKind::Prose);
        }
    }
    for (std::string& name : options.baseline) {
        name = redactor.renamed(name);
    }
    return files;
}

} // namespace turboscope
