/* A plug-in around a sort that runs on the host: a stable merge sort of u32 keys.
 *
 *     cc -O2 -shared -fPIC -Ialgos/include examples/plugins/host_sort.c -o libhost_sort.so
 *     ./sortbench check --plugin libhost_sort.so
 */
#include <sortbench/plugin.h>

#include <string.h>

static void merge_sort(uint32_t *keys, uint32_t *spare, uint64_t n) {
    for (uint64_t width = 1; width < n; width *= 2) {
        memcpy(spare, keys, n * sizeof *keys);
        for (uint64_t begin = 0; begin + width < n; begin += 2 * width) {
            const uint64_t middle = begin + width, end = middle + width < n ? middle + width : n;
            for (uint64_t i = begin, a = begin, b = middle; i < end; i++)
                keys[i] =
                    b == end || (a < middle && spare[a] <= spare[b]) ? spare[a++] : spare[b++];
        }
    }
}

static size_t scratch_bytes(const sb_problem *problem) {
    return problem->count * sizeof(uint32_t);
}

static sb_status run(const sb_problem *problem) {
    if (problem->scratch_bytes < scratch_bytes(problem))
        return SB_SHORT_SCRATCH;
    memcpy(problem->keys_out, problem->keys_in, problem->count * sizeof(uint32_t));
    merge_sort(problem->keys_out, problem->scratch, problem->count);
    return SB_OK;
}

static const sb_algo my_merge = {
    .abi_version = SB_ABI_VERSION,
    .target = SB_ON_HOST,
    .name = "my-merge",
    .keys = SB_BIT(SB_U32),
    .values = SB_BIT(SB_VALUE_NONE),
    .layouts = SB_BIT(SB_ARRAY),
    .stable = true,
    .ascending_only = true,
    .scratch_bytes = scratch_bytes,
    .run = run,
};

SB_PLUGIN(&my_merge)
