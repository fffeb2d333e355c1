// What the parts of the host share.
#pragma once

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

// A command line, taken apart as far as both compilers agree on it.
typedef struct {
    const wchar_t *input, *output, *listing;
    // The other arguments.
    const wchar_t **flags;
    int flag_count;
    char *source;
    size_t source_size;
    // For DXC in place of its own allocator, or NULL.
    IMalloc *heap;
} Job;

// Each gives the code, or NULL once it has printed why there is none.
ID3DBlob *dxc_compile(HMODULE library, const Job *job);
ID3DBlob *dxc_disassemble(HMODULE library, ID3DBlob *code);
ID3DBlob *fxc_compile(HMODULE library, const Job *job);
ID3DBlob *fxc_disassemble(HMODULE library, ID3DBlob *code);

IMalloc *quick_heap(void);

// The value of the flag at `*at` if that is `name`, as in `-Tps_5_0` or `/T ps_5_0`. Steps over a separate value.
const wchar_t *value_of(const wchar_t *name, const wchar_t **words, int count, int *at);
// The caller frees the bytes.
char *read_file(const wchar_t *path, size_t *size);
// Prints and releases a compiler's messages, if there are any. Says whether there were.
bool print_messages(ID3DBlob *messages);
