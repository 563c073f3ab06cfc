#pragma once

// Marks Ferry's own functions, whose accesses the hooks should not see.
#if !defined(FERRY_SIM_CHECKED)
#define FERRY_SIM_UNSEEN __attribute__((no_sanitize("thread")))
#elif defined(__clang__)
#define FERRY_SIM_UNSEEN \
  __attribute__((disable_sanitizer_instrumentation, no_sanitize("thread", "alignment", "coverage")))
#else
#define FERRY_SIM_UNSEEN __attribute__((no_sanitize("thread", "alignment"), no_sanitize_coverage))
#endif

// The same, for what the loop over threads calls, which even a checked build must inline.
#define FERRY_SIM_INLINED FERRY_SIM_UNSEEN __attribute__((always_inline))
