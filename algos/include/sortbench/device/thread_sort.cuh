/* Comparators, and the networks among the items in one thread's registers.
 *
 * Every network takes its comparators from an argument `by`, which has two members:
 *
 *   order(items, low, high)                   a comparator between two of this thread's items
 *   keep(low, mine, theirs, i, partner, j)    this thread's half of a comparator between its item i
 *                                             and item j of the thread of rank `partner`
 *
 * ByWords is the default, and the fastest. ByComparator, in items.cuh, takes any order. */
#ifndef SORTBENCH_DEVICE_THREAD_SORT_CUH
#define SORTBENCH_DEVICE_THREAD_SORT_CUH

#include <sortbench/device/arrays.cuh>

namespace SB_LAYER {

#pragma pack(push, 4) /* padding would be shuffled too */
template <class Key, class Tag>
struct Tagged {
    Key key;
    Tag tag;
};
#pragma pack(pop)

template <class Key, class Tag>
SB_DEVICE bool operator<(Tagged<Key, Tag> a, Tagged<Key, Tag> b) {
    if constexpr (sizeof a == sizeof(uint64_t))
        return (uint64_t{a.key} << 32 | a.tag) < (uint64_t{b.key} << 32 | b.tag);
    else
        return (a.key < b.key) | ((a.key == b.key) & (a.tag < b.tag));
}

/* Finding the greater by arithmetic takes an instruction more, but relieves the pipe that compares.
 */
template <class T>
SB_DEVICE void order_words(T &low, T &high, [[maybe_unused]] bool by_arithmetic) {
    const T first = low;
    if constexpr (sizeof(T) == sizeof(uint32_t)) {
        low = lesser(first, high);
        high = by_arithmetic ? the_other(first, high, low) : greater(first, high);
    } else {
        const bool swapped = high < first;
        low = swapped ? high : first;
        copy_if(swapped, high, first);
    }
}

/* A side of a comparator that is the same in all threads. */
template <bool Low>
struct Always {
    SB_DEVICE operator bool() const { return Low; }
};

/* For unsigned words, bare or Tagged. Two that compare equal have the same bits. So two lanes can
 * never disagree about a tie, and a pad that ties with a real item cannot be told from it. */
struct ByWords {
    /* Many items a thread mean that throughput counts, and two comparators in five by arithmetic
     * load the pipes evenly. Few mean that latency counts. */
    template <class T, int Count>
    SB_DEVICE void order(Array<T, Count> &items, int low, int high) const {
        order_words(items[low], items[high], Count >= 16 && low % 5 < 2);
    }

    template <class T>
    SB_DEVICE T keep(bool low, T mine, T theirs, int /*i*/, int /*partner*/, int /*j*/) const {
        copy_if((theirs < mine) == low, mine, theirs);
        return mine;
    }

    template <bool Low, class T>
    SB_DEVICE T keep(Always<Low> /*low*/, T mine, T theirs, int /*i*/, int /*partner*/,
                     int /*j*/) const {
        return Low ? lesser(mine, theirs) : greater(mine, theirs);
    }
};

/* Orders each item with the one whose index differs in the bits of Mask, if there is one. */
template <int Mask, class T, int Count, class By = ByWords>
SB_DEVICE void compare_within(Array<T, Count> &items, const By &by = {}) {
    repeat<Count>([&](int i) {
        if (i < (i ^ Mask) && (i ^ Mask) < Count)
            by.order(items, i, i ^ Mask);
    });
}

/* The end of a bitonic merge: every stride from Stride down to one. */
template <int Stride, class T, int Count, class By = ByWords>
SB_DEVICE void halve_within(Array<T, Count> &items, [[maybe_unused]] const By &by = {}) {
    if constexpr (Stride > 0) {
        compare_within<Stride>(items, by);
        halve_within<Stride / 2>(items, by);
    }
}

/* Within each Span items, orders every odd run of Run with the next, item by item. */
template <int Span, int Run, class T, int Count, class By>
SB_DEVICE void order_odd_runs_within(Array<T, Count> &items, const By &by) {
    repeat<Count - Run>([&](int i) {
        if (i & Run && i / Span == (i + Run) / Span)
            by.order(items, i, i + Run);
    });
}

/* The end of an odd-even merge of Span items: every run length from Run down to one. */
template <int Span, int Run, class T, int Count, class By>
SB_DEVICE void finish_merge_within(Array<T, Count> &items, [[maybe_unused]] const By &by) {
    if constexpr (Run > 0) {
        order_odd_runs_within<Span, Run>(items, by);
        finish_merge_within<Span, Run / 2>(items, by);
    }
}

/* Merges the sorted halves of each Span items. */
template <int Span, class T, int Count, class By = ByWords>
SB_DEVICE void merge_within(Array<T, Count> &items, const By &by = {}) {
    compare_within<Span / 2>(items, by);
    finish_merge_within<Span, Span / 4>(items, by);
}

/* Sorts each Span items by odd-even merging, which in registers is the cheaper of Batcher's two.
 * Span is a power of two, and may reach past the last item. */
template <int Span, class T, int Count, class By = ByWords>
SB_DEVICE void sort_within(Array<T, Count> &items, [[maybe_unused]] const By &by = {}) {
    if constexpr (Span > 1) {
        sort_within<Span / 2>(items, by);
        merge_within<Span>(items, by);
    }
}

} // namespace SB_LAYER

#endif
