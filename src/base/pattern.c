#include "base/pattern.h"

#include "base/memory.h"

struct error *pattern_init(struct pattern *pattern, const char *option, const char *text)
{
    int status = text ? regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB) : 0;
    pattern->text = status ? nullptr : text;
    if (!status)
        return nullptr;
    char cause[128];
    regerror(status, &pattern->regex, cause, sizeof cause);
    return error_hint(error_new(ERROR_USAGE, "%s '%s' is not a regular expression: %s", option, text, cause),
                      "put a backslash before ( [ { + * or ? to mean the character itself");
}

void pattern_deinit(struct pattern *pattern)
{
    if (pattern->text)
        regfree(&pattern->regex);
    pattern->text = nullptr;
}

bool pattern_matches(const struct pattern *pattern, struct str text)
{
    if (!pattern->text || !text.size)
        return false;
    AUTO_FREE char *terminated = memory_printf("%.*s", STR_ARG(text));
    return strcmp(terminated, pattern->text) == 0 || regexec(&pattern->regex, terminated, 0, nullptr, 0) == 0;
}
