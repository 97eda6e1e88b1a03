"""The flags of `nestpass-opt`."""

from __future__ import annotations

from .arguments import Flag

SPLIT_MARKER = "// -----"

GENERAL = [
    Flag("help", bool, "Show this help.", short="h"),
    Flag("help-hidden", bool, "The same; with --native, the tool's own help, with all its flags."),
    Flag("version", bool, "Show the version, and whether it is compiled or interpreted."),
    Flag("list-passes", bool, "List the passes and their options."),
    Flag("show-dialects", bool, "List the dialects; with --native, the tool's."),
    Flag("verbose", bool, "Log where each adaptor runs, and why.", short="v"),
    Flag("output", str, "The output file. It is replaced only on success.", "-", "o"),
    Flag("output-dir", str, "Compile many files, and directories of them, into this directory."),
    Flag("load-pass-plugin", list, "A Python file or module that registers passes or dialects."),
    Flag("load-dialect-plugin", list, "The same as --load-pass-plugin."),
    Flag("load-dialect", list, "A TableGen file (.td) or a table file that defines dialects."),
    Flag("include-dir", list, "A directory in which TableGen looks for includes.", short="I"),
    Flag("save-dialect-table", str, "Write the dialects of --load-dialect to this table file."),
    Flag("show-missing", str, "List the C++ of this dialect that has no Python version."),
    Flag(
        "pass-pipeline", str, "The pipeline, such as 'builtin.module(func.func(cse))'.", short="p"
    ),
    Flag("insert-after", list, "PASS:PIPELINE runs that pipeline after each such pass."),
    Flag("insert-before", list, "The same, before it. Either opens a named pipeline to find it."),
    Flag("dump-pass-pipeline", bool, "Show the pipeline before it runs."),
    Flag("verify-each", bool, "Verify the IR after each pass (default: true).", True),
    Flag("allow-unregistered-dialect", bool, "Accept any dialect in generic form.", False),
    Flag("no-implicit-module", bool, "Do not wrap the input in a module."),
    Flag(
        "split-input-file",
        str,
        f"Treat each part of the input alone. Parts end at '{SPLIT_MARKER}', or at this marker.",
        implied=SPLIT_MARKER,
    ),
    Flag("output-split-marker", str, "The line between the parts of the output.", SPLIT_MARKER),
]

PARALLEL = [
    Flag("jobs", int, "The number of workers (default: one for each core).", short="j"),
    Flag(
        "executor",
        str,
        "Where nested pipelines run (default: auto).",
        "auto",
        choices=("auto", "serial", "thread", "process", "dask"),
    ),
    Flag("scheduler", str, "The address of a Dask scheduler (default: a local cluster)."),
    Flag("mlir-disable-threading", bool, "Parse first, then run serially: for debuggers."),
    Flag("fail-fast", bool, "Report only the first failure, and cancel what follows it.", False),
    Flag(
        "task-timeout",
        float,
        "End a nested pipeline that takes longer on one operation.",
        unit="SECONDS",
    ),
    Flag("check", bool, "Find passes that depend on the schedule, or preserve falsely.", False),
    Flag("shuffle", int, "Randomize the order, batching and timing of tasks with this seed."),
]

NATIVE = [
    Flag(
        "native",
        str,
        "Take passes, flags and syntax from this *-opt tool (default: $NESTPASS_NATIVE).",
    ),
    Flag("native-per-child", list, "More of its module passes that treat each function alone."),
    Flag("native-whole", list, "Its passes that look beyond their anchor, and so get no shards."),
    Flag("native-open", list, "More of its named pipelines that equal their passes written out."),
]
NAME_LISTS = [flag.name for flag in NATIVE if flag.kind is list]

CACHE = [
    Flag("cache-dir", str, "Keep what nested pipelines make of each anchor in this directory."),
    Flag(
        "cache-size",
        float,
        "The most megabytes that the cache takes (default: 1000).",
        1000,
        unit="MB",
    ),
]

DIAGNOSTICS = [
    Flag(
        "verify-diagnostics",
        str,
        "Check diagnostics against the `expected-*` comments of the input.",
        choices=("all", "only-expected"),
        implied="all",
    ),
    Flag(
        "mlir-print-op-on-diagnostic", bool, "Show the operation in a note (default: true).", True
    ),
    Flag("color", bool, "Let a native tool that runs alone colour its diagnostics."),
    Flag("mlir-disable-diagnostic-notes", bool, "Leave out all notes."),
    Flag(
        "mlir-diagnostic-verbosity-level",
        str,
        "The least severe diagnostics to show (default: remarks).",
        "remarks",
        choices=("errors", "warnings", "remarks"),
    ),
]

# By the field of `PrintOptions` that each one sets.
PRINTING = {
    "generic": Flag("mlir-print-op-generic", bool, "Print operations in generic form."),
    "debug_info": Flag("mlir-print-debuginfo", bool, "Print locations."),
    "pretty_debug_info": Flag("mlir-pretty-debuginfo", bool, "Print locations for people."),
    "local_scope": Flag("mlir-print-local-scope", bool, "Print attributes without aliases."),
    "skip_regions": Flag("mlir-print-skip-regions", bool, "Leave out regions."),
    "unique_ids": Flag("mlir-print-unique-ssa-ids", bool, "Never reuse a value's name."),
    "value_users": Flag("mlir-print-value-users", bool, "List each value's users in a comment."),
    "name_locations": Flag("mlir-use-nameloc-as-prefix", bool, "Name values by their locations."),
    "assume_verified": Flag("mlir-print-assume-verified", bool, "Do not verify before printing."),
    "hex_above": Flag(
        "mlir-print-elementsattrs-with-hex-if-larger",
        int,
        "Print dense attributes with more elements as hex (default: 100; -1 never does).",
    ),
    "elide_above": Flag(
        "mlir-elide-elementsattrs-if-larger", int, "Leave out dense attributes with more elements."
    ),
    "elide_resources_above": Flag(
        "mlir-elide-resource-strings-if-larger", int, "Leave out resources with more characters."
    ),
}

BYTECODE = [
    Flag("emit-bytecode", bool, "Write MLIR bytecode instead of text."),
    Flag("emit-bytecode-version", int, "The version of that bytecode, from 0 to 6 (default: 6)."),
]

DUMPS = [
    Flag("mlir-print-ir-before", list, "Dump the IR before these passes."),
    Flag("mlir-print-ir-after", list, "Dump the IR after these passes."),
    Flag("mlir-print-ir-before-all", bool, "Dump the IR before each pass."),
    Flag("mlir-print-ir-after-all", bool, "Dump the IR after each pass."),
    Flag("mlir-print-ir-after-change", bool, "Of the dumps after passes, keep those of a change."),
    Flag("mlir-print-ir-after-failure", bool, "Dump after a pass only if it fails."),
    Flag("mlir-print-ir-module-scope", bool, "Dump the whole module. Passes then run serially."),
    Flag("mlir-print-ir-tree-dir", str, "Write each dump to a file under this directory."),
    Flag("print-ir-functions", list, "Limit the dumps to the functions with these names."),
    Flag("print-ir-diff", bool, "Show the dumps after passes as diffs; by default, of every pass."),
    Flag("forbid-after", list, "PASS:NAME fails that pass if it leaves that dialect or operation."),
]

REPORTS = [
    Flag("mlir-timing", bool, "Report where the time went."),
    Flag("mlir-timing-display", str, "The shape of that report.", "tree", choices=("tree", "list")),
    Flag("mlir-output-format", str, "The format of that report.", "text", choices=("text", "json")),
    Flag("mlir-pass-statistics", bool, "Report what passes have counted."),
    Flag(
        "mlir-pass-statistics-display",
        str,
        "The shape of that report.",
        "pipeline",
        choices=("pipeline", "list"),
    ),
]

ACTIONS = [
    Flag("bisect", str, "Find the first action after which this command rejects the output."),
    Flag("mlir-debug-counter", list, "TAG-skip=N,TAG-count=N runs only some actions, serially."),
    Flag("mlir-print-debug-counter", bool, "Report how many actions each counter saw."),
    Flag("log-actions-to", str, "Log actions to this file, or with '-' to standard output."),
    Flag("log-mlir-actions-filter", list, "Log only the actions at FILE[:LINE[:COLUMN]]."),
    Flag("profile-actions-to", str, "Write a trace for Perfetto to this file, or to '-'."),
]

REPRODUCERS = [
    Flag("mlir-pass-pipeline-crash-reproducer", str, "On a failure, write a reproducer here."),
    Flag("mlir-pass-pipeline-local-reproducer", bool, "Keep only the failing pass and its anchor."),
    Flag("mlir-generate-reproducer", str, "Write a reproducer here, whether or not a pass fails."),
    Flag("run-reproducer", bool, "Run the pipeline that the input, a reproducer, holds."),
]

# Flags of `mlir-opt` that we know by name and have only through `--native`.
UNSUPPORTED = (
    "elide-resource-data-from-bytecode",
    "irdl-file",
    "mlir-enable-debugger-hook",
    "mlir-print-stacktrace-on-diagnostic",
    "mlir-very-unsafe-disable-verifier-on-parsing",
    "remark-format",
    "remark-policy",
    "remarks-filter",
    "remarks-filter-analyse",
    "remarks-filter-failed",
    "remarks-filter-missed",
    "remarks-filter-passed",
    "remarks-output-file",
    "verify-roundtrip",
)

GROUPS = {
    "General": GENERAL,
    "Parallel execution": PARALLEL,
    "Native tool": NATIVE,
    "Cache": CACHE,
    "Diagnostics": DIAGNOSTICS,
    "Printing": [*PRINTING.values(), *BYTECODE],
    "IR dumps": DUMPS,
    "Reports": REPORTS,
    "Actions": ACTIONS,
    "Reproducers": REPRODUCERS,
}
ALL = [flag for group in GROUPS.values() for flag in group]
