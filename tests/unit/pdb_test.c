// A PDB made by hand, with what Microsoft's tools write and lld does not: scattered blocks, calls inlined across
// objects, parts moved by profile-guided optimisation, and the jumps of an incremental link.
#include "support.h"

#include "objects/pdb/database.h"

enum { BLOCK = 512, TEXT = 0x1000, SECTION = 1, FIRST_ID = 0x1000, IMPORTED_AS = 0x1234 };
enum { INFO = 1, TYPES, DBI, IDS, NAMES, SECTIONS, GLOBALS, MAIN_OBJECT, OTHER_OBJECT, STREAM_COUNT };
enum { MAIN_C = 1, UTIL_H = 8, OTHER_NAME = 15 }; // in the table of names
enum variant { SOUND, STRIPPED, DAMAGED, REARRANGED };

// Each letter of the layout takes one argument: b, h and w are integers of 1, 2 and 4 bytes, s is a text with its NUL,
// and 0 is a count of zeros.
static void put_list(struct out *out, const char *layout, va_list arguments)
{
    for (; *layout; layout++) {
        if (*layout == 's') {
            out_cstr(out, va_arg(arguments, const char *));
            out_byte(out, '\0');
            continue;
        }
        unsigned value = va_arg(arguments, unsigned);
        if (*layout == '0')
            out_repeat(out, '\0', value);
        for (int size = *layout == 'w' ? 4 : *layout == 'h' ? 2 : *layout == 'b'; size; size--, value >>= 8)
            out_byte(out, (char)value);
    }
}

static void put(struct out *out, const char *layout, ...)
{
    va_list arguments;
    va_start(arguments, layout);
    put_list(out, layout, arguments);
    va_end(arguments);
}

static void put_record(struct out *out, unsigned kind, const char *layout, ...)
{
    SCOPED(out_free) struct out body = {};
    va_list arguments;
    va_start(arguments, layout);
    put_list(&body, layout, arguments);
    va_end(arguments);
    out_repeat(&body, '\0', -body.size % 4);
    put(out, "hh", (unsigned)body.size + 2, kind);
    out_str(out, out_text(&body));
}

static void put_procedure(struct out *out, unsigned kind, unsigned offset, unsigned size, const char *name)
{
    put_record(out, kind, "0w0whbs", 12, size, 12, offset, SECTION, 0, name);
}

// A table of one row, in main.c. The row is `late` by that many bytes, as it may be after inlined code.
static void put_lines(struct out *out, unsigned offset, unsigned size, unsigned line, unsigned late)
{
    put(out, "wwwhhw", 0xf2, 32, offset, SECTION, 0, size);
    put(out, "wwwww", 0, 1, 20, late, line);
}

// Gives the size of the symbols, which the lines follow.
static unsigned put_main_object(struct out *out, enum variant variant)
{
    put(out, "w", 4);
    for (int i = 0; i < 40; i++) // so that records lie across blocks
        put_record(out, 0x113e, "0s", 6, "a_local_variable_of_no_interest");
    put_procedure(out, S_GPROC32, 0x10, 0x40, "work");
    // From 8 to 12 at line +1; from 12+4 to 20 at line +3; in the moved part from 2 to 6.
    put_record(out, S_INLINESITE, "0wbbbbbbbbbbbbbb", 8, FIRST_ID + 1, 6, 2, 12, 4, 8, 11, 0x48, 4, 4, 2, 1, 12, 4, 2);
    put_record(out, S_INLINESITE2, "0wwbbb", 8, 0x80000000, 99, 12, 2, 9);
    put_record(out, S_INLINESITE_END, "");
    put_record(out, S_INLINESITE_END, "");
    put_record(out, S_SEPCODE, "0wwwwhh", 8, 0x10, 0, 0x100, 0x10, SECTION, SECTION);
    put_procedure(out, S_LPROC32, 0x50, 0x10, "helper");
    put_procedure(out, S_GPROC32, 0x60, 8, "Pool<char,Item<int> >::clear");
    put_procedure(out, S_GPROC32, 0x60, 8, "Pool<int,Item<int> >::clear");
    put_record(out, S_TRAMPOLINE, "hhwwhh", 0, 5, 0, 0x10, SECTION, SECTION);
    if (variant == DAMAGED)
        put(out, "hh", 0x7000, S_GPROC32);
    unsigned size = out->size;
    put(out, "wwwwww", 0xf4, 16, MAIN_C, 0, UTIL_H, 0);
    put(out, "wwwwwwwww", 0xf6, 28, 0, FIRST_ID + 1, 8, 100, 0x80000000, 8, 200);
    put(out, "wwwww", 0xf7, 12, OTHER_NAME, 1, IMPORTED_AS);
    put_lines(out, 0x10, 0x40, 10, 4);
    put_lines(out, 0x100, 0x10, 19, 0);
    put_lines(out, 0x50, 0x10, 0xfeefee, 0);
    put_lines(out, 0x60, 8, 30, 0);
    put_lines(out, 0x60, 8, 40, 0);
    return size;
}

static void put_types(struct out *streams)
{
    put(&streams[TYPES], "wwwwwh0", 0, 56, FIRST_ID, FIRST_ID + 1, 0, 0xffff, 34);
    put_record(&streams[TYPES], 0x1505, "0hws", 16, 0x8004, 70000, "gfx::Mesh");
    put(&streams[IDS], "wwwwwh0", 0, 56, FIRST_ID, FIRST_ID + 3, 0, 0xffff, 34);
    put_record(&streams[IDS], 0x1605, "ws", 0, "util");
    put_record(&streams[IDS], 0x1601, "wws", FIRST_ID, 0, "clamp");
    put_record(&streams[IDS], 0x1602, "wws", FIRST_ID, 0, "size");
}

static void put_streams(struct out *streams, enum variant variant)
{
    put(&streams[INFO], "wwwww0wswwwwwww", 20000404, 0, 9, 1, 2, 8, 7, "/names", 1, 1, 1, 1, 0, 0, NAMES);
    put(&streams[NAMES], "0ssss", 12, "", "main.c", "util.h", "other.obj");
    put(&streams[SECTIONS], "s0ww0w", ".text", 2, 0x200, TEXT, 20, 0x60000020);
    put_record(&streams[GLOBALS], S_PUB32, "wwhs", 2, 0x10, SECTION, "?work@@YAXXZ");
    put_record(&streams[GLOBALS], S_PUB32, "wwhs", 2, 0x60, SECTION, "?clear@?$Pool@HU?$Item@H@@@@QEAAXXZ");
    put_record(&streams[GLOBALS], S_PUB32, "wwhs", 2, 0x60, SECTION, "?clear@?$Pool@DU?$Item@H@@@long@@QEAAXXZ");
    put_types(streams);
    unsigned symbols = put_main_object(&streams[MAIN_OBJECT], variant), lines = streams[MAIN_OBJECT].size - symbols;
    put(&streams[OTHER_OBJECT], "wwwww", 4, 0xf8, 8, IMPORTED_AS, FIRST_ID + 2);

    struct out *dbi = &streams[DBI];
    put(dbi, "www0hhww0wwhhw", -1, 19990903, 3, 8, GLOBALS, 0, 84 + 84, 4 + 28, 16, 12, 0, 0, 0x8664, 0);
    put(dbi, "0hwww0ss0", 34, variant == STRIPPED ? 0xffff : MAIN_OBJECT, symbols, 0, lines, 16, "main.obj", "main.obj",
        2);
    put(dbi, "0hwww0ss0", 34, OTHER_OBJECT, 4, 0, 16, 16, "OTHER.obj", "util.lib", 1);
    put(dbi, "wwwwww0", 0xeffe0000 + 19970605, SECTION, 0, 0x110, 0x60000020, 0, 8);
    put(dbi, "hhhhhh", 0xffff, 0xffff, 0xffff, 0xffff, variant == REARRANGED ? SECTIONS : 0xffff, SECTIONS);
}

// Block 0 is the header, 1 lists the directory's block, 2 is the directory. Each stream's blocks lie in reverse.
static void put_file(struct out *file, enum variant variant)
{
    struct out streams[STREAM_COUNT] = {};
    SCOPED(out_free) struct out directory = {};
    SCOPED(out_free) struct out blocks = {};
    put_streams(streams, variant);
    put(&directory, "w", STREAM_COUNT);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        put(&directory, "w", (unsigned)streams[i].size);
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        out_repeat(&streams[i], '\0', -streams[i].size % BLOCK);
        unsigned first = 3 + blocks.size / BLOCK;
        for (size_t block = streams[i].size / BLOCK; block--;) {
            put(&directory, "w", first + (unsigned)block);
            out_str(&blocks, (struct str){streams[i].buffer + block * BLOCK, BLOCK});
        }
        out_free(&streams[i]);
    }
    put(file, "s0w0", MSF_MAGIC, 2, BLOCK, 8);
    put(file, "www0w0", (unsigned)directory.size, 0, 1, BLOCK - 56, 2, BLOCK - 4);
    out_str(file, out_text(&directory));
    out_repeat(file, '\0', BLOCK - directory.size);
    out_str(file, out_text(&blocks));
}

struct fixture {
    struct out file;
    struct scene scene;
};

static void fixture_deinit(struct fixture *fixture)
{
    scene_deinit(&fixture->scene);
    out_free(&fixture->file);
}

static struct error *fixture_open(struct fixture *fixture, enum variant variant)
{
    put_file(&fixture->file, variant);
    scene_init(&fixture->scene);
    return scene_add(&fixture->scene, "app.pdb", out_text(&fixture->file));
}

static const struct module *module_of(const struct fixture *fixture)
{
    return fixture->scene.catalog.sources.at[0]->module;
}

static void expect_frames(const struct fixture *fixture, unsigned offset, const char *want)
{
    SCOPED(arena_free) struct arena arena = {};
    SCOPED(out_free) struct out got = {};
    struct place place = {};
    module_resolve(module_of(fixture), TEXT + offset, &place);
    vec_each (frame, &place.frames) {
        struct str name = demangle(&arena, frame->function, 0, NAME_SHORT);
        out_printf(&got, "%s%.*s %.*s:%u", got.size ? " < " : "", STR_ARG(name), STR_ARG(frame->file), frame->line);
    }
    vec_free(&place.frames);
    assert_text(out_text(&got), want);
}

static void addresses_resolve_as_the_records_say(void **)
{
    static const struct {
        unsigned offset;
        const char *frames;
    } cases[] = {
        {0x04, "work.ilt :0"},
        {0x05, ""},
        {0x13, "work main.c:0"},
        {0x17, "work main.c:10"},
        {0x18, "util::clamp util.h:101 < work main.c:10"},
        {0x19, "gfx::Mesh::size util.h:200 < util::clamp util.h:101 < work main.c:10"},
        {0x1b, "util::clamp util.h:101 < work main.c:10"},
        {0x1c, "work main.c:10"},
        {0x20, "util::clamp util.h:103 < work main.c:10"},
        {0x24, "work main.c:10"},
        {0x50, "helper main.c:0"},
        {0x60, "Pool<int, struct Item<int>>::clear main.c:40"},
        {0x68, ""},
        {0x101, "work.cold main.c:19"},
        {0x102, "util::clamp util.h:103 < work.cold main.c:19"},
        {0x106, "work.cold main.c:19"},
    };
    SCOPED(fixture_deinit) struct fixture fixture = {};
    assert_ok(fixture_open(&fixture, SOUND));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_frames(&fixture, cases[i].offset, cases[i].frames);
    assert_int_equal(fixture.scene.messages.list.count, 0);
    assert_null(module_of(&fixture)->better_symbols);
}

static void the_age_is_that_of_the_dbi_stream(void **)
{
    SCOPED(fixture_deinit) struct fixture fixture = {};
    assert_ok(fixture_open(&fixture, SOUND));
    assert_string_equal(identity_text(&module_of(&fixture)->identity).hex, "0100000002000000000000000000000003000000");
}

static void a_stripped_pdb_admits_that_statics_may_hide(void **)
{
    SCOPED(fixture_deinit) struct fixture fixture = {};
    assert_ok(fixture_open(&fixture, STRIPPED));
    assert_true(module_code_at(module_of(&fixture), TEXT + 0x50)->flags & SYMBOL_MAY_HIDE);
    assert_non_null(module_of(&fixture)->better_symbols);
}

static void damage_costs_only_what_follows_it(void **)
{
    SCOPED(fixture_deinit) struct fixture fixture = {};
    assert_ok(fixture_open(&fixture, DAMAGED));
    expect_frames(&fixture, 0x18, "util::clamp util.h:101 < work main.c:10");
    assert_true(scene_warned(&fixture.scene, "symbols of main.obj are damaged"));
}

static void a_rearranged_image_is_refused(void **)
{
    SCOPED(fixture_deinit) struct fixture fixture = {};
    assert_fails(fixture_open(&fixture, REARRANGED), "OMAP");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_resolve_as_the_records_say),
        cmocka_unit_test(the_age_is_that_of_the_dbi_stream),
        cmocka_unit_test(a_stripped_pdb_admits_that_statics_may_hide),
        cmocka_unit_test(damage_costs_only_what_follows_it),
        cmocka_unit_test(a_rearranged_image_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
