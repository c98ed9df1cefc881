#include "support.h"

void check_error(struct error *error, const char *part_of_message, const char *file, int line)
{
    bool as_wanted = part_of_message ? error && strstr(error->message, part_of_message) : !error;
    if (!as_wanted)
        print_error("got %s, want %s\n", error ? error->message : "success",
                    part_of_message ? part_of_message : "success");
    error_free(error);
    if (!as_wanted)
        _fail(file, line);
}

void check_text(struct str got, const char *want, const char *file, int line)
{
    if (!str_is(got, want)) {
        print_error("got \"%.*s\", want \"%s\"\n", STR_ARG(got), want);
        _fail(file, line);
    }
}

uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

void scene_init(struct scene *scene)
{
    *scene = (struct scene){.catalog.messages = &scene->messages, .loader = {&scene->catalog, &scene->options}};
    profile_init(&scene->profile);
}

void scene_deinit(struct scene *scene)
{
    view_deinit(&scene->view);
    names_deinit(&scene->names);
    profile_deinit(&scene->profile);
    loader_deinit(&scene->loader);
    catalog_deinit(&scene->catalog);
    messages_deinit(&scene->messages);
}

struct error *scene_add(struct scene *scene, const char *name, struct str bytes)
{
    struct input *input;
    TRY(input_open_memory(name, bytes, &input));
    return loader_add_input(&scene->loader, input, nullptr);
}

struct error *scene_view(struct scene *scene, struct selection selection)
{
    if (scene->loader.waiting.count)
        TRY(loader_read(&scene->loader, &scene->profile));
    view_deinit(&scene->view);
    names_deinit(&scene->names);
    scene->view = (struct view){};
    scene->names = (struct names){};
    TRY(symbolize(&scene->profile, &scene->catalog, selection_detail(&selection, &scene->profile), &scene->names));
    return view_build(&scene->profile, &scene->names, &selection, &scene->messages, &scene->view);
}

const struct row *scene_row(const struct scene *scene, const char *name)
{
    static const struct row missing;
    vec_each (row, &scene->view.rows)
        if (str_is(row->name, name))
            return row;
    fail_msg("no row is named %s", name);
    return &missing;
}

bool scene_warned(const struct scene *scene, const char *text)
{
    vec_each (message, &scene->messages.list)
        if (message->is_warning && strstr(message->text, text))
            return true;
    return false;
}
