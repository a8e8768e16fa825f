/* Hands out a sweep's work. Tickets run through the tiles of each step in turn, and a step begins
 * when the tickets before it are done. Only a running block holds one, so no wait is in vain. */
#ifndef SB_ALGOS_RADIX_TICKETS_CUH
#define SB_ALGOS_RADIX_TICKETS_CUH

#include "algos/radix/sweep.cuh"

namespace sb::SB_TARGET {

constexpr int patience = 1 << 26; /* round trips to L2: most of a minute */

/* In step number s, a tile runs the s-th member of its span's set of passes, if there is one. */
struct Assignment {
    SpanTile tile;
    uint32_t number, passes;
    int step, later_passes;
    bool begins_step, ends_work;

    SB_DEVICE int pass() const {
        uint32_t rest = passes;
        for (int i = 0; i < step; i++)
            rest &= rest - 1;
        return lowest_member(rest);
    }
};

/* Lives in shared memory, where the block's first thread alone uses it. */
class Tickets {
public:
    SB_DEVICE void open(const Sweep &sweep) {
        tiles = sweep.tile_count();
        steps = count_ones(sweep.passes_to_run(sweep.counters->varying));
        later_passes = sweep.split && !sweep.listed ? count_ones(sweep.split->rest) : 0;
        step = 0;
        done = 0;
    }

    SB_DEVICE Assignment draw(const Sweep &sweep) {
        const uint32_t ticket = atomic_add(&sweep.counters->tickets, 1);
        const int own_step = int(ticket / tiles);
        const SpanTile tile = sweep.tile(ticket % tiles);
        const bool begins_step = own_step > step && step + 1 < steps;
        done += !begins_step;
        return {tile,
                ticket % tiles,
                sweep.passes_to_run(sweep.varying(tile.span)),
                own_step,
                later_passes,
                begins_step,
                own_step >= steps};
    }

    /* Reports the block's tickets of the step before, and waits for those of all other blocks. */
    SB_DEVICE void begin_step(const Sweep &sweep, int next) {
        fence_device();
        atomic_add(&sweep.counters->done, done);
        step = next;
        done = 1;
        const uint32_t awaited = step < steps ? unsigned(step) * tiles : 0;
        for (int trips = 0; load_relaxed(&sweep.counters->done) < awaited; trips++) {
            if (trips == patience)
                abort_kernel();
            back_off();
        }
        fence_device();
    }

private:
    uint32_t tiles;
    int steps, later_passes;
    int step;
    uint32_t done; /* the block's tickets of that step */
};

} // namespace sb::SB_TARGET

#endif
