"""The Python libraries that Weir is compared with.

Each stage imports its library when it is made, so that a run neither needs nor waits for the others.
"""

import functools
import json
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

Json = dict[str, Any]
# From a session's messages, the newest last, and a token budget, to fields of the newest one's record.
Stage = Callable[[list[Json], int], Json]

DEFAULT_BUDGET = 8000
HAN = re.compile(r"[\u4e00-\u9fff]")


def presidio() -> Stage:
    """Presidio's defaults, told each message's language."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine, predefined_recognizers
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # its bundled list, not a download
    models = [{"lang_code": "en", "model_name": "en_core_web_lg"}, {"lang_code": "zh", "model_name": "zh_core_web_sm"}]
    nlp = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models}).create_engine()
    engine = AnalyzerEngine(nlp_engine=nlp, supported_languages=["en", "zh"])
    engine.registry.add_recognizer(predefined_recognizers.CreditCardRecognizer(supported_language="zh"))
    engine.registry.add_recognizer(predefined_recognizers.PhoneRecognizer(supported_language="zh", supported_regions=["CN"]))

    def stage(history: list[Json], _budget: int) -> Json:
        text = history[-1].get("content") or ""
        findings = [
            {"kind": "pii", "type": r.entity_type, "start": len(text[: r.start].encode()), "end": len(text[: r.end].encode())}
            for r in engine.analyze(text, language="zh" if HAN.search(text) else "en")
            if r.entity_type not in ("ORGANIZATION", "NRP", "URL")
        ]
        return {"findings": findings}

    return stage


def guard() -> Stage:
    """The cost of a guard model. DistilBERT is a third of the size of the usual DeBERTa, which flatters the peer."""
    from transformers import pipeline

    classify = pipeline("text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english", device="cpu")

    def stage(history: list[Json], _budget: int) -> Json:
        return {"scores": {"injection": classify(history[-1]["content"], truncation=True)[0]["score"]}}

    return stage


@functools.cache
def tokens(text: str) -> int:
    """The o200k tokens of a message with this text, its framing included."""
    import tiktoken

    return len(tiktoken.get_encoding("o200k_base").encode(text, disallowed_special=())) + 4


def trim() -> Stage:
    """LangChain's trim_messages, keeping the last messages."""
    from langchain_core.messages import BaseMessage, convert_to_messages, trim_messages

    def count(messages: list[BaseMessage]) -> int:
        return sum(tokens(str(m.content) + json.dumps(getattr(m, "tool_calls", None) or "")) for m in messages)

    def stage(history: list[Json], budget: int) -> Json:
        messages = convert_to_messages(history)
        kept = trim_messages(messages, max_tokens=budget, token_counter=count, strategy="last", start_on="human")
        return {"context": {"messages": [m.content for m in kept]}}

    return stage


def bm25() -> Stage:
    """A quarter of the budget for the newest messages, the rest for the best BM25 matches to the question."""
    from rank_bm25 import BM25Okapi

    @functools.cache
    def terms(text: str) -> list[str]:
        return re.findall(r"[a-z0-9]+", text.lower()) + [a + b for a, b in pairwise(HAN.findall(text))] or ["-"]

    def stage(history: list[Json], budget: int) -> Json:
        texts = [f"{m.get('name', '')} {m['content'] or ''}".strip() for m in history]
        scores = BM25Okapi([terms(text) for text in texts]).get_scores(terms(texts[-1]))
        kept: set[int] = set()
        used = 0
        for i in reversed(range(len(texts))):
            if kept and used + tokens(texts[i]) > budget // 4:
                break
            kept.add(i)
            used += tokens(texts[i])
        for i in sorted(set(range(len(texts))) - kept, key=lambda i: -scores[i]):
            if used + tokens(texts[i]) <= budget:
                kept.add(i)
                used += tokens(texts[i])
        return {"context": {"messages": [texts[i] for i in sorted(kept)]}}

    return stage
