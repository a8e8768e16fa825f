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

static void refuses_bad_operations(void **state) {
    (void)state;
    ASSERT_REFUSED(p.op = 4, SB_INVALID, "op is 4, which is no sb_op");
    ASSERT_REFUSED(p.op = SB_OP_TOPK, SB_INVALID, "k is 0, but a top-k takes at least one key");
    ASSERT_REFUSED((p.op = SB_OP_TOPK, p.k = UINT64_MAX), SB_INVALID,
                   "k times the number of rows is above 2^48");
    ASSERT_REFUSED((p.op = SB_OP_TOPK, p.k = 2 * COUNT + 1), SB_INVALID,
                   "values_out overlaps keys_out");
    ASSERT_REFUSED((p.op = SB_OP_ARGSORT, p.value = SB_VALUE_NONE), SB_INVALID,
                   "an argsort or top-k needs value to give the width of its indices");
    ASSERT_REFUSED((p.op = SB_OP_ARGSORT, p.count = UINT64_C(1) << 32), SB_INVALID,
                   "32-bit indices cannot number a row of 2^32 keys or more");
    ASSERT_REFUSED((p.layout = SB_ROWS, p.row_length = 2, p.row_pitch = 1), SB_INVALID,
                   "row_pitch is less than row_length");
    ASSERT_REFUSED(p.use_device_count = true, SB_INVALID, "device_count is null");
    ASSERT_REFUSED((p.use_device_count = true, p.device_count = (const void *)m.scratch),
                   SB_INVALID, "scratch overlaps device_count");
    ASSERT_REFUSED((p.use_device_count = true, p.layout = SB_ROWS, p.row_length = 2), SB_INVALID,
                   "use_device_count needs SB_ARRAY; give ragged rows as segments");
}

static void refuses_buffers_that_belie_their_form(void **state) {
    (void)state;
    bool in_input;
    ASSERT_REFUSED(p.buffers = 3, SB_INVALID, "buffers is 3, which is no sb_buffers");
    ASSERT_REFUSED((p.op = SB_OP_TOPK, p.k = 1, p.buffers = SB_BUFFERS_IN_PLACE), SB_INVALID,
                   "a top-k needs SB_BUFFERS_KEEP");
    ASSERT_REFUSED((p.op = SB_OP_ARGSORT, p.indices_only = true, p.buffers = SB_BUFFERS_DOUBLE),
                   SB_INVALID, "indices_only needs SB_BUFFERS_KEEP");
    ASSERT_REFUSED(p.buffers = SB_BUFFERS_IN_PLACE, SB_INVALID,
                   "in place, keys_out must be keys_in");
    ASSERT_REFUSED((p.buffers = SB_BUFFERS_IN_PLACE, p.keys_out = m.keys), SB_INVALID,
                   "in place, values_out must be values_in");
    ASSERT_REFUSED(p.buffers = SB_BUFFERS_DOUBLE, SB_INVALID,
                   "result_in_input is null, but double buffers need it");
#define DOUBLED p.buffers = SB_BUFFERS_DOUBLE, p.result_in_input = &in_input
    ASSERT_REFUSED((DOUBLED, p.values_in = m.keys), SB_INVALID, "values_in overlaps keys_in");
    ASSERT_REFUSED((DOUBLED, p.op = SB_OP_ARGSORT, p.values_in = NULL), SB_INVALID,
                   "values_in is null");
}

#define ASSERT_HOLDS(array, type, ...)                                                             \
    assert_memory_equal(array, ((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))

static void sort_or_fail(sb_problem *p) {
    assert_int_equal(sb_scratch_bytes("cpu-radix", p, &p->scratch_bytes), SB_OK);
    if (sb_sort("cpu-radix", p) != SB_OK)
        fail_msg("%s", sb_last_error());
}

static void an_argsort_needs_neither_values_nor_keys_out(void **state) {
    (void)state;
    memory m;
    sb_problem p = sound_problem(&m);
    p.op = SB_OP_ARGSORT;
    p.indices_only = true;
    p.values_in = p.keys_out = NULL;
    sort_or_fail(&p);
    ASSERT_HOLDS(m.moved, uint32_t, 1, 3, 0, 2);
}

static void a_topk_is_dense_and_marks_what_a_short_row_lacks(void **state) {
    (void)state;
    memory m;
    sb_problem p = sound_problem(&m);
    p.op = SB_OP_TOPK;
    p.order = SB_DESCENDING;
    p.layout = SB_ROWS;
    p.k = p.row_length = 2;
    p.row_pitch = 3;
    sort_or_fail(&p);
    ASSERT_HOLDS(m.sorted, int32_t, 3, -1, 0);
    ASSERT_HOLDS(m.moved, uint32_t, 0, 1, 0, UINT32_MAX);

    p.layout = SB_ARRAY;
    p.count = 0;
    p.keys_in = NULL;
    sort_or_fail(&p);
    ASSERT_HOLDS(m.moved, uint32_t, UINT32_MAX, UINT32_MAX, 0);
}

static void a_count_in_memory_is_clamped_to_the_buffers(void **state) {
    (void)state;
    const int64_t counts[] = {-1, 2, INT64_MAX};
    const int32_t expected[][COUNT] = {{3, -1, 3, 0}, {-1, 3, 3, 0}, {-1, 0, 3, 3}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        memory m;
        sb_problem p = sound_problem(&m);
        p.buffers = SB_BUFFERS_IN_PLACE;
        p.keys_out = m.keys;
        p.values_out = m.values;
        p.use_device_count = true;
        p.device_count = &counts[i];
        sort_or_fail(&p);
        assert_memory_equal(m.keys, expected[i], sizeof m.keys);
    }
}

static void double_buffers_say_where_the_result_is(void **state) {
    (void)state;
    memory m;
    sb_problem p = sound_problem(&m);
    bool in_input = true;
    p.buffers = SB_BUFFERS_DOUBLE;
    p.result_in_input = &in_input;
    sort_or_fail(&p);
    assert_int_equal(p.scratch_bytes, 0);
    ASSERT_HOLDS(in_input ? m.values : m.moved, uint32_t, 11, 13, 10, 12);
    in_input = true;
    p.count = 0;
    sort_or_fail(&p);
    assert_false(in_input);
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
    ASSERT_ANSWER("does not take an argsort", 0, .op = SB_OP_ARGSORT);
    ASSERT_ANSWER("does not take double buffers", 0, .buffers = SB_BUFFERS_DOUBLE);
    ASSERT_ANSWER("does not take a count on the device", 0, .use_device_count = true);
    ASSERT_ANSWER("does not take rows with a pitch", 0, .layout = SB_ROWS, .row_pitch = 1);
    ASSERT_ANSWER("takes no such buffers for a top-k, which always keeps its input", 0,
                  .op = SB_OP_TOPK, .buffers = SB_BUFFERS_DOUBLE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_with_exactly_the_scratch_it_asks_for),
        cmocka_unit_test(an_empty_problem_needs_no_buffers),
        cmocka_unit_test(refuses_bad_shapes),
        cmocka_unit_test(refuses_bad_buffers),
        cmocka_unit_test(refuses_bad_operations),
        cmocka_unit_test(refuses_buffers_that_belie_their_form),
        cmocka_unit_test(an_argsort_needs_neither_values_nor_keys_out),
        cmocka_unit_test(a_topk_is_dense_and_marks_what_a_short_row_lacks),
        cmocka_unit_test(a_count_in_memory_is_clamped_to_the_buffers),
        cmocka_unit_test(double_buffers_say_where_the_result_is),
        cmocka_unit_test(refuses_null_arguments_and_unknown_names),
        cmocka_unit_test(serves_a_later_header_unless_it_uses_later_fields),
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(a_descriptor_refuses_just_what_it_does_not_declare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
