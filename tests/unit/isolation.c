/* The supervisor, on jobs whose steps misbehave in every way that a sort can. */
#include "harness/execute/supervisor.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { HANG_SECONDS = 30, BIG_MESSAGE = 1 << 20 };

/* Each letter of the script is a step. The log gets a dot for a result and a line for a loss. */
typedef struct script {
    const char *steps;
    size_t next;
    char log[1024];
    int witness; /* a pipe's end, on which a hanging worker says that it has begun */
} script;

static long sum_in_parallel(void) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(3)
    for (long i = 0; i < 100; i++)
        sum += i;
    return sum;
}

static void misbehave(const script *s, char step, sb_worker *worker) {
    if (step == 'c')
        raise(SIGUSR1);
    if (step == 'x')
        _exit(0);
    if (step == 'a')
        sb_worker_abandon(worker, "poisoned");
    if (step == 'h' || step == 'i')
        sleep(HANG_SECONDS);
    for (int i = 0; step == 'w' && i < 2 && write(s->witness, "!", 1) == 1; i++)
        sleep(HANG_SECONDS / 2);
    if (step == 'p' && sum_in_parallel() != 4950)
        abort();
}

static bool work(void *context, sb_worker *worker, sb_error *error) {
    static char message[BIG_MESSAGE];
    const script *s = context;
    for (size_t i = s->next; s->steps[i]; i++) {
        const char step = s->steps[i];
        sb_worker_begin(worker, i, step == 'h' ? 0.1 : 2 * HANG_SECONDS);
        misbehave(s, step, worker);
        sb_worker_end(worker);
        if (step == 'e')
            return SB_FAIL(error, SB_EXIT_USAGE, "the worker's own error");
        if (step == 'k')
            raise(SIGKILL);
        const size_t bytes = step == 'b' ? BIG_MESSAGE : 1;
        memset(message, step, bytes);
        sb_worker_send(worker, message, bytes);
        if (step == 'R')
            sb_worker_retire(worker);
        if (step == 'K')
            raise(SIGKILL);
    }
    return true;
}

static bool receive(void *context, const void *message, size_t bytes, sb_error *error) {
    script *s = context;
    const char step = s->steps[s->next++];
    assert_int_equal(bytes, step == 'b' ? BIG_MESSAGE : 1);
    assert_int_equal(((const char *)message)[bytes - 1], step);
    s->log[strlen(s->log)] = '.';
    return step != 'r' || SB_FAIL(error, SB_EXIT_MACHINE, "the supervisor's own error");
}

static bool lose(void *context, const sb_loss *loss, sb_error *error) {
    (void)error;
    script *s = context;
    assert_int_equal(loss->step, s->next++);
    const size_t used = strlen(s->log);
    snprintf(s->log + used, sizeof s->log - used, "<%s: %s>", loss->timed_out ? "timeout" : "crash",
             loss->detail);
    return true;
}

static bool idle(void *context, sb_error *error) {
    const script *s = context;
    return s->steps[s->next] != 'i' || SB_FAIL(error, SB_EXIT_MACHINE, "interrupted");
}

static bool supervise(script *s, sb_error *error) {
    return sb_supervise(&(sb_job){s, work, receive, lose, idle}, error);
}

static void expect_no_child(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static void expect_log(const char *steps, const char *log) {
    script s = {.steps = steps};
    sb_error error;
    assert_true(supervise(&s, &error));
    assert_string_equal(s.log, log);
    expect_no_child();
}

static void expect_error(const char *steps, const char *log, sb_exit code, const char *message) {
    script s = {.steps = steps};
    sb_error error;
    assert_false(supervise(&s, &error));
    assert_string_equal(s.log, log);
    assert_int_equal(error.code, code);
    assert_non_null(strstr(error.message, message));
    expect_no_child();
}

static void messages_arrive_whole_and_in_order(void **state) {
    (void)state;
    expect_log("", "");
    expect_log("-b-b", "....");
}

static void each_loss_costs_one_step(void **state) {
    (void)state;
    expect_log("-c-", ".<crash: killed by SIGUSR1 (User defined signal 1)>.");
    expect_log("xa-", "<crash: exited with status 0><crash: poisoned>.");
    expect_log("-h-h", ".<timeout: no answer within 0.1 s>.<timeout: no answer within 0.1 s>");
}

static void a_worker_that_ends_between_steps_is_replaced(void **state) {
    (void)state;
    expect_log("RRRRRR-", ".......");
    expect_log("K-K-", "....");
}

static void errors_end_the_job(void **state) {
    (void)state;
    expect_error("-e-", ".", SB_EXIT_USAGE, "the worker's own error");
    expect_error("-rh", "..", SB_EXIT_MACHINE, "the supervisor's own error");
    expect_error("-i", ".", SB_EXIT_MACHINE, "interrupted");
    expect_error("-k-", ".", SB_EXIT_MACHINE, "while no sort ran: killed by SIGKILL");
}

static void both_sides_may_use_openmp(void **state) {
    (void)state;
    assert_int_equal(sum_in_parallel(), 4950);
    expect_log("p", ".");
    assert_int_equal(sum_in_parallel(), 4950);
    expect_log("pap", ".<crash: poisoned>.");
}

/* A worker that outlived its supervisor would write to the pipe a second time. */
static void a_killed_supervisor_takes_its_worker_along(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t supervisor = fork();
    if (supervisor == 0) {
        sb_error error;
        _exit(supervise(&(script){.steps = "w", .witness = ends[1]}, &error));
    }
    close(ends[1]);
    char byte = 0;
    assert_int_equal(read(ends[0], &byte, 1), 1);
    kill(supervisor, SIGKILL);
    assert_int_equal(waitpid(supervisor, NULL, 0), supervisor);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_supervisor_takes_its_worker_along),
        cmocka_unit_test(messages_arrive_whole_and_in_order),
        cmocka_unit_test(each_loss_costs_one_step),
        cmocka_unit_test(a_worker_that_ends_between_steps_is_replaced),
        cmocka_unit_test(errors_end_the_job),
        cmocka_unit_test(both_sides_may_use_openmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
