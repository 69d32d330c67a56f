#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void tq_error_fill(struct tq_error *err, enum tq_error_kind kind, const char *file,
                   unsigned long line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->cause, sizeof err->cause, format, arguments);
    va_end(arguments);
    snprintf(err->file, sizeof err->file, "%s", file ? file : "");
    err->kind = kind;
    err->line = line;
}
