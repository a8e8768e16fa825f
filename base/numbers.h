/* Numbers as users write them: counts, lists of sizes, and bit ranges. */
#ifndef SB_BASE_NUMBERS_H
#define SB_BASE_NUMBERS_H

#include "base/error.h"

#include <sortbench/problem.h>

/* Far above any memory, yet low enough that a count times a width cannot overflow. */
#define SB_MAX_KEYS (UINT64_C(1) << 48)
enum { SB_MAX_SIZES = 1 << 20 };

/* -1, 0 or 1, as qsort wants. */
#define SB_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int sb_compare_numbers(const void *left, const void *right); /* two uint64_t */

/* Sorts `numbers`, drops repeats, and returns how many are left. */
size_t sb_sort_distinct(uint64_t *numbers, size_t count);

typedef enum sb_scan { SB_SCANNED, SB_NOT_A_NUMBER, SB_NOT_WHOLE, SB_TOO_LARGE } sb_scan;

/* Reads an unsigned decimal such as 12, 12.0 or 1.2e1 exactly, and moves the cursor past it. */
sb_scan sb_scan_whole_number(const char **cursor, uint64_t *number);

/* Reads 1000, 2^20, 2^20+1, 3*2^10-1, 1e6 or 2.5e3. `what` names the number in a refusal. */
bool sb_parse_number(const char *what, const char *text, uint64_t least, uint64_t most,
                     uint64_t *number, sb_error *error);

typedef struct sb_size {
    uint64_t count;
    bool named; /* outright, rather than by a range alone */
} sb_size;

typedef struct sb_sizes {
    sb_size *items; /* owned; ascending, each count once */
    size_t count;
} sb_sizes;

/* Adds to `sizes`, which starts zeroed, a comma-separated list of numbers and of ranges: A..B,
 * A..B:pow2 and A..B:+STEP. */
bool sb_parse_sizes(const char *text, sb_sizes *sizes, sb_error *error);
void sb_free_sizes(sb_sizes *sizes);

/* The fields of sb_problem that --bits sets. Zeroed, it stands for the whole key. */
typedef struct sb_bits {
    bool used;
    uint32_t begin;
    uint32_t end;
} sb_bits;

/* Reads B:E. */
bool sb_parse_bits(const char *text, sb_bits *bits, sb_error *error);

/* Refuses a range on a float key, or one that passes the key's end. */
bool sb_check_bits(sb_bits bits, sb_key key, sb_error *error);

#endif
