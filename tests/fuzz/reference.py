"""Compare parsing and printing with mlir-opt's, many inputs to one call."""

import re

from support import mlir_opt

from nestpass.ir import Context, ParseError, PrintOptions

SEPARATOR = "// -----\n"
FLAGS = {
    "generic": "--mlir-print-op-generic",
    "debug_info": "--mlir-print-debuginfo",
    "local_scope": "--mlir-print-local-scope",
    "skip_regions": "--mlir-print-skip-regions",
    "unique_ids": "--mlir-print-unique-ssa-ids",
    "assume_verified": "--mlir-print-assume-verified",
    "hex_above": "--mlir-print-elementsattrs-with-hex-if-larger",
    "elide_above": "--mlir-elide-elementsattrs-if-larger",
    "elide_resources_above": "--mlir-elide-resource-strings-if-larger",
    "pretty_debug_info": "--mlir-pretty-debuginfo",
    "value_users": "--mlir-print-value-users",
    "name_locations": "--mlir-use-nameloc-as-prefix",
}
_ERROR = re.compile(r"^<stdin>:(\d+):(\d+): error: (.*)", re.MULTILINE)


def _first_lines(cases):
    lines = [1]
    for case in cases:
        lines.append(lines[-1] + case.count("\n") + 1)
    return lines


def _theirs(cases, options):
    flags = [f"{FLAGS[name]}={str(value).lower()}" for name, value in options.items()]
    text = SEPARATOR.join(cases)
    done = mlir_opt("--split-input-file", "--allow-unregistered-dialect", *flags, text=text)
    assert done.returncode in (0, 1), f"mlir-opt crashed on input {done.stdout.count(SEPARATOR)}"
    errors = [(int(line), int(column), text) for line, column, text in _ERROR.findall(done.stderr)]
    lines, answers = _first_lines(cases), []
    for index, output in enumerate(done.stdout.split(SEPARATOR)):
        # After a split, mlir-opt places an implicit module at the separator's end.
        output = re.sub(rf'(<stdin>"?):{lines[index] - 1}:9\b', r"\1:0:0", output)
        own = [each for each in errors if lines[index] <= each[0] < lines[index + 1]]
        answers.append(output.rstrip("\n") or own)
    return answers


def _ours(case, first_line, options):
    context = Context(allow_unregistered_dialects=True)
    try:
        module = context.parse(case, "<stdin>", first_line=first_line)
    except ParseError as error:
        places = [(each.location.file_location(), each.message) for each in error.diagnostics]
        return [
            (at.line, at.column, text.partition("\n")[0])
            for at, text in places
            if at and at.file == "<stdin>"
        ]
    return module.to_text(PrintOptions(**options)).rstrip("\n")


def differences(cases, *, wording=True, **options):
    """The inputs on which we differ, each with both answers: its text, or its list of errors.

    Without `wording`, errors need only agree in their lines.
    """
    cases = [case.rstrip("\n") + "\n" for case in cases]
    lines, found = _first_lines(cases), []
    for index, (case, theirs) in enumerate(zip(cases, _theirs(cases, options), strict=True)):
        answers = [_ours(case, lines[index], options), theirs]
        if not wording:
            answers = [x if isinstance(x, str) else [each[0] for each in x] for x in answers]
        if answers[0] != answers[1]:
            found.append((case, *answers))
    return found


def assert_same(cases, **options):
    found = differences(cases, **options)
    rows = [f"{case}ours:\n{ours}\nmlir-opt:\n{theirs}\n" for case, ours, theirs in found[:3]]
    assert not found, f"{len(found)} inputs differ\n" + "\n".join(rows)


def holding(attribute):
    """A module that holds the text of an attribute or type."""
    return f'"t.op"() {{a = {attribute}}} : () -> ()'
