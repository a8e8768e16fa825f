/* One tile's part in a radix pass over 8- or 16-bit keys with values.
 *
 * Two such keys share a register, and a tile's keys fit in shared memory beside its values. So a
 * tile is twice as long as a small one, is sorted in one step, and leaves in one sweep of its bins.
 * The keys are encoded only to find their digits, and move as they are. */
#ifndef SB_ALGOS_RADIX_NARROW_PASS_CUH
#define SB_ALGOS_RADIX_NARROW_PASS_CUH

#include "algos/radix/scatter.cuh"

namespace sb::SB_TARGET {

/* It stands in for a TilePass, and likewise lives at the end of shared memory. */
template <class Value>
class NarrowPass {
public:
    template <class Announce, class Locate>
    SB_DEVICE void scatter(const PassBuffers &buffers, const KeyCodec<uint32_t> &codec, Digit digit,
                           Range tile, uint64_t origin, Announce announce, Locate locate) {
        const Part part(tile);
        const Keys keys = codec.bytes == 1 ? load_keys<uint8_t>(buffers.from.keys, part)
                                           : load_keys<uint16_t>(buffers.from.keys, part);
        if (thread_index() == 0)
            run_count = 0;
        Packed<digit_bits, items> all_digits = {};
        ranker.clear();
        part.for_each_batch([&](int first) {
            const auto some = generate<batch>([&](int i) { return keys[first + i] << 16; });
            auto digits = digit.of(codec.encode(some), codec);
            if (part.missing_from_tile)
                send_missing_last(digits, {part.share.range, part.share.position(first)});
            ranker.count(digits);
            repeat<batch>([&](int i) { all_digits.set(first + i, digits[i]); });
        });
        const uint32_t missing = thread_index() == radix - 1 ? part.missing_from_tile : 0;
        Bin bin = ranker.scan(threads, [&](uint32_t count) { announce(count - missing); });
        bin.count -= missing;

        const Sorted sorted = {
            values(), reinterpret_cast<uint16_t *>(values() + part.batches * NarrowTile::step)};
        const Values source(buffers.from.values, part, origin);
        part.for_each_batch([&](int first) {
            const auto some = source.load(first); /* they arrive while the keys are ranked */
            const auto slots = generate<batch>([&](int i) {
                const uint32_t slot = ranker.place(all_digits[first + i]);
                sorted.keys[slot] = uint16_t(keys[first + i]);
                return slot;
            });
            repeat<batch>([&](int i) { sorted.values[slots[i]] = some[i]; });
        });
        const uint64_t destination = thread_index() < radix ? locate(bin) : 0;
        sync_block();
        if (codec.bytes == 1)
            write<uint8_t>(buffers.to, sorted, bin, destination);
        else
            write<uint16_t>(buffers.to, sorted, bin, destination);
    }

private:
    static constexpr int threads = NarrowTile::threads, batch = NarrowTile::batch;
    static constexpr int items = NarrowTile::most_keys<Value> / threads;
    static constexpr int sector = 32;
    static constexpr int lines = 3; /* that a warp writes at once; most bins need no more */

    using Part = WarpPart<NarrowTile, items>;
    using Keys = Packed<16, items>; /* each at the top of its 16 bits */

    struct Sorted {
        Value *values;
        uint16_t *keys;
    };

    /* The rest of a bin, of which a warp writes the first lines. */
    struct alignas(Vector) Run {
        uint64_t destination;
        int start, length;
    };

    /* A thread's values, or with no buffer its indices. */
    struct Values {
        const Value *own;
        int left; /* how far past the first they go */
        Value index;

        SB_DEVICE Values(const void *buffer, const Part &part, uint64_t origin)
            : own(buffer ? static_cast<const Value *>(buffer) + part.share.range.begin +
                               part.share.first
                         : nullptr),
              left(buffer ? part.share.range.length - part.share.first : 0),
              index(Value(part.share.range.begin - origin) + unsigned(part.share.first)) {}

        SB_DEVICE Array<Value, batch> load(int first) const {
            return generate<batch>([&](int i) {
                const int offset = (first + i) * warp_size;
                return offset < left ? in_global_memory(own)[offset] : index + unsigned(offset);
            });
        }
    };

    uint32_t run_count;
    union {
        DigitRanker<threads> ranker;
        Run runs[size_t{radix + (threads * items + radix * sector) / (lines * min_warp_size)}];
    };
    alignas(Vector) unsigned char exchange[NarrowTile::bytes];

    SB_DEVICE Value *values() { return reinterpret_cast<Value *>(exchange); }

    template <class Stored>
    SB_DEVICE static Keys load_keys(const void *buffer, const Part &part) {
        const Stored *own = in_global_memory(static_cast<const Stored *>(buffer)) +
                            part.share.range.begin + part.share.first;
        const auto load = [&](auto exists) {
            const auto keys = generate<items>(
                [&](int i) { return exists(i) ? uint32_t{own[i * warp_size]} : 0; });
            return Keys{generate<items / 2>([&](int i) {
                return settled((keys[2 * i] + (keys[2 * i + 1] << 16))
                               << (16 - 8 * sizeof(Stored)));
            })};
        };
        if (part.share.position(items - 1) < part.tile_length)
            return load([](int) { return true; });
        return load([&](int i) { return part.share.has(i); });
    }

    /* A warp writes lines that start on a sector of the keys, so only a bin's ends split one. */
    template <class Stored>
    SB_DEVICE void write(Destination to, Sorted sorted, Bin bin, uint64_t destination) {
        constexpr int most = lines * warp_size;
        const auto lead_of = [](uint64_t place) { return int(place % (sector / sizeof(Stored))); };
        if (thread_index() < radix && bin.count > 0) {
            const int lead = lead_of(destination);
            const uint32_t count = divide_up(unsigned(lead) + bin.count, most);
            Run *own = runs + atomic_add(&run_count, count);
            for (int i = 0; i < int(count); i++) {
                const int skipped = greater(i * most - lead, 0);
                own[i] = {destination + unsigned(skipped), int(bin.start) + skipped,
                          int(bin.count) - skipped};
            }
        }
        sync_block();
        const auto count = int(run_count);
        SB_NO_UNROLL
        for (int next = warp_index(); next < count; next += threads / warp_size) {
            const Run run = runs[next];
            const int first = lane_index() - lead_of(run.destination);
            const auto has = [&](int i) {
                return i * warp_size < run.length - first && (i > 0 || first >= 0);
            };
            Array<uint16_t, lines> keys = {};
            Array<Value, lines> values = {};
            repeat<lines>([&](int i) {
                if (has(i)) {
                    keys[i] = sorted.keys[run.start + first + i * warp_size];
                    values[i] = sorted.values[run.start + first + i * warp_size];
                }
            });
            const int64_t place = int64_t(run.destination) + first;
            repeat<lines>([&](int i) {
                if (has(i)) {
                    in_global_memory(static_cast<Stored *>(to.keys))[place + i * warp_size] =
                        narrow<Stored>(keys[i]);
                    in_global_memory(static_cast<Value *>(to.values))[place + i * warp_size] =
                        values[i];
                }
            });
        }
    }
};

template <class Shape, class Key, class Value>
using PassOver = std::conditional_t<std::is_same_v<Shape, NarrowTile>, NarrowPass<Value>,
                                    TilePass<Key, Value, Shape>>;

} // namespace sb::SB_TARGET

#endif
