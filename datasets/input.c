#include "datasets/input.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>

bool sb_allocate_keys(sb_key type, uint64_t count, sb_keys *keys, sb_error *error) {
    const uint64_t bytes = count * sb_key_bytes(type);
    void *data = count <= SB_MAX_KEYS ? malloc(bytes ? bytes : 1) : NULL;
    if (!data)
        return SB_FAIL(error, SB_EXIT_MACHINE, "out of host memory: %s keys need %s",
                       sb_size_text(count).text, sb_bytes_text(bytes).text);
    *keys = (sb_keys){.type = type, .count = count, .data = data};
    return true;
}

void sb_free_keys(sb_keys *keys) {
    free(keys->data);
    *keys = (sb_keys){0};
}

void sb_free_segments(sb_segments *segments) {
    free(segments->begin);
    *segments = (sb_segments){0};
}

static uint64_t pitch_of(const sb_segments *rows) {
    return rows->row_pitch ? rows->row_pitch : rows->row_length;
}

uint64_t sb_range_count(const sb_segments *segments, uint64_t key_count) {
    switch (segments->layout) {
    case SB_ROWS:
        return key_count ? (key_count - 1) / pitch_of(segments) + 1 : 0;
    case SB_SEGMENTS:
        return segments->count;
    default:
        return 1;
    }
}

sb_range sb_range_at(const sb_segments *segments, uint64_t key_count, uint64_t index) {
    switch (segments->layout) {
    case SB_ROWS: {
        const uint64_t begin = index * pitch_of(segments);
        const uint64_t end = begin + segments->row_length;
        return (sb_range){begin, end < key_count ? end : key_count};
    }
    case SB_SEGMENTS:
        return (sb_range){(uint64_t)segments->begin[index], (uint64_t)segments->end[index]};
    default:
        return (sb_range){0, segments->counted ? (uint64_t)segments->live_count : key_count};
    }
}

uint64_t sb_longest_range(const sb_segments *segments, uint64_t key_count) {
    /* No row is longer than the first. */
    const uint64_t candidates = segments->layout == SB_SEGMENTS ? segments->count : 1;
    uint64_t longest = 0;
    for (uint64_t i = 0; i < candidates; i++) {
        const sb_range range = sb_range_at(segments, key_count, i);
        if (range.end - range.begin > longest)
            longest = range.end - range.begin;
    }
    return longest;
}

sb_range sb_range_around(const sb_segments *segments, uint64_t key_count, uint64_t position) {
    const uint64_t count = sb_range_count(segments, key_count);
    const uint64_t first = segments->layout == SB_ROWS ? position / pitch_of(segments) : 0;
    for (uint64_t i = first; i < count && (i == first || segments->layout != SB_ROWS); i++) {
        const sb_range range = sb_range_at(segments, key_count, i);
        if (sb_range_holds(range, position))
            return range;
    }
    return (sb_range){0, 0};
}
