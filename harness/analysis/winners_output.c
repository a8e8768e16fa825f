/* Winners for people, and their boundaries for programs. */
#include "harness/analysis/winners.h"

#include "harness/records/encode.h"

static sb_text ending_text(const sb_win *range) {
    const sb_text low = sb_size_text(range->low), high = sb_size_text(range->high);
    switch (range->ending) {
    case SB_ENDS_OVERTAKEN:
        return sb_format("overtaken between %s and %s", low.text, high.text);
    case SB_ENDS_AT_LIMIT:
        return sb_format("a size limit, below %s", high.text);
    case SB_ENDS_UNMEASURED:
        return sb_format("not measured across this edge");
    default:
        return sb_format("the largest size measured");
    }
}

sb_win_text sb_win_words(const sb_win *range) {
    sb_win_text words = {
        .sizes = range->from == range->to ? sb_size_text(range->to)
                                          : sb_format("%s to %s", sb_size_text(range->from).text,
                                                      sb_size_text(range->to).text),
        .ending = ending_text(range),
        .winner = sb_algo_label(range->winner->record),
    };
    if (range->tied)
        sb_extend_label(&words.lead, "ties with %s", sb_curve_name(range->tied));
    else if (range->lead > 0)
        sb_extend_label(&words.lead, "up to %.2fx", range->lead);
    else
        sb_extend_label(&words.lead, "alone");
    if (range->behind_at)
        sb_extend_label(&words.lead, "; %.0f%% behind at %s", 100 * (range->behind_by - 1),
                        sb_size_text(range->behind_at).text);
    return words;
}

static void print_absent(FILE *stream, const sb_comparison *comparison, bool failed,
                         const char *why) {
    sb_label names = {""};
    for (size_t i = 0; i < comparison->curve_count; i++)
        if (failed ? comparison->curves[i].failed : comparison->curves[i].apart)
            sb_extend_label(&names, " %s", sb_curve_name(&comparison->curves[i]));
    if (names.text[0])
        fprintf(stream, "  %s%s\n", why, names.text);
}

void sb_list_winners(FILE *stream, const sb_winners *winners) {
    static const char row[] = "  %-20s %-22s %-36s %s\n";
    const sb_comparison *comparison = winners->comparison;
    sb_label title = sb_comparison_label(comparison);
    sb_extend_label(&title, " on %s", comparison->run->device);
    fprintf(stream, "%s\n", title.text);
    fprintf(stream, row, comparison->along == SB_ALONG_N ? "keys" : "segment length", "fastest",
            "range ends", "lead");
    for (size_t i = 0; i < winners->count; i++) {
        const sb_win_text words = sb_win_words(&winners->ranges[i]);
        fprintf(stream, row, words.sizes.text, words.winner.text, words.ending.text,
                words.lead.text);
    }
    print_absent(stream, comparison, true, "left out, having failed:");
    print_absent(stream, comparison, false,
                 "left out, as only --timing wall compares host and GPU:");
    fputc('\n', stream);
}

static json_t *encode_boundary(const sb_comparison *comparison, const sb_win *range) {
    static const char *const causes[] = {"overtaken", "limit", "unmeasured"};
    sb_axes axes = comparison->axes;
    axes.algo = NULL;
    axes.backend = range[1].winner->record->axes.backend;
    axes.n = range->to;
    json_t *object = json_object();
    json_t *rest =
        json_pack("{s:s,s:s,s:I,s:I,s:b,s:s,s:s,s:s}", "below", sb_curve_name(range[0].winner),
                  "above", sb_curve_name(range[1].winner), "low", (json_int_t)range->low, "high",
                  (json_int_t)range->high, "limit", range->ending != SB_ENDS_OVERTAKEN, "cause",
                  causes[range->ending], "along", comparison->along == SB_ALONG_N ? "n" : "length",
                  "device", comparison->run->device);
    const bool ok =
        sb_encode_fields(object, sb_axis_fields, &axes) && json_object_update(object, rest) == 0 &&
        (comparison->along == SB_ALONG_N ||
         json_object_set_new(object, "keys", json_integer((json_int_t)comparison->axes.n)) == 0);
    json_decref(rest);
    return sb_json_keep_if(ok, object);
}

bool sb_print_boundaries(FILE *stream, const sb_winners *winners, sb_error *error) {
    for (size_t i = 0; i + 1 < winners->count; i++) {
        json_t *object = encode_boundary(winners->comparison, &winners->ranges[i]);
        if (!object)
            return SB_OUT_OF_MEMORY(error);
        json_dumpf(object, stream, JSON_COMPACT);
        fputc('\n', stream);
        json_decref(object);
    }
    return true;
}
