#include "algos/simt/cuda/races.h"

#include <stdlib.h>
#include <string.h>

enum { LANES = SB_EMU_WARP_SIZE, WORD = 4, MOST_COMPARED = 64 };

typedef struct touch {
    const void *caller;
    uint64_t time : 52, thread : 12;
} touch;

/* Two readers are enough. If they are of different warps, any write races with one of them; and if
 * all readers are of one warp, only a __syncwarp with a partial mask tells them apart. */
typedef struct sb_cell {
    touch write, reads[2], atomics[2];
    uint64_t split; /* when a narrow access moved this word's history to its bytes' cells */
} cell;

typedef struct race {
    const char *name;
    size_t offset;
    touch first, second;
    sb_access_kind first_kind, second_kind;
} race;

static SB_FAST_THREAD_LOCAL struct {
    sb_clocks *clocks;
    const char *overwritten; /* null unless a write that may race has yet to be judged */
    size_t bytes;
    char before[MOST_COMPARED];
    race suspected;
} state;

void sb_races_begin(sb_clocks *clocks) {
    state.clocks = clocks;
    state.overwritten = NULL;
}

bool sb_history_create(sb_history *history, size_t bytes) {
    history->words = calloc(bytes / WORD + 1, sizeof(cell));
    history->bytes = calloc(bytes + WORD, sizeof(cell));
    return history->words && history->bytes;
}

void sb_history_free(sb_history *history) {
    free(history->words);
    free(history->bytes);
    *history = (sb_history){0};
}

static struct sb_block_clock *own_clock(void) {
    return &state.clocks->blocks[sb_emu_here.slot];
}

void sb_order_block(void) {
    own_clock()->barrier = ++state.clocks->now;
}

void sb_order_lanes(uint32_t lanes) {
    const int warp = sb_emu_here.thread / LANES;
    const uint64_t now = ++state.clocks->now;
    if (lanes == UINT32_MAX) {
        own_clock()->whole_warp[warp] = now;
        return;
    }
    /* Each also learns what the others had waited for. */
    uint64_t(*after)[LANES] = &own_clock()->after_lane[warp * LANES], joined[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        for (int other = 0; other < LANES; other++)
            joined[other] = after[lane][other] > joined[other] ? after[lane][other] : joined[other];
        joined[lane] = now;
    }
    for (int lane = 0; lane < LANES; lane++)
        if (lanes >> lane & 1)
            memcpy(after[lane], joined, sizeof joined);
}

static inline bool same_warp(touch a, touch b) {
    return a.thread / LANES == b.thread / LANES;
}

static inline bool precedes(const struct sb_block_clock *clock, touch earlier, touch own) {
    if (earlier.time < clock->barrier || earlier.thread == own.thread)
        return true;
    return same_warp(earlier, own) &&
           (earlier.time < clock->whole_warp[own.thread / LANES] ||
            earlier.time < clock->after_lane[own.thread][earlier.thread % LANES]);
}

static void report(const race *found) {
    static const char *const did[] = {"read", "wrote", "atomically changed"};
    if (sb_emu_fault())
        return;
    sb_kernel_fail("race on shared memory: thread %d %s byte %zu of %s at %s, and thread %d %s it "
                   "at %s, with no %s between",
                   (int)found->first.thread, did[found->first_kind], found->offset, found->name,
                   sb_source_line_of(found->first.caller).text, (int)found->second.thread,
                   did[found->second_kind], sb_source_line_of(found->second.caller).text,
                   same_warp(found->first, found->second) ? "__syncwarp or __syncthreads"
                                                          : "__syncthreads");
}

void sb_finish_write(void) {
    if (state.overwritten && memcmp(state.overwritten, state.before, state.bytes) != 0)
        report(&state.suspected);
    state.overwritten = NULL;
}

static inline void remember(const struct sb_block_clock *clock, touch pair[2], touch own) {
    if (precedes(clock, pair[0], own))
        pair[0] = own;
    else if (precedes(clock, pair[1], own) || same_warp(pair[0], pair[1]))
        pair[1] = own;
}

/* Returns an earlier touch that races with this one, and its kind, or null. An earlier write is
 * the last to be tried, since a second write may prove harmless. */
static inline const touch *find_rival(const struct sb_block_clock *clock, const cell *place,
                                      touch own, sb_access_kind kind, sb_access_kind *rival_kind) {
    for (int i = 0; i < 2; i++) {
        *rival_kind = SB_READ;
        if (kind != SB_READ && !precedes(clock, place->reads[i], own))
            return &place->reads[i];
        *rival_kind = SB_ATOMIC;
        if (kind != SB_ATOMIC && !precedes(clock, place->atomics[i], own))
            return &place->atomics[i];
    }
    *rival_kind = SB_WRITE;
    return precedes(clock, place->write, own) ? NULL : &place->write;
}

static void suspect(const race *found, const char *address, size_t bytes) {
    if (found->first_kind != SB_WRITE || found->second_kind != SB_WRITE) {
        report(found);
    } else if (!state.overwritten) {
        state.suspected = *found;
        state.overwritten = address;
        state.bytes = bytes < MOST_COMPARED ? bytes : MOST_COMPARED;
        memcpy(state.before, address, state.bytes);
    }
}

void sb_record_access(sb_history *history, const char *name, size_t offset,
                      const sb_access *access) {
    const struct sb_block_clock *clock = own_clock();
    const sb_access_kind kind = access->kind;
    const touch own = {access->caller, state.clocks->now & ((UINT64_C(1) << 52) - 1),
                       (unsigned)sb_emu_here.thread % SB_EMU_MAX_THREADS};
    if (kind != SB_READ)
        sb_finish_write();
    for (size_t at = offset, end = offset + access->bytes, step; at < end; at += step) {
        cell *place = &history->words[at / WORD];
        step = WORD;
        if (place->split < clock->barrier && (at % WORD || end - at < WORD)) {
            for (size_t byte = 0; byte < WORD; byte++)
                history->bytes[at / WORD * WORD + byte] = *place;
            place->split = state.clocks->now;
        }
        if (place->split >= clock->barrier) {
            place = &history->bytes[at];
            step = 1;
        }
        sb_access_kind rival_kind;
        const touch *rival = find_rival(clock, place, own, kind, &rival_kind);
        if (rival)
            suspect(&(race){name, at, *rival, own, rival_kind, kind},
                    access->address + (at - offset), end - at);
        if (kind == SB_WRITE)
            place->write = own;
        else
            remember(clock, kind == SB_READ ? place->reads : place->atomics, own);
    }
}
