#include "experiments/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/names.h"

#define PART_PREFIX "part-"
#define PART_NAME_SIZE (sizeof PART_PREFIX + 16)

struct tq_journal {
    TQ_ARRAY(struct tq_memo *) memos;
    struct tq_table by_key; /* to an index, plus one */
    char *path;
    DIR *folder; /* NULL if nothing is stored */
    struct tq_names parts;
    TQ_ARRAY(off_t) read_sizes; /* for each part */
    FILE *own;                  /* NULL until something is added */
    char own_name[PART_NAME_SIZE];
};

static int cannot(const struct tq_journal *journal, const char *verb, struct tq_error *err)
{
    tq_error_fill(err, TQ_ERROR_FAILURE, journal->path, 0, "cannot %s: %s", verb, strerror(errno));
    return -1;
}

static uint64_t checksum_of(const struct tq_memo *memo)
{
    uint64_t hash = tq_hash_word(tq_hash_bytes(1, &memo->key, sizeof memo->key), memo->size);
    return tq_hash_bytes(hash, memo->bytes, memo->size);
}

const struct tq_memo *tq_journal_find(const struct tq_journal *journal, struct tq_fingerprint key)
{
    for (size_t probes = 0, at; (at = tq_table_next(&journal->by_key, key.words[0], &probes));)
        if (tq_fingerprint_compare(&journal->memos.items[at - 1]->key, &key) == 0)
            return journal->memos.items[at - 1];
    return NULL;
}

/* Takes `memo`. */
static int keep(struct tq_journal *journal, struct tq_memo *memo, struct tq_error *err)
{
    bool is_known = tq_journal_find(journal, memo->key);
    if (is_known || !TQ_PUSH(journal->memos, memo)) {
        free(memo);
        return is_known ? 0 : tq_out_of_memory(err);
    }
    return tq_table_add(&journal->by_key, memo->key.words[0], journal->memos.count)
               ? 0
               : tq_out_of_memory(err);
}

/* Stops at what is torn, or not yet written whole. */
static int read_memos(struct tq_journal *journal, FILE *in, off_t *offset, struct tq_error *err)
{
    struct stat facts;
    if (fstat(fileno(in), &facts) != 0 || fseeko(in, *offset, SEEK_SET) != 0)
        return cannot(journal, "read", err);
    struct tq_memo head;
    while (facts.st_size - *offset >= (off_t)sizeof head && fread(&head, sizeof head, 1, in) == 1 &&
           head.size <= (uint64_t)(facts.st_size - *offset) - sizeof head) {
        struct tq_memo *memo = malloc(sizeof head + head.size);
        if (!memo)
            return tq_out_of_memory(err);
        *memo = head;
        if (fread(memo->bytes, 1, head.size, in) < head.size ||
            checksum_of(memo) != head.checksum) {
            free(memo);
            break;
        }
        *offset += (off_t)(sizeof head + head.size);
        if (keep(journal, memo, err) < 0)
            return -1;
    }
    return 0;
}

static FILE *open_part(const struct tq_journal *journal, const char *name, bool is_new)
{
    int flags = O_CLOEXEC | (is_new ? O_WRONLY | O_CREAT | O_EXCL : O_RDONLY);
    int descriptor = openat(dirfd(journal->folder), name, flags, DEFFILEMODE);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, is_new ? "w" : "r");
    if (descriptor >= 0 && !stream)
        close(descriptor);
    return stream;
}

static int read_part(struct tq_journal *journal, const char *name, struct tq_error *err)
{
    size_t part = tq_names_add(&journal->parts, name);
    if (part == TQ_NO_NAME ||
        (part == journal->read_sizes.count && !TQ_PUSH(journal->read_sizes, 0)))
        return tq_out_of_memory(err);
    FILE *in = open_part(journal, name, false);
    if (!in) /* another process may just have compacted it */
        return errno == ENOENT || errno == ESTALE ? 0 : cannot(journal, "read", err);
    int status = read_memos(journal, in, &journal->read_sizes.items[part], err);
    fclose(in);
    return status;
}

int tq_journal_refresh(struct tq_journal *journal, struct tq_error *err)
{
    if (!journal->folder)
        return 0;
    rewinddir(journal->folder);
    for (const struct dirent *entry; (entry = readdir(journal->folder));)
        if (strncmp(entry->d_name, PART_PREFIX, strlen(PART_PREFIX)) == 0 &&
            read_part(journal, entry->d_name, err) < 0)
            return -1;
    return 0;
}

static int open_folder(struct tq_journal *journal, const char *folder, struct tq_error *err)
{
    if (!(journal->path = strdup(folder)))
        return tq_out_of_memory(err);
    if ((mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) ||
        !(journal->folder = opendir(folder)))
        return cannot(journal, "write", err);
    return tq_journal_refresh(journal, err);
}

struct tq_journal *tq_journal_open(const char *folder, struct tq_error *err)
{
    struct tq_journal *journal = calloc(1, sizeof *journal);
    if (!journal)
        (void)tq_out_of_memory(err);
    else if (!folder || open_folder(journal, folder, err) == 0)
        return journal;
    tq_journal_destroy(journal);
    return NULL;
}

static void name_part(char name[PART_NAME_SIZE], uint64_t number)
{
    snprintf(name, PART_NAME_SIZE, PART_PREFIX "%016" PRIx64, number);
}

static bool start_own_part(struct tq_journal *journal)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        return false;
    name_part(journal->own_name, number);
    return (journal->own = open_part(journal, journal->own_name, true));
}

static bool append(struct tq_journal *journal, const struct tq_memo *memo)
{
    return fwrite(memo, sizeof *memo + memo->size, 1, journal->own) == 1;
}

int tq_journal_add(struct tq_journal *journal, struct tq_memo *memo, struct tq_error *err)
{
    memo->checksum = checksum_of(memo);
    if (!journal->folder || ((journal->own || start_own_part(journal)) && append(journal, memo) &&
                             fflush(journal->own) == 0))
        return keep(journal, memo, err);
    int status = cannot(journal, "write", err);
    free(memo);
    return status;
}

static int compare_memos(const void *a, const void *b)
{
    return tq_fingerprint_compare(&(*(struct tq_memo *const *)a)->key,
                                  &(*(struct tq_memo *const *)b)->key);
}

static bool close_own_part(struct tq_journal *journal)
{
    FILE *own = journal->own;
    journal->own = NULL;
    return !own || fclose(own) == 0;
}

static bool write_whole(struct tq_journal *journal, struct tq_memo **sorted,
                        char name[PART_NAME_SIZE])
{
    uint64_t hash = 0;
    bool is_written = close_own_part(journal) && start_own_part(journal);
    for (size_t i = 0; is_written && i < journal->memos.count; i++) {
        hash = tq_hash_word(hash, sorted[i]->checksum);
        is_written = append(journal, sorted[i]);
    }
    name_part(name, hash);
    int folder = dirfd(journal->folder);
    return is_written && close_own_part(journal) &&
           (renameat(folder, journal->own_name, folder, name) == 0 || errno == ENOENT);
}

int tq_journal_compact(struct tq_journal *journal, struct tq_error *err)
{
    if (!journal->folder)
        return 0;
    if (tq_journal_refresh(journal, err) < 0)
        return -1;
    struct tq_memo **sorted = calloc(journal->memos.count + 1, sizeof(struct tq_memo *));
    if (!sorted)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < journal->memos.count; i++)
        sorted[i] = journal->memos.items[i];
    qsort(sorted, journal->memos.count, sizeof(struct tq_memo *), compare_memos);
    char name[PART_NAME_SIZE];
    int status = write_whole(journal, sorted, name) ? 0 : cannot(journal, "write", err);
    free(sorted);
    for (size_t i = 0; status == 0 && i < journal->parts.texts.count; i++)
        if (strcmp(journal->parts.texts.items[i], name) != 0)
            unlinkat(dirfd(journal->folder), journal->parts.texts.items[i], 0);
    return status;
}

void tq_journal_destroy(struct tq_journal *journal)
{
    if (!journal)
        return;
    close_own_part(journal);
    if (journal->folder)
        closedir(journal->folder);
    for (size_t i = 0; i < journal->memos.count; i++)
        free(journal->memos.items[i]);
    free(journal->memos.items);
    tq_table_free(&journal->by_key);
    tq_names_free(&journal->parts);
    free(journal->read_sizes.items);
    free(journal->path);
    free(journal);
}
