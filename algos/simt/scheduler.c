/* Runs a grid on one host thread, in an order chosen to break careless kernels. Blocks start in a
 * shuffled order; a warp usually runs all the way to its next barrier before another moves at all;
 * and its lanes take their turns at random. Shared memory starts out as junk. */
#include "algos/simt/scheduler.h"

#include "algos/simt/emulator.h"
#include "algos/simt/fiber.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { MAX_WARPS = SB_EMU_MAX_THREADS / 32, PREEMPT_ONE_IN = 16 };

typedef struct thread {
    sb_fiber fiber;
    sb_emu_place place;
    struct block *block;
    struct warp *warp;
    uint64_t lane_bit;
} thread;

/* A live lane is ready, meeting the rest of its warp, or at the block's barrier. */
typedef struct warp {
    thread *lanes;
    uint64_t live, ready, meeting;
    size_t meeting_bytes;
    /* Two rounds' worth, since a lane may enter the next before the others have read this one. */
    unsigned round;
    uint64_t votes[2];
    unsigned char exchanged[2][64 * SB_EMU_MAX_EXCHANGE];
} warp;

typedef struct block {
    int live, at_barrier;
    uint64_t ready_warps;
    void *shared;
    thread threads[SB_EMU_MAX_THREADS];
    warp warps[MAX_WARPS];
} block;

typedef struct machine {
    const sb_emu_grid *grid;
    uint32_t blocks_started, next_block, block_step;
    thread *running;
    sb_fiber host;
    block blocks[SB_EMU_RESIDENT_BLOCKS];
} machine;

static _Thread_local struct {
    machine *machine;
    uint64_t random;
    sb_emu_counts counts;
    char fault[160];
    bool aborted;
} state;

void sb_emu_reset(uint64_t seed) {
    state.random = seed;
    state.counts = (sb_emu_counts){0};
    state.fault[0] = '\0';
}

sb_emu_counts sb_emu_counted(void) {
    return state.counts;
}

const char *sb_emu_fault(void) {
    return state.fault[0] ? state.fault : NULL;
}

static bool fail(const char *why) {
    snprintf(state.fault, sizeof state.fault, "%s", why);
    return false;
}

/* Drawn at every switch, so it must cost next to nothing. */
static uint32_t next_random(void) {
    state.random = state.random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state.random >> 32);
}

static int random_member(uint64_t set) {
    const uint32_t random = next_random();
    const unsigned pivot = random >> 26;
    const uint64_t above = set >> pivot << pivot;
    if (random >> 25 & 1)
        return __builtin_ctzll(above ? above : set);
    return 63 - __builtin_clzll(set != above ? set ^ above : set);
}

static void set_ready(block *owner, warp *changed, uint64_t lanes) {
    const uint64_t bit = UINT64_C(1) << (changed - owner->warps);
    changed->ready = lanes;
    owner->ready_warps = lanes ? owner->ready_warps | bit : owner->ready_warps & ~bit;
}

static thread *any_ready_thread(machine *emulator) {
    const uint32_t first = next_random();
    for (uint64_t i = 0; i < SB_EMU_RESIDENT_BLOCKS; i++) {
        block *candidate = &emulator->blocks[(first + i) % SB_EMU_RESIDENT_BLOCKS];
        if (candidate->ready_warps) {
            const warp *chosen = &candidate->warps[random_member(candidate->ready_warps)];
            return &chosen->lanes[random_member(chosen->ready)];
        }
    }
    return NULL;
}

static void run_another(thread *self, bool leave_warp) {
    machine *emulator = state.machine;
    const warp *own = self->warp;
    thread *next = own->ready && !leave_warp ? &own->lanes[random_member(own->ready)]
                                             : any_ready_thread(emulator);
    emulator->running = next;
    if (next != self)
        sb_fiber_switch(&self->fiber, next ? &next->fiber : &emulator->host);
}

static thread *stop_running(void) {
    thread *self = state.machine->running;
    set_ready(self->block, self->warp, self->warp->ready & ~self->lane_bit);
    return self;
}

static bool release_warp_if_met(block *owner, warp *own) {
    if (!own->meeting || own->meeting != own->live)
        return false;
    state.counts.warp_exchanges += own->meeting_bytes != 0;
    own->meeting = 0;
    own->round ^= 1;
    set_ready(owner, own, own->live);
    return true;
}

static bool release_block_if_met(block *own) {
    if (!own->at_barrier || own->at_barrier != own->live)
        return false;
    state.counts.barriers++;
    own->at_barrier = 0;
    const sb_emu_grid *grid = state.machine->grid;
    for (int w = 0; w * grid->warp_size < grid->threads; w++)
        set_ready(own, &own->warps[w], own->warps[w].live);
    return true;
}

static void meet_warp(size_t bytes) {
    thread *self = stop_running();
    warp *own = self->warp;
    if (own->meeting && own->meeting_bytes != bytes)
        sb_emu_abort("the lanes of a warp reached different shuffles or votes");
    own->meeting_bytes = bytes;
    own->meeting |= self->lane_bit;
    const bool met = release_warp_if_met(self->block, own);
    run_another(self, met && next_random() % PREEMPT_ONE_IN == 0);
}

const sb_emu_place *sb_emu_here(void) {
    return &state.machine->running->place;
}

void sb_emu_sync_block(void) {
    thread *self = stop_running();
    self->block->at_barrier++;
    run_another(self, release_block_if_met(self->block));
}

void sb_emu_sync_warp(void) {
    meet_warp(0);
}

uint64_t sb_emu_ballot(bool vote) {
    const thread *self = state.machine->running;
    uint64_t *votes = &self->warp->votes[self->warp->round];
    *votes = (self->warp->meeting ? *votes : 0) | (vote ? self->lane_bit : 0);
    meet_warp(1);
    return *votes;
}

const void *sb_emu_exchange(const void *mine, size_t bytes) {
    const thread *self = state.machine->running;
    unsigned char *all = self->warp->exchanged[self->warp->round];
    memcpy(all + (size_t)(self - self->warp->lanes) * bytes, mine, bytes);
    meet_warp(bytes);
    return all;
}

void sb_emu_yield(void) {
    run_another(state.machine->running, true);
}

void sb_emu_abort(const char *why) {
    thread *self = state.machine->running;
    snprintf(state.fault, sizeof state.fault, "%s (block %" PRIu32 ", thread %d)", why,
             self->place.block, self->place.thread);
    state.aborted = true;
    sb_fiber_switch(&self->fiber, &state.machine->host);
}

static void start_next_block(machine *emulator, block *slot) {
    const sb_emu_grid *grid = emulator->grid;
    emulator->blocks_started++;
    emulator->next_block = (emulator->next_block + emulator->block_step) % grid->blocks;
    slot->live = grid->threads;
    memset(slot->shared, (int)(next_random() % 254 + 1), grid->shared_bytes);
    for (int t = 0; t < grid->threads; t++) {
        thread *self = &slot->threads[t];
        const int lane = t % grid->warp_size;
        self->place = (sb_emu_place){grid, emulator->next_block, t, slot->shared};
        self->block = slot;
        self->warp = &slot->warps[t / grid->warp_size];
        self->lane_bit = UINT64_C(1) << lane;
        self->warp->lanes = self - lane;
        self->warp->live |= self->lane_bit;
        set_ready(slot, self->warp, self->warp->live);
    }
}

/* A fiber outlives its kernel, and serves the same thread of whichever block comes next. */
static void thread_main(void) {
    for (machine *emulator = state.machine;;) {
        emulator->grid->body(emulator->grid->closure);
        thread *self = stop_running();
        self->warp->live &= ~self->lane_bit;
        self->block->live--;
        release_warp_if_met(self->block, self->warp);
        release_block_if_met(self->block);
        if (self->block->live == 0 && emulator->blocks_started < emulator->grid->blocks)
            start_next_block(emulator, self->block);
        run_another(self, false);
    }
}

static void destroy_machine(void *doomed) {
    machine *emulator = doomed;
    for (int b = 0; b < SB_EMU_RESIDENT_BLOCKS; b++) {
        free(emulator->blocks[b].shared);
        for (int t = 0; t < SB_EMU_MAX_THREADS; t++)
            sb_fiber_destroy(&emulator->blocks[b].threads[t].fiber);
    }
    free(emulator);
}

static tss_t machine_owner;
static bool machine_owner_exists;

static void create_machine_owner(void) {
    machine_owner_exists = tss_create(&machine_owner, destroy_machine) == thrd_success;
}

/* The machine is freed when its host thread ends, or when another replaces it. */
static bool replace_machine(machine *replacement) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, create_machine_owner);
    if (state.machine)
        destroy_machine(state.machine);
    state.machine = replacement;
    return machine_owner_exists && tss_set(machine_owner, replacement) == thrd_success;
}

static bool prepare_slot(block *slot, const sb_emu_grid *grid) {
    /* Exactly the size asked for, so that AddressSanitizer sees an overrun. */
    free(slot->shared);
    slot->shared = malloc(grid->shared_bytes ? grid->shared_bytes : 1);
    for (int t = 0; t < grid->threads; t++) {
        sb_fiber *fiber = &slot->threads[t].fiber;
        if (!fiber->mapping && !sb_fiber_create(fiber, thread_main))
            return false;
    }
    return slot->shared != NULL;
}

/* Stepping by a number that shares no factor with the count visits every block once. */
static uint32_t random_coprime(uint32_t count) {
    for (;;) {
        const uint32_t step = next_random() % count + 1;
        uint32_t divisor = count;
        for (uint32_t rest = step; rest;) {
            const uint32_t remainder = divisor % rest;
            divisor = rest;
            rest = remainder;
        }
        if (divisor == 1)
            return step;
    }
}

static bool run_grid(machine *emulator, const sb_emu_grid *grid) {
    emulator->grid = grid;
    emulator->blocks_started = 0;
    emulator->next_block = next_random() % grid->blocks;
    emulator->block_step = random_coprime(grid->blocks);
    for (uint32_t b = 0; b < SB_EMU_RESIDENT_BLOCKS && b < grid->blocks; b++) {
        if (!prepare_slot(&emulator->blocks[b], grid))
            return fail("out of host memory");
        start_next_block(emulator, &emulator->blocks[b]);
    }
    state.aborted = false;
    emulator->running = any_ready_thread(emulator);
    sb_fiber_switch(&emulator->host, &emulator->running->fiber);
    if (state.aborted)
        return false;
    for (int b = 0; b < SB_EMU_RESIDENT_BLOCKS; b++) {
        if (emulator->blocks[b].live)
            return fail(
                "deadlock: lanes wait at a shuffle or vote for others that wait at a barrier");
    }
    return true;
}

bool sb_emu_launch(const sb_emu_grid *grid) {
    if (grid->blocks == 0 || grid->threads < 1 || grid->threads > SB_EMU_MAX_THREADS)
        return fail("a launch needs at least one block, of 1 to 1,024 threads");
    if (!state.machine && (!replace_machine(calloc(1, sizeof(machine))) || !state.machine))
        return fail("out of host memory");
    state.counts.launches++;
    if (run_grid(state.machine, grid))
        return true;
    replace_machine(NULL); /* its fibers are stranded in the middle of a kernel */
    return false;
}
