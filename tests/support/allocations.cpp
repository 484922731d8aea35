#include "support/allocations.h"

#include <cstdlib>
#include <new>

std::size_t& turboscope::threadAllocations() {
    thread_local std::size_t count = 0;
    return count;
}

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZER_OWNS_NEW
#endif
#endif

#if defined(SANITIZER_OWNS_NEW) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// The sanitizers replace operator new themselves, and call this for each allocation.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] void __sanitizer_malloc_hook(const volatile void*, std::size_t) {
    ++turboscope::threadAllocations();
}
#else
// The array and nothrow forms call these.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    ++turboscope::threadAllocations();
    if (void* memory = std::malloc(bytes == 0 ? 1 : bytes)) {
        return memory;
    }
    throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept {
    std::free(memory);
}
#endif
