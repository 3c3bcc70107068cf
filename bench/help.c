#include "bench/help.h"

#include <string.h>

#include "bench/options.h"
#include "common/text.h"
#include "kernels/architectures.h"
#include "kernels/registry.h"

static const struct {
    const char *purpose, *command;
} examples[] = {
    {"Is each card as fast as it should be?", "gpubench"},
    {"One kernel, on each GPU alone and then on all together", "gpubench --devices all --kernel bisect"},
    {"Should two or four jobs share a card?",
     "gpubench --kernel md --set atoms=32000 --oversubscribe 2,4 --sharing all"},
    {"The same for your own program", "gpubench --oversubscribe 2,4 -- ./my_job -o out.{tenant}"},
    {"Did the new driver slow it?", "gpubench --baseline before.csv"},
    {"No GPU here", "gpubench --devices cpu:2"},
};

static const char exit_statuses[] =
    "0 all checked and right; 1 a regression or a problem found; 2 bad usage or file;\n"
    "3 nothing measured, or a device failed; 4 a wrong result; 5 your command failed; 128+N signal N.\n";

static void spell_flag(const struct gb_option *option, char *text, size_t size)
{
    text[0] = '\0';
    if (option->letter)
        gb_append(text, size, "", "-%c,", option->letter);
    gb_append(text, size, " ", "--%s", option->name);
    if (option->value)
        gb_append(text, size, " ", "%s", option->value);
}

static void print_overview(void)
{
    printf("\nCommands:\n");
    for (const struct gb_subcommand *command = gb_subcommands; command->name; command++)
        printf("  %-8s %s\n", command->name, command->summary);
    printf("\nExamples:\n");
    for (size_t i = 0; i < GB_COUNT_OF(examples); i++)
        printf("  # %s\n  %s\n", examples[i].purpose, examples[i].command);
    printf("\nExit status:\n%s", exit_statuses);
}

void gb_print_help(const struct gb_subcommand *command)
{
    printf("Usage: gpubench %s [OPTIONS] %s\n  %s\n\nOptions:\n",
           command == gb_subcommands ? "[run]" : command->name, command->operands, command->summary);
    for (const struct gb_option *option = gb_options; option->name; option++) {
        if (!(option->uses & command->use))
            continue;
        char flag[64];
        spell_flag(option, flag, sizeof flag);
        printf("  %-26s %s", flag, option->help);
        printf(option->fallback ? " [%s]\n" : "\n", option->fallback);
    }
    if (command == gb_subcommands)
        print_overview();
}

void gb_print_version(void)
{
    printf("gpubench %s\n", GB_VERSION);
#ifdef GB_HAVE_CUDA
    printf("GPU code for compute capability");
    for (const int *architecture = gb_cuda_architectures; *architecture; architecture++)
        printf(" %d.%d", *architecture / 100, *architecture / 10 % 10);
    printf("%s\n", gb_cuda_has_ptx ? ", and PTX for later cards" : "");
#ifndef GB_HAVE_NVML
    printf("Built without nvml.h: no telemetry\n");
#endif
#else
    printf("Built without CUDA: CPU devices only\n");
#endif
}

/* Prints one line of text for roff, which would otherwise set its minus signs as hyphens. */
static void print_roff(const char *macro, const char *text)
{
    fputs(macro, stdout);
    for (; *text; text++)
        printf(*text == '-' ? "\\-" : "%c", *text);
    putchar('\n');
}

static void print_manual_option(const struct gb_option *option)
{
    char text[256];
    spell_flag(option, text, sizeof text);
    print_roff(".TP\n.B ", text);
    print_roff("", option->help);
    if (option->fallback)
        printf("(default: %s)\n", option->fallback);
    text[0] = '\0';
    for (const struct gb_subcommand *command = gb_subcommands; command->name; command++)
        if (option->uses & command->use)
            gb_append(text, sizeof text, ", ", "%s", command->name);
    printf("[%s]\n", text);
}

void gb_print_manual(void)
{
    printf(".TH GPUBENCH 1 \"\" \"gpubench %s\"\n.SH NAME\ngpubench \\- multi-GPU benchmark and throughput "
           "harness\n",
           GB_VERSION);
    printf(".SH SYNOPSIS\n");
    for (const struct gb_subcommand *command = gb_subcommands; command->name; command++) {
        printf(".TP\n\\fBgpubench %s\\fR [OPTIONS] ", command->name);
        print_roff("", command->operands);
        print_roff("", command->summary);
    }
    printf(".SH OPTIONS\n");
    for (const struct gb_option *option = gb_options; option->name; option++)
        print_manual_option(option);
    printf(".SH KERNELS\n");
    for (const struct gb_kernel *const *kernel = gb_kernels; *kernel; kernel++) {
        print_roff(".TP\n.B ", (*kernel)->name);
        print_roff("", (*kernel)->summary);
    }
    printf(".SH EXAMPLES\n");
    for (size_t i = 0; i < GB_COUNT_OF(examples); i++) {
        print_roff(".TP\n", examples[i].purpose);
        print_roff(".B ", examples[i].command);
    }
    printf(".SH EXIT STATUS\n%s", exit_statuses);
}

/* The words that may follow an option; none where it takes a file or a number. */
static void list_values(const struct gb_option *option, char *words, size_t size)
{
    words[0] = '\0';
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        gb_append(words, size, " ", "%s", *choice);
    if (option->offset == offsetof(struct gb_config, kernels) ||
        option->offset == offsetof(struct gb_config, against))
        for (const struct gb_kernel *const *kernel = gb_kernels; *kernel; kernel++)
            gb_append(words, size, " ", "%s", (*kernel)->name);
    if (option->offset == offsetof(struct gb_config, devices))
        gb_copy_text(words, size, "auto cpu free");
    if (*words && option->type != GB_OPTION_CHOICE)
        gb_append(words, size, " ", "all");
}

static void print_flag_words(const char *pattern, unsigned use)
{
    printf("    %s) words='", pattern);
    for (const struct gb_option *option = gb_options; option->name; option++)
        if (option->uses & use)
            printf("--%s ", option->name);
    printf("' ;;\n");
}

void gb_print_completion(void)
{
    printf("_gpubench() {\n  local words=''\n  case $3 in\n");
    for (const struct gb_option *option = gb_options; option->name; option++) {
        char words[256];
        list_values(option, words, sizeof words);
        if (*words)
            printf("    --%s) words='%s' ;;\n", option->name, words);
    }
    printf("  esac\n  ((COMP_CWORD == 1)) && words='");
    for (const struct gb_subcommand *command = gb_subcommands; command->name; command++)
        printf("%s ", command->name);
    printf("'\n  [[ $2 == -* ]] && case ${COMP_WORDS[1]} in\n");
    for (const struct gb_subcommand *command = gb_subcommands + 1; command->name; command++)
        print_flag_words(command->name, command->use);
    print_flag_words("*", GB_FOR_RUN);
    printf("  esac\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n");
    printf("complete -o default -F _gpubench gpubench\n");
}
