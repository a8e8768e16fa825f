/* A radix select on the host, for the faults of a top-k that need many long rows. It counts a row's
 * top bytes, takes the bins before the K-th place's, and sorts only that one. */
#include <sortbench/algo.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum fault {
    NONE,
    OVERFULL_IN_BATCH, /* above 32 rows, the last bin has room for 16,384 keys */
    STALE_COUNTS,      /* a row of at most K keys returns before it clears the next long row's */
    SHARED_COUNTS,     /* all callers count their long rows in one place */
    PADS_IN_BATCH,     /* above 148 rows, a last tile's empty lanes join the last bin of all */
} fault;

enum { BINS = 256, BATCH = 32, ROOM = 16384, LONG_ROW = 57344, SMS = 148, TILE = 512 };

static int compare(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* `counts` must be zero. */
static void select_row(const sb_problem *p, const uint32_t *keys, uint32_t n, uint32_t room,
                       bool pads, uint64_t counts[BINS], uint32_t *indices) {
    uint64_t *candidates = p->scratch, taken = 0;
    uint32_t last = 0, held = 0;
    for (uint32_t i = 0; i < n; i++)
        counts[keys[i] >> 24]++;
    for (uint64_t sum = counts[0]; sum < p->k && last < BINS - 1;)
        sum += counts[++last];
    for (uint32_t i = 0; i < n; i++) {
        if (keys[i] >> 24 < last && taken < p->k)
            indices[taken++] = i;
        else if (keys[i] >> 24 == last && held < room)
            candidates[held++] = (uint64_t)keys[i] << 32 | i;
    }
    if (pads && last == BINS - 1 && held > TILE && n % TILE && p->k < n)
        indices[taken++] = n;
    qsort(candidates, held, sizeof *candidates, compare);
    for (uint32_t i = 0; taken < p->k; i++)
        indices[taken++] = i < held ? (uint32_t)candidates[i] : UINT32_MAX;
}

static size_t scratch_bytes(const sb_problem *p) {
    return (p->count + 1) * sizeof(uint64_t);
}

static sb_status set_up(const sb_algo *algo, const sb_problem *problem, void **context) {
    (void)problem;
    *context = (void *)algo->user_data;
    return SB_OK;
}

static sb_status run(const sb_problem *p) {
    const fault f = *(const fault *)p->context;
    if (p->scratch_bytes < scratch_bytes(p))
        return SB_SHORT_SCRATCH;
    const uint32_t room = f == OVERFULL_IN_BATCH && p->segment_count > BATCH ? ROOM : UINT32_MAX;
    const bool pads = f == PADS_IN_BATCH && p->segment_count > SMS;
    static uint64_t shared[2][BINS];
    uint64_t mine[2][BINS];
    uint64_t(*in_turn)[BINS] = f == SHARED_COUNTS && p->count > LONG_ROW ? shared : mine;
    memset(in_turn, 0, sizeof mine);
    if (in_turn == shared)
        usleep(1000); /* lets another caller in, even on one core */
    for (uint64_t row = 0; row < p->segment_count; row++) {
        const uint32_t n = (uint32_t)(p->end_offsets[row] - p->begin_offsets[row]);
        uint64_t own[BINS] = {0};
        select_row(p, (const uint32_t *)p->keys_in + p->begin_offsets[row], n, room, pads,
                   n > LONG_ROW ? in_turn[row % 2] : own, (uint32_t *)p->values_out + row * p->k);
        if (f != STALE_COUNTS || n > p->k)
            memset(in_turn[(row + 1) % 2], 0, sizeof *in_turn);
    }
    return SB_OK;
}

#define TOPK(text, which)                                                                          \
    {                                                                                              \
        .abi_version = SB_ABI_VERSION, .target = SB_ON_HOST, .name = (text),                       \
        .ops = SB_BIT(SB_OP_TOPK_UNORDERED), .max_k = 2048, .key_output = SB_KEYS_NEVER,           \
        .keys = SB_BIT(SB_U32), .values = SB_BIT(SB_VALUE_U32), .layouts = SB_BIT(SB_SEGMENTS),    \
        .max_count = 1 << 21, .ascending_only = true, .scratch_bytes = scratch_bytes, .run = run,  \
        .set_up = set_up, .user_data = &(const fault){which},                                      \
    }

const sb_algo sb_broken_topks_on_host[] = {
    TOPK("topk-control", NONE),           TOPK("overfull-in-batch", OVERFULL_IN_BATCH),
    TOPK("stale-counts", STALE_COUNTS),   TOPK("shared-counts", SHARED_COUNTS),
    TOPK("pads-in-batch", PADS_IN_BATCH), {0},
};
