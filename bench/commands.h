/* The subcommands. Each returns an exit status, or -1 with `err` filled for main to print. */
#ifndef GB_BENCH_COMMANDS_H
#define GB_BENCH_COMMANDS_H

#include "bench/config.h"

int gb_run_command(const struct gb_config *config, struct gb_error *err);
int gb_devices_command(const struct gb_config *config, struct gb_error *err);
int gb_kernels_command(const struct gb_config *config, struct gb_error *err);
int gb_doctor_command(const struct gb_config *config, struct gb_error *err);
int gb_show_command(const struct gb_config *config, struct gb_error *err);
int gb_compare_command(const struct gb_config *config, struct gb_error *err);
int gb_plot_command(const struct gb_config *config, struct gb_error *err);
int gb_report_command(const struct gb_config *config, struct gb_error *err);

#endif
