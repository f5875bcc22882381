"""The layout of --help: commands, and long lists of options, are grouped by job."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

COMMANDS_BY_JOB = {
    "Start here": ("demo", "list"),
    "Test a detector": ("run", "compare", "score", "search", "view"),
    "Make data and models": ("generate", "features", "train"),
    "Check the generator against real people": ("constants", "calibrate", "realism", "papers"),
    "Connect a unit": ("check", "emulate", "unit", "gadget", "with-wheel"),
    "Debug a unit": ("show-capture", "play-capture"),
    "Write files for other tools": ("export", "header", "schema"),
}
# By the name of the parameter. Any other stays under "Options".
OPTIONS_BY_JOB = {
    "Which drives": ("drivers", "driver", "seed", "split", "only", "world", "worlds", "overrides", "faults"),
    "Scoring and limits": ("scoring", "require", "baseline", "tolerances", "exact"),
    "Units and wires": (
        *("units", "board", "via", "against", "score_tolerance", "quantise"),
        *("clock", "time_scale", "capture", "budget"),
    ),
    "Reading recordings": ("columns", "rate", "kss", "encoding", "span", "clocks", "dbc", "index"),
}
_MOST_UNGROUPED = 14


class GroupedCommands(TyperGroup):
    """Sums each command up by the first line of its docstring."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in COMMANDS_BY_JOB.items():
            rows = [(name.ljust(width), (self.commands[name].help or "").partition("\n")[0]) for name in names]
            with formatter.section(job):
                formatter.write_dl(rows)


class GroupedOptions(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        if len(self.params) <= _MOST_UNGROUPED:
            return super().format_options(ctx, formatter)
        jobs = {name: job for job, names in OPTIONS_BY_JOB.items() for name in names}
        sections: dict[str, list[tuple[str, str]]] = {job: [] for job in ("Arguments", "Options", *OPTIONS_BY_JOB)}
        for param in self.get_params(ctx):
            if row := param.get_help_record(ctx):
                is_argument = param.param_type_name == "argument"
                sections["Arguments" if is_argument else jobs.get(str(param.name), "Options")].append(row)
        for job, rows in sections.items():
            if rows:
                with formatter.section(job):
                    formatter.write_dl(rows)
