#include "harness/analysis/crossover/path.h"

#include <math.h>
#include <stdlib.h>

bool sb_path_create(sb_path *path, size_t steps, size_t choices, sb_error *error) {
    *path = (sb_path){steps, choices, calloc(steps, choices * sizeof(double)),
                      calloc(steps, sizeof(size_t))};
    return (path->costs && path->chosen) || SB_OUT_OF_MEMORY(error);
}

static size_t cheapest(const double *row, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (row[i] < row[best])
            best = i;
    return best;
}

void sb_path_choose(sb_path *path, double price_of_change) {
    const size_t width = path->choices;
    /* Each cost becomes that of the cheapest sequence that ends there. */
    for (size_t step = 1; step < path->steps; step++) {
        double *row = path->costs + step * width;
        const double *previous = row - width;
        const double by_changing = previous[cheapest(previous, width)] + price_of_change;
        for (size_t i = 0; i < width; i++)
            row[i] += fmin(previous[i], by_changing);
    }
    size_t choice = cheapest(path->costs + (path->steps - 1) * width, width);
    for (size_t step = path->steps; step-- > 0;) {
        const double *row = path->costs + step * width;
        const size_t best = cheapest(row, width);
        if (row[best] + price_of_change < row[choice])
            choice = best;
        path->chosen[step] = choice;
    }
}

size_t sb_path_stretch(const sb_path *path, size_t first) {
    size_t last = first;
    while (last + 1 < path->steps && path->chosen[last + 1] == path->chosen[first])
        last++;
    return last;
}

void sb_path_free(sb_path *path) {
    free(path->costs);
    free(path->chosen);
}
