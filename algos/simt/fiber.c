/* ucontext gives a fiber its stack. Switches then use the compiler's own setjmp, which unlike
 * swapcontext makes no system call. */
#include "algos/simt/fiber.h"

#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes)
#endif

enum { GUARD_BYTES = 64 * 1024, MAPPING_BYTES = 256 * 1024 };

static _Thread_local sb_fiber *starting;

#ifdef __SANITIZE_ADDRESS__
static _Thread_local sb_fiber *departed;

static void announce_departure(void **frames, sb_fiber *from, const sb_fiber *to) {
    departed = from;
    __sanitizer_start_switch_fiber(frames, to->stack, to->stack_bytes);
}

/* This is also how we learn where the host thread's stack lies. */
static void announce_arrival(void *frames) {
    __sanitizer_finish_switch_fiber(frames, &departed->stack, &departed->stack_bytes);
}
#else
static void announce_departure(void **frames, sb_fiber *from, const sb_fiber *to) {
    (void)frames, (void)from, (void)to;
}

static void announce_arrival(void *frames) {
    (void)frames;
}
#endif

bool sb_fiber_create(sb_fiber *fiber, void (*entry)(void)) {
    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0) {
        munmap(mapping, MAPPING_BYTES);
        return false;
    }
    /* Stacks that all began at one alignment would fight over a few cache sets. */
    const size_t stagger = (uintptr_t)mapping / MAPPING_BYTES % 128 * 320;
    *fiber = (sb_fiber){.entry = entry,
                        .mapping = mapping,
                        .stack = mapping + GUARD_BYTES,
                        .stack_bytes = MAPPING_BYTES - GUARD_BYTES - stagger};
    return true;
}

void sb_fiber_destroy(sb_fiber *fiber) {
    if (fiber->mapping) {
        ASAN_UNPOISON_MEMORY_REGION(fiber->mapping, MAPPING_BYTES);
        munmap(fiber->mapping, MAPPING_BYTES);
    }
    *fiber = (sb_fiber){0};
}

static void begin(void) {
    announce_arrival(NULL);
    void (*entry)(void) = starting->entry;
    starting->entry = NULL;
    entry();
}

__attribute__((noinline, no_sanitize_address)) static void start(sb_fiber *fiber) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = (void *)fiber->stack, .ss_size = fiber->stack_bytes};
    context.uc_link = NULL;
    makecontext(&context, begin, 0);
    starting = fiber;
    setcontext(&context);
}

/* The built-in longjmp may not share a function with its setjmp. */
__attribute__((noinline, no_sanitize_address)) static void resume(sb_fiber *fiber) {
    if (fiber->entry)
        start(fiber);
    __builtin_longjmp(fiber->registers, 1);
}

__attribute__((no_sanitize_address)) void sb_fiber_switch(sb_fiber *from, sb_fiber *to) {
    void *frames = NULL;
    if (__builtin_setjmp(from->registers) == 0) {
        announce_departure(&frames, from, to);
        resume(to);
    }
    announce_arrival(frames);
}
