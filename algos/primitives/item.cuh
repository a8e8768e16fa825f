/* What a sorting network moves: an encoded key, alone or with a tag that breaks ties.
 *
 * Two items that compare equal have the same bits. So two lanes can never disagree about a tie,
 * and a pad that ties with a real item cannot be told from it. */
#ifndef SB_ALGOS_PRIMITIVES_ITEM_CUH
#define SB_ALGOS_PRIMITIVES_ITEM_CUH

#include "algos/primitives/sort_args.cuh"

namespace sb::SB_TARGET {

#pragma pack(push, 4) /* padding would be shuffled too */
template <class Key, class Tag>
struct Tagged {
    Key key;
    Tag tag;
};
#pragma pack(pop)

template <class Key, class Tag>
using Item = std::conditional_t<is_value<Tag>, Tagged<Key, Tag>, Key>;

using Position = uint32_t;

/* Calls sort(Key{}, Tag{}). */
template <class Sort>
auto with_item_words(const sb_problem &problem, Sort sort) {
    const bool tagged = needs_tags(problem);
    return with_key_word(
        problem, [&](auto key) { return tagged ? sort(key, Position{}) : sort(key, NoValue{}); });
}

template <class Key, class Tag>
SB_DEVICE bool operator<(Tagged<Key, Tag> a, Tagged<Key, Tag> b) {
    if constexpr (sizeof a == sizeof(uint64_t))
        return (uint64_t{a.key} << 32 | a.tag) < (uint64_t{b.key} << 32 | b.tag);
    else
        return (a.key < b.key) | ((a.key == b.key) & (a.tag < b.tag));
}

/* A comparator within one thread. Finding the greater by arithmetic takes an instruction more, but
 * relieves the pipe that compares. */
template <class T>
SB_DEVICE void order(T &low, T &high, bool by_arithmetic = false) {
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

/* One thread's half of a comparator whose other half is in another thread. */
template <class T>
SB_DEVICE T keep(bool low, T mine, T theirs) {
    copy_if((theirs < mine) == low, mine, theirs);
    return mine;
}

template <class Key, class Tag, int Count>
SB_DEVICE auto with_tags(const Array<Key, Count> &keys, const Array<Tag, Count> &tags) {
    return generate<Count>([&](int i) { return Tagged<Key, Tag>{keys[i], tags[i]}; });
}

template <class Key>
SB_DEVICE Key key_of(Key untagged) {
    return untagged;
}

template <class Key, class Tag>
SB_DEVICE Key key_of(Tagged<Key, Tag> item) {
    return item.key;
}

template <class T, int Count>
SB_DEVICE auto keys_of(const Array<T, Count> &items) {
    return generate<Count>([&](int i) { return key_of(items[i]); });
}

template <class Key, class Tag, int Count>
SB_DEVICE auto tags_of(const Array<Tagged<Key, Tag>, Count> &items) {
    return generate<Count>([&](int i) { return items[i].tag; });
}

} // namespace sb::SB_TARGET

#endif
