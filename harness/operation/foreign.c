#include "harness/operation/foreign.h"

#include "harness/operation/parallel.h"

#include <inttypes.h>
#include <string.h>

typedef struct adoption {
    const sb_oracle *oracle;
    const sb_foreign_output *foreign;
    void *keys;
    uint64_t *values;
} adoption;

static uint64_t adopt(const void *context, sb_range range, sb_range part) {
    const adoption a = *(const adoption *)context;
    const unsigned bytes = sb_key_bytes(a.oracle->axes.key);
    const uint64_t base = a.foreign->indices_in_range ? range.begin : 0;
    for (uint64_t i = part.begin; i < part.end; i++) {
        uint64_t source = i;
        if (a.foreign->indices) {
            source = base + ((const uint64_t *)a.foreign->indices->data)[i];
            if (source < range.begin || source >= range.end)
                return i;
            a.values[i] = sb_value_of_index(source);
        }
        sb_store_bits(a.keys, bytes, i,
                      a.foreign->sorted ? sb_load_bits(a.foreign->sorted->data, bytes, i)
                                        : sb_load_bits(a.oracle->input.keys, bytes, source));
    }
    return SB_NOWHERE;
}

static bool has_length(const sb_keys *list, const char *what, uint64_t n, sb_verdict *verdict) {
    if (list && list->count != n)
        sb_convict(verdict, SB_FLAW_ELEMENTS, SB_NOWHERE,
                   "there are %" PRIu64 " %s for %" PRIu64 " input keys", list->count, what, n);
    return verdict->flaw == SB_FLAW_NONE;
}

bool sb_adopt_output(const sb_oracle *oracle, const sb_foreign_output *foreign, sb_keys *keys,
                     sb_keys *values, sb_verdict *verdict, sb_error *error) {
    const uint64_t n = oracle->axes.n;
    if (!has_length(foreign->sorted, "sorted keys", n, verdict) ||
        !has_length(foreign->indices, "indices", n, verdict))
        return true;
    if (!sb_allocate_keys(oracle->axes.key, n, keys, error) ||
        !sb_allocate_keys(SB_U64, foreign->indices ? n : 0, values, error))
        return false;
    if (oracle->segments->layout == SB_SEGMENTS) {
        memset(keys->data, SB_POISON, n * sb_key_bytes(keys->type));
        memset(values->data, SB_POISON, values->count * sizeof(uint64_t));
    }
    const adoption a = {oracle, foreign, keys->data, values->data};
    const uint64_t at = sb_visit_ranges(oracle->segments, n, adopt, &a);
    if (at != SB_NOWHERE && foreign->indices)
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the index at output %" PRIu64 " is %" PRId64 ", which is outside %s", at,
                   ((const int64_t *)foreign->indices->data)[at],
                   oracle->segments->layout == SB_ARRAY ? "the input" : "its segment");
    return true;
}
