/* A radix sort that moves the keys through global memory for their top digits only.
 *
 * Two random bytes leave 2^24 keys in runs of 256 that share a prefix, however wide the keys are.
 * So the sort picks the fewest top digits that promise runs which fit in a block; onesweep sorts on
 * those; and blocks sort the runs in one more pass. If a run is too long after all, onesweep sorts
 * it on the other digits, and no pass was wasted. A launch with nothing to do returns at once. */
#include "algos/radix/prefix_choice.cuh"
#include "algos/radix/run_cuts.cuh"
#include "algos/radix/run_sort.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(onesweep);

namespace {

struct Plan {
    Sweep whole, long_runs;
    Cells cells;
    Split *split;

    Plan(const sb_problem &problem, Scratch &scratch)
        : Plan(problem, scratch, Cells(problem, current_gpu())) {}

    template <class Key>
    SB_DEVICE Source between(const Job<Key> &job) const {
        return split->between(job, whole.buffers.spare);
    }

private:
    Plan(const sb_problem &problem, Scratch &scratch, const Cells &shape)
        : whole(problem, scratch), long_runs(problem, scratch, problem.count / shape.capacity),
          cells(shape), split(scratch.take<Split>(1)) {
        cells.cuts = scratch.take<Cut>(cells.count);
        whole.take_buffers(problem, scratch);
        long_runs.buffers = whole.buffers;
        long_runs.split = whole.split = split;
    }
};

constexpr int cut_threads = 256;
constexpr int cutters_per_sm = 8;

/* A warp for each cell. It lists the cell's last run if that is too long for a block. */
template <class Key>
SB_KERNEL(cut_threads, cutters_per_sm)
void find_cuts(Job<Key> job, Plan plan) {
    follow_previous_launch();
    if (!plan.split->rest)
        return;
    const Cells &cells = plan.cells;
    const Prefixes<Key> prefixes = {static_cast<const Key *>(plan.between(job).keys),
                                    uint32_t(plan.whole.keys), job.codec,
                                    plan.split->rest_bits(job.codec)};
    constexpr uint32_t warps = cut_threads / warp_size;
    for (uint32_t cell = block_index() * warps + unsigned(warp_index()); cell < cells.count;
         cell += block_count() * warps) {
        const Cut cut = prefixes.cut(cells, cell);
        if (lane_index() == 0)
            cells.cuts[cell] = cut;
        const uint32_t length = cut.end - cut.begin;
        if (length > cells.capacity) {
            const uint64_t place = lane_index() == 0 ? plan.long_runs.reserve(length) : 0;
            plan.long_runs.list(cut.begin, length, shuffle(place, 0));
        }
    }
}

/* Each block takes a stretch of cells. */
template <class Tag, class Key>
SB_KERNEL((Window<Key, Tag>::threads), windows_per_sm)
void sort_runs(Job<Key> job, Plan plan) {
    follow_previous_launch();
    if (!plan.split->rest)
        return;
    job.in = plan.between(job);
    const int rest_bits = plan.split->rest_bits(job.codec);
    constexpr uint32_t capacity = Window<Key, Tag>::capacity;
    const uint32_t stretch = divide_up(plan.cells.count, block_count());
    uint32_t cell = lesser(block_index() * stretch, plan.cells.count);
    const uint32_t end_cell = lesser(cell + stretch, plan.cells.count);
    Backoff backoff;
    for (uint32_t begin = cell ? plan.cells.cuts[cell - 1].end : 0; cell < end_cell;) {
        /* The last run goes with the others if they fit together, and otherwise on its own. */
        const Cut cut = plan.cells.cuts[cell];
        const uint32_t end =
            cut.end - begin <= capacity || begin == cut.begin ? cut.end : cut.begin;
        if (end > begin && end - begin <= capacity)
            shared_memory<RunSort<Key, Tag>>()->sort(job, {begin, int(end - begin)}, rest_bits,
                                                     backoff);
        begin = end;
        cell += end == cut.end;
    }
}

template <class Key, class Tag>
sb_status sort(const sb_problem &problem, const Plan &plan) {
    const Job<Key> job(problem);
    const Cells &cells = plan.cells;
    const auto sms = uint32_t(plan.whole.tiling.gpu.sms);
    const uint32_t cutters =
        lesser(divide_up(cells.count, cut_threads / min_warp_size), cutters_per_sm * sms);
    const uint32_t sorters = lesser(cells.count, windows_per_sm * sms);

    SB_TRY(clear_words(plan.whole.counters, plan.long_runs.summaries, problem.stream));
    SB_TRY(summarise_spans(problem, plan.whole));
    SB_TRY(launch(choose_prefix<Key>,
                  {problem.stream, 1, choice_threads, sizeof(ChoiceShared), chained}, job,
                  plan.whole, float(cells.capacity), plan.split));
    SB_TRY(sweep_spans(problem, plan.whole));
    SB_TRY(launch(find_cuts<Key>, {problem.stream, cutters, cut_threads, 0, chained}, job, plan));
    SB_TRY(launch(
        sort_runs<Tag, Key>,
        {problem.stream, sorters, Window<Key, Tag>::threads, sizeof(RunSort<Key, Tag>), chained},
        job, plan));
    return sort_spans(problem, plan.long_runs);
}

/* Whether there are digits to save, and shared memory to sort the runs in. */
bool suits(const sb_problem &problem) {
    const size_t shared = with_item_words(
        problem, [](auto key, auto tag) { return sizeof(RunSort<decltype(key), decltype(tag)>); });
    return problem.count > 0 && shared <= size_t(current_gpu().shared_bytes) &&
           passes_for(compared_bit_count(problem)) > fewest_digits_worth_saving;
}

size_t scratch_bytes(const sb_problem *problem) {
    return suits(*problem) ? Scratch::bytes_for<Plan>(*problem)
                           : SB_SORT_SYMBOL(onesweep).scratch_bytes(problem);
}

sb_status run(const sb_problem *problem) {
    if (!suits(*problem))
        return SB_SORT_SYMBOL(onesweep).run(problem);
    Scratch scratch(*problem);
    const Plan plan(*problem, scratch);
    SB_TRY(scratch.check());
    return with_item_words(*problem, [&](auto key, auto tag) {
        return sort<decltype(key), decltype(tag)>(*problem, plan);
    });
}

constexpr uint64_t path_limits[] = {Window<uint64_t, NoValue>::capacity,
                                    Window<uint32_t, NoValue>::capacity, 0};

} // namespace

SB_SORT(prefix_radix) = {
    SB_SORT_HEADER,
    .name = "prefix-radix",
    .summary = "A radix sort on the top digits only, then one pass that sorts the runs left",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = longest_span,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
};

} // namespace sb::SB_TARGET
