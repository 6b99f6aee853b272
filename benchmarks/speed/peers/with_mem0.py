"""Times mem0's search, in its own process.

The first line of input has the work, as JSON. Each later line asks for so many questions, and gets their times.
"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import islice
from unittest.mock import patch

import numpy as np
import onnxruntime
from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory, LlmFactory
from tokenizers import Tokenizer


class Embedder(EmbeddingBase):
    """The server's own model files, on one thread as there."""

    def __init__(self, tokenizer: str, weights: str) -> None:
        super().__init__()
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        ids = np.array([self._tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, given)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()


def recall(model: dict[str, str], memories: list[str], questions: list[str], first: int) -> Iterator[float]:
    embedder = Embedder(**model)
    store = {"path": "qdrant", "embedding_model_dims": len(embedder.embed("size"))}
    # With `infer=False` it calls no language model, so it is given none.
    with patch.object(EmbedderFactory, "create", return_value=embedder), patch.object(LlmFactory, "create"):
        memory = Memory.from_config({"vector_store": {"provider": "qdrant", "config": store}})
    added = memory.add([{"role": "user", "content": text} for text in memories], user_id="agent", infer=False)
    assert len(added["results"]) == len(memories)
    for question in questions:
        began = time.perf_counter()
        found = memory.search(question, top_k=first, filters={"user_id": "agent"})["results"]
        milliseconds = 1000 * (time.perf_counter() - began)
        assert found, question
        yield milliseconds


if __name__ == "__main__":
    given = json.loads(sys.stdin.readline())
    # Its own notices go to standard output too.
    answers, sys.stdout = sys.stdout, sys.stderr
    times = {"recall": recall}[given.pop("work")](**given)
    for rounds in sys.stdin:
        print(json.dumps(list(islice(times, int(rounds)))), file=answers, flush=True)
