/* A plug-in around a top-k that runs on the host: the indices of each row's first K f32 keys.
 * Like many libraries it needs a plan, which set_up() makes outside the timed span.
 *
 *     cc -O2 -shared -fPIC -Ialgos/include examples/plugins/host_topk.c -o libhost_topk.so
 *     ./sortbench check --plugin libhost_topk.so
 */
#include <sortbench/plugin.h>

#include <math.h>
#include <stdlib.h>

/* The plan is room for the best keys so far. */
static sb_status set_up(const sb_algo *algo, const sb_problem *problem, void **context) {
    (void)algo;
    *context = malloc(problem->k * sizeof(float));
    return *context ? SB_OK : SB_UNSUPPORTED;
}

static bool comes_before(float a, float b, sb_order order) {
    const float large = order == SB_DESCENDING ? a : b, small = order == SB_DESCENDING ? b : a;
    return large > small || (isnan(large) && !isnan(small));
}

/* Keeps the best in order by insertion. A key never passes its equal, so it is stable. */
static void select_row(const sb_problem *problem, const float *keys, uint64_t length,
                       uint32_t *indices) {
    float *best = problem->context;
    const uint64_t k = problem->k;
    for (uint64_t i = 0; i < length; i++) {
        uint64_t place = i < k ? i : k;
        for (; place > 0 && comes_before(keys[i], best[place - 1], problem->order); place--)
            if (place < k)
                best[place] = best[place - 1], indices[place] = indices[place - 1];
        if (place < k)
            best[place] = keys[i], indices[place] = (uint32_t)i;
    }
    for (uint64_t i = length; i < k; i++)
        indices[i] = UINT32_MAX; /* -1: the row has no more keys */
}

static sb_status run(const sb_problem *problem) {
    const uint64_t length = problem->layout == SB_ROWS ? problem->row_length : problem->count;
    for (uint64_t row = 0; row < sb_row_count(problem); row++) {
        const uint64_t left = problem->count - row * length;
        select_row(problem, (const float *)problem->keys_in + row * length,
                   left < length ? left : length,
                   (uint32_t *)problem->values_out + row * problem->k);
    }
    return SB_OK;
}

static const sb_algo my_topk = {
    .abi_version = SB_ABI_VERSION,
    .target = SB_ON_HOST,
    .name = "my-topk",
    .ops = SB_TOPK_OPS,
    .max_k = 64,
    .key_output = SB_KEYS_NEVER,
    .keys = SB_BIT(SB_F32),
    .values = SB_BIT(SB_VALUE_U32),
    .float_orders = SB_BIT(SB_NAN_LARGEST),
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = UINT32_MAX,
    .stable = true,
    .set_up = set_up,
    .tear_down = free,
    .run = run,
};

SB_PLUGIN(&my_topk)
