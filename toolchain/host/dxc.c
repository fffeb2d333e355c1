// Calls dxcompiler.dll, which reads its own flags. The declarations are the part of dxcapi.h that is used.
#include "host.h"

static const GUID COMPILER = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID I_COMPILER3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID UTILS = {0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}};
static const GUID I_UTILS = {0x4605c4cb, 0x2019, 0x492a, {0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f}};
static const GUID I_RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

typedef struct {
    const void *bytes;
    size_t size;
    UINT32 encoding;
} Buffer;

// An IDxcBlob is laid out as an ID3DBlob.
typedef struct {
    const struct {
        IUnknownVtbl unknown;
        HRESULT (*status)(void *self, HRESULT *status);
        HRESULT (*result)(void *self, ID3DBlob **blob);
        HRESULT (*errors)(void *self, ID3DBlob **blob);
    } *methods;
} Result;

typedef struct {
    const struct {
        IUnknownVtbl unknown;
        HRESULT (*compile)(void *self, const Buffer *, const wchar_t **, UINT32, IUnknown *, REFIID, Result **);
        HRESULT (*disassemble)(void *self, const Buffer *, REFIID, Result **);
    } *methods;
} Compiler;

typedef struct {
    const struct {
        IUnknownVtbl unknown;
        void *unused[6];
        HRESULT (*default_includes)(void *self, IUnknown **handler);
    } *methods;
} Utils;

static void *create(HMODULE library, IMalloc *heap, const GUID *class, const GUID *interface_id) {
    HRESULT (*create_instance)(REFCLSID, REFIID, void **) = (void *)GetProcAddress(library, "DxcCreateInstance");
    HRESULT (*create_in)(IMalloc *, REFCLSID, REFIID, void **) = (void *)GetProcAddress(library, "DxcCreateInstance2");
    void *object = NULL;
    if (FAILED(heap && create_in ? create_in(heap, class, interface_id, &object)
                                 : create_instance(class, interface_id, &object))) {
        fputs("error: this library has no IDxcCompiler3\n", stderr);
        exit(127);
    }
    return object;
}

// Says of a failure without a message what dxc.exe says.
static ID3DBlob *take(HRESULT status, Result *result) {
    ID3DBlob *blob = NULL, *errors = NULL;
    if (SUCCEEDED(status)) {
        result->methods->status(result, &status);
        result->methods->errors(result, &errors);
        if (SUCCEEDED(status)) result->methods->result(result, &blob);
        IUnknown_Release((IUnknown *)result);
    }
    if (!print_messages(errors) && !blob) fprintf(stderr, "dxc failed : error code 0x%08lx\n", status);
    return blob;
}

ID3DBlob *dxc_compile(HMODULE library, const Job *job) {
    // A path that starts with a slash would be read as a flag.
    wchar_t input[4 * MAX_PATH];
    const wchar_t *words[job->flag_count + 1];
    bool is_absolute = job->input[0] == '/' && GetFullPathNameW(job->input, ARRAYSIZE(input), input, NULL);
    words[0] = is_absolute ? input : job->input;
    memcpy(words + 1, job->flags, job->flag_count * sizeof *words);

    Compiler *compiler = create(library, job->heap, &COMPILER, &I_COMPILER3);
    Utils *utils = create(library, job->heap, &UTILS, &I_UTILS);
    IUnknown *includes = NULL;
    utils->methods->default_includes(utils, &includes);
    // With no encoding given, DXC goes by the file's mark and its own `-encoding`.
    Buffer source = {job->source, job->source_size, 0};
    Result *result = NULL;
    HRESULT status =
        compiler->methods->compile(compiler, &source, words, job->flag_count + 1, includes, &I_RESULT, &result);
    ID3DBlob *code = take(status, result);
    if (includes) IUnknown_Release(includes);
    IUnknown_Release((IUnknown *)utils);
    IUnknown_Release((IUnknown *)compiler);
    return code;
}

ID3DBlob *dxc_disassemble(HMODULE library, ID3DBlob *code) {
    Buffer buffer = {ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), 0};
    if (buffer.size < 4 || memcmp(buffer.bytes, "DXBC", 4) != 0) {
        fputs("error: only DXIL can be listed; write SPIR-V with -Fo, and list it with spirv-dis\n", stderr);
        return NULL;
    }
    Compiler *compiler = create(library, NULL, &COMPILER, &I_COMPILER3);
    Result *result = NULL;
    HRESULT status = compiler->methods->disassemble(compiler, &buffer, &I_RESULT, &result);
    ID3DBlob *listing = take(status, result);
    IUnknown_Release((IUnknown *)compiler);
    return listing;
}
