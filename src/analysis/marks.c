#include "analysis/marks.h"

#include "base/pattern.h"

// As in pprof, a frame matches by its function, its file or its module.
static bool function_matches(const struct pattern *pattern, const struct function *function)
{
    return pattern_matches(pattern, function->name) ||
           (function->file.size && pattern_matches(pattern, function->file)) ||
           (function->module.size && pattern_matches(pattern, function->module));
}

static struct error *mark_functions(struct marks *marks, const struct names *names, const char *option,
                                    const char *text, uint8_t if_matched, uint8_t otherwise, struct messages *messages)
{
    if (!text)
        return nullptr;
    SCOPED(pattern_deinit) struct pattern pattern = {};
    TRY(pattern_init(&pattern, option, text));
    bool any = false;
    for (size_t i = 0; i < names->functions.count; i++) {
        const struct function *function = &names->functions.at[i];
        bool matches = function_matches(&pattern, function) || str_is(function->symbol, text);
        marks->of_function[i] |= matches ? if_matched : otherwise;
        any |= matches;
    }
    if (!any)
        messages_warn(messages, "%s '%s' matches no function, file or module; `hotsym top -n 0` lists the names",
                      option, text);
    return nullptr;
}

// A number stands for exactly that id.
static bool thread_matches(const struct pattern *pattern, const struct thread *thread)
{
    AUTO_FREE char *id = memory_printf("%" PRIu64, thread->id);
    if (pattern->text[0] && !pattern->text[strspn(pattern->text, "0123456789")])
        return strcmp(pattern->text, id) == 0 || str_is(thread->name, pattern->text);
    return pattern_matches(pattern, str_of(id)) || (thread->name.size && pattern_matches(pattern, thread->name));
}

static struct error *mark_threads(struct marks *marks, const struct profile *profile, const char *text,
                                  struct messages *messages)
{
    if (!text)
        return nullptr;
    SCOPED(pattern_deinit) struct pattern pattern = {};
    TRY(pattern_init(&pattern, "--thread", text));
    bool any = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        marks->of_thread[i] = thread_matches(&pattern, &profile->threads.at[i]) ? MARK_WANTED_THREAD : 0;
        any |= marks->of_thread[i] != 0;
    }
    if (!any)
        messages_warn(messages, "--thread '%s' matches no thread; `hotsym top --by thread` lists them", text);
    return nullptr;
}

struct error *marks_init(struct marks *marks, const struct view *view, struct messages *messages)
{
    const struct selection *selection = &view->selection;
    marks->of_function = NEW(uint8_t, view->names->functions.count);
    marks->of_thread = NEW(uint8_t, view->profile->threads.count);
    marks->of_root = (selection->focus ? 0 : MARK_FOCUSED) | (selection->thread ? 0 : MARK_WANTED_THREAD);
    TRY(mark_functions(marks, view->names, "--focus", selection->focus, MARK_FOCUSED, 0, messages));
    TRY(mark_functions(marks, view->names, "--ignore", selection->ignore, MARK_IGNORED, 0, messages));
    TRY(mark_functions(marks, view->names, "--hide", selection->hide, MARK_HIDDEN, 0, messages));
    TRY(mark_functions(marks, view->names, "--show", selection->show, 0, MARK_HIDDEN, messages));
    return mark_threads(marks, view->profile, selection->thread, messages);
}

void marks_deinit(struct marks *marks)
{
    free(marks->of_function);
    free(marks->of_thread);
}
