// Stands in for dxc.exe and fxc.exe where only their libraries are to be had. It runs under Wine.
//
//   host LIBRARY ARGUMENT...   compiles once, with the real program's flags
//   host LIBRARY --serve       does that for each frame on standard input (toolchain/src/warm.rs)
//   host --hold                keeps Wine's server up until standard input ends
#include "host.h"

#include <fcntl.h>
#include <io.h>
#include <stdint.h>
#include <stdlib.h>
#include <winternl.h>

// A shell's status for a program that could not start, which is nobody's verdict on a shader.
enum { NOT_STARTED = 127 };

static HMODULE library;

const wchar_t *value_of(const wchar_t *name, const wchar_t **words, int count, int *at) {
    const wchar_t *word = words[*at];
    size_t length = wcslen(name);
    if ((word[0] != '-' && word[0] != '/') || wcsncmp(word + 1, name, length) != 0) return NULL;
    if (word[1 + length]) return word + 1 + length;
    return *at + 1 < count ? words[++*at] : NULL;
}

char *read_file(const wchar_t *path, size_t *size) {
    FILE *file = _wfopen(path, L"rb");
    if (!file) return NULL;
    *size = (size_t)_filelengthi64(_fileno(file));
    char *bytes = malloc(*size + 1);
    if (bytes) *size = fread(bytes, 1, *size, file);
    fclose(file);
    return bytes;
}

static size_t text_size(ID3DBlob *text) {
    return strnlen(ID3D10Blob_GetBufferPointer(text), ID3D10Blob_GetBufferSize(text));
}

bool print_messages(ID3DBlob *messages) {
    if (!messages) return false;
    size_t size = text_size(messages);
    fwrite(ID3D10Blob_GetBufferPointer(messages), 1, size, stderr);
    ID3D10Blob_Release(messages);
    return size > 0;
}

// Writes to standard output if there is no path.
static bool write_file(const wchar_t *path, ID3DBlob *blob, size_t size) {
    FILE *file = path ? _wfopen(path, L"wb") : stdout;
    bool written = file && fwrite(ID3D10Blob_GetBufferPointer(blob), 1, size, file) == size;
    if (path && (!file || fclose(file) != 0 || !written)) {
        fprintf(stderr, "error: cannot write %ls\n", path);
        return false;
    }
    return written;
}

static bool is_file(const wchar_t *path) {
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

static int print_version(void) {
    wchar_t path[4 * MAX_PATH];
    static char resource[1 << 16];
    VS_FIXEDFILEINFO *info;
    UINT size;
    if (!GetModuleFileNameW(library, path, ARRAYSIZE(path)) ||
        !GetFileVersionInfoW(path, 0, sizeof resource, resource) ||
        !VerQueryValueW(resource, L"\\", (void **)&info, &size))
        return 1;
    printf("%ls: %u.%u.%u.%u\n", wcsrchr(path, '\\') + 1, HIWORD(info->dwFileVersionMS),
           LOWORD(info->dwFileVersionMS), HIWORD(info->dwFileVersionLS), LOWORD(info->dwFileVersionLS));
    return 0;
}

static bool compile(const Job *job) {
    bool is_dxc = GetProcAddress(library, "DxcCreateInstance") != NULL;
    ID3DBlob *code = (is_dxc ? dxc_compile : fxc_compile)(library, job);
    if (!code) return false;
    bool done = !job->output || write_file(job->output, code, ID3D10Blob_GetBufferSize(code));
    if (done && (job->listing || !job->output)) {
        ID3DBlob *listing = (is_dxc ? dxc_disassemble : fxc_disassemble)(library, code);
        done = listing && write_file(job->listing, listing, text_size(listing));
        if (listing) ID3D10Blob_Release(listing);
    }
    ID3D10Blob_Release(code);
    return done;
}

// One command line. Gives its exit status.
static int run(const wchar_t **words, int count, IMalloc *heap) {
    const wchar_t *flags[count + 1], *value;
    Job job = {.flags = flags, .heap = heap};
    for (int at = 0; at < count; at++) {
        const wchar_t *word = words[at];
        if (!wcscmp(word, L"--version") || !wcscmp(word, L"/?")) return print_version();
        // Only the file system tells the path `/Type/a.hlsl` from the flag `/T`.
        if (word[0] != '-' && wcschr(word, '.') && is_file(word)) job.input = word;
        else if ((value = value_of(L"Fo", words, count, &at))) job.output = value;
        else if ((value = value_of(L"Fc", words, count, &at))) job.listing = value;
        else flags[job.flag_count++] = word;
    }
    job.source = job.input ? read_file(job.input, &job.source_size) : NULL;
    if (!job.source) {
        fputs("error: no argument names a shader that can be read\n", stderr);
        return 1;
    }
    bool done = compile(&job);
    free(job.source);
    return !done;
}

// A request holds arguments in UTF-8, each with a zero after it. The reply holds the exit status.
static int serve(FILE *replies) {
    uint32_t size;
    while (fread(&size, sizeof size, 1, stdin) == 1) {
        char bytes[size + 1];
        wchar_t text[size + 1];
        const wchar_t *words[size + 1];
        if (fread(bytes, 1, size, stdin) != size) break;
        int length = MultiByteToWideChar(CP_UTF8, 0, bytes, (int)size, text, (int)size), count = 0;
        for (int at = 0; at < length; at += (int)wcslen(text + at) + 1) words[count++] = text + at;
        uint32_t reply[] = {sizeof(uint32_t), (uint32_t)run(words, count, quick_heap())};
        fflush(stdout);
        fflush(stderr);
        fwrite(reply, sizeof reply, 1, replies);
        fflush(replies);
    }
    return 0;
}

// Without this, a fault would look like a refusal. The place tells one crash from another.
static LONG WINAPI report_fault(EXCEPTION_POINTERS *fault) {
    const EXCEPTION_RECORD *record = fault->ExceptionRecord;
    MEMORY_BASIC_INFORMATION region;
    fputs("Internal compiler error: ", stderr);
    if (record->ExceptionCode == EXCEPTION_STACK_OVERFLOW) fputs("stack overflow", stderr);
    else if (record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION) fputs("access violation", stderr);
    else fprintf(stderr, "exception %lx", record->ExceptionCode);
    if (record->ExceptionCode != EXCEPTION_STACK_OVERFLOW &&
        VirtualQuery(record->ExceptionAddress, &region, sizeof region) && region.AllocationBase == library)
        fprintf(stderr, " at library+0x%lx", (unsigned long)((char *)record->ExceptionAddress - (char *)library));
    fputs("\n", stderr);
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), 3);
    return EXCEPTION_EXECUTE_HANDLER;
}

// Wine boots again for each program unless this event exists. Its services would keep it, but they are turned off.
static void stay_booted(void) {
    static wchar_t text[] = L"\\KernelObjects\\__wineboot_event";
    UNICODE_STRING name = {sizeof text - sizeof *text, sizeof text, text};
    OBJECT_ATTRIBUTES attributes = {.Length = sizeof attributes, .ObjectName = &name, .Attributes = OBJ_OPENIF};
    NTSTATUS (*create)(HANDLE *, ACCESS_MASK, OBJECT_ATTRIBUTES *, int kind, BOOLEAN is_set) =
        (void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "NtCreateEvent");
    HANDLE event;
    create(&event, EVENT_ALL_ACCESS, &attributes, 0, TRUE);
}

int wmain(int count, wchar_t **words) {
    if (count == 2 && !wcscmp(words[1], L"--hold")) {
        stay_booted();
        puts("ready");
        fflush(stdout);
        while (getchar() != EOF) continue;
        return 0;
    }
    if (count < 3) {
        fputs("usage: host LIBRARY ARGUMENT...\n", stderr);
        return NOT_STARTED;
    }
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);
    FILE *replies = NULL;
    if (!wcscmp(words[2], L"--serve")) {
        // Nothing that the library prints may get between the frames.
        replies = _fdopen(_dup(1), "wb");
        _dup2(2, 1);
    }
    ULONG room_to_report = 1 << 16;
    SetThreadStackGuarantee(&room_to_report);
    SetUnhandledExceptionFilter(report_fault);

    // DXC looks for dxil.dll by name, and must get the one beside it.
    wchar_t path[4 * MAX_PATH], *name;
    if (GetFullPathNameW(words[1], ARRAYSIZE(path), path, &name) && name && is_file(path)) {
        name[-1] = 0;
        SetDllDirectoryW(path);
        name[-1] = '\\';
        library = LoadLibraryW(path);
    }
    if (!library || !(GetProcAddress(library, "DxcCreateInstance") || GetProcAddress(library, "D3DCompile"))) {
        fprintf(stderr, "error: %ls is not a 64-bit library of DXC or fxc\n", words[1]);
        return NOT_STARTED;
    }
    // A single compilation confirms findings, so it keeps the allocator that the real program has.
    return replies ? serve(replies) : run((const wchar_t **)words + 2, count - 2, NULL);
}
