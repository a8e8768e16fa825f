/* Moves a thread's share of a range between global memory and registers. */
#ifndef SB_ALGOS_PRIMITIVES_MEMORY_CUH
#define SB_ALGOS_PRIMITIVES_MEMORY_CUH

#include "algos/primitives/sort_args.cuh"

namespace sb::SB_TARGET {

/* Calls access(Stored{}) with the type that keys have in memory. */
template <class Word, class Access>
SB_DEVICE void with_stored_type(int bytes, Access access) {
    if constexpr (sizeof(Word) == sizeof(uint32_t)) {
        if (bytes == 1)
            return access(uint8_t{});
        if (bytes == 2)
            return access(uint16_t{});
    }
    access(Word{});
}

/* Calls access(Value{}), unless there are no values. */
template <class Access>
SB_DEVICE void with_value_type(int bytes, Access access) {
    if (bytes == sizeof(uint32_t))
        access(uint32_t{});
    else if (bytes == sizeof(uint64_t))
        access(uint64_t{});
}

/* A narrow key takes the top of its word. */
template <class Word, class Stored>
SB_DEVICE Word widen(Stored key) {
    return Word{key} << 8 * (sizeof(Word) - sizeof(Stored));
}

template <class Stored, class Word>
SB_DEVICE Stored narrow(Word word) {
    return Stored(word >> 8 * (sizeof(Word) - sizeof(Stored)));
}

/* Positions first, first + Step, ... of a range; those past its end are left out. */
template <int Count, int Step>
struct Share {
    Range range;
    int first;

    SB_DEVICE int position(int i) const { return first + i * Step; }
    SB_DEVICE bool has(int i) const { return i * Step < range.length - first; }

    template <class Word>
    SB_DEVICE Array<Word, Count> load(const void *buffer, int bytes, Word missing) const {
        if (bytes == sizeof(Word) && has(Count - 1)) {
            const Word *source = start<const Word>(buffer);
            if constexpr (Step == 1) {
                if (is_vector_aligned(source))
                    return bit_cast<Array<Word, Count>>(generate<vectors<Word>>(
                        [&](int i) { return reinterpret_cast<const Vector *>(source)[i]; }));
            } else {
                return generate<Count>([&](int i) { return source[i * Step]; });
            }
        }
        Array<Word, Count> words;
        with_stored_type<Word>(bytes, [&](auto stored) {
            const auto *source = start<const decltype(stored)>(buffer);
            words = generate<Count>(
                [&](int i) { return has(i) ? widen<Word>(source[i * Step]) : missing; });
        });
        return words;
    }

    template <class Word>
    SB_DEVICE void store(void *buffer, int bytes, const Array<Word, Count> &words) const {
        if (bytes == sizeof(Word) && has(Count - 1)) {
            Word *target = start<Word>(buffer);
            if constexpr (Step == 1) {
                if (is_vector_aligned(target)) {
                    const auto packed = bit_cast<Array<Vector, vectors<Word>>>(words);
                    return repeat<vectors<Word>>(
                        [&](int i) { reinterpret_cast<Vector *>(target)[i] = packed[i]; });
                }
            } else {
                return repeat<Count>([&](int i) { target[i * Step] = words[i]; });
            }
        }
        with_stored_type<Word>(bytes, [&](auto stored) {
            auto *target = start<decltype(stored)>(buffer);
            repeat<Count>([&](int i) {
                if (has(i))
                    target[i * Step] = narrow<decltype(stored)>(words[i]);
            });
        });
    }

    /* Encoded; a missing key is the last word of all. */
    template <class Word>
    SB_DEVICE Array<Word, Count> load_keys(const void *buffer, const KeyCodec<Word> &codec) const {
        return codec.encode(load(buffer, codec.bytes, codec.last_key()));
    }

    template <class Word>
    SB_DEVICE void store_keys(void *buffer, const KeyCodec<Word> &codec,
                              const Array<Word, Count> &words) const {
        store(buffer, codec.bytes, codec.decode(words));
    }

    template <class Value>
    SB_DEVICE Array<Value, Count> load_values(const void *buffer) const {
        return load(buffer, sizeof(Value), ~Value{0});
    }

    /* With no buffer, each position's distance from key `origin`. */
    template <class Value>
    SB_DEVICE Array<Value, Count> load_values_or_indices(const void *buffer,
                                                         uint64_t origin) const {
        if (buffer)
            return load_values<Value>(buffer);
        const auto own = Value(range.begin - origin) + unsigned(first);
        return generate<Count>(
            [&](int i) { return has(i) ? own + unsigned(i * Step) : ~Value{0}; });
    }

    /* With many a thread, 64-bit stores here cost the whole kernel a quarter more registers, even
     * when it sorts values. So each half is stored on its own. */
    SB_DEVICE void store_indices(void *buffer, int bytes,
                                 const Array<uint32_t, Count> &indices) const {
        if constexpr (Step == 1) {
            with_value_type(bytes, [&](auto index) {
                store(buffer, sizeof index,
                      generate<Count>([&](int i) { return decltype(index){indices[i]}; }));
            });
        } else {
            const int words = bytes / int{sizeof(uint32_t)};
            uint32_t *target =
                in_global_memory(static_cast<uint32_t *>(buffer)) + (range.begin + first) * words;
            repeat<Count>([&](int i) {
                if (has(i)) {
                    uint32_t *own = target + i * Step * words;
                    own[0] = indices[i];
                    if (words == 2)
                        own[1] = 0;
                }
            });
        }
    }

    /* For each position, the element of `source` that its index names. */
    template <class Element>
    SB_DEVICE auto gather(const Element *source, const Array<uint32_t, Count> &indices) const {
        using Word = std::conditional_t<sizeof(Element) == 8, uint64_t, uint32_t>;
        return generate<Count>([&](int i) { return has(i) ? widen<Word>(source[indices[i]]) : 0; });
    }

private:
    template <class Word>
    static constexpr int vectors = Count * sizeof(Word) / sizeof(Vector);

    template <class Element, class Buffer>
    SB_DEVICE Element *start(Buffer *buffer) const {
        return in_global_memory(static_cast<Element *>(buffer)) + range.begin + first;
    }
};

/* One key or value of the input, as it is. */
template <class Key>
SB_DEVICE Key load_key(const SortArgs<Key> &args, uint64_t index) {
    Key key = 0;
    with_stored_type<Key>(args.codec.bytes, [&](auto stored) {
        key = widen<Key>(static_cast<const decltype(stored) *>(args.in.keys)[index]);
    });
    return key;
}

/* `origin` is where the key's row begins. */
template <class Key>
SB_DEVICE uint64_t load_value(const SortArgs<Key> &args, uint64_t index, uint64_t origin = 0) {
    if (!args.in.values)
        return index - origin;
    uint64_t value = 0;
    with_value_type(args.value_bytes, [&](auto stored) {
        value = static_cast<const decltype(stored) *>(args.in.values)[index];
    });
    return value;
}

template <class Key>
SB_DEVICE void store_pair(const SortArgs<Key> &args, uint64_t index, Key key, uint64_t value) {
    if (args.out.keys)
        with_stored_type<Key>(args.codec.bytes, [&](auto stored) {
            static_cast<decltype(stored) *>(args.out.keys)[index] = narrow<decltype(stored)>(key);
        });
    with_value_type(args.value_bytes, [&](auto stored) {
        static_cast<decltype(stored) *>(args.out.values)[index] = decltype(stored)(value);
    });
}

/* The whole block copies a range of elements, of `bytes` each, that are no wider than a Word. */
template <class Word, int Count>
SB_DEVICE void copy_range(const void *from, void *to, int bytes, Range range) {
    const int member = thread_index() % min_warp_size; /* a block may be half of a wide warp */
    SB_NO_UNROLL
    for (int first = (thread_index() - member) * Count; first < range.length;
         first += block_size() * Count) {
        const Share<Count, min_warp_size> share = {range, first + member};
        share.store(to, bytes, share.load(from, bytes, Word{0}));
    }
}

/* Asks for a range ahead of its use, one line for each of `threads` threads at a time. */
SB_DEVICE void prefetch_range(const void *buffer, int bytes, Range range, int thread, int threads) {
    constexpr int line_bytes = 128;
    const char *start = static_cast<const char *>(buffer) + range.begin * uint64_t(bytes);
    SB_NO_UNROLL
    for (int offset = thread * line_bytes; offset < range.length * bytes;
         offset += threads * line_bytes)
        prefetch(start + offset);
}

/* The same by one warp, for a long range. */
SB_DEVICE void prefetch_range(const void *buffer, int bytes, Range range) {
    prefetch_span(static_cast<const char *>(buffer) + range.begin * unsigned(bytes),
                  uint32_t(range.length * bytes));
}

} // namespace sb::SB_TARGET

#endif
