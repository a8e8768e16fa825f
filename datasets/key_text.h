/* One key as text. A key travels as its bits, zero-extended. */
#ifndef SB_DATASETS_KEY_TEXT_H
#define SB_DATASETS_KEY_TEXT_H

#include "base/text.h"

#include <sortbench/problem.h>

/* The shortest text that reads back as the key. Zeros, subnormals, infinities and NaNs also show
 * their bits: "-nan (0xffc00001)". */
sb_text sb_key_text(sb_key type, uint64_t bits);

#endif
