/* The names of a problem's axes, both ways, and the refusal of a name that is not known. */
#ifndef SB_BASE_NAMES_H
#define SB_BASE_NAMES_H

#include "base/error.h"
#include "base/text.h"

#include <sortbench/problem.h>

enum {
    SB_KEY_COUNT = SB_F64 + 1,
    SB_VALUE_COUNT = SB_VALUE_U64 + 1,
    SB_ORDER_COUNT = SB_DESCENDING + 1,
    SB_FLOAT_ORDER_COUNT = SB_LESS + 1,
    SB_OP_COUNT = SB_OP_TOPK_UNORDERED + 1,
    SB_BUFFERS_COUNT = SB_BUFFERS_IN_PLACE + 1,
};

#define SB_FLOAT_KEYS (SB_BIT(SB_F16) | SB_BIT(SB_BF16) | SB_BIT(SB_F32) | SB_BIT(SB_F64))

const char *sb_key_name(sb_key key);
const char *sb_value_name(sb_value value);
const char *sb_order_name(sb_order order);
const char *sb_float_order_name(sb_float_order order);
const char *sb_op_name(sb_op op); /* without the K: topk */
const char *sb_buffers_name(sb_buffers buffers);

/* As --op and records spell it: argsort, topk:50. Only a top-k uses `k`. */
sb_text sb_op_text(sb_op op, uint64_t k);

bool sb_parse_key(const char *text, sb_key *key, sb_error *error);
bool sb_parse_value(const char *text, sb_value *value, sb_error *error);
bool sb_parse_order(const char *text, sb_order *order, sb_error *error);
bool sb_parse_float_order(const char *text, sb_float_order *order, sb_error *error);
bool sb_parse_buffers(const char *text, sb_buffers *buffers, sb_error *error);

/* `*k` is at least 1 for a top-k, and 0 for the other operations. */
bool sb_parse_op(const char *text, sb_op *op, uint64_t *k, sb_error *error);

/* Finds `text` among `names`, or fails with "unknown WHAT 'text'; did you mean 'nearest'?". */
bool sb_find_name(const char *what, const char *text, const char *const *names, size_t count,
                  size_t *index, sb_error *error);

#endif
