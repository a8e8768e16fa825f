/* One block sorts some thousands of keys in shared memory, in one step rather than digit by digit.
 *
 * It is a counting sort with about one bin for each key, spread over the keys' own range. That
 * leaves every key a few places from home, and small networks finish the sort. The order in which
 * atomics land makes no difference, since the networks compare whole items. If a bin is crowded,
 * the block sorts digit by digit instead, so no input is quadratic. Values stay out of it: a key
 * carries the slot that it came from, and its value is fetched at the end. */
#ifndef SB_ALGOS_BUCKET_BIN_SORT_CUH
#define SB_ALGOS_BUCKET_BIN_SORT_CUH

#include "algos/bucket/batches.cuh"
#include "algos/bucket/scale.cuh"
#include "algos/bucket/swizzled.cuh"
#include "algos/primitives/item.cuh"
#include "algos/radix/digits.cuh"

namespace sb::SB_TARGET {

/* A thread's keys and their bins must fit in its registers. */
template <class Key, class Tag>
struct BinSortShape {
    static constexpr bool wide = sizeof(Key) == sizeof(uint64_t);
    static constexpr int most_threads = wide ? 512 : 1024;
    static constexpr int items = wide ? 44 : is_value<Tag> ? 24 : 28;

    int threads, capacity;
    int element_bytes; /* of keys or staged values, whichever are wider */
    int most_bin_vectors;

    /* As many keys as `bytes` of shared memory and these threads allow. */
    BinSortShape(int block_threads, int bytes, int value_bytes)
        : threads(block_threads), element_bytes(greater(int{sizeof(Key)}, value_bytes)) {
        constexpr int row = batch_items * max_warp_size;
        const int slots = (bytes - int{sizeof(BlockReducer::Shared)}) / slot_bytes() - padding;
        capacity = lesser(slots / row * row, items * threads);
        most_bin_vectors = (area_bytes() / int{sizeof(Vector)} / threads - 1) | 1;
    }

    SB_HOST_DEVICE int area_bytes() const { return (capacity + padding) * element_bytes; }

    size_t shared_bytes() const {
        return sizeof(BlockReducer::Shared) + size_t((capacity + padding) * slot_bytes());
    }

    /* The counters of a digit pass share the area. */
    bool is_usable() const {
        return size_t(area_bytes()) >= DigitRanker<most_threads>::bytes_for(threads);
    }

private:
    static constexpr int padding = 64;

    int slot_bytes() const { return element_bytes + (is_value<Tag> ? int{sizeof(uint16_t)} : 0); }
};

template <class Key, class Tag>
class BinSort {
    using Shape = BinSortShape<Key, Tag>;
    using Slots = Batches<Shape::items>;
    using Words = typename Slots::template Of<Key>;
    using Shorts = typename Slots::Shorts;

public:
    BlockReducer reducer;

    /* `memory` has the shape's shared_bytes(). */
    SB_DEVICE BinSort(const Shape &shape, char *memory)
        : reducer(*reinterpret_cast<BlockReducer::Shared *>(memory)),
          area(memory + sizeof(BlockReducer::Shared)), words{area}, tags{area + shape.area_bytes()},
          bin_vectors(shape.most_bin_vectors) {}

    /* Sorts the `out.length` keys that source.load() finds in `args.in` into that range of
     * `args.out`. The source can ask L2 for what is wanted next: in look_ahead() once the keys have
     * come, and in prefetch_next() once the values have. */
    template <class Source>
    SB_DEVICE void sort(const SortArgs<Key> &args, const Source &source, Range out) {
        const Slots slots(out.length);
        Words own = source.template load<Key>(args.in.keys, slots);
        const int vectors = (out.length - 1) >> highest_member(4 * unsigned(block_size()));
        bin_vectors = lesser((vectors + 1) | 1, bin_vectors);
        clear_bins();
        if (!Source::encoded)
            slots.for_each([&](int b) { own[b] = args.codec.encode(own[b]); });
        if (is_value<Tag> && args.codec.lossy)
            slots.for_each_key([&](int b, int i) { own[b][i] = args.codec.compared(own[b][i]); });
        Bounds<Key> bounds;
        slots.for_each_key([&](int b, int i) { bounds.include(own[b][i]); });
        bounds = reducer.bounds(bounds);
        source.look_ahead(args, out.length);

        Shorts places = {}; /* at first, the bins */
        const int rounds = count_bins(own, slots, bounds, args.codec, places);
        if (rounds == crowded) {
            sort_by_digits(own, slots, bounds);
        } else {
            slots.fill(places, 0U,
                       [&](int b, int i) { return atomic_add(&bins()[places[b][i]], 1); });
            sync_block();
            /* Keys that lie close together leave room in their word for the slot. */
            const int spare_bits = lesser(8 * int{sizeof(Key)} - bounds.width(), 16);
            if (is_value<Tag> && out.length < 1 << spare_bits) {
                const uint32_t factor = settled(1U << spare_bits);
                place_and_settle<NoValue>(slots, places, out.length, rounds, [&](int b, int i) {
                    return (own[b][i] - bounds.low) * factor + unsigned(slots.slot(b, i));
                });
                unpack(out.length, bounds.low, spare_bits);
            } else {
                place_and_settle<Tag>(slots, places, out.length, rounds,
                                      [&](int b, int i) { return own[b][i]; });
            }
        }
        write_out(args, source, out, bounds);
    }

private:
    static constexpr int crowded = -1;

    char *area; /* holds in turn the bins, the words and the staged values */
    Swizzled<Key> words;
    Swizzled<uint16_t> tags;
    int bin_vectors; /* for each thread; an odd number has no bank conflicts */

    SB_DEVICE uint32_t *bins() const { return reinterpret_cast<uint32_t *>(area); }

    SB_DEVICE Vector &own_bins(int i) const {
        return reinterpret_cast<Vector *>(area)[thread_index() * bin_vectors + i];
    }

    SB_DEVICE void clear_bins() const {
        SB_NO_UNROLL
        for (int i = 0; i < bin_vectors; i++)
            own_bins(i) = {};
    }

    /* Turns the counts into first places, and returns the greatest count. */
    SB_DEVICE uint32_t scan_bins() {
        sync_block();
        uint32_t total = 0, fullest = 0;
        SB_NO_UNROLL
        for (int i = 0; i < bin_vectors; i++) {
            const Vector counts = own_bins(i);
            repeat<4>([&](int j) {
                total += counts.words[j];
                fullest = greater(fullest, counts.words[j]);
            });
        }
        uint32_t next = reducer.sums(total).before;
        SB_NO_UNROLL
        for (int i = 0; i < bin_vectors; i++) {
            Vector counts = own_bins(i);
            repeat<4>(
                [&](int j) { counts.words[j] = (next += counts.words[j]) - counts.words[j]; });
            own_bins(i) = counts;
        }
        return reducer.max_of_warps(warp_max(fullest));
    }

    /* Returns the rounds of networks that the places leave to do, or `crowded` if digits cost less.
     * A bin takes as many rounds as the half chunks that it may touch. */
    SB_DEVICE int count_bins(const Words &own, const Slots &slots, Bounds<Key> bounds,
                             const KeyCodec<Key> &codec, Shorts &own_bin) {
        constexpr int rounds_a_digit = sizeof(Item<Key, Tag>) == sizeof(uint32_t) ? 8 : 4;
        if (bounds.width() == 0)
            return crowded;
        const auto bin_count = uint32_t(4 * block_size() * bin_vectors);
        const auto count = [&](const auto &scale) {
            slots.fill(own_bin, 0U, [&](int b, int i) {
                const uint32_t bin = scale(own[b][i]);
                atomic_add(&bins()[bin], 1);
                return bin;
            });
            return int(scan_bins() + chunk - 2) / (chunk / 2);
        };
        const int most_rounds = rounds_a_digit * passes_for(bounds.width());
        int rounds = most_rounds + 1;
        if (ValueScale<Key>::may_suit(bounds, codec)) {
            const ValueScale<Key> by_value(bounds, bin_count);
            if (by_value.is_usable() && (rounds = count(by_value)) > most_rounds) {
                clear_bins();
                sync_block();
            }
        }
        if (rounds > most_rounds) {
            const BitScale<Key> by_bits(bounds, bin_count);
            rounds = count(by_bits);
            if (!is_value<Tag> && by_bits.is_exact())
                rounds = 0;
        }
        return rounds > most_rounds ? crowded : rounds;
    }

    template <class Visit>
    SB_DEVICE void for_each_chunk(int first, int count, Visit visit) const {
        SB_NO_UNROLL
        for (first += thread_index() * chunk; first < count; first += block_size() * chunk)
            visit(first);
        sync_block();
    }

    template <class Carried, class Network>
    SB_DEVICE void order_chunks(int begin, int count, Network network) const {
        for_each_chunk(begin, count, [&](int first) {
            if constexpr (is_value<Carried>) {
                const auto narrow_tags = tags.read(first);
                auto items = with_tags(words.read(first),
                                       generate<chunk>([&](int i) { return Tag{narrow_tags[i]}; }));
                network(items);
                words.write(first, keys_of(items));
                tags.write(first, generate<chunk>([&](int i) { return uint16_t(items[i].tag); }));
            } else {
                auto items = words.read(first);
                network(items);
                words.write(first, items);
            }
        });
    }

    /* Puts each word in its place, then makes rounds of odd-even transposition of half chunks. */
    template <class Carried, class WordOf>
    SB_DEVICE void place_and_settle(const Slots &slots, const Shorts &places, int count, int rounds,
                                    WordOf word_of) const {
        const auto put = [&](uint32_t place, Key word, int slot) {
            words[place] = word;
            if constexpr (is_value<Carried>)
                tags[place] = uint16_t(slot);
        };
        slots.for_each_key(
            [&](int b, int i) { put(places[b][i], word_of(b, i), slots.slot(b, i)); });
        if (thread_index() < chunk)
            put(unsigned(count + thread_index()), ~Key{0}, UINT16_MAX);
        sync_block();
        if (rounds > 0)
            order_chunks<Carried>(0, count, [](auto &items) { sort_within<chunk>(items); });
        SB_NO_UNROLL
        for (int round = 1; round < rounds; round++)
            order_chunks<Carried>(round % 2 * (chunk / 2), count,
                                  [](auto &items) { merge_within<chunk>(items); });
    }

    SB_DEVICE void unpack(int count, Key low, int slot_bits) const {
        for_each_chunk(0, count, [&](int first) {
            const auto packed = words.read(first);
            const uint32_t mask = (1U << slot_bits) - 1;
            words.write(first,
                        generate<chunk>([&](int i) { return low + (packed[i] >> slot_bits); }));
            tags.write(first, generate<chunk>([&](int i) { return uint16_t(packed[i] & mask); }));
        });
    }

    /* The lowest bit in which any words differ. Numbers that were once narrower have few bits. */
    SB_DEVICE int lowest_varying_bit(const Words &own, const Slots &slots, Key any) {
        Key varying = 0;
        slots.for_each_key([&](int b, int i) { varying |= own[b][i] ^ any; });
        return int(~reducer.max_of_warps(warp_max(~uint32_t(lowest_member(varying)))));
    }

    /* Stable passes on each word's offset from the least. */
    SB_DEVICE void sort_by_digits(Words &own, const Slots &slots, Bounds<Key> bounds) {
        const int first_shift = lowest_varying_bit(own, slots, bounds.low);
        auto &ranker = *reinterpret_cast<DigitRanker<Shape::most_threads> *>(area);
        const auto in_slot = [&](const auto &array, int b, int i) -> auto & {
            return (&array[unsigned(slots.slot(0, i))])[Slots::offset(b, 0)];
        };
        if constexpr (is_value<Tag>)
            slots.for_each_key(
                [&](int b, int i) { in_slot(tags, b, i) = uint16_t(slots.slot(b, i)); });
        if (bounds.width() == 0)
            slots.for_each_key([&](int b, int i) { in_slot(words, b, i) = bounds.low; });
        SB_NO_UNROLL
        for (int shift = first_shift; shift < bounds.width(); shift += digit_bits) {
            if (shift > first_shift) {
                sync_block();
                slots.fill(own, Key{0}, [&](int b, int i) { return in_slot(words, b, i); });
                sync_block();
            }
            Shorts places = {}; /* at first, the digits; missing keys stay last */
            ranker.clear();
            slots.for_each([&](int b) {
                const auto digits = generate<batch_items>([&](int i) {
                    return slots.has(b, i) ? uint32_t((own[b][i] - bounds.low) >> shift) % radix
                                           : radix - 1;
                });
                ranker.count(digits);
                places[b] = digits;
            });
            ranker.scan(block_size(), [](uint32_t) {});
            slots.for_each([&](int b) {
                places[b] =
                    generate<batch_items>([&](int i) { return ranker.place(places[b][i]); });
            });
            sync_block();
            slots.for_each_key([&](int b, int i) { words[places[b][i]] = own[b][i]; });
            if constexpr (is_value<Tag>) {
                Shorts own_tags = {};
                slots.fill(own_tags, 0U, [&](int b, int i) { return in_slot(tags, b, i); });
                sync_block();
                slots.for_each_key(
                    [&](int b, int i) { tags[places[b][i]] = uint16_t(own_tags[b][i]); });
            }
        }
        sync_block();
    }

    /* Writes convert(element) for each of `sorted`. Each warp's stores start on a line, so that
     * only the range's ends split a sector. */
    template <class Stored, class Element, class Convert>
    SB_DEVICE static void store(void *buffer, Range out, Swizzled<Element> sorted,
                                Convert convert) {
        constexpr int step = Swizzled<Element>::period;
        const int lead = lesser(int(-out.begin % min_warp_size), out.length);
        Stored *target = in_global_memory(static_cast<Stored *>(buffer)) + out.begin;
        if (thread_index() < lead)
            target[thread_index()] = Stored(convert(sorted[unsigned(thread_index())]));
        const int first = lead + thread_index() % step + thread_index() / step * step * batch_items;
        const Element *source = &sorted[unsigned(first)];
        target = settled(target + first);
        int left = out.length - first;
        SB_NO_UNROLL
        for (const int stride = batch_items * block_size(); left > (batch_items - 1) * step;
             left -= stride, source += stride, target += stride) {
            const auto batch =
                generate<batch_items>([&](int i) { return convert(source[i * step]); });
            repeat<batch_items>([&](int i) { target[i * step] = Stored(batch[i]); });
        }
        repeat<batch_items - 1>([&](int i) {
            if (left > i * step)
                target[i * step] = Stored(convert(source[i * step]));
        });
    }

    /* Puts an array of the source in the area, slot by slot, after doing `meanwhile`. */
    template <class Element, class Source, class Meanwhile>
    SB_DEVICE const Element *stage(const void *buffer, const Source &source, int count,
                                   Meanwhile meanwhile) const {
        const Slots slots(count);
        auto *staged = reinterpret_cast<Element *>(area);
        const auto own = source.template load<Element>(buffer, slots);
        meanwhile();
        sync_block();
        slots.for_each_key([&](int b, int i) { staged[slots.slot(b, i)] = own[b][i]; });
        sync_block();
        return staged;
    }

    template <class Source>
    SB_DEVICE void write_out(const SortArgs<Key> &args, const Source &source, Range out,
                             Bounds<Key> bounds) const {
        const KeyCodec<Key> &codec = args.codec;
        const bool merged = is_value<Tag> && codec.may_merge(bounds.low, bounds.high);
        const auto write_keys = [&] {
            if (args.out.keys && !merged)
                store<Key>(args.out.keys, out, words, [&](Key word) { return codec.decode(word); });
        };
        const auto write_values = [&](auto value_of) {
            with_value_type(args.value_bytes, [&](auto value) {
                store<decltype(value)>(args.out.values, out, tags, value_of);
            });
        };
        if (!is_value<Tag> || !args.in.values) {
            write_keys();
            if constexpr (is_value<Tag>)
                write_values([](uint32_t slot) { return slot; });
        } else {
            with_value_type(source.value_bytes, [&](auto value) {
                const auto *staged =
                    stage<decltype(value)>(args.in.values, source, out.length, write_keys);
                if (!Shape::wide) /* which has no registers to spare */
                    source.prefetch_next(args.in.keys);
                write_values([&](uint32_t slot) { return staged[slot]; });
            });
        }
        if (merged && args.out.keys) {
            const Key *staged = stage<Key>(args.in.keys, source, out.length, [] {});
            store<Key>(args.out.keys, out, tags, [&](uint32_t slot) {
                return Source::encoded ? codec.decode(staged[slot]) : staged[slot];
            });
        }
    }
};

} // namespace sb::SB_TARGET

#endif
