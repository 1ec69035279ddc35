#pragma once

// The instruction sets that Highway compiles for. Include it before Highway's own headers. Vectors of unknown size
// cannot be held in arrays, so ARM uses NEON.
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (HWY_SCALAR | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_BROKEN_EMU128 0
