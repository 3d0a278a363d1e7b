"""A Bolt app, in Socket Mode, that answers mentions and direct messages."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage
from slack_bolt import App, Say
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient

from graph import Config, build


def serve(config: Config, folder: Path) -> None:
    """Answer until the process is stopped. Paths in config start at folder."""
    databases = config.get("databases", [])
    database = folder / databases[0]["url"] if databases else None
    memory = folder / config.get("memory", {}).get("url", "baseline.db")
    graph = build(config, database, str(memory))

    slack = config["slack"]
    client = WebClient(slack["bot_token"], base_url=slack.get("api_url", WebClient.BASE_URL))
    workers = config.get("limits", {}).get("concurrent_runs", 64)  # Bolt's default is 5
    app = App(client=client, listener_executor=ThreadPoolExecutor(workers))

    def answer(event: dict[str, Any], say: Say) -> None:
        direct = event.get("channel_type") == "im"
        thread = event.get("thread_ts") or (None if direct else event["ts"])
        state = graph.invoke(
            {"messages": [HumanMessage(re.sub(r"^\s*<@\w+>\s*", "", event["text"]))]},
            {"configurable": {"thread_id": f"{event['channel']}/{thread}"}},
        )
        say(state["messages"][-1].text, thread_ts=thread)

    @app.event("message")
    def answer_direct(event: dict[str, Any], say: Say) -> None:
        if event.get("channel_type") == "im" and "subtype" not in event:
            answer(event, say)

    app.event("app_mention")(answer)
    start: Callable[[], None] = SocketModeHandler(app, slack["app_token"]).start
    start()
