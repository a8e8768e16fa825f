#include "harness/execute/worker.h"

#include "base/python.h"
#include "harness/device/device.h"

#include <errno.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum { WATCH_MS = 50, BUFFER_SLOTS = 8 };

typedef struct published_buffer {
    char name[32];
    uintptr_t begin, end;
} published_buffer;

/* The shared page. Only the worker writes to it, though from several threads. */
struct sb_step {
    _Atomic uint64_t changes; /* goes up whenever a step begins or ends */
    _Atomic double seconds;
    _Atomic size_t task;
    _Atomic bool excused;
    _Atomic bool open;
    _Atomic uintptr_t fault; /* its address */
    published_buffer buffers[BUFFER_SLOTS];
};

void sb_begin_step(sb_worker *worker, size_t task, bool excused, double seconds) {
    struct sb_step *step = worker->step;
    step->changes++;
    step->task = task;
    step->excused = excused;
    step->seconds = seconds;
    step->open = true;
}

void sb_end_step(sb_worker *worker) {
    worker->step->changes++;
    worker->step->seconds = 0;
    worker->step->open = false;
    memset(worker->step->buffers, 0, sizeof worker->step->buffers);
}

static struct sb_step *faulting_step;
static struct sigaction earlier_handler;

/* A real fault comes again when this returns, and then goes where it would have gone. */
static void note_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    sigaction(number, &earlier_handler, NULL);
    if (info->si_code > 0)
        faulting_step->fault = (uintptr_t)info->si_addr;
    else
        raise(number);
}

void sb_publish_buffer(sb_worker *worker, unsigned slot, const char *name, const void *data,
                       size_t bytes) {
    if (!faulting_step) {
        faulting_step = worker->step;
        sigaction(
            SIGSEGV,
            &(struct sigaction){.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            &earlier_handler);
    }
    published_buffer *buffer = &worker->step->buffers[slot];
    *buffer = (published_buffer){.begin = (uintptr_t)data, .end = (uintptr_t)data + bytes};
    strncpy(buffer->name, name, sizeof buffer->name - 1);
}

/* Says more of a fault in the unmapped pages beside a published buffer. */
static void trace_fault(const struct sb_step *step, sb_verdict *verdict) {
    const uintptr_t at = step->fault;
    const published_buffer *nearest = NULL;
    uintptr_t least = SB_HOST_FENCE_BYTES;
    for (const published_buffer *b = step->buffers; b < step->buffers + BUFFER_SLOTS; b++) {
        const uintptr_t distance = at < b->begin ? b->begin - at : at - b->end + 1;
        if (b->begin && distance > 0 && distance < least)
            nearest = b, least = distance;
    }
    if (nearest && at < nearest->begin)
        sb_convict(verdict, SB_FLAW_CRASH, SB_NOWHERE,
                   "it read or wrote before the %.31s, at byte -%zu (SIGSEGV)", nearest->name,
                   least);
    else if (nearest)
        sb_convict(verdict, SB_FLAW_CRASH, SB_NOWHERE,
                   "it read or wrote past the end of the %.31s, at byte %zu of %zu (SIGSEGV)",
                   nearest->name, at - nearest->begin, nearest->end - nearest->begin);
}

static void become_worker(pid_t parent) {
    /* The parent may have died before this request was made. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    /* What Ctrl-C means is for the parent to say. */
    signal(SIGINT, SIG_IGN);
    /* Crashes are expected, and dumping gigabytes of core takes longer than a whole run. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* Unbuffered, so that a sort's last words survive its crash. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0);
    /* OpenMP exits if it cannot start its threads, and no sort must get the blame for that. */
#pragma omp parallel
    atomic_thread_fence(memory_order_seq_cst);
}

bool sb_start_worker(sb_worker *worker, void (*serve)(sb_worker *worker, void *context),
                     void *context, sb_error *error) {
    int ends[2] = {-1, -1};
    struct sb_step *step =
        mmap(NULL, sizeof *step, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* A child would wait for ever on OpenMP's threads, and would write buffered output again. */
    omp_pause_resource_all(omp_pause_hard);
    fflush(NULL);
    const pid_t parent = getpid();
    const pid_t pid = step == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                          ? -1
                      : sb_python ? sb_python->fork()
                                  : fork();
    if (pid < 0) {
        sb_set_error(error, SB_EXIT_MACHINE, "cannot start a worker: %s", strerror(errno));
        for (int i = 0; i < 2 && ends[i] >= 0; i++)
            close(ends[i]);
        if (step != MAP_FAILED)
            munmap(step, sizeof *step);
        return false;
    }
    close(ends[pid != 0]);
    *worker = (sb_worker){
        .carry_on = worker->carry_on, .pid = pid, .socket = ends[pid == 0], .step = step};
    if (pid != 0)
        return true;
    become_worker(parent);
    if (sb_python)
        sb_python->enter_worker();
    serve(worker, context);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    _exit(0); /* the exit handlers are the parent's, and a poisoned runtime's may hang */
}

/* Counts waits instead of reading a clock, so that a job stopped with Ctrl-Z does not time out. */
static void kill_if_late(sb_worker *worker) {
    const uint64_t changes = worker->step->changes;
    const double limit = worker->step->seconds;
    worker->waited = changes == worker->changes ? worker->waited + WATCH_MS / 1e3 : 0;
    worker->changes = changes;
    if (limit > 0 && worker->waited >= limit) {
        worker->killed = true;
        if (sb_python)
            sb_python->note_stack(worker->pid);
        kill(worker->pid, SIGKILL);
    }
}

/* Waits until the socket is ready. Its end alone does not show that the worker has gone, since a
 * sort's own child may hold it open. */
static bool watch(sb_worker *worker, short events) {
    for (;;) {
        if (worker->carry_on && !worker->carry_on(&worker->interruption))
            return false;
        struct pollfd socket = {.fd = worker->socket, .events = events};
        const int ready = poll(&socket, 1, worker->reaped ? 0 : WATCH_MS);
        if (ready > 0 || worker->reaped)
            return ready > 0;
        worker->reaped = waitpid(worker->pid, &worker->status, WNOHANG) != 0;
        if (ready == 0 && !worker->reaped && !worker->killed)
            kill_if_late(worker);
    }
}

static bool transfer(sb_worker *worker, char *data, size_t bytes, short events) {
    const int flags = MSG_NOSIGNAL | (worker->pid ? MSG_DONTWAIT : 0);
    while (bytes > 0) {
        const ssize_t moved = events == POLLOUT ? send(worker->socket, data, bytes, flags)
                                                : recv(worker->socket, data, bytes, flags);
        if (moved > 0)
            data += moved, bytes -= (size_t)moved;
        else if (moved == 0 || !(errno == EINTR || (errno == EAGAIN && watch(worker, events))))
            return false;
    }
    return true;
}

bool sb_send(sb_worker *worker, const void *data, size_t bytes) {
    return transfer(worker, (char *)data, bytes, POLLOUT);
}

bool sb_receive(sb_worker *worker, void *data, size_t bytes) {
    return transfer(worker, data, bytes, POLLIN);
}

static sb_loss describe_loss(const sb_worker *worker) {
    const struct sb_step *step = worker->step;
    const int number = WIFSIGNALED(worker->status) ? WTERMSIG(worker->status) : 0;
    sb_loss loss = {.blamed = step->open, .task = step->task};
    if (worker->killed) {
        loss.blamed &= worker->changes == step->changes; /* it may have just ended that step */
        sb_convict(&loss.verdict, SB_FLAW_HANG, SB_NOWHERE, "no answer within %g s", step->seconds);
    } else if (number) {
        loss.blamed &= number != SIGKILL && number != SIGTERM && number != SIGHUP;
        sb_convict(&loss.verdict, SB_FLAW_CRASH, SB_NOWHERE, "killed by SIG%s (%s)",
                   sigabbrev_np(number) ? sigabbrev_np(number) : "RT", strsignal(number));
    } else {
        sb_convict(&loss.verdict, SB_FLAW_CRASH, SB_NOWHERE, "exited with status %d",
                   WEXITSTATUS(worker->status));
    }
    if (!worker->killed && step->fault)
        trace_fault(step, &loss.verdict);
    if (loss.blamed && step->excused)
        sb_excuse(&loss.verdict);
    return loss;
}

sb_loss sb_stop_worker(sb_worker *worker) {
    if (worker->pid == 0)
        return (sb_loss){0};
    if (!worker->reaped) {
        kill(worker->pid, SIGKILL); /* one that is already dying keeps its own cause of death */
        while (waitpid(worker->pid, &worker->status, 0) < 0 && errno == EINTR)
            continue;
    }
    const sb_loss loss = describe_loss(worker);
    close(worker->socket);
    munmap(worker->step, sizeof *worker->step);
    worker->pid = 0;
    return loss;
}
