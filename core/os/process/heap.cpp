#include "os/process/heap.h"

#ifdef __linux__
#include <malloc.h>
#endif

namespace turboscope {

void expectLargeHeap() {
#ifdef M_TOP_PAD
    // By default, glibc grows a thread's heap with one system call for each sample that the thread parses.
    constexpr int stepBytes = 64 << 20;
    mallopt(M_TOP_PAD, stepBytes);
#endif
}

} // namespace turboscope
