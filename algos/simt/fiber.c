/* A fiber that is not running keeps its registers on its own stack, and is known by their address.
 * Below every stack lie pages that fault when it overflows. */
#include "algos/simt/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { GUARD_BYTES = 64 * 1024, STACK_BYTES = 192 * 1024 };

#ifdef __x86_64__
/* It ends in a jump, which the processor learns to predict. A return would be predicted to go back
 * to the fiber that called. */
__asm__(".pushsection .text\n"
        ".globl sb_emu_switch\n"
        ".type sb_emu_switch, @function\n"
        ".p2align 6\n"
        "sb_emu_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    pop %rax\n"
        "    jmp *%rax\n"
        ".size sb_emu_switch, . - sb_emu_switch\n"
        ".popsection");

static sb_emu_fiber prepare(char *stack, size_t bytes, void (*entry)(void)) {
    struct frame {
        uint64_t registers[6];
        void (*resume_at)(void);
        void *caller; /* null, which ends a backtrace */
    } *frame = (struct frame *)(stack + bytes) - 1;
    *frame = (struct frame){.resume_at = entry};
    return frame;
}
#else
/* Elsewhere ucontext gives a fiber its stack. Switches then use the compiler's own setjmp, which
 * unlike swapcontext makes no system call. */
#include <ucontext.h>

static _Thread_local struct {
    void (*entry)(void);
    sb_emu_fiber creator, created;
} starting;

/* The built-in longjmp may not share a function with its setjmp. */
__attribute__((noinline, no_sanitize_address)) static void resume(sb_emu_fiber fiber) {
    __builtin_longjmp(fiber, 1);
}

__attribute__((noinline, no_sanitize_address)) void sb_emu_switch(sb_emu_handover handover) {
    void *registers[5];
    if (__builtin_setjmp(registers) == 0) {
        *handover.from = registers;
        resume(*handover.to);
    }
}

static void begin(void) {
    void (*entry)(void) = starting.entry;
    sb_emu_switch((sb_emu_handover){&starting.created, &starting.creator});
    entry();
}

__attribute__((noinline, no_sanitize_address)) static sb_emu_fiber
prepare(char *stack, size_t bytes, void (*entry)(void)) {
    ucontext_t context;
    void *registers[5];
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    context.uc_link = NULL;
    makecontext(&context, begin, 0);
    starting.entry = entry;
    starting.creator = registers;
    if (__builtin_setjmp(registers) == 0)
        setcontext(&context);
    starting.creator = NULL;
    return starting.created;
}
#endif

/* An odd number of pages, or the stacks would fight over a few sets of the TLB. */
static size_t stride(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return ((GUARD_BYTES + STACK_BYTES) / page | 1) * page;
}

sb_emu_fiber sb_fiber_create(sb_stacks *stacks, void (*entry)(void)) {
    if (!stacks->mapping) {
        char *mapping = mmap(NULL, SB_MAX_FIBERS * stride(), PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (mapping == MAP_FAILED)
            return NULL;
        stacks->mapping = mapping;
    }
    const size_t index = (size_t)stacks->count;
    char *stack = stacks->mapping + (index + 1) * stride() - STACK_BYTES;
    if (mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
        return NULL;
    stacks->count++;
    /* If all began at one place in a page, they would fight over a few sets of the cache too. */
    const size_t stagger = index * 5 % 53 * 64;
    return prepare(stack, STACK_BYTES - stagger, entry);
}

/* AddressSanitizer takes all the fibers' stacks for one, so it need not hear of each switch. */
void sb_fiber_enter(const sb_stacks *stacks, sb_emu_handover handover) {
#ifdef __SANITIZE_ADDRESS__
    void *frames = NULL;
    const void *host_stack = NULL;
    size_t host_bytes = 0;
    __sanitizer_start_switch_fiber(&frames, stacks->mapping, (size_t)stacks->count * stride());
    __sanitizer_finish_switch_fiber(frames, &host_stack, &host_bytes);
    sb_emu_switch(handover);
    __sanitizer_start_switch_fiber(&frames, host_stack, host_bytes);
    __sanitizer_finish_switch_fiber(frames, NULL, NULL);
#else
    (void)stacks;
    sb_emu_switch(handover);
#endif
}

void sb_stacks_free(sb_stacks *stacks) {
    if (!stacks->mapping)
        return;
#ifdef __SANITIZE_ADDRESS__
    ASAN_UNPOISON_MEMORY_REGION(stacks->mapping, (size_t)stacks->count * stride());
#endif
    munmap(stacks->mapping, SB_MAX_FIBERS * stride());
    *stacks = (sb_stacks){0};
}
