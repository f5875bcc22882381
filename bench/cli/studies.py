"""The commands that train and study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from . import shell
from .shell import app, progress_bar

if TYPE_CHECKING:
    from ..reports.pages import Page


@app.command()
def train(
    method: Annotated[str, typer.Argument(help="physio, steering, fusion, eyes, or another that `list` names.")],
    out: shell.File,
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...]", help="To learn from; `standard` unless given.")
    ] = None,
    drivers: shell.Drivers = None,
    seed: shell.Seed = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="For one driver, from other drives or a --span.")
    ] = False,
    driver: Annotated[int | None, typer.Option(metavar="N", help="Whose personal model; 0 unless given.")] = None,
    false_alarms_per_hour: Annotated[float, typer.Option(metavar="X", help="The most allowed in training.")] = 1.0,
    overrides: shell.Overrides = None,
    worlds: Annotated[
        list[str] | None,
        typer.Option("--world", metavar="NAME|FILE", help="To learn in; can be repeated. All shipped unless given."),
    ] = None,
    scoring: shell.Rules = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
    index: shell.Index = None,
    jobs: shell.Jobs = None,
) -> None:
    """Train a detector on scenarios or rated recordings.

    It is written as a model file, which --detector takes.
    """
    from ..studies import training

    with progress_bar("Driving, then fitting") as progress:
        model = training.train(
            method,
            targets or "standard",
            out,
            drivers=drivers,
            seed=seed,
            personal=personal,
            driver=driver,
            false_alarms_per_hour=false_alarms_per_hour,
            overrides=overrides or (),
            worlds=worlds or (),
            scoring=scoring or (),
            reading=shell.reading(columns, rate, kss, encoding, span, clocks, dbc),
            index=index,
            jobs=jobs,
            progress=progress,
        )
    print(f"Trained on {model.trained_on.hours:g} hours, with {len(model.members[0].features)} features.")
    print(f"Wrote {out}. Score it with: drowsebench run TARGET --detector {out}")


@app.command()
def papers(
    out: shell.Folder = Path("out/papers"),
    quick: Annotated[bool, typer.Option("--quick", help="Fewer drivers and repeats: a first look.")] = False,
    seed: shell.Seed = 0,
    jobs: shell.Jobs = None,
) -> None:
    """Rebuild the results of two published detectors.

    Those of Huang and Deng (2022) and of Arefnezhad et al. (2019) stand beside the results on unseen drivers.
    """
    from ..reports.study import claim_study, write_study
    from ..studies.papers import report, study

    claim_study(out, "papers")
    with progress_bar("Experiments, in four rounds") as progress:
        found = study.papers(quick=quick, seed=seed or 0, jobs=jobs, progress=progress)
    page = report.page(found)
    _show(page, write_study(out, "papers", page))


@app.command()
def realism(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDINGS...", help="Of healthy, alert people.")],
    scenario: Annotated[str, typer.Option(metavar="S", help="What to set beside them.")] = "ring-alert",
    out: shell.Folder = Path("out/realism"),
    index: shell.Index = None,
    wrist: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help='From a wristband: "e4_*".')] = None,
    drivers: shell.Drivers = 40,
    seed: shell.Seed = 0,
    overrides: shell.Overrides = None,
    world: shell.OneWorld = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
    jobs: shell.Jobs = None,
) -> None:
    """Try to tell synthetic signals from real ones."""
    from ...scenarios import load_scenario
    from ..reports.study import claim_study, write_study
    from ..studies.realism import report, study

    claim_study(out, "realism")
    with progress_bar("Measuring") as progress:
        found = study.realism(
            recordings,
            load_scenario(scenario, overrides or ()).in_world(world),
            index=index,
            wrist=wrist or (),
            drivers=drivers or 0,
            seed=seed or 0,
            reading=shell.reading(columns, rate, None, encoding, span, clocks, dbc),
            jobs=jobs,
            progress=progress,
        )
    page = report.page(found)
    _show(page, write_study(out, "realism", page))


@app.command()
def search(
    scenario: Annotated[str, typer.Argument(help="Its draws are the ranges to search.")],
    detector: Annotated[str, typer.Option(metavar="D", help="As for run.")],
    goal: Annotated[Literal["latency", "false-alarms"], typer.Option(help="What to make worst.")] = "latency",
    out: shell.Folder = Path("out/search"),
    drives: Annotated[int, typer.Option(metavar="N", help="How many to try.")] = 120,
    all_traits: Annotated[bool, typer.Option("--all-traits", help="Search every trait of the driver too.")] = False,
    seed: shell.Seed = 0,
    params: shell.Params = None,
    overrides: shell.Overrides = None,
    world: shell.OneWorld = None,
    scoring: shell.Rules = None,
    timeout: shell.Timeout = None,
    jobs: shell.Jobs = None,
) -> None:
    """Search for the drives on which a detector does worst.

    It varies a scenario's ranges, to find the latest warnings or the most false alarms. Each distinct failure becomes a
    scenario file. The share of the drives that fail is no failure rate, since the search seeks failures out.
    """
    from ..outputs import command_line
    from ..studies.search import report, study

    report.claim_search(out)
    with progress_bar("Searching") as progress:
        found = study.search(
            scenario,
            detector,
            goal,
            drives=drives,
            seed=seed or 0,
            all_traits=all_traits,
            overrides=overrides or (),
            world=world,
            scoring=scoring or (),
            params=shell.params(params),
            timeout_s=shell.time_option("--timeout", timeout),
            jobs=jobs,
            progress=progress,
        )
    replay = ["drowsebench", "run", str(out / report.SUITE_FILE), "--detector", detector]
    replay += [word for each in params or () for word in ("--param", each)]
    replay += ["--timeout", timeout] if timeout else []
    _show(report.write_search(found, out, command_line([*replay, "--out", "out/replay"])), out / "search.html")
    raise typer.Exit(3 if any(each.broke for each in found.attempts) else 0)


def _show(page: "Page", written: Path) -> None:
    from ..reports.study import print_study

    print_study(page, shell.console())
    print(f"\nWrote {written}")
