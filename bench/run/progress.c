#include "bench/run/progress.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"

double gb_step_expected_s(const struct gb_plan *plan, const struct gb_step *step,
                          const struct gb_config *config)
{
    const struct gb_case *spec = gb_plan_case(plan, step->subject);
    double setup_s = 0.3 + 0.15 * step->tenants;
    double warmup_s = spec && !spec->on_cpu ? fmax(spec->kernel->warmup_s, 0.2) : 0.2;
    double window_s = step->experiment == GB_SOAK ? plan->soak_s
                      : config->duration_s > 0    ? config->duration_s
                                                  : 0.7;
    return setup_s + (config->warmup_s >= 0 ? config->warmup_s : warmup_s) + window_s;
}

struct gb_shown gb_show_estimate(double time_s)
{
    struct gb_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.0f s", fmax(ceil(time_s), 1));
    return time_s < 100 ? shown : gb_show_duration(time_s);
}

void gb_progress_start(struct gb_progress_line *line, const struct gb_plan *plan,
                       const struct gb_config *config)
{
    *line = (struct gb_progress_line){.is_shown = !config->quiet && isatty(STDERR_FILENO),
                                      .steps = plan->count * config->repeat,
                                      .start_s = gb_now_s()};
    for (int i = 0; i < plan->count; i++)
        line->expected_all_s += config->repeat * gb_step_expected_s(plan, &plan->steps[i], config);
}

void gb_progress_step(struct gb_progress_line *line, const char *doing, double expected_s)
{
    line->step++;
    line->step_start_s = gb_now_s();
    line->expected_done_s += line->expected_step_s;
    line->expected_step_s = expected_s;
    line->drawn_s = 0;
    gb_copy_text(line->doing, sizeof line->doing, doing);
    gb_progress_tick(line);
}

void gb_progress_tick(struct gb_progress_line *line)
{
    double now_s = gb_now_s();
    if (!line->is_shown || now_s - line->drawn_s < 0.25)
        return;
    line->drawn_s = now_s;
    /* The steps so far show how far off the expectations are. */
    double pace =
        line->expected_done_s > 0 ? (line->step_start_s - line->start_s) / line->expected_done_s : 1;
    double left_s = pace * (line->expected_all_s - line->expected_done_s) -
                    fmin(now_s - line->step_start_s, pace * line->expected_step_s);
    char text[256];
    snprintf(text, sizeof text, "[%d/%d] about %s left: %s", line->step, line->steps,
             gb_show_estimate(left_s).text, line->doing);
    struct winsize terminal = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    fprintf(stderr, "\r\033[K%.*s", terminal.ws_col > 0 ? terminal.ws_col - 1 : 79, text);
}

void gb_progress_clear(const struct gb_progress_line *line)
{
    if (line->is_shown)
        fputs("\r\033[K", stderr);
}
