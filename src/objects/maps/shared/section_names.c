#include "objects/maps/shared/section_names.h"

#include "base/scan.h"

#include <strings.h>

enum {
    CODE = NAME_IS_KNOWN | SECTION_CODE,
    CONSTANT = NAME_IS_KNOWN,
    DATA = NAME_IS_KNOWN | SECTION_WRITABLE,
    ZEROED = DATA | SECTION_ZEROED,
    UNLOADED = NAME_IS_KNOWN | SECTION_UNLOADED,
};

struct rule {
    struct str text;
    unsigned flags;
};

#define RULE(literal, flags) {{literal, sizeof(literal) - 1}, flags}

// clang-format off
// Names that compilers and linkers fix, which may go on after a '.', '$', ':', '_' or digit. The first that fits counts.
static const struct rule standard_names[] = {
    RULE(".textbss", ZEROED), RULE(".text", CODE), RULE(".rodata", CONSTANT), RULE(".data", DATA), RULE(".bss", ZEROED),
    RULE(".eh_frame", CONSTANT), RULE(".gcc_except_table", CONSTANT), RULE(".debug", UNLOADED), RULE(".literal", CODE),
    RULE(".ARM.exidx", CONSTANT), RULE(".ARM.extab", CONSTANT), RULE(".ARM.attributes", UNLOADED),
    RULE(".rdata", CONSTANT), RULE(".pdata", CONSTANT), RULE(".xdata", CONSTANT), RULE("COMMON", ZEROED),
    RULE(".sdata2", CONSTANT), RULE(".srodata", CONSTANT), RULE(".sdata", DATA), RULE(".sbss", ZEROED),
    RULE(".tdata", DATA), RULE(".tbss", ZEROED | UNLOADED), RULE(".tls", DATA), RULE(".common", ZEROED),
    RULE(".init_array", DATA), RULE(".fini_array", DATA), RULE(".preinit_array", DATA), RULE(".init.data", DATA),
    RULE(".init.rodata", CONSTANT), RULE(".init", CODE), RULE(".fini", CODE), RULE(".plt", CODE), RULE(".iplt", CODE),
    RULE(".glue", CODE), RULE(".glink", CODE), RULE(".vfp11_veneer", CODE), RULE(".v4_bx", CODE),
    RULE(".gnu.linkonce.t", CODE), RULE(".gnu.sgstubs", CODE), RULE(".time_critical", CODE), RULE("i.", CODE),
    RULE(".ctors", DATA), RULE(".dtors", DATA), RULE(".got", DATA), RULE(".igot", DATA), RULE(".toc", DATA),
    RULE(".opd", DATA), RULE(".dynamic", DATA), RULE(".dynbss", ZEROED), RULE(".copyrel", ZEROED),
    RULE(".relro_padding", ZEROED), RULE(".tm_clone_table", DATA), RULE(".jcr", DATA), RULE(".idata", DATA),
    RULE(".CRT", DATA), RULE(".far", DATA), RULE(".zdebug", UNLOADED), RULE(".comment", UNLOADED),
    RULE(".stab", UNLOADED), RULE(".stabstr", UNLOADED), RULE(".symtab", UNLOADED), RULE(".strtab", UNLOADED),
    RULE(".shstrtab", UNLOADED), RULE(".line", UNLOADED), RULE(".gdb_index", UNLOADED), RULE(".xt", UNLOADED),
    RULE(".xtensa.info", UNLOADED), RULE(".riscv.attributes", UNLOADED), RULE(".gnu.attributes", UNLOADED),
    RULE(".gnu.build.attributes", UNLOADED), RULE(".gnu_debuglink", UNLOADED), RULE(".gnu.warning", UNLOADED),
    RULE(".mdebug", UNLOADED), RULE(".pdr", UNLOADED), RULE(".PPC.EMB.apuinfo", UNLOADED), RULE(".interp", CONSTANT),
    RULE(".note", CONSTANT), RULE(".hash", CONSTANT), RULE(".gnu", CONSTANT), RULE(".dynsym", CONSTANT),
    RULE(".dynstr", CONSTANT), RULE(".rel", CONSTANT), RULE(".rela", CONSTANT), RULE(".relr", CONSTANT),
    RULE(".sframe", CONSTANT), RULE(".edata", CONSTANT), RULE(".rsrc", CONSTANT), RULE(".reloc", CONSTANT),
    RULE(".buildid", CONSTANT), RULE(".cinit", CONSTANT), RULE(".pinit", CONSTANT), RULE(".switch", CONSTANT),
    RULE("extab", CONSTANT), RULE("extabindex", CONSTANT),
};

// Parts of the names that linker scripts choose, in any letter case. The first that occurs counts.
static const struct rule telling_parts[] = {
    RULE("rodata", CONSTANT), RULE("const", CONSTANT), RULE("bss", ZEROED), RULE("noinit", ZEROED),
    RULE("no_init", ZEROED), RULE("uninit", ZEROED), RULE("noload", ZEROED), RULE("data", DATA), RULE("text", CODE),
    RULE("code", CODE), RULE("func", CODE), RULE("_fn", CODE), RULE("heap", ZEROED), RULE("stack", ZEROED),
    RULE("iram", CODE), RULE("itcm", CODE), RULE("isr_vector", CONSTANT), RULE("intvec", CONSTANT),
    RULE("param", CONSTANT), RULE("program", CODE), RULE("ram", DATA),
};
// clang-format on

static bool starts_with_word(struct str name, struct str word)
{
    return name.size >= word.size && name.at[word.size - 1] == word.at[word.size - 1] &&
           (name.size == word.size || !is_letter(name.at[word.size]) || word.at[word.size - 1] == '.') &&
           memcmp(name.at, word.at, word.size) == 0;
}

static bool holds_part(struct str name, struct str part)
{
    for (size_t i = 0; i + part.size <= name.size; i++)
        if ((name.at[i] | 0x20) == (part.at[0] | 0x20) && strncasecmp(name.at + i, part.at, part.size) == 0)
            return true;
    return false;
}

unsigned section_name_flags(struct str name)
{
    if (str_starts(name, ".text.")) // as most do
        return CODE;
    for (size_t i = 0; i < COUNT_OF(standard_names); i++)
        if (starts_with_word(name, standard_names[i].text))
            return standard_names[i].flags;
    for (size_t i = 0; i < COUNT_OF(telling_parts); i++)
        if (holds_part(name, telling_parts[i].text))
            return telling_parts[i].flags;
    return 0;
}

// Takes `word` and the separator after it off the name. What is left is empty if the name was only that word.
static ALWAYS_INLINE bool strip_word(struct str *name, const char *word)
{
    struct str rest = *name;
    if (!str_strip_prefix(&rest, word) || (rest.size && rest.at[0] != '.' && rest.at[0] != '$' && rest.at[0] != ':'))
        return false;
    *name = str_drop(rest, 1);
    return true;
}

static struct str function_of(struct str rest)
{
    (void)(strip_word(&rest, "startup") || strip_word(&rest, "unlikely") || strip_word(&rest, "hot") ||
           strip_word(&rest, "split") || (str_starts(rest, "exit.") && strip_word(&rest, "exit")));
    return str_is(rest, "mn") || str_is(rest, "retain") ? STR("") : rest; // groups of MSVC and of TI
}

// Merged strings and constants are in .rodata.str1.1, .rodata.main.str1.4 or .rodata.cst8.
static bool is_pool(struct str rest)
{
    for (struct str word; rest.size;) {
        word = scan_until(&rest, '.');
        uint64_t width;
        if ((str_strip_prefix(&word, "str") || str_strip_prefix(&word, "cst")) && parse_decimal(word, &width))
            return rest.size ? is_digit(rest.at[0]) : word.at[-1] == 't';
    }
    return false;
}

static struct str variable_of(struct str rest)
{
    if (strip_word(&rest, "rel")) {
        strip_word(&rest, "ro");
        strip_word(&rest, "local");
    }
    return is_pool(rest) || str_is(rest, "zzz") ? STR("") : rest;
}

struct str section_name_symbol(struct str name)
{
    struct str symbol = {};
    if (strip_word(&name, ".text") || strip_word(&name, ".literal") || strip_word(&name, ".gnu.linkonce.t") ||
        strip_word(&name, ".time_critical") || strip_word(&name, "i"))
        symbol = function_of(name);
    else if (strip_word(&name, ".rodata") || strip_word(&name, ".data") || strip_word(&name, ".bss") ||
             strip_word(&name, ".rdata") || strip_word(&name, ".sdata") || strip_word(&name, ".sbss") ||
             strip_word(&name, ".srodata") || strip_word(&name, ".const") || strip_word(&name, ".common") ||
             strip_word(&name, ".far") || strip_word(&name, ".tdata"))
        symbol = variable_of(name);
    return symbol.size && (is_letter(symbol.at[0]) || symbol.at[0] == '_') ? symbol : STR("");
}

bool symbol_name_is_marker(struct str name)
{
    bool is_reserved = str_starts(name, "_");
    while (str_strip_prefix(&name, "_") || str_strip_suffix(&name, "_"))
        continue;
    if (name.size > sizeof "executable_start")
        return false;
    return str_is(name, "etext") || str_is(name, "edata") || str_is(name, "bss_start") ||
           (is_reserved && (str_is(name, "end") || str_is(name, "einittext") || str_is(name, "bss_end") ||
                            str_is(name, "executable_start") || str_is(name, "text_end")));
}
