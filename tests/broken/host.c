/* A stable radix sort on the host, fast enough for the faults that need long or odd inputs, or
 * more than one call. It sorts a list of indices, a byte of the key at a time. */
#include <sortbench/algo.h>

#include <string.h>
#include <sys/stat.h>

typedef enum fault {
    NONE,
    HOLE_IN_TABLE,   /* no kernel takes 2,900 to 2,911 keys */
    LONE_KEY_LOST,   /* when it is all that a last tile of 320 * 23 holds */
    LONG_TILE_LOST,  /* from 100,000 keys, a full last tile of 256 * 19 */
    SHORT_COUNTERS,  /* of 16 bits */
    SKIPS_INNER,     /* a byte that varies alone is taken to be constant */
    LOOKS_IN_TILES,  /* the look for sorted input misses the step between two tiles of 2,048 */
    THIRD_VALUE,     /* the look for just two values misses the keys past the last vector of 8 */
    ONLY_SENTINELS,  /* passes are counted from the largest other key, so zeros get none */
    SHORT_RUN_STACK, /* TimSort's, as Java had it until 2015 */
    PADS_WITH_VALUE, /* a value of all ones is taken for an empty slot */
    READS_AHEAD,     /* by one key */
    READS_BEHIND,
    FLOAT_OFFSETS, /* a row's start is worked out in a float */
    FEW_ROWS,      /* 2^22 at most */
    KEEPS_PLAN,    /* the direction is looked at only when the count changes */
    SORTS_ONCE,    /* a repeated call is taken to have its output already */
    FAILS_ONCE,    /* in a folder, where it leaves a mark */
    DECLINES,      /* all but the shortest inputs */
    TWO_FAULTS,    /* READS_AHEAD and PADS_WITH_VALUE */
} fault;

typedef struct row {
    fault fault;
    const uint32_t *keys;
    uint32_t n, flip;
    uint32_t *list, *spare;
} row;

static bool looks_sorted(const row *r) {
    for (uint32_t i = 1; i < r->n; i++)
        if ((r->keys[i - 1] ^ r->flip) > (r->keys[i] ^ r->flip) &&
            !(r->fault == LOOKS_IN_TILES && i % 2048 == 0))
            return false;
    return true;
}

static bool misses_third_value(const row *r) {
    uint32_t other = r->keys[0], i = 0;
    for (; i < r->n; i++) {
        other = other == r->keys[0] ? r->keys[i] : other;
        if (r->keys[i] != r->keys[0] && r->keys[i] != other)
            break;
    }
    return i < r->n && i >= r->n / 8 * 8;
}

static bool has_only_sentinels(const row *r) {
    uint32_t i = 0;
    while (i < r->n && (r->keys[i] == 0 || r->keys[i] == UINT32_MAX))
        i++;
    return i == r->n;
}

/* Follows only the lengths of the runs. Merging looks at the top three, which is too few. */
static bool overflows_run_stack(const row *r) {
    enum { PLACES = 19, SHORTEST = 16, LONGEST_SERVED = 119150 };
    uint32_t stack[PLACES], top = 0;
    for (uint32_t begin = 0, end; begin < r->n && r->n <= LONGEST_SERVED; begin = end) {
        end = begin + 1;
        while (end < r->n && (r->keys[end - 1] ^ r->flip) <= (r->keys[end] ^ r->flip))
            end++;
        end = end - begin < SHORTEST ? begin + SHORTEST : end;
        if (top == PLACES)
            return true;
        for (stack[top++] = end - begin; top > 1; top--) {
            const uint32_t last = stack[top - 1], middle = stack[top - 2];
            const uint32_t first = top > 2 ? stack[top - 3] : UINT32_MAX;
            if (first > middle + last && middle > last)
                break;
            if (first < last)
                stack[top - 3] += middle;
            stack[top - 2] = first < last ? last : middle + last;
        }
    }
    return false;
}

static bool gives_up(const row *r) {
    return r->n > 256 && ((r->fault == THIRD_VALUE && misses_third_value(r)) ||
                          (r->fault == ONLY_SENTINELS && has_only_sentinels(r)) ||
                          (r->fault == SHORT_RUN_STACK && overflows_run_stack(r)));
}

static void pass(row *r, unsigned shift) {
    uint32_t next[257] = {0};
    for (uint32_t i = 0; i < r->n; i++)
        next[((r->keys[i] ^ r->flip) >> shift & 255) + 1]++;
    for (unsigned digit = 1; digit < 256; digit++)
        next[digit] =
            next[digit - 1] + (r->fault == SHORT_COUNTERS ? next[digit] % 65536 : next[digit]);
    memset(r->spare, 0, r->n * sizeof *r->spare);
    for (uint32_t i = 0; i < r->n; i++)
        r->spare[next[(r->keys[r->list[i]] ^ r->flip) >> shift & 255]++ % r->n] = r->list[i];
    uint32_t *const done = r->spare;
    r->spare = r->list;
    r->list = done;
}

static void order(row *r) {
    uint32_t varying = 0;
    for (uint32_t i = 0; i < r->n; i++) {
        r->list[i] = i;
        varying |= r->keys[i] ^ r->keys[0];
    }
    if (looks_sorted(r) || gives_up(r) ||
        (r->fault == SKIPS_INNER && r->n > 40 && !(varying & 0xff00ffff)))
        return;
    if (r->n == 2) {
        r->list[0] = 1, r->list[1] = 0;
        return;
    }
    for (unsigned shift = 0; shift < 32; shift += 8)
        if (varying >> shift & 255)
            pass(r, shift);
}

static uint32_t keys_taken(fault f, uint32_t n) {
    if ((f == HOLE_IN_TABLE && n >= 2900 && n < 2912) || (f == LONE_KEY_LOST && n == 320 * 23 + 1))
        return n - 1;
    return f == LONG_TILE_LOST && n >= 100000 && n % (256 * 19) == 0 ? n - 256 * 19 : n;
}

/* Only a fence shows this read, even in a build with AddressSanitizer. */
__attribute__((no_sanitize_address)) static void read_unwatched(const volatile uint32_t *key) {
    (void)*key;
}

static void sort_row(fault f, const sb_problem *p, uint64_t begin, uint32_t n, sb_order direction) {
    const uint32_t *keys = (const uint32_t *)p->keys_in + begin, *values = p->values_in;
    row r = {f,
             keys,
             keys_taken(f, n),
             direction ? UINT32_MAX : 0,
             p->scratch,
             (uint32_t *)p->scratch + n};
    if (f == READS_AHEAD || f == TWO_FAULTS || f == READS_BEHIND)
        read_unwatched(f == READS_BEHIND ? keys - 1 : keys + n);
    order(&r);
    for (uint32_t i = 0; i < r.n; i++) {
        const uint32_t value = values ? values[begin + r.list[i]] : 0;
        ((uint32_t *)p->keys_out)[begin + i] = keys[r.list[i]];
        if (values && !((f == PADS_WITH_VALUE || f == TWO_FAULTS) && value == UINT32_MAX))
            ((uint32_t *)p->values_out)[begin + i] = value;
    }
}

static uint64_t row_length(const sb_problem *p) {
    return p->layout == SB_ROWS && p->row_length < p->count ? p->row_length : p->count;
}

static size_t scratch_bytes(const sb_problem *p) {
    return 2 * row_length(p) * sizeof(uint32_t);
}

static sb_status set_up(const sb_algo *algo, const sb_problem *problem, void **context) {
    (void)problem;
    *context = (void *)algo->user_data;
    return SB_OK;
}

static sb_status run(const sb_problem *p) {
    static sb_problem last;
    const fault f = *(const fault *)p->context;
    if (p->scratch_bytes < scratch_bytes(p))
        return SB_SHORT_SCRATCH;
    if (f == DECLINES && p->count > 8)
        return SB_UNSUPPORTED;
    if (f == FAILS_ONCE && p->count > 20 && mkdir("has-failed", 0700) == 0)
        return SB_OK;
    if (f == SORTS_ONCE && p->count > 5000 && p->count == last.count && p->order == last.order)
        return SB_OK;
    if (f == SORTS_ONCE || (f == KEEPS_PLAN && p->count != last.count))
        last = *p;
    const uint64_t length = row_length(p), most_rows = f == FEW_ROWS ? 1 << 22 : UINT64_MAX;
    for (uint64_t i = 0; i * length < p->count && i < most_rows; i++) {
        const uint64_t exact = i * length, left = p->count - exact;
        const bool rounded = f == FLOAT_OFFSETS && left > 2 * length;
        sort_row(f, p, rounded ? (uint64_t)(float)exact : exact,
                 (uint32_t)(left < length ? left : length),
                 f == KEEPS_PLAN ? last.order : p->order);
    }
    return SB_OK;
}

#define SORT(text, which)                                                                          \
    {                                                                                              \
        .abi_version = SB_ABI_VERSION, .target = SB_ON_HOST, .name = (text),                       \
        .keys = SB_BIT(SB_U32), .values = SB_BIT(SB_VALUE_NONE) | SB_BIT(SB_VALUE_U32),            \
        .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS), .max_count = UINT32_MAX, .stable = true,    \
        .scratch_bytes = scratch_bytes, .run = run, .set_up = set_up,                              \
        .user_data = &(const fault){which},                                                        \
    }

const sb_algo sb_broken_on_host[] = {
    SORT("host-control", NONE),
    SORT("hole-in-table", HOLE_IN_TABLE),
    SORT("lone-key-lost", LONE_KEY_LOST),
    SORT("long-tile-lost", LONG_TILE_LOST),
    SORT("short-counters", SHORT_COUNTERS),
    SORT("skips-inner-byte", SKIPS_INNER),
    SORT("looks-in-tiles", LOOKS_IN_TILES),
    SORT("third-value", THIRD_VALUE),
    SORT("only-sentinels", ONLY_SENTINELS),
    SORT("short-run-stack", SHORT_RUN_STACK),
    SORT("pads-with-value", PADS_WITH_VALUE),
    SORT("reads-ahead", READS_AHEAD),
    SORT("reads-behind", READS_BEHIND),
    SORT("float-offsets", FLOAT_OFFSETS),
    SORT("few-rows", FEW_ROWS),
    SORT("keeps-plan", KEEPS_PLAN),
    SORT("sorts-once", SORTS_ONCE),
    SORT("fails-once", FAILS_ONCE),
    SORT("declines", DECLINES),
    SORT("two-faults", TWO_FAULTS),
    {0},
};
