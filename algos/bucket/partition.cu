/* A sample sort that moves the keys through global memory twice, however they are distributed.
 *
 *   1. A sample of each row is sorted, and gives up to 1,023 splitters (splitters.cuh).
 *   2. Each tile is sorted by bucket, and written back whole (tile_partition.cuh).
 *   3. A block gathers the pieces of each bucket (pieces.cuh), and sorts them (bin_sort.cuh).
 *
 * An array of more than some 20 million keys needs more buckets, and takes step 2 twice. The
 * buckets of the first level are the rows of the second, which gathers its tiles from their pieces.
 *
 * A bucket that is too long for a block is copied to its place by all blocks. That is the end of it
 * if its keys are all equal; otherwise the sample was unlucky, and onesweep sorts it there.
 * Launches with nothing to do return at once. */
#include "algos/bucket/partition.cuh"

#include "algos/bucket/partition_buckets.cuh"
#include "algos/bucket/partition_rows.cuh"
#include "algos/bucket/partition_tiles.cuh"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(prefix_radix);
SB_SORT_DECLARATION(segmented);

namespace {

template <class Key, class Tag>
using Plan = PartitionPlan<Key, Tag>;

/* The launches that follow the sample's sort. */
template <class Key, class Tag>
sb_status partition_and_sort(const sb_problem &problem, const Plan<Key, Tag> &plan) {
    const Buffers &buffers = plan.buffers;
    const auto sms = uint32_t(plan.gpu.sms);
    const auto stored_value_bytes = int(sb_value_bytes(problem.value));
    const auto moving = [&](Source from, Destination to) {
        SortArgs<Key> args(problem, from, {to.keys, plan.value_bytes ? to.values : nullptr});
        args.value_bytes = plan.value_bytes;
        return args;
    };
    const auto shape = [&](const Level<Key> &level, bool gathers) {
        const PartitionShape own = plan.shape_of(level.half, gathers);
        const int area = own.area_bytes(int(level.tile_keys), int(level.buckets), plan.value_bytes);
        return Launch{problem.stream, lesser(level.most.tiles, sms << level.half), own.threads,
                      size_t(own.header_bytes + area), chained};
    };
    const auto first_level = [&](const Level<Key> &level, Destination to) {
        const auto args = moving(buffers.in, to);
        return level.half ? launch<partition_input<Key, Tag, true>>(shape(level, false), args,
                                                                    level, stored_value_bytes)
                          : launch<partition_input<Key, Tag, false>>(shape(level, false), args,
                                                                     level, stored_value_bytes);
    };
    if (plan.coarse.buckets) {
        const Source between = {buffers.out.keys, plan.value_bytes ? buffers.out.values : nullptr};
        SB_TRY(first_level(plan.coarse, buffers.out));
        SB_TRY(launch<list_buckets<Key, Tag>>(
            {problem.stream, plan.coarse.buckets, listing_threads, sizeof(ListingShared), chained},
            plan));
        SB_TRY(launch<partition_again<Key, Tag>>(
            shape(plan.fine, true), moving(between, buffers.spare), plan, stored_value_bytes));
    } else {
        SB_TRY(first_level(plan.fine, buffers.spare));
    }

    const SortArgs<Key> to_out(problem, {}, buffers.out);
    SortArgs<Key> to_wanted = to_out;
    if (!sb_wants_keys(&problem))
        to_wanted.out.keys = nullptr;
    /* L2 still holds the keys of a few waves. */
    const uint32_t wave = plan.fine.rows.count() == 1 && plan.fine.shares > 3 * sms ? sms : 0;
    SB_TRY(
        launch<sort_buckets<Key, Tag>>({problem.stream, plan.fine.most.buckets, plan.finish.threads,
                                        sizeof(BucketPieces) + plan.finish.shared_bytes(), chained},
                                       to_wanted, plan, wave));
    if (plan.most_overfull(problem) == 0)
        return SB_OK;
    SB_TRY(launch<copy_long_buckets<Key, Tag>>(
        {problem.stream, 2 * uint64_t{sms}, copy_threads, sizeof(CopyShared), chained}, to_out,
        plan));
    return launch_onesweep(problem, plan.overfull);
}

/* Of an array or rows. */
template <class Key, class Tag>
struct Layout {
    sb_problem sample_sort = {};
    Plan<Key, Tag> plan;

    Layout(const sb_problem &problem, const Division<Key, Tag> &division, Scratch &scratch)
        : plan(problem, division, Buffers(problem, scratch, 2), scratch, sample_sort) {}

    sb_status sort(const sb_problem &problem) const {
        plan.buffers.report_result(problem);
        auto *counts = reinterpret_cast<uint32_t *>(plan.counts);
        SB_TRY(launch<draw_sample<Key>>(
            {problem.stream, divide_up(sample_sort.count, drawing_threads), drawing_threads},
            plan.buffers.template args<Key>(problem), plan.coarse.buckets ? plan.coarse : plan.fine,
            plan.sample, uint32_t(sample_sort.count), counts,
            uint32_t(plan.overfull.histograms - counts)));
        SB_TRY(SB_SORT_SYMBOL(auto).run(&sample_sort));
        return partition_and_sort(problem, plan);
    }
};

/* Calls use(its layout, its scratch) if the problem suits, and otherwise decline(another sort). */
template <class Use, class Decline>
auto with_layout(const sb_problem &problem, Use use, Decline decline) {
    return with_item_words(problem, [&](auto key, auto tag) {
        const Division<decltype(key), decltype(tag)> division(problem);
        if (division.fine.buckets) {
            Scratch scratch(problem);
            const Layout layout(problem, division, scratch);
            if (scratch.bytes() <= promised_scratch(problem))
                return use(layout, scratch);
        }
        return decline(problem.layout == SB_ARRAY ? SB_SORT_SYMBOL(prefix_radix)
                                                  : SB_SORT_SYMBOL(segmented));
    });
}

const sb_algo *delegate(const sb_problem *problem) {
    return with_layout(
        *problem, [](const auto &, const Scratch &) -> const sb_algo * { return nullptr; },
        [](const sb_algo &other) { return &other; });
}

size_t scratch_bytes(const sb_problem *problem) {
    return with_layout(
        *problem, [](const auto &, const Scratch &scratch) { return scratch.bytes(); },
        [&](const sb_algo &other) { return other.scratch_bytes(problem); });
}

sb_status run(const sb_problem *problem) {
    return with_layout(
        *problem,
        [&](const auto &layout, const Scratch &scratch) {
            SB_TRY(scratch.check());
            return layout.sort(*problem);
        },
        [&](const sb_algo &other) { return other.run(problem); });
}

/* Calls use(its plan, the sort of its samples). */
template <class Use>
auto with_segments_plan(const sb_problem &problem, const Buffers &buffers, Scratch &scratch,
                        Use use) {
    return with_item_words(problem, [&](auto key, auto tag) {
        using Key = decltype(key);
        using Tag = decltype(tag);
        sb_problem sample_sort = {};
        const Plan<Key, Tag> plan(problem, Division<Key, Tag>(problem), buffers, scratch,
                                  sample_sort);
        return use(plan, sample_sort);
    });
}

template <class Key, class Tag>
sb_status sort_segments(const sb_problem &problem, const Plan<Key, Tag> &plan,
                        const sb_problem &sample_sort) {
    const Segments segments(problem);
    const uint64_t longest_short = block_bins_capacity(problem);
    SB_TRY(clear_words(plan.counts, plan.overfull.histograms, problem.stream, chained));
    SB_TRY(launch<list_segments<Key, Tag>>(
        {problem.stream, lesser(segments.count, 2 * uint64_t(plan.gpu.sms)), listing_threads,
         sizeof(DividedRow), chained},
        plan.buffers.template args<Key>(problem), plan, segments, longest_short));
    SB_TRY(launch_block_bins(
        sample_sort, output_of(sample_sort),
        {plan.segment_samples, &plan.counts->segments, segments.most_longer_than(longest_short)}));
    return partition_and_sort(problem, plan);
}

} // namespace

uint64_t longest_partitioned_segment(const sb_problem &problem) {
    if (block_bins_capacity(problem) == 0)
        return 0;
    return with_item_words(problem, [&](auto key, auto tag) {
        return uint64_t{Division<decltype(key), decltype(tag)>(problem).longest_listed};
    });
}

void take_partition_scratch(const sb_problem &problem, Scratch &scratch) {
    with_segments_plan(problem, {}, scratch, [](const auto &, const sb_problem &) {});
}

sb_status launch_partition(const sb_problem &problem, const Buffers &buffers, Scratch scratch) {
    return with_segments_plan(problem, buffers, scratch,
                              [&](const auto &plan, const sb_problem &sample_sort) {
                                  return sort_segments(problem, plan, sample_sort);
                              });
}

SB_SORT(partition) = {
    SB_SORT_HEADER,
    .name = "partition",
    .summary = "Partitions by sampled splitters, then sorts each bucket in shared memory",
    .keys = SB_ALL_KEYS & ~SB_NARROW_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = longest_segment,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
