/* Sorts many independent ranges, each by the method that suits its length, with no word to the
 * host.
 *
 * The first launch reads the offsets. Its warps sort the short segments there and then, since to
 * list them would cost as much again. They put the medium ones in bins by length, which a
 * persistent grid sorts with one team of a block each; where shared memory allows, the last bin has
 * a counting sort instead, and takes longer segments. They cut the long ones into tiles, so that
 * the whole GPU can work on even a single one. If segments are long on average, `partition` takes
 * all of those but the very longest. A launch with nothing to do returns at once. */
#include "algos/bucket/block_bins.cuh"
#include "algos/bucket/partition.cuh"
#include "algos/primitives/network_sort.cuh"
#include "algos/radix/onesweep.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

/* A segment of class c has at most 2^c keys, but for the last medium class. */
constexpr int first_short_class = 2;
constexpr int first_medium_class = 8;
constexpr int long_class = 14;
constexpr int bin_count = long_class - first_medium_class;
constexpr uint64_t longest_short = 1 << (first_medium_class - 1);
constexpr uint64_t longest_network = 1 << (long_class - 1);

constexpr int first_roomy_class = 6; /* from here on, eight keys a lane save shuffles */
using TinyTeam = Team<vector_items, (1 << (first_roomy_class - 1)) / vector_items>;
using ShortTeam = Team<8, longest_short / 8>;
constexpr int triage_threads = 128;
constexpr size_t queue_offset = ShortTeam::shared_bytes(triage_threads);

constexpr int medium_items_log2 = 4;
using MediumTeam = Team<1 << medium_items_log2, (longest_network >> medium_items_log2)>;

/* If the bins of all medium segments would exceed the budget of double buffers, each of several
 * rounds takes those that begin in one part of the keys. The first also takes all the others. */
uint64_t keys_a_round(const sb_problem &problem, const Segments &segments) {
    if (problem.buffers != SB_BUFFERS_DOUBLE)
        return problem.count;
    uint64_t most = 0;
    for (int bin = 0; bin < bin_count; bin++)
        most += segments.most_longer_than(longest_short << bin);
    const uint64_t room = table_budget(problem, current_gpu()) / sizeof(PackedRange);
    /* Each bin needs half the room of the one before. */
    return most > room ? room / 2 * longest_short : problem.count;
}

struct Plan {
    Segments segments;
    uint64_t longest_medium, longest_partitioned;
    Extent round;
    uint64_t *binned; /* the onesweep's counters follow these, and one clearing serves both */
    Onesweep onesweep;
    PackedRange *bins[bin_count];

    Plan(const sb_problem &problem, Scratch &scratch)
        : segments(problem), longest_medium(greater(block_bins_capacity(problem), longest_network)),
          longest_partitioned(longest_medium), round{0, keys_a_round(problem, segments)},
          binned(scratch.take<uint64_t>(bin_count * divide_up(problem.count, round.length))),
          onesweep(problem, scratch, segments.most_longer_than(longest_medium),
                   longest_medium + 1) {
        /* The bins are done with before the onesweep begins. */
        scratch.borrow([&] {
            for (int bin = 0; bin < bin_count; bin++)
                bins[bin] = scratch.take<PackedRange>(most_in(bin));
        });
        if (onesweep.most_tiles > 0)
            onesweep.take_tables(scratch, Buffers(problem, scratch, onesweep.passes));
    }

    uint64_t most_in(int bin) const {
        const uint64_t longer_than = longest_short << bin;
        return lesser(segments.most_longer_than(longer_than),
                      divide_up(round.length, longer_than + 1));
    }

    SB_DEVICE bool is_in_round(Extent segment) const {
        const bool medium = segment.length > longest_short && segment.length <= longest_medium;
        const bool partitioned =
            segment.length > longest_medium && segment.length <= longest_partitioned;
        return medium ? segment.begin - round.begin < round.length
                      : round.begin == 0 && !partitioned;
    }

    SB_DEVICE int class_of(uint64_t length) const {
        if (length > longest_network)
            return length > longest_medium ? long_class : long_class - 1;
        return 32 - leading_zeros(uint32_t(length - 1) | ((1U << first_short_class) - 1));
    }
};

/* The lanes of a warp whose segments are of one class. */
struct Peers {
    int size_class;
    LaneMask lanes;

    SB_DEVICE bool include_me() const { return lanes >> lane_index() & 1; }
    SB_DEVICE int before_me() const { return count_ones(LaneMask(lanes & lanes_below())); }
};

template <class Tag, class Team, class Key>
SB_DEVICE void sort_short(const SortArgs<Key> &args, Peers peers, Range mine) {
    Range *queue =
        shared_memory<Range>() + queue_offset / sizeof(Range) + (thread_index() - lane_index());
    if (peers.include_me())
        queue[peers.before_me()] = mine;
    sync_warp();
    const int size_log2 = peers.size_class - lowest_member(uint32_t{Team::items});
    const int queued = count_ones(peers.lanes);
    SB_NO_UNROLL
    for (int first = 0; first < queued; first += warp_size >> size_log2) {
        const int own = first + (lane_index() >> size_log2);
        sort_range<Bitonic, Tag>(args, Team(1 << size_log2),
                                 own < queued ? queue[own] : Range{0, 0});
    }
    sync_warp();
}

SB_DEVICE void bin_medium(const Plan &plan, Peers peers, Extent mine) {
    const int bin = peers.size_class - first_medium_class;
    uint64_t first = 0;
    if (lane_index() == 0)
        first = atomic_add(&plan.binned[bin], uint64_t(count_ones(peers.lanes)));
    first = shuffle(first, 0);
    if (peers.include_me())
        plan.bins[bin][first + uint64_t(peers.before_me())] = PackedRange::of(mine);
}

SB_DEVICE void list_long(const Plan &plan, Peers peers, Extent mine) {
    const Onesweep &onesweep = plan.onesweep;
    if (mine.length > longest_segment)
        abort_kernel(); /* beyond the declared limit, which the host cannot check */
    uint64_t reserved = 0;
    if (peers.include_me())
        reserved = onesweep.reserve(mine.begin, mine.length);
    for (LaneMask rest = peers.lanes; rest; rest &= rest - 1) {
        const Extent segment = shuffle(mine, lowest_member(rest));
        onesweep.list(segment.begin, segment.length, shuffle(reserved, lowest_member(rest)));
    }
}

/* Of every min_warp_size threads, the first `per_group` read a segment each. */
template <class Tag, class Key>
SB_KERNEL(triage_threads, (sizeof(Item<Key, Tag>) == 4   ? 12
                           : sizeof(Item<Key, Tag>) == 8 ? 9
                                                         : 6))
void triage(SortArgs<Key> args, Plan plan, int per_group) {
    const uint64_t group =
        (uint64_t{block_index()} * triage_threads + unsigned(thread_index())) / min_warp_size;
    const int member = thread_index() % min_warp_size;
    const uint64_t segment = group * unsigned(per_group) + unsigned(member);
    const bool reads = member < per_group && segment < plan.segments.count;
    const Extent mine = reads ? plan.segments[segment] : Extent{0, 0};
    const Range range = mine.range();
    const bool wanted = mine.length && plan.is_in_round(mine);
    if (wanted && mine.length <= longest_short)
        prefetch_range(args.in.keys, args.codec.bytes, range, 0, 1);
    follow_previous_launch();

    const int own_class = wanted ? plan.class_of(mine.length) : 0;
    for (LaneMask waiting = ballot(own_class != 0); waiting;) {
        const int size_class = shuffle(own_class, lowest_member(waiting));
        const Peers peers = {size_class, ballot(own_class == size_class)};
        waiting &= ~peers.lanes;
        if (size_class < first_roomy_class)
            sort_short<Tag, TinyTeam>(args, peers, range);
        else if (size_class < first_medium_class)
            sort_short<Tag, ShortTeam>(args, peers, range);
        else if (size_class < long_class)
            bin_medium(plan, peers, mine);
        else
            list_long(plan, peers, mine);
    }
}

/* Longest first, so that the grid drains on its cheapest work. */
template <class Tag, class Key>
SB_KERNEL(longest_network >> medium_items_log2, 1)
void sort_bins(SortArgs<Key> args, Plan plan, int first_bin, int last_bin) {
    follow_previous_launch();
    uint64_t batch = block_index();
    for (int bin = last_bin; bin >= first_bin; bin--) {
        const int size_log2 = first_medium_class + bin - medium_items_log2;
        const uint64_t count = plan.binned[bin];
        const uint64_t batches = ((count << size_log2) + unsigned(block_size()) - 1) >>
                                 highest_member(uint32_t(block_size()));
        SB_NO_UNROLL
        for (; batch < batches; batch += block_count()) {
            const uint64_t own =
                (batch * unsigned(block_size()) + unsigned(thread_index())) >> size_log2;
            sort_range<Bitonic, Tag>(args, MediumTeam(1 << size_log2),
                                     own < count ? plan.bins[bin][own].range() : Range{0, 0});
        }
        batch -= batches;
    }
}

/* Enough segments to a warp to pay for reading their offsets, but few enough to fill the GPU. */
int segments_per_group(const Segments &segments, int sms) {
    constexpr uint64_t keys_per_group = 256, fewest = 6;
    const uint64_t mean = divide_up(segments.rows.keys, segments.count);
    const uint64_t worthwhile =
        mean > longest_short ? min_warp_size : greater(keys_per_group / mean, fewest);
    const uint64_t spread = divide_up(segments.count, uint64_t(sms) * 16);
    return int(lesser(lesser(worthwhile, spread), min_warp_size));
}

template <class Key, class Tag>
sb_status sort_up_to_medium(const sb_problem &problem, const Plan &plan) {
    SortArgs<Key> args(problem);
    if (plan.onesweep.buffers.start == Buffers::in_out)
        args.out = plan.onesweep.buffers.out; /* all segments must end in the same buffer */
    const Segments &segments = plan.segments;
    const int sms = plan.onesweep.tiling.gpu.sms;
    const int per_group = segments_per_group(segments, sms);
    const uint64_t triage_blocks =
        divide_up(segments.count, uint64_t(per_group) * triage_threads / min_warp_size);
    SB_TRY(launch<triage<Tag, Key>>({problem.stream, triage_blocks, triage_threads,
                                     queue_offset + triage_threads * sizeof(Range), chained},
                                    args, plan, per_group));

    constexpr int resident_threads = 2048;
    /* Only the last bin needs a block so large that its barriers would slow the others. */
    const auto launch_bins = [&](int first, int last) {
        const uint64_t most = plan.most_in(first);
        const int threads = int(longest_short << (last + 1) >> medium_items_log2);
        const uint64_t blocks = lesser(most, uint64_t(sms * resident_threads / threads));
        return most == 0 ? SB_OK
                         : launch<sort_bins<Tag, Key>>({problem.stream, blocks, threads,
                                                        MediumTeam::shared_bytes(threads), chained},
                                                       args, plan, first, last);
    };
    SB_TRY(launch_bins(0, bin_count - 2));
    constexpr int last = bin_count - 1;
    if (plan.longest_medium == longest_network)
        return launch_bins(last, last);
    return launch_block_bins(problem, args.out,
                             {plan.bins[last], plan.binned + last, plan.most_in(last)});
}

struct Layout {
    Plan plan;
    Scratch rest; /* for `partition` */

    /* Its launches cost several microseconds even with nothing to do. */
    Layout(const sb_problem &problem, Scratch &scratch) : plan(problem, scratch), rest(scratch) {
        const bool likely = problem.layout == SB_SEGMENTS && plan.onesweep.passes > 2 &&
                            plan.longest_medium > longest_network &&
                            problem.count / problem.segment_count > plan.longest_medium * 3 / 4;
        if (!likely || plan.onesweep.most_tiles == 0)
            return;
        const uint64_t longest = longest_partitioned_segment(problem);
        if (longest <= plan.longest_medium)
            return;
        Scratch with_partition = scratch;
        take_partition_scratch(problem, with_partition);
        if (with_partition.bytes() <= promised_scratch(problem)) {
            scratch = with_partition;
            plan.longest_partitioned = longest;
        }
    }
};

bool has_work(const sb_problem &problem) {
    return problem.count > 0 && sb_row_count(&problem) > 0;
}

size_t scratch_bytes(const sb_problem *problem) {
    return has_work(*problem) ? Scratch::bytes_for<Layout>(*problem) : 0;
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (!has_work(*problem))
        return SB_OK;
    if (problem->layout == SB_ROWS && Rows(*problem).length > longest_segment)
        return SB_UNSUPPORTED;
    Scratch scratch(*problem);
    Layout layout(*problem, scratch);
    Plan &plan = layout.plan;
    SB_TRY(scratch.check());
    plan.onesweep.buffers.report_result(*problem);
    SB_TRY(clear_words(plan.binned, plan.onesweep.histograms, problem->stream));
    for (; plan.round.begin < problem->count; plan.round.begin += plan.round.length) {
        SB_TRY(with_item_words(*problem, [&](auto key, auto tag) {
            return sort_up_to_medium<decltype(key), decltype(tag)>(*problem, plan);
        }));
        plan.binned += bin_count;
    }
    if (plan.longest_partitioned > plan.longest_medium)
        SB_TRY(launch_partition(*problem, plan.onesweep.buffers, layout.rest));
    return launch_onesweep(*problem, plan.onesweep);
}

constexpr uint64_t path_limits[] = {longest_short,
                                    longest_network / 2,
                                    longest_network,
                                    most_wide_keys,
                                    most_tagged_keys,
                                    most_bare_keys,
                                    0};

} // namespace

SB_SORT(segmented) = {
    SB_SORT_HEADER,
    .name = "segmented",
    .summary = "Many ranges in one call, binned by length on the device",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_length = longest_segment,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
