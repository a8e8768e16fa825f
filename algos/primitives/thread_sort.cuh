/* Comparators among the items in one thread's registers. */
#ifndef SB_ALGOS_PRIMITIVES_THREAD_SORT_CUH
#define SB_ALGOS_PRIMITIVES_THREAD_SORT_CUH

#include "algos/primitives/item.cuh"

namespace sb::SB_TARGET {

/* Many items a thread mean that throughput counts, and two comparators in five by arithmetic load
 * the pipes evenly. Few mean that latency counts. */
template <class T, int Count>
SB_DEVICE void order_at(Array<T, Count> &items, int low, int high) {
    order(items[low], items[high], Count >= 16 && low % 5 < 2);
}

/* Orders each item with the one whose index differs in the bits of Mask. */
template <int Mask, class T, int Count>
SB_DEVICE void compare_within(Array<T, Count> &items) {
    repeat<Count>([&](int i) {
        if (i < (i ^ Mask))
            order_at(items, i, i ^ Mask);
    });
}

/* The end of a bitonic merge: every stride from Stride down to one. */
template <int Stride, class T, int Count>
SB_DEVICE void halve_within(Array<T, Count> &items) {
    if constexpr (Stride > 0) {
        compare_within<Stride>(items);
        halve_within<Stride / 2>(items);
    }
}

/* Within each Span items, orders every odd run of Run with the next, item by item. */
template <int Span, int Run, class T, int Count>
SB_DEVICE void order_odd_runs_within(Array<T, Count> &items) {
    repeat<Count - Run>([&](int i) {
        if (i & Run && i / Span == (i + Run) / Span)
            order_at(items, i, i + Run);
    });
}

/* The end of an odd-even merge of Span items: every run length from Run down to one. */
template <int Span, int Run, class T, int Count>
SB_DEVICE void finish_merge_within(Array<T, Count> &items) {
    if constexpr (Run > 0) {
        order_odd_runs_within<Span, Run>(items);
        finish_merge_within<Span, Run / 2>(items);
    }
}

/* Merges the sorted halves of each Span items. */
template <int Span, class T, int Count>
SB_DEVICE void merge_within(Array<T, Count> &items) {
    compare_within<Span / 2>(items);
    finish_merge_within<Span, Span / 4>(items);
}

/* Sorts each Span items by odd-even merging, which in registers is the cheaper of Batcher's two. */
template <int Span, class T, int Count>
SB_DEVICE void sort_within(Array<T, Count> &items) {
    if constexpr (Span > 1) {
        sort_within<Span / 2>(items);
        merge_within<Span>(items);
    }
}

} // namespace sb::SB_TARGET

#endif
