/* Turns keys of any type into unsigned words that sort in the wanted order, and back.
 *
 * Sign, float layout and direction are all run-time masks, and narrow keys sit at the top of a
 * 32-bit word, so a kernel is compiled for two word sizes rather than for twelve key types. */
#ifndef SB_ALGOS_PRIMITIVES_KEY_CODEC_CUH
#define SB_ALGOS_PRIMITIVES_KEY_CODEC_CUH

#include "algos/primitives/arithmetic.cuh"

namespace sb::SB_TARGET {

inline bool has_float_ties(const sb_problem &problem) {
    return sb_key_is_float(problem.key) && problem.float_order != SB_TOTAL;
}

inline int compared_bit_count(const sb_problem &problem) {
    return int(problem.use_bits ? problem.end_bit - problem.begin_bit
                                : 8 * sb_key_bytes(problem.key));
}

/* Whether keys with different bits can tie, so that even a sort of keys alone shows stability. */
inline bool unlike_keys_tie(const sb_problem &problem) {
    return has_float_ties(problem) ||
           compared_bit_count(problem) < int(8 * sb_key_bytes(problem.key));
}

template <class Word>
struct KeyCodec {
    static constexpr int word_bits = 8 * sizeof(Word);
    static constexpr Word all_ones = ~Word{0};

    int bytes;              /* of a key in memory */
    int begin_bit, end_bit; /* of a word: the bits that are compared */
    bool float_ties, lossy;
    Word flip, flip_if_negative, compared_bits;
    Word minus_zero, plus_zero, first_number = 0, number_span = all_ones, nan = 0; /* encoded */

    explicit KeyCodec(const sb_problem &problem)
        : bytes(int(sb_key_bytes(problem.key))), float_ties(has_float_ties(problem)),
          lossy(unlike_keys_tie(problem)) {
        const int unused = word_bits - 8 * bytes;
        const Word key_bits = all_ones << unused;
        const Word sign = ~(all_ones >> 1);
        const bool is_float = sb_key_is_float(problem.key);
        const bool descending = problem.order == SB_DESCENDING;
        flip = (is_float || sb_key_is_signed_integer(problem.key) ? sign : 0) ^
               (descending ? key_bits : 0);
        flip_if_negative = is_float ? key_bits ^ sign : 0;

        begin_bit = unused + (problem.use_bits ? int(problem.begin_bit) : 0);
        end_bit = begin_bit + compared_bit_count(problem);
        compared_bits =
            begin_bit == end_bit ? 0 : all_ones << begin_bit & all_ones >> (word_bits - end_bit);

        plus_zero = encode(0);
        minus_zero = float_ties ? encode(sign) : plus_zero;
        if (is_float && problem.float_order == SB_NAN_LARGEST) {
            const int exponent_bits = problem.key == SB_F16 ? 5 : problem.key == SB_F64 ? 11 : 8;
            const Word minus_infinity = ~(all_ones >> (exponent_bits + 1));
            const Word ends[] = {encode(minus_infinity), encode(minus_infinity ^ sign)};
            first_number = ends[descending];
            number_span = ends[!descending] - first_number;
            nan = descending ? 0 : all_ones;
        }
    }

    SB_HOST_DEVICE Word encode(Word key) const { return flip_negative(key) ^ flip; }
    SB_HOST_DEVICE Word decode(Word word) const { return flip_negative(word ^ flip); }

    /* What a missing key loads as: it encodes to the last word of all. */
    SB_DEVICE Word last_key() const { return decode(all_ones); }

    /* Gives tied floats one word. This and compared() cannot be decoded. */
    SB_DEVICE Word merge_ties(Word word) const {
        return word - first_number > number_span ? nan : word == minus_zero ? plus_zero : word;
    }

    SB_DEVICE Word compared(Word word) const { return merge_ties(word) & compared_bits; }

    /* Whether one of the compared words from `low` to `high` may stand for unlike keys. */
    SB_DEVICE bool may_merge(Word low, Word high) const {
        const auto holds = [&](Word word) { return (word & compared_bits) - low <= high - low; };
        return lossy && (!float_ties || holds(plus_zero) || holds(nan));
    }

    template <int Count>
    SB_DEVICE Array<Word, Count> encode(const Array<Word, Count> &keys) const {
        return convert(keys, [&](Word key) { return encode(key); });
    }

    template <int Count>
    SB_DEVICE Array<Word, Count> decode(const Array<Word, Count> &words) const {
        return convert(words, [&](Word word) { return decode(word); });
    }

private:
    /* Integers need less work than floats, and ascending unsigned ones none. Only a long array
     * repays the branches. */
    template <int Count, class Convert>
    SB_DEVICE Array<Word, Count> convert(Array<Word, Count> words, Convert in_full) const {
        if (Count < 16 || flip_if_negative)
            repeat<Count>([&](int i) { words[i] = in_full(words[i]); });
        else if (flip)
            repeat<Count>([&](int i) { words[i] ^= flip; });
        return words;
    }

    SB_HOST_DEVICE Word flip_negative(Word key) const {
        return key ^ (Word(std::make_signed_t<Word>(key) >> (word_bits - 1)) & flip_if_negative);
    }
};

} // namespace sb::SB_TARGET

#endif
