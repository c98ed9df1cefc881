// The closing account of what stayed unnamed, and why.
#include "base/sort.h"
#include "filter/target.h"

enum { MOST_LINES = 12 };

static const char *const explanations[OBSTACLE_COUNT] = {
    [OBSTACLE_NO_FILE] = "no symbols were found; pass the file with -e, or its folder with --symbol-path",
    [OBSTACLE_OTHER_BUILD] = "the symbols are from another build",
    [OBSTACLE_NO_SYMBOL] = "no function lies there",
    [OBSTACLE_NO_LOAD_ADDRESS] = "the log does not say where it was loaded; pass -e FILE@BASE",
    [OBSTACLE_NO_FILE_OFFSETS] = "the log gives file offsets, which only the binary explains; pass it with -e",
    [OBSTACLE_AMBIGUOUS] = "several symbols fit; pass only the files that ran, each as FILE@BASE if it moved",
    [OBSTACLE_NO_CODE] = "no known code lies there; pass the program with -e, as FILE@BASE if it was moved",
    [OBSTACLE_NO_GUEST] = "JIT_PPC_ blocks need the game's symbol map; pass it with -e",
    [OBSTACLE_NO_GUEST_FUNCTION] = "the map has no function where these JIT_PPC_ blocks start",
};

struct shortfall {
    uint64_t key, count;
    const struct binary *binary;
    enum obstacle obstacle;
};

typedef VEC(struct shortfall) vec_shortfall;

static void collect(vec_shortfall *shortfalls, const struct binary *binary)
{
    for (enum obstacle i = OBSTACLE_NONE + 1; i < OBSTACLE_COUNT; i++)
        if (binary->unnamed[i])
            vec_push(shortfalls, (struct shortfall){key_falling(binary->unnamed[i]), binary->unnamed[i], binary, i});
}

static void explain(struct messages *messages, const struct shortfall *shortfall)
{
    const struct binary *binary = shortfall->binary;
    const struct module *module = binary->source ? binary->source->module : nullptr;
    const char *remedy = module && shortfall->obstacle == OBSTACLE_NO_SYMBOL ? module->better_symbols : nullptr;
    messages_note(messages, "%" PRIu64 " address%s%s%.*s left unnamed: %s%s%s", shortfall->count,
                  shortfall->count == 1 ? "" : "es", binary->wanted.path.size ? " in " : "",
                  STR_ARG(binary->wanted.path), explanations[shortfall->obstacle], remedy ? "; " : "",
                  remedy ? remedy : "");
}

uint64_t target_summarize(struct target *target)
{
    struct messages *messages = target->messages;
    AUTO_FREE vec_shortfall shortfalls = {};
    collect(&shortfalls, &target->nowhere);
    vec_each (binary, &target->binaries)
        collect(&shortfalls, *binary);
    vec_each (source, &target->catalog->sources) {
        const struct standing *standing = target_standing(target, *source);
        const struct module *module = (*source)->module;
        collect(&shortfalls, standing->itself);
        if (standing->uncertain && module->better_symbols)
            messages_note(messages, "%" PRIu64 " name%s from %s may stand for a static function that follows; %s",
                          standing->uncertain, PLURAL(standing->uncertain), module->path, module->better_symbols);
    }
    vec_sort_by_key(&shortfalls);
    uint64_t total = 0, untold = 0;
    for (size_t i = 0; i < shortfalls.count; i++) {
        total += shortfalls.at[i].count;
        if (i < MOST_LINES)
            explain(messages, &shortfalls.at[i]);
        else
            untold += shortfalls.at[i].count;
    }
    if (untold)
        messages_note(messages, "%" PRIu64 " more left unnamed in other modules", untold);
    return total;
}
