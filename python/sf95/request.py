"""What a sweep asks of sf95c."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sf95.command import Option, Sources, Value, arguments_of, texts_of

Keys = Mapping[str, Value | Iterable[Value]]


@dataclass(frozen=True)
class Request:
    """It holds only texts, so it can be used again and sent anywhere."""

    sources: list[str]
    keys: dict[str, str]
    options: dict[str, bool | list[str]]
    stdin: str

    def arguments(self, *own: str) -> list[str]:
        sweeps = [word for key, values in self.keys.items() for word in ("--sweep", f"{key}={values}")]
        return arguments_of(self.sources, self.options, [*sweeps, *own])


def values_of(key: str, values: Value | Iterable[Value]) -> str:
    texts = texts_of(values)
    if not isinstance(values, str) and any("," in each for each in texts):
        raise ValueError(f"a value of {key} has a comma, which sf95c would take for the start of another")
    return ",".join(texts)


def request_of(sources: Sources, keys: Keys, options: Mapping[str, Option], stdin: str) -> Request:
    if not keys:
        raise ValueError("a sweep needs a key, as in {'srf.size': '16KiB:1MiB:x2'}")
    return Request(texts_of(sources), {key: values_of(key, values) for key, values in keys.items()},
                   {name: each if isinstance(each, bool) else texts_of(each)
                    for name, each in options.items()}, stdin)
