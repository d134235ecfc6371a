"""What static/js/charts.js draws."""

from collections.abc import Iterable, Sequence
from typing import Any

from recognizer.evaluation.intervals import Score

Chart = dict[str, Any]


def series(name: str, points: Iterable[tuple[Any, float | Score | None]], *, dashed: bool = False) -> dict[str, Any]:
    """A score is drawn with its interval."""
    drawn = [
        {"x": x, "y": y.accuracy, "low": y.low, "high": y.high} if isinstance(y, Score) else {"x": x, "y": y}
        for x, y in points
    ]
    return {"name": name, "dashed": dashed, "points": [point for point in drawn if point["y"] is not None]}


def lines(x: str, y: str, *drawn: dict[str, Any], shares: bool = True) -> Chart:
    """An x that is text makes an axis of categories."""
    shown = [one | {"index": index} for index, one in enumerate(drawn) if one["points"]]
    return {"type": "line", "x": x, "y": y, "shares": shares, "series": shown} if shown else {}


def bars(x: str, y: str, *drawn: dict[str, Any], shares: bool = True, sideways: bool = False) -> Chart:
    chart = lines(x, y, *drawn, shares=shares)
    return chart and chart | {"type": "bar", "sideways": sideways}


def grid(x: str, y: str, columns: Sequence[str], rows: Sequence[str], cells: list[list[tuple[str, str]]]) -> Chart:
    """Each cell is its text and its shade."""
    return {"type": "matrix", "x": x, "y": y, "columns": list(columns), "rows": list(rows), "cells": cells}
