#pragma once

#include <cstdint>
#include <string_view>

/// Each target defines it. Refusing the input is fine; any other exception, a crash or a hang is a fault.
void parse(std::string_view bytes);
