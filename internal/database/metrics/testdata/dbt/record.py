"""Rewrites target/ and metricflow.jsonl: what dbt makes of this project, and what MetricFlow answers on it.

Needs dbt-core 1.11.16, dbt-metricflow 0.15.0 and dbt-duckdb 1.12.0. Run it in this folder.
"""

import datetime
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

os.environ["DO_NOT_TRACK"] = "1"
HERE = Path.cwd()
UNSUPPORTED = {"middle_price", "seats_so_far", "seat_growth"}
# MetricFlow refuses these, whose parts reach the dimension by different paths. And it makes child_share,
# a ratio of one metric to itself with a filter and no alias, always 1.
MIXED = {
    ("seats_per_show", "genre"),
    ("seats_per_show", "town"),
    ("income", "town"),
    ("income_per_show", "town"),
}
NODE_KEYS = [
    "relation_name",
    "schema",
    "alias",
    "description",
    "primary_key",
    "columns",
    "attached_node",
    "column_name",
    "depends_on",
    "test_metadata",
]
# Our name for a split, and MetricFlow's names for it from each table.
SPLITS = {
    "genre": ["film__genre", "screening__film__genre"],
    "length": ["film__length", "screening__film__length"],
    "town": ["venue__town", "screening__venue__town"],
    "ticket__kind": ["ticket__kind"],
    "screening__kind": ["screening__kind"],
    **{
        grain: ["metric_time__" + grain]
        for grain in ("week", "month", "quarter", "year")
    },
}


def trimmed(value):
    if isinstance(value, dict):
        kept = {
            key: trimmed(item)
            for key, item in value.items()
            if key not in ("metadata", "macros")
        }
        return {
            key: item for key, item in kept.items() if item not in (None, "", [], {})
        }
    return [trimmed(item) for item in value] if isinstance(value, list) else value


def label(cell, split):
    if not isinstance(cell, datetime.date):
        return cell
    formats = {
        "week": "%Y-%m-%d",
        "month": "%Y-%m",
        "quarter": f"%Y-Q{(cell.month + 2) // 3}",
        "year": "%Y",
    }
    return cell.strftime(formats[split])


def ask(engine, metrics, split, period):
    from metricflow.engine.metricflow_engine import MetricFlowQueryRequest

    start, end = [datetime.datetime.fromisoformat(day) for day in period] or (
        None,
        None,
    )
    for name in SPLITS.get(split, [None]):
        try:
            table = engine.query(
                MetricFlowQueryRequest.create(
                    metric_names=metrics,
                    group_by_names=[name] if name else [],
                    time_constraint_start=start,
                    time_constraint_end=end,
                )
            )
        except Exception as error:
            if type(error).__name__ != "InvalidQueryException":
                raise
            continue
        return [[label(cell, split) for cell in row] for row in table.result_df.rows]
    return None


with tempfile.TemporaryDirectory() as work:
    shutil.copytree(HERE, work, dirs_exist_ok=True)
    os.chdir(work)
    subprocess.run(["dbt", "build", "--quiet"], check=True)
    nodes = json.loads(Path("target/manifest.json").read_text())["nodes"]
    manifest = {
        "nodes": {
            name: {key: node.get(key) for key in NODE_KEYS}
            for name, node in nodes.items()
        }
    }
    semantic = json.loads(Path("target/semantic_manifest.json").read_text())
    del semantic["project_configuration"]
    for name, content in {
        "manifest.json": manifest,
        "semantic_manifest.json": semantic,
    }.items():
        (HERE / "target" / name).write_text(json.dumps(trimmed(content)) + "\n")

    from dbt_metricflow.cli.cli_configuration import CLIConfiguration

    config = CLIConfiguration()
    config.setup()
    names = [
        metric["name"]
        for metric in semantic["metrics"]
        if metric["name"] not in UNSUPPORTED
    ]
    cases = [
        ([name], split, [])
        for name in names
        for split in (None, "month", "genre", "town", "ticket__kind")
    ]
    cases = [
        case
        for case in cases
        if case[0] != ["child_share"] and (case[0][0], case[1]) not in MIXED
    ]
    cases += [
        (["box_office", "viewers", "shows"], split, [])
        for split in ("week", "quarter", "year", "screening__kind")
    ]
    cases += [
        (["seats", "income"], None, ["2024-12-05", "2025-01-20"]),
        (["seats"], "length", ["2025-01-01", "2025-01-31"]),
    ]
    with open(HERE / "metricflow.jsonl", "w") as out:
        for metrics, split, period in cases:
            case = {
                "metrics": metrics,
                "by": [split] if split else [],
                "period": period,
                "rows": ask(config.mf, metrics, split, period),
            }
            print(json.dumps(case, default=float), file=out)
