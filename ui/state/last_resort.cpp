#include "state/last_resort.h"

namespace turboscope {

LastResort& LastResort::instance() {
    static LastResort only;
    return only;
}

} // namespace turboscope
