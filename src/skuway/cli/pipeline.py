"""`skuway pipeline`."""

from collections.abc import Callable
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from skuway.cli.job_text import local_time
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import print_json, print_table
from skuway.importer.pipeline_control import Command, control_pipeline
from skuway.importer.pipelines.conditions import with_conditions
from skuway.importer.pipelines.definitions import PIPELINES, destination_of, pipeline_named
from skuway.importer.pipelines.file_import import start_pipeline
from skuway.importer.pipelines.records import Pipeline, PipelineState, get_pipeline, list_pipelines
from skuway.importer.pipelines.running import counted
from skuway.importer.pipelines.uploads import add_upload
from skuway.product.change import Action
from skuway.runtime.storage.installation import Tenant

app = typer.Typer(
    add_completion=False, no_args_is_help=True, help="List, start and control import pipelines."
)

PipelineArgument = Annotated[
    int, typer.Argument(metavar="PIPELINE", min=0, max=2**63 - 1, help="The pipeline's number.")
]

COMMAND_HELP: dict[Command, str] = {
    "cancel": "Stop a pipeline. What it has written stays.",
    "pause": "Hold a pipeline, and the later requests that share a SKU with it.",
    "resume": "Let a paused pipeline go on.",
    "retry": "Go on from the step that failed, or start its next attempt now.",
}


@app.command("list")
def list_command(
    name: Annotated[str | None, typer.Option(help="Only pipelines of this name.")] = None,
    state: Annotated[list[PipelineState] | None, typer.Option(help="Only in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to list.")] = 30,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List pipelines, newest first."""
    with open_tenant(config, tenant) as opened:
        names = [pipeline_named(name)] if name else []
        found = list_pipelines(opened, names=names, states=state or (), limit=limit)

    if as_json:
        print_json(found)
    elif found:
        rows = [
            (one.id, local_time(one.created_at), one.name, one.state, _result(one)) for one in found
        ]
        print_table(["Pipeline", "Created", "Name", "State", "Result"], rows)
    else:
        typer.echo("No pipelines.")


@app.command()
def show(
    pipeline_id: PipelineArgument,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show a pipeline's steps, with their files and logs."""
    with open_tenant(config, tenant) as opened:
        pipeline = get_pipeline(opened, pipeline_id)
        _print_state(pipeline, as_json)
        if not as_json:
            _print_steps(opened, pipeline)


@app.command()
def start(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(PIPELINES)}.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Without any: the uploads that wait."),
    ] = None,
    step: Annotated[str | None, typer.Option(help="The files' step, if no name tells it.")] = None,
    mode: Annotated[Action, typer.Option(help="What to do with the rows.")] = Action.UPSERT,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Queue a pipeline, which a worker or the next heartbeat runs."""
    actor = command_line_actor()
    with open_tenant(config, tenant) as opened:
        stored = []
        for path in files or ():
            destination = destination_of(path.name, name, step)
            with path.open("rb") as file:
                stored.append((path.name, opened.files.put(file), destination))

        with opened.database.write():
            added = [add_upload(opened, *one, actor=actor, mode=mode) for one in stored]
            pipeline_id = start_pipeline(opened, name, actor, added or None)
        _print_state(get_pipeline(opened, pipeline_id), as_json)


def _control_command(command: Command) -> Callable[..., None]:
    def control(
        pipeline_id: PipelineArgument,
        config: ConfigOption = None,
        tenant: TenantOption = "default",
        as_json: JsonOption = False,
    ) -> None:
        with open_tenant(config, tenant) as opened:
            actor = command_line_actor()
            _print_state(control_pipeline(opened, pipeline_id, command, actor), as_json)

    return control


for _command, _help in COMMAND_HELP.items():
    app.command(_command, help=_help)(_control_command(_command))


def _result(pipeline: Pipeline) -> str:
    return pipeline.reason or (counted(pipeline.counts) if pipeline.counts else "")


def _print_state(pipeline: Pipeline, as_json: bool) -> None:
    if as_json:
        print_json(pipeline)
    else:
        about = f"Pipeline {pipeline.id} ({pipeline.name}, job {pipeline.job_id})"
        typer.echo(f"{about}: {pipeline.state}. {_result(pipeline)}".rstrip())


def _print_steps(tenant: Tenant, pipeline: Pipeline) -> None:
    for step in with_conditions(tenant, pipeline):
        typer.echo(f"\n{step.name}: {step.state}")
        for upload in pipeline.uploads:
            if upload.step == step.name:
                typer.echo(f"  File: {upload.name}")
        for unmet in step.waits_for:
            until = f" It starts at {local_time(unmet.until)}." if unmet.until else ""
            typer.echo(f"  {unmet.reason}{until}")
        typer.echo(indent(step.log, "  "), nl=False)
