/* `partition` on inputs that are made against its sample. That is possible only on the emulator,
 * whose clock stands still; on a GPU these paths are reached by bad luck. */
#include "algos/simt/emulator.h"
#include "algos/sorts.h"
#include "tests/unit/refusals.h"

extern const sb_algo sb_partition_on_EMU32, sb_segmented_on_EMU32;

enum { MOST_KEYS = 300007, MARK = 0x5a500000, SCRATCH_BYTES = 4 << 20 };

static uint32_t input[MOST_KEYS], keys[2][MOST_KEYS], indices[2][MOST_KEYS];
static _Alignas(SB_SCRATCH_ALIGNMENT) uint32_t scratch[SCRATCH_BYTES / sizeof(uint32_t)];
static bool sampled[MOST_KEYS];

/* With double buffers, the only keys in the scratch are those of the sample. Returns which buffer
 * has the result. */
static int argsort(const sb_algo *sort, sb_problem problem) {
    bool in_input = false;
    problem.size = sizeof problem;
    problem.key = SB_U32;
    problem.value = SB_VALUE_U32;
    problem.op = SB_OP_ARGSORT;
    problem.buffers = SB_BUFFERS_DOUBLE;
    problem.keys_in = keys[0];
    problem.keys_out = keys[1];
    problem.values_in = indices[0];
    problem.values_out = indices[1];
    problem.result_in_input = &in_input;
    problem.scratch = scratch;
    problem.scratch_bytes = sizeof scratch;
    memcpy(keys[0], input, sizeof input);
    memset(scratch, 0, sizeof scratch);
    sb_emu_reset(1);
    assert_int_equal(sort->run(&problem), SB_OK);
    return !in_input;
}

static void find_sample(const sb_algo *sort, sb_problem problem) {
    for (uint32_t i = 0; i < problem.count; i++)
        input[i] = MARK + i;
    argsort(sort, problem);
    memset(sampled, 0, sizeof sampled);
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(scratch); i++) {
        if (scratch[i] - MARK < problem.count) {
            sampled[scratch[i] - MARK] = true;
            found++;
        }
    }
    assert_in_range(found, 31, problem.count / 10);
}

/* This share of the keys that the sample misses crowd between two that it meets. */
static void expect_sorted_when_fooled(const sb_algo *sort, sb_problem problem, uint32_t percent) {
    find_sample(sort, problem);
    for (uint32_t i = 0; i < problem.count; i++) {
        const uint32_t random = i * 2654435761U;
        input[i] = !sampled[i] && i % 100 < percent ? 0x80000000 + (random >> 22) : random | 0xfff;
    }
    const int result = argsort(sort, problem);
    for (uint32_t i = 0; i < problem.count; i++) {
        const uint32_t key = keys[result][i], index = indices[result][i];
        assert_in_range(index, 0, problem.count - 1);
        assert_int_equal(key, input[index]);
        if (i > 0 && keys[result][i - 1] == key)
            assert_true(indices[result][i - 1] < index);
        else if (i > 0)
            assert_true(keys[result][i - 1] < key);
    }
}

TEST(a_bucket_is_too_long_for_a_block) {
    sb_emu_set_gpu((sb_emu_gpu){3, 227});
    expect_sorted_when_fooled(&sb_partition_on_EMU32, (sb_problem){.count = 70001}, 100);
}

TEST(so_is_one_of_the_second_level) {
    sb_emu_set_gpu((sb_emu_gpu){1, 227});
    expect_sorted_when_fooled(&sb_partition_on_EMU32, (sb_problem){.count = MOST_KEYS}, 8);
}

TEST(a_bucket_is_too_long_for_a_second_level) {
    sb_emu_set_gpu((sb_emu_gpu){1, 227});
    expect_sorted_when_fooled(&sb_partition_on_EMU32, (sb_problem){.count = MOST_KEYS}, 100);
}

TEST(a_bucket_of_a_segment_is_too_long) {
    static const int64_t offsets[] = {0, 70001};
    sb_emu_set_gpu((sb_emu_gpu){3, 227});
    expect_sorted_when_fooled(&sb_segmented_on_EMU32,
                              (sb_problem){.count = 70001,
                                           .layout = SB_SEGMENTS,
                                           .segment_count = 1,
                                           .begin_offsets = offsets,
                                           .end_offsets = offsets + 1},
                              100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bucket_is_too_long_for_a_block),
        cmocka_unit_test(so_is_one_of_the_second_level),
        cmocka_unit_test(a_bucket_is_too_long_for_a_second_level),
        cmocka_unit_test(a_bucket_of_a_segment_is_too_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
