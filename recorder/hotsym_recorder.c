// The core's host on bare metal. Each task and each interrupt is a thread, and time goes to the one that runs.
#include "hotsym_recorder.h"

#ifndef HOTSYM_MAX_DEPTH
#define HOTSYM_MAX_DEPTH 64
#endif
#include "hotsym_core.h"

enum { LEAST_BUFFER_BYTES = 512, CALIBRATION_ROUNDS = 3, MOST_BUILD_ID_BYTES = 32 };

struct context {
    struct thread thread;
    struct context *next;
    struct context *interrupted; // while a handler runs: the handler below it, if any
};

static struct {
    volatile bool is_on, is_busy;
    struct hotsym_header *header;
    uint32_t capacity, clock_mask, last_clock, debt;
    struct context *contexts;
    struct context *task, *handler; // what runs is the handler, else the task; either may be null
    hotsym_ref module;
} recorder;

// A linker script may put this at the start of .note.gnu.build-id.
extern const struct build_id_note {
    uint32_t name_size, size, type;
    char name[4];
    uint8_t bytes[];
} hotsym_build_id __attribute__((weak));

#ifdef HOTSYM_CORTEX_M
CORE uintptr_t hotsym_mask(void)
{
    uintptr_t state;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(state)::"memory");
    return state;
}

CORE void hotsym_unmask(uintptr_t state)
{
    __asm__ volatile("msr primask, %0" ::"r"(state) : "memory");
}

CORE uintptr_t hotsym_interrupt(void)
{
    uintptr_t number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    return number;
}
#endif

// Volatile, since a plain loop may become a call of memset.
SHARED void clear(void *bytes, size_t size)
{
    for (volatile uint8_t *byte = bytes; size--;)
        *byte++ = 0;
}

SHARED void copy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

CORE char *host_buffer(void)
{
    return (char *)recorder.header;
}

CORE void *host_allocate(size_t size)
{
    size = HOTSYM_ALIGNED(size);
    if (size > recorder.capacity - recorder.header->size)
        return NULL;
    struct hotsym_head *head = (void *)(host_buffer() + recorder.header->size);
    clear(head, size);
    head->size = (uint16_t)size;
    IN_ORDER();
    recorder.header->size += (uint32_t)size;
    return head;
}

CORE void host_count(enum hotsym_loss loss)
{
    recorder.header->losses[loss]++;
}

CORE hotsym_ref host_module(uintptr_t function)
{
    (void)function;
    return recorder.module;
}

CORE bool host_module_holds(hotsym_ref module, uintptr_t function)
{
    (void)module, (void)function;
    return true;
}

CORE uintptr_t code_address(uintptr_t function)
{
#ifdef __arm__
    function &= ~(uintptr_t)1; // the Thumb bit
#endif
    return function;
}

// Null if there is no room for a new one.
SHARED struct context *context_for(enum hotsym_role role, uintptr_t id, const char *name)
{
    struct context *context = recorder.contexts;
    while (context && ((uintptr_t)context->thread.stored.id != id || context->thread.stored.role != role))
        context = context->next;
    if (context || recorder.capacity - recorder.header->size < sizeof *context + sizeof(struct path))
        return context;
    context = host_allocate(sizeof *context);
    struct hotsym_thread *stored = &context->thread.stored;
    stored->id = id;
    stored->role = role;
    for (size_t i = 0; name && i < sizeof stored->name && name[i]; i++)
        stored->name[i] = name[i];
    thread_begin(&context->thread);
    context->next = recorder.contexts;
    return recorder.contexts = context;
}

// Gives the time since the last event to whatever ran.
SHARED void tick(void)
{
    uint32_t now = hotsym_clock();
    struct context *running = recorder.handler ? recorder.handler : recorder.task;
    if (running)
        thread_charge(&running->thread, (now - recorder.last_clock) & recorder.clock_mask, &recorder.debt);
    else
        recorder.debt = 0;
    recorder.last_clock = now;
}

// The context that a hook runs in, or null. A handler runs from its first hook until its last call returns.
CORE struct context *current_context(void)
{
    uintptr_t interrupt = hotsym_interrupt();
    if (!interrupt) {
        recorder.handler = NULL;
        return recorder.task;
    }
    if (recorder.handler && (uintptr_t)recorder.handler->thread.stored.id == interrupt)
        return recorder.handler;
    struct context *context = context_for(HOTSYM_HANDLER, interrupt, NULL);
    if (context) {
        context->interrupted = recorder.handler;
        recorder.handler = context;
    }
    return context;
}

CORE void record(uintptr_t function, const struct call *call, bool is_entry)
{
    tick();
    recorder.debt += is_entry ? recorder.header->enter_cost : recorder.header->exit_cost;
    struct context *context;
    struct path *path;
    // Adding a record takes longer than the calibrated cost, so the hook then starts over.
    for (;; recorder.last_clock = hotsym_clock()) {
        uint32_t size = recorder.header->size;
        context = current_context();
        path = context && is_entry ? thread_path_for(&context->thread, function, call) : NULL;
        if (recorder.header->size == size)
            break;
    }
    if (!context) {
        if (is_entry)
            host_count(HOTSYM_NO_ROOM);
    } else if (is_entry) {
        thread_enter(&context->thread, path, call);
    } else {
        // The callers of hotsym_start return to an idle thread, which is no fault.
        if (!thread_exit(&context->thread, function, call) && !thread_is_idle(&context->thread))
            host_count(HOTSYM_STRAY);
        if (context == recorder.handler && thread_is_idle(&context->thread))
            recorder.handler = context->interrupted;
    }
}

// `is_busy` catches what the mask cannot: faults, unmaskable interrupts, and a clock that calls instrumented code.
SHARED void hook(uintptr_t function, uintptr_t stack, uintptr_t site, uintptr_t hook_return, bool is_entry)
{
    uintptr_t state = hotsym_mask();
    bool is_on = recorder.is_on;
    if (is_on && !recorder.is_busy) {
        recorder.is_busy = true;
        IN_ORDER();
        struct call call = {stack, site, hook_return};
        record(code_address(function), &call, is_entry);
        IN_ORDER();
        recorder.is_busy = false;
    } else if (is_on && is_entry) {
        host_count(HOTSYM_REENTERED);
    }
    hotsym_unmask(state);
}

__attribute__((no_instrument_function, noinline, used)) void __cyg_profile_func_enter(void *function, void *site)
{
    hook(HOOK_ARGUMENTS(function, site), true);
}

__attribute__((no_instrument_function, noinline, used)) void __cyg_profile_func_exit(void *function, void *site)
{
    hook(HOOK_ARGUMENTS(function, site), false);
}

void hotsym_switch(uintptr_t task, const char *name)
{
    uintptr_t state = hotsym_mask();
    if (recorder.is_on && !recorder.is_busy) {
        recorder.is_busy = true;
        tick();
        recorder.task = context_for(HOTSYM_TASK, task, name);
        recorder.is_busy = false;
    }
    hotsym_unmask(state);
}

CORE void add_module(void)
{
    const struct build_id_note *note = &hotsym_build_id;
    uint32_t id_size =
        note && note->name_size == sizeof note->name && note->size <= MOST_BUILD_ID_BYTES ? note->size : 0;
    struct hotsym_module *module = host_allocate(sizeof *module + id_size + 1);
    module->is_main = true;
    module->build_id_size = (uint16_t)id_size;
    module->anchor = code_address((uintptr_t)hotsym_start);
    if (id_size)
        copy(module + 1, note->bytes, id_size);
    publish(&module->head, HOTSYM_MODULE);
    recorder.module = ref_of(module);
}

// Empties the buffer, which holds a header, and turns the hooks on. Gives the first task.
SHARED struct context *restart(void)
{
    recorder.is_on = false;
    IN_ORDER();
    recorder.header->size = sizeof *recorder.header;
    clear(recorder.header->losses, sizeof recorder.header->losses);
    recorder.contexts = recorder.handler = NULL;
    add_module();
    struct context *task = recorder.task = context_for(HOTSYM_TASK, 0, "main");
    uintptr_t state = hotsym_mask();
    recorder.debt = 0;
    recorder.last_clock = hotsym_clock();
    IN_ORDER();
    recorder.is_on = true;
    hotsym_unmask(state);
    return task;
}

bool hotsym_start(void *buffer, size_t size, uint32_t ticks_per_second, unsigned clock_bits)
{
    if ((uintptr_t)buffer % HOTSYM_ALIGNMENT || size < LEAST_BUFFER_BYTES || clock_bits - 1 >= 32)
        return false;
    recorder.is_on = false;
    IN_ORDER();
    struct hotsym_header *header = recorder.header = buffer;
    recorder.capacity = size == (uint32_t)size ? (uint32_t)size : UINT32_MAX;
    recorder.clock_mask = UINT32_MAX >> (32 - clock_bits);
    clear(header, sizeof *header);
    copy(header->magic, HOTSYM_MAGIC, sizeof header->magic);
    header->version = HOTSYM_FORMAT_VERSION;
    header->byte_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? HOTSYM_BIG_ENDIAN : HOTSYM_LITTLE_ENDIAN;
    header->word_size = sizeof(hotsym_word);
    header->origin = HOTSYM_FIRMWARE;
    header->first = sizeof *header;
    header->ticks_per_second = ticks_per_second;

    uint32_t costs[2];
    calibrate(&restart()->thread, &recorder, CALIBRATION_ROUNDS, costs);
    header->enter_cost = costs[0];
    header->exit_cost = costs[1];
    restart();
    return true;
}

size_t hotsym_stop(void)
{
    uintptr_t state = hotsym_mask();
    bool was_on = recorder.is_on;
    recorder.is_on = false;
    if (was_on && !recorder.is_busy)
        tick();
    hotsym_unmask(state);
    return recorder.header ? recorder.header->size : 0;
}

// Writes the low `bytes` bytes of a value, and gives the check with them taken in.
SHARED uint16_t put_hex(void (*put)(char), uint32_t value, unsigned bytes, uint16_t check)
{
    while (bytes--) {
        uint8_t byte = (uint8_t)(value >> 8 * bytes);
        for (int shift = 4; shift >= 0; shift -= 4) {
            unsigned digit = byte >> shift & 15;
            put((char)(digit + (digit < 10 ? '0' : 'a' - 10)));
        }
        check = hotsym_line_check(check, byte);
    }
    return check;
}

void hotsym_dump(void (*put)(char))
{
    size_t size = hotsym_stop();
    for (size_t offset = 0; offset < size;) {
        for (const char *tag = HOTSYM_LINE_TAG; *tag; tag++)
            put(*tag);
        uint16_t check = put_hex(put, (uint32_t)offset, 4, 0);
        put(':');
        do
            check = put_hex(put, (uint8_t)host_buffer()[offset++], 1, check);
        while (offset < size && offset % HOTSYM_LINE_BYTES);
        put(':');
        put_hex(put, check, 2, 0);
        put('\r');
        put('\n');
    }
}
