#pragma once

// toml++ 3.3 assumes things of its input that a typing slip breaks, such as "[[`". It goes on to report the slip, but
// only if Clang has not been told to rely on the assumption.
#include <toml++/impl/preprocessor.h>
#undef TOML_ASSERT_ASSUME
#define TOML_ASSERT_ASSUME(condition) static_assert(true)

#include <toml++/toml.h>
