#include "harness/check/history.h"

#include "harness/execute/blame.h"

#include <stdlib.h>

bool sb_history_add(sb_history *history, const sb_history_entry *entry, sb_error *error) {
    if (history->count > 0 && history->entries[history->count - 1].step == entry->step)
        history->count--; /* the worker died after it had answered */
    sb_history_entry *grown = reallocarray(history->entries, history->count + 1, sizeof *grown);
    if (!grown)
        return SB_OUT_OF_MEMORY(error);
    history->entries = grown;
    history->entries[history->count++] = *entry;
    history->steps = entry->step + 1;
    return true;
}

bool sb_history_add_loss(sb_history *history, const sb_loss *loss, sb_error *error) {
    const sb_history_entry entry = {sb_lost_attempt(loss),
                                    {.verdict = sb_loss_verdict(loss), .lost = true}};
    return sb_history_add(history, &entry, error);
}

void sb_history_clear(sb_history *history) {
    free(history->entries);
    *history = (sb_history){0};
}
