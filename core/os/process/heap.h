#pragma once

namespace turboscope {

/// Lets the heap grow in large steps, and shrink as reluctantly. For a command that reads a long file and then ends.
/// Call it before any thread is started.
void expectLargeHeap();

} // namespace turboscope
