/* A block's keys in registers, when their number is known only at run time.
 *
 * Each warp holds some consecutive batches of four keys a lane, striped over its lanes. So it can
 * skip a batch with one branch, and finds every slot at a fixed distance from one register. Batches
 * are numbered from the warp's last, which makes batch 0 the only one that can lack keys. */
#ifndef SB_ALGOS_BUCKET_BATCHES_CUH
#define SB_ALGOS_BUCKET_BATCHES_CUH

#include "algos/primitives/memory.cuh"

namespace sb::SB_TARGET {

constexpr int batch_items = 4;

template <class T>
using Batch = Array<T, batch_items>;

/* A batch of numbers below 2^16, in two registers. */
class ShortBatch {
public:
    ShortBatch() = default;
    SB_DEVICE ShortBatch(const Batch<uint32_t> &numbers) // NOLINT(google-explicit-constructor)
        : pairs{settled(numbers[0] + (numbers[1] << 16)),
                settled(numbers[2] + (numbers[3] << 16))} {}

    SB_DEVICE uint32_t operator[](int i) const {
        return i % 2 ? pairs[i / 2] >> 16 : pairs[i / 2] & UINT16_MAX;
    }

private:
    uint32_t pairs[batch_items / 2];
};

template <int Items>
class Batches {
public:
    static constexpr int most = Items / batch_items;

    /* Always initialise these: a register that only some paths write is live from the start. */
    template <class T>
    using Of = Array<Batch<T>, most>;
    using Shorts = Array<ShortBatch, most>;

    /* For `slots` slots from `first` on. The block's size is a power of two. */
    SB_DEVICE explicit Batches(int slots, int first = 0) {
        const int all = int(divide_up(unsigned(slots), length));
        const int warps_log2 = highest_member(unsigned(block_size()) / warp_size);
        const int warp = shuffle(warp_index(), 0); /* which shows that the lanes agree */
        const int end = all * (warp + 1) >> warps_log2;
        count = end - (all * warp >> warps_log2);
        last = first + (end - 1) * length + lane_index();
        left = first + slots - last;
    }

    /* Slots lie `offset` from the lane's first in batch 0. */
    SB_DEVICE static constexpr int offset(int b, int i) { return i * warp_size - b * length; }
    SB_DEVICE int origin() const { return last; }
    SB_DEVICE int slot(int b, int i) const { return last + offset(b, i); }
    SB_DEVICE bool has(int b, int i) const { return b > 0 || i * warp_size < left; }

    /* In the order of the slots. */
    template <class Visit>
    SB_DEVICE void for_each(Visit visit) const {
        repeat<most>([&](int from_first) {
            if (most - 1 - from_first < count)
                visit(most - 1 - from_first);
        });
    }

    template <class Visit>
    SB_DEVICE void for_each_key(Visit visit) const {
        for_each([&](int b) {
            repeat<batch_items>([&](int i) {
                if (has(b, i))
                    visit(b, i);
            });
        });
    }

    /* Sets each batch of `target` to element(b, i), or to `missing` where there is no key. */
    template <class Target, class T, class Element>
    SB_DEVICE void fill(Target &target, T missing, Element element) const {
        for_each([&](int b) {
            target[b] = generate<batch_items>(
                [&](int i) { return has(b, i) ? T(element(b, i)) : missing; });
        });
    }

    /* Slot s is element s of `start`. */
    template <class Element>
    SB_DEVICE Of<Element> load(const Element *start) const {
        const Element *own = settled(start + last);
        Of<Element> elements = {};
        fill(elements, Element{0}, [&](int b, int i) { return own[offset(b, i)]; });
        return elements;
    }

private:
    static constexpr int length = batch_items * warp_size;
    int count, last, left;
};

} // namespace sb::SB_TARGET

#endif
