/* The worker's side of isolation. */
#include "harness/execute/channel.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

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
