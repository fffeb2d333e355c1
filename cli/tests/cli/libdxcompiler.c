// Stands in for a native DXC's library, with the in-house compiler behind it. From its third compilation on it
// goes wrong as $LATER says, like a library whose state leaks.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *bytes;
    size_t size;
} Bytes;

typedef struct {
    void **methods;
    Bytes bytes;
} Object;

static int nothing(void) { return 0; }
static const char *pointer(Object *blob) { return blob->bytes.bytes; }
static size_t size(Object *blob) { return blob->bytes.size; }
static Object code = {(void *[]){nothing, nothing, nothing, pointer, size}, {0}};

static int status(Object *self, int *out) { return (void)self, *out = 0; }
static int output(Object *self, Object **out) { return (void)self, *out = &code, 0; }
static Object result = {(void *[]){nothing, nothing, nothing, status, output, nothing}, {0}};

static int compile(Object *self, const Bytes *source, const wchar_t **args, uint32_t count, void *includes,
                   const void *id, Object **out) {
    (void)self, (void)source, (void)count, (void)includes, (void)id;
    static int calls;
    static char line[4096], bytes[1 << 20];
    const char *later = ++calls > 2 && getenv("LATER") ? getenv("LATER") : "none";
    if (!strcmp(later, "abort")) abort();
    snprintf(line, sizeof line, "\"$HLSLSMITH\" compile \"%ls\" --emit spirv -o /dev/stdout --inject %s", args[0], later);
    FILE *compiler = popen(line, "r");
    code.bytes = (Bytes){bytes, fread(bytes, 1, sizeof bytes, compiler)};
    *out = &result;
    return pclose(compiler) ? -1 : 0;
}

static int version(Object *self, uint32_t *major, uint32_t *minor) { return (void)self, *major = 1, *minor = 42, 0; }

int DxcCreateInstance(const void *class, const uint32_t *id, Object **out) {
    static void *compiler[] = {nothing, nothing, nothing, compile}, *info[] = {nothing, nothing, nothing, version};
    static void *utils[] = {[2] = nothing, [9] = nothing};
    static Object objects[] = {{compiler, {0}}, {info, {0}}, {utils, {0}}};
    (void)class;
    *out = &objects[*id == 0x228b4687 ? 0 : *id == 0xb04f5b50 ? 1 : 2];
    return 0;
}
