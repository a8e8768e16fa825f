/* Which buffers the passes of a radix sort read and write. */
#ifndef SB_ALGOS_RADIX_ROUTE_CUH
#define SB_ALGOS_RADIX_ROUTE_CUH

#include "algos/primitives/job.cuh"

namespace sb::SB_TARGET {

/* The output and the spare take turns, so that the last pass lands in the output. */
template <class Key>
SB_HOST_DEVICE Destination holder(const Job<Key> &job, Destination spare, int passes_left) {
    return passes_left % 2 ? spare : job.out;
}

/* Keys are encoded from the first of `steps` passes to the last. A sort in two stages has `later`
 * passes after the first stage, and the second has `resumed` from where that left the keys. */
struct Route {
    Source from;
    Destination to;
    bool first, last;

    template <class Key>
    SB_HOST_DEVICE Route(const Job<Key> &job, Destination spare, int step, int steps, int later = 0,
                         bool resumed = false)
        : first(step == 0), last(step == steps - 1) {
        const int left = steps - step + later;
        from = first && !resumed ? job.in : holder(job, spare, left).as_source();
        to = holder(job, spare, left - 1);
    }
};

} // namespace sb::SB_TARGET

#endif
