#include "support.h"

#include "filter/calls.h"
#include "filter/engine.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define FOLDER "tests/data/logs/"

// One block of spellings.txt.
struct example {
    struct str title, symbols;
    struct out log, named;
};

typedef void example_check(const struct example *example, uint64_t *seed);

static void add_marked_line(struct example *example, struct str line)
{
    bool is_added = false, is_removed = false;
    while (line.size) {
        if (str_strip_prefix(&line, "«") || str_strip_prefix(&line, "»")) {
            is_added = !is_added;
        } else if (str_strip_prefix(&line, "‹") || str_strip_prefix(&line, "›")) {
            is_removed = !is_removed;
        } else {
            out_str(&example->log, str_take(line, !is_added));
            out_str(&example->named, str_take(line, !is_removed));
            line = str_drop(line, 1);
        }
    }
    out_byte(&example->log, '\n');
    out_byte(&example->named, '\n');
}

static void for_each_example(example_check *check)
{
    SCOPED(input_close_at) struct input *input = nullptr;
    assert_ok(input_open(FOLDER "spellings.txt", &input));
    uint64_t seed = 1;
    size_t count = 0;
    for (struct str text = input->window, line; scan_line(&text, &line); count++) {
        size_t colon = str_find_last(line, ": ");
        struct example example = {str_take(line, colon), str_drop(line, colon + 2)};
        while (!str_starts(text, "# ") && scan_line(&text, &line))
            add_marked_line(&example, line);
        check(&example, &seed);
        out_free(&example.log);
        out_free(&example.named);
    }
    assert_true(count > 30);
}

static struct error *filter_input(struct str symbols, struct input *input, struct out *out)
{
    SCOPED(messages_deinit) struct messages messages = {};
    SCOPED(catalog_deinit) struct catalog catalog = {.messages = &messages};
    AUTO_FREE char *path = memory_printf(FOLDER "%.*s", STR_ARG(symbols));
    assert_ok(catalog_add(&catalog, path));
    return filter_log(&catalog, &(struct filter_options){.only_given_symbols = true}, input, out, &(uint64_t){});
}

// The log is copied to a block of its own size, so that a sanitizer sees any read past its end.
static struct error *filter_text(struct str symbols, struct str log, struct out *out)
{
    AUTO_FREE char *copy = memcpy(memory_resize(nullptr, log.size + !log.size, 1), log.at ? log.at : "", log.size);
    SCOPED(input_close_at) struct input *input = nullptr;
    assert_ok(input_open_memory("log", (struct str){copy, log.size}, &input));
    return filter_input(symbols, input, out);
}

static void expect_same(const struct example *example, struct str got, struct str want)
{
    if (str_equal(got, want))
        return;
    size_t same = 0;
    while (same < MIN(got.size, want.size) && got.at[same] == want.at[same])
        same++;
    size_t start = same - MIN(same, 100);
    SCOPED(out_free) struct out both = {};
    out_safe(&both, str_take(str_drop(got, start), 200));
    out_cstr(&both, "\nwant: ");
    out_safe(&both, str_take(str_drop(want, start), 200));
    fail_msg("%.*s\n got: %.*s", STR_ARG(example->title), STR_ARG(out_text(&both)));
}

static void expect(const struct example *example, struct str log, struct str want)
{
    SCOPED(out_free) struct out got = {};
    assert_ok(filter_text(example->symbols, log, &got));
    expect_same(example, out_text(&got), want);
}

static void check_named(const struct example *example, uint64_t *)
{
    expect(example, out_text(&example->log), out_text(&example->named));
    expect(example, out_text(&example->named), out_text(&example->named));
}

static void each_spelling_is_named_once(void **)
{
    for_each_example(check_named);
}

static void wrap_lines(struct str text, const char *start, const char *end, struct out *out)
{
    for (struct str line; scan_line(&text, &line);)
        out_printf(out, "%s%.*s%s", start, STR_ARG(line), end);
}

static void expect_wrapped(const struct example *example, const char *start, const char *end)
{
    SCOPED(out_free) struct out log = {};
    SCOPED(out_free) struct out named = {};
    wrap_lines(out_text(&example->log), start, end, &log);
    wrap_lines(out_text(&example->named), start, end, &named);
    expect(example, out_text(&log), out_text(&named));
}

static void check_wrapped(const struct example *example, uint64_t *)
{
    expect_wrapped(example, "", "\r\n");
    // These are files of a fixed layout, which no console or logger writes.
    static const char *const layouts[] = {"CLR", ".ips", "folded", "perf script"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (str_contains(example->title, layouts[i]))
            return;
    expect_wrapped(example, "", "\n\r");
    if (!str_contains(example->title, "last") && !str_contains(example->title, "Event Log"))
        expect_wrapped(example, "", "\r");
    expect_wrapped(example, "\33[1;31m", "\33[0m\r\n");
    expect_wrapped(example, "[2024-05-01 12:00:01.250] \xff ", "\n");
}

static void line_ends_colors_and_time_stamps_pass_through(void **)
{
    for_each_example(check_wrapped);
}

struct dribble {
    struct str text;
    int fd;
    uint64_t seed;
};

static void *send_pieces(void *context)
{
    struct dribble *dribble = context;
    for (struct str piece; (piece = str_take(dribble->text, 1 + random_next(&dribble->seed) % 24)).size;) {
        dribble->text = str_drop(dribble->text, piece.size);
        if (write(dribble->fd, piece.at, piece.size) < 0)
            break;
    }
    close(dribble->fd);
    return nullptr;
}

// Each read of this kind of socket gives one piece.
static void check_in_pieces(const struct example *example, uint64_t *seed)
{
    int ends[2], standard_input = dup(STDIN_FILENO);
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    pthread_t sender;
    struct dribble dribble = {out_text(&example->log), ends[1], random_next(seed)};
    assert_int_equal(pthread_create(&sender, nullptr, send_pieces, &dribble), 0);
    SCOPED(input_close_at) struct input *input = nullptr;
    SCOPED(out_free) struct out got = {};
    assert_ok(input_open("-", &input));
    assert_ok(filter_input(example->symbols, input, &got));
    pthread_join(sender, nullptr);
    dup2(standard_input, STDIN_FILENO);
    close(standard_input);
    expect_same(example, out_text(&got), out_text(&example->named));
}

static void pieces_give_the_same_as_the_whole(void **)
{
    for_each_example(check_in_pieces);
}

// What is shown of an unfinished line must be how the finished one starts.
static void check_unfinished(const struct example *example, uint64_t *)
{
    struct catalog catalog = {};
    SCOPED(engine_destroy_at) struct engine *engine = nullptr;
    assert_ok(engine_create(&catalog, &(struct filter_options){}, nullptr, &engine));
    struct str log = out_text(&example->log), named = out_text(&example->named), line, named_line;
    while (scan_line(&log, &line) && scan_line(&named, &named_line)) {
        for (size_t size = 1; size <= line.size; size++) {
            struct str shown = engine_settled_part(engine, str_take(line, size));
            expect_same(example, shown, str_take(named_line, shown.size));
        }
    }
    assert_text(engine_settled_part(engine, STR("root@board:~# ")), "root@board:~# ");
}

static void an_unfinished_line_shows_only_what_is_certain(void **)
{
    for_each_example(check_unfinished);
}

static bool is_subsequence(struct str part, struct str whole)
{
    for (; whole.at && part.at && whole.size && part.size; whole = str_drop(whole, 1))
        part = str_drop(part, part.at[0] == whole.at[0]);
    return !part.size;
}

static void check_damaged(const struct example *example, uint64_t *seed)
{
    static const char junk[] = " \n[]()+:;0x1\33\"#";
    struct str text = out_text(&example->log);
    for (int round = 0; round < 100; round++) {
        SCOPED(out_free) struct out log = {};
        SCOPED(out_free) struct out once = {};
        SCOPED(out_free) struct out twice = {};
        size_t start = random_next(seed) % MAX(text.size, 1), skipped = random_next(seed) % 12;
        out_str(&log, str_take(text, start));
        out_byte(&log, junk[random_next(seed) % sizeof junk]);
        out_str(&log, str_take(str_drop(text, start + skipped), round % 4 ? text.size : random_next(seed) % 40));
        error_free(filter_text(example->symbols, out_text(&log), &once));
        error_free(filter_text(example->symbols, out_text(&once), &twice));
        if (is_subsequence(text, out_text(&example->named)) && !str_contains(text, "[unknown]") &&
            !str_contains(text, "??"))
            assert_true(is_subsequence(out_text(&log), out_text(&once)));
        if (!str_contains(text, "JIT_PPC_")) // a block's name reaches to the next blank, whatever lies between
            expect_same(example, out_text(&twice), out_text(&once));
    }
}

static void a_damaged_log_loses_nothing_and_settles_in_one_run(void **)
{
    for_each_example(check_damaged);
}

static void a_line_of_megabytes_is_named_throughout(void **)
{
    struct example example = {STR("one line"), STR("../dolphin/saved.map")};
    for (uint64_t seed = 1; example.log.size < 9 << 20;) {
        size_t blanks = 1 + random_next(&seed) % 300;
        out_repeat(&example.log, ' ', blanks);
        out_repeat(&example.named, ' ', blanks);
        out_cstr(&example.log, "JIT_PPC_80003230 0x80003230");
        out_cstr(&example.named, "JIT_PPC_MtxConcat 0x80003230 [MtxConcat+0x30]");
    }
    check_named(&example, nullptr);
    out_free(&example.log);
    out_free(&example.named);
}

// Helpers take the long stretches between the lines that move the program.
static void helpers_see_what_earlier_lines_revealed(void **)
{
    struct example example = {STR("long stretches"), STR("app.nm")};
    setenv("HOTSYM_THREADS", "3", true);
    for (uint64_t seed = 1, base = 0x55e0a4c00000; example.log.size < 20 << 20; base += 0x100000) {
        for (size_t i = random_next(&seed) % 60000; i; i--) {
            out_cstr(&example.log, "worker 7fee7607b287 is idle, as it has been for some time\n");
            out_cstr(&example.named, "worker 7fee7607b287 is idle, as it has been for some time\n");
        }
        AUTO_FREE char *lines =
            memory_printf("%" PRIx64 "\n./app(+0x1104) [%#" PRIx64 "]« [main+0x4]»\n%" PRIx64 "« [innocent+0x4]»",
                          base + 0x1134, base + 0x1104, base + 0x1134);
        add_marked_line(&example, str_of(lines));
    }
    expect(&example, out_text(&example.log), out_text(&example.named));
    unsetenv("HOTSYM_THREADS");
    out_free(&example.log);
    out_free(&example.named);
}

static void the_sieve_agrees_with_a_plain_search(void **)
{
    struct sieve sieve = {.wants_runs = true};
    assert_true(sieve_add_pair(&sieve, "0x"));
    for (size_t i = 0; recogniser_at(i); i++) {
        assert_true(i + 1 < MOST_RECOGNISERS);
        assert_true(!recogniser_at(i)->mark || sieve_add_pair(&sieve, recogniser_at(i)->mark));
    }
    static const char bytes[] = "0123456789abcdefABCDEF0000000000000000x_P{[uOgG/:@`\xb0\xf8";
    for (uint64_t seed = 1, round = 0; round < 2000; round++) {
        size_t size = 1 + random_next(&seed) % 400, wanted = 1 + random_next(&seed) % size, next = 0;
        AUTO_FREE char *text = NEW(char, size);
        for (size_t i = 0; i < size; i++)
            text[i] = bytes[random_next(&seed) % sizeof bytes];
        uint32_t offsets[SIEVE_BYTES + 1];
        size_t count = sieve_find(&sieve, (struct str){text, size}, wanted, offsets);
        for (size_t i = 0; i < wanted; i++) {
            size_t run = 0, slot = i + 1 < size ? (uint8_t)text[i + 1] % SIEVE_SLOTS : 0;
            while (i + run < size && is_hex_digit(text[i + run]))
                run++;
            bool is_pair =
                i + 1 < size && text[i] && sieve.firsts[slot] == text[i] && sieve.seconds[slot] == text[i + 1];
            if (is_pair || (run >= SIEVE_RUN && !(i && is_hex_digit(text[i - 1]))))
                assert_int_equal(next < count ? offsets[next++] : SIZE_MAX, i);
        }
        assert_int_equal(next, count);
    }
}

// The encodings are llvm-mc's.
static void calls_are_told_from_other_instructions(void **)
{
    const struct {
        const char *instruction;
        struct str code;
        enum machine machine;
        enum match want;
    } cases[] = {
        {"call rel32", STR("\xe8\x10\0\0\0"), MACHINE_X86_64, MATCH_YES},
        {"call *%rax", STR("\xff\xd0"), MACHINE_X86_64, MATCH_YES},
        {"call *8(%rsp)", STR("\xff\x54\x24\x08"), MACHINE_X86_64, MATCH_YES},
        {"call *16(%rip)", STR("\xff\x15\x10\0\0\0"), MACHINE_X86_64, MATCH_YES},
        {"call *16(,%rax,8)", STR("\xff\x14\xc5\x10\0\0\0"), MACHINE_X86_64, MATCH_YES},
        {"jmp *%rax", STR("\xff\xe0"), MACHINE_X86_64, MATCH_NO},
        {"ret", STR("\xc3"), MACHINE_X86, MATCH_NO},
        {"bl", STR("\x04\0\0\x94"), MACHINE_AARCH64, MATCH_YES},
        {"blr x8", STR("\0\x01\x3f\xd6"), MACHINE_AARCH64, MATCH_YES},
        {"blraa x1, x2", STR("\x22\x08\x3f\xd7"), MACHINE_AARCH64, MATCH_YES},
        {"ret", STR("\xc0\x03\x5f\xd6"), MACHINE_AARCH64, MATCH_NO},
        {"Thumb bl", STR("\0\xf0\x08\xf8"), MACHINE_ARM, MATCH_YES},
        {"Thumb blx r3", STR("\x98\x47"), MACHINE_ARM, MATCH_YES},
        {"Thumb bx lr", STR("\x70\x47"), MACHINE_ARM, MATCH_NO},
        {"Arm bl", STR("\x04\0\0\xeb"), MACHINE_ARM, MATCH_YES},
        {"jal ra", STR("\xef\0\0\x01"), MACHINE_RISCV, MATCH_YES},
        {"c.jalr a0", STR("\x02\x95"), MACHINE_RISCV, MATCH_YES},
        {"j", STR("\x6f\0\0\x01"), MACHINE_RISCV, MATCH_NO},
        {"any", STR("\0\0\0\0"), MACHINE_XTENSA, MATCH_MAYBE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char code[16] = {};
        memcpy(code + sizeof code - cases[i].code.size, cases[i].code.at, cases[i].code.size);
        struct section text = {0x1000, sizeof code, .contents = {code, sizeof code}, .flags = SECTION_CODE};
        struct module module = {.machine = cases[i].machine, .sections = {&text, 1}, .loaded_section_count = 1};
        if (call_ends_at(&module, 0x1000 + sizeof code) != cases[i].want)
            fail_msg("%s on %s", cases[i].instruction, machine_name(cases[i].machine));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_is_named_once),
        cmocka_unit_test(line_ends_colors_and_time_stamps_pass_through),
        cmocka_unit_test(pieces_give_the_same_as_the_whole),
        cmocka_unit_test(an_unfinished_line_shows_only_what_is_certain),
        cmocka_unit_test(a_damaged_log_loses_nothing_and_settles_in_one_run),
        cmocka_unit_test(a_line_of_megabytes_is_named_throughout),
        cmocka_unit_test(helpers_see_what_earlier_lines_revealed),
        cmocka_unit_test(the_sieve_agrees_with_a_plain_search),
        cmocka_unit_test(calls_are_told_from_other_instructions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
