#include "harness/catalog/translate.h"

#include <ctype.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct token {
    const char *text;
    int length;
    bool in_system_header;
    char *replacement; /* owned; null to keep the text */
} token;

/* An empty token stands before the first and after the last, and every search stops there. */
typedef struct source {
    token *tokens;
    size_t count, capacity;
    bool out_of_memory;
} source;

static bool is_name_part(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

static const char *end_of_quoted(const char *at) {
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *end_of_raw_string(const char *quote) {
    char closing[24];
    snprintf(closing, sizeof closing, ")%.*s\"", (int)strcspn(quote + 1, "("), quote + 1);
    const char *found = strstr(quote, closing);
    return found ? found + strlen(closing) : quote + 1;
}

static const char *end_of_token(const char *at) {
    if (*at == '"' || *at == '\'')
        return end_of_quoted(at);
    if (!is_name_part(*at)) {
        static const char *const pairs[] = {"::", "->", "<<", "<=", ">="};
        for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
            if (strncmp(at, pairs[i], 2) == 0)
                return at + 2;
        return at + 1;
    }
    const bool number = isdigit((unsigned char)*at);
    while (is_name_part(*at) || (number && *at == '\''))
        at++;
    return *at == '"' && at[-1] == 'R' ? end_of_raw_string(at) : at;
}

static void append(source *s, token next) {
    if (s->count == s->capacity) {
        token *grown = reallocarray(s->tokens, 2 * s->capacity + 1024, sizeof *grown);
        if (!grown) {
            s->out_of_memory = true;
            return;
        }
        s->tokens = grown;
        s->capacity = 2 * s->capacity + 1024;
    }
    s->tokens[s->count++] = next;
}

static void split(source *s, char *text) {
    bool in_system_header = false;
    append(s, (token){.text = text});
    char *at = text;
    while (*(at += strspn(at, " \t\r\n\f\v"))) {
        size_t length = *at == '#' ? strcspn(at, "\n") : (size_t)(end_of_token(at) - at);
        if (*at != '#') {
            append(s, (token){at, (int)length, in_system_header, NULL});
        } else if (strncmp(at, "#pragma unroll", strlen("#pragma unroll")) == 0) {
            memset(at, ' ', length); /* its argument may be a macro that no longer exists */
        } else if (at[1] == ' ' && memchr(at, '"', length)) {
            const char *flags = memrchr(at, '"', length);
            in_system_header = memchr(flags, '3', length - (size_t)(flags - at));
        }
        at += length;
    }
    append(s, (token){.text = at});
}

/* `words` has a space on both sides of each. */
static bool is_any(const token *t, const char *words) {
    for (const char *word = words + 1; *word; word = strchr(word, ' ') + 1)
        if (t->length && strncmp(word, t->text, (size_t)t->length) == 0 && word[t->length] == ' ')
            return true;
    return false;
}

static bool is(const token *t, const char *word) {
    return (size_t)t->length == strlen(word) && memcmp(t->text, word, strlen(word)) == 0;
}

static bool is_name(const token *t) {
    return t->length && is_name_part(*t->text) && !isdigit((unsigned char)*t->text) &&
           !is_any(t, " else do return ");
}

/* The other end of the brackets at `t`, looking forwards (1) or backwards (-1); else `t`. */
static token *across(token *t, int step) {
    for (int depth = 0; t->length; t += step) {
        depth += step * (is_any(t, " ( [ { ") - is_any(t, " ) ] } "));
        if (depth <= 0)
            break;
    }
    return t;
}

/* The first of `words` from `t` on that is in no brackets. */
static token *find(token *t, int step, const char *words) {
    while (t->length && !is_any(t, words)) {
        t = across(t, step);
        t += t->length ? step : 0;
    }
    return t;
}

__attribute__((format(printf, 3, 4))) static void replace(source *s, token *t, const char *format,
                                                          ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const bool made = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    s->out_of_memory |= !made;
    if (made) {
        free(t->replacement);
        t->replacement = text;
    }
}

static void erase(source *s, token *first, const token *last) {
    for (token *t = first; t <= last; t++)
        replace(s, t, "%*s", t->length, "");
}

/* Moves the tokens from `first` to `last` to the end of the replacement of `to`. */
static void move(source *s, token *first, const token *last, token *to) {
    for (const token *t = first; t <= last && to->replacement; t++)
        replace(s, to, "%s%s%.*s", to->replacement, t[-1].text + t[-1].length == t->text ? "" : " ",
                t->length, t->text);
    erase(s, first, last);
}

static void extend(source *s, token *t, const char *text) {
    if (t->replacement)
        replace(s, t, "%s%s", t->replacement, text);
}

static token *opening_angle(token *t) {
    for (int depth = 0; t->length; t--) {
        depth += is(t, ">") - is(t, "<");
        t = across(t, -1);
        if (depth == 0 || !t->length)
            break;
    }
    return t;
}

/* Goes back over `ns::kernel<T, 4>`, `table[i]` or `(*pointer)`. Returns the token before it. */
static token *before_callee(token *t) {
    while (t->length) {
        const bool name = is_name(t), call = is(t, ")");
        if (!name && !is_any(t, " > ) ] "))
            break;
        t = is(t, ">") ? opening_angle(t) : across(t, -1);
        t -= t->length != 0;
        if (call && !is_name(t) && !is(t, ">"))
            break;
        if (!name)
            continue;
        t -= is(t, "template");
        if (!is_any(t, " :: . -> "))
            break;
        t--;
        if (is(t + 1, "::") && is(t, ")"))
            break;
    }
    return t;
}

static void rewrite_launch(source *s, token *open) {
    token *close = find(open + 2, 1, " > ; ");
    while (is(close, ">") && !(is(close + 1, ">") && is(close + 2, ">") && is(close + 3, "(")))
        close = find(close + 1, 1, " > ; ");
    if (!is(close, ">"))
        return;
    replace(s, open, "(::sb_cuda::configure(");
    erase(s, open + 1, open + 1);
    replace(s, close, "),");
    move(s, before_callee(open - 1) + 1, open - 1, close);
    erase(s, close + 1, close + 2);
    replace(s, across(close + 3, 1), "))");
}

static void rewrite_kernel(source *s, token *global) {
    token *body = find(global, 1, " { ; ");
    replace(s, global, "__attribute__((noinline))");
    token *bounds = find(find(global, -1, " ; { } ") + 1, 1, " __launch_bounds__ { ; ");
    const bool bounded = is(bounds, "__launch_bounds__") && is(bounds + 1, "(");
    if (is(body, "{")) {
        replace(s, body, "{ ::sb_cuda::run_kernel(__func__, ::sb_cuda::launch_bounds%s",
                bounded ? "" : "()");
        if (bounded)
            move(s, bounds + 1, across(bounds + 1, 1), body);
        extend(s, body, ", [=]() mutable {");
        replace(s, across(body, 1), "}); }");
    }
    if (bounded)
        erase(s, bounds, across(bounds + 1, 1));
}

/* The declaration becomes a typedef, so that the compiler works out the type, and is followed by a
 * reference of the variable's name. That is static, or a lambda would capture a copy. */
static void declare_shared(source *s, token *name, bool dynamic, token *end) {
    if (!name) {
        extend(s, end,
               " static_assert(false, \"the emulator needs a name for a __shared__ variable\");");
        return;
    }
    const ptrdiff_t id = name - s->tokens;
    replace(s, name, "sb_type_%td", id);
    replace(s, end,
            "%s static char sb_key_%td; static thread_local sb_type_%td &%.*s = ::sb_cuda::",
            end->replacement, id, id, name->length, name->text);
    if (dynamic)
        replace(s, end, "%sdynamic_shared<sb_type_%td>();", end->replacement, id);
    else
        replace(s, end, "%sstatic_shared<sb_type_%td>(&sb_key_%td, \"%.*s\");", end->replacement,
                id, id, name->length, name->text);
}

/* Every variable is aligned to a page, so what the declaration asks for can go. */
static void rewrite_shared(source *s, token *shared) {
    token *end = find(shared, 1, " ; "), *name = NULL;
    bool dynamic = false;
    int angles = 0;
    replace(s, end, ";");
    if (!end->length || s->out_of_memory)
        return;
    replace(s, shared, "typedef");
    for (token *t = find(shared, -1, " ; { } : ") + 1; t <= end && t->length;
         t = across(t, 1) + 1) {
        angles += is(t, "<") - is(t, ">");
        dynamic |= is(t, "extern");
        if (is_any(t, " extern static "))
            erase(s, t, t);
        else if (is_any(t, " alignas __attribute__ ") && t < end)
            erase(s, t, across(t + 1, 1));
        else if (is(t, "{"))
            name = NULL;
        else if (angles == 0 && is_name(t))
            name = t;
        else if (angles == 0 && is_any(t, " , ; "))
            declare_shared(s, name, dynamic, end);
    }
}

/* The register that `asm("mov.u32 %0, %laneid;" : "=r"(lane))` reads, if it is one of a few. */
static const char *register_moved(const token *code, const token *close) {
    static const char *const known[] = {"laneid",      "lanemask_lt", "lanemask_le",
                                        "lanemask_gt", "lanemask_ge", "lanemask_eq"};
    char line[64], name[16];
    int used = 0;
    snprintf(line, sizeof line, "%.*s", code->length, code->text);
    if (close - code < 6 || !is(code + 1, ":") ||
        sscanf(line, "\" mov.%*[ub]32 %%0 , %*[%]%15[a-z_] ; \"%n", name, &used) != 1 ||
        used != code->length)
        return NULL;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i]) == 0)
            return known[i];
    return NULL;
}

static void rewrite_assembly(source *s, token *keyword) {
    token *open = find(keyword, 1, " ( "), *close = across(open, 1);
    if (!close->length || is(open + 1, "\"\"")) /* an empty one is a fence for the compiler */
        return;
    const char *name = register_moved(open + 1, close);
    if (name) {
        erase(s, keyword, open + 3);
        erase(s, across(open + 4, 1) + 1, close);
        replace(s, close, " = ::sb_cuda::%s()", name);
    } else {
        erase(s, keyword, close);
        replace(s, keyword, "::sb_cuda::inline_ptx()");
    }
}

/* Elsewhere `asm` names a symbol. */
static bool begins_statement(token *t) {
    const token *open = across(t - 1, -1);
    return is_any(t - 1, " ; { } : else ") ||
           (is(open, "(") && is_any(open - 1, " if constexpr for while "));
}

static void rewrite(source *s, token *t) {
    if (is(t, "<<") && is(t + 1, "<") && !is(t - 1, "operator"))
        rewrite_launch(s, t);
    else if (is(t, "__global__"))
        rewrite_kernel(s, t);
    else if (is(t, "__shared__"))
        rewrite_shared(s, t);
    else if (is(t, "__noinline__") && !is_any(t - 1, " ( , :: ")) /* else it is in an attribute */
        erase(s, t, t);
    else if (!t->in_system_header && is_any(t, " asm __asm __asm__ ") && begins_statement(t))
        rewrite_assembly(s, t);
}

bool sb_translate_cuda(const char *text, size_t bytes, FILE *output) {
    char *copy = strndup(text, bytes);
    source s = {.out_of_memory = !copy};
    if (copy)
        split(&s, copy);
    for (size_t i = 1; i + 1 < s.count && !s.out_of_memory; i++)
        rewrite(&s, &s.tokens[i]);
    const char *written = copy;
    for (size_t i = 0; i < s.count; i++) {
        const token *t = &s.tokens[i];
        if (t->replacement || i + 1 == s.count) {
            fwrite(written, 1, (size_t)(t->text - written), output);
            fputs(t->replacement ? t->replacement : "", output);
            written = t->text + t->length;
        }
        free(t->replacement);
    }
    free(s.tokens);
    free(copy);
    return !s.out_of_memory;
}
