#include "harness/run/defaults.h"

#include <inttypes.h>
#include <stdlib.h>

static bool fill(sb_axis_lists *lists, sb_list axis, const char *text, sb_error *error) {
    return sb_axis_length(lists, axis) > 0 || sb_add_to_axis(lists, axis, text, error);
}

/* A file of offsets is for the one size at which it ends. */
static bool fill_size_from_offsets(sb_axis_lists *lists, sb_error *error) {
    const sb_segment_spec spec = lists->segments[0].spec;
    if (lists->sizes.count > 0 || lists->segments_count != 1 || spec.form != SB_FORM_FILE)
        return true;
    sb_key_file offsets;
    if (!sb_read_integers(spec.path, &offsets, error))
        return false;
    const uint64_t count = offsets.keys.count;
    const uint64_t end = count ? sb_load_bits(offsets.keys.data, sizeof(int64_t), count - 1) : 0;
    sb_free_keys(&offsets.keys);
    return fill(lists, SB_LIST_SIZE, sb_format("%" PRIu64, end).text, error);
}

static bool fill_from_file(sb_axis_lists *lists, const sb_key_file *file, sb_error *error) {
    sb_segment_spec rows = {0};
    for (size_t i = 0; i == 0 || i < lists->segments_count; i++) {
        rows = lists->segments[i].spec;
        if (!sb_adopt_rows(file, &rows, error))
            return false;
    }
    while (file->has_rows && lists->segments_count > 0)
        free(lists->segments[--lists->segments_count].name);
    return fill(lists, SB_LIST_KEY, sb_key_name(file->keys.type), error) &&
           (!file->has_rows ||
            fill(lists, SB_LIST_SEGMENTS, sb_format("rows:%" PRIu64, rows.length).text, error));
}

bool sb_fill_default_axes(const sb_request *request, sb_error *error) {
    sb_axis_lists *lists = request->lists;
    if (!fill(lists, SB_LIST_VALUE, "none,u32", error))
        return false;
    if (request->given.count > 0)
        return fill_from_file(lists, &request->given.files[0], error);
    return fill(lists, SB_LIST_KEY, lists->bits_count ? "u32" : "u32,f32", error) &&
           fill(lists, SB_LIST_DISTRIBUTION, "uniform,duplicates,specials", error) &&
           fill_size_from_offsets(lists, error) && fill(lists, SB_LIST_SIZE, "1..2^24", error);
}
