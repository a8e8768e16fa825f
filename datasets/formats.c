/* Which format a file is, by its first bytes and its name. */
#include "datasets/formats.h"

#include "base/python.h"

#include <ctype.h>
#include <fnmatch.h>

static const struct {
    const char *pattern;
    sb_file_format format;
} named_formats[] = {
    {"*.npy", SB_FORMAT_NPY},
    {"*.@(bin|raw|[ui]8|[uif]@(16|32|64)|bf16)", SB_FORMAT_RAW},
    {"*@(.sosd|_uint32|_uint64)", SB_FORMAT_SOSD},
};

static bool is_named(const char *path, const char *pattern) {
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static sb_file_format format_by_name(const char *path) {
    for (size_t i = 0; i < sizeof named_formats / sizeof *named_formats; i++)
        if (is_named(path, named_formats[i].pattern))
            return named_formats[i].format;
    return SB_FORMAT_AUTO;
}

bool sb_check_npy_name(const char *path, sb_error *error) {
    static const char others[] = "*.@(csv|tsv|txt|json|jsonl|npz|pt|parquet|gz|bz2|xz|zst|zip)";
    if (!path)
        return true;
    const sb_file_format format = format_by_name(path);
    if (format == SB_FORMAT_RAW || format == SB_FORMAT_SOSD || is_named(path, others))
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "the output is always NumPy's .npy, but '%s' names another format", path);
    return true;
}

#define IN_PYTHON(keys) "in Python, save its keys with numpy.save('keys.npy', " keys ")"
#define UNPACK(tool)                                                                               \
    "if it is compressed, unpack it first, or in a pipe: " tool " FILE | sortbench ... --input -"

static const char zip[] = "PK\3\4";
static const char from_torch[] = IN_PYTHON("torch.load(FILE)[NAME].cpu().float().numpy().ravel()");
static const char from_sheet[] = "save the sheet as CSV, and choose the keys with --column";

/* The first row that fits names the file. One fits by its magic and, in an archive, the name of a
 * member; or else by the file's name. */
static const struct foreign_format {
    const char *what, *magic, *member, *names, *advice;
} foreign_formats[] = {
    {"a safetensors file", NULL, NULL, "*.safetensors",
     IN_PYTHON("safetensors.torch.load_file(FILE)[NAME].float().numpy().ravel()")},
    {"a PyTorch file", zip, "data.pkl", "*.@(pt|pth|ckpt)", from_torch},
    {"a PyTorch file", "\x80\2\x8a\n", NULL, NULL, from_torch},
    {"a NumPy .npz archive", zip, ".npy", "*.npz",
     "unzip it, and give one of the .npy files in it"},
    {"an Excel .xlsx workbook", zip, "xl/workbook", "*.xls[xmb]", from_sheet},
    {"an Excel .xls workbook", "\xd0\xcf\x11\xe0", NULL, "*.xls", from_sheet},
    {"an OpenDocument spreadsheet", zip, "opendocument.spreadsheet", "*.ods", from_sheet},
    {"a zip archive", zip, NULL, NULL, "unzip it first"},
    {"a Parquet file", "PAR1", NULL, "*.parquet",
     IN_PYTHON("pyarrow.parquet.read_table(FILE)[COLUMN].to_numpy()")},
    {"an Arrow (Feather) file", "ARROW1", NULL, "*.@(arrow|feather)",
     IN_PYTHON("pyarrow.feather.read_table(FILE)[COLUMN].to_numpy()")},
    {"an ORC file", NULL, NULL, "*.orc",
     IN_PYTHON("pyarrow.orc.read_table(FILE)[COLUMN].to_numpy()")},
    {"an HDF5 file", "\x89HDF\r\n", NULL, "*.@(h5|hdf5)", IN_PYTHON("h5py.File(FILE)[NAME][...]")},
    {"a MATLAB file", "MATLAB 5.0", NULL, "*.mat", IN_PYTHON("scipy.io.loadmat(FILE)[NAME]")},
    {"a GGUF model", "GGUF", NULL, "*.gguf",
     IN_PYTHON("gguf.GGUFReader(FILE).tensors[INDEX].data")},
    {"an ONNX model", NULL, NULL, "*.onnx",
     IN_PYTHON("onnx.numpy_helper.to_array(onnx.load(FILE).graph.initializer[INDEX])")},
    {"a Python pickle", NULL, NULL, "*.@(pkl|pickle)", IN_PYTHON("pickle.load(open(FILE, 'rb'))")},
    {"an R data file", NULL, NULL, "*.@(rds|rda|rdata)", "in R, save its table with write.csv"},
    {"an SQLite database", "SQLite format 3", NULL, NULL,
     "export a column: sqlite3 FILE 'select COLUMN from TABLE' | sortbench ... --input -"},
    {"a gzip file", "\x1f\x8b\x08", NULL, NULL, UNPACK("zcat")},
    {"a Zstandard file", "\x28\xb5\x2f\xfd", NULL, NULL, UNPACK("zstdcat")},
    {"an xz file",
     "\xfd"
     "7zXZ",
     NULL, NULL, UNPACK("xzcat")},
    {"a bzip2 file", "BZh", NULL, "*.bz2", UNPACK("bzcat")},
};

static const struct foreign_format json = {"JSON", .advice = IN_PYTHON("json.load(open(FILE))")};

/* Looks at both ends, as an archive lists its members last. */
static bool mentions(const sb_file_bytes *bytes, const char *word, size_t size) {
    const size_t span = bytes->size < 1 << 16 ? bytes->size : 1 << 16;
    return memmem(bytes->data, span, word, size) ||
           memmem(bytes->data + bytes->size - span, span, word, size);
}

/* Its first 8 bytes are the length of its header, which may happen to fit as a count of keys. */
static bool is_safetensors(const sb_file_bytes *bytes) {
    return bytes->size > 10 && memcmp(bytes->data + 4, "\0\0\0\0{\"", 6) == 0 &&
           mentions(bytes, "data_offsets", strlen("data_offsets"));
}

/* Text may start with any letters and have any name, but holds no NUL. Raw keys may start with any
 * bytes, so a magic too short to rule out chance does not count against them. */
static const struct foreign_format *find_foreign(const sb_file_bytes *bytes, bool named_raw) {
    enum { COUNT = sizeof foreign_formats / sizeof *foreign_formats };
    const bool binary = mentions(bytes, "", 1);
    for (const struct foreign_format *f = foreign_formats; f < foreign_formats + COUNT; f++)
        if (f->magic && sb_starts_with(bytes, f->magic) && (strlen(f->magic) >= 4 || !named_raw) &&
            (binary || !isalpha((unsigned char)*f->magic)) &&
            (!f->member || mentions(bytes, f->member, strlen(f->member))))
            return f;
    for (const struct foreign_format *f = foreign_formats; f < foreign_formats + COUNT; f++)
        if (binary && f->names && is_named(bytes->name, f->names))
            return f;
    const bool opens = sb_starts_with(bytes, "[") || sb_starts_with(bytes, "{");
    return opens && is_named(bytes->name, "*.?(nd)json?(l)") ? &json : NULL;
}

/* Any bytes at all are valid raw keys, so only a name can stand for raw. */
bool sb_detect_format(const sb_file_bytes *bytes, sb_file_format *format, sb_error *error) {
    *format = sb_is_npy(bytes) ? SB_FORMAT_NPY : format_by_name(bytes->name);
    const bool counts_itself = sb_sosd_key_bytes(bytes) != 0;
    const struct foreign_format *foreign = is_safetensors(bytes) ? &foreign_formats[0]
                                           : counts_itself || sb_is_npy(bytes)
                                               ? NULL
                                               : find_foreign(bytes, *format == SB_FORMAT_RAW);
    if (foreign && !sb_python && sb_python_reads(bytes->name))
        return SB_BAD_FILE(
            error, bytes, "is %s, which sortbench does not read without " SB_NEEDS_PYTHON "; or %s",
            foreign->what, foreign->advice);
    if (foreign)
        return SB_BAD_FILE(
            error, bytes, "is %s, which sortbench does not read; %s%s", foreign->what,
            foreign->advice,
            *format == SB_FORMAT_RAW ? ". If it does hold bare keys, give --input-format raw" : "");
    if (*format == SB_FORMAT_RAW && counts_itself)
        return SB_BAD_FILE(error, bytes,
                           "its first 8 bytes could be keys, or a count of the rest; give "
                           "--input-format raw or --input-format sosd");
    if (*format == SB_FORMAT_AUTO)
        *format = counts_itself ? SB_FORMAT_SOSD : SB_FORMAT_TEXT;
    return true;
}
