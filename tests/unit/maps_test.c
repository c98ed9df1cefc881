// What each dialect makes of its traps. The right answers are read from the fixtures' own rows.
#include "support.h"

#include "base/scan.h"

static const struct lookup {
    const char *file, *why;
    uint64_t address;
    const char *symbol; // with ? after it where it may be an unlisted static
    const char *object;
} lookups[] = {
    {"sensor.map", "a static is named after its section", 0x8000023, "read_sensor", "main.o"},
    {"sensor.map", "startup. is no part of a name", 0x8000040, "main", "main.o"},
    {"sensor.map", "plain .text may hold statics", 0x80000a0, "checksum?", "checksum.o"},
    {"sensor.map", "an assignment is no symbol", 0x20000000, "threshold", "main.o"},
    {"sensor.map", "a load address is not where data lies", 0x80002bc, "??"},
    {"sensor.map", "discarded and debug sections are listed at 0", 0x4, "??"},
    {"french.map", "a wrapped section name", 0x1170, "a_function_with_a_rather_long_name", "alpha.o"},
    {"french.map", "the linker demangles", 0x1292, "geo::Box::area() const", "shapes.o"},
    {"french.map", "a section without a dot", 0x1335, "in_second_code_section?", "alpha.o"},
    {"french.map", "padding", 0x1065, "??"},
    {"french.map", "discarded, under a translated heading", 0x4, "??"},
    {"gold.map", "symbols are not sorted", 0x400430, "_start?", "sys/crt1.o"},
    {"gold.map", "a static", 0x400510, "hidden_helper", "alpha.o"},
    {"gold.map", "** fill", 0x400455, "??"},
    {"lld-thumb.map", "the Thumb bit and $t", 0x800008c, "main", "alpha.o"},
    {"lld-thumb.map", "padding, once the Thumb bit is cleared", 0x800002e, "??"},
    {"lld-thumb.map", "code that runs in RAM", 0x20000004, "in_second_code_section", "alpha.o"},
    {"lld-thumb.map", ".comment is listed at 0", 0x10, "??"},
    {"mold.map", "symbols have no sizes", 0x201860, "main", "alpha.o"},
    {"mold.map", "sizes are decimal", 0x201715, "??"},
    {"lldmap.map", "offsets from the image base", 0x1050, "hidden_helper", "alpha.obj"},
    {"lldmap.map", "padding", 0x1038, "??"},
    {"lld-link.map", "no f marks a function", 0x140001260, "lib_checksum", "check.obj"},
    {"ld64.map", "a static", 0x100000480, "_hidden_helper", "alpha.o"},
    {"ld64.map", "a folded row of size 0 hides nothing", 0x1000004bc, "_twin_one", "alpha.o"},
    {"ld64.map", "dead symbols", 0x0, "??"},
    {"msvc.map", "a static ends a public", 0x40103f, "_main", "main.obj"},
    {"msvc.map", "a label does not split a function", 0x401050, "_helper", "main.obj"},
    {"msvc.map", "an assembler routine lacks f", 0x4010a4, "_memcpy", "memcpy.obj"},
    {"msvc.map", "an origin with spaces", 0x4010e0, "_Folded@4", "* CIL module *"},
    {"msvc.map", "the last ends with its section", 0x401120, "??"},
    {"msvc.map", "a weak function of Clang's", 0x4010c4, ".weak._hook.default._main", "main.obj"},
    {"msvc.map", "a second section of code", 0x405010, "_DriverEntry@8", "main.obj"},
    {"msvc.map", "an offset outside its section", 0x400000, "??"},
    {"iar.map", "grouped digits and the Thumb bit", 0x8000040, "main", "main.o"},
    {"iar.map", "a long name stands alone", 0x80000a1, "a_static_with_a_very_long_name", "main.o"},
    {"iar.map", "an assembler routine ends with its placement", 0x80000c3, "__aeabi_memcpy", "ABImemcpy.o"},
    {"iar.map", "code without an entry", 0x80000c4, "??"},
    {"iar.map", "data may lie at an odd address", 0x20000000, "??"},
    {"iar-xlink.map", "code comes before data and numbers", 0x68, "main", "main"},
    {"iar-xlink.map", "a long name stands alone", 0x9f, "a_static_with_a_very_long_name", "main"},
    {"iar-xlink.map", "a label in an empty part", 0xa2, "_exit", "?_exit"},
    {"keil.map", "sizes are decimal", 0x80000b1, "walk", "main.o"},
    {"keil.map", "a literal pool", 0x80000b2, "??"},
    {"keil.map", "a label ends with its section", 0x800005d, "memcpy", "memcpy.o"},
    {"keil.map", "PAD", 0x800005e, "??"},
    {"keil.map", "the top of the stack", 0x20000500, "??"},
    {"keil-4.map", "one address column, and the library after the object", 0x3b, "__main", "__main.o"},
    {"keil-4.map", "the end of a section of code", 0x3c, "??"},
    {"keil-4.map", "the end of a section of data", 0x50, "??"},
    {"ti.map", "real code or data at 0", 0x0, "vectors", "startup.obj"},
    {"ti.map", "a constant is no place", 0x52, "main?", "main.obj"},
    {"ti.map", "a hole", 0x8e, "??"},
    {"ti.map", "a static of the library named last", 0x90, "_pconv", "print.c.obj"},
    {"ti.map", "a run address", 0x20000202, "erase_page?", "main.obj"},
    {"ti.map", "a peripheral", 0x40004000, "??"},
    {"delphi.map", "a symbol ends with its unit", 0x40107c, "System.Move", "System"},
    {"delphi.map", "unnamed code of the next unit", 0x401084, "??"},
    {"delphi.map", "ICODE", 0x402004, "Shapes.Shapes", "Shapes"},
    {"watcom.map", "a static", 0x3f, "helper_", "main.obj"},
    {"watcom.map", "a name with spaces", 0x7f, "void far Mesh::draw( int )", "main.obj"},
    {"watcom.map", "a segment counts paragraphs", 0x90, "memcpy_", "memcpy"},
    {"watcom.map", "a symbol ends with its segment", 0x80, "??"},
    {"codewarrior.map", "the third column is the address", 0x80003104, "__start", "__start.c"},
    {"codewarrior.map", "an entry does not split a function", 0x80003214, "main", "game.o"},
    {"codewarrior.map", "an object's row is no function", 0x8000326c, "??"},
    {"dolphin.map", "a row", 0x80003174, "hidden_helper", ""},
    {"kallsyms.txt", "a function comes before _stext", 0xffffffff81000010, "startup_64", ""},
    {"kallsyms.txt", "_etext ends the last function", 0xffffffff81000100, "??"},
    {"kallsyms.txt", "a module", 0xffffffffc0000100, "nf_hook", "netfilter"},
    {"kallsyms.txt", "the gap between modules", 0xffffffffc0200000, "??"},
    {"kallsyms.txt", "an absolute symbol", 0x10, "??"},
    {"perf-41.map", "the later row wins", 0x7f0000001014, "JS:*lex app.js:9:13", ""},
    {"perf-41.map", "the earlier row keeps the rest", 0x7f0000001020, "JS:~parse app.js:1:15", ""},
    {"perf-41.map", "a size of one letter", 0x7f000000106a, "Builtin:Add", ""},
    {"perf-41.map", "past the size", 0x7f000000106b, "??"},
};

static void check_lookup(const struct lookup *lookup, const char *line_end)
{
    AUTO_FREE char *path = memory_printf("tests/data/maps/%s", lookup->file);
    SCOPED(input_close_at) struct input *input = nullptr;
    SCOPED(out_free) struct out text = {};
    SCOPED(scene_deinit) struct scene scene;
    assert_ok(input_open(path, &input));
    for (struct str line, rest = input->window; scan_line(&rest, &line);)
        out_printf(&text, "%.*s%s", STR_ARG(line), line_end);
    scene_init(&scene);
    assert_ok(scene_add(&scene, lookup->file, out_text(&text)));
    assert_int_equal(scene.catalog.sources.count, 1);
    assert_false(scene_warned(&scene, ""));
    const struct module *module = scene.catalog.sources.at[0]->module;
    const struct symbol *symbol = symtab_find(&module->symtab, lookup->address);
    bool is_uncertain = symbol && symbol->kind == SYMBOL_CODE && symbol->flags & SYMBOL_MAY_HIDE;
    AUTO_FREE char *got =
        memory_printf("%.*s%s", STR_ARG((symbol ? symbol_name(symbol) : STR("??"))), is_uncertain ? "?" : "");
    if (strcmp(got, lookup->symbol) != 0)
        fail_msg("%s, %s: got %s, want %s", lookup->file, lookup->why, got, lookup->symbol);
    if (symbol)
        assert_text(module->units.at[symbol->unit].object, lookup->object);
}

static void addresses_get_the_right_names(void **)
{
    for (size_t i = 0; i < COUNT_OF(lookups); i++) {
        check_lookup(&lookups[i], "\n");
        check_lookup(&lookups[i], "\r\n");
    }
}

static void maps_without_names_say_how_to_get_them(void **)
{
    static const struct {
        const char *text, *message, *hint;
    } cases[] = {
        {" Start Length Name Class\n 0001:00401000 000002D08H _TEXT CODE\n", "no symbols", "-GD"},
        {" app\n Preferred load address is 00400000\n", "no symbols", "/MAP"},
        {"Component: ARM Compiler 5.06 Tool: armlink\n", "no symbols", "--symbols"},
        {"\n*default*        0x00000000         0xffffffff\nOUTPUT(a elf32-i386)\n", "no symbols", "-Map"},
        {"0000000000000000 T a\n0000000000000000 t b\n0000000000000000 T c\n", "every address is 0", "root"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(scene_deinit) struct scene scene;
        scene_init(&scene);
        struct error *error = scene_add(&scene, "app.map", str_of(cases[i].text));
        assert_true(error && error->hint && strstr(error->hint, cases[i].hint));
        assert_fails(error, cases[i].message);
    }
}

static void overlays_draw_a_warning(void **)
{
    SCOPED(scene_deinit) struct scene scene;
    scene_init(&scene);
    assert_ok(scene_add(&scene, "game.map",
                        STR("\n*default*        0x00000000         0xffffffff\n"
                            ".menu           0x80100000       0x20 load address 0x00001000\n"
                            " .text.menu     0x80100000       0x20 menu.o\n"
                            ".level          0x80100000       0x40 load address 0x00001020\n"
                            " .text.level    0x80100000       0x40 level.o\n"
                            "OUTPUT(game elf32-bigmips)\n")));
    assert_true(scene_warned(&scene, ".menu and .level both lie at 0x80100000"));
}

static void veneers_and_literals_are_no_functions(void **)
{
    SCOPED(scene_deinit) struct scene scene;
    scene_init(&scene);
    assert_ok(scene_add(&scene, "app.map",
                        STR("\n*default*        0x00000000         0xffffffff\n"
                            ".text           0x08000000       0x2c\n"
                            " .text.main     0x08000000       0x20 main.o\n"
                            " .text.__stub   0x08000020        0x8 linker stubs\n"
                            " .literal.main  0x08000028        0x4 main.o\n"
                            "OUTPUT(app elf32-littlearm)\n")));
    const struct symtab *table = &scene.catalog.sources.at[0]->module->symtab;
    assert_null(symtab_find(table, 0x8000020));
    assert_text(symbol_name(symtab_find(table, 0x8000028)), "main.literal");
}

static void iar_lists_code_in_ram_as_data(void **)
{
    SCOPED(scene_deinit) struct scene scene;
    scene_init(&scene);
    assert_ok(scene_add(&scene, "app.map",
                        STR("# IAR ELF Linker V7.80 for ARM\n*** PLACEMENT SUMMARY\n  -------  ----\n"
                            "  .textrw  inited  0x20000000  0x40  flash.o [1]\n********\n*** ENTRY LIST\n"
                            "erase  0x20000001  0x20  Code  Gb  flash.o [1]\n[1] = obj\n")));
    assert_true(module_holds_code(scene.catalog.sources.at[0]->module, 0x20000030));
}

static void labels_are_told_from_functions(void **)
{
    static const char *const labels[] = {"$t.1", "$LN5", "$C$L1", ".L12", "??main_0", "_?0", ".near_func.text_32"};
    static const char *const functions[] = {"$s4main3runyyF", "??0Box@@QAE@XZ", "??_C@_01A@1",
                                            "?main",          ".main",          "text_4"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        assert_true(symbol_name_is_noise(str_of(labels[i])));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        assert_false(symbol_name_is_noise(str_of(functions[i])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_get_the_right_names), cmocka_unit_test(maps_without_names_say_how_to_get_them),
        cmocka_unit_test(overlays_draw_a_warning),       cmocka_unit_test(veneers_and_literals_are_no_functions),
        cmocka_unit_test(iar_lists_code_in_ram_as_data), cmocka_unit_test(labels_are_told_from_functions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
