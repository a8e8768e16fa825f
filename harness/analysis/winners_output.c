/* Winners for people, and their boundaries for programs. */
#include "harness/analysis/winners.h"

static sb_text ending_text(const sb_win *range) {
    const sb_text low = sb_size_text(range->low), high = sb_size_text(range->high);
    switch (range->ending) {
    case SB_ENDS_OVERTAKEN:
        if (range->high - range->low == 1)
            return sb_format("overtaken between %s and %s", low.text, high.text);
        return sb_format("overtaken between %s and %s, near %s", low.text, high.text,
                         sb_size_text(range->crossover).text);
    case SB_ENDS_AT_LIMIT:
        return sb_format("a size limit, below %s", high.text);
    case SB_ENDS_UNMEASURED:
        return sb_format("not measured across this edge");
    default:
        return sb_format("the largest size measured");
    }
}

sb_win_text sb_win_words(const sb_win *range) {
    const sb_text first = sb_size_text(range->first), last = sb_size_text(range->last);
    sb_win_text words = {
        .sizes = range->first == range->last ? last : sb_format("%s to %s", first.text, last.text),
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

static void list_left_out(FILE *stream, const sb_comparison *comparison, sb_left_out cause,
                          const char *why) {
    sb_label names = {""};
    SB_EACH_CURVE (curve, comparison)
        if (curve->left_out == cause)
            sb_extend_label(&names, " %s", sb_curve_name(curve));
    if (names.text[0])
        fprintf(stream, "  left out, %s:%s\n", why, names.text);
}

void sb_list_winners(FILE *stream, const sb_winners *winners) {
    static const char row[] = "  %-20s %-22s %-48s %s\n";
    const sb_comparison *comparison = winners->comparison;
    sb_label title = sb_comparison_label(comparison);
    sb_extend_label(&title, " on %s", comparison->run->device);
    bool has_reference = false;
    SB_EACH_CURVE (curve, comparison)
        has_reference |= curve->record->role == SB_REFERENCE;
    if (has_reference && comparison->run->libraries)
        sb_extend_label(&title, ", with %s", comparison->run->libraries);
    fprintf(stream, "%s\n", title.text);
    fprintf(stream, row, sb_along_titles[comparison->along], "fastest", "range ends", "lead");
    for (size_t i = 0; i < winners->count; i++) {
        const sb_win_text words = sb_win_words(&winners->ranges[i]);
        fprintf(stream, row, words.sizes.text, words.winner.text, words.ending.text,
                words.lead.text);
    }
    list_left_out(stream, comparison, SB_HAS_FAILED, "having failed");
    list_left_out(stream, comparison, SB_HOST_AMONG_GPUS,
                  "as only --timing wall compares host and GPU");
    list_left_out(stream, comparison, SB_ONLY_CALLS, "as only calling others of these sorts");
    fputc('\n', stream);
}

static json_t *encode_boundary(const sb_comparison *comparison, const sb_win *range) {
    static const char *const causes[] = {"overtaken", "limit", "unmeasured"};
    sb_axes axes = comparison->axes;
    axes.algo = NULL;
    axes.backend = range[1].winner->record->axes.backend;
    axes.n = range->crossover;
    json_t *object = json_object();
    json_t *rest =
        json_pack("{s:s,s:s,s:I,s:I,s:b,s:s,s:s,s:s}", "below", sb_curve_name(range[0].winner),
                  "above", sb_curve_name(range[1].winner), "low", (json_int_t)range->low, "high",
                  (json_int_t)range->high, "limit", range->ending != SB_ENDS_OVERTAKEN, "cause",
                  causes[range->ending], "along", sb_along_names[comparison->along], "device",
                  comparison->run->device);
    const uint64_t fixed = comparison->rows ? comparison->rows : comparison->axes.n;
    const bool ok = sb_encode_axes(object, &axes) && json_object_update(object, rest) == 0 &&
                    (!fixed || json_object_set_new(object, comparison->rows ? "rows" : "keys",
                                                   json_integer((json_int_t)fixed)) == 0);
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
