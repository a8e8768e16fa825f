/* What our networks move: an encoded key, alone or with a tag that breaks ties. */
#ifndef SB_ALGOS_PRIMITIVES_ITEM_CUH
#define SB_ALGOS_PRIMITIVES_ITEM_CUH

#include "algos/primitives/sort_args.cuh"

#include <sortbench/device/thread_sort.cuh>

namespace sb::SB_TARGET {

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
