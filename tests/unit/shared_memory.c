/* GPUs with less shared memory: what fits on their SMs, and the cap that imitates them. */
#include "algos/simt/emulator.h"
#include "algos/simt/shared_cap.h"
#include "harness/case/axes.h"
#include "tests/unit/pretend_gpu.h"
#include "tests/unit/refusals.h"

#include <stdio.h>

extern const sb_algo sb_onesweep_on_EMU32, sb_radix_on_EMU32, sb_prefix_radix_on_EMU32;

enum { KIB = 1024 };

/* From NVIDIA's table of compute capabilities: sm_75, 86, 80 and 90. */
typedef struct gpu {
    int block_kib, sm_kib, reserved_kib;
} gpu;

static const gpu gpus[] = {{64, 64, 0}, {99, 100, 1}, {163, 164, 1}, {227, 228, 1}};

static int blocks_on(const gpu *g, int bytes) {
    const int room = g->sm_kib * KIB / ((bytes + 127) / 128 * 128 + g->reserved_kib * KIB);
    return room < 32 ? room : 32; /* no SM holds more */
}

/* How many blocks of the sort's hungriest kernel an SM holds. */
static int blocks_of(const sb_algo *sort, const gpu *g, sb_key key, sb_value value,
                     uint64_t count) {
    enum { MOST_KEYS = 17000 };
    static uint64_t in[MOST_KEYS], keys[MOST_KEYS], values[MOST_KEYS];
    sb_problem problem = {.size = sizeof problem,
                          .count = count,
                          .key = key,
                          .value = value,
                          .keys_in = in,
                          .keys_out = keys,
                          .values_in = value == SB_VALUE_NONE ? NULL : in,
                          .values_out = value == SB_VALUE_NONE ? NULL : values};
    assert_true(count <= MOST_KEYS);
    sb_emu_set_gpu((sb_emu_gpu){.shared_kib = g->block_kib});
    problem.scratch_bytes = sort->scratch_bytes(&problem);
    problem.scratch = aligned_alloc(SB_SCRATCH_ALIGNMENT, problem.scratch_bytes);
    assert_non_null(problem.scratch);
    sb_emu_reset(1);
    assert_int_equal(sort->run(&problem), SB_OK);
    free(problem.scratch);
    assert_true(sb_emu_most_shared_bytes() > 16 * (uint64_t)KIB);
    return blocks_on(g, (int)sb_emu_most_shared_bytes());
}

TEST(two_large_radix_tiles_fit_from_99_kib) {
    for (const gpu *g = gpus + 1; g < gpus + COUNT_OF(gpus); g++) {
        for (sb_value value = SB_VALUE_NONE; value <= SB_VALUE_U64; value++) {
            assert_true(blocks_of(&sb_onesweep_on_EMU32, g, SB_U32, value, 17000) >= 2);
            assert_true(blocks_of(&sb_onesweep_on_EMU32, g, SB_U64, value, 17000) >= 2);
            assert_true(blocks_of(&sb_radix_on_EMU32, g, SB_U32, value, 17000) >= 2);
        }
    }
}

TEST(one_large_radix_tile_fills_an_sm_of_64_kib) {
    for (sb_value value = SB_VALUE_NONE; value <= SB_VALUE_U64; value++) {
        assert_int_equal(blocks_of(&sb_onesweep_on_EMU32, gpus, SB_U32, value, 17000), 1);
        assert_true(sb_emu_most_shared_bytes() > 56 * (uint64_t)KIB);
    }
}

TEST(two_small_radix_tiles_fit_from_99_kib) {
    for (const gpu *g = gpus + 1; g < gpus + COUNT_OF(gpus); g++) {
        for (sb_value value = SB_VALUE_NONE; value <= SB_VALUE_U64; value++) {
            assert_true(blocks_of(&sb_onesweep_on_EMU32, g, SB_U64, value, 100) >= 2);
            assert_true(blocks_of(&sb_onesweep_on_EMU32, g, SB_U8, value, 100) >= 2);
            assert_true(blocks_of(&sb_radix_on_EMU32, g, SB_U8, value, 9000) >= 2);
        }
    }
}

TEST(two_blocks_of_buckets_fit_where_the_table_says) {
    const sb_algo *sort = &sb_prefix_radix_on_EMU32;
    for (const gpu *g = gpus + 1; g < gpus + COUNT_OF(gpus); g++) {
        assert_true(blocks_of(sort, g, SB_U32, SB_VALUE_NONE, 100) >= 2);
        assert_true(blocks_of(sort, g, SB_U32, SB_VALUE_U32, 100) >= 2);
        assert_true(blocks_of(sort, g, SB_U64, SB_VALUE_NONE, 100) >= 2);
        assert_int_equal(blocks_of(sort, g, SB_U64, SB_VALUE_U32, 100), g->block_kib > 99 ? 2 : 1);
    }
}

static void assert_imitates(const gpu *real, const gpu *small) {
    const int most = real->block_kib * KIB, cap = small->block_kib * KIB;
    for (int bytes = 16; bytes <= cap; bytes += 16) {
        const int asked = sb_bytes_under_cap(most, cap, bytes);
        assert_in_range(asked, bytes, most);
        assert_int_equal(blocks_on(real, asked), blocks_on(small, bytes));
    }
    assert_true(sb_bytes_under_cap(most, cap, cap + 1) > most);
    assert_int_equal(sb_bytes_under_cap(most, cap, 0), 0);
}

TEST(a_capped_sm_holds_as_many_blocks_as_the_smaller_one) {
    for (size_t real = 1; real < COUNT_OF(gpus); real++)
        for (size_t small = 0; small < real; small++)
            assert_imitates(&gpus[real], &gpus[small]);
}

static sb_device_info open_with(int shared_kib) {
    sb_device device;
    sb_error error;
    expect_success(sb_device_open(&(sb_device_choice){.shared_kib = shared_kib}, &device, &error),
                   &error);
    return device.info;
}

TEST(a_cap_reaches_the_sorts_the_records_and_the_repeat_command) {
    const sb_device_info capped = open_with(99);
    assert_int_equal(sb_shared_cap, 99 * KIB);
    assert_string_equal(capped.name, "Pretend --shared-kib 99");
    assert_int_equal(sb_shared_cap_in_name(capped.name), 99);
    sb_builder text;
    const sb_algo on_gpu = {.target = SB_ON_CUDA};
    sb_print_backend(sb_begin_text(&text), &(sb_entry){.algo = &on_gpu}, &capped);
    assert_string_equal(sb_end_text(&text), " --shared-kib 99");
}

TEST(all_that_the_gpu_has_is_no_cap) {
    for (int kib = 0; kib <= 227; kib += 227) {
        const sb_device_info whole = open_with(kib);
        assert_int_equal(sb_shared_cap, 0);
        assert_string_equal(whole.name, "Pretend");
        assert_int_equal(sb_shared_cap_in_name(whole.name), 0);
    }
}

TEST(more_than_the_gpu_has_is_refused) {
    sb_device device;
    sb_error error;
    assert_false(sb_device_open(&(sb_device_choice){.shared_kib = 228}, &device, &error));
    assert_int_equal(error.code, SB_EXIT_MACHINE);
    assert_non_null(strstr(error.message, "a block on Pretend can have at most 227 KiB"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_large_radix_tiles_fit_from_99_kib),
        cmocka_unit_test(one_large_radix_tile_fills_an_sm_of_64_kib),
        cmocka_unit_test(two_small_radix_tiles_fit_from_99_kib),
        cmocka_unit_test(two_blocks_of_buckets_fit_where_the_table_says),
        cmocka_unit_test(a_capped_sm_holds_as_many_blocks_as_the_smaller_one),
        cmocka_unit_test(a_cap_reaches_the_sorts_the_records_and_the_repeat_command),
        cmocka_unit_test(all_that_the_gpu_has_is_no_cap),
        cmocka_unit_test(more_than_the_gpu_has_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
