/* The supervisor's side of isolation: forks workers, reads their messages, and ends a hang. */
#include "harness/execute/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MS = 50, BLAMELESS_LOSSES = 3 };

/* The supervisor's view of one worker. */
typedef struct watch {
    const sb_job *job;
    sb_error *error;
    bool stopped; /* by a callback, which has set the error */
    sb_worker *worker;
    pid_t pid;
    int pipe;
    bool reaped;
    int status;
    uint64_t changes; /* the worker's count, when last seen */
    double waited;    /* seconds since that changed */
    bool killed;
} watch;

static bool system_failure(const char *action, sb_error *error) {
    return SB_FAIL(error, SB_EXIT_MACHINE, "cannot %s: %s", action, strerror(errno));
}

static bool start(watch *w) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return system_failure("make a pipe", w->error);
    *w->worker = (sb_worker){.pipe = ends[1]};
    w->pipe = ends[0];

    /* A child would wait for ever on OpenMP's threads, and would write buffered output again. */
    omp_pause_resource_all(omp_pause_hard);
    fflush(NULL);
    const pid_t supervisor = getpid();
    w->pid = fork();
    if (w->pid == 0) {
        close(ends[0]);
        sb_worker_main(w->job, w->worker, supervisor);
    }
    const bool started = w->pid > 0 || system_failure("start a worker", w->error);
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started;
}

/* Counts waits instead of reading a clock, so that a job stopped with Ctrl-Z does not time out. */
static void kill_if_late(watch *w) {
    const uint64_t changes = w->worker->changes;
    const double limit = w->worker->seconds;
    w->waited = changes == w->changes ? w->waited + WATCH_MS / 1e3 : 0;
    w->changes = changes;
    if (limit > 0 && w->waited >= limit) {
        w->killed = true;
        kill(w->pid, SIGKILL);
    }
}

static void watch_silence(watch *w, bool waited_in_full) {
    w->reaped = waitpid(w->pid, &w->status, WNOHANG) != 0;
    if (waited_in_full && !w->reaped && !w->killed)
        kill_if_late(w);
    w->stopped = w->job->idle && !w->job->idle(w->job->context, w->error);
}

/* False once the worker has gone and all that it wrote has been read. The end of the pipe alone
 * does not show that, since a sort's own child may hold it open. */
static bool read_all(watch *w, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        if (w->stopped)
            return false;
        struct pollfd input = {.fd = w->pipe, .events = POLLIN};
        const int ready = poll(&input, 1, w->reaped ? 0 : WATCH_MS);
        const ssize_t got = ready > 0 ? read(w->pipe, (char *)data + done, bytes - done) : -1;
        if (got == 0 || (ready == 0 && w->reaped))
            return false;
        if (got > 0)
            done += (size_t)got;
        else if (!w->reaped)
            watch_silence(w, ready == 0);
    }
    return true;
}

static bool relay_messages(watch *w) {
    for (size_t bytes = 0; read_all(w, &bytes, sizeof bytes);) {
        void *message = malloc(bytes ? bytes : 1);
        if (!message)
            return SB_OUT_OF_MEMORY(w->error);
        if (read_all(w, message, bytes))
            w->stopped = !w->job->receive(w->job->context, message, bytes, w->error);
        free(message);
    }
    return !w->stopped;
}

/* A worker that is already dying keeps its own cause of death. */
static void reap(watch *w) {
    if (!w->reaped) {
        kill(w->pid, SIGKILL);
        while (waitpid(w->pid, &w->status, 0) < 0 && errno == EINTR)
            continue;
    }
    close(w->pipe);
}

static sb_loss describe_loss(const watch *w) {
    const sb_worker *worker = w->worker;
    sb_loss loss = {.step = worker->step, .timed_out = w->killed};
    if (worker->state == SB_WORKER_ABANDONED) {
        loss.timed_out = false;
        snprintf(loss.detail, sizeof loss.detail, "%.500s", worker->error.message);
    } else if (loss.timed_out) {
        snprintf(loss.detail, sizeof loss.detail, "no answer within %g s", worker->seconds);
    } else if (WIFSIGNALED(w->status)) {
        const char *name = sigabbrev_np(WTERMSIG(w->status));
        snprintf(loss.detail, sizeof loss.detail, "killed by SIG%s (%s)", name ? name : "RT",
                 strsignal(WTERMSIG(w->status)));
    } else {
        snprintf(loss.detail, sizeof loss.detail, "exited with status %d", WEXITSTATUS(w->status));
    }
    return loss;
}

/* Decides what the end of a worker means for the job. */
static bool settle(const watch *w, unsigned *blameless_losses) {
    const sb_worker *worker = w->worker;
    if (worker->state == SB_WORKER_FINISHED || worker->state == SB_WORKER_RETIRED)
        return true;
    if (worker->state == SB_WORKER_FAILED) {
        *w->error = worker->error;
        return false;
    }
    /* It ended its step just as it was killed, and the next worker can take it from there. */
    if (w->killed && w->changes != worker->changes)
        return true;
    const sb_loss loss = describe_loss(w);
    if (worker->state == SB_WORKER_BETWEEN_STEPS)
        return ++*blameless_losses <= BLAMELESS_LOSSES ||
               SB_FAIL(w->error, SB_EXIT_MACHINE, "the worker was lost while no sort ran: %s",
                       loss.detail);
    return w->job->lose(w->job->context, &loss, w->error);
}

static bool run_worker(const sb_job *job, sb_worker *worker, unsigned *blameless_losses,
                       sb_error *error) {
    watch w = {.job = job, .error = error, .worker = worker};
    if (!start(&w))
        return false;
    const bool relayed = relay_messages(&w);
    reap(&w);
    return relayed && settle(&w, blameless_losses);
}

bool sb_supervise(const sb_job *job, sb_error *error) {
    sb_worker *worker =
        mmap(NULL, sizeof *worker, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (worker == MAP_FAILED)
        return system_failure("share memory with a worker", error);
    bool ok = true;
    for (unsigned blameless_losses = 0; ok && worker->state != SB_WORKER_FINISHED;)
        ok = run_worker(job, worker, &blameless_losses, error);
    munmap(worker, sizeof *worker);
    return ok;
}

#include <sys/prctl.h>
#include <sys/resource.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* Skips the exit handlers: they belong to the supervisor, and a poisoned runtime's may hang. */
static _Noreturn void leave(sb_worker *worker, sb_worker_state state) {
    worker->state = state;
    _exit(0);
}

void sb_worker_main(const sb_job *job, sb_worker *worker, pid_t supervisor) {
    /* The supervisor may have died before this request was made. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != supervisor)
        _exit(1);
    /* What Ctrl-C means is for the supervisor to say. */
    signal(SIGINT, SIG_IGN);
    /* Crashes are expected, and dumping gigabytes of core takes longer than a sweep. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* Unbuffered, so that a sort's last words survive its crash. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0);

    const bool finished = job->work(job->context, worker, &worker->error);
    sb_worker_end(worker);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    leave(worker, finished ? SB_WORKER_FINISHED : SB_WORKER_FAILED);
}

void sb_worker_begin(sb_worker *worker, uint64_t step, double seconds) {
    worker->changes++;
    worker->step = step;
    worker->seconds = seconds;
    worker->state = SB_WORKER_IN_STEP;
}

void sb_worker_end(sb_worker *worker) {
    worker->changes++;
    worker->seconds = 0;
    worker->state = SB_WORKER_BETWEEN_STEPS;
}

static void write_all(int pipe, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = write(pipe, (const char *)data + done, bytes - done);
        if (written < 0 && errno != EINTR)
            _exit(1);
        done += written < 0 ? 0 : (size_t)written;
    }
}

void sb_worker_send(sb_worker *worker, const void *message, size_t bytes) {
    write_all(worker->pipe, &bytes, sizeof bytes);
    write_all(worker->pipe, message, bytes);
}

void sb_worker_abandon(sb_worker *worker, const char *detail) {
    sb_error copy; /* `detail` may be the message that it replaces */
    sb_set_error(&copy, SB_EXIT_WRONG, "%s", detail);
    worker->error = copy;
    leave(worker, worker->state == SB_WORKER_IN_STEP ? SB_WORKER_ABANDONED : SB_WORKER_FAILED);
}

void sb_worker_retire(sb_worker *worker) {
    leave(worker, SB_WORKER_RETIRED);
}
