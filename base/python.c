#include "base/python.h"

#include <fnmatch.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const sb_python_hooks *sb_python;

bool sb_python_reads(const char *path) {
    return fnmatch("*.@(npz|safetensors|parquet)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool sb_python_loads(const char *path) {
    return fnmatch("*.py", path, 0) == 0;
}

const char *sb_python_reference_needs(const char *pattern) {
    static const struct {
        const char *name, *needs;
    } references[] = {
        {"numpy-sort", "NumPy"},
        {"torch-sort", "PyTorch"},
        {"torch-argsort", "PyTorch"},
        {"torch-topk", "PyTorch"},
        {"cupy-sort", "CuPy and a build for the GPU"},
    };
    for (size_t i = 0; i < sizeof references / sizeof *references; i++)
        if (fnmatch(pattern, references[i].name, 0) == 0)
            return references[i].needs;
    return NULL;
}

static bool needs_python(const char *word) {
    static const char references[] = "?(*[,=])@(torch|cupy|numpy)-@(sort|argsort|topk|[*])?(,*)";
    return sb_python_reads(word) || sb_python_loads(word) ||
           fnmatch(references, word, FNM_EXTMATCH) == 0;
}

static bool has_package(void) {
    char *probe[] = {"python3", "-c",
                     "import importlib.util as u; s = u.find_spec('sortbench');"
                     "raise SystemExit(not (s and s.origin))",
                     NULL};
    pid_t child = 0;
    int status = 1;
    return posix_spawnp(&child, probe[0], NULL, NULL, probe, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

void sb_defer_to_python(int argc, char **argv) {
    int at = 1;
    while (at < argc && !needs_python(argv[at]))
        at++;
    if (sb_python || at >= argc || !has_package())
        return;
    fprintf(stderr, "sortbench: '%s' needs Python, so the build that pip installed takes over\n",
            argv[at]);
    char *words[argc + 3];
    words[0] = "python3", words[1] = "-m", words[2] = "sortbench";
    memcpy(words + 3, argv + 1, (size_t)argc * sizeof *argv); /* with the null at its end */
    execvp(words[0], words);
}
