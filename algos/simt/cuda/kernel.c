/* Runs a CUDA kernel on the scheduler: indices in three dimensions, barriers, and warp functions
 * with masks. Each thread keeps its own books here before it asks the scheduler to let it wait. */
#include "algos/simt/cuda/kernel.h"

#include "algos/simt/cuda/shared_memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LANES = SB_EMU_WARP_SIZE, WARPS = SB_EMU_MAX_THREADS / LANES };

/* How often a warp's other lanes may be preempted before __activemask() stops waiting for them. */
enum { PATIENCE = 64 };

#define EACH_LANE(lane, mask)                                                                      \
    for (uint32_t rest_ = (mask), (lane) = 0; rest_ && ((lane) = lowest(rest_), true);             \
         rest_ &= rest_ - 1)

typedef struct warp_call {
    int64_t value; /* the argument, and then the result */
    const void *caller;
    uint32_t mask;
    uint8_t op, source;
} warp_call;

typedef struct cuda_warp {
    uint32_t live, at_barrier, asleep;
    uint32_t converging; /* those of the sleepers that are in __activemask() */
    int pauses;
    warp_call calls[LANES];
} cuda_warp;

typedef struct cuda_block {
    int live, asleep;
    sb_emu_votes arrived, passed; /* at the barrier, and at the last one */
    int barrier_line;             /* not told by its caller, which a compiler may clone or merge */
    const char *barrier_file;
    const void *barrier_caller;
    unsigned index[3];
    cuda_warp warps[WARPS];
} cuda_block;

typedef struct cuda_grid {
    cuda_block blocks[SB_EMU_RESIDENT_BLOCKS];
    unsigned thread_index[SB_EMU_MAX_THREADS][3];
} cuda_grid;

SB_FAST_THREAD_LOCAL const sb_emu_kernel *sb_running_kernel;
SB_FAST_THREAD_LOCAL unsigned sb_emu_thread_idx[3], sb_emu_block_idx[3];
SB_FAST_THREAD_LOCAL unsigned sb_emu_block_dim[3], sb_emu_grid_dim[3];
static SB_FAST_THREAD_LOCAL cuda_grid *running_grid;

static uint32_t lowest(uint32_t lanes) {
    return (uint32_t)__builtin_ctz(lanes);
}

unsigned sb_emu_thread_rank(void) {
    return (unsigned)sb_emu_here.thread;
}

static cuda_block *own_block(void) {
    return &running_grid->blocks[sb_emu_here.slot];
}

static cuda_warp *own_warp(void) {
    return &own_block()->warps[sb_emu_thread_rank() / LANES];
}

static uint32_t own_bit(void) {
    return 1U << sb_emu_thread_rank() % LANES;
}

void sb_kernel_fail(const char *format, ...) {
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sb_emu_fail("%s (%s, block %u)", text, sb_running_kernel->name, sb_emu_here.block);
}

void sb_kernel_stop(void) {
    sb_emu_switch(sb_emu_abort("the kernel was stopped"));
}

static void refuse(const char *why, const void *caller) {
    if (!sb_running_kernel) {
        sb_emu_fail("%s, at %s", why, sb_source_line_of(caller).text);
        return;
    }
    sb_kernel_fail("%s, at %s", why, sb_source_line_of(caller).text);
    sb_kernel_stop();
}

void sb_emu_refuse(const char *why) {
    refuse(why, SB_CALLER);
}

static void resume(void) {
    memcpy(sb_emu_thread_idx, running_grid->thread_index[sb_emu_here.thread],
           sizeof sb_emu_thread_idx);
    memcpy(sb_emu_block_idx, own_block()->index, sizeof sb_emu_block_idx);
    sb_shared_enter_block();
}

static int64_t fold(sb_emu_warp_op op, int64_t a, int64_t b) {
    switch (op) {
    case SB_WARP_MIN:
        return a < b ? a : b;
    case SB_WARP_MAX:
        return a < b ? b : a;
    case SB_WARP_AND:
        return a & b;
    case SB_WARP_OR:
        return a | b;
    case SB_WARP_XOR:
        return a ^ b;
    default:
        return a + b;
    }
}

static uint32_t lanes_holding(const int64_t *values, uint32_t members, int64_t value) {
    uint32_t same = 0;
    EACH_LANE(lane, members)
    same |= (uint32_t)(values[lane] == value) << lane;
    return same;
}

/* For the functions that give every lane the same result. */
static int64_t common_result(sb_emu_warp_op op, const int64_t *values, uint32_t members) {
    int64_t result = values[lowest(members)];
    if (op == SB_WARP_BALLOT)
        return lanes_holding(values, members, 1);
    if (op == SB_WARP_MATCH_ALL)
        return lanes_holding(values, members, result) == members ? members : 0;
    EACH_LANE(lane, members & (members - 1))
    result = fold(op, result, values[lane]);
    return result;
}

/* All the results are made at once, since a lane may reach its next call before another wakes. */
static void complete(cuda_warp *warp, sb_emu_warp_op op, uint32_t members) {
    int64_t values[LANES] = {0};
    EACH_LANE(lane, members)
    values[lane] = warp->calls[lane].value;
    if (op == SB_WARP_SYNC) {
        sb_order_lanes(warp->calls[lowest(members)].mask);
    } else if (op == SB_WARP_SHUFFLE) {
        const int64_t junk = sb_emu_random_below(UINT32_MAX) * INT64_C(0x7fffffff);
        EACH_LANE(lane, members) {
            const unsigned source = warp->calls[lane].source;
            warp->calls[lane].value = members >> source & 1 ? values[source] : junk;
        }
    } else if (op == SB_WARP_MATCH_ANY || op == SB_WARP_ACTIVE) {
        EACH_LANE(lane, members)
        warp->calls[lane].value = lanes_holding(values, members, values[lane]);
    } else {
        const int64_t result = common_result(op, values, members);
        EACH_LANE(lane, members)
        warp->calls[lane].value = result;
    }
    warp->asleep &= ~members;
    warp->converging &= ~members;
    own_block()->asleep -= __builtin_popcount(members);
    sb_emu_wake(members, op != SB_WARP_SYNC && op != SB_WARP_ACTIVE);
}

static void complete_if_all_came(cuda_warp *warp, const warp_call *call) {
    const uint32_t members = call->mask & warp->live;
    if (members & ~warp->asleep)
        return;
    EACH_LANE(lane, members)
    if (warp->calls[lane].mask != call->mask || warp->calls[lane].op != call->op)
        return;
    complete(warp, call->op, members);
}

static void report_deadlock(const cuda_block *block) {
    const cuda_warp *warp = block->warps;
    while (!warp->asleep)
        warp++;
    const uint32_t lane = lowest(warp->asleep);
    const warp_call *call = &warp->calls[lane];
    uint32_t other = lane;
    EACH_LANE(named, call->mask & warp->live)
    if (warp->at_barrier >> named & 1 || warp->calls[named].mask != call->mask ||
        warp->calls[named].op != call->op)
        other = named;
    const bool at_barrier = warp->at_barrier >> other & 1;
    sb_kernel_fail(
        "deadlock: lane %u waits at %s with mask 0x%08x for lane %u, which waits at %s "
        "in %s",
        lane, sb_source_line_of(call->caller).text, call->mask, other,
        sb_source_line_of(at_barrier ? block->barrier_caller : warp->calls[other].caller).text,
        at_barrier ? "__syncthreads" : "another function or with another mask");
    sb_kernel_stop();
}

/* Follows a thread's wait or return, for which the rest of its warp or block may be waiting. */
static void notice_stop(cuda_block *block, cuda_warp *warp) {
    if (warp->converging && (warp->asleep | warp->at_barrier) == warp->live)
        complete(warp, SB_WARP_ACTIVE, warp->converging);
    if (block->arrived.all + block->asleep < block->live || block->live == 0)
        return;
    if (block->asleep)
        report_deadlock(block);
    block->passed = block->arrived;
    block->arrived = (sb_emu_votes){0};
    for (int w = 0; w * LANES < sb_emu_here.threads; w++)
        block->warps[w].at_barrier = 0;
    sb_order_block();
}

sb_emu_votes sb_emu_barrier(bool vote, const char *file, int line) {
    cuda_block *block = own_block();
    sb_finish_write();
    if (block->arrived.all && block->barrier_line != line) {
        sb_kernel_fail(
            "race: the threads of a block reached different barriers, at %s:%d and %s:%d",
            basename(block->barrier_file), block->barrier_line, basename(file), line);
        sb_kernel_stop();
    }
    block->barrier_line = line;
    block->barrier_file = file;
    block->barrier_caller = SB_CALLER;
    block->arrived.all++;
    block->arrived.yes += vote;
    own_warp()->at_barrier |= own_bit();
    notice_stop(block, own_warp());
    sb_emu_switch(sb_emu_meet_block());
    resume();
    return block->passed;
}

int64_t sb_emu_warp(sb_emu_warp_op op, uint32_t mask, int64_t value, unsigned source) {
    cuda_warp *warp = own_warp();
    const uint32_t bit = own_bit();
    sb_finish_write();
    if (!(mask & bit))
        refuse("a lane called a warp function with a mask that leaves it out", SB_CALLER);
    warp_call *call = &warp->calls[lowest(bit)];
    *call = (warp_call){value, SB_CALLER, mask, (uint8_t)op, (uint8_t)source};
    warp->asleep |= bit;
    own_block()->asleep++;
    if (op == SB_WARP_ACTIVE) {
        warp->converging |= bit;
        warp->pauses = 0;
    } else {
        complete_if_all_came(warp, call);
    }
    notice_stop(own_block(), warp);
    if (warp->asleep & bit) {
        sb_emu_switch(sb_emu_sleep());
        resume();
    }
    return call->value;
}

void sb_emu_pause(void) {
    if (!sb_running_kernel)
        return;
    cuda_warp *warp = own_warp();
    sb_finish_write();
    if (warp->converging && ++warp->pauses > PATIENCE)
        complete(warp, SB_WARP_ACTIVE, warp->converging);
    sb_emu_switch(sb_emu_yield());
    resume();
}

static void unflatten(unsigned rank, const unsigned sizes[3], unsigned index[3]) {
    index[0] = rank % sizes[0];
    index[1] = rank / sizes[0] % sizes[1];
    index[2] = rank / sizes[0] / sizes[1];
}

static void begin_block(cuda_block *block) {
    block->live = sb_emu_here.threads;
    block->asleep = 0;
    block->arrived = (sb_emu_votes){0};
    unflatten(sb_emu_here.block, sb_emu_grid_dim, block->index);
    cuda_warp *warp = block->warps;
    for (int rest = block->live; rest > 0; rest -= LANES, warp++) {
        warp->live = rest < LANES ? (1U << rest) - 1 : UINT32_MAX;
        warp->at_barrier = warp->asleep = warp->converging = 0;
    }
    sb_shared_begin_block();
}

static void run_thread(void *unused) {
    (void)unused;
    cuda_block *block = own_block();
    if (block->live == 0)
        begin_block(block);
    resume();
    sb_running_kernel->body(sb_running_kernel->closure);
    sb_finish_write();
    cuda_warp *warp = own_warp();
    warp->live &= ~own_bit();
    block->live--;
    EACH_LANE(lane, warp->asleep & ~warp->converging)
    if (warp->asleep >> lane & 1)
        complete_if_all_came(warp, &warp->calls[lane]);
    notice_stop(block, warp);
}

static double volume(const unsigned sizes[3]) {
    return (double)sizes[0] * sizes[1] * sizes[2];
}

static bool check_shape(const sb_emu_kernel *kernel) {
    const unsigned *grid = kernel->grid, *block = kernel->block;
    if (volume(grid) < 1 || volume(grid) > INT32_MAX || grid[1] > 65535 || grid[2] > 65535)
        return sb_emu_fail("%s was launched on %u x %u x %u blocks; a grid has 1 to 2^31-1, and at "
                           "most 65,535 in y and z",
                           kernel->name, grid[0], grid[1], grid[2]);
    if (volume(block) < 1 || volume(block) > SB_EMU_MAX_THREADS || block[2] > 64)
        return sb_emu_fail("%s was launched with %u x %u x %u threads; a block has 1 to 1,024, and "
                           "at most 64 in z",
                           kernel->name, block[0], block[1], block[2]);
    if (volume(block) > kernel->max_threads)
        return sb_emu_fail("%s was launched with %.0f threads, and its __launch_bounds__ allow %u",
                           kernel->name, volume(block), kernel->max_threads);
    return true;
}

bool sb_emu_run_kernel(const sb_emu_kernel *kernel) {
    if (sb_running_kernel) {
        sb_kernel_fail("a kernel launched %s, and the emulator has no dynamic parallelism",
                       kernel->name);
        sb_kernel_stop();
    }
    if (!check_shape(kernel) || !sb_shared_begin_launch(kernel))
        return false;
    const sb_emu_grid shape = {.blocks = (uint32_t)volume(kernel->grid),
                               .threads = (int)volume(kernel->block),
                               .warp_size = LANES,
                               .sticky = true,
                               .body = run_thread};
    cuda_grid grid;
    for (int slot = 0; slot < SB_EMU_RESIDENT_BLOCKS; slot++)
        grid.blocks[slot].live = 0;
    for (int thread = 0; thread < shape.threads; thread++)
        unflatten((unsigned)thread, kernel->block, grid.thread_index[thread]);
    memcpy(sb_emu_block_dim, kernel->block, sizeof kernel->block);
    memcpy(sb_emu_grid_dim, kernel->grid, sizeof kernel->grid);
    sb_put_off_preemption();
    running_grid = &grid;
    sb_running_kernel = kernel;
    const bool finished = sb_emu_launch(&shape);
    sb_running_kernel = NULL;
    running_grid = NULL;
    return finished;
}
