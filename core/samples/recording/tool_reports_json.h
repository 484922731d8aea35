#pragma once

#include "base/json.h"
#include "machine/tool_reports.h"

#include <memory>

namespace turboscope {

Json toolReportsToJson(const ToolReports& reports);
/// Null unless `json` is an object. Leaves out what names a tool, a limit or a state that is not known.
std::shared_ptr<const ToolReports> toolReportsFromJson(const Json& json);

} // namespace turboscope
