/* Every distribution is one function, from a key's index and one random word to its bits, and one
 * row of the table below. No key depends on another, so any number of threads gives one result. */
#include "datasets/distributions.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/random.h"
#include "datasets/key_bits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What all the keys of one input share. */
typedef struct recipe {
    sb_key type;
    sb_key_layout bits;
    uint64_t count;
    uint64_t parameter;
    uint64_t constant; /* a random word */
    uint64_t stride;   /* 2^64 / count */
    uint64_t one;      /* the bits of 1.0; 0 for integers */
    double log_ranks;  /* for zipf */
} recipe;

typedef uint64_t key_function(const recipe *r, uint64_t index, uint64_t word);

/* A further random word, for the keys that need more than one. */
static uint64_t remix(uint64_t word) {
    for (int round = 0; round < 3; round++)
        word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return word ^ word >> 32;
}

static uint64_t low_mask(uint64_t width) {
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

/* The key that lies place / 2^64 of the way through the integers, or through [-1, 1). */
static uint64_t key_at(const recipe *r, uint64_t place) {
    if (!sb_key_is_float(r->type))
        return place >> (64 - r->bits.width) ^
               (sb_key_is_signed_integer(r->type) ? r->bits.sign : 0);
    const uint64_t key = sb_float_from_double(r->type, 2 * sb_unit_variate(place) - 1);
    return key == r->one ? key - 1 : key;
}

/* A place that rises with the index, yet leaves no low bits constant. */
static uint64_t rising(const recipe *r, uint64_t index, uint64_t word) {
    return index * r->stride + sb_scale_word(word, r->stride);
}

#define DISTRIBUTION(name)                                                                         \
    static uint64_t name(const recipe *r __attribute__((unused)),                                  \
                         uint64_t index __attribute__((unused)),                                   \
                         uint64_t word __attribute__((unused)))

DISTRIBUTION(uniform) {
    return key_at(r, word);
}

DISTRIBUTION(random_bits) {
    return word;
}

/* For integers, eight deviations reach from the middle of the type to either end. */
DISTRIBUTION(normal) {
    const double variate = sb_normal_variate(word);
    if (sb_key_is_float(r->type))
        return sb_float_from_double(r->type, variate);
    const uint64_t offset = (uint64_t)(int64_t)(variate * 0x1p60) ^ (word & low_mask(12));
    return key_at(r, offset + (UINT64_C(1) << 63));
}

/* Rank k has probability log(1 + 1/k) / log(ranks + 1), which is close to a multiple of 1/k. */
DISTRIBUTION(zipf) {
    const uint64_t rank = (uint64_t)sb_portable_exp(sb_unit_variate(word) * r->log_ranks);
    return sb_key_is_float(r->type) ? sb_float_from_double(r->type, (double)rank) : rank;
}

DISTRIBUTION(entropy) {
    uint64_t key = word;
    for (uint64_t i = 0; i < r->parameter; i++)
        key &= remix(word + i);
    return key;
}

/* Each value keeps to the first half of its own share of the range, so that none coincide. */
DISTRIBUTION(duplicates) {
    const uint64_t values = r->parameter ? r->parameter : 16;
    const uint64_t share = UINT64_MAX / values;
    const uint64_t value = sb_scale_word(word, values);
    return key_at(r, value * share + sb_scale_word(remix(r->constant + value), share / 2));
}

DISTRIBUTION(all_equal) {
    return key_at(r, r->constant);
}

DISTRIBUTION(sorted) {
    return key_at(r, rising(r, index, word));
}

DISTRIBUTION(reversed) {
    return key_at(r, ~rising(r, index, word));
}

DISTRIBUTION(nearly_sorted) {
    return key_at(r, word % 64 == 0 ? word : rising(r, index, word));
}

DISTRIBUTION(sawtooth) {
    return key_at(r, rising(r, index, word) * (uint64_t)sqrt((double)r->count));
}

DISTRIBUTION(organ_pipe) {
    const uint64_t place = rising(r, index, word);
    return key_at(r, place >> 63 ? ~(2 * place) : 2 * place);
}

/* Of 32 blocks, the first 16 draw from the odd 32nds of the range and the rest from the even. */
DISTRIBUTION(staggered) {
    const uint64_t block = ((index + 1) * r->stride - 1) >> 59;
    const uint64_t share = block < 16 ? 2 * block + 1 : 2 * (block - 16);
    return key_at(r, share << 59 | word >> 5);
}

DISTRIBUTION(low_bits) {
    return r->one ^ (word & low_mask(r->parameter));
}

DISTRIBUTION(high_bits) {
    return r->parameter < r->bits.width ? word << (r->bits.width - r->parameter) : word;
}

static uint64_t largest_finite(const recipe *r) {
    if (sb_key_is_float(r->type))
        return r->bits.exponent - 1;
    return key_at(r, UINT64_MAX);
}

/* Keys in random groups of about `size`, which differ only in their lowest `width` bits. Every
 * digit looks uniform on its own, so no histogram gives the groups away. */
static uint64_t grouped(const recipe *r, uint64_t word, uint64_t size, uint64_t width) {
    const uint64_t group = sb_scale_word(remix(word), r->count / size + 1);
    return (key_at(r, remix(r->constant + group)) & ~low_mask(width)) | (word & low_mask(width));
}

DISTRIBUTION(clusters) {
    return grouped(r, word, r->parameter ? r->parameter : 256, r->bits.width / 2);
}

DISTRIBUTION(long_clusters) {
    return grouped(r, word, 9000, r->bits.width / 2);
}

DISTRIBUTION(repeats) {
    return grouped(r, word, r->parameter ? r->parameter : 256, 0);
}

DISTRIBUTION(one_outlier) {
    if (index == sb_scale_word(r->constant, r->count))
        return largest_finite(r);
    return r->one ^ (word & low_mask(r->bits.width / 2));
}

DISTRIBUTION(zeros) {
    return word & r->bits.sign;
}

/* A quarter have the usual quiet payload and a quarter the smallest, so that NaNs also tie. */
DISTRIBUTION(nans) {
    const uint64_t any = 1 + sb_scale_word(remix(word), r->bits.mantissa);
    const uint64_t payloads[] = {r->bits.mantissa / 2 + 1, 1, any, any};
    return (word & r->bits.sign) | r->bits.exponent | payloads[word % 4];
}

/* Under either sign bit: no other bits, all of them, and the last numbers before those. */
DISTRIBUTION(extremes) {
    const uint64_t ones = r->bits.all >> 1;
    const uint64_t of_floats[] = {0, ones, r->bits.exponent, r->bits.exponent - 1};
    const uint64_t of_integers[] = {0, ones, 1, ones - 1};
    return (word & r->bits.sign) | (sb_key_is_float(r->type) ? of_floats : of_integers)[word % 4];
}

DISTRIBUTION(infinities) {
    const uint64_t subnormal = 1 + sb_scale_word(word, r->bits.mantissa);
    const uint64_t magnitudes[] = {r->bits.exponent, r->bits.exponent - 1, subnormal, 0};
    const uint64_t choice = remix(word) % 8;
    return choice < 4 ? (word & r->bits.sign) | magnitudes[choice] : key_at(r, word);
}

DISTRIBUTION(specials) {
    static key_function *const parts[] = {zeros,      nans,    extremes, infinities,
                                          infinities, uniform, uniform,  uniform};
    return parts[word % 8](r, index, remix(word));
}

/* These fool a sort that learns the keys from a sample, or takes a shortcut. */

DISTRIBUTION(drifting) {
    return key_at(r, rising(r, index, word) / 8 * 7 + remix(word) / 8);
}

DISTRIBUTION(runs) {
    const uint64_t step = UINT64_MAX / r->parameter;
    return key_at(r, index % r->parameter * step + sb_scale_word(word, step));
}

/* The repeated values have Zipf's weights, so some overfill a bucket and some only crowd one. */
DISTRIBUTION(spikes) {
    if (remix(word) % 2)
        return normal(r, index, word);
    const uint64_t spike = (uint64_t)sb_portable_exp(sb_unit_variate(word) * (8 * M_LN2));
    return normal(r, index, remix(r->constant + spike));
}

DISTRIBUTION(mostly_equal) {
    return key_at(r, remix(word) % 16 ? r->constant : word);
}

/* A cluster's own word picks its place and its width, up to half of the key's bits. */
DISTRIBUTION(narrow_clusters) {
    const uint64_t cluster = remix(r->constant + sb_scale_word(remix(word), r->parameter));
    const uint64_t varying = low_mask(1 + cluster % (r->bits.width / 2));
    return (key_at(r, cluster) & ~varying) | (word & varying);
}

DISTRIBUTION(one_byte) {
    const uint64_t varying = UINT64_C(0xff) << 8 * r->parameter % r->bits.width;
    return (key_at(r, r->constant) & ~varying) | (word & varying);
}

/* Moves bit i of a 21-bit number to bit 3i. */
static uint64_t spread_by_three(uint64_t bits) {
    bits = (bits | bits << 32) & UINT64_C(0x001f00000000ffff);
    bits = (bits | bits << 16) & UINT64_C(0x001f0000ff0000ff);
    bits = (bits | bits << 8) & UINT64_C(0x100f00f00f00f00f);
    bits = (bits | bits << 4) & UINT64_C(0x10c30c30c30c30c3);
    return (bits | bits << 2) & UINT64_C(0x1249249249249249);
}

/* One of a word's three 21-bit fields, as a number within (-1, 1) and never 0. */
static double coordinate(uint64_t word, unsigned axis) {
    return ((double)(word >> 21 * axis & low_mask(21)) + 0.5) * 0x1p-20 - 1;
}

/* Points on 16 spheres of unlike sizes: like a scene's surfaces, they leave most of space empty.
 * A float's top two bits stay clear, which keeps it finite. */
DISTRIBUTION(morton) {
    const unsigned axis_bits = (r->bits.width - (sb_key_is_float(r->type) ? 2 : 1)) / 3;
    const uint64_t sphere = remix(word) % 16, centre = remix(r->constant + sphere);
    const double x = coordinate(word, 0), y = coordinate(word, 1), z = coordinate(word, 2);
    const double scale = (double)(sphere + 1) / 80 / sqrt(x * x + y * y + z * z);
    uint64_t code = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        const double place = 0.5 + coordinate(centre, axis) / 4 + coordinate(word, axis) * scale;
        code |= spread_by_three((uint64_t)(place * (double)(1U << axis_bits))) << axis;
    }
    return code;
}

/* Four keys in a row are one splat: one lognormal depth, under each of 2 x 2 neighbouring tiles of
 * a screen of 120 x 68. Splats gather towards its middle. Narrow keys hold fewer tiles. */
DISTRIBUTION(tile_depth) {
    enum { COLUMNS = 120, ROWS = 68 };
    const uint64_t splat = remix(r->constant + index / 4), place = remix(splat);
    const uint64_t column = ((place & 0xffff) + (place >> 16 & 0xffff)) * (COLUMNS - 1) >> 17;
    const uint64_t row = ((place >> 32 & 0xffff) + (place >> 48)) * (ROWS - 1) >> 17;
    const uint64_t tile = (row + index / 2 % 2) * COLUMNS + column + index % 2;
    const unsigned half = r->bits.width / 2;
    const double depth = 4 * sb_portable_exp(sb_normal_variate(splat) / 2);
    const uint64_t depth_bits = half == 32 ? sb_float_from_double(SB_F32, depth)
                                           : sb_float_from_double(SB_F16, depth) >> (16 - half);
    return (tile & low_mask(half - 2)) << half | depth_bits;
}

/* These are hard for a top-k. None depends on K, the direction or the length of a row. */

/* The rare strays keep a kernel from spreading a crowd out by scaling to the keys' range. */
DISTRIBUTION(crowded) {
    if (remix(word) % 65536 == 0)
        return key_at(r, word);
    const uint64_t centre = (word >> 63 ? UINT64_C(13) : UINT64_C(2)) << 60 | r->constant >> 4;
    const uint64_t varying = low_mask(r->bits.mantissa_width / 2 + 1);
    return (key_at(r, centre) & ~varying) | (word & varying);
}

DISTRIBUTION(masked) {
    if (sb_scale_word(remix(word), 100) >= r->parameter)
        return normal(r, index, word);
    return sb_key_is_float(r->type) ? r->bits.sign | r->bits.exponent : key_at(r, 0);
}

static uint64_t reverse_bits(uint64_t word) {
    word = (word & UINT64_C(0x5555555555555555)) << 1 | (word >> 1 & UINT64_C(0x5555555555555555));
    word = (word & UINT64_C(0x3333333333333333)) << 2 | (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word & UINT64_C(0x0f0f0f0f0f0f0f0f)) << 4 | (word >> 4 & UINT64_C(0x0f0f0f0f0f0f0f0f));
    return __builtin_bswap64(word);
}

/* An index's low bits become its key's high bits. So for every j, the largest 2^-j of the keys lie
 * 2^j apart, and so do the smallest: one thread, lane or strided sample meets them all, or none. */
DISTRIBUTION(strided) {
    return key_at(r, reverse_bits(index) ^ r->constant ^ sb_scale_word(word, r->stride / 2));
}

static const struct kind {
    const char *name;
    key_function *key;
    const char *summary;
    uint64_t usual, least, most; /* the parameter; `most` is 0 for a kind that takes none */
    bool optional;               /* the bare name stays bare, and its function sees a 0 */
} kinds[] = {
    {"uniform", uniform, .summary = "integers: every bit random; floats: [-1, 1)"},
    {"random-bits", random_bits, .summary = "every bit random, so floats include NaNs"},
    {"normal", normal, .summary = "a bell curve; floats have mean 0 and deviation 1"},
    {"zipf", zipf, .summary = "the whole numbers from 1, k with a frequency near 1/k"},
    {"entropy", entropy, "K + 1 random words ANDed, so that most bits are 0", .usual = 2,
     .most = 64},
    {"duplicates", duplicates, "K distinct values; 16 unless written duplicates:K", .least = 1,
     .most = SB_MAX_KEYS, .optional = true},
    {"all-equal", all_equal, .summary = "one value"},
    {"sorted", sorted, .summary = "uniform keys in ascending order"},
    {"reversed", reversed, .summary = "uniform keys in descending order"},
    {"nearly-sorted", nearly_sorted, .summary = "ascending, but one key in 64 is random"},
    {"sawtooth", sawtooth, .summary = "sqrt(n) ascending runs, each over the whole range"},
    {"organ-pipe", organ_pipe, .summary = "ascending, then descending"},
    {"staggered", staggered, .summary = "32 blocks, each from its own narrow range, interleaved"},
    {"low-bits", low_bits, "only the lowest K bits vary", .usual = 8, .most = 64},
    {"high-bits", high_bits, "only the highest K bits vary", .usual = 8, .least = 1, .most = 64},
    {"clusters", clusters,
     "groups of about K keys share their upper half; 256 unless written clusters:K", .least = 1,
     .most = SB_MAX_KEYS, .optional = true},
    {"long-clusters", long_clusters, .summary = "the same as clusters:9000"},
    {"repeats", repeats, "random values, each about K times; 256 unless written repeats:K",
     .least = 1, .most = SB_MAX_KEYS, .optional = true},
    {"one-outlier", one_outlier, .summary = "a narrow cluster, and one key at the type's maximum"},
    {"zeros", zeros, .summary = "zeros of both signs"},
    {"nans", nans, .summary = "NaNs of both signs, quiet and signalling, with many payloads"},
    {"extremes", extremes, .summary = "the values that a sort might pad with"},
    {"infinities", infinities,
     .summary = "infinities, maxima, subnormals and zeros among uniform keys; no NaN"},
    {"specials", specials, .summary = "zeros, nans, extremes and infinities among uniform keys"},
    {"drifting", drifting,
     .summary = "keys rise with their position, under noise of 1/8 the range"},
    {"runs", runs, "ascending runs of K keys, each over the whole range", .usual = 4096, .least = 1,
     .most = SB_MAX_KEYS},
    {"spikes", spikes, .summary = "half are normal; half repeat 255 values, some very often"},
    {"mostly-equal", mostly_equal, .summary = "one value, but one key in 16 is random"},
    {"narrow-clusters", narrow_clusters, "K clusters of unlike widths, with nothing between",
     .usual = 100, .least = 1, .most = SB_MAX_KEYS},
    {"one-byte", one_byte, "only byte K varies, counting from the lowest as 0", .usual = 1,
     .most = 7},
    {"morton", morton, .summary = "Morton codes of points on surfaces in three dimensions"},
    {"tile-depth", tile_depth, .summary = "a tile number above a float depth, as in splatting"},
    {"crowded", crowded, .summary = "two crowds of near-equal scores, so any K-th place is in one"},
    {"masked", masked, "normal keys, K in 100 of them masked with -inf or the least integer",
     .usual = 99, .most = 100},
    {"strided", strided,
     .summary = "the largest keys lie a power of two apart; so do the smallest"},
};

enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

size_t sb_distribution_count(void) {
    return KIND_COUNT;
}

sb_distribution sb_distribution_at(size_t kind) {
    return (sb_distribution){.kind = kind, .parameter = kinds[kind].usual};
}

bool sb_parse_distribution(const char *text, sb_distribution *distribution, sb_error *error) {
    const char *names[KIND_COUNT];
    for (size_t i = 0; i < KIND_COUNT; i++)
        names[i] = kinds[i].name;
    const char *colon = strchrnul(text, ':');
    const sb_text name = sb_format("%.*s", (int)(colon - text), text);
    size_t index;
    if (!sb_find_name("distribution", name.text, names, KIND_COUNT, &index, error))
        return false;
    *distribution = sb_distribution_at(index);
    if (!*colon)
        return true;
    const struct kind *kind = &kinds[index];
    if (!kind->most)
        return SB_FAIL(error, SB_EXIT_USAGE, "'%.200s': %s takes no parameter", text, kind->name);
    return sb_parse_number(sb_format("%s parameter", kind->name).text, colon + 1, kind->least,
                           kind->most, &distribution->parameter, error);
}

sb_text sb_distribution_text(sb_distribution distribution) {
    const struct kind *kind = &kinds[distribution.kind];
    if (!kind->most || (kind->optional && !distribution.parameter))
        return sb_format("%s", kind->name);
    return sb_format("%s:%" PRIu64, kind->name, distribution.parameter);
}

const char *sb_distribution_summary(sb_distribution distribution) {
    return kinds[distribution.kind].summary;
}

static recipe make_recipe(uint64_t parameter, sb_key type, uint64_t count, uint64_t seed) {
    const sb_key_layout bits = sb_layout_of_key(type);
    const uint64_t ranks = count < bits.sign - 1 ? count : bits.sign - 1;
    return (recipe){
        .type = type,
        .bits = bits,
        .count = count,
        .parameter = parameter,
        .constant = sb_random_next(&(sb_random){.seed = seed, .stream = SB_CONSTANT_STREAM}),
        .stride = count ? UINT64_MAX / count : 0,
        .one = sb_key_is_float(type) ? sb_float_from_double(type, 1) : 0,
        .log_ranks = sb_portable_log((double)ranks + 1),
    };
}

enum { BATCH = 1024, PARALLEL_FROM = 1 << 17 };

static void fill_batch(const recipe *r, key_function *key, uint64_t seed, uint64_t first,
                       void *data) {
    const size_t count = r->count - first < BATCH ? r->count - first : BATCH;
    uint64_t words[BATCH];
    sb_random_fill(&(sb_random){.seed = seed, .stream = SB_KEY_STREAM, .position = first}, words,
                   count);
    const unsigned bytes = sb_key_bytes(r->type);
    for (size_t i = 0; i < count; i++)
        sb_store_bits(data, bytes, first + i, key(r, first + i, words[i]));
}

bool sb_generate_keys(sb_distribution distribution, sb_key type, uint64_t count, uint64_t seed,
                      sb_keys *keys, sb_error *error) {
    if (!sb_allocate_keys(type, count, keys, error))
        return false;
    const recipe r = make_recipe(distribution.parameter, type, count, seed);
#pragma omp parallel for schedule(static) if (count >= PARALLEL_FROM)
    for (uint64_t first = 0; first < count; first += BATCH)
        fill_batch(&r, kinds[distribution.kind].key, seed, first, keys->data);
    return true;
}
