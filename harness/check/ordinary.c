#include "harness/check/ordinary.h"

#include "datasets/key_bits.h"
#include "harness/operation/ranking.h"
#include "harness/operation/values.h"

#include <stdlib.h>

uint64_t sb_small_key(sb_key type, uint64_t index, uint64_t count) {
    (void)count;
    const uint64_t number = index < SB_SMALL_KEYS ? index + 1 : SB_SMALL_KEYS;
    return sb_key_is_float(type) ? sb_float_from_double(type, (double)number) : number;
}

uint64_t sb_spread_key(sb_key type, uint64_t index, uint64_t count) {
    const uint64_t lowest = UINT64_C(1) << (8 * sb_key_bytes(type) - 4), span = 6 * lowest;
    const uint64_t step = span / count;
    if (step == 0)
        return lowest + index * span / count;
    return lowest + index * step + sb_value_of_index(index) % step;
}

bool sb_relabel(const sb_case *axes, void *keys, sb_key_scale *scale, uint64_t *ties,
                sb_error *error) {
    const sb_ranking ranking =
        sb_make_ranking(axes->key, SB_ASCENDING, axes->float_order, (sb_bits){0});
    uint64_t *ranks = calloc(axes->n + 1, sizeof *ranks);
    if (!ranks)
        return SB_OUT_OF_MEMORY(error);
    for (uint64_t i = 0; i < axes->n; i++)
        ranks[i] = sb_rank(&ranking, sb_load_bits(keys, ranking.bytes, i));
    const size_t distinct = sb_sort_distinct(ranks, axes->n);
    for (uint64_t i = 0; i < axes->n; i++) {
        const uint64_t rank = sb_rank(&ranking, sb_load_bits(keys, ranking.bytes, i));
        const uint64_t *found = bsearch(&rank, ranks, distinct, sizeof *ranks, sb_compare_numbers);
        sb_store_bits(keys, ranking.bytes, i,
                      scale(axes->key, (uint64_t)(found - ranks), distinct));
    }
    *ties = axes->n - distinct;
    free(ranks);
    return true;
}
