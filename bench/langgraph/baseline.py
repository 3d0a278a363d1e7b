"""The LangGraph baseline that Switchboard is measured against."""

import argparse
from pathlib import Path

from front import serve
from graph import load_config
from predict import predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="answer in Slack")
    batch = commands.add_parser("predict", help="write predictions for `bot eval --predictions`")
    for command in (run, batch):
        command.add_argument("--config", type=Path, default=Path("config.toml"))
    batch.add_argument("file", type=Path, help="SQL questions or conversations, as JSONL")
    batch.add_argument("--out", type=Path, required=True, help="added to, and resumed from")
    batch.add_argument("--limit", type=int, help="take only this many lines from the top")
    batch.add_argument("--route", choices=["sql"], help="skip the router")
    args = parser.parse_args()

    config = load_config(args.config)
    if args.command == "run":
        serve(config, args.config.parent)
    else:
        predict(config, args.file, args.out, args.limit, args.route)


if __name__ == "__main__":
    main()
