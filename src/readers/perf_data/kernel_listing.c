#include "readers/perf_data/kernel_listing.h"

#include "base/scan.h"
#include "objects/hunt.h"

#include <elf.h>
#include <sys/utsname.h>

enum { NO_ADDRESS_NEEDED = 1 };

static struct identity running_identity(void)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    struct error *error = input_open_regular("/sys/kernel/notes", &input);
    error_free(error ? error : input_load(input));
    struct cursor in = cursor_over(input ? input->window : STR(""), HOST_IS_BIG_ENDIAN);
    while (cursor_left(&in)) {
        uint64_t name_size = cursor_u32(&in), size = cursor_u32(&in), type = cursor_u32(&in);
        struct str name = cursor_padded_string(&in, name_size + (-name_size & 3));
        struct str body = str_take(cursor_bytes(&in, size + (-size & 3)), size);
        if (type == NT_GNU_BUILD_ID && str_is(name, "GNU"))
            return identity_from_bytes(IDENTITY_BUILD_ID, body);
    }
    return (struct identity){};
}

static bool names_this_machine(const struct perf_header *header)
{
    struct utsname machine;
    return uname(&machine) == 0 && str_is(header->host, machine.nodename) && str_is(header->release, machine.release);
}

enum match kernel_is_running(const struct perf_header *header, const struct identity *recorded)
{
    struct identity running = running_identity();
    enum match match = identity_match(&running, recorded);
    return match != MATCH_MAYBE || names_this_machine(header) ? match : MATCH_NO;
}

bool listed_address(struct str text, struct str name, uint64_t *address)
{
    AUTO_FREE char *ending =
        memory_printf(" %.*s%s", STR_ARG(name), str_contains(str_take(text, 256), "\r") ? "\r" : "\n");
    size_t found = str_find(text, ending);
    struct str line = str_drop(text, str_find_last_byte(str_take(text, found), '\n') + 1);
    return found != NOT_FOUND && scan_hex(&line, address);
}

// perf keeps its first copy of a build's listing, whose modules are those of that boot.
struct kernel_hints kernel_hints_of(const struct perf_header *header, const struct catalog *catalog)
{
    struct kernel_hints hints = {perf_header_identity(header, KERNEL_PATH)};
    vec_each (source, &catalog->sources)
        if (is_listing(*source) && !(*source)->is_given) // from an earlier file, and most likely it serves again
            return hints;
    if (!header->events.count || header->events.at[0].excludes_kernel)
        return hints;
    hints.may_be_running = kernel_is_running(header, &hints.identity) != MATCH_NO;
    if (hints.may_be_running) // a compressed recording has no build IDs
        hints.identity = running_identity();
    hints.may_be_cached = hints.identity.kind && !header->names_kernel_modules;
    return hints;
}

// Takes over the input, and says whether it holds symbols.
static bool adopt(struct catalog *catalog, struct input *input)
{
    struct error *error = catalog_add_found(catalog, input, symbol_format_named("nm"));
    bool has_symbols = !error;
    error_free(error);
    return has_symbols;
}

static bool read_cached(struct kernel_listing *listing, const struct identity *identity)
{
    AUTO_FREE char *path = perf_cache_path(identity, "kallsyms");
    struct input *input = nullptr;
    if (path)
        error_free(input_open_regular(path, &input));
    if (!input || !adopt(&listing->catalog, input))
        return false;
    listing->catalog.sources.at[0]->module->identity = *identity;
    return true;
}

// The listing rises by address as far as the modules.
static bool has_enough(struct str text, uint64_t enough)
{
    struct str lines = str_take(text, str_find_last_byte(text, '\n'));
    struct str last = str_drop(lines, str_find_last_byte(lines, '\n') + 1);
    uint64_t address;
    return enough == NO_ADDRESS_NEEDED || (enough && scan_hex_digits(&last, &address) && address > enough);
}

static void fetch_running(struct kernel_listing *listing)
{
    struct error *error = listing->running ? nullptr : input_open_regular(RUNNING_LISTING, &listing->running);
    while (!error && !listing->running->ended && !has_enough(listing->running->window, listing->enough))
        error = input_fetch(listing->running);
    if (error) {
        input_close(listing->running);
        listing->running = nullptr;
    }
    error_free(error);
}

static bool adopt_running(struct kernel_listing *listing, struct catalog *catalog)
{
    struct input *input = listing->running;
    listing->running = nullptr;
    struct str core = str_take(input->window, str_find(input->window, "\t[")); // a part of the modules would mislead
    if (!input->ended)
        input->window.size = str_find_last_byte(core, '\n') + 1;
    input->ended = true;
    return adopt(catalog, input);
}

void kernel_listing_fetch(struct kernel_listing *listing, const struct kernel_hints *hints)
{
    listing->catalog.messages = &listing->messages;
    if (hints->may_be_cached && read_cached(listing, &hints->identity))
        listing->holds = HOLDS_CACHED;
    else if (hints->may_be_running)
        fetch_running(listing);
    if (listing->running && listing->running->ended && adopt_running(listing, &listing->catalog))
        listing->holds = HOLDS_RUNNING;
}

void kernel_listing_limit(struct kernel_listing *listing, const struct tasks *tasks)
{
    const struct kernel_text *text = &tasks->kernel_text;
    uint64_t enough = NO_ADDRESS_NEEDED;
    vec_each (site, &tasks->reading->profile->sites) {
        if (site->image != IMAGE_PENDING)
            continue;
        enough = MAX(enough, site->address >= text->anchor && site->address < text->end ? text->end : WHOLE_LISTING);
    }
    listing->enough = enough;
}

struct source *kernel_listing_take_cached(struct kernel_listing *listing, struct catalog *catalog)
{
    return listing->holds == HOLDS_CACHED ? catalog_take_last(catalog, &listing->catalog) : nullptr;
}

struct source *kernel_listing_take_running(struct kernel_listing *listing, const struct tasks *tasks)
{
    const struct kernel_text *text = &tasks->kernel_text;
    struct catalog *catalog = tasks->reading->catalog;
    if (listing->holds == HOLDS_RUNNING)
        return catalog_take_last(catalog, &listing->catalog);
    fetch_running(listing);
    uint64_t anchor;
    if (listing->running &&
        !(listed_address(listing->running->window, text->anchor_name, &anchor) && anchor == text->anchor)) {
        listing->enough = WHOLE_LISTING; // a later boot has moved the kernel, so the limit means nothing
        fetch_running(listing);
    }
    return listing->running && adopt_running(listing, catalog) ? *vec_last(&catalog->sources) : nullptr;
}

void kernel_listing_deinit(struct kernel_listing *listing)
{
    input_close(listing->running);
    catalog_deinit(&listing->catalog);
    messages_deinit(&listing->messages);
}
