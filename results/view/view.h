/* The state that every part of the output works from, and the names it gives to cases, cards and trials. */
#ifndef GB_RESULTS_VIEW_VIEW_H
#define GB_RESULTS_VIEW_VIEW_H

#include "results/view/groups.h"
#include "results/view/page.h"

struct gb_view {
    struct gb_arena *arena;
    struct gb_page *page;           /* NULL where nothing is written */
    struct gb_rows rows;            /* all but the next two */
    struct gb_rows attempts;        /* of batches: the user's work, by which no card is judged */
    struct gb_rows network;         /* of messages between hosts */
    struct gb_rows solos;           /* the solo rows that were measured */
    struct gb_index references;     /* the same, by the run, card and case whose vs_solo they serve */
    struct gb_index common;         /* a row for each kernel, with the params that its cases have in common */
    struct gb_index namesakes;      /* a row for each case, by all but its input or arguments */
    struct gb_index whole_runs;     /* where `rows` may be only part of a run: all rows, by run and host */
    size_t case_count, trial_count; /* kinds of trial */
    bool many_hosts, many_ranks, many_affinities;
};

/* A view of these rows. The arena owns all of it. */
struct gb_view gb_view_of(struct gb_arena *arena, struct gb_page *page, struct gb_rows rows);

/* Frees the arena, and fails if it or the page, which may be NULL, ran out of memory. */
int gb_view_finish(struct gb_arena *arena, const struct gb_page *page, struct gb_error *err);

/* The rows of one experiment. */
struct gb_rows gb_experiment(const struct gb_view *view, const char *experiment);

/* The kernel, its first parameter, and those that tell its cases apart: "bandwidth op=h2d bytes=512MiB". */
const char *gb_case_name(const struct gb_view *view, const struct gb_record *row);

/* The parameters that gb_case_name leaves out. */
const char *gb_common_params(const struct gb_view *view, const struct gb_record *row);

/* "gpu0", or "node3:r1:gpu0" among several hosts and ranks. */
const char *gb_device_name(const struct gb_view *view, const struct gb_record *row);

/* "NVIDIA H100", "CPU core (AMD EPYC)" */
const char *gb_model_name(const struct gb_view *view, const struct gb_record *row);

/* Of a group from gb_group_by_hardware: its model, or "the mixed cards of node3". */
const char *gb_hardware_name(const struct gb_view *view, struct gb_rows rows);

/* "threads", "MPS at 50%", "green contexts" */
const char *gb_mode_name(const struct gb_view *view, const struct gb_record *row);

/* Of a job beside a neighbour: "time-sliced", "MPS, neighbour capped at 60%" */
const char *gb_setting_name(const struct gb_view *view, const struct gb_record *row);

/* "alone", "together", "4 threads", "2 under MPS", "alone, far" */
const char *gb_trial_name(const struct gb_view *view, const struct gb_record *row);

/* "gpu0, gpu1 and 3 more": the distinct names that `name` gives to the groups' first rows. */
const char *gb_list_names(const struct gb_view *view, struct gb_groups groups,
                          const char *(*name)(const struct gb_view *, const struct gb_record *));

/* "1 card", "2 cards" */
const char *gb_counted(const struct gb_view *view, size_t count, const char *noun);

/* The text, the first time that the page is offered it, and "" from then on. It must outlive the page. */
const char *gb_once(const struct gb_view *view, const char *text);

/* Writes a paragraph of general advice, unless the page has it already. */
void gb_advise(const struct gb_view *view, const char *text);

/* The unit in which the throughput of these rows reads well, such as "M atom-steps/s", and its size. */
struct gb_scale {
    const char *unit;
    double factor;
};

struct gb_scale gb_scale_for(const struct gb_view *view, struct gb_rows rows);

/* Adds a cell with three significant digits, or a duration. NaN leaves it empty. */
void gb_figure_cell(struct gb_table *table, double value);
void gb_duration_cell(struct gb_table *table, double duration_s);

/* Adds a cell with the row's status, which is empty for "ok". */
void gb_status_cell(struct gb_table *table, const struct gb_record *row);

#endif
