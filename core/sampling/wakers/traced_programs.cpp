#include "sampling/wakers/traced_programs.h"

#include "base/parsing.h"

#include <fmt/format.h>

namespace turboscope {

void lookUpPrograms(Os& os, Wakers& wakers) {
    constexpr std::string_view label = "\nTgid:"; // The name before it has its line ends escaped.
    for (const int task : listedTasks(wakers)) {
        const std::string status = os.text(fmt::format("/proc/{}/status", task));
        const std::size_t at = status.find(label);
        std::string_view rest = at == std::string::npos ? "" : std::string_view(status).substr(at + label.size());
        const auto process = static_cast<int>(parseUnsigned(takeWord(rest)).value_or(0));
        if (process > 0 && process != task) {
            wakers.programs[task] = {os.text(fmt::format("/proc/{}/comm", process)), process};
        }
    }
}

} // namespace turboscope
