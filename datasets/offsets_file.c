#include "datasets/offsets_file.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

static sb_text position_text(const sb_key_file *file, uint64_t index) {
    if (file->has_rows)
        return sb_format("[%" PRIu64 ", %" PRIu64 "]", index / 2, index % 2);
    return sb_format("%" PRIu64, index);
}

static bool check_offsets(const char *path, const sb_key_file *file, uint64_t key_count,
                          sb_error *error) {
    if (file->has_rows ? file->row_length != 2 : file->keys.count == 0)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "%s: expected count + 1 offsets, or rows of (begin, end)", path);
    const int64_t *offsets = file->keys.data;
    for (uint64_t i = 0; i < file->keys.count; i++) {
        const bool follows = file->has_rows ? i % 2 == 1 : i > 0;
        sb_text fault;
        if (offsets[i] < 0)
            fault = sb_format("is negative");
        else if (follows && offsets[i] < offsets[i - 1])
            fault = sb_format("decreases from %" PRId64, offsets[i - 1]);
        else if ((uint64_t)offsets[i] > key_count)
            fault = sb_format("passes the end of the %" PRIu64 " keys", key_count);
        else
            continue;
        return SB_FAIL(error, SB_EXIT_USAGE, "%s: the offset at position %s, %" PRId64 ", %s", path,
                       position_text(file, i).text, offsets[i], fault.text);
    }
    return true;
}

static int compare_begins(const void *left, const void *right, void *begins) {
    const int64_t a = ((const int64_t *)begins)[*(const uint64_t *)left];
    const int64_t b = ((const int64_t *)begins)[*(const uint64_t *)right];
    return SB_COMPARE(a, b);
}

static bool check_overlaps(const char *path, const sb_segments *segments, sb_error *error) {
    uint64_t *order = calloc(segments->count + 1, sizeof *order);
    if (!order)
        return SB_OUT_OF_MEMORY(error);
    uint64_t filled = 0;
    for (uint64_t i = 0; i < segments->count; i++)
        if (segments->begin[i] < segments->end[i])
            order[filled++] = i;
    qsort_r(order, filled, sizeof *order, compare_begins, segments->begin);
    bool apart = true;
    for (uint64_t i = 1; apart && i < filled; i++)
        if (segments->begin[order[i]] < segments->end[order[i - 1]])
            apart = SB_FAIL(error, SB_EXIT_USAGE,
                            "%s: the segments at positions %" PRIu64 " and %" PRIu64
                            " overlap from key %" PRId64,
                            path, order[i - 1], order[i], segments->begin[order[i]]);
    free(order);
    return apart;
}

static bool take_pairs(const char *path, const sb_key_file *file, sb_segments *segments,
                       sb_error *error) {
    segments->count = file->rows;
    segments->begin = calloc(2 * file->rows + 1, sizeof *segments->begin);
    if (!segments->begin)
        return SB_OUT_OF_MEMORY(error);
    segments->end = segments->begin + file->rows;
    const int64_t *pairs = file->keys.data;
    for (uint64_t i = 0; i < file->rows; i++) {
        segments->begin[i] = pairs[2 * i];
        segments->end[i] = pairs[2 * i + 1];
    }
    return check_overlaps(path, segments, error);
}

static void take_boundaries(sb_keys *offsets, sb_segments *segments) {
    segments->count = offsets->count - 1;
    segments->begin = offsets->data;
    segments->end = segments->begin + 1;
    offsets->data = NULL;
}

bool sb_read_offsets(const char *path, uint64_t key_count, sb_segments *segments, sb_error *error) {
    *segments = (sb_segments){.layout = SB_SEGMENTS};
    sb_key_file file;
    if (!sb_read_integers(path, &file, error))
        return false;
    bool sound = check_offsets(path, &file, key_count, error);
    if (sound && file.has_rows)
        sound = take_pairs(path, &file, segments, error);
    else if (sound)
        take_boundaries(&file.keys, segments);
    sb_free_keys(&file.keys);
    if (!sound)
        sb_free_segments(segments);
    return sound;
}

bool sb_offsets_array(const sb_segments *segments, uint64_t key_count, sb_key_file *array,
                      sb_error *error) {
    const uint64_t count = sb_range_count(segments, key_count);
    bool contiguous = true;
    for (uint64_t i = 1; i < count && contiguous; i++)
        contiguous = sb_range_at(segments, key_count, i).begin ==
                     sb_range_at(segments, key_count, i - 1).end;
    *array = contiguous ? (sb_key_file){0}
                        : (sb_key_file){.has_rows = true, .rows = count, .row_length = 2};
    const uint64_t step = contiguous ? 1 : 2;
    if (!sb_allocate_keys(SB_I64, step * count + contiguous, &array->keys, error))
        return false;
    uint64_t *offsets = array->keys.data;
    offsets[0] = 0;
    for (uint64_t i = 0; i < count; i++) {
        const sb_range range = sb_range_at(segments, key_count, i);
        offsets[step * i] = range.begin;
        offsets[step * i + 1] = range.end;
    }
    return true;
}
