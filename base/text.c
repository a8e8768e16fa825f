#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

sb_text sb_format(const char *format, ...) {
    sb_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static sb_text three_figures(double amount, const char *unit) {
    const int decimals = fabs(amount) < 9.995 ? 2 : fabs(amount) < 99.95 ? 1 : 0;
    return sb_format("%.*f %s", decimals, amount, unit);
}

sb_text sb_bytes_text(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024)
        return sb_format("%" PRIu64 " B", bytes);
    const int steps = (63 - __builtin_clzll(bytes)) / 10;
    return three_figures(ldexp((double)bytes, -10 * steps), units[steps - 1]);
}

sb_text sb_size_text(uint64_t count) {
    /* Below 2^13, the digits are no longer than the power and easier to read. */
    for (int exponent = 13; exponent < 64; exponent++) {
        const uint64_t power = UINT64_C(1) << exponent;
        if (count == power)
            return sb_format("2^%d", exponent);
        if (count == power - 1 || count == power + 1)
            return sb_format("2^%d%c1", exponent, count < power ? '-' : '+');
        if (count == power + power / 2)
            return sb_format("3*2^%d", exponent - 1);
    }
    return sb_format("%" PRIu64, count);
}

sb_text sb_duration_text(double nanoseconds) {
    const double length = fabs(nanoseconds);
    if (length < 999.5)
        return sb_format("%.0f ns", nanoseconds);
    if (length < 999.5e3)
        return three_figures(nanoseconds / 1e3, "us");
    if (length < 999.5e6)
        return three_figures(nanoseconds / 1e6, "ms");
    if (length < 99.95e9)
        return three_figures(nanoseconds / 1e9, "s");
    const double seconds = round(nanoseconds / 1e9);
    if (fabs(seconds) < 3600)
        return sb_format("%.0f min %02.0f s", trunc(seconds / 60), fmod(fabs(seconds), 60));
    const double minutes = round(seconds / 60);
    return sb_format("%.0f h %02.0f min", trunc(minutes / 60), fmod(fabs(minutes), 60));
}

void sb_print_shell_word(FILE *stream, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%^=";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    }
    fputc('\'', stream);
}
