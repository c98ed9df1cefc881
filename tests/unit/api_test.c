// The public API. The addresses and lines of cortex-m.elf are those that arm-none-eabi-addr2line and nm give.
#include "hotsym.h"
#include "support.h"

#include <unistd.h>

#define V1 "tests/data/recorder/version1/"
#define FILES(...) (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))

enum { MAIN = 0x204, MAIN_SIZE = 0x58, INLINED_RESTART = 0x2a4, RECORDING = 0x20000010, THREAD_COUNT = 4 };

static void assert_refused(hotsym_error *error, const char *part)
{
    assert_non_null(error);
    if (!strstr(hotsym_error_message(error), part))
        fail_msg("\"%s\" lacks \"%s\"", hotsym_error_message(error), part);
    hotsym_error_free(error);
}

static void assert_demangles(const char *symbol, unsigned flags, const char *want)
{
    AUTO_FREE char *name = hotsym_demangle(symbol, flags);
    assert_string_equal(name, want);
}

static void names_are_demangled(void **)
{
    assert_demangles("_ZN3gfx4Mesh4drawEi", 0, "gfx::Mesh::draw");
    assert_demangles("_ZN3gfx4Mesh4drawEi", HOTSYM_FULL_NAMES, "gfx::Mesh::draw(int)");
    assert_demangles("?draw@Mesh@gfx@@QAEXH@Z", 0, "gfx::Mesh::draw");
    assert_demangles("plain", 0, "plain");
    assert_demangles("", 0, "");
}

static void addresses_get_their_places(void **)
{
    hotsym_symbols *symbols;
    assert_null(hotsym_symbols_open(FILES(V1 "cortex-m.elf"), nullptr, &symbols));
    hotsym_answers *answers = hotsym_resolve(symbols, (uint64_t[]){INLINED_RESTART, RECORDING + 9, 0x7000000}, 3, 0);
    assert_null(hotsym_symbols_warning(symbols, 0));
    hotsym_symbols_close(symbols);

    const hotsym_place *place = hotsym_answer(answers, 0);
    assert_string_equal(place->module, "cortex-m.elf");
    assert_string_equal(place->symbol, "on_reset");
    assert_string_equal(place->frame->function, "restart");
    assert_true(str_ends(str_of(place->frame->file), "examples/firmware/board.c"));
    assert_int_equal(place->frame->line, 45);
    assert_string_equal(place->frame->outer->function, "on_reset");
    assert_int_equal(place->frame->outer->line, 63);
    assert_null(place->frame->outer->outer);

    place = hotsym_answer(answers, 1);
    assert_string_equal(place->frame->function, "recording");
    assert_int_equal(place->offset, 9);
    assert_null(place->frame->file);

    place = hotsym_answer(answers, 2);
    assert_true(!place->module && !place->symbol && !place->frame);
    assert_null(hotsym_answer(answers, 3));
    hotsym_answers_free(answers);
}

static void bases_and_return_addresses_move_the_lookup(void **)
{
    hotsym_symbols *symbols;
    assert_null(hotsym_symbols_open(FILES(V1 "cortex-m.elf@8000000"), nullptr, &symbols));
    hotsym_answers *answers =
        hotsym_resolve(symbols, &(uint64_t){0x8000000 + MAIN + MAIN_SIZE}, 1, HOTSYM_RETURN_ADDRESSES);
    assert_string_equal(hotsym_answer(answers, 0)->symbol, "main");
    assert_int_equal(hotsym_answer(answers, 0)->offset, MAIN_SIZE);
    hotsym_answers_free(answers);
    hotsym_answers_free(hotsym_resolve(symbols, nullptr, 0, 0));
    hotsym_symbols_close(symbols);
}

static void rows_hold_the_constructed_figures(void **)
{
    hotsym_profile *profile;
    assert_null(hotsym_profile_open(FILES(V1 "powerpc.nm", V1 "powerpc.data"), nullptr, &profile));
    const hotsym_summary *summary = hotsym_profile_summary(profile);
    assert_string_equal(summary->format, "recording");
    assert_string_equal(summary->unit, "ticks");
    assert_true(summary->total == 90662 && summary->divisor == 1 && !summary->unnamed && summary->row_count == 4);
    const hotsym_row *row = hotsym_profile_row(profile, 2);
    assert_string_equal(row->name, "step");
    assert_true(row->self == 45 && row->total == 90045 && row->calls == 3);
    assert_true(row->self_min == 15 && row->self_max == 15 && row->total_min == 10015 && row->total_max == 60015);
    assert_null(hotsym_profile_row(profile, 4));
    assert_null(hotsym_profile_warning(profile, 0));
    hotsym_profile_close(profile);
}

static void options_choose_the_rows(void **)
{
    hotsym_profile *profile;
    hotsym_options options = {.by = "thread", .focus = "handler", .rate = 4};
    assert_null(hotsym_profile_open(FILES(V1 "powerpc.nm", V1 "powerpc.data"), &options, &profile));
    assert_string_equal(hotsym_profile_row(profile, 0)->name, "interrupt [15]");
    assert_int_equal(hotsym_profile_summary(profile)->total, 540);
    assert_true(hotsym_profile_summary(profile)->seconds == 0.25);
    assert_null(hotsym_profile_write_report(profile, "/dev/null"));
    hotsym_profile_close(profile);
}

static void rows_are_the_same_without_a_report(void **)
{
    hotsym_profile *profile;
    hotsym_options options = {.no_report = true};
    assert_null(hotsym_profile_open(FILES(V1 "powerpc.nm", V1 "powerpc.data"), &options, &profile));
    const hotsym_row *row = hotsym_profile_row(profile, 2);
    assert_true(row->self == 45 && row->total == 90045 && row->calls == 3);
    assert_refused(hotsym_profile_write_report(profile, "/dev/null"), "no_report");
    hotsym_profile_close(profile);
}

static void files_are_found_on_request(void **)
{
    hotsym_profile *profile;
    hotsym_options options = {.with_files = true};
    assert_null(hotsym_profile_open(FILES(V1 "cortex-m.log", V1 "cortex-m.elf"), &options, &profile));
    assert_true(str_ends(str_of(hotsym_profile_row(profile, 0)->file), "examples/firmware/main.c"));
    hotsym_profile_close(profile);
}

static void what_a_source_lacks_is_absent(void **)
{
    hotsym_profile *profile;
    assert_null(hotsym_profile_open(FILES("tests/data/folded/compiler.folded"), nullptr, &profile));
    const hotsym_row *row = hotsym_profile_row(profile, 0);
    assert_true(row->self > 0 && row->calls == HOTSYM_ABSENT && row->total_max == HOTSYM_ABSENT && !row->module);
    hotsym_profile_close(profile);
}

static void unknown_addresses_come_with_a_hint(void **)
{
    hotsym_profile *profile;
    assert_null(hotsym_profile_open(FILES(V1 "powerpc.data"), nullptr, &profile));
    assert_true(str_contains(str_of(hotsym_profile_row(profile, 0)->hint), "no symbols"));
    hotsym_profile_close(profile);

    hotsym_symbols *symbols;
    assert_null(hotsym_symbols_open(FILES("tests/data/logs/fault.map"), nullptr, &symbols));
    hotsym_answers *answers = hotsym_resolve(symbols, (uint64_t[]){0xac, 0}, 2, 0);
    assert_true(hotsym_answer(answers, 0)->symbol && !hotsym_answer(answers, 0)->hint);
    assert_true(!hotsym_answer(answers, 1)->symbol && hotsym_answer(answers, 1)->hint);
    hotsym_answers_free(answers);
    hotsym_symbols_close(symbols);
}

static void mistakes_give_errors_and_no_handle(void **)
{
    hotsym_symbols *symbols;
    hotsym_profile *profile;
    assert_refused(hotsym_symbols_open(FILES(V1 "cortex-m.elf", "missing"), nullptr, &symbols), "missing: ");
    assert_null(symbols);
    assert_refused(hotsym_symbols_open(FILES(V1 "cortex-m.elf@auto"), nullptr, &symbols), "only for a profile");
    assert_refused(hotsym_symbols_open(nullptr, 0, nullptr, &symbols), "no symbols");
    assert_refused(hotsym_profile_open(FILES(V1 "powerpc.nm"), nullptr, &profile), "no profile");
    assert_null(profile);
    assert_refused(hotsym_profile_open(FILES(V1 "powerpc.data"), &(hotsym_options){.by = "size"}, &profile), "size");
    assert_refused(hotsym_profile_open(FILES(V1 "powerpc.data"), &(hotsym_options){.focus = "("}, &profile), "(");
    hotsym_profile_close(nullptr);
    hotsym_symbols_close(nullptr);
    hotsym_answers_free(nullptr);
    hotsym_error_free(nullptr);
}

static void a_report_never_replaces_an_input(void **)
{
    char path[] = "/tmp/hotsym-test-XXXXXX";
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, "main;work 3\n", 12), 12);
    close(descriptor);
    hotsym_profile *profile;
    assert_null(hotsym_profile_open(FILES(path), nullptr, &profile));
    assert_refused(hotsym_profile_write_report(profile, path), "overwrite an input");
    assert_refused(hotsym_profile_write_report(profile, "missing/report.html"), "missing/report.html: cannot write");
    hotsym_profile_close(profile);
    unlink(path);
}

struct shared {
    hotsym_symbols *symbols;
    hotsym_profile *profile;
    _Atomic size_t faults;
};

static void *use_handles(void *context)
{
    enum { COUNT = 10000 };
    struct shared *shared = context;
    AUTO_FREE uint64_t *addresses = NEW(uint64_t, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        addresses[i] = i % 2 ? INLINED_RESTART : MAIN + i % MAIN_SIZE;
    hotsym_answers *answers = hotsym_resolve(shared->symbols, addresses, COUNT, 0);
    for (size_t i = 0; i < COUNT; i++) {
        const hotsym_place *place = hotsym_answer(answers, i);
        shared->faults += strcmp(place->symbol, i % 2 ? "on_reset" : "main") != 0 || !place->frame->line;
    }
    hotsym_answers_free(answers);
    shared->faults += hotsym_profile_write_report(shared->profile, "/dev/null") != nullptr;
    hotsym_profile *own;
    shared->faults += hotsym_profile_open(FILES(V1 "cortex-m.log", V1 "cortex-m.elf"), nullptr, &own) ||
                      hotsym_profile_row(own, 0)->self != hotsym_profile_row(shared->profile, 0)->self;
    hotsym_profile_close(own);
    return nullptr;
}

static void threads_share_handles(void **)
{
    struct shared shared = {};
    assert_null(hotsym_symbols_open(FILES(V1 "cortex-m.elf"), nullptr, &shared.symbols));
    assert_null(hotsym_profile_open(FILES(V1 "cortex-m.log", V1 "cortex-m.elf"), nullptr, &shared.profile));
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, use_handles, &shared), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
    assert_int_equal(shared.faults, 0);
    hotsym_symbols_close(shared.symbols);
    hotsym_profile_close(shared.profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_demangled),
        cmocka_unit_test(addresses_get_their_places),
        cmocka_unit_test(bases_and_return_addresses_move_the_lookup),
        cmocka_unit_test(rows_hold_the_constructed_figures),
        cmocka_unit_test(options_choose_the_rows),
        cmocka_unit_test(rows_are_the_same_without_a_report),
        cmocka_unit_test(files_are_found_on_request),
        cmocka_unit_test(what_a_source_lacks_is_absent),
        cmocka_unit_test(unknown_addresses_come_with_a_hint),
        cmocka_unit_test(mistakes_give_errors_and_no_handle),
        cmocka_unit_test(a_report_never_replaces_an_input),
        cmocka_unit_test(threads_share_handles),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
