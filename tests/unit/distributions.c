/* Each distribution has the shape that its name promises, and bits that never change. */
#include "datasets/distributions.h"

#include "base/names.h"
#include "base/random.h"
#include "datasets/key_bits.h"
#include "tests/unit/refusals.h"

#include <math.h>
#include <omp.h>
#include <xxhash.h>

enum { COUNT = 4096 };

static sb_error error;
static sb_keys keys;

static void generate_seeded(const char *name, sb_key type, uint64_t count, uint64_t seed) {
    sb_distribution distribution = {0};
    sb_free_keys(&keys);
    expect_success(sb_parse_distribution(name, &distribution, &error) &&
                       sb_generate_keys(distribution, type, count, seed, &keys, &error),
                   &error);
}

static void generate(const char *name, sb_key type) {
    generate_seeded(name, type, COUNT, SB_DEFAULT_SEED);
}

static uint64_t bits_at(uint64_t index) {
    return sb_load_bits(keys.data, sb_key_bytes(keys.type), index);
}

/* Signed integers are shifted up by half their range, which keeps their order. */
static double number_at(uint64_t index) {
    if (sb_key_is_float(keys.type))
        return sb_float_to_double(keys.type, bits_at(index));
    return (double)(bits_at(index) ^
                    (sb_key_is_signed_integer(keys.type) ? sb_layout_of_key(keys.type).sign : 0));
}

static uint64_t count_descents(uint64_t begin, uint64_t end) {
    uint64_t descents = 0;
    for (uint64_t i = begin + 1; i < end; i++)
        descents += number_at(i) < number_at(i - 1);
    return descents;
}

static uint64_t count_equal(uint64_t bits, uint64_t end) {
    uint64_t equal = 0;
    for (uint64_t i = 0; i < end; i++)
        equal += bits_at(i) == bits;
    return equal;
}

static uint64_t count_distinct(void) {
    uint64_t distinct = 0;
    for (uint64_t i = 0; i < keys.count; i++) {
        uint64_t first = 0;
        while (bits_at(first) != bits_at(i))
            first++;
        distinct += first == i;
    }
    return distinct;
}

static uint64_t varying_bits(void) {
    uint64_t varying = 0;
    for (uint64_t i = 0; i < keys.count; i++)
        varying |= bits_at(i) ^ bits_at(0);
    return varying;
}

static uint64_t fingerprint(uint64_t so_far) {
    return XXH64(keys.data, keys.count * sb_key_bytes(keys.type), so_far);
}

static uint64_t fingerprint_all(const char *const *names, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        for (unsigned type = 0; type < SB_KEY_COUNT; type++) {
            generate(names[i], (sb_key)type);
            hash = fingerprint(hash);
        }
    }
    return hash;
}

/* The first word is Random123's published answer for a zero key and counter. */
TEST(philox_can_be_entered_anywhere) {
    assert_int_equal(sb_random_next(&(sb_random){0}), 0x16554d9eca36314c);
    sb_random batch = {.seed = 5, .position = 3}, single = batch;
    uint64_t words[11];
    sb_random_fill(&batch, words, COUNT_OF(words));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_int_equal(words[i], sb_random_next(&single));
    assert_int_equal(batch.position, single.position);
}

/* Records name their inputs only by distribution and seed, so these bits must never change. */
TEST(the_same_seed_gives_the_same_bits_for_ever) {
    static const char *const names[] = {
        "uniform",   "random-bits", "normal",      "zipf",          "entropy:2", "duplicates",
        "all-equal", "sorted",      "reversed",    "nearly-sorted", "sawtooth",  "organ-pipe",
        "staggered", "low-bits:8",  "high-bits:8", "one-outlier",   "zeros",     "nans",
        "extremes",  "infinities",  "specials"};
    assert_int_equal(fingerprint_all(names, COUNT_OF(names)), 0x871e0181c929c0b2);
    static const char *const groups[] = {"clusters", "long-clusters", "repeats"};
    assert_int_equal(fingerprint_all(groups, COUNT_OF(groups)), 0x9b554a6aa93392fd);
    static const char *const hard[] = {"drifting",        "runs:100", "spikes", "mostly-equal",
                                       "narrow-clusters", "one-byte", "morton", "tile-depth",
                                       "crowded",         "masked",   "strided"};
    assert_int_equal(fingerprint_all(hard, COUNT_OF(hard)), 0x6861f86f7aafad24);
}

TEST(the_seed_matters_and_the_thread_count_does_not) {
    omp_set_num_threads(1);
    generate_seeded("normal", SB_F32, 200001, 1);
    const uint64_t alone = fingerprint(0);
    omp_set_num_threads(3);
    generate_seeded("normal", SB_F32, 200001, 1);
    assert_int_equal(fingerprint(0), alone);
    generate_seeded("normal", SB_F32, 200001, 2);
    assert_int_not_equal(fingerprint(0), alone);
}

TEST(every_listed_name_parses_back_and_takes_tiny_counts) {
    for (size_t kind = 0; kind < sb_distribution_count(); kind++) {
        const sb_text name = sb_distribution_text(sb_distribution_at(kind));
        sb_distribution parsed = {0};
        expect_success(sb_parse_distribution(name.text, &parsed, &error), &error);
        assert_int_equal(parsed.kind, kind);
        assert_int_equal(parsed.parameter, sb_distribution_at(kind).parameter);
        for (unsigned i = 0; i < 3 * SB_KEY_COUNT; i++)
            generate_seeded(name.text, (sb_key)(i / 3), i % 3, i);
    }
    sb_distribution parsed = {0};
    assert_true(sb_parse_distribution("duplicates:2^4", &parsed, &error));
    assert_string_equal(sb_distribution_text(parsed).text, "duplicates:16");
    expect_refusal(sb_parse_distribution("unifrom", &parsed, &error), &error, "mean 'uniform'");
    expect_refusal(sb_parse_distribution("sorted:3", &parsed, &error), &error,
                   "takes no parameter");
    expect_refusal(sb_parse_distribution("duplicates:0", &parsed, &error), &error, "out of range");
}

TEST(ordered_distributions_have_their_runs) {
    for (unsigned type = 0; type < SB_KEY_COUNT; type++) {
        generate("sorted", (sb_key)type);
        assert_true(count_descents(0, COUNT) == 0 && number_at(0) < number_at(COUNT - 1));
        generate("reversed", (sb_key)type);
        for (uint64_t i = 1; i < COUNT; i++)
            assert_true(number_at(i) <= number_at(i - 1));
        generate("nearly-sorted", (sb_key)type);
        assert_in_range(count_descents(0, COUNT), COUNT / 128, COUNT / 32);
        generate("sawtooth", (sb_key)type);
        assert_int_equal(count_descents(0, COUNT), 63);
        generate("organ-pipe", (sb_key)type);
        assert_true(count_descents(0, COUNT / 2) == 0 && count_descents(COUNT / 2, COUNT) > 200);
        generate("staggered", (sb_key)type);
        assert_true(number_at(COUNT / 2) < number_at(0) &&
                    number_at(0) < number_at(COUNT / 2 + COUNT / 32));
    }
}

TEST(narrow_distributions_vary_as_named) {
    for (unsigned type = 0; type < SB_KEY_COUNT; type++) {
        const sb_key_layout layout = sb_layout_of_key((sb_key)type);
        generate("all-equal", (sb_key)type);
        assert_int_equal(count_distinct(), 1);
        generate("duplicates:100", (sb_key)type);
        assert_int_equal(count_distinct(), 100);
        generate("random-bits", (sb_key)type);
        assert_int_equal(varying_bits(), layout.all);
        generate("low-bits:5", (sb_key)type);
        assert_int_equal(varying_bits(), 31);
        generate("high-bits:5", (sb_key)type);
        assert_int_equal(varying_bits(), layout.all ^ layout.all >> 5);
        generate("zeros", (sb_key)type);
        assert_int_equal(count_equal(0, COUNT) + count_equal(layout.sign, COUNT), COUNT);
        assert_int_equal(varying_bits(), layout.sign);
    }
    generate("one-outlier", SB_I32);
    assert_int_equal(count_equal(INT32_MAX, COUNT), 1);
}

/* How many keys share the bits that `mask` selects with the key at `index`. */
static uint64_t count_alike(uint64_t index, uint64_t mask) {
    uint64_t alike = 0;
    for (uint64_t i = 0; i < keys.count; i++)
        alike += !((bits_at(i) ^ bits_at(index)) & mask);
    return alike;
}

static uint64_t largest_crowd(uint64_t mask) {
    uint64_t largest = 0;
    for (uint64_t i = 0; i < 100; i++) {
        const uint64_t alike = count_alike(i, mask);
        largest = alike > largest ? alike : largest;
    }
    return largest;
}

TEST(shortcuts_and_samples_are_fooled_as_named) {
    for (unsigned type = 0; type < SB_KEY_COUNT; type++) {
        generate("runs:100", (sb_key)type);
        assert_true(count_descents(0, COUNT) == COUNT / 100 && count_descents(100, 200) == 0);
        generate("drifting", (sb_key)type);
        assert_true(count_descents(0, COUNT) > COUNT / 3);
        for (uint64_t i = COUNT / 6; i < COUNT; i++)
            assert_true(number_at(i - COUNT / 6) < number_at(i));
        generate("one-byte", (sb_key)type);
        assert_int_equal(varying_bits(), sb_key_bytes((sb_key)type) == 1 ? 0xff : 0xff00);
        generate("mostly-equal", (sb_key)type);
        assert_in_range(largest_crowd(UINT64_MAX), COUNT * 29 / 32, COUNT * 31 / 32);
    }
    generate("spikes", SB_F64);
    assert_in_range(largest_crowd(UINT64_MAX), COUNT / 20, COUNT / 13);
    assert_in_range(count_distinct(), COUNT / 2, COUNT * 6 / 10);
    generate("narrow-clusters:4", SB_U64);
    for (uint64_t i = 0; i < 100; i++)
        assert_in_range(count_alike(i, ~(uint64_t)UINT32_MAX), COUNT / 5, COUNT / 3);
}

TEST(graphics_keys_have_their_fields) {
    generate("morton", SB_U32);
    assert_int_equal(varying_bits(), (1U << 30) - 1);
    assert_true(largest_crowd(UINT64_MAX << 21) > COUNT / 64); /* even points would give 1/512 */
    generate("morton", SB_U64);
    assert_true(varying_bits() == INT64_MAX && count_distinct() == COUNT);
    generate("tile-depth", SB_U64);
    for (uint64_t i = 0; i < COUNT; i += 4) {
        const double depth = sb_float_to_double(SB_F32, bits_at(i) & UINT32_MAX);
        assert_true(depth > 0.1 && depth < 100 && bits_at(i + 3) >> 32 < UINT64_C(120) * 68);
        assert_int_equal(bits_at(i + 3) - bits_at(i), UINT64_C(121) << 32);
    }
}

TEST(top_k_inputs_are_hard_at_both_ends) {
    for (unsigned type = 0; type < SB_KEY_COUNT; type++) {
        const sb_key_layout layout = sb_layout_of_key((sb_key)type);
        const uint64_t prefix = UINT64_MAX << (layout.mantissa_width / 2 + 1);
        generate("crowded", (sb_key)type);
        for (uint64_t i = 0; i < 100; i++)
            assert_in_range(count_alike(i, prefix), COUNT * 45 / 100, COUNT * 55 / 100);
        assert_int_equal(varying_bits() & ~prefix, ~prefix);

        generate("masked:90", (sb_key)type);
        const uint64_t least = sb_key_is_float((sb_key)type) ? layout.sign | layout.exponent
                               : sb_key_is_signed_integer((sb_key)type) ? layout.sign
                                                                        : 0;
        assert_in_range(count_equal(least, COUNT), COUNT * 88 / 100, COUNT * 92 / 100);
    }
    generate("strided", SB_U32);
    for (unsigned bits = 1; bits < 12; bits++)
        for (uint64_t i = 1U << bits; i < COUNT; i++)
            assert_int_equal(bits_at(i) >> (32 - bits), bits_at(i - (1U << bits)) >> (32 - bits));
    assert_int_equal(largest_crowd(UINT64_MAX << 20), 1);
}

/* A sort that compares with < would be excused on an input with a NaN. */
TEST(hard_floats_hold_no_nan) {
    static const char *const names[] = {"spikes",     "narrow-clusters", "morton",
                                        "tile-depth", "crowded",         "masked"};
    for (size_t name = 0; name < COUNT_OF(names); name++) {
        for (unsigned type = SB_F16; type <= SB_F64; type++) {
            generate(names[name], (sb_key)type);
            for (uint64_t i = 0; i < COUNT; i++)
                assert_true(!isnan(number_at(i)));
        }
    }
}

TEST(special_floats_are_all_there) {
    for (unsigned type = SB_F16; type <= SB_F64; type++) {
        const sb_key_layout layout = sb_layout_of_key((sb_key)type);
        const uint64_t quiet = layout.exponent | (layout.mantissa / 2 + 1);
        const uint64_t magnitudes[] = {
            0, layout.exponent - 1, layout.exponent, layout.exponent + 1, quiet, layout.sign - 1};
        generate("specials", (sb_key)type);
        for (size_t i = 0; i < COUNT_OF(magnitudes); i++)
            assert_true(count_equal(magnitudes[i], COUNT) &&
                        count_equal(magnitudes[i] | layout.sign, COUNT));
        generate("nans", (sb_key)type);
        for (uint64_t i = 0; i < COUNT; i++)
            assert_true(isnan(number_at(i)) != 0);
        generate("infinities", (sb_key)type);
        for (uint64_t i = 0; i < COUNT; i++)
            assert_true(!isnan(number_at(i)));
        generate("uniform", (sb_key)type);
        for (uint64_t i = 0; i < COUNT; i++)
            assert_true(number_at(i) >= -1 && number_at(i) < 1);
    }
}

TEST(random_distributions_have_their_moments) {
    generate("normal", SB_F64);
    double sum = 0, squares = 0;
    for (uint64_t i = 0; i < COUNT; i++) {
        sum += number_at(i);
        squares += number_at(i) * number_at(i);
    }
    assert_true(fabs(sum / COUNT) < 0.06 && fabs(squares / COUNT - 1) < 0.08);
    generate("zipf", SB_U32);
    assert_in_range(count_equal(1, COUNT), COUNT / 14, COUNT / 10); /* log 2 / log 4097 */
    assert_int_equal(count_equal(0, COUNT), 0);
    generate("entropy:3", SB_U64);
    int ones = 0;
    for (uint64_t i = 0; i < COUNT; i++)
        ones += __builtin_popcountll(bits_at(i));
    assert_in_range(ones, COUNT * 39 / 10, COUNT * 41 / 10); /* 64 bits, each 1 in 16 */
}

TEST(portable_functions_agree_with_libm) {
    for (int i = -400; i <= 400; i++) {
        assert_true(fabs(sb_portable_exp(i / 10.0) / exp(i / 10.0) - 1) < 1e-11);
        assert_true(fabs(sb_portable_log(exp(i / 10.0)) - i / 10.0) < 1e-11);
    }
}

TEST(halves_round_to_nearest_even) {
    for (unsigned type = SB_F16; type <= SB_BF16; type++) {
        for (uint64_t bits = 0; bits < sb_layout_of_key((sb_key)type).exponent - 1; bits++) {
            const double low = sb_float_to_double((sb_key)type, bits);
            const double high = sb_float_to_double((sb_key)type, bits + 1);
            assert_int_equal(sb_float_from_double((sb_key)type, -low), bits | 0x8000);
            assert_int_equal(sb_float_from_double((sb_key)type, (low + high) / 2), bits + bits % 2);
        }
    }
    assert_int_equal(sb_float_from_double(SB_F16, 65519), 0x7bff);
    assert_int_equal(sb_float_from_double(SB_F16, 65520), 0x7c00);
    assert_int_equal(sb_float_from_double(SB_BF16, 1), 0x3f80);
}

TEST(odd_floats_show_their_bits) {
    assert_string_equal(sb_key_text(SB_I8, 0x80).text, "-128");
    assert_string_equal(sb_key_text(SB_U64, UINT64_MAX).text, "18446744073709551615");
    assert_string_equal(sb_key_text(SB_F32, 0x3dcccccd).text, "0.1");
    assert_string_equal(sb_key_text(SB_F16, 0x5640).text, "100");
    assert_string_equal(sb_key_text(SB_F32, 0xffc00001).text, "-nan (0xffc00001)");
    assert_string_equal(sb_key_text(SB_BF16, 0x8000).text, "-0 (0x8000)");
    assert_string_equal(sb_key_text(SB_F64, 1).text, "5e-324 (0x0000000000000001)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_can_be_entered_anywhere),
        cmocka_unit_test(the_same_seed_gives_the_same_bits_for_ever),
        cmocka_unit_test(the_seed_matters_and_the_thread_count_does_not),
        cmocka_unit_test(every_listed_name_parses_back_and_takes_tiny_counts),
        cmocka_unit_test(ordered_distributions_have_their_runs),
        cmocka_unit_test(narrow_distributions_vary_as_named),
        cmocka_unit_test(shortcuts_and_samples_are_fooled_as_named),
        cmocka_unit_test(graphics_keys_have_their_fields),
        cmocka_unit_test(top_k_inputs_are_hard_at_both_ends),
        cmocka_unit_test(hard_floats_hold_no_nan),
        cmocka_unit_test(special_floats_are_all_there),
        cmocka_unit_test(random_distributions_have_their_moments),
        cmocka_unit_test(portable_functions_agree_with_libm),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(odd_floats_show_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
