/* Generated keys. The same arguments give the same bits on every machine. */
#ifndef SB_DATASETS_DISTRIBUTIONS_H
#define SB_DATASETS_DISTRIBUTIONS_H

#include "base/text.h"
#include "datasets/input.h"

enum { SB_DEFAULT_SEED = 1 };

typedef struct sb_distribution {
    size_t kind;        /* below sb_distribution_count() */
    uint64_t parameter; /* the K of entropy:K; 0 where the name has none */
} sb_distribution;

size_t sb_distribution_count(void);

/* A kind with its default parameter. `--dist all` is one of each. */
sb_distribution sb_distribution_at(size_t kind);

bool sb_parse_distribution(const char *text, sb_distribution *distribution, sb_error *error);

/* As records spell it: uniform, low-bits:8, duplicates, duplicates:100. */
sb_text sb_distribution_text(sb_distribution distribution);
const char *sb_distribution_summary(sb_distribution distribution);

/* Every distribution suits every type, so this fails only for want of memory. */
bool sb_generate_keys(sb_distribution distribution, sb_key type, uint64_t count, uint64_t seed,
                      sb_keys *keys, sb_error *error);

#endif
