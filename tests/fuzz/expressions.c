/* Sizes, numbers, bit ranges, distributions and segment forms: what is accepted must be sound. */
#include "base/numbers.h"
#include "datasets/distributions.h"
#include "datasets/segments.h"
#include "tests/fuzz/target.h"

#include <string.h>

enum { KEY_COUNT = 100 };

static void try_sizes(const char *text, sb_error *error) {
    sb_sizes sizes = {0};
    if (sb_parse_sizes(text, &sizes, error)) {
        require(sizes.count > 0);
        for (size_t i = 1; i < sizes.count; i++)
            require(sizes.items[i - 1].count < sizes.items[i].count);
        const uint64_t last = sizes.items[sizes.count - 1].count;
        uint64_t again = 0;
        require(sb_parse_number("size", sb_size_text(last).text, 0, SB_MAX_KEYS, &again, error));
        require(again == last);
    }
    sb_free_sizes(&sizes);
}

static void try_distribution(const char *text, sb_error *error) {
    sb_distribution distribution;
    if (!sb_parse_distribution(text, &distribution, error))
        return;
    for (unsigned type = 0; type <= SB_F64; type++) {
        sb_keys keys = {0};
        require(sb_generate_keys(distribution, (sb_key)type, KEY_COUNT, 1, &keys, error));
        sb_free_keys(&keys);
    }
}

static void try_segments(const char *text, sb_error *error) {
    sb_segment_spec spec;
    /* The fuzzer must not wander through the file system. */
    if (strncmp(text, "file:", strlen("file:")) == 0 || !sb_parse_segments(text, &spec, error))
        return;
    sb_segments segments = {0};
    require(sb_generate_segments(spec, KEY_COUNT, 1, &segments, error));
    for (uint64_t i = 0; i < sb_range_count(&segments, KEY_COUNT); i++) {
        const sb_range range = sb_range_at(&segments, KEY_COUNT, i);
        require(range.begin <= range.end && range.end <= KEY_COUNT);
    }
    sb_free_segments(&segments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    require(text != NULL);
    sb_error error;
    sb_bits bits;
    require(!sb_parse_bits(text, &bits, &error) || (bits.begin <= bits.end && bits.end <= 64));
    try_sizes(text, &error);
    try_distribution(text, &error);
    try_segments(text, &error);
    free(text);
    return 0;
}
