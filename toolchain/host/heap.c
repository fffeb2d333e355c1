// An allocator for a DXC that stays loaded, which otherwise spends about a third of its time in Wine's heap.
//
// Blocks of one size are cut from chunks of one reserved range, and a freed block waits in a list for the next
// request of its size. There is no lock, since DXC uses a caller's allocator only on the caller's thread.
#include "host.h"

enum {
    // Sizes go up in steps as far as SMALL, and then double as far as LARGE. The rest go to the process's
    // heap, which DXC's own allocator uses too.
    STEP = 16,
    SMALL = 1 << 10,
    LARGE = 1 << 20,
    CLASSES = SMALL / STEP + 11,
    CHUNK = 1 << 16,
    CHUNKS = 1 << 12,
};

static char *range;
static size_t chunks_used;
static unsigned char class_of_chunk[CHUNKS];
static void *free_blocks[CLASSES];

static int class_for(size_t size) {
    if (size <= SMALL) return size ? (int)(size + STEP - 1) / STEP : 1;
    return SMALL / STEP + 64 - __builtin_clzll((size - 1) / SMALL);
}

static size_t size_of(int class) {
    return class <= SMALL / STEP ? class * STEP : SMALL << (class - SMALL / STEP);
}

// 0 for a block from elsewhere.
static int class_of(void *block) {
    size_t chunk = ((UINT_PTR)block - (UINT_PTR)range) / CHUNK;
    return chunk < chunks_used ? class_of_chunk[chunk] : 0;
}

static void put(void *block, int class) {
    *(void **)block = free_blocks[class];
    free_blocks[class] = block;
}

static bool refill(int class) {
    size_t size = size_of(class), chunks = (size + CHUNK - 1) / CHUNK;
    if (!range) range = VirtualAlloc(NULL, (size_t)CHUNKS * CHUNK, MEM_RESERVE, PAGE_READWRITE);
    if (!range || chunks_used + chunks > CHUNKS) return false;
    char *start = VirtualAlloc(range + chunks_used * CHUNK, chunks * CHUNK, MEM_COMMIT, PAGE_READWRITE);
    if (!start) return false;
    class_of_chunk[chunks_used] = (unsigned char)class;
    chunks_used += chunks;
    for (size_t count = chunks * CHUNK / size; count-- > 0;) put(start + count * size, class);
    return true;
}

static void *WINAPI allocate(IMalloc *self, SIZE_T size) {
    (void)self;
    if (size > LARGE) return HeapAlloc(GetProcessHeap(), 0, size);
    int class = class_for(size);
    if (!free_blocks[class] && !refill(class)) return HeapAlloc(GetProcessHeap(), 0, size);
    void **block = free_blocks[class];
    free_blocks[class] = *block;
    return block;
}

static void WINAPI release(IMalloc *self, void *block) {
    (void)self;
    int class = class_of(block);
    if (class) put(block, class);
    else if (block) HeapFree(GetProcessHeap(), 0, block);
}

static void *WINAPI reallocate(IMalloc *self, void *block, SIZE_T size) {
    if (!block) return allocate(self, size);
    int class = class_of(block);
    if (!class) return HeapReAlloc(GetProcessHeap(), 0, block, size);
    if (size > 0 && size <= size_of(class)) return block;
    void *larger = size > 0 ? allocate(self, size) : NULL;
    if (larger) memcpy(larger, block, size_of(class));
    if (larger || size == 0) put(block, class);
    return larger;
}

static SIZE_T WINAPI measure(IMalloc *self, void *block) {
    (void)self;
    return class_of(block) ? size_of(class_of(block)) : HeapSize(GetProcessHeap(), 0, block);
}

// -1 is "cannot tell".
static int WINAPI did_allocate(IMalloc *self, void *block) {
    (void)self;
    return class_of(block) ? 1 : -1;
}

static void WINAPI minimise(IMalloc *self) {
    (void)self;
}

static HRESULT WINAPI query(IMalloc *self, REFIID id, void **object) {
    *object = IsEqualIID(id, &IID_IUnknown) || IsEqualIID(id, &IID_IMalloc) ? self : NULL;
    return *object ? S_OK : E_NOINTERFACE;
}

// It lives as long as the process.
static ULONG WINAPI count_reference(IMalloc *self) {
    (void)self;
    return 1;
}

IMalloc *quick_heap(void) {
    static IMallocVtbl methods = {query,   count_reference, count_reference, allocate, reallocate,
                                  release, measure,         did_allocate,    minimise};
    static IMalloc heap = {&methods};
    return &heap;
}
