#include "base/names.h"

#include "base/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char *const key_names[SB_KEY_COUNT] = {"u8",  "i8",  "u16", "i16",  "u32", "i32",
                                                    "u64", "i64", "f16", "bf16", "f32", "f64"};
static const char *const value_names[SB_VALUE_COUNT] = {"none", "u32", "u64"};
static const char *const order_names[SB_ORDER_COUNT] = {"asc", "desc"};
static const char *const float_order_names[SB_FLOAT_ORDER_COUNT] = {"total", "zeros-equal",
                                                                    "nan-largest", "less"};
static const char *const op_names[SB_OP_COUNT] = {"sort", "argsort", "topk", "topk-unordered"};
static const char *const buffers_names[SB_BUFFERS_COUNT] = {"keep", "double", "in-place"};

enum { COMPARED_LENGTH = 64 };

/* The length of the longest sequence of letters that both texts hold in the same order. */
static size_t common_letters(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t row[COMPARED_LENGTH + 1] = {0};
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = 0;
        for (size_t j = 0; j < b_length; j++) {
            const size_t above = row[j + 1];
            if (tolower((unsigned char)a[i]) == tolower((unsigned char)b[j]))
                row[j + 1] = diagonal + 1;
            else if (row[j] > above)
                row[j + 1] = row[j];
            diagonal = above;
        }
    }
    return row[b_length];
}

/* The share of their letters that two texts have in common. Unlike an edit distance, it does not
 * favour short names: "bitonic" is nearer to "cpu-bitonic" than to "auto". */
static double likeness(const char *a, const char *b) {
    const size_t a_length = strnlen(a, COMPARED_LENGTH);
    const size_t b_length = strnlen(b, COMPARED_LENGTH);
    return (double)common_letters(a, a_length, b, b_length) / (double)(a_length + b_length + 1);
}

bool sb_find_name(const char *what, const char *text, const char *const *names, size_t count,
                  size_t *index, sb_error *error) {
    size_t nearest = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(text, names[i]) == 0) {
            *index = i;
            return true;
        }
        if (likeness(text, names[i]) > likeness(text, names[nearest]))
            nearest = i;
    }
    if (count == 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "unknown %s '%.200s'", what, text);
    return SB_FAIL(error, SB_EXIT_USAGE, "unknown %s '%.200s'; did you mean '%s'?", what, text,
                   names[nearest]);
}

const char *sb_key_name(sb_key key) {
    return key_names[key];
}

const char *sb_value_name(sb_value value) {
    return value_names[value];
}

const char *sb_order_name(sb_order order) {
    return order_names[order];
}

const char *sb_float_order_name(sb_float_order order) {
    return float_order_names[order];
}

const char *sb_op_name(sb_op op) {
    return op_names[op];
}

const char *sb_buffers_name(sb_buffers buffers) {
    return buffers_names[buffers];
}

sb_text sb_op_text(sb_op op, uint64_t k) {
    return sb_op_is_topk(op) ? sb_format("%s:%" PRIu64, op_names[op], k)
                             : sb_format("%s", op_names[op]);
}

bool sb_parse_key(const char *text, sb_key *key, sb_error *error) {
    /* By their letters, C's names would suggest the wrong types. */
    static const struct {
        const char *name;
        sb_key key;
    } c_types[] = {{"char", SB_I8},  {"short", SB_I16}, {"int", SB_I32},   {"unsigned", SB_U32},
                   {"long", SB_I64}, {"half", SB_F16},  {"float", SB_F32}, {"double", SB_F64}};
    for (size_t i = 0; i < sizeof c_types / sizeof *c_types; i++)
        if (strcmp(text, c_types[i].name) == 0)
            return SB_FAIL(error, SB_EXIT_USAGE, "unknown key type '%s'; did you mean '%s'?", text,
                           key_names[c_types[i].key]);
    size_t index;
    if (!sb_find_name("key type", text, key_names, SB_KEY_COUNT, &index, error))
        return false;
    *key = (sb_key)index;
    return true;
}

bool sb_parse_value(const char *text, sb_value *value, sb_error *error) {
    size_t index;
    if (!sb_find_name("value type", text, value_names, SB_VALUE_COUNT, &index, error))
        return false;
    *value = (sb_value)index;
    return true;
}

bool sb_parse_order(const char *text, sb_order *order, sb_error *error) {
    size_t index;
    if (!sb_find_name("order", text, order_names, SB_ORDER_COUNT, &index, error))
        return false;
    *order = (sb_order)index;
    return true;
}

bool sb_parse_float_order(const char *text, sb_float_order *order, sb_error *error) {
    size_t index;
    if (!sb_find_name("float order", text, float_order_names, SB_FLOAT_ORDER_COUNT, &index, error))
        return false;
    *order = (sb_float_order)index;
    return true;
}

bool sb_parse_buffers(const char *text, sb_buffers *buffers, sb_error *error) {
    size_t index;
    if (!sb_find_name("form of buffers", text, buffers_names, SB_BUFFERS_COUNT, &index, error))
        return false;
    *buffers = (sb_buffers)index;
    return true;
}

bool sb_parse_op(const char *text, sb_op *op, uint64_t *k, sb_error *error) {
    const char *colon = strchrnul(text, ':');
    const sb_text name = sb_format("%.*s", (int)(colon - text), text);
    size_t index;
    if (!sb_find_name("operation", name.text, op_names, SB_OP_COUNT, &index, error))
        return false;
    *op = (sb_op)index;
    *k = 0;
    if (!sb_op_is_topk(*op))
        return !*colon || SB_FAIL(error, SB_EXIT_USAGE, "'%.200s': %s takes no K", text, name.text);
    if (!*colon || !colon[1])
        return SB_FAIL(error, SB_EXIT_USAGE, "%s needs the number of keys to keep, as in %s:50",
                       name.text, name.text);
    return sb_parse_number(sb_format("%s's K", name.text).text, colon + 1, 1, SB_MAX_KEYS, k,
                           error);
}
