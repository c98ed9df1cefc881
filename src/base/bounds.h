// The stated limits. Input past one of them is refused; docs/limits.md lists them for users.
#pragma once

#include <stdint.h>

constexpr uint64_t LIMIT_LOADED_BYTES = UINT64_C(8) << 30; // a pipe or compressed file that is held whole
constexpr int LIMIT_EXPANSION = 20000;                     // bytes per compressed byte, past the first 256 MiB
constexpr uint64_t LIMIT_LINE_BYTES = 256 << 20;           // one line of a text profile
constexpr uint32_t LIMIT_NAME_BYTES = 1 << 20;             // one symbol or frame name
constexpr uint32_t LIMIT_STACK_DEPTH = 1 << 20;            // frames in one stack
constexpr int LIMIT_REGIONS = 1024;                        // memory regions in one map
constexpr uint32_t LIMIT_MAPPINGS = 1 << 25; // that the processes of a perf.data have inherited and still hold
constexpr int LIMIT_METRICS = 256;           // events or sample types in one profile
