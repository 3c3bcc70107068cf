#include "common/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/parallel.h"

struct digesting {
    const char *data;
    uint64_t first_word;
    uint64_t sums[GB_MOST_PIECES];
};

static uint64_t sum_terms(const void *data, size_t bytes, uint64_t first_word)
{
    const unsigned char *at = data;
    uint64_t sum = 0;
    uint64_t word = 0;
    for (; bytes >= sizeof word; bytes -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        sum += gb_digest_term(word, first_word++);
    }
    if (bytes > 0) {
        word = 0;
        memcpy(&word, at, bytes);
        sum += gb_digest_term(word, first_word);
    }
    return sum;
}

static void digest_piece(void *context, struct gb_piece piece)
{
    struct digesting *job = context;
    job->sums[piece.number] = sum_terms(job->data + piece.begin, piece.end - piece.begin,
                                        job->first_word + piece.begin / sizeof(uint64_t));
}

uint64_t gb_digest(const void *data, size_t bytes, uint64_t first_word)
{
    struct digesting job = {.data = data, .first_word = first_word};
    gb_for_pieces(bytes, digest_piece, &job);
    uint64_t sum = 0;
    for (int i = 0; i < GB_MOST_PIECES; i++)
        sum += job.sums[i];
    return sum;
}

const char *gb_digest_text(uint64_t digest, char text[GB_DIGEST_TEXT_SIZE])
{
    snprintf(text, GB_DIGEST_TEXT_SIZE, "h%016" PRIx64,
             digest); /* the letter keeps it text in a spreadsheet */
    return text;
}
