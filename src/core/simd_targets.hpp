#pragma once

// Comes before any header of Highway. Scalable vectors cannot be kept in arrays, and the other targets left out add
// nothing for floating point.
#define HWY_DISABLED_TARGETS \
  (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
