/* The executor, on sorts that misbehave in every way that can cost a worker. */
#include "harness/execute/executor.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { HANG_SECONDS = 30, MOST_STEPS = 8, LONG_INPUT = 1 << 18 };

/* Each letter of a script is a task, whose sort does what the letter says and then copies its
 * sorted input. The log gets a dot for a right result and a line for any other. */
static struct script {
    const char *steps;
    char log[1024];
    size_t delivered;
    int announcer;   /* a pipe's end, on which a hanging worker says that it has begun */
    unsigned *kills; /* shared with the workers */
} script;

static long sum_in_parallel(void) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(3)
    for (long i = 0; i < 100; i++)
        sum += i;
    return sum;
}

static sb_status misbehave(const sb_problem *problem, char step) {
    if (step == 'c')
        raise(SIGUSR1);
    if (step == 'x')
        _exit(0);
    if (step == 'k' || (step == 'K' && ++*script.kills % 2))
        raise(SIGKILL);
    if (step == 'h' || step == 'i')
        sleep(HANG_SECONDS);
    for (int i = 0; step == 'w' && i < 2 && write(script.announcer, "!", 1) == 1; i++)
        sleep(HANG_SECONDS / 2);
    if (step == 'p' && sum_in_parallel() != 4950)
        abort();
    memcpy(problem->keys_out, problem->keys_in, problem->count * sizeof(uint32_t));
    if (step == 't')
        ++*(uint32_t *)problem->keys_in;
    return SB_OK;
}

#define SORT(name, step)                                                                           \
    static sb_status name(const sb_problem *problem) {                                             \
        return misbehave(problem, step);                                                           \
    }
// clang-format off
SORT(sound, '-') SORT(crashes, 'c') SORT(exits, 'x') SORT(killed, 'k') SORT(killed_once, 'K')
SORT(hangs, 'h') SORT(announces, 'w') SORT(parallel, 'p') SORT(trespasses, 't')

static sb_status (*const sorts[128])(const sb_problem *) = {
    ['-'] = sound, ['r'] = sound, ['c'] = crashes, ['x'] = exits, ['k'] = killed,
    ['K'] = killed_once, ['h'] = hangs, ['i'] = hangs, ['w'] = announces, ['p'] = parallel,
    ['t'] = trespasses};
// clang-format on

static sb_algo algo_for(char step) {
    return (sb_algo){.abi_version = SB_ABI_VERSION,
                     .name = "scripted",
                     .keys = SB_BIT(SB_U32),
                     .values = SB_BIT(SB_VALUE_NONE),
                     .layouts = SB_ALL_LAYOUTS,
                     .run = sorts[(int)step]};
}

static bool deliver(void *context, size_t task, const sb_result *result, const double *ns,
                    size_t count, sb_error *error) {
    (void)context, (void)ns, (void)count;
    const sb_verdict *verdict = &result->verdict;
    const size_t used = strlen(script.log);
    assert_int_equal(task, script.delivered++);
    assert_int_equal(result->lost_worker,
                     sb_case_failed(verdict->status) && verdict->status != SB_CASE_WRONG);
    if (verdict->status == SB_CASE_OK)
        script.log[used] = '.';
    else
        snprintf(script.log + used, sizeof script.log - used, "<%s: %s>",
                 sb_case_status_names[verdict->status], verdict->detail);
    return script.steps[task] != 'r' || SB_FAIL(error, SB_EXIT_MACHINE, "the caller's own error");
}

static bool carry_on(sb_error *error) {
    return script.steps[script.delivered] != 'i' || SB_FAIL(error, SB_EXIT_MACHINE, "interrupted");
}

static sb_executor *open_executor(sb_error *error) {
    return sb_executor_open(
        &(sb_executor_setup){{.backend = SB_BACKEND_EMU}, .memory_share = 1, .carry_on = carry_on},
        error);
}

static bool play(const char *steps, sb_error *error) {
    static const uint32_t keys[] = {1, 2, 3};
    script = (struct script){steps, .announcer = script.announcer, .kills = script.kills};
    sb_algo algos[MOST_STEPS];
    sb_task tasks[MOST_STEPS];
    for (size_t i = 0; steps[i]; i++) {
        algos[i] = algo_for(steps[i]);
        tasks[i] = (sb_task){&algos[i], .seconds = steps[i] == 'h' ? 0.1 : 2 * HANG_SECONDS};
    }
    sb_executor *executor = open_executor(error);
    assert_non_null(executor);
    sb_set_input(executor, &(sb_case){.key = SB_U32, .n = 3}, keys, NULL);
    const bool ok = sb_execute_timed(executor, tasks, strlen(steps),
                                     &(sb_timed_run){SB_TIMING_NONE, .deliver = deliver}, error);
    sb_executor_close(executor);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
    return ok;
}

static void expect_log(const char *steps, const char *log) {
    sb_error error;
    assert_true(play(steps, &error));
    assert_string_equal(script.log, log);
}

static void expect_error(const char *steps, const char *log, const char *message) {
    sb_error error;
    assert_false(play(steps, &error));
    assert_string_equal(script.log, log);
    assert_int_equal(error.code, SB_EXIT_MACHINE);
    assert_non_null(strstr(error.message, message));
}

static void messages_arrive_whole_and_in_order(void **state) {
    (void)state;
    expect_log("", "");
    expect_log("----", "....");

    static uint32_t keys[LONG_INPUT], output[LONG_INPUT];
    for (uint32_t i = 0; i < LONG_INPUT; i++)
        keys[i] = i;
    sb_error error;
    sb_result result;
    const sb_algo algo = algo_for('-');
    sb_executor *executor = open_executor(&error);
    sb_set_input(executor, &(sb_case){.key = SB_U32, .n = LONG_INPUT}, keys, NULL);
    assert_true(sb_execute(executor, &(sb_task){.algo = &algo}, &result, &error));
    assert_true(sb_fetch_output(executor, (sb_items){output, NULL}, &error));
    assert_memory_equal(output, keys, sizeof keys);
    sb_executor_close(executor);
}

static void each_loss_costs_one_task(void **state) {
    (void)state;
    expect_log("-c-", ".<crashed: killed by SIGUSR1 (User defined signal 1)>.");
    expect_log("x-", "<crashed: exited with status 0>.");
    expect_log("-h-h", ".<timeout: no answer within 0.1 s>.<timeout: no answer within 0.1 s>");
    expect_log("t-", "<wrong: it changed element 0 of the input keys>.");
}

static void a_worker_that_is_killed_from_outside_is_replaced(void **state) {
    (void)state;
    script.kills =
        mmap(NULL, sizeof(unsigned), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(script.kills != MAP_FAILED);
    expect_log("K-K-", "....");
    assert_int_equal(*script.kills, 4);
}

static void errors_end_the_call(void **state) {
    (void)state;
    expect_error("-rh", "..", "the caller's own error");
    expect_error("-i", ".", "interrupted");
    expect_error("-k-", ".", "lack of memory: killed by SIGKILL");

    sb_error error;
    assert_null(sb_executor_open(&(sb_executor_setup){.device.index = 1 << 20}, &error));
    assert_non_null(strstr(error.message, "device"));
}

static void both_sides_may_use_openmp(void **state) {
    (void)state;
    assert_int_equal(sum_in_parallel(), 4950);
    expect_log("p", ".");
    assert_int_equal(sum_in_parallel(), 4950);
    expect_log("pxp", ".<crashed: exited with status 0>.");
}

/* A worker that outlived its parent would write to the pipe a second time. */
static void a_killed_parent_takes_its_worker_along(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t parent = fork();
    if (parent == 0) {
        sb_error error;
        script.announcer = ends[1];
        _exit(play("w", &error));
    }
    close(ends[1]);
    char byte = 0;
    assert_int_equal(read(ends[0], &byte, 1), 1);
    kill(parent, SIGKILL);
    assert_int_equal(waitpid(parent, NULL, 0), parent);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_parent_takes_its_worker_along),
        cmocka_unit_test(messages_arrive_whole_and_in_order),
        cmocka_unit_test(each_loss_costs_one_task),
        cmocka_unit_test(a_worker_that_is_killed_from_outside_is_replaced),
        cmocka_unit_test(errors_end_the_call),
        cmocka_unit_test(both_sides_may_use_openmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
