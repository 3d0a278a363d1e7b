"""Answers an evaluation file's SQL questions, for `bot eval --predictions`."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig

from graph import Config, Graph, build, chat_model

Line = dict[str, Any]


def read_lines(path: Path) -> Iterator[tuple[int, Line]]:
    for number, text in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        if text.strip():
            yield number, json.loads(text)


def ask(graph: Graph, config: Config, turn: Line) -> Line:
    """Return the last statement that ran for one question, and what the question cost."""
    hint = f"\nHint: {turn['evidence']}" if turn.get("evidence", "").strip() else ""
    usage = UsageMetadataCallbackHandler()
    run: RunnableConfig = {"configurable": {"thread_id": "eval"}, "callbacks": [usage]}
    before = len(graph.get_state(run).values.get("messages", []))
    sql, failure, start = "", "", time.monotonic()
    try:
        state = graph.invoke({"messages": [HumanMessage(turn["question"] + hint)]}, run)
        for message in state["messages"][before:]:
            if isinstance(message, ToolMessage) and message.artifact:
                sql = message.artifact
    except Exception as error:
        failure = f"{type(error).__name__}: {error}"[:300]
    seconds = round(time.monotonic() - start, 3)
    if failure:
        try:  # an outage must stop the run, not score as a miss
            chat_model(config).invoke("Say OK.")
        except Exception as error:
            raise SystemExit(f"the model is down; the same command resumes: {error}") from error
    tokens = sum(used["total_tokens"] for used in usage.usage_metadata.values())
    return {"sql": sql, "error": failure, "tokens": tokens, "seconds": seconds}


def predict(config: Config, path: Path, out: Path, limit: int | None, route: str | None) -> None:
    """Add predictions to out, a whole conversation at a time, but for those already there."""
    lines = list(read_lines(path))
    source = {"file": path.name, "model": config["model"]["name"], "route": route}
    out.touch()
    done = set()
    for _, saved in read_lines(out):
        if any(saved.get(key) != value for key, value in source.items()):
            raise SystemExit(f"{out} is from another file, model or route; name another")
        done.add(saved["line"])
    for number, line in lines[: limit or None]:
        if number in done:
            continue
        print(f"line {number}", file=sys.stderr)
        graph = build(config, path.parent / line["database"], ":memory:", route)
        text = ""
        for index, turn in enumerate(line.get("turns", [line]), 1):
            place = {"line": number, "turn": index, "question": turn["question"]}
            text += json.dumps(place | ask(graph, config, turn) | source, ensure_ascii=False) + "\n"
        with out.open("a", encoding="utf-8") as file:
            file.write(text)
