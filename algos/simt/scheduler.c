/* Runs a grid on one host thread, in an order chosen to break careless kernels. Blocks start in a
 * shuffled order; a warp usually runs all the way to its next barrier before another moves at all;
 * and its lanes take their turns at random. Shared memory starts out as junk.
 *
 * A thread holds a fiber only from its first turn until it returns, so threads that never wait run
 * one after another on the same stack, with no switch. */
#include "algos/simt/scheduler.h"

#include "algos/simt/emulator.h"
#include "algos/simt/fiber.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { MAX_WARPS = SB_EMU_MAX_THREADS / 32, CACHE_LINE = 64 };
enum { PREEMPT_ONE_IN = 16, LEAVE_STICKY_BLOCK_ONE_IN = 16 };

/* A live lane is running, ready, meeting the rest of its warp, asleep, or at the barrier. */
typedef struct warp {
    struct block *block;
    int index, first_thread;
    unsigned live, ready, meeting;
    unsigned kind, size; /* of the exchange at which they meet */
    unsigned round;
    uint64_t unstarted;
    uint8_t lanes[SB_EMU_MAX_LANES]; /* the live ones: the ready first, then the one that runs */
    sb_emu_fiber fibers[SB_EMU_MAX_LANES];
    /* Two, since a lane may enter the next exchange before the others have read this one. */
    sb_emu_mailbox mailboxes[2];
} warp;

typedef struct block {
    uint32_t index;
    int slot, live, at_barrier;
    uint64_t ready_warps; /* but for the one that runs */
    void *shared;
    warp warps[MAX_WARPS];
} block;

typedef struct machine {
    sb_emu_grid grid;
    int warps_a_block;
    uint32_t blocks_started, next_block, block_step;
    sb_emu_fiber host;
    sb_stacks stacks;
    int idle_count;
    sb_emu_fiber idle[SB_MAX_FIBERS];
    block blocks[SB_EMU_RESIDENT_BLOCKS];
} machine;

static sb_emu_gpu gpu = {SB_EMU_DEFAULT_SMS, SB_EMU_DEFAULT_SHARED_KIB};

__thread sb_emu_place sb_emu_here;

static __thread struct {
    machine *machine;
    warp *warp;          /* the one that runs */
    sb_emu_fiber *fiber; /* where its running lane is to be saved */
    uint64_t random;
    sb_emu_counts counts;
    uint64_t most_shared_bytes;
    char fault[400];
    bool aborted;
} state __attribute__((tls_model("initial-exec")));

void sb_emu_set_gpu(sb_emu_gpu wanted) {
    gpu.sms = wanted.sms ? wanted.sms : SB_EMU_DEFAULT_SMS;
    gpu.shared_kib = wanted.shared_kib ? wanted.shared_kib : SB_EMU_DEFAULT_SHARED_KIB;
}

const char *sb_emu_gpu_options(void) {
    static char text[64];
    const bool usual = gpu.sms == SB_EMU_DEFAULT_SMS && gpu.shared_kib == SB_EMU_DEFAULT_SHARED_KIB;
    snprintf(text, sizeof text, " --sms %d --shared-kib %d", gpu.sms, gpu.shared_kib);
    return usual ? "" : text;
}

int sb_emu_sms(void) {
    return gpu.sms;
}

int sb_emu_shared_bytes(void) {
    return gpu.shared_kib * 1024;
}

void sb_emu_reset(uint64_t seed) {
    state.random = seed;
    state.counts = (sb_emu_counts){0};
    state.most_shared_bytes = 0;
    state.fault[0] = '\0';
}

sb_emu_counts sb_emu_counted(void) {
    return state.counts;
}

uint64_t sb_emu_most_shared_bytes(void) {
    return state.most_shared_bytes;
}

const char *sb_emu_fault(void) {
    return state.fault[0] ? state.fault : NULL;
}

bool sb_emu_fail(const char *format, ...) {
    if (state.fault[0])
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(state.fault, sizeof state.fault, format, arguments);
    va_end(arguments);
    return false;
}

/* Drawn at every switch, so it must cost next to nothing. */
static inline uint32_t random_below(uint32_t bound) {
    state.random = state.random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state.random >> 32) * bound >> 32);
}

uint32_t sb_emu_random_below(uint32_t bound) {
    return random_below(bound);
}

/* The first member above or below a random place. */
static int random_member(uint64_t set) {
    const uint32_t random = random_below(2 * MAX_WARPS);
    const uint64_t above = set >> random / 2 << random / 2, below = set ^ above;
    const int upwards = __builtin_ctzll(above ? above : set);
    const int downwards = 63 - __builtin_clzll(below ? below : set);
    return random % 2 ? upwards : downwards;
}

/* Makes a random ready lane of the running warp the one that runs. Returns whether it has yet to
 * start, and so has no fiber. */
static inline bool choose_lane(warp *own) {
    const unsigned chosen = random_below(own->ready), last = --own->ready;
    const uint8_t lane = own->lanes[chosen];
    own->lanes[chosen] = own->lanes[last];
    own->lanes[last] = lane;
    sb_emu_here.thread = own->first_thread + lane;
    state.fiber = &own->fibers[lane];
    if (!(own->unstarted >> lane & 1))
        return false;
    own->unstarted ^= UINT64_C(1) << lane;
    return true;
}

static void enter_warp(warp *next) {
    block *owner = next->block;
    owner->ready_warps &= ~(UINT64_C(1) << next->index);
    sb_emu_here.block = owner->index;
    sb_emu_here.slot = owner->slot;
    sb_emu_here.shared = owner->shared;
    sb_emu_here.mailbox = &next->mailboxes[next->round];
    state.warp = next;
}

/* Leaves the running warp for any that is ready, itself included. Returns null if none is. */
static warp *choose_warp(bool sticky) {
    const warp *own = state.warp;
    if (own && own->ready)
        own->block->ready_warps |= UINT64_C(1) << own->index;
    const uint32_t first = sticky && random_below(LEAVE_STICKY_BLOCK_ONE_IN)
                               ? (uint32_t)sb_emu_here.slot
                               : random_below(SB_EMU_RESIDENT_BLOCKS);
    for (uint32_t i = 0; i < SB_EMU_RESIDENT_BLOCKS; i++) {
        block *candidate = &state.machine->blocks[(first + i) % SB_EMU_RESIDENT_BLOCKS];
        if (candidate->ready_warps) {
            enter_warp(&candidate->warps[random_member(candidate->ready_warps)]);
            return state.warp;
        }
    }
    return NULL;
}

/* Thousands of threads have run since this warp did, so let its lanes' cache misses overlap. */
__attribute__((always_inline)) static inline warp *prefetch_stacks(warp *next) {
    if (!next || next->unstarted)
        return next;
    for (unsigned i = 0; i < next->ready; i++) {
        const char *stack = next->fibers[next->lanes[i]];
        __builtin_prefetch(stack);
        __builtin_prefetch(stack + CACHE_LINE);
    }
    return next;
}

/* To a lane of `next`, which is the running warp, or to the host if that is null. */
static inline sb_emu_handover hand_over(sb_emu_fiber *from, warp *next) {
    if (!next)
        return (sb_emu_handover){from, &state.machine->host};
    if (choose_lane(next))
        *state.fiber = state.machine->idle[--state.machine->idle_count];
    return (sb_emu_handover){from, state.fiber};
}

/* Out of line, so that the usual path, to another lane of the same warp, saves no registers. */
__attribute__((noinline)) static sb_emu_handover leave_warp(void) {
    return hand_over(state.fiber, prefetch_stacks(choose_warp(state.machine->grid.sticky)));
}

static void release_warp(warp *own) {
    state.counts.warp_exchanges +=
        own->kind == SB_EMU_BALLOT ? own->size : own->kind != SB_EMU_SYNC;
    own->meeting = 0;
    own->ready = own->live;
    own->round ^= 1;
    sb_emu_here.mailbox = &own->mailboxes[own->round];
    memset(sb_emu_here.mailbox->combined, 0, sizeof sb_emu_here.mailbox->combined);
}

static void release_block(block *own) {
    state.counts.barriers++;
    own->at_barrier = 0;
    for (int w = 0; w < state.machine->warps_a_block; w++) {
        own->warps[w].ready = own->warps[w].live;
        own->ready_warps |= (uint64_t)(own->warps[w].live != 0) << w;
    }
}

sb_emu_handover sb_emu_meet_block(void) {
    warp *own = state.warp;
    block *owner = own->block;
    owner->at_barrier++;
    if (own->ready)
        return hand_over(state.fiber, own);
    if (owner->at_barrier == owner->live)
        release_block(owner);
    return leave_warp();
}

sb_emu_handover sb_emu_meet_warp(sb_emu_exchange kind, unsigned size) {
    warp *own = state.warp;
    if (own->meeting++ == 0) {
        own->kind = kind;
        own->size = size;
    } else if (own->kind != kind || own->size != size) {
        return sb_emu_abort("the lanes of a warp reached different shuffles or votes");
    }
    if (own->ready)
        return hand_over(state.fiber, own);
    if (own->meeting != own->live)
        return leave_warp();
    release_warp(own);
    return random_below(PREEMPT_ONE_IN) ? hand_over(state.fiber, own) : leave_warp();
}

sb_emu_handover sb_emu_sleep(void) {
    return state.warp->ready ? hand_over(state.fiber, state.warp) : leave_warp();
}

void sb_emu_wake(uint64_t lanes, bool exchanged) {
    warp *own = state.warp;
    const uint8_t running = own->lanes[own->ready];
    for (unsigned i = own->ready + 1; i < own->live; i++) {
        const uint8_t lane = own->lanes[i];
        if (lanes >> lane & 1) {
            own->lanes[i] = own->lanes[own->ready + 1];
            own->lanes[own->ready++] = lane;
            own->lanes[own->ready] = running;
        }
    }
    state.counts.warp_exchanges += exchanged;
}

sb_emu_handover sb_emu_yield(void) {
    state.warp->ready++;
    return hand_over(state.fiber, choose_warp(false));
}

sb_emu_handover sb_emu_abort(const char *why) {
    sb_emu_fail("%s (block %" PRIu32 ", thread %d)", why, sb_emu_here.block, sb_emu_here.thread);
    state.aborted = true;
    return hand_over(state.fiber, NULL);
}

static void start_warp(block *owner, int index, const sb_emu_grid *grid) {
    warp *own = &owner->warps[index];
    own->block = owner;
    own->index = index;
    own->first_thread = index * grid->warp_size;
    const int rest = grid->threads - own->first_thread;
    own->live = own->ready = (unsigned)(rest < grid->warp_size ? rest : grid->warp_size);
    own->unstarted = UINT64_MAX >> (SB_EMU_MAX_LANES - own->live);
    for (int lane = 0; lane < SB_EMU_MAX_LANES; lane++)
        own->lanes[lane] = (uint8_t)lane;
    owner->ready_warps |= UINT64_C(1) << index;
}

static void start_next_block(machine *emulator, block *slot) {
    const sb_emu_grid *grid = &emulator->grid;
    emulator->blocks_started++;
    emulator->next_block = (emulator->next_block + emulator->block_step) % grid->blocks;
    slot->index = emulator->next_block;
    slot->live = grid->threads;
    memset(slot->shared, (int)random_below(254) + 1, grid->shared_bytes);
    for (int w = 0; w < emulator->warps_a_block; w++)
        start_warp(slot, w, grid);
}

/* The others may have been waiting for this thread alone. Returns the warp to run next. */
static warp *retire_thread(machine *emulator) {
    warp *own = state.warp;
    block *owner = own->block;
    own->lanes[own->ready] = own->lanes[--own->live];
    owner->live--;
    if (own->meeting && own->meeting == own->live)
        release_warp(own);
    if (own->ready)
        return own;
    if (owner->at_barrier && owner->at_barrier == owner->live)
        release_block(owner);
    if (owner->live == 0 && emulator->blocks_started < emulator->grid.blocks)
        start_next_block(emulator, owner);
    return prefetch_stacks(choose_warp(state.machine->grid.sticky));
}

static void fiber_main(void) {
    for (machine *emulator = state.machine;;) {
        emulator->grid.body(emulator->grid.closure);
        warp *next = retire_thread(emulator);
        if (next && choose_lane(next))
            continue;
        sb_emu_switch((sb_emu_handover){&emulator->idle[emulator->idle_count++],
                                        next ? state.fiber : &emulator->host});
    }
}

static void destroy_machine(void *doomed) {
    machine *emulator = doomed;
    for (int b = 0; b < SB_EMU_RESIDENT_BLOCKS; b++)
        free(emulator->blocks[b].shared);
    sb_stacks_free(&emulator->stacks);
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

static bool provide_for(machine *emulator, const sb_emu_grid *grid, int slot_index) {
    /* Exactly the size asked for, so that AddressSanitizer sees an overrun. */
    block *slot = &emulator->blocks[slot_index];
    slot->slot = slot_index;
    free(slot->shared);
    slot->shared = malloc(grid->shared_bytes ? grid->shared_bytes : 1);
    while (emulator->idle_count < (slot_index + 1) * grid->threads) {
        sb_emu_fiber fiber = sb_fiber_create(&emulator->stacks, fiber_main);
        if (!fiber)
            return false;
        emulator->idle[emulator->idle_count++] = fiber;
    }
    return slot->shared != NULL;
}

/* Stepping by a number that shares no factor with the count visits every block once. */
static uint32_t random_coprime(uint32_t count) {
    for (;;) {
        const uint32_t step = random_below(count) + 1;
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
    emulator->grid = *grid;
    emulator->warps_a_block = (grid->threads + grid->warp_size - 1) / grid->warp_size;
    emulator->blocks_started = 0;
    emulator->next_block = random_below(grid->blocks);
    emulator->block_step = random_coprime(grid->blocks);
    for (int b = 0; b < SB_EMU_RESIDENT_BLOCKS && (uint32_t)b < grid->blocks; b++) {
        if (!provide_for(emulator, grid, b))
            return sb_emu_fail("out of host memory");
        start_next_block(emulator, &emulator->blocks[b]);
    }
    sb_emu_here = (sb_emu_place){.threads = grid->threads, .blocks = grid->blocks};
    state.warp = NULL;
    state.aborted = false;
    sb_fiber_enter(&emulator->stacks, hand_over(&emulator->host, choose_warp(false)));
    if (state.aborted)
        return false;
    for (int b = 0; b < SB_EMU_RESIDENT_BLOCKS; b++) {
        if (emulator->blocks[b].live)
            return sb_emu_fail(
                "deadlock: lanes wait at a shuffle or vote for others that wait at a barrier");
    }
    return true;
}

bool sb_emu_launch(const sb_emu_grid *grid) {
    if (grid->blocks == 0 || grid->threads < 1 || grid->threads > SB_EMU_MAX_THREADS)
        return sb_emu_fail("a launch needs at least one block, of 1 to 1,024 threads");
    if (grid->shared_bytes > (size_t)sb_emu_shared_bytes())
        return sb_emu_fail("a launch asked for %zu bytes of shared memory, and a block can have %d",
                           grid->shared_bytes, sb_emu_shared_bytes());
    if (!state.machine && (!replace_machine(calloc(1, sizeof(machine))) || !state.machine))
        return sb_emu_fail("out of host memory");
    state.counts.launches++;
    if (grid->shared_bytes > state.most_shared_bytes)
        state.most_shared_bytes = grid->shared_bytes;
    if (run_grid(state.machine, grid))
        return true;
    replace_machine(NULL); /* its fibers are stranded in the middle of a kernel */
    return false;
}
