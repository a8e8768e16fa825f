/* How a caller's keys and values become the items that a sort moves, and back.
 *
 * Numbers in a known order become ordered words, for ByWords. Anything else travels as its bytes,
 * for ByComparator, so it needs no constructor, no assignment and no greatest value. */
#ifndef SORTBENCH_DEVICE_ITEMS_CUH
#define SORTBENCH_DEVICE_ITEMS_CUH

#include <sortbench/device/orders.cuh>
#include <sortbench/device/thread_sort.cuh>

namespace sortbench::detail {

constexpr int whole_tile = INT32_MAX;

/* The Value of keys that have none. */
struct NoValues {};

SB_HOST_DEVICE NoValues *no_values() {
    return nullptr;
}

template <class Value>
constexpr bool has_values = !std::is_same_v<Value, NoValues>;

/* Which of a tile's places hold items, as the thread of `rank` sees it. */
template <int Count>
struct Filling {
    int count, rank;

    /* The first test lets the compiler drop every other for a whole tile. */
    SB_DEVICE bool has(int thread, int i) const {
        return i < (count == whole_tile ? Count : count - thread * Count);
    }

    /* The same for the aligned group of `size` threads that this one is in. */
    SB_DEVICE Filling of_group(int size) const {
        return {count == whole_tile ? count : count - (rank & -size) * Count, rank & (size - 1)};
    }
};

template <class T>
constexpr int words_in = int((sizeof(T) + 3) / 4);

template <int Count>
struct alignas(Count % 4 == 0   ? 16
               : Count % 2 == 0 ? 8
                                : 4) Words {
    uint32_t words[size_t{Count}];
};

template <int Count>
SB_DEVICE Words<Count> choose(bool first, const Words<Count> &a, const Words<Count> &b) {
    Words<Count> chosen;
    repeat<Count>([&](int i) { chosen.words[i] = first ? +a.words[i] : +b.words[i]; });
    return chosen;
}

/* A T in global memory. It is loaded and stored in wide units, which a memcpy there would not be.
 */
template <class T>
struct alignas(T) Stored {
    Unsigned<lesser(alignof(T), 4)> units[sizeof(T) / lesser(alignof(T), 4)];
};

template <class T>
SB_DEVICE void read_bytes(void *to, const T &from) {
    __builtin_memcpy(to, __builtin_addressof(from), sizeof from);
}

template <class T>
SB_DEVICE void read_bytes(void *to, const Stored<T> &from) {
    const Stored<T> loaded = from;
    __builtin_memcpy(to, &loaded, sizeof loaded);
}

template <class T>
SB_DEVICE void write_bytes(T &to, const void *from) {
    __builtin_memcpy(static_cast<void *>(__builtin_addressof(to)), from, sizeof to);
}

template <class T>
SB_DEVICE void write_bytes(Stored<T> &to, const void *from) {
    Stored<T> bytes;
    __builtin_memcpy(&bytes, from, sizeof bytes);
    to = bytes;
}

/* The key at the start of an item. */
template <class Key>
union KeyOf {
    Key key;

    template <int Count>
    SB_DEVICE explicit KeyOf(const Words<Count> &item) {
        write_bytes(key, item.words);
    }
};

/* Comparators for any strict weak order. Both halves of one ask the order the same question, so
 * they agree about a tie. It is never asked about a place that holds no item. If Numbered, an
 * item's last word is its first position, which breaks ties. */
template <class Key, class Order, bool Numbered, int Count>
struct ByComparator {
    mutable Order less;
    Filling<Count> filling;

    template <int Size>
    SB_DEVICE bool before(const Words<Size> &a, const Words<Size> &b) const {
        const bool ahead = keys_before(a, b);
        if constexpr (Numbered) {
            const bool behind = keys_before(b, a);
            return ahead | (!behind & (a.words[Size - 1] < b.words[Size - 1]));
        } else {
            return ahead;
        }
    }

    template <int Size, int Held>
    SB_DEVICE void order(Array<Words<Size>, Held> &items, int low, int high) const {
        const Words<Size> first = items[low];
        const bool swapped = filling.has(filling.rank, high) && before(items[high], first);
        items[low] = choose(swapped, items[high], first);
        copy_if(swapped, items[high], first);
    }

    template <class Item>
    SB_DEVICE Item keep(bool low, Item mine, const Item &theirs, int i, int partner, int j) const {
        /* Only the words that the order reads are chosen in the end. That costs less than asking it
         * both ways round, since an order with more than one test compiles to branches. */
        const bool swapped = filling.has(filling.rank, i) && filling.has(partner, j) &&
                             before(choose(low, theirs, mine), choose(low, mine, theirs));
        copy_if(swapped, mine, theirs);
        return mine;
    }

private:
    template <class Item>
    SB_DEVICE bool keys_before(const Item &a, const Item &b) const {
        KeyOf<Key> first(a), second(b);
        if constexpr (is_stable<Order>)
            return less.order(first.key, second.key);
        else
            return less(first.key, second.key);
    }
};

template <class Key, class Value, bool Numbered = false>
struct AsBytes {
    static constexpr int size =
        words_in<Key> + (has_values<Value> ? words_in<Value> : 0) + Numbered;
    using Item = Words<size>;

    SB_DEVICE static Item missing() { return {}; }

    template <class K, class V, class Index>
    SB_DEVICE static Item pack(const K *keys, [[maybe_unused]] const V *values, Index at,
                               [[maybe_unused]] int position) {
        Item item = {};
        read_bytes(item.words, keys[at]);
        if constexpr (has_values<Value>)
            read_bytes(item.words + words_in<Key>, values[at]);
        if constexpr (Numbered)
            item.words[size - 1] = uint32_t(position);
        return item;
    }

    template <class K, class V, class Index>
    SB_DEVICE static void unpack(const Item &item, K *keys, [[maybe_unused]] V *values, Index at) {
        write_bytes(keys[at], item.words);
        if constexpr (has_values<Value>)
            write_bytes(values[at], item.words + words_in<Key>);
    }

    template <class Order, int Count>
    SB_DEVICE static auto comparators(const Order &order, Filling<Count> filling) {
        return ByComparator<Key, Order, Numbered, Count>{order, filling};
    }
};

/* A value breaks ties as a tag. A missing item is all ones, which is harmless: see ByWords. */
template <class Key, class Value, class Order>
struct AsWords {
    using Codec = NumberCodec<Key, Order>;
    using Word = typename Codec::Word;
    using Tag = Unsigned<sizeof(Value) <= 4 ? 4 : 8>;
    using Item = std::conditional_t<has_values<Value>, Tagged<Word, Tag>, Word>;

    SB_DEVICE static Item missing() {
        if constexpr (has_values<Value>)
            return {~Word{0}, ~Tag{0}};
        else
            return ~Word{0};
    }

    template <class K, class V, class Index>
    SB_DEVICE static Item pack(const K *keys, [[maybe_unused]] const V *values, Index at,
                               int /*position*/) {
        Key key;
        read_bytes(&key, keys[at]);
        if constexpr (has_values<Value>) {
            Tag tag = 0;
            read_bytes(&tag, values[at]);
            return {Codec::encode(key), tag};
        } else {
            return Codec::encode(key);
        }
    }

    template <class K, class V, class Index>
    SB_DEVICE static void unpack(const Item &item, K *keys, [[maybe_unused]] V *values, Index at) {
        if constexpr (has_values<Value>) {
            const Key key = Codec::decode(item.key);
            const Tag tag = item.tag;
            write_bytes(keys[at], &key);
            write_bytes(values[at], &tag);
        } else {
            const Key key = Codec::decode(item);
            write_bytes(keys[at], &key);
        }
    }

    template <int Count>
    SB_DEVICE static ByWords comparators(const Order & /*order*/, Filling<Count> /*filling*/) {
        return {};
    }
};

/* Among bare integers, stability does not show. */
template <class Key, class Value, class Order>
constexpr bool sorts_as_words = is_numeric_order<Key, Order> &&
                                (has_values<Value> ? is_number<Value> && !is_stable<Order>
                                                   : std::is_integral_v<Key> || !is_stable<Order>);

/* A network is stable only if its items are numbered. */
template <class Key, class Value, class Order>
using NetworkForm =
    std::conditional_t<sorts_as_words<Key, Value, Order>, AsWords<Key, Value, Order>,
                       AsBytes<Key, Value, is_stable<Order>>>;

/* Calls work(items, by) on a thread's items, of which the i-th is at index at(i). What lies at the
 * places that hold no item is neither read nor written. */
template <class Form, class K, class V, class At, class Order, int Count, class Work>
SB_DEVICE void with_items(K *keys, V *values, At at, const Order &order, Filling<Count> filling,
                          Work work) {
    static_assert(std::is_trivially_copyable_v<K>, "The keys must be trivially copyable.");
    static_assert(std::is_trivially_copyable_v<V>, "The values must be trivially copyable.");
    Array<typename Form::Item, Count> items;
    repeat<Count>([&](int i) {
        items[i] = Form::missing();
        if (filling.has(filling.rank, i))
            items[i] = Form::pack(keys, values, at(i), filling.rank * Count + i);
    });
    work(items, Form::comparators(order, filling));
    repeat<Count>([&](int i) {
        if (filling.has(filling.rank, i))
            Form::unpack(items[i], keys, values, at(i));
    });
}

} // namespace sortbench::detail

#endif
