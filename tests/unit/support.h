// What the unit tests share. They run in the project's root, so a fixture is "tests/data/...".
#pragma once

#include "analysis/view.h"
#include "readers/load.h"

#include <setjmp.h>

#include <cmocka.h>

// Both free the error.
#define assert_ok(call) check_error(call, nullptr, __FILE__, __LINE__)
#define assert_fails(call, part_of_message) check_error(call, part_of_message, __FILE__, __LINE__)
void check_error(struct error *error, const char *part_of_message, const char *file, int line);

#define assert_text(got, want) check_text(got, want, __FILE__, __LINE__)
void check_text(struct str got, const char *want, const char *file, int line);

// A seeded generator (splitmix64).
uint64_t random_next(uint64_t *state);

// Symbols and a profile from memory, as far as a view.
struct scene {
    struct messages messages;
    struct catalog catalog;
    struct read_options options;
    struct loader loader;
    struct profile profile;
    struct names names;
    struct view view;
};

void scene_init(struct scene *scene);
void scene_deinit(struct scene *scene);

// A file of any kind. The bytes must outlive the scene.
struct error *scene_add(struct scene *scene, const char *name, struct str bytes);

// Reads the profiles that were added, if any, and builds the view.
struct error *scene_view(struct scene *scene, struct selection selection);

// The row with this name; the test fails if there is none.
const struct row *scene_row(const struct scene *scene, const char *name);

// Whether any warning holds the text.
bool scene_warned(const struct scene *scene, const char *text);
