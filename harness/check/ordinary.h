/* Keys with nothing special about them, to put in the place of suspicious ones. */
#ifndef SB_HARNESS_CHECK_ORDINARY_H
#define SB_HARNESS_CHECK_ORDINARY_H

#include "harness/case/case.h"

/* Gives the key of rank `index` among `count`. */
typedef uint64_t sb_key_scale(sb_key type, uint64_t index, uint64_t count);

/* 1, 2, 3, ...: easy to read. After SB_SMALL_KEYS, which every type holds exactly, they tie. */
enum { SB_SMALL_KEYS = 127 };
sb_key_scale sb_small_key;

/* Positive, finite and far from any extreme, yet varying in every byte. */
sb_key_scale sb_spread_key;

/* Gives each key the place on `scale` that it has among the others in the case's order, so that
 * every comparison stays as it was. Counts the keys that tie with an earlier one. */
bool sb_relabel(const sb_case *axes, void *keys, sb_key_scale *scale, uint64_t *ties,
                sb_error *error);

#endif
