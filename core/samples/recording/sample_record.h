#pragma once

#include "base/json.h"
#include "samples/sample.h"

// A sample as a recording holds it: an array for each CPU and package, whose fields the header names.
namespace turboscope {

/// {"cpu": [names], "package": [names]}, in the order that sampleRecordLine() writes.
Json sampleFieldNames();
/// One line, without the newline.
std::string sampleRecordLine(const Sample& sample);

} // namespace turboscope
