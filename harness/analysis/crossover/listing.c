#include "harness/analysis/crossover/listing.h"

#include "harness/records/encode.h"

static sb_text ending_text(const sb_reign *reign) {
    const sb_text low = sb_size_text(reign->low), high = sb_size_text(reign->high);
    switch (reign->ending) {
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

sb_reign_text sb_reign_words(const sb_reign *reign) {
    sb_reign_text words = {
        .sizes = reign->from == reign->to ? sb_size_text(reign->to)
                                          : sb_format("%s to %s", sb_size_text(reign->from).text,
                                                      sb_size_text(reign->to).text),
        .ending = ending_text(reign),
        .winner = sb_algo_label(reign->winner->record),
    };
    if (reign->tied)
        sb_extend_label(&words.lead, "ties with %s", sb_curve_name(reign->tied));
    else if (reign->lead > 0)
        sb_extend_label(&words.lead, "up to %.2fx", reign->lead);
    else
        sb_extend_label(&words.lead, "alone");
    if (reign->lapse_size)
        sb_extend_label(&words.lead, "; %.0f%% behind at %s", 100 * (reign->lapse - 1),
                        sb_size_text(reign->lapse_size).text);
    return words;
}

static void print_absent(FILE *stream, const sb_contest *contest, bool failed, const char *why) {
    sb_label names = {""};
    for (size_t i = 0; i < contest->curve_count; i++)
        if (failed ? contest->curves[i].failed : contest->curves[i].sidelined)
            sb_extend_label(&names, " %s", sb_curve_name(&contest->curves[i]));
    if (names.text[0])
        fprintf(stream, "  %s%s\n", why, names.text);
}

void sb_print_standings(FILE *stream, const sb_standings *standings) {
    static const char row[] = "  %-20s %-22s %-36s %s\n";
    const sb_contest *contest = standings->contest;
    sb_label title = sb_contest_label(contest);
    sb_extend_label(&title, " on %s", contest->run->device);
    fprintf(stream, "%s\n", title.text);
    fprintf(stream, row, contest->along == SB_ALONG_N ? "keys" : "segment length", "fastest",
            "range ends", "lead");
    for (size_t i = 0; i < standings->count; i++) {
        const sb_reign_text words = sb_reign_words(&standings->reigns[i]);
        fprintf(stream, row, words.sizes.text, words.winner.text, words.ending.text,
                words.lead.text);
    }
    print_absent(stream, contest, true, "left out, having failed:");
    print_absent(stream, contest, false, "left out, as only --timing wall compares host and GPU:");
    fputc('\n', stream);
}

static json_t *encode_boundary(const sb_contest *contest, const sb_reign *reign) {
    static const char *const causes[] = {"overtaken", "limit", "unmeasured"};
    sb_axes axes = contest->axes;
    axes.algo = NULL;
    axes.backend = reign[1].winner->record->axes.backend;
    axes.n = reign->to;
    json_t *object = json_object();
    json_t *rest =
        json_pack("{s:s,s:s,s:I,s:I,s:b,s:s,s:s,s:s}", "below", sb_curve_name(reign[0].winner),
                  "above", sb_curve_name(reign[1].winner), "low", (json_int_t)reign->low, "high",
                  (json_int_t)reign->high, "limit", reign->ending != SB_ENDS_OVERTAKEN, "cause",
                  causes[reign->ending], "along", contest->along == SB_ALONG_N ? "n" : "length",
                  "device", contest->run->device);
    const bool ok =
        sb_encode_fields(object, sb_axis_fields, &axes) && json_object_update(object, rest) == 0 &&
        (contest->along == SB_ALONG_N ||
         json_object_set_new(object, "keys", json_integer((json_int_t)contest->axes.n)) == 0);
    json_decref(rest);
    return sb_json_keep_if(ok, object);
}

bool sb_print_boundaries(FILE *stream, const sb_standings *standings, sb_error *error) {
    for (size_t i = 0; i + 1 < standings->count; i++) {
        json_t *object = encode_boundary(standings->contest, &standings->reigns[i]);
        if (!object)
            return SB_OUT_OF_MEMORY(error);
        json_dumpf(object, stream, JSON_COMPACT);
        fputc('\n', stream);
        json_decref(object);
    }
    return true;
}
