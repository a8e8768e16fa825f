/* Splits a sweep: the dearest input that is left goes to the shard with the least work so far. */
#include "harness/run/inputs.h"

#include <stdlib.h>

/* Sampling a small input takes about as long as making and checking this many bytes. */
enum { FIXED_COST = 1 << 21 };

static double cost(const sb_input *input) {
    const sb_case *axes = &input->workload->axes;
    return FIXED_COST + (double)input->n * (sb_key_bytes(axes->key) + sb_value_bytes(axes->value));
}

static int dearest_first(const void *left, const void *right) {
    const sb_input *a = *(sb_input *const *)left;
    const sb_input *b = *(sb_input *const *)right;
    if (cost(a) != cost(b))
        return cost(a) > cost(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static size_t least_loaded(const double *loads, size_t count) {
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        if (loads[i] < loads[least])
            least = i;
    return least;
}

bool sb_keep_shard(sb_inputs *inputs, size_t shard, size_t count, sb_error *error) {
    sb_input **order = calloc(inputs->count + 1, sizeof(sb_input *));
    if (!order)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < inputs->count; i++)
        order[i] = &inputs->items[i];
    qsort(order, inputs->count, sizeof(sb_input *), dearest_first);

    double loads[SB_MAX_SHARDS] = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const size_t owner = least_loaded(loads, count);
        loads[owner] += cost(order[i]);
        if (owner != shard)
            order[i]->workload = NULL;
    }
    free(order);

    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].workload)
            inputs->items[kept++] = inputs->items[i];
    inputs->count = kept;
    return true;
}
