#include "readers/perf_data/tasks.h"

#include "base/scan.h"

static void space_changed(struct tasks *tasks, struct space *space)
{
    space->version = ++tasks->last_version;
}

static void space_clear(struct tasks *tasks, struct space *space)
{
    tasks->inherited_count -= space->inherited_count;
    mappings_free(&space->mappings);
    *space = (struct space){.version = space->version};
}

void tasks_init(struct tasks *tasks, const struct reading *reading, const struct perf_header *header)
{
    *tasks = (struct tasks){reading, header, .known = NEW(struct known_site, 1 << KNOWN_SITE_BITS)};
    space_changed(tasks, &tasks->kernel);
}

void tasks_deinit(struct tasks *tasks)
{
    vec_each (process, &tasks->processes)
        mappings_free(&process->mappings);
    vec_free(&tasks->processes);
    vec_free(&tasks->threads);
    mappings_free(&tasks->kernel.mappings);
    numbering_free(&tasks->pids);
    numbering_free(&tasks->tids);
    free(tasks->known);
}

static uint32_t find_process(struct tasks *tasks, uint32_t pid)
{
    uint32_t index = numbering_add(&tasks->pids, pid);
    if (index == tasks->processes.count)
        space_changed(tasks, vec_slot(&tasks->processes, index));
    return index;
}

struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    uint32_t index = numbering_add(&tasks->tids, tid);
    if (index == tasks->threads.count || tasks->threads.at[index].pid != pid) {
        uint32_t name = tid ? 0 : profile_string(tasks->reading->profile, STR("swapper"));
        *vec_slot(&tasks->threads, index) = (struct task){pid, find_process(tasks, pid), name};
    }
    return &tasks->threads.at[index];
}

uint32_t tasks_node(struct tasks *tasks, struct task *task, uint32_t tid)
{
    struct profile *profile = tasks->reading->profile;
    if (!task->node)
        task->node = thread_node(profile, task->pid, tid, task->life, profile_text(profile, task->name));
    return task->node;
}

uint32_t tasks_new_site(struct tasks *tasks, const struct space *space, uint64_t address, enum site_kind kind)
{
    const struct mapping *mapping = mappings_find(&space->mappings, address - (kind == SITE_RETURN));
    struct mapping pending = {.image = IMAGE_PENDING};
    bool is_pending = space == &tasks->kernel && !(mapping && mapping->name);
    return mapped_site(tasks->reading, is_pending ? &pending : mapping, address, kind);
}

static bool is_anonymous(struct str path)
{
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[anon", "[heap]", "[stack"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(path, prefixes[i]))
            return true;
    return !path.size;
}

// A JIT compiler lists what it wrote in a file named for its process (tools/perf/Documentation/jit-interface.txt).
// A given copy under a name without a process id stands for any.
static uint32_t jit_image(const struct reading *reading, uint32_t pid)
{
    struct profile *profile = reading->profile;
    vec_each (source, &reading->catalog->sources) {
        const struct module *module = (*source)->module;
        struct str name = module->name;
        uint64_t id;
        if ((*source)->is_given && module->symtab.later_row_wins &&
            !(str_strip_prefix(&name, "perf-") && scan_decimal(&name, &id)))
            return profile_image_of_source(profile, *source);
    }
    AUTO_FREE char *path = memory_printf("/tmp/perf-%" PRIu32 ".map", pid);
    uint32_t image = profile_image(profile, str_of(path), (struct identity){}, SPACE_LINK);
    profile->images.at[image].remedy = STR("have the JIT compiler write that file, or pass a copy of it with -e");
    return image;
}

static void map_in_process(struct tasks *tasks, uint32_t pid, struct mapping mapping, struct wanted file)
{
    struct profile *profile = tasks->reading->profile;
    uint32_t index = find_process(tasks, pid);
    struct space *process = &tasks->processes.at[index];
    if (process->is_replaced)
        space_clear(tasks, process);
    if (is_anonymous(file.path)) {
        mapping.image = jit_image(tasks->reading, pid);
        mapping.offset = mapping.start;
    } else {
        // The file that now has the name of a deleted one is another, unless a build ID says otherwise.
        if (file.identity.kind)
            str_strip_suffix(&file.path, " (deleted)");
        if (str_is(file.path, "[vdso]")) {
            mapping.offset = 0;
            if (mapping.start <= UINT32_MAX && str_contains(tasks->header->machine, "64"))
                file = (struct wanted){STR("[vdso32]"), perf_header_identity(tasks->header, STR("[vdso32]"))};
        }
        mapping.image = profile_image(profile, file.path, file.identity, SPACE_FILE_OFFSET);
        profile->images.at[mapping.image].is_main |= !process->mappings.count;
    }
    mappings_add(&process->mappings, mapping);
    space_changed(tasks, process);
}

static void map_in_kernel(struct tasks *tasks, struct mapping mapping, struct wanted file)
{
    struct profile *profile = tasks->reading->profile;
    if (str_strip_prefix(&file.path, KERNEL_PATH.at)) {
        struct str anchor_name = profile_text(profile, profile_string(profile, file.path));
        struct identity identity =
            file.identity.kind ? file.identity : perf_header_identity(tasks->header, KERNEL_PATH);
        tasks->kernel_text = (struct kernel_text){mapping.offset, mapping.end, anchor_name, identity};
    } else if (str_starts(file.path, "/") || str_starts(file.path, "[")) {
        mapping.image = image_without_symbols(profile, file.path, KERNEL_MODULE_REMEDY);
        mappings_add(&tasks->kernel.mappings, mapping);
    }
}

static void read_mapping(struct tasks *tasks, const struct record *record, struct cursor *in)
{
    enum { HAS_BUILD_ID = 1 << 14, BUILD_ID_BYTES = 20 };
    uint32_t pid = cursor_u32(in);
    cursor_u32(in); // tid
    struct mapping mapping = {cursor_u64(in)};
    mapping.end = range_end(mapping.start, cursor_u64(in));
    mapping.offset = cursor_u64(in);
    struct wanted file = {};
    if (record->type == PERF_RECORD_MMAP2) {
        uint8_t size = cursor_u8(in);
        cursor_take(in, 3);
        struct str bytes = cursor_bytes(in, BUILD_ID_BYTES); // or the device and inode
        if (record->misc & HAS_BUILD_ID)
            file.identity = identity_from_bytes(IDENTITY_BUILD_ID, str_take(bytes, size));
        cursor_take(in, 8); // prot, flags
    }
    file.path = cursor_string(in);
    if (!file.identity.kind)
        file.identity = perf_header_identity(tasks->header, file.path);
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (in->failed || record->misc & PERF_RECORD_MISC_MMAP_DATA)
        return;
    if (mode == PERF_RECORD_MISC_KERNEL)
        map_in_kernel(tasks, mapping, file);
    else if (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN)
        map_in_process(tasks, pid, mapping, file);
}

static void read_name(struct tasks *tasks, const struct record *record, struct cursor *in)
{
    uint32_t pid = cursor_u32(in), tid = cursor_u32(in);
    struct task *task = tasks_find(tasks, pid, tid);
    task->name = profile_string(tasks->reading->profile, cursor_string(in));
    task->node = ROOT;
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        task->life++;
        tasks->first_program = tasks->first_program ? tasks->first_program : task->name;
        tasks->processes.at[task->process].is_replaced = true;
    }
}

static void read_fork(struct tasks *tasks, const struct record *record, struct cursor *in)
{
    uint32_t pid = cursor_u32(in), parent_pid = cursor_u32(in), tid = cursor_u32(in), parent_tid = cursor_u32(in);
    struct task parent = *tasks_find(tasks, parent_pid, parent_tid), *child = tasks_find(tasks, pid, tid);
    child->name = parent.name;
    child->node = ROOT;
    child->life++;
    if (pid == parent_pid || pid != tid)
        return;
    struct space *process = &tasks->processes.at[child->process];
    space_clear(tasks, process);
    if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC)) // perf sets this for a process that was already running
        process->mappings = mappings_copy(&tasks->processes.at[parent.process].mappings);
    tasks->inherited_count += process->inherited_count = process->mappings.count;
    space_changed(tasks, process);
}

// A BPF program or a trampoline.
static void read_kernel_symbol(struct tasks *tasks, struct cursor *in)
{
    struct profile *profile = tasks->reading->profile;
    struct mapping mapping = {cursor_u64(in)};
    mapping.end = range_end(mapping.start, cursor_u32(in));
    bool is_bpf = cursor_u16(in) == PERF_RECORD_KSYMBOL_TYPE_BPF;
    bool is_gone = cursor_u16(in) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
    mapping.name = profile_string(profile, cursor_string(in));
    mapping.image = image_without_symbols(profile, is_bpf ? STR("[bpf]") : STR("[kernel.generated]"), nullptr);
    if (is_gone)
        mappings_remove(&tasks->kernel.mappings, mapping.start, mapping.end);
    else
        mappings_add(&tasks->kernel.mappings, mapping);
    space_changed(tasks, &tasks->kernel);
}

struct error *tasks_update(struct tasks *tasks, const struct record *record)
{
    struct cursor in = record->body;
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        read_mapping(tasks, record, &in);
    else if (record->type == PERF_RECORD_COMM)
        read_name(tasks, record, &in);
    else if (record->type == PERF_RECORD_FORK)
        read_fork(tasks, record, &in);
    else if (record->type == PERF_RECORD_KSYMBOL)
        read_kernel_symbol(tasks, &in);
    if (tasks->inherited_count > LIMIT_MAPPINGS)
        return error_hint(
            error_new(ERROR_LIMIT, "its processes inherit more than %" PRIu32 " mappings", LIMIT_MAPPINGS),
            "record fewer processes, or pass the output of `perf script`");
    return in.failed ? error_new(ERROR_MALFORMED, "a record of type %" PRIu32 " is too short", record->type) : nullptr;
}
