#include "harness/records/markup.h"

#include "harness/records/encode.h"

#include <string.h>

void sb_print_markup_text(FILE *stream, const char *text) {
    json_t *utf8 = sb_json_text(text);
    for (const char *c = utf8 ? json_string_value(utf8) : "?"; *c; c++) {
        if (strchr("<>&\"'\t\n", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc((unsigned char)*c < ' ' ? '?' : *c, stream);
    }
    json_decref(utf8);
}
