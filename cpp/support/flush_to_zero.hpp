// Decaying traces and moments pass through the subnormal numbers, on which x86 processors can be a
// hundred times slower. While this object lives, its thread treats them as zero.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace tdplay {

#if defined(__x86_64__) || defined(_M_X64)
class FlushToZero {
 public:
  FlushToZero() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON); }
  ~FlushToZero() { _mm_setcsr(before_); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

 private:
  unsigned before_ = _mm_getcsr();
};
#else
struct [[maybe_unused]] FlushToZero {};
#endif

}  // namespace tdplay
