#pragma once

#include <ferry/kernel.h>

/// Compiles its text here, and keeps it under `name` for a device's compiler too.
#define SHARED_SOURCE(name, ...) \
  __VA_ARGS__                    \
  constexpr const char* name = "#include <ferry/kernel.h>\n" #__VA_ARGS__ "\n"
