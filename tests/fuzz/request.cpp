#include "fuzz_target.h"
#include "helper/message.h"
#include "helper/node_table.h"

void turboscope::exercise(const std::string& input) {
    const Message message = decodeMessage(input);
    if (decodeMessage(encodeMessage(message)) != message) {
        std::abort();
    }
    findRule(Platform::Linux, message.back().front());
}
