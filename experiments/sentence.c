#include "experiments/sentence.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "config/utf8.h"

void tq_sentence_add(struct tq_sentence *sentence, const char *format, ...)
{
    size_t length = strlen(sentence->text), room = sizeof sentence->text - length;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(sentence->text + length, room, format, arguments) >= room)
        sentence->text[length] = '\0';
    va_end(arguments);
}

void tq_sentence_add_cut(struct tq_sentence *sentence, const char *text, size_t most)
{
    size_t length = strnlen(text, most + sizeof "...");
    if (length > most + strlen("..."))
        length = most;
    length = tq_utf8_cut(text, length);
    tq_sentence_add(sentence, "%.*s%s", (int)length, text, text[length] ? "..." : "");
}
