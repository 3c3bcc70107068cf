/* Writes the mesh as binary PLY, a piece at a time, so that the host never holds all of it. */
#include <inttypes.h>

#include "kernels/mcubes/mcubes.h"

enum {
    PIECE_ITEMS = 1 << 16
};

static void write_header(const struct gb_mc_counts *size, FILE *stream)
{
    fprintf(stream,
            "ply\nformat binary_little_endian 1.0\n"
            "element vertex %" PRIu64 "\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "element face %" PRIu64 "\n"
            "property list uchar %s vertex_indices\n"
            "end_header\n",
            size->vertices, size->triangles, size->vertices > INT32_MAX ? "uint" : "int");
}

/* `prefix` is written before each item. */
static int write_items(struct gb_job *job, const void *items, size_t count, size_t item_bytes,
                       const char *prefix, FILE *stream, struct gb_error *err)
{
    char *piece = gb_job_alloc(job, GB_MEMORY_HOST, PIECE_ITEMS * item_bytes, err);
    int status = piece ? 0 : -1;
    for (size_t first = 0; first < count && status == 0 && !ferror(stream); first += PIECE_ITEMS) {
        size_t length = count - first < PIECE_ITEMS ? count - first : PIECE_ITEMS;
        status = gb_job_copy(job, piece, (const char *)items + first * item_bytes, length * item_bytes, err);
        for (size_t i = 0; i < length && status == 0; i++) {
            fputs_unlocked(prefix, stream);
            fwrite_unlocked(piece + i * item_bytes, item_bytes, 1, stream);
        }
    }
    gb_job_free(job, piece);
    return status;
}

int gb_mc_save(struct gb_job *job, FILE *stream, struct gb_error *err)
{
    const struct gb_mc_problem *problem = job->shared;
    const struct gb_mc_mesh *mesh = &problem->mesh;
    write_header(&mesh->size, stream);
    if (write_items(job, mesh->vertices, mesh->size.vertices, sizeof *mesh->vertices, "", stream, err) < 0)
        return -1;
    return write_items(job, mesh->triangles, mesh->size.triangles, sizeof *mesh->triangles, "\3", stream,
                       err);
}
