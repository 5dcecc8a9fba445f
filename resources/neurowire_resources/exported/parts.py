"""Functions for exported programs. Each program is given only those that it uses."""

import csv
import math
import re
import sys
import unicodedata

import numpy as np
import torch

MISSING, NOT_A_NUMBER, W = set(), set(), {}  # each program has its own


def relu(x):
    return np.maximum(x, 0)


def leaky_relu(x, slope):
    return np.where(x > 0, x, slope * x)


def sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2


def gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


def log_softmax(x):
    return x - np.logaddexp.reduce(x, axis=-1, keepdims=True)


def softmax(x):
    return np.exp(log_softmax(x))


def standardise(x, epsilon):
    return (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + epsilon)


def pad(x, borders, value=0):
    return np.pad(x, [(0, 0), *borders, (0, 0)], constant_values=value)


def patches(x, size, stride):
    """(rows, *places, channels, *the patch). The size and the stride are each one number, or one for each axis."""
    axes = tuple(range(1, x.ndim - 1))
    every = np.lib.stride_tricks.sliding_window_view(x, np.broadcast_to(size, len(axes)), axes)
    steps = [slice(None, None, step) for step in np.broadcast_to(stride, len(axes))]
    return every[(slice(None), *steps)]


def convolve(x, kernel, stride):
    return np.tensordot(patches(x, kernel.shape[:-2], stride), np.moveaxis(kernel, -2, 0), kernel.ndim - 1)


def convolve_each_channel(x, kernel, stride):
    axes = "nyxcij,ijc->nyxc" if x.ndim == 4 else "ntci,ic->ntc"
    return np.einsum(axes, patches(x, kernel.shape[:-1], stride), kernel)


def require_steps(x, steps):
    if x.shape[1] != steps:
        raise ValueError("This program takes only sequences as long as those that it was trained on.")


def real_steps(x, length, fill):
    return np.where(np.arange(x.shape[1])[:, None] < length[:, None, None], x, fill)


def blank_padding(x, length, fill):
    return x.masked_fill(torch.arange(x.shape[1], device=x.device)[:, None] >= length[:, None, None], fill)


def simple_rnn(x, kernel, recurrent_kernel, bias):
    states = [np.zeros((len(x), len(recurrent_kernel)))]
    for t in range(x.shape[1]):
        states.append(np.tanh(x[:, t] @ kernel + states[-1] @ recurrent_kernel + bias))
    return np.stack(states[1:], axis=1)


def lstm(x, kernel, recurrent_kernel, bias):
    states, cell = [np.zeros((len(x), len(recurrent_kernel)))], 0
    for t in range(x.shape[1]):
        take, keep, new, say = np.split(x[:, t] @ kernel + states[-1] @ recurrent_kernel + bias, 4, axis=1)
        cell = sigmoid(keep) * cell + sigmoid(take) * np.tanh(new)
        states.append(sigmoid(say) * np.tanh(cell))
    return np.stack(states[1:], axis=1)


def gru(x, kernel, recurrent_kernel, bias, recurrent_bias):
    states = [np.zeros((len(x), len(recurrent_kernel)))]
    for t in range(x.shape[1]):
        now = np.split(x[:, t] @ kernel + bias, 3, axis=1)
        before = np.split(states[-1] @ recurrent_kernel + recurrent_bias, 3, axis=1)
        keep, reset = sigmoid(now[0] + before[0]), sigmoid(now[1] + before[1])
        states.append(keep * states[-1] + (1 - keep) * np.tanh(now[2] + reset * before[2]))
    return np.stack(states[1:], axis=1)


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        separator = max(",;\t|", key=file.readline().count)
        file.seek(0)
        names, *rows = (row for row in csv.reader(file, delimiter=separator) if any(row))
    return dict(zip(names, zip(*rows, strict=True), strict=True))


def plain(text):
    """A name or a category, whatever its case and spacing."""
    text = "".join(unicodedata.normalize("NFKD", str(text)).lower().split())
    text = re.sub(r"^0*(-?\d+?)(?:[.,]0+)?$|([^\W\d])\.$", r"\1\2", text)
    return {"y": "yes", "n": "no", "m": "male", "f": "female"}.get(text, text)


def cells_in(table, column):
    """Each as text, or as a number if it is one already."""
    by_name = {plain(name).replace("_", ""): cells for name, cells in table.items()}
    if (name := plain(column["name"]).replace("_", "")) not in by_name:
        raise ValueError(f"There is no column {column['name']!r}.")
    cells = [cell if isinstance(cell, int | float | np.number) else str(cell or "").strip() for cell in by_name[name]]
    return [column.get("instead", {}).get(cell, cell) for cell in cells]


def numbers_in(table, column):
    def number(cell):
        if not isinstance(cell, str):
            return cell
        if cell.lower() in MISSING | NOT_A_NUMBER:
            return np.nan
        bare, comma = re.sub(r"[\s$\xa3\u20ac%]", "", cell), column.get("decimal") == ","
        whole, *fraction = bare.split("," if comma else ".")
        if re.fullmatch(r"-?[1-9]\d{0,2}([.,]\d{3})+", whole):  # thousands
            whole = re.sub("[.,]", "", whole)
        return float(".".join([whole, *fraction]))

    values = np.array([number(cell) for cell in cells_in(table, column)], float)
    return np.where(np.isin(values, column.get("missing", [])), np.nan, values)


def days_in(table, column):
    """Days since 1970, from dates such as 2024-03-29 14:30, or with the day and month in training's order."""

    def days(cell):
        if (text := str(cell)).lower() in MISSING | NOT_A_NUMBER:
            return np.nan
        if "day_first" in column and (found := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})(.*)", text)):
            day, month = (found[1], found[2]) if column["day_first"] else (found[2], found[1])
            text = f"{found[3]}-{month:0>2}-{day:0>2}{found[4]}"
        if not re.match(r"\d{4}-\d\d", text):
            raise ValueError(f"Write the date {cell!r} as year-month-day.")
        text = re.sub(r"(:\d\d(\.\d+)?) ?(Z|UTC|GMT|[-+]\d\d:?(\d\d)?)$", r"\1", text)  # a time keeps its own clock
        return np.datetime64(text, "ms").astype(float) / 86_400_000

    values = np.array([days(cell) for cell in cells_in(table, column)])
    return np.where(np.isin(values, column.get("missing", [])), np.nan, values)


def softened(values):
    """Past 4, a value grows only as its logarithm."""
    return values.clip(-4, 4) + np.sign(values) * np.log1p(np.abs(values - values.clip(-4, 4)))


def scaled(values, centre, scale):
    """A value that is missing becomes 0."""
    return softened(np.nan_to_num((values - centre) / scale))


def from_numbers(table, column):
    values = numbers_in(table, column)
    return [scaled(values, *column["spread"]), *([np.isnan(values)] if "marks_missing" in column else [])]


def from_dates(table, column, first=None):
    days = days_in(table, column)
    inputs = [scaled(days.clip(*column["span"]), *column["spread"])]
    for period in column.get("cycles", []):
        inputs += [np.nan_to_num(wave(2 * np.pi * days / period)) for wave in (np.sin, np.cos)]
    if first:
        inputs.append(scaled(days - days_in(table, first), *column["since"][1:]))
    return inputs + ([np.isnan(days)] if "marks_missing" in column else [])


def from_categories(table, column):
    """One input for each value. A value that training never saw sets none of them."""
    cells = cells_in(table, column)
    key = str if "exact" in column else plain  # codes such as Aa and aa are not one value
    given, known = np.array([key(cell) for cell in cells]), [key(value) for value in column["values"]]
    absent = [plain(text) for text in (*MISSING, *column.get("missing", []))]
    is_missing = np.isin([plain(cell) for cell in cells], absent) & ~np.isin(given, known)
    return [given == value for value in known] + ([is_missing] if "marks_missing" in column else [])


def probabilities(neurons):
    if neurons.shape[1] == 1:
        return np.hstack([1 - neurons.clip(0, 1), neurons.clip(0, 1)])
    all_negative = neurons.max(axis=1, keepdims=True) <= 0
    strengths = np.maximum(neurons - all_negative * neurons.min(axis=1, keepdims=True), 1e-30)
    return strengths / strengths.sum(axis=1, keepdims=True)


def class_columns(neurons, target):
    name, classes, chances = target["name"], target["classes"], probabilities(neurons)
    guesses = chances.argmax(axis=1)
    if "cut" in target and target["cut"][1] != 0.5:
        positive, threshold = target["cut"]
        guesses = np.where(chances[:, positive] > threshold, positive, 1 - positive)
    columns = {f"probability_{name}_{label}": chances[:, place] for place, label in enumerate(classes)}
    return {f"predicted_{name}": np.array(classes)[guesses]} | columns


def number_columns(neurons, target, place):
    values = neurons * W[f"target{place}.scale"] + W[f"target{place}.centre"]
    if f"target{place}.power" in W:  # the network learned roots
        values = np.sign(values) * np.abs(values) ** (1 / W[f"target{place}.power"])
    if values.shape[1] == 1 and "has_no_target" not in target:
        return {f"predicted_{target['name']}": values[:, 0]}
    return {f"predicted_{target['name']}_{number}": column for number, column in enumerate(values.T)}


def load(path):
    if path.lower().endswith((".npy", ".npz")):
        return np.load(path)["x"] if path.lower().endswith("z") else np.load(path)
    return read_csv(path)


def print_csv(columns):
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    for row in [columns, *zip(*(values.tolist() for values in columns.values()), strict=True)]:
        cells = ["'" + cell if isinstance(cell, str) and re.match(r"[-=+@]", cell) else cell for cell in row]
        csv.writer(sys.stdout, lineterminator="\n").writerow(cells)
