"""Writes models.tsv, beside this file, from Pydantic's genai-prices.

    pip install genai-prices && python generate.py
"""

import re
from collections.abc import Iterator
from datetime import datetime, timezone
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path

from genai_prices.data import providers
from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

# OpenRouter is left out: it lists its own windows and prices.
SELLERS: dict[str, str] = {
    "anthropic": "api.anthropic.com",
    "openai": "api.openai.com",
    "google": "generativelanguage.googleapis.com",
    "aws": "bedrock",
    "deepseek": "api.deepseek.com",
    "groq": "api.groq.com",
    "mistral": "api.mistral.ai",
    "moonshotai": "api.moonshot.ai",
    "x-ai": "api.x.ai",
    "zai": "api.z.ai",
}
NOT_FOR_CHAT: re.Pattern[str] = re.compile(
    "embed|tts|transcribe|realtime|-live|audio|image|whisper|moderation|ocr|sonic|voxtral|davinci|banana|robotics"
)
RATES: tuple[str, ...] = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")


def plain(name: str) -> str:
    name = name.lower().replace(".", "-").removeprefix("models/").removeprefix("regional-")
    return re.sub(r"(-latest|-v1:0|-v1|-1:0)$", "", name)


def exact_names(clause: object) -> Iterator[str]:
    if name := getattr(clause, "equals", None):
        yield name
    for inner in getattr(clause, "or_", []):
        yield from exact_names(inner)


def rate_at(rate: Decimal | TieredPrices | None, tokens: int) -> str:
    if isinstance(rate, TieredPrices):
        rate = [rate.base, *(tier.price for tier in rate.tiers if tokens > tier.start)][-1]
    return "" if rate is None else f"{rate.normalize():f}"


def price_fields(price: ModelPrice) -> list[str]:
    rates = [vars(price).get(name) for name in RATES]
    starts = {tier.start for rate in rates if isinstance(rate, TieredPrices) for tier in rate.tiers}
    if None in rates[:2] or len(starts) > 1:
        return []
    fields = [",".join(rate_at(rate, 0) for rate in rates)]
    for start in starts:
        fields += [str(start), ",".join(rate_at(rate, start + 1) for rate in rates)]
    return fields


def rows(seller: str, model: ModelInfo) -> Iterator[tuple[str, str]]:
    # Midday is outside the off-peak discounts that some providers give.
    price = model.get_prices(datetime.now(timezone.utc).replace(hour=12))
    facts = "\t".join([str(model.context_window or ""), *price_fields(price)])
    for name in map(plain, [model.id, *exact_names(model.match)]):
        resold = seller == SELLERS["google"] and not name.startswith("gemini")
        if facts and not resold and not NOT_FOR_CHAT.search(name):
            yield f"{seller}\t{name}", facts


def main() -> None:
    table: dict[str, str] = {}
    for provider in providers:
        for model in provider.models if provider.id in SELLERS else []:
            for key, facts in rows(SELLERS[provider.id], model):
                table.setdefault(key, facts)
    head = [
        f"# Made by generate.py from genai-prices {version('genai-prices')}, under the licence in LICENSE beside it.",
        "# seller, model, window, USD per million (input,output,cache read,cache write), long prompt from, its price",
    ]
    lines = head + [f"{key}\t{facts}" for key, facts in sorted(table.items())]
    Path(__file__).with_name("models.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
