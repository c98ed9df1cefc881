#include "base/messages.h"

enum { MOST_MESSAGES = 200 };

static void add(struct messages *messages, struct message message)
{
    pthread_mutex_lock(&messages->lock);
    bool wanted = messages->list.count < MOST_MESSAGES;
    vec_each (earlier, &messages->list)
        wanted = wanted && strcmp(earlier->text, message.text) != 0;
    if (wanted)
        vec_push(&messages->list, message);
    else
        free(message.text);
    if (wanted && messages->list.count == MOST_MESSAGES)
        vec_push(&messages->list, (struct message){true, memory_printf("further messages are left out")});
    pthread_mutex_unlock(&messages->lock);
}

void messages_warn(struct messages *messages, const char *format, ...)
{
    struct message message = {.is_warning = true};
    FORMAT_INTO(message.text, format);
    add(messages, message);
}

void messages_note(struct messages *messages, const char *format, ...)
{
    struct message message = {.is_warning = false};
    FORMAT_INTO(message.text, format);
    add(messages, message);
}

void messages_copy(struct messages *messages, const struct messages *from)
{
    vec_each (message, &from->list)
        add(messages, (struct message){message->is_warning, memory_printf("%s", message->text)});
}

void messages_demote(struct messages *messages, struct error *error)
{
    if (error)
        messages_warn(messages, "%s%s%s", error->message, error->hint ? "; " : "", error->hint ? error->hint : "");
    error_free(error);
}

void messages_deinit(struct messages *messages)
{
    vec_each (message, &messages->list)
        free(message->text);
    vec_free(&messages->list);
}
