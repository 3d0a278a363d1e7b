"""Serve /v1/embeddings and /v1/rerank on loopback, to measure retrieval.

Each MODEL is a name on Hugging Face. One that starts with cross-encoder/ reranks,
and any other embeds. Needs sentence-transformers.
"""

import argparse
import importlib
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]


class Models:
    """The loaded models, by name."""

    def __init__(self, names: list[str], dtype: str) -> None:
        library = importlib.import_module("sentence_transformers")
        self.loaded = {}
        for name in names:
            reranks = name.startswith("cross-encoder/")
            kind = library.CrossEncoder if reranks else library.SentenceTransformer
            self.loaded[name] = kind(name, model_kwargs={"dtype": dtype})

    def embed(self, name: str, texts: list[str]) -> list[list[float]]:
        vectors = self.loaded[name].encode(texts, batch_size=8, convert_to_tensor=True)
        return list(vectors.float().tolist())

    def rerank(self, name: str, query: str, texts: list[str]) -> list[float]:
        pairs = [(query, text) for text in texts]
        scores = self.loaded[name].predict(pairs, batch_size=4, convert_to_tensor=True)
        return list(scores.float().tolist())

    def answer(self, path: str, request: Json) -> Json:
        name = request["model"]
        if path.endswith("/rerank"):
            scores = self.rerank(name, request["query"], request["documents"])
            results = [{"index": i, "relevance_score": s} for i, s in enumerate(scores)]
            return {"results": results}
        vectors = enumerate(self.embed(name, request["input"]))
        return {"data": [{"index": i, "embedding": v} for i, v in vectors]}


def serve(models: Models, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if request.get("model") not in models.loaded:
                self.send_error(404, "no such model")
                return
            body = json.dumps(models.answer(self.path, request)).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    HTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", metavar="MODEL", nargs="+")
    parser.add_argument("--port", type=int, default=18090)
    parser.add_argument(
        "--dtype", default="float32", help="bfloat16 is faster on some processors"
    )
    args = parser.parse_args()
    serve(Models(args.models, args.dtype), args.port)
