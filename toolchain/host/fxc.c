// Calls d3dcompiler_47.dll, with fxc's flags turned into its parameters.
#include "host.h"

#include <stdlib.h>

enum { LONGEST_PATH = 4 * MAX_PATH };

static const struct {
    const wchar_t *name;
    UINT bits;
} SWITCHES[] = {
    {L"nologo", 0},
    {L"Od", D3DCOMPILE_SKIP_OPTIMIZATION},
    {L"O0", D3DCOMPILE_OPTIMIZATION_LEVEL0},
    {L"O1", D3DCOMPILE_OPTIMIZATION_LEVEL1},
    {L"O2", D3DCOMPILE_OPTIMIZATION_LEVEL2},
    {L"O3", D3DCOMPILE_OPTIMIZATION_LEVEL3},
    {L"Vd", D3DCOMPILE_SKIP_VALIDATION},
    {L"WX", D3DCOMPILE_WARNINGS_ARE_ERRORS},
    {L"Zi", D3DCOMPILE_DEBUG},
    {L"Zpc", D3DCOMPILE_PACK_MATRIX_COLUMN_MAJOR},
    {L"Zpr", D3DCOMPILE_PACK_MATRIX_ROW_MAJOR},
    {L"Gec", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY},
    {L"Ges", D3DCOMPILE_ENABLE_STRICTNESS},
    {L"Gfa", D3DCOMPILE_AVOID_FLOW_CONTROL},
    {L"Gfp", D3DCOMPILE_PREFER_FLOW_CONTROL},
    {L"Gis", D3DCOMPILE_IEEE_STRICTNESS},
    {L"Gpp", D3DCOMPILE_PARTIAL_PRECISION},
};

// An included file while it is open.
typedef struct Included {
    struct Included *outer;
    wchar_t path[LONGEST_PATH];
    char *text;
} Included;

typedef struct {
    ID3DInclude base;
    const Job *job;
    Included *innermost;
} Includes;

static size_t folder_length(const wchar_t *path) {
    size_t length = wcslen(path);
    while (length > 0 && path[length - 1] != '/' && path[length - 1] != '\\') length--;
    return length;
}

static bool read_from(Included *file, const wchar_t *folder, size_t length, const wchar_t *name, size_t *size) {
    if (length + wcslen(name) + 2 > LONGEST_PATH) return false;
    wmemcpy(file->path, folder, length);
    if (length > 0) file->path[length++] = '/';
    wcscpy(file->path + length, name);
    file->text = read_file(file->path, size);
    return file->text != NULL;
}

// Looks beside each file that is being read, from the innermost out, then in the folders of `/I`, then here.
static HRESULT WINAPI open_include(ID3DInclude *base, D3D_INCLUDE_TYPE type, const char *narrow_name,
                                   const void *parent, const void **text, UINT *text_size) {
    (void)type, (void)parent;
    Includes *includes = (Includes *)base;
    const Job *job = includes->job;
    wchar_t name[LONGEST_PATH];
    Included *file = malloc(sizeof *file);
    size_t size = 0;
    bool named = file && MultiByteToWideChar(CP_UTF8, 0, narrow_name, -1, name, LONGEST_PATH), found = false;
    for (Included *outer = includes->innermost; named && !found && outer; outer = outer->outer)
        found = read_from(file, outer->path, folder_length(outer->path), name, &size);
    found = found || (named && read_from(file, job->input, folder_length(job->input), name, &size));
    for (int at = 0; named && !found && at < job->flag_count; at++) {
        const wchar_t *folder = value_of(L"I", job->flags, job->flag_count, &at);
        found = folder && read_from(file, folder, wcslen(folder), name, &size);
    }
    if (!found && !(named && read_from(file, L"", 0, name, &size))) {
        free(file);
        return E_FAIL;
    }
    file->outer = includes->innermost;
    includes->innermost = file;
    *text = file->text;
    *text_size = (UINT)size;
    return S_OK;
}

static HRESULT WINAPI close_include(ID3DInclude *base, const void *text) {
    Included **link = &((Includes *)base)->innermost;
    while (*link && (*link)->text != text) link = &(*link)->outer;
    Included *file = *link;
    if (!file) return E_FAIL;
    *link = file->outer;
    free(file->text);
    free(file);
    return S_OK;
}

static char *narrow(const wchar_t *text, char buffer[static LONGEST_PATH]) {
    if (!WideCharToMultiByte(CP_UTF8, 0, text, -1, buffer, LONGEST_PATH, NULL, NULL)) buffer[0] = 0;
    return buffer;
}

static bool add_switch(const wchar_t *word, UINT *bits) {
    for (size_t index = 0; index < ARRAYSIZE(SWITCHES); index++) {
        if ((word[0] == '-' || word[0] == '/') && !wcscmp(word + 1, SWITCHES[index].name)) {
            *bits |= SWITCHES[index].bits;
            return true;
        }
    }
    return false;
}

ID3DBlob *fxc_compile(HMODULE library, const Job *job) {
    const wchar_t **flags = job->flags, *value;
    int count = job->flag_count, macro_count = 0;
    char name[LONGEST_PATH], entry[LONGEST_PATH] = "main", profile[LONGEST_PATH] = "";
    char definitions[count + 1][LONGEST_PATH];
    D3D_SHADER_MACRO macros[count + 1];
    UINT bits = 0;
    for (int at = 0; at < count; at++) {
        if (add_switch(flags[at], &bits) || value_of(L"I", flags, count, &at)) continue;
        if ((value = value_of(L"T", flags, count, &at))) {
            narrow(value, profile);
        } else if ((value = value_of(L"E", flags, count, &at))) {
            narrow(value, entry);
        } else if ((value = value_of(L"D", flags, count, &at))) {
            char *macro = narrow(value, definitions[macro_count]), *equals = strchr(macro, '=');
            if (equals) *equals = 0;
            macros[macro_count++] = (D3D_SHADER_MACRO){macro, equals ? equals + 1 : "1"};
        } else {
            fprintf(stderr, "error: the option %ls is unknown or lacks its value\n", flags[at]);
            return NULL;
        }
    }
    macros[macro_count] = (D3D_SHADER_MACRO){0};

    static ID3DIncludeVtbl methods = {open_include, close_include};
    Includes includes = {{&methods}, job, NULL};
    pD3DCompile compile = (void *)GetProcAddress(library, "D3DCompile");
    ID3DBlob *code = NULL, *errors = NULL;
    HRESULT status = compile(job->source, job->source_size, narrow(job->input, name), macros, &includes.base, entry,
                             profile, bits, 0, &code, &errors);
    if (!print_messages(errors) && FAILED(status)) fprintf(stderr, "fxc failed : error code 0x%08lx\n", status);
    return SUCCEEDED(status) ? code : NULL;
}

ID3DBlob *fxc_disassemble(HMODULE library, ID3DBlob *code) {
    pD3DDisassemble disassemble = (void *)GetProcAddress(library, "D3DDisassemble");
    ID3DBlob *listing = NULL;
    if (FAILED(disassemble(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), 0, NULL, &listing)))
        fputs("error: the code cannot be disassembled\n", stderr);
    return listing;
}
