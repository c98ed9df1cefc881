#include "api/api.h"

const char *hotsym_version(void)
{
    return HOTSYM_VERSION;
}

const char *hotsym_error_message(const hotsym_error *error)
{
    return ((const struct error *)error)->message;
}

const char *hotsym_error_hint(const hotsym_error *error)
{
    return ((const struct error *)error)->hint;
}

void hotsym_error_free(hotsym_error *error)
{
    error_free((struct error *)error);
}

char *hotsym_demangle(const char *symbol, unsigned flags)
{
    SCOPED(arena_free) struct arena arena = {};
    struct str name = demangle(&arena, str_of(symbol), 0, flags & HOTSYM_FULL_NAMES ? NAME_FULL : NAME_SHORT);
    return memory_checked(strndup(name.size ? name.at : "", name.size));
}

void files_init(struct files *files, const hotsym_options *options)
{
    struct catalog *catalog = &files->catalog;
    catalog->messages = &files->messages;
    catalog_add_folders(catalog, options->symbol_path, &files->arena);
    catalog_add_folders(catalog, getenv("HOTSYM_SYMBOL_PATH"), &files->arena);
    catalog->search.sysroot = public_text(&files->arena, str_of(options->sysroot));
    catalog->search.force = options->force;
}

void files_deinit(struct files *files)
{
    catalog_deinit(&files->catalog);
    messages_deinit(&files->messages);
    arena_free(&files->arena);
}

const char *files_warning(const struct files *files, size_t index)
{
    struct messages *messages = files->catalog.messages;
    const char *text = nullptr;
    pthread_mutex_lock(&messages->lock);
    vec_each (message, &messages->list)
        if (!text && message->is_warning && !index--)
            text = message->text;
    pthread_mutex_unlock(&messages->lock);
    return text;
}

locale_t plain_locale_begin(void)
{
    return uselocale(memory_checked(newlocale(LC_ALL_MASK, "C", nullptr)));
}

void plain_locale_end(locale_t *previous)
{
    freelocale(uselocale(*previous));
}
