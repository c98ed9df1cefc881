// Cut and byte-flipped copies of every fixture in fuzz/seeds give a result or a message. The sanitizers do the rest.
// With an argument, it tries only that target.
#include "exercise.h"
#include "support.h"

enum { CUTS = 60, FLIPS = 120 };

static void try_copy(const char *target, const struct seed *seed, size_t size, unsigned flips, uint64_t *random)
{
    AUTO_FREE char *copy = malloc(size ? size : 1); // exactly as large, so that a sanitizer sees a read past the end
    assert_non_null(copy);
    memcpy(copy, seed->files[0].bytes.at, size);
    for (unsigned i = 0; i < flips && size; i++) {
        uint64_t chance = random_next(random);
        size_t reach = chance & 1 ? size : MIN(size, 256); // headers matter most
        copy[random_next(random) % reach] = (char)(chance & 2 ? 0xff : chance >> 8);
    }
    struct error *error = exercise(target, seed, (struct str){copy, size});
    assert_true(!error || *error->message);
    error_free(error);
}

static void survives_damage(void **state)
{
    const char *target = *state;
    SCOPED(seeds_deinit) struct seeds seeds = {};
    assert_ok(seeds_read(target, &seeds));
    size_t sound = 0;
    uint64_t random = 1;
    vec_each (seed, &seeds.list) {
        size_t size = seed->files[0].bytes.size;
        struct error *error = exercise(target, seed, seed->files[0].bytes);
        sound += !error;
        error_free(error);
        for (size_t i = 0; i < CUTS; i++)
            try_copy(target, seed, i < CUTS / 3 ? MIN(size, 3 * i) : random_next(&random) % (size + 1), 0, &random);
        for (size_t i = 0; i < FLIPS; i++)
            try_copy(target, seed, size, 1 + i % 8, &random);
    }
    assert_true(sound > 0);
}

int main(int count, char **words)
{
    SCOPED_VEC(const char *) targets = {};
    static const char *const others[] = {"dwarf", "demangle", "filter", "addr"};
    vec_append(&targets, others, COUNT_OF(others));
    for (size_t i = 0; profile_format_at(i); i++)
        vec_push(&targets, profile_format_at(i)->name);
    for (size_t i = 0; symbol_format_at(i); i++)
        vec_push(&targets, symbol_format_at(i)->name);
    SCOPED_VEC(struct CMUnitTest) tests = {};
    vec_each (target, &targets)
        if (count < 2 || strcmp(words[1], *target) == 0)
            vec_push(&tests, (struct CMUnitTest){*target, survives_damage, .initial_state = (void *)*target});
    return !tests.count || _cmocka_run_group_tests("damage", tests.at, tests.count, nullptr, nullptr);
}
