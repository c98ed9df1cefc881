// resolve SYMBOLS[@BASE] <addresses: names each hexadecimal address, with the calls that were inlined there.
#include <hotsym.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 1 << 16 };

static size_t read_batch(uint64_t *addresses)
{
    size_t count = 0;
    for (char line[256], *end; count < BATCH && fgets(line, sizeof line, stdin);) {
        addresses[count] = strtoull(line, &end, 16);
        count += end != line; // a blank line is no address
    }
    return count;
}

static void print_place(uint64_t address, const hotsym_place *place)
{
    printf("%#" PRIx64 "%s", address, place->frame ? "" : " ??");
    for (const hotsym_frame *frame = place->frame; frame; frame = frame->outer) {
        fputs(frame == place->frame ? " " : ", inlined in ", stdout);
        fputs(frame->function ? frame->function : "??", stdout);
        if (frame->file)
            printf(" at %s:%" PRIu32, frame->file, frame->line);
    }
    puts(place->is_uncertain ? ", or a static function after it" : "");
}

int main(int count, char **words)
{
    hotsym_symbols *symbols;
    hotsym_error *error = hotsym_symbols_open((const char *const *)words + 1, count - 1, NULL, &symbols);
    if (error) {
        fprintf(stderr, "%s\n", hotsym_error_message(error));
        hotsym_error_free(error);
        return 2;
    }
    static uint64_t addresses[BATCH];
    for (size_t size; (size = read_batch(addresses));) {
        hotsym_answers *answers = hotsym_resolve(symbols, addresses, size, 0);
        for (size_t i = 0; i < size; i++)
            print_place(addresses[i], hotsym_answer(answers, i));
        hotsym_answers_free(answers);
    }
    const char *warning;
    for (size_t i = 0; (warning = hotsym_symbols_warning(symbols, i)); i++)
        fprintf(stderr, "warning: %s\n", warning);
    hotsym_symbols_close(symbols);
    return 0;
}
