#include "analysis/digest.h"

#include <errno.h>
#include <nettle/base16.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void feed(void *self, const void *bytes, size_t size)
{
    struct tq_digest *digest = self;
    sha256_update(&digest->state, size, bytes);
}

struct tq_byte_observer tq_digest_start(struct tq_digest *digest)
{
    sha256_init(&digest->state);
    return (struct tq_byte_observer){ digest, feed };
}

void tq_digest_finish(struct tq_digest *digest, char text[TQ_DIGEST_TEXT_SIZE])
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_digest(&digest->state, sizeof bytes, bytes);
    base16_encode_update(text, sizeof bytes, bytes);
    text[TQ_DIGEST_TEXT_SIZE - 1] = '\0';
}

int tq_digest_file(const char *path, char text[TQ_DIGEST_TEXT_SIZE], struct tq_error *err)
{
    *text = '\0';
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return 0;
    FILE *in = fopen(path, "rb");
    if (!in)
        return tq_bad_input_at(err, path, 0, "%s", strerror(errno));
    struct tq_digest digest;
    tq_digest_start(&digest);
    char block[BUFSIZ];
    while (!feof(in) && !ferror(in))
        feed(&digest, block, fread(block, 1, sizeof block, in));
    tq_digest_finish(&digest, text);
    int status = ferror(in) ? tq_bad_input_at(err, path, 0, "%s", strerror(errno)) : 0;
    fclose(in);
    return status;
}
