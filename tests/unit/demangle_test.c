#include "support.h"

#include "base/scan.h"

static void expect(const char *symbol, unsigned naming, enum name_form form, const char *want)
{
    SCOPED(arena_free) struct arena arena = {};
    assert_text(demangle(&arena, str_of(symbol), naming, form), want);
}

// The full forms of C++, Rust and D are those of c++filt and llvm-undname.
static void each_scheme_has_a_short_and_a_full_form(void **)
{
    static const struct {
        const char *symbol, *name, *full;
    } cases[] = {
        {"_ZNK3geo3Box4areaEv", "geo::Box::area", "geo::Box::area() const"},
        {"__ZN3geo3BoxD2Ev", "geo::Box::~Box", "geo::Box::~Box()"},
        {"_Z5clampIiET_S0_", "clamp<int>", "int clamp<int>(int)"},
        {"_ZN12_GLOBAL__N_13mixEi", "(anonymous namespace)::mix", "(anonymous namespace)::mix(int)"},
        {"_ZN4TaskclEv", "Task::operator()", "Task::operator()()"},
        {"_Z4drawv.cold", "draw.cold", "draw() [clone .cold]"},
        {"_Z4drawv.llvm.123", "draw", "draw() [clone .llvm.123]"},
        {"_Z4drawv@plt", "draw@plt", "draw()@plt"},
        {"_ZThn8_N3Box4drawEv", "non-virtual thunk to Box::draw", "non-virtual thunk to Box::draw()"},
        {"_ZTV3Box", "vtable for Box", "vtable for Box"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
        {"_RNvCs1234_7mycrate3foo", "mycrate::foo", "mycrate::foo"},
        {"_RNvC01f", "::f", "::f"},
        {"_D3std5stdio7writelnFZv", "std.stdio.writeln", "std.stdio.writeln()"},
        {"?draw@Mesh@gfx@@QAEXH@Z", "gfx::Mesh::draw", "public: void __thiscall gfx::Mesh::draw(int)"},
        {"??1Mesh@@QAE@XZ", "Mesh::~Mesh", "public: __thiscall Mesh::~Mesh(void)"},
        {"??$max@H@@YAHHH@Z", "max<int>", "int __cdecl max<int>(int, int)"},
        {"??BMesh@@QBE_NXZ", "Mesh::operator bool", "public: bool __thiscall Mesh::operator bool(void) const"},
        {"?hook@@YAP6AXD@ZH@Z", "hook", "void (__cdecl * __cdecl hook(int))(char)"},
        {"?count@Mesh@@2HA", "Mesh::count", "public: static int Mesh::count"},
        {".?AVMesh@gfx@@", "gfx::Mesh `RTTI Type Descriptor Name'", "class gfx::Mesh `RTTI Type Descriptor Name'"},
        {"__imp_?f@@YAXXZ", "__imp_f", "__imp_void __cdecl f(void)"},
        {"?m_size@Class_A@@QAEHXZ", "Class_A::m_size", "public: int __thiscall Class_A::m_size(void)"},
        {"?g_Main@Class_My_App@@SIXPAUClass_System_String@@@Z", "My.App.Main", "My.App.Main(System.String)"},
        {".weak._Z4drawv.default.main", "draw", "draw()"},
        {"_Present@4", "Present", "Present"},
        {"@pack@8", "pack", "pack"},
        {"blend@@32", "blend", "blend"},
        {"Size__4GridCFv", "Grid::Size", "Grid::Size() const"},
        {"__ct__Q23gfx7Pool<i>FPCc", "gfx::Pool<int>::Pool", "gfx::Pool<int>::Pool(const char*)"},
        {"__apl__4GridFRC4Grid", "Grid::operator+=", "Grid::operator+=(const Grid&)"},
        {"Each__FPFi_v", "Each", "Each(void (*)(int))"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(cases[i].symbol, 0, NAME_SHORT, cases[i].name);
        expect(cases[i].symbol, 0, NAME_FULL, cases[i].full);
    }
    expect("?draw@Mesh@@QBEXH@Z", 0, NAME_PARAMETERS, "Mesh::draw(int) const");
    expect("_Z5clampIiET_S0_", 0, NAME_PARAMETERS, "clamp<int>(int)");
}

static void what_does_not_parse_is_kept(void **)
{
    static const char *const names[] = {
        "",   "_",    "_Z",         "_Z9short", "_start",         "__libc_start_main", "?", "?f@", "_DATA",
        "@8", "a__b", "__save_gpr", "f__Fq",    "-[App window:]", "SysInit.@GetTls"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect(names[i], 0, NAME_SHORT, names[i]);
        expect(names[i], NAMING_DEMANGLED, NAME_FULL, names[i]);
    }
}

static void only_a_target_that_adds_an_underscore_loses_one(void **)
{
    expect("_main", NAMING_UNDERSCORE, NAME_SHORT, "main");
    expect("__exit", NAMING_UNDERSCORE, NAME_SHORT, "_exit");
    expect("__exit@4", NAMING_UNDERSCORE, NAME_SHORT, "_exit");
    expect("__imp__exit", NAMING_UNDERSCORE, NAME_SHORT, "__imp__exit");
    expect(".weak._hook._main", NAMING_UNDERSCORE, NAME_SHORT, "hook");
    expect("_main", 0, NAME_SHORT, "_main");
}

// The second column is what GNU ld, lld or lld-link writes into a map.
static void a_map_and_its_binary_agree(void **)
{
    static const struct {
        const char *symbol, *in_map, *name;
    } cases[] = {
        {"_Z4hookIiEPFvcET_", "void (*hook<int>(int))(char)", "hook<int>"},
        {"_Z4drawv.cold", "draw() [clone .cold]", "draw.cold"},
        {"_Z4drawv.cold", "draw() (.cold)", "draw.cold"},
        {"_ZN3BoxcvPKcEv", "Box::operator char const*()", "Box::operator char const*"},
        {"_ZlsIcEvT_", "void operator<<<char>(char)", "operator<< <char>"},
        {"_ZltIcEvT_", "void operator<<char>(char)", "operator< <char>"},
        {"_ZZ4mainENKUliE0_clEi", "main::'lambda0'(int)::operator()(int) const", "main::{lambda(int)#2}::operator()"},
        {"_Z4passIZ4mainEUlvE_EOT_v", "main::'lambda'()&& pass<main::'lambda'()>()", "pass<main::{lambda()#1}>"},
        {"_ZN1AUt_3runEv", "A::'unnamed'::run()", "A::{unnamed type#1}::run"},
        {"_ZN1AI1BIiEE3runEv", "A<B<int>>::run()", "A<B<int> >::run"},
        {"_ZN1AI1BIiEJEE3runEv", "A<B<int>>::run()", "A<B<int> >::run"},
        {"_ZN3app9$LT$A$GT$17h0123456789abcdefE", "app::$LT$A$GT$::h0123456789abcdef", "app::<A>"},
        {"?f@?$A@U?$B@H@@@@SAXXZ", "public: static void __cdecl A<struct B<int>>::f(void)", "A<struct B<int>>::f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(cases[i].symbol, 0, NAME_SHORT, cases[i].name);
        expect(cases[i].in_map, NAMING_DEMANGLED, NAME_SHORT, cases[i].name);
    }
    expect("drop<Vec<u8>>", NAMING_DEMANGLED, NAME_SHORT, "drop<Vec<u8>>");
    expect("idle loop", NAMING_DEMANGLED, NAME_SHORT, "idle loop");
}

// Each level of these names holds the one before it twice.
static void put_doubling_templates(struct out *out, unsigned levels)
{
    out_cstr(out, "?f@@YAX");
    for (unsigned i = 0; i < levels; i++)
        out_cstr(out, "U?$A@");
    out_cstr(out, "UB@@");
    for (unsigned i = 0; i < levels; i++)
        out_cstr(out, "U1@@@");
    out_cstr(out, "@Z");
}

static void put_doubling_substitutions(struct out *out, unsigned levels, const char *before)
{
    out_printf(out, "_Z1fIJEEv%s1A", before);
    for (unsigned i = 0; i < levels; i++)
        out_cstr(out, "IS0_");
    out_cstr(out, "IiE");
    for (unsigned i = 0; i < levels; i++)
        out_printf(out, "S%c_E", "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]);
}

static bool is_demangled(struct out *name)
{
    SCOPED(arena_free) struct arena arena = {};
    bool changed = !str_equal(demangle(&arena, out_text(name), 0, NAME_FULL), out_text(name));
    name->size = 0;
    return changed;
}

static void a_name_that_would_expand_past_the_limit_is_kept(void **)
{
    SCOPED(out_free) struct out name = {};
    put_doubling_templates(&name, 9);
    assert_true(is_demangled(&name));
    put_doubling_templates(&name, 60);
    assert_false(is_demangled(&name));
    put_doubling_substitutions(&name, 9, "");
    assert_true(is_demangled(&name));
    put_doubling_substitutions(&name, 35, "");
    assert_false(is_demangled(&name));
    put_doubling_substitutions(&name, 35, "Dp");
    assert_false(is_demangled(&name));

    out_cstr(&name, "?f@@YAXPAH"); // each parameter is a function of 30 of the one before
    for (int slot = '0'; slot < '9'; slot++) {
        out_cstr(&name, "P6AX");
        out_repeat(&name, (char)slot, 30);
        out_cstr(&name, "@Z");
    }
    out_cstr(&name, "@Z");
    assert_false(is_demangled(&name));
}

static void many_references_to_small_things_are_no_obstacle(void **)
{
    SCOPED(out_free) struct out name = {};
    out_cstr(&name, "?f@?$Pool@UItem@gfx@@@gfx@@QAEXPAUMesh@2@");
    for (int i = 0; i < 40; i++)
        out_cstr(&name, "0U32@");
    out_cstr(&name, "@Z");
    assert_true(is_demangled(&name));
}

static void deep_nesting_is_survived(void **)
{
    static const char *const cases[][3] = {
        {"_Z1f", "P", "i"}, {"?f@@YAX", "PA", "H@Z"}, {"f__F", "PF", "i"}, {"_RINvC1a1f", "R", "hE"}};
    SCOPED(out_free) struct out name = {};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        out_cstr(&name, cases[i][0]);
        for (int level = 0; level < 7000; level++)
            out_cstr(&name, cases[i][1]);
        out_cstr(&name, cases[i][2]);
        assert_false(is_demangled(&name));
    }
}

static void names_are_found_in_text(void **)
{
    static const char *const cases[][2] = {
        {"call _Z4drawv+0x1c, then ?f@@YAXXZ.", "call draw+0x1c, then f."},
        {"<_Z4drawv>: .text._Z4drawv", "<draw>: .text.draw"},
        {"Get<i>__4GridFv, a<b", "Grid::Get<int>, a<b"},
        {"?f@<lambda_1>@@YAXXZ", "<lambda_1>::f"},
        {"is it _Present@4?", "is it Present?"},
        {"root@42 a<b __init__ _Zebra x_Z4drawv", "root@42 a<b __init__ _Zebra x_Z4drawv"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(out_free) struct out out = {};
        demangle_text(&out, str_of(cases[i][0]), NAME_SHORT);
        assert_text(out_text(&out), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scheme_has_a_short_and_a_full_form),
        cmocka_unit_test(what_does_not_parse_is_kept),
        cmocka_unit_test(only_a_target_that_adds_an_underscore_loses_one),
        cmocka_unit_test(a_map_and_its_binary_agree),
        cmocka_unit_test(a_name_that_would_expand_past_the_limit_is_kept),
        cmocka_unit_test(many_references_to_small_things_are_no_obstacle),
        cmocka_unit_test(deep_nesting_is_survived),
        cmocka_unit_test(names_are_found_in_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
