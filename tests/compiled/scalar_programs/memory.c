/* Strings and structs in exact heap blocks, much of which is never written. None of it is a fault. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item { char kind; double weight; short count; unsigned low : 3, high : 9; char name[11]; };
struct pair { char tag; int value; };
struct node { struct node *next; char key; };
static jmp_buf escape;

static int by_weight(const void *a, const void *b) {
    double left = ((const struct item *)a)->weight, right = ((const struct item *)b)->weight;
    return (left > right) - (left < right);
}

__attribute__((noinline)) static struct pair doubled(struct pair given) {
    given.value *= 2;
    return given;
}

__attribute__((noinline)) static void descend(int depth) {
    volatile char frame[depth + 1];
    frame[depth] = depth;
    if (depth == 9) longjmp(escape, frame[depth]);
    descend(depth + 1);
    frame[0] = 0;
}

static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = malloc(100);
    vsnprintf(line, 100, format, arguments);
    va_end(arguments);
    puts(line);
    free(line);
}

static void strings(size_t length, size_t skipped, size_t spare) {
    char *block = malloc(skipped + length + 1 + spare), *text = block + skipped, *copy = malloc(length + 4 + spare);
    for (size_t i = 0; i < length; i++) text[i] = 'a' + i % 7;
    text[length] = 0;
    char *twin = strdup(text), *found = strchr(text, 'g'), *last = strrchr(text, 'b');
    strcat(strcpy(copy, text), "xyz");
    printf("%zu %zu %td %td %d %d %zu %d %.3s|", strlen(copy), strnlen(text, 100), found ? found - text : -1,
           last ? last - text : -1, strcmp(text, copy) < 0, memcmp(text, twin, length), strcspn(text, "ef"),
           strstr(copy, "cdefgx") != NULL, text);
    strncpy(copy, twin, length + 3);
    memmove(copy + 1, copy, length);
    printf("%s %d\n", copy, memchr(text, 'z', length) != NULL);
    free(block), free(copy), free(twin);
}

int main(int argc, char **argv) {
    for (size_t length = 0; length < 40; length += 1 + length / 8) strings(length, length % 3 * (length % 4), length % 2 * 16);

    struct item *items = NULL;
    for (int i = 0; i < 12; i++) {
        items = realloc(items, (i + 1) * sizeof *items);
        items[i].kind = 'A' + i, items[i].weight = i * 37 % 11 + i / 100.0, items[i].high = 40 * i;
        snprintf(items[i].name, sizeof items[i].name, "n%d", i);
    }
    qsort(items, 12, sizeof *items, by_weight);
    for (int i = 0; i < 12; i++) {
        struct item copy = items[i];
        if (copy.high > 100) say("%c %5.2f %u %s", copy.kind, copy.weight, copy.high, copy.name);
    }

    struct pair *pair = malloc(sizeof *pair);
    pair->tag = 'p', pair->value = argc;
    *pair = doubled(*pair);
    if (pair->tag == 'p' && pair->value > 0) say("%d %s", pair->value, argv[1]);

    struct node *list = NULL;
    for (const char *letter = argv[1]; *letter; letter++) {
        struct node *node = malloc(sizeof *node);
        node->key = *letter, node->next = list, list = node;
    }
    for (; list; list = list->next) putchar(list->key);

    int number, depth = setjmp(escape);
    if (!depth) descend(0);
    char *word = malloc(20);
    sscanf("42 towels", "%d %19s", &number, word);
    say(" %d %d %s", depth, number, word);
    return 0;
}
