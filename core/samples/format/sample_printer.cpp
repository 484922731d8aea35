#include "samples/format/sample_printer.h"

#include "samples/format/program_formats.h"
#include "samples/format/sample_fields.h"

namespace turboscope {

std::string SamplePrinter::print(const Machine& machine, const Sample& sample) {
    Sample rounded = roundedSample(sample);
    rounded.programs = selection_.programs ? sample.programs : nullptr;
    switch (format_) {
    case SampleFormat::JsonLines: return sampleJsonLine(machine, selection_.applyTo(machine, std::move(rounded)));
    case SampleFormat::Csv: return csv_.print(machine, selection_.applyTo(machine, std::move(rounded)));
    case SampleFormat::Text: break;
    }
    const std::string text = text_.print(machine, rounded, selection_);
    return rounded.programs ? text + '\n' + toText(programsTable(machine, *rounded.programs, programsKeptInSamples))
                            : text;
}

} // namespace turboscope
