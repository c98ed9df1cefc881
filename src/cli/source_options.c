#include "cli/source_options.h"

const struct option_spec source_options[] = {
    {"source-map", 0, "OLD=NEW", "sources that were built in the folder OLD are now in NEW; may repeat"},
    {},
};

struct error *run_source_map(const struct run *run, struct source_map *map)
{
    vec_each (option, &run->options)
        if (option->spec == source_options)
            TRY(source_map_add(map, option->value));
    return nullptr;
}
