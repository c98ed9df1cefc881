#include "objects/dwarf/form.h"

#include <dwarf.h>

// Sizes that the shape decides.
enum { ADDRESS_SIZE = ENCODING_UNKNOWN + 1, OFFSET_SIZE };

static const struct form standard_forms[] = {
    [0] = {ENCODING_UNKNOWN},
    [DW_FORM_addr] = {ADDRESS_SIZE, VALUE_ADDRESS},
    [2] = {ENCODING_UNKNOWN},
    [DW_FORM_block2] = {ENCODING_BLOCK2},
    [DW_FORM_block4] = {ENCODING_BLOCK4},
    [DW_FORM_data2] = {2, VALUE_NUMBER},
    [DW_FORM_data4] = {4, VALUE_NUMBER},
    [DW_FORM_data8] = {8, VALUE_NUMBER},
    [DW_FORM_string] = {ENCODING_TEXT, VALUE_TEXT},
    [DW_FORM_block] = {ENCODING_BLOCK},
    [DW_FORM_block1] = {ENCODING_BLOCK1, VALUE_EXPRESSION},
    [DW_FORM_data1] = {1, VALUE_NUMBER},
    [DW_FORM_flag] = {1, VALUE_NUMBER},
    [DW_FORM_sdata] = {ENCODING_SLEB, VALUE_NUMBER},
    [DW_FORM_strp] = {OFFSET_SIZE, VALUE_STR},
    [DW_FORM_udata] = {ENCODING_ULEB, VALUE_NUMBER},
    [DW_FORM_ref_addr] = {OFFSET_SIZE, VALUE_FILE_REFERENCE},
    [DW_FORM_ref1] = {1, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref2] = {2, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref4] = {4, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref8] = {8, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref_udata] = {ENCODING_ULEB, VALUE_UNIT_REFERENCE},
    [DW_FORM_indirect] = {ENCODING_INDIRECT},
    [DW_FORM_sec_offset] = {OFFSET_SIZE, VALUE_NUMBER},
    [DW_FORM_exprloc] = {ENCODING_BLOCK, VALUE_EXPRESSION},
    [DW_FORM_flag_present] = {},
    [DW_FORM_strx] = {ENCODING_ULEB, VALUE_STR_INDEX},
    [DW_FORM_addrx] = {ENCODING_ULEB, VALUE_ADDRESS_INDEX},
    [DW_FORM_ref_sup4] = {4, VALUE_SHARED_REFERENCE},
    [DW_FORM_strp_sup] = {OFFSET_SIZE, VALUE_SHARED_STR},
    [DW_FORM_data16] = {16},
    [DW_FORM_line_strp] = {OFFSET_SIZE, VALUE_LINE_STR},
    [DW_FORM_ref_sig8] = {8},
    [DW_FORM_implicit_const] = {0, VALUE_NUMBER},
    [DW_FORM_loclistx] = {ENCODING_ULEB},
    [DW_FORM_rnglistx] = {ENCODING_ULEB, VALUE_LIST_INDEX},
    [DW_FORM_ref_sup8] = {8, VALUE_SHARED_REFERENCE},
    [DW_FORM_strx1] = {1, VALUE_STR_INDEX},
    [DW_FORM_strx2] = {2, VALUE_STR_INDEX},
    [DW_FORM_strx3] = {3, VALUE_STR_INDEX},
    [DW_FORM_strx4] = {4, VALUE_STR_INDEX},
    [DW_FORM_addrx1] = {1, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx2] = {2, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx3] = {3, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx4] = {4, VALUE_ADDRESS_INDEX},
};

static struct form extension_form(uint64_t code)
{
    switch (code) {
    case DW_FORM_GNU_addr_index:
        return standard_forms[DW_FORM_addrx];
    case DW_FORM_GNU_str_index:
        return standard_forms[DW_FORM_strx];
    case DW_FORM_GNU_ref_alt:
        return (struct form){OFFSET_SIZE, VALUE_SHARED_REFERENCE};
    case DW_FORM_GNU_strp_alt:
        return standard_forms[DW_FORM_strp_sup];
    default:
        return (struct form){ENCODING_UNKNOWN};
    }
}

struct form form_of(uint64_t code, struct shape shape)
{
    struct form form = code < COUNT_OF(standard_forms) ? standard_forms[code] : extension_form(code);
    if (form.encoding == ADDRESS_SIZE || (code == DW_FORM_ref_addr && shape.version == 2))
        form.encoding = shape.address_size;
    else if (form.encoding == OFFSET_SIZE)
        form.encoding = shape.offset_size;
    return form;
}

struct cursor take_table(struct cursor *in, uint8_t *offset_size)
{
    uint32_t length = cursor_u32(in);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return cursor_part(in, length == UINT32_MAX ? cursor_u64(in) : length);
}
