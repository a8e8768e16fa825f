/* The end of a top-k: a block has listed a row's finalists in the order of their positions, and
 * writes the first k. A slot in the list settles ties. A short list is sorted by counting each
 * word's predecessors, and a long one in the same way within bins of about one word each. */
#ifndef SB_ALGOS_SELECT_FINALISTS_CUH
#define SB_ALGOS_SELECT_FINALISTS_CUH

#include "algos/select/block_select.cuh"

namespace sb::SB_TARGET {

template <class Key>
class Finalists {
public:
    SB_DEVICE Finalists(const SortArgs<Key> &sort_args, SelectMemory<Key> &shared, uint64_t begin,
                        uint32_t length)
        : args(sort_args), memory(shared), row_begin(begin), count(length) {}

    /* The whole block calls this. */
    SB_DEVICE void write_first(const SelectShape &shape, uint32_t row) {
        k = shape.k;
        first_output = uint64_t{row} * k;
        SB_NO_UNROLL
        for (uint32_t rank = count + own_slot(0); rank < k; rank += unsigned(block_size()))
            store_pair(args, first_output + rank, Key{0}, ~uint64_t{0});
        if (!shape.sorts)
            write_as_listed();
        else if (count <= unsigned(lesser(block_size(), most_counted_finalists)))
            sort_by_counting();
        else
            sort_by_bins();
    }

private:
    using Finalist = Tagged<Key, uint32_t>;

    const SortArgs<Key> &args;
    SelectMemory<Key> &memory;
    uint64_t row_begin;
    uint32_t count, k = 0;
    uint64_t first_output = 0;

    SB_DEVICE static uint32_t own_slot(int i) {
        return uint32_t(i * block_size() + thread_index());
    }

    SB_DEVICE Key word_in(uint32_t slot) const {
        const Key encoded = args.codec.encode(load_key(args, row_begin + memory.list[slot]));
        return args.codec.lossy ? args.codec.compared(encoded) : encoded;
    }

    SB_DEVICE void write(uint32_t rank, Finalist finalist) const {
        if (rank < k)
            store_winner(args, first_output + rank, finalist.key, row_begin,
                         memory.list[finalist.tag]);
    }

    SB_DEVICE void write_as_listed() const {
        SB_NO_UNROLL
        for (uint32_t slot = own_slot(0); slot < count; slot += unsigned(block_size()))
            write(slot, {word_in(slot), slot});
    }

    /* If there are threads to spare, two or four share a finalist's rivals. */
    SB_DEVICE void sort_by_counting() const {
        struct alignas(Vector) Four : Array<Key, 4> {};
        const auto threads = unsigned(block_size());
        const int sharing_log2 = count <= 16 ? 0 : (2 * count <= threads) + (4 * count <= threads);
        const uint32_t slot = own_slot(0) >> sharing_log2,
                       part = own_slot(0) - (slot << sharing_log2);
        const Finalist own = {slot < count ? word_in(slot) : ~Key{0}, slot};
        if (own_slot(0) == slot << sharing_log2 && slot < count)
            memory.words[slot] = own.key;
        if (own_slot(0) < -count % 4)
            memory.words[count + own_slot(0)] = ~Key{0};
        sync_block();
        uint32_t rank = 0;
        SB_NO_UNROLL
        for (uint32_t first = slot < count ? 4 * part : count; first < count;
             first += 4U << sharing_log2) {
            const Four rivals = *reinterpret_cast<const Four *>(memory.words + first);
            repeat<4>([&](int i) { rank += Finalist{rivals[i], first + unsigned(i)} < own; });
        }
        for (int step = 0; step < sharing_log2; step++)
            rank += shuffle_xor(rank, 1 << step);
        if (slot < count && part == 0)
            write(rank, own);
    }

    /* A bin is the leading bits of a word's offset and then of its slot, so that ties spread too.
     */
    struct Binning {
        Key low;
        int word_shift, spare_bits, slot_shift;

        SB_DEVICE uint32_t operator()(Finalist finalist) const {
            return uint32_t((finalist.key - low) >> word_shift) << spare_bits |
                   finalist.tag >> slot_shift;
        }
    };

    SB_DEVICE Binning choose_binning(Bounds<Key> bounds) const {
        const int unused = lesser(args.codec.begin_bit, bounds.width());
        const int spare_bits = greater(memory.bin_bits - (bounds.width() - unused), 0);
        return {bounds.low, greater(bounds.width() - memory.bin_bits, unused), spare_bits,
                greater(highest_member(count - 1) + 1 - spare_bits, 0)};
    }

    /* Turns the counts into first places, and says whether any bin is too full for counting. */
    SB_DEVICE bool scan_bins() const {
        constexpr uint32_t fullest = 96, crowded = 1 << 16;
        sync_block();
        auto counts = memory.own_bins();
        const bool overfull =
            greater(greater(counts[0], counts[1]), greater(counts[2], counts[3])) > fullest;
        const Sums sums = memory.reducer.sums(counts.total() + (overfull ? crowded : 0));
        uint32_t next = sums.before % crowded;
        repeat<bins_a_thread>([&](int i) { counts[i] = (next += counts[i]) - counts[i]; });
        memory.own_bins() = counts;
        if (thread_index() == block_size() - 1)
            memory.bins[block_size() * bins_a_thread] = next;
        sync_block();
        return sums.total >= crowded;
    }

    SB_DEVICE Finalist at(uint32_t place) const {
        return {memory.words[place], memory.slots[place]};
    }

    SB_DEVICE void put(uint32_t place, Finalist finalist) const {
        memory.words[place] = finalist.key;
        memory.slots[place] = uint16_t(finalist.tag);
    }

    SB_DEVICE void sort_by_bins() const {
        const auto for_each_own = [&](auto visit) {
            SB_UNROLL
            for (int i = 0; i < finalists_a_thread && own_slot(i) < count; i++)
                visit(i);
        };
        Array<Key, finalists_a_thread> words = {};
        Array<uint32_t, finalists_a_thread> arrivals = {};
        const auto own = [&](int i) { return Finalist{words[i], own_slot(i)}; };
        for_each_own([&](int i) { words[i] = word_in(own_slot(i)); });
        memory.own_bins() = {};
        Bounds<Key> bounds;
        for_each_own([&](int i) { bounds.include(words[i]); });
        const Binning bin_of = choose_binning(memory.reducer.bounds(bounds));
        for_each_own([&](int i) { arrivals[i] = atomic_add(&memory.bins[bin_of(own(i))], 1); });
        const bool crowded = scan_bins();
        for_each_own([&](int i) { put(memory.bins[bin_of(own(i))] + arrivals[i], own(i)); });
        sync_block();
        if (crowded)
            sort_by_network();
        SB_NO_UNROLL
        for (uint32_t place = own_slot(0); place < count; place += unsigned(block_size())) {
            const Finalist finalist = at(place);
            const uint32_t *bin = memory.bins + bin_of(finalist);
            uint32_t rank = crowded ? place : bin[0];
            const uint32_t end = crowded || rank >= k ? rank : bin[1];
            SB_NO_UNROLL
            for (uint32_t rival = rank; rival < end; rival++)
                rank += at(rival) < finalist;
            write(rank, finalist);
        }
    }

    /* A bitonic network whose comparators all point one way, so those past the end are left out. */
    SB_DEVICE void sort_by_network() const {
        SB_NO_UNROLL
        for (uint32_t half = 1; half < count; half *= 2) {
            SB_NO_UNROLL
            for (uint32_t stride = half; stride > 0; stride /= 2) {
                SB_NO_UNROLL
                for (uint32_t pair = own_slot(0);; pair += unsigned(block_size())) {
                    const uint32_t low = pair + (pair & ~(stride - 1));
                    const uint32_t high = low ^ (stride == half ? 2 * half - 1 : stride);
                    if (low >= count)
                        break;
                    if (high < count && at(high) < at(low)) {
                        const Finalist later = at(low);
                        put(low, at(high));
                        put(high, later);
                    }
                }
                sync_block();
            }
        }
    }
};

} // namespace sb::SB_TARGET

#endif
