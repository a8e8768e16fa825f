/* The library's two calls, with a host sort, so that it runs on any machine. */
#include <sortbench/sortbench.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const float keys[] = {2.5f, NAN, 0.0f, -INFINITY, -0.0f, 1.0f};
    enum { COUNT = sizeof keys / sizeof *keys };
    float sorted[COUNT];
    sb_problem problem = {
        .size = sizeof problem, .count = COUNT, .key = SB_F32, .keys_in = keys, .keys_out = sorted};

    sb_status status = sb_scratch_bytes("cpu-radix", &problem, &problem.scratch_bytes);
    if (status == SB_OK) {
        if (posix_memalign(&problem.scratch, SB_SCRATCH_ALIGNMENT, problem.scratch_bytes) != 0)
            return EXIT_FAILURE;
        status = sb_sort("cpu-radix", &problem);
        free(problem.scratch);
    }
    if (status != SB_OK) {
        fprintf(stderr, "%s\n", sb_last_error());
        return EXIT_FAILURE;
    }
    for (int i = 0; i < COUNT; i++)
        printf("%g%c", sorted[i], i + 1 < COUNT ? ' ' : '\n');
    return EXIT_SUCCESS;
}
