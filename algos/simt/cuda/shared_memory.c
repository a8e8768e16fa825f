#include "algos/simt/cuda/shared_memory.h"

#include "algos/simt/emulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <threads.h>

/* The range is cut into plots. A static variable has one, and the dynamic memory has the first few.
 */
enum {
    PLOT = 64 * 1024,
    MARGIN = (PLOT - SB_EMU_PLAIN_SHARED_BYTES) / 2,
    PLOTS = SB_SHARED_RANGE / PLOT,
    DYNAMIC_PLOTS = 2 * SB_EMU_MAX_SHARED_KIB * 1024 / PLOT,
    SLOTS = SB_EMU_RESIDENT_BLOCKS,
};

typedef struct variable {
    const void *key;
    const char *name;
    char *memory;
    size_t bytes, capacity;
    char *saved; /* a copy for each resident block */
    sb_history histories[SLOTS];
    uint64_t launch; /* the last that touched it */
    struct variable *next_in_use;
} variable;

/* A host thread's. */
typedef struct shared_memory {
    char *range; /* only what is touched takes memory */
    int static_count;
    int slot; /* the block whose contents are in place */
    uint64_t launch;
    size_t static_bytes;
    variable *in_use; /* those that this launch has touched */
    variable dynamic, statics[PLOTS - DYNAMIC_PLOTS];
    sb_clocks clocks;
} shared_memory;

SB_FAST_THREAD_LOCAL char *sb_shared_base;
static SB_FAST_THREAD_LOCAL shared_memory *own;

static void release(variable *v) {
    free(v->saved);
    v->saved = NULL;
    v->capacity = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        sb_history_free(&v->histories[slot]);
}

static void destroy(void *doomed) {
    shared_memory *memory = doomed;
    release(&memory->dynamic);
    for (int i = 0; i < memory->static_count; i++)
        release(&memory->statics[i]);
    if (memory->range != MAP_FAILED)
        munmap(memory->range, SB_SHARED_RANGE);
    free(memory);
}

static tss_t owner;
static bool owner_exists;

static void create_owner(void) {
    owner_exists = tss_create(&owner, destroy) == thrd_success;
}

static bool create(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, create_owner);
    shared_memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return sb_emu_fail("out of host memory");
    memory->range = mmap(NULL, SB_SHARED_RANGE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory->range == MAP_FAILED || !owner_exists || tss_set(owner, memory) != thrd_success) {
        destroy(memory);
        return sb_emu_fail("out of host memory");
    }
    own = memory;
    sb_shared_base = memory->range;
    own->dynamic =
        (variable){.name = "the extern __shared__ memory", .memory = sb_shared_base + PLOT};
    return true;
}

/* Variables outside functions are marked as set up before they are, all at once and perhaps by host
 * code. So no other thread may run until the caller has stored this result. */
void *sb_emu_shared_variable(const void *key, const char *name, size_t bytes) {
    sb_put_off_preemption();
    if (!own && !create())
        return NULL;
    if (!key)
        return own->dynamic.memory;
    int index = 0;
    while (index < own->static_count && own->statics[index].key != key)
        index++;
    if (index == PLOTS - DYNAMIC_PLOTS) {
        sb_emu_refuse("the emulator takes at most 8,160 __shared__ variables");
        return NULL;
    }
    if (index == own->static_count)
        own->statics[own->static_count++] =
            (variable){.key = key,
                       .name = name,
                       .bytes = bytes,
                       .memory = sb_shared_base + (DYNAMIC_PLOTS + index) * PLOT + MARGIN};
    return own->statics[index].memory;
}

static bool check_size(const sb_emu_kernel *kernel) {
    const size_t total = own->static_bytes + kernel->dynamic_bytes;
    char limit[128];
    if (total > (size_t)sb_emu_shared_bytes())
        snprintf(limit, sizeof limit, "a block can have %d", sb_emu_shared_bytes());
    else if (own->static_bytes > SB_EMU_PLAIN_SHARED_BYTES)
        snprintf(limit, sizeof limit, "at most 48 KiB can be static");
    else if (kernel->opted_bytes && kernel->dynamic_bytes > kernel->opted_bytes)
        snprintf(limit, sizeof limit, "cudaFuncSetAttribute allowed it %zu", kernel->opted_bytes);
    else if (!kernel->opted_bytes && total > SB_EMU_PLAIN_SHARED_BYTES)
        snprintf(limit, sizeof limit,
                 "more than 48 KiB needs cudaFuncAttributeMaxDynamicSharedMemorySize");
    else
        return true;
    return sb_emu_fail("%s asked for %zu bytes of shared memory, and %s", kernel->name, total,
                       limit);
}

bool sb_shared_begin_launch(const sb_emu_kernel *kernel) {
    if (!own && !create())
        return false;
    own->launch++;
    own->static_bytes = 0;
    own->in_use = NULL;
    own->dynamic.bytes = kernel->dynamic_bytes;
    sb_races_begin(&own->clocks);
    return check_size(kernel);
}

static char *copy_of(const variable *v, int slot) {
    return v->saved + (size_t)slot * v->bytes;
}

static void fill_with_junk(char *memory, size_t bytes) {
    memset(memory, (int)sb_emu_random_below(254) + 1, bytes);
}

void sb_shared_enter_block(void) {
    if (own->slot == sb_emu_here.slot)
        return;
    for (const variable *v = own->in_use; v; v = v->next_in_use) {
        memcpy(copy_of(v, own->slot), v->memory, v->bytes);
        memcpy(v->memory, copy_of(v, sb_emu_here.slot), v->bytes);
    }
    own->slot = sb_emu_here.slot;
}

void sb_shared_begin_block(void) {
    sb_shared_enter_block();
    for (const variable *v = own->in_use; v; v = v->next_in_use)
        fill_with_junk(v->memory, v->bytes);
    sb_order_block();
}

static bool provide_for(variable *v) {
    if (v->capacity >= v->bytes)
        return true;
    release(v);
    const size_t capacity = v->key ? v->bytes : (size_t)sb_emu_shared_bytes();
    v->saved = malloc(SLOTS * capacity);
    bool ok = v->saved;
    for (int slot = 0; ok && slot < SLOTS; slot++)
        ok = sb_history_create(&v->histories[slot], capacity);
    v->capacity = ok ? capacity : 0;
    return ok || sb_emu_fail("out of host memory");
}

/* Which variables a kernel has is known only as it touches them. */
static void start_using(variable *v) {
    own->static_bytes += v->key ? v->bytes : 0;
    if (!check_size(sb_running_kernel) || !provide_for(v)) {
        sb_kernel_stop();
        return;
    }
    fill_with_junk(v->saved, SLOTS * v->bytes);
    fill_with_junk(v->memory, v->bytes);
    v->launch = own->launch;
    v->next_in_use = own->in_use;
    own->in_use = v;
}

static void report_overrun(const variable *v, const sb_access *access) {
    const char *did = access->kind == SB_READ ? "read" : "wrote";
    const sb_source_line line = sb_source_line_of(access->caller);
    if (v->memory)
        sb_kernel_fail("thread %d %s %zu bytes at byte %td of %s, which has %zu, at %s",
                       sb_emu_here.thread, did, access->bytes, access->address - v->memory, v->name,
                       v->bytes, line.text);
    else
        sb_kernel_fail("thread %d %s far outside its shared memory, at %s", sb_emu_here.thread, did,
                       line.text);
    sb_kernel_stop();
}

void sb_shared_access(const sb_access *access) {
    const ptrdiff_t plot = (access->address - sb_shared_base) / PLOT;
    variable *v = plot < DYNAMIC_PLOTS ? &own->dynamic : &own->statics[plot - DYNAMIC_PLOTS];
    const size_t offset = (uintptr_t)access->address - (uintptr_t)v->memory;
    if (offset >= v->bytes || access->bytes > v->bytes - offset)
        report_overrun(v, access);
    if (v->launch != own->launch)
        start_using(v);
    sb_record_access(&v->histories[own->slot], v->name, offset, access);
}
