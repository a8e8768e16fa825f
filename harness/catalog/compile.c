#include "harness/catalog/compile.h"

#include "datasets/file_bytes.h"
#include "harness/build.h"
#include "harness/catalog/translate.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each is a script, so that the shell splits the user's variables. Their flags may override those
 * that stand before them. */
static const char host_compiler[] = "exec ${CXX:-c++} -std=gnu++17 $CXXFLAGS \"$@\"";
static const char nvcc[] = "PATH=$PATH:/usr/local/cuda/bin; exec ${CUDACXX:-nvcc} -std=c++17 -O3 "
                           "-lineinfo --expt-relaxed-constexpr --extended-lambda $CUDAFLAGS \"$@\"";
static const char *const variables[] = {"CXX",       "CXXFLAGS",           "CUDACXX",
                                        "CUDAFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                                        "NVCC_CCBIN"};

/* -O1 keeps each kernel one function, by whose address cudaFuncSetAttribute knows it. */
#define EMULATOR_FLAGS "-O1", "-fPIC"

enum { NOT_FOUND = 127 }; /* the shell's status */

/* A path that was cut short is longer than the system takes, so its first use fails. */
typedef struct path {
    char text[PATH_MAX + 1];
} path;

typedef struct compilation {
    const char *name; /* as the user gave it */
    const sb_setup *setup;
    sb_device_info device;
    path source, cache, headers;
    path work; /* a folder of our own, from which finished things are renamed into the cache */
    uint64_t hash;
} compilation;

__attribute__((format(printf, 1, 2))) static path path_of(const char *format, ...) {
    path made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static path in_work(const compilation *c, const char *name) {
    return path_of("%s/%s", c->work.text, name);
}

static bool on_gpu(const compilation *c) {
    return c->device.target == SB_ON_CUDA;
}

static void hash_text(uint64_t *hash, const char *text) {
    *hash = XXH3_64bits_withSeed(text ? text : "", text ? strlen(text) : 0, *hash);
}

static bool hash_file(uint64_t *hash, const char *file, sb_error *error) {
    sb_file_bytes bytes;
    if (!sb_map_file(file, &bytes, error))
        return false;
    hash_text(hash, basename(file)); /* which a fault's message names */
    *hash = XXH3_64bits_withSeed(bytes.data, bytes.size, *hash);
    sb_unmap_file(&bytes);
    return true;
}

static bool wait_for(pid_t child, int *status) {
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* A GPU's runtime would not survive the fork of a worker, so a child asks it. */
static bool find_device(compilation *c, sb_error *error) {
    struct answer {
        bool ok;
        sb_device device;
        sb_error error;
    } *answer =
        mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        return SB_OUT_OF_MEMORY(error);
    sb_set_error(&answer->error, SB_EXIT_MACHINE, "cannot ask which GPU to compile '%s' for",
                 c->name);
    const pid_t child = fork();
    if (child == 0) {
        answer->ok = sb_device_open(&c->setup->device, &answer->device, &answer->error);
        _exit(0);
    }
    const bool ok = child > 0 && wait_for(child, NULL) && answer->ok;
    c->device = answer->device.info;
    if (!ok)
        *error = answer->error;
    munmap(answer, sizeof *answer);
    if (ok && c->device.target != SB_ON_CUDA && c->device.target != SB_ON_EMU32)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "plug-in '%s': CUDA source runs on cuda, or on emu with 32-lane warps",
                       c->name);
    return ok;
}

static bool make_parents(path file, sb_error *error) {
    for (char *slash = file.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(file.text, 0700) != 0 && errno != EEXIST)
            return SB_FAIL_FILE(error, "create", file.text);
    }
    return true;
}

static bool open_cache(compilation *c, sb_error *error) {
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && *caches)
        c->cache = path_of("%s/sortbench", caches);
    else if (home && *home)
        c->cache = path_of("%s/.cache/sortbench", home);
    else
        return SB_FAIL(error, SB_EXIT_USAGE, "to compile '%s', set HOME or XDG_CACHE_HOME",
                       c->name);
    c->work = path_of("%s/work-XXXXXX", c->cache.text);
    return make_parents(c->work, error) &&
           (mkdtemp(c->work.text) || SB_FAIL_FILE(error, "write in", c->cache.text));
}

static bool close_written(FILE *file, const char *name, sb_error *error) {
    const bool whole = !ferror(file);
    return (fclose(file) == 0 && whole) || SB_FAIL_FILE(error, "write", name);
}

static bool unpack_headers(compilation *c, sb_error *error) {
    uint64_t hash = 0;
    for (const sb_header *header = sb_public_headers; header->path; header++) {
        hash_text(&hash, header->path);
        hash_text(&hash, header->text);
    }
    c->headers = path_of("%s/include-%016" PRIx64, c->cache.text, hash);
    for (const sb_header *header = sb_public_headers; header->path; header++) {
        const path to = path_of("%s/%s", c->headers.text, header->path),
                   draft = in_work(c, "header");
        if (access(to.text, R_OK) == 0)
            continue;
        FILE *file = fopen(draft.text, "we");
        if (!file)
            return SB_FAIL_FILE(error, "write", draft.text);
        fputs(header->text, file);
        if (!close_written(file, draft.text, error) || !make_parents(to, error))
            return false;
        if (rename(draft.text, to.text) != 0)
            return SB_FAIL_FILE(error, "write", to.text);
    }
    return true;
}

static bool explain_status(const compilation *c, int status, sb_error *error) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
        return SB_FAIL(error, SB_EXIT_MACHINE, "cannot compile '%s': %s", c->name,
                       on_gpu(c) ? "no nvcc; name it in CUDACXX, or use --backend emu"
                                 : "no C++ compiler; install g++, or name one in CXX");
    if (!WIFEXITED(status))
        return SB_FAIL(error, SB_EXIT_MACHINE, "cannot compile '%s': the compiler was killed",
                       c->name);
    return SB_FAIL(error, SB_EXIT_USAGE, "cannot compile '%s' for %s", c->name,
                   on_gpu(c) ? c->device.architecture
                             : "the emulator. If nvcc takes it, the errors above name what the "
                               "emulator lacks; it has no CUB, Thrust or libcu++");
}

/* The compiler's arguments are the lists in turn. Its standard output goes to work/output. */
static bool run_compiler(const compilation *c, const char *const *const lists[], sb_error *error) {
    enum { MOST_OWN_WORDS = 64 };
    const char *words[MOST_OWN_WORDS + c->setup->compiler_flag_count], **end = words;
    const char *const *shell = WORDS("sh", "-c", on_gpu(c) ? nvcc : host_compiler, "sortbench");
    for (const char *const *list = shell; list; list = *lists++)
        while (*list)
            *end++ = *list++;
    *end = NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const path output = in_work(c, "output");
    pid_t child = 0;
    errno = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.text,
                                             O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (errno == 0)
        errno = posix_spawn(&child, "/bin/sh", &actions, NULL, (char *const *)words, environ);
    int status = 0;
    const bool ran =
        (errno == 0 && wait_for(child, &status)) || SB_FAIL_FILE(error, "run", "/bin/sh");
    posix_spawn_file_actions_destroy(&actions);
    return ran && (status == 0 || explain_status(c, status, error));
}

static bool run_plain(const compilation *c, const char *const *words, sb_error *error) {
    return run_compiler(c, (const char *const *const[]){words, NULL}, error);
}

/* Our headers come before the user's, which may include CUDA's own. */
static bool run_on_source(const compilation *c, const char *const *words, sb_error *error) {
    const path emulator = path_of("%s/sortbench/emulator", c->headers.text);
    const path runtime = path_of("%s/cuda_runtime.h", emulator.text);
    const char *const *const lists[] = {
        on_gpu(c) ? WORDS("-arch", c->device.architecture)
                  : WORDS(EMULATOR_FLAGS, "-U_FORTIFY_SOURCE", "-I", emulator.text, "-include",
                          runtime.text, "-x", "c++"),
        WORDS("-I", c->headers.text, c->source.text),
        words,
        c->setup->compiler_flags,
        NULL,
    };
    return run_compiler(c, lists, error);
}

/* Takes the next file from a rule in make's syntax, which ends with a line break. */
static path next_prerequisite(const char **rest, const char *end) {
    path file = {""};
    size_t length = 0;
    const char *at = *rest;
    while (at < end &&
           (isspace((unsigned char)*at) || (at[0] == '\\' && at + 1 < end && at[1] == '\n')))
        at++;
    for (; at + 1 < end && !isspace((unsigned char)*at) && length < PATH_MAX; at++) {
        at += (at[0] == '\\' && strchr(" \t#", at[1])) || (at[0] == '$' && at[1] == '$');
        file.text[length++] = *at;
    }
    *rest = at;
    return file;
}

static bool hash_inputs(compilation *c, sb_error *error) {
    hash_text(&c->hash, sb_build.identity);
    hash_text(&c->hash, c->device.architecture);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        hash_text(&c->hash, getenv(variables[i]));
    for (size_t i = 0; i < c->setup->compiler_flag_count; i++)
        hash_text(&c->hash, c->setup->compiler_flags[i]);
    const path output = in_work(c, "output");
    sb_file_bytes rule;
    if (!run_plain(c, WORDS("--version"), error) || !hash_file(&c->hash, output.text, error) ||
        !run_on_source(c, WORDS("-M", "-MT", "plugin"), error) ||
        !sb_map_file(output.text, &rule, error))
        return false;
    const char *colon = memchr(rule.data, ':', rule.size), *end = rule.data + rule.size;
    bool ok = colon || SB_FAIL(error, SB_EXIT_MACHINE,
                               "the compiler did not list what '%s' includes", c->name);
    for (const char *rest = ok ? colon + 1 : end; ok;) {
        const path file = next_prerequisite(&rest, end);
        if (!file.text[0])
            break;
        ok = hash_file(&c->hash, file.text, error);
    }
    sb_unmap_file(&rule);
    return ok;
}

static bool translate_file(const char *from, const char *to, sb_error *error) {
    sb_file_bytes cuda;
    if (!sb_map_file(from, &cuda, error))
        return false;
    FILE *file = fopen(to, "we");
    bool ok = file ? sb_translate_cuda(cuda.data, cuda.size, file) || SB_OUT_OF_MEMORY(error)
                   : SB_FAIL_FILE(error, "write", to);
    ok &= file && close_written(file, to, error);
    sb_unmap_file(&cuda);
    return ok;
}

/* The link leaves out the sanitizers' runtimes, since algos/simt/cuda/hooks.c stands in for them.
 */
static bool build_for_emulator(const compilation *c, const char *library, sb_error *error) {
    const path cpp = in_work(c, "plugin.ii"), object = in_work(c, "plugin.o");
    static const char redirect[] = "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=fmin,"
                                   "--wrap=fmax,--wrap=fminf,--wrap=fmaxf,"
                                   "--wrap=__ubsan_handle_type_mismatch_v1";
    return run_on_source(c, WORDS("-E"), error) &&
           translate_file(in_work(c, "output").text, cpp.text, error) &&
           run_plain(c,
                     WORDS(EMULATOR_FLAGS, "-gdwarf-4", "-g1", "-fsanitize=thread,alignment",
                           "-fvisibility=hidden", "-fno-strict-aliasing", "-fno-builtin-memcpy",
                           "-fno-builtin-memmove", "-fno-builtin-memset", "-fno-builtin-fmin",
                           "-fno-builtin-fmax", "-fno-builtin-fminf", "-fno-builtin-fmaxf", "-c",
                           cpp.text, "-o", object.text),
                     error) &&
           run_plain(c, WORDS("-shared", redirect, object.text, "-o", library), error);
}

static bool build(const compilation *c, const char *library, sb_error *error) {
    const path draft = in_work(c, "plugin.so");
    const bool built =
        on_gpu(c)
            ? run_on_source(c, WORDS("-shared", "-Xcompiler", "-fPIC", "-o", draft.text), error)
            : build_for_emulator(c, draft.text, error);
    return built && (rename(draft.text, library) == 0 || SB_FAIL_FILE(error, "write", library));
}

static int remove_entry(const char *name, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(name);
}

bool sb_is_cuda_source(const char *file) {
    const char *dot = strrchr(file, '.');
    return dot && strcmp(dot, ".cu") == 0;
}

const sb_compiled *sb_compile_plugin(const char *source, const sb_setup *setup, sb_error *error) {
    static const sb_compiled *last;
    for (const sb_compiled *known = last; known; known = known->previous)
        if (known->source == source)
            return known;
    compilation c = {.name = source, .setup = setup};
    if (!realpath(source, c.source.text)) {
        sb_set_file_error(error, "load plug-in", source);
        return NULL;
    }
    if (!find_device(&c, error) || !open_cache(&c, error))
        return NULL;
    bool ok = unpack_headers(&c, error) && hash_inputs(&c, error);
    const path library = path_of("%s/%016" PRIx64 ".so", c.cache.text, c.hash);
    ok = ok && (access(library.text, R_OK) == 0 || build(&c, library.text, error));
    nftw(c.work.text, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    const size_t bytes = strlen(library.text) + 1;
    sb_compiled *made = ok ? malloc(sizeof *made + bytes) : NULL;
    if (!made) {
        if (ok)
            (void)SB_OUT_OF_MEMORY(error);
        return NULL;
    }
    *made = (sb_compiled){last, source, c.hash};
    memcpy(made->path, library.text, bytes);
    return last = made;
}
