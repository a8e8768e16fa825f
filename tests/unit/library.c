/* The library's calls, through a host sort: results, every kind of misuse, and threads. */
#include <sortbench/sortbench.h>

#include "algos/refusal.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 4, THREADS = 4 };

typedef struct memory {
    alignas(SB_SCRATCH_ALIGNMENT) char scratch[4096];
    int32_t keys[COUNT], sorted[COUNT];
    uint32_t values[COUNT], moved[COUNT];
} memory;

static const memory fresh = {.keys = {3, -1, 3, 0}, .values = {10, 11, 12, 13}};

static sb_problem sound_problem(memory *m) {
    *m = fresh;
    return (sb_problem){.size = sizeof(sb_problem),
                        .count = COUNT,
                        .key = SB_I32,
                        .value = SB_VALUE_U32,
                        .keys_in = m->keys,
                        .keys_out = m->sorted,
                        .values_in = m->values,
                        .values_out = m->moved,
                        .scratch = m->scratch,
                        .scratch_bytes = sizeof m->scratch};
}

/* `edit` spoils the sound problem p, whose memory m must stay as it was. */
#define ASSERT_REFUSED(edit, status, message)                                                      \
    do {                                                                                           \
        memory m;                                                                                  \
        sb_problem p = sound_problem(&m);                                                          \
        edit;                                                                                      \
        assert_int_equal(sb_sort("cpu-radix", &p), status);                                        \
        assert_string_equal(sb_last_error(), message);                                             \
        assert_memory_equal(m.sorted, fresh.sorted, sizeof m.sorted);                              \
    } while (0)

static void sorts_with_exactly_the_scratch_it_asks_for(void **state) {
    (void)state;
    memory m;
    sb_problem p = sound_problem(&m);
    p.order = SB_DESCENDING;
    assert_int_equal(sb_scratch_bytes("cpu-radix", &p, &p.scratch_bytes), SB_OK);
    assert_int_equal(sb_sort("cpu-radix", &p), SB_OK);
    assert_memory_equal(m.sorted, ((int32_t[]){3, 3, 0, -1}), sizeof m.sorted);
    assert_memory_equal(m.moved, ((uint32_t[]){10, 12, 13, 11}), sizeof m.moved);
    p.scratch_bytes--;
    assert_int_equal(sb_sort("cpu-radix", &p), SB_SHORT_SCRATCH);
    assert_non_null(strstr(sb_last_error(), "bytes of scratch"));
}

static void an_empty_problem_needs_no_buffers(void **state) {
    (void)state;
    const sb_problem empty = {.size = sizeof empty, .layout = SB_ROWS};
    size_t bytes = 1;
    assert_int_equal(sb_scratch_bytes("cpu-radix", &empty, &bytes), SB_OK);
    assert_int_equal(bytes, 0);
    assert_int_equal(sb_sort("cpu-radix", &empty), SB_OK);
}

static void refuses_bad_shapes(void **state) {
    (void)state;
    ASSERT_REFUSED(p.size = 0, SB_INVALID, "size is 0: set it to sizeof(sb_problem)");
    ASSERT_REFUSED(p.key = 12, SB_INVALID, "key is 12, which is no sb_key");
    ASSERT_REFUSED(p.value = 3, SB_INVALID, "value is 3, which is no sb_value");
    ASSERT_REFUSED(p.order = 2, SB_INVALID, "order is 2, which is no sb_order");
    ASSERT_REFUSED(p.float_order = 4, SB_INVALID, "float_order is 4, which is no sb_float_order");
    ASSERT_REFUSED(p.layout = 3, SB_INVALID, "layout is 3, which is no sb_layout");
    ASSERT_REFUSED(p.count = UINT64_MAX, SB_INVALID, "count is above 2^48");
    ASSERT_REFUSED(p.layout = SB_ROWS, SB_INVALID, "row_length is 0");
    ASSERT_REFUSED((p.use_bits = true, p.end_bit = 33), SB_INVALID,
                   "bits 0:33 are no range within a key of 32 bits");
    ASSERT_REFUSED((p.use_bits = true, p.begin_bit = 1), SB_INVALID,
                   "bits 1:0 are no range within a key of 32 bits");
    ASSERT_REFUSED((p.use_bits = true, p.key = SB_F32), SB_INVALID,
                   "a bit range needs integer keys");
}

static void refuses_bad_buffers(void **state) {
    (void)state;
    ASSERT_REFUSED(p.keys_in = NULL, SB_INVALID, "keys_in is null");
    ASSERT_REFUSED(p.values_out = NULL, SB_INVALID, "values_out is null");
    ASSERT_REFUSED(p.scratch = NULL, SB_INVALID, "scratch is null");
    ASSERT_REFUSED((p.layout = SB_SEGMENTS, p.segment_count = 1), SB_INVALID,
                   "begin_offsets is null");
    ASSERT_REFUSED(p.keys_in = m.scratch + 1, SB_INVALID, "keys_in is not aligned to 4 bytes");
    ASSERT_REFUSED(p.scratch = m.scratch + 8, SB_INVALID, "scratch is not aligned to 256 bytes");
    ASSERT_REFUSED(p.keys_out = m.keys, SB_INVALID, "keys_out overlaps keys_in");
    ASSERT_REFUSED(p.keys_in = m.keys + 1, SB_INVALID, "keys_out overlaps keys_in");
    ASSERT_REFUSED(p.values_in = m.sorted + 3, SB_INVALID, "values_in overlaps keys_out");
    ASSERT_REFUSED(p.values_out = m.scratch, SB_INVALID, "scratch overlaps values_out");
}

static void refuses_null_arguments_and_unknown_names(void **state) {
    (void)state;
    memory m;
    const sb_problem p = sound_problem(&m);
    assert_int_equal(sb_sort("cpu-radix", NULL), SB_INVALID);
    assert_int_equal(sb_scratch_bytes("cpu-radix", &p, NULL), SB_INVALID);
    assert_int_equal(sb_sort("cub-radix", &p), SB_UNSUPPORTED);
    assert_non_null(strstr(sb_last_error(), "no sort 'cub-radix' in this build, which has cpu-"));
}

static void serves_a_later_header_unless_it_uses_later_fields(void **state) {
    (void)state;
    memory m;
    struct {
        sb_problem known;
        uint64_t later;
    } grown = {sound_problem(&m), 0};
    grown.known.size = sizeof grown;
    assert_int_equal(sb_sort("cpu-radix", &grown.known), SB_OK);
    grown.later = 1;
    assert_int_equal(sb_sort("cpu-radix", &grown.known), SB_UNSUPPORTED);
}

static void *fail_in_own_way(void *key) {
    memory m;
    sb_problem p = sound_problem(&m);
    p.key = *(sb_key *)key;
    char expected[64];
    snprintf(expected, sizeof expected, "key is %u, which is no sb_key", p.key);
    for (int i = 0; i < 20000; i++) {
        if (sb_sort(NULL, &p) != SB_INVALID || strcmp(sb_last_error(), expected) != 0)
            return NULL;
    }
    return key;
}

static void each_thread_has_its_own_message(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    sb_key keys[THREADS] = {20, 21, 22, 23};
    assert_int_equal(sb_sort(NULL, NULL), SB_INVALID);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, fail_in_own_way, &keys[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    assert_string_equal(sb_last_error(), "problem is null");
}

static const char *refusal(sb_problem problem, uint64_t longest_segment) {
    static const sb_algo narrow = {.keys = SB_BIT(SB_U8) | SB_BIT(SB_F32),
                                   .values = SB_BIT(SB_VALUE_NONE),
                                   .float_orders = SB_BIT(SB_LESS),
                                   .layouts = SB_ALL_LAYOUTS,
                                   .max_length = 8,
                                   .max_count = 100,
                                   .ascending_only = true};
    static sb_reason reason;
    return sb_refusal(&narrow, &problem, longest_segment, &reason) ? reason.text : "taken";
}

#define ASSERT_ANSWER(answer, longest, ...)                                                        \
    assert_string_equal(refusal((sb_problem){__VA_ARGS__}, longest), answer)

static void a_descriptor_refuses_just_what_it_does_not_declare(void **state) {
    (void)state;
    ASSERT_ANSWER("taken", 0, .count = 8);
    ASSERT_ANSWER("takes at most 8 keys in an array", 0, .count = 9);
    ASSERT_ANSWER("taken", 0, .count = 100, .layout = SB_ROWS, .row_length = 8);
    ASSERT_ANSWER("taken", 0, .count = 8, .layout = SB_ROWS, .row_length = 9);
    ASSERT_ANSWER("takes at most 8 keys in a row", 0, .count = 9, .layout = SB_ROWS,
                  .row_length = 9);
    ASSERT_ANSWER("takes at most 8 keys in a segment", 9, .count = 50, .layout = SB_SEGMENTS);
    ASSERT_ANSWER("takes at most 100 keys in all", 8, .count = 101, .layout = SB_SEGMENTS);
    ASSERT_ANSWER("does not take this key type", 0, .key = SB_I8);
    ASSERT_ANSWER("does not take this value type", 0, .value = SB_VALUE_U32);
    ASSERT_ANSWER("does not take descending order", 0, .order = SB_DESCENDING);
    ASSERT_ANSWER("does not take this float order", 0, .key = SB_F32);
    ASSERT_ANSWER("does not take a bit range", 0, .use_bits = true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_with_exactly_the_scratch_it_asks_for),
        cmocka_unit_test(an_empty_problem_needs_no_buffers),
        cmocka_unit_test(refuses_bad_shapes),
        cmocka_unit_test(refuses_bad_buffers),
        cmocka_unit_test(refuses_null_arguments_and_unknown_names),
        cmocka_unit_test(serves_a_later_header_unless_it_uses_later_fields),
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(a_descriptor_refuses_just_what_it_does_not_declare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
