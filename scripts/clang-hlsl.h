// Stands in for clang's hlsl.h, which no package has. It declares the types, and then the intrinsics that are
// nothing but built-in functions, whose generated list is packaged.
#pragma once

#define ROW(T, R) \
    typedef vector<T, R> T##R; \
    typedef matrix<T, R, 1> T##R##x1; typedef matrix<T, R, 2> T##R##x2; \
    typedef matrix<T, R, 3> T##R##x3; typedef matrix<T, R, 4> T##R##x4;
#define SHAPES(T) ROW(T, 1) ROW(T, 2) ROW(T, 3) ROW(T, 4)
#define _HLSL_BUILTIN_ALIAS(name) __attribute__((clang_builtin_alias(name)))
#define _HLSL_AVAILABILITY(...)
#define _HLSL_16BIT_AVAILABILITY(...)

namespace hlsl {
typedef unsigned int uint;
typedef long int64_t;
typedef unsigned long uint64_t;
SHAPES(bool) SHAPES(int) SHAPES(uint) SHAPES(int64_t) SHAPES(uint64_t) SHAPES(half) SHAPES(float) SHAPES(double)
#include "hlsl_alias_intrinsics_gen.inc"
}

#undef ROW
#undef SHAPES
