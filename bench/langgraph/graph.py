"""The textbook bot: a router prompt in front of three prebuilt ReAct agents."""

import os
import sqlite3
import time
import tomllib
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.messages import SystemMessage
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.tools import BaseTool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import SecretStr

Config = dict[str, Any]
Graph = CompiledStateGraph[Any, Any, Any, Any]

MAX_ROWS = 60  # as many as Switchboard shows its model
QUERY_SECONDS = 30

ROUTER_PROMPT = "Choose the expert who should answer the user's latest message.\n"
SQL_PROMPT = """You answer questions from a SQLite database.
Write a correct SQLite query, run it with the run_sql tool, and answer from its result.
Always run a query before you answer. Select only the columns that the question asks for.
If a query fails, correct it and try again. Never change the database.

Schema:
"""
SEARCH_PROMPT = "Answer from the web with the web_search tool, and cite your sources."
GENERAL_PROMPT = "You are a helpful assistant."


def load_config(path: Path) -> Config:
    """Read Switchboard's config file, with its ${VARIABLES} expanded."""
    return tomllib.loads(os.path.expandvars(path.read_text(encoding="utf-8-sig")))


def chat_model(config: Config) -> ChatOpenAI:
    keys = config["model"]
    return ChatOpenAI(
        model=keys["name"],
        base_url=keys.get("base_url"),
        api_key=SecretStr(keys.get("api_key") or "none"),
        temperature=keys.get("temperature"),
        max_completion_tokens=keys.get("max_output_tokens"),
        reasoning_effort=keys.get("reasoning_effort"),
        streaming=True,
        stream_usage=True,
    )


def read_only(database: Path) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(database.resolve().as_uri() + "?mode=ro", uri=True)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO make files
    connection.text_factory = lambda data: data.decode(errors="replace")
    deadline = time.monotonic() + QUERY_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    return closing(connection)


def sql_tool(database: Path) -> BaseTool:
    """Make run_sql. A result's artifact is its statement, if that ran without error."""

    @tool(response_format="content_and_artifact")
    def run_sql(query: str) -> tuple[str, str | None]:
        """Run one read-only SQLite query and return its rows."""
        try:
            with read_only(database) as connection:
                cursor = connection.execute(query)
                rows = cursor.fetchmany(MAX_ROWS + 1)
        except sqlite3.Error as error:
            return f"Error: {error}", None
        columns = [column[0] for column in cursor.description or ()]
        more = "\nThere are more rows." if len(rows) > MAX_ROWS else ""
        return f"{columns}\n{rows[:MAX_ROWS]}{more}", query

    return run_sql


def search_tool(keys: Config) -> BaseTool:
    if keys["provider"] != "tavily":
        raise SystemExit('search.provider: the baseline knows only "tavily"')

    @tool
    def web_search(query: str) -> str:
        """Search the web."""
        try:
            response = httpx.post(
                keys.get("base_url", "https://api.tavily.com").rstrip("/") + "/search",
                headers={"Authorization": f"Bearer {keys['api_key']}"},
                json={"query": query, "max_results": 5},
                timeout=30,
            ).raise_for_status()
        except httpx.HTTPError as error:
            return f"Error: {error}"
        results = response.json()["results"]
        return "\n\n".join(f"{r['title']} {r['url']}\n{r['content']}" for r in results)

    return web_search


def build(config: Config, database: Path | None, memory: str, route: str | None = None) -> Graph:
    """Join the experts. Like Switchboard, it offers only those that have a source."""
    model = chat_model(config)
    builder = StateGraph(MessagesState)
    offers: dict[str, str] = {}

    def add(name: str, offer: str, prompt: str, tools: list[BaseTool]) -> None:
        calls = config.get(name, {}).get("max_steps", 8) + 1  # one more writes the answer
        limit = ModelCallLimitMiddleware(run_limit=calls, exit_behavior="end")
        builder.add_node(name, create_agent(model, tools, system_prompt=prompt, middleware=[limit]))
        offers[name] = offer

    if database:
        with read_only(database) as connection:
            tables = connection.execute(
                "SELECT name, sql FROM sqlite_master"
                " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            ).fetchall()
        offer = "questions about the data in the tables " + ", ".join(name for name, _ in tables)
        add("sql", offer, SQL_PROMPT + ";\n".join(sql for _, sql in tables), [sql_tool(database)])
    if "provider" in config.get("search", {}):
        add("search", "news and facts to look up", SEARCH_PROMPT, [search_tool(config["search"])])
    add("general", "everything else", GENERAL_PROMPT, [])

    prompt = SystemMessage(ROUTER_PROMPT + "\n".join(f"{k}: {v}" for k, v in offers.items()))
    schema = {
        "type": "object",
        "properties": {"route": {"type": "string", "enum": list(offers)}},
        "required": ["route"],
        "additionalProperties": False,
    }
    form = {"type": "json_schema", "json_schema": {"name": "route", "schema": schema}}
    classifier = model.bind(extra_body={"response_format": form}) | JsonOutputParser()

    def router(state: MessagesState) -> str:
        return route or str(classifier.invoke([prompt, *state["messages"]])["route"])

    builder.add_conditional_edges(START, router, list(offers))
    return builder.compile(SqliteSaver(sqlite3.connect(memory, check_same_thread=False)))
