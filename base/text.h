/* Short texts for people: quantities, and words of a command. */
#ifndef SB_BASE_TEXT_H
#define SB_BASE_TEXT_H

#include <stdint.h>
#include <stdio.h>

/* Returned by value, for printf("%s", sb_bytes_text(bytes).text). */
typedef struct sb_text {
    char text[64];
} sb_text;

__attribute__((format(printf, 1, 2))) sb_text sb_format(const char *format, ...);

sb_text sb_bytes_text(uint64_t bytes);        /* 512 B, 1.50 GiB */
sb_text sb_size_text(uint64_t count);         /* 1000, 2^20+1, 3*2^20; --n reads each back */
sb_text sb_duration_text(double nanoseconds); /* 850 ns, 11.7 us, 2.31 s, 3 min 05 s */

/* Writes `word` so that a shell reads it back unchanged, with quotes only if it needs them. */
void sb_print_shell_word(FILE *stream, const char *word);

#endif
