// The layout of a recording, which is also the recorder's live memory. docs/recording-format.md specifies it.
//
// Version 1 is frozen: no field may move or change its meaning. A new fact becomes a new kind of record, which older
// readers skip. Whatever follows the fields below, up to a record's size, is the recorder's own.
#pragma once

#include <stdint.h>

#define HOTSYM_MAGIC "\x89HOTSYM\n"
#define HOTSYM_ANCHOR "hotsym_start" // the function whose address firmware stores
#define HOTSYM_LINE_TAG "hotsym:"    // starts each line of a dump as text

enum { HOTSYM_FORMAT_VERSION = 1, HOTSYM_ALIGNMENT = 8, HOTSYM_COST_SHIFT = 8, HOTSYM_LINE_BYTES = 32 };
enum hotsym_byte_order { HOTSYM_LITTLE_ENDIAN = 1, HOTSYM_BIG_ENDIAN = 2 };
enum hotsym_origin { HOTSYM_FIRMWARE = 1, HOTSYM_LINUX = 2 };
enum hotsym_kind { HOTSYM_UNFINISHED, HOTSYM_PROCESS, HOTSYM_MODULE, HOTSYM_THREAD, HOTSYM_PATH };
enum hotsym_role { HOTSYM_TASK, HOTSYM_HANDLER };

enum hotsym_loss {
    HOTSYM_NO_ROOM,   // calls that found the buffer full
    HOTSYM_TOO_DEEP,  // calls below the deepest level
    HOTSYM_REENTERED, // calls that interrupted the recorder where it could not follow
    HOTSYM_STRAY,     // returns that matched no call
    HOTSYM_LOSS_KINDS
};

// The size of a record that holds this many bytes.
#define HOTSYM_ALIGNED(size) (((size) + HOTSYM_ALIGNMENT - 1) & ~(size_t)(HOTSYM_ALIGNMENT - 1))

#if UINTPTR_MAX > UINT32_MAX || defined(__linux__)
typedef uint64_t hotsym_word;
#else
typedef uint32_t hotsym_word;
#endif

// A record's distance from the start of the header, in bytes. 0 refers to none.
typedef uint32_t hotsym_ref;

struct hotsym_header {
    char magic[8];
    uint8_t version, byte_order, word_size, origin;
    hotsym_ref first; // record
    uint32_t size;    // of the header and all records
    uint32_t reserved;
    uint32_t enter_cost, exit_cost; // deducted after each hook, in ticks << HOTSYM_COST_SHIFT
    uint64_t ticks_per_second;      // 0 if unknown
    uint64_t losses[HOTSYM_LOSS_KINDS];
};

// Starts each record. It is written with the size first and the kind last, so a run may end at any instruction.
struct hotsym_head {
    uint16_t kind, size;
};

// Followed by the command line, which ends in a NUL.
struct hotsym_process {
    struct hotsym_head head;
    uint32_t id;
    uint64_t ended; // the clock at its end; 0 if unknown
    uint32_t signal, reserved;
};

// Followed by the build ID, and then by the path, which ends in a NUL.
struct hotsym_module {
    struct hotsym_head head;
    uint16_t is_main, build_id_size;
    uint64_t bias;   // run-time address minus link address
    uint64_t anchor; // in place of the bias, if not 0: the run-time address of HOTSYM_ANCHOR
};

struct hotsym_thread {
    struct hotsym_head head;
    hotsym_ref process;
    uint64_t id;
    uint64_t since; // the clock when time was last charged to it; 0 if it is not running
    hotsym_ref top; // the path that it is in
    uint32_t role;
    char name[16];
};

// One function, as reached by one chain of calls. Each thread has one path without a function, as its root.
struct hotsym_path {
    struct hotsym_head head;
    hotsym_ref parent; // a path; for a root, the thread
    uint64_t calls;
    int64_t self;
    hotsym_word function;
    hotsym_word self_min, self_max, total_min, total_max; // of finished calls; all ones means that many or more
    hotsym_ref module;
};

// The check of a line of text starts at 0 and takes in each byte of the offset, high to low, and then of the data.
__attribute__((no_instrument_function)) static inline uint16_t hotsym_line_check(uint16_t check, uint8_t byte)
{
    return (uint16_t)(check * 257U + byte + 1);
}
