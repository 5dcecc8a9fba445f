"""Functions for exported programs. Each program is given only those that it uses."""

import csv
import math
import re
import sys
import unicodedata

import numpy as np
import torch

MISSING, NOT_A_NUMBER, W = set(), set(), {}  # each program has its own


def weights_of(member):
    """The first member's weights have plain names, and another has its own wherever they differ."""
    prefix = f"member {member}/"
    return W | {name.removeprefix(prefix): array for name, array in W.items() if name.startswith(prefix)}


def relu(x):
    return np.maximum(x, 0)


def leaky_relu(x, slope):
    return np.where(x > 0, x, slope * x)


def sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2


def gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


def gelu_tanh(x):
    return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


def log_softmax(x):
    return x - np.logaddexp.reduce(x, axis=-1, keepdims=True)


def softmax(x):
    return np.exp(log_softmax(x))


def standardise(x, epsilon):
    return (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + epsilon)


def pad(x, borders, value=0):
    return np.pad(x, [(0, 0), *borders, (0, 0)], constant_values=value)


def patches(x, size, stride, dilation=1):
    """(rows, *places, channels, *the patch). The size and the stride are each one number, or one for each axis."""
    axes = tuple(range(1, x.ndim - 1))
    span = (np.broadcast_to(size, len(axes)) - 1) * dilation + 1
    every = np.lib.stride_tricks.sliding_window_view(x, span, axes)
    steps = [slice(None, None, step) for step in np.broadcast_to(stride, len(axes))]
    gaps = [slice(None, None, dilation) for _ in axes]
    return every[(slice(None), *steps, slice(None), *gaps)]


def convolve(x, kernel, stride, dilation=1):
    return np.tensordot(patches(x, kernel.shape[:-2], stride, dilation), np.moveaxis(kernel, -2, 0), kernel.ndim - 1)


def convolve_each_channel(x, kernel, stride, dilation=1):
    axes = "nyxcij,ijc->nyxc" if x.ndim == 4 else "ntci,ic->ntc"
    return np.einsum(axes, patches(x, kernel.shape[:-1], stride, dilation), kernel)


def convolve_transposed(x, kernel, stride, dilation=1):
    """Each pixel stamps the kernel, which is (height, width, filters, channels), on a larger picture."""
    rows, height, width, _ = x.shape
    overhang = max(0, (len(kernel) - 1) * dilation + 1 - stride)
    y = np.zeros((rows, height * stride + overhang, width * stride + overhang, kernel.shape[2]))
    for down, across in np.ndindex(kernel.shape[:2]):
        stamped = y[:, down * dilation :: stride, across * dilation :: stride]
        stamped[:, :height, :width] += x @ kernel[down, across].T
    return y


def look_up(ids, table):
    """An id that the table does not have gives zeros."""
    return table[ids[..., 0].astype(int).clip(0, len(table) - 1)] * (ids < len(table))


def embed(ids, table):
    """An id that the table does not have gives zeros."""
    return torch.nn.functional.embedding(ids[..., 0].long().clamp(0, len(table) - 1), table) * (ids < len(table))


def word_sums(ids, rarities, kernel):
    """Each text's TF-IDF, times the kernel. Only the terms that it has take any work."""
    known = [row[row < len(kernel)].astype(int) for row in ids]
    return np.array([rarities[row] @ kernel[row] / (np.linalg.norm(rarities[row]) or 1) for row in known])


def bag_of_words(ids, rarities, kernel):
    """Each text's TF-IDF, times the kernel."""
    known = ids.long().clamp(max=len(kernel) - 1)
    strengths = torch.nn.functional.normalize(rarities[known] * (ids < len(kernel)))
    return torch.nn.functional.embedding_bag(known, kernel, per_sample_weights=strengths, mode="sum")


def attend(queries, keys, values, heads, causal, length=None):
    q, k, v = (part.reshape(*part.shape[:2], heads, -1).swapaxes(1, 2) for part in (queries, keys, values))
    scores = q @ k.swapaxes(2, 3) / math.sqrt(q.shape[-1])
    steps = np.arange(queries.shape[1])
    if causal:
        scores = np.where(steps <= steps[:, None], scores, -np.inf)
    if length is not None:
        scores = np.where(steps < length[:, None, None, None], scores, -np.inf)
    return (softmax(scores) @ v).swapaxes(1, 2).reshape(queries.shape)


def masked_attention(queries, keys, values, heads, causal, length=None):
    q, k, v = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (queries, keys, values))
    steps = torch.arange(queries.shape[1], device=queries.device)
    seen = None if length is None else steps < length[:, None, None, None]
    if causal:
        seen = steps <= steps[:, None] if seen is None else seen & (steps <= steps[:, None])
    return torch.nn.functional.scaled_dot_product_attention(q, k, v, seen).transpose(1, 2).flatten(2)


def reverse(x, length=None):
    """Each sequence from its last real step to its first. Any padding stays at the end."""
    if length is None:
        return x[:, ::-1]
    steps = np.arange(x.shape[1])
    sources = np.where(steps < length[:, None], length[:, None] - 1 - steps, steps)
    return np.take_along_axis(x, sources[..., None], axis=1)


def flip_steps(x, length=None):
    """Each sequence from its last real step to its first. Any padding stays at the end."""
    if length is None:
        return x.flip(1)
    steps = torch.arange(x.shape[1], device=x.device)
    sources = torch.where(steps < length[:, None], length[:, None] - 1 - steps, steps)
    return x.take_along_dim(sources[..., None], dim=1)


def require_steps(x, steps):
    if x.shape[1] != steps:
        raise ValueError("This program takes only sequences as long as those that it was trained on.")


def real_steps(x, length, fill):
    return np.where(np.arange(x.shape[1])[:, None] < length[:, None, None], x, fill)


def blank_padding(x, length, fill):
    return x.masked_fill(torch.arange(x.shape[1], device=x.device)[:, None] >= length[:, None, None], fill)


def shares_above(x, levels, sharpness, length=None):
    """For each channel, the share of the steps above each of its levels. A step close to one counts in part."""
    length = np.full(len(x), x.shape[1]) if length is None else length
    counts = []
    for level, slope in zip(levels.T, sharpness.T, strict=True):
        counts.append(real_steps(np.clip((x - level) * slope + 0.5, 0, 1), length, 0).sum(axis=1))
    return np.stack(counts, axis=-1).reshape(len(x), -1) / length[:, None]


def share_pool(x, levels, sharpness, length=None):
    """For each channel, the share of the steps above each of its levels. A step close to one counts in part."""
    length = x.new_full((len(x),), x.shape[1]) if length is None else length
    counts = []
    for level, slope in zip(levels.T, sharpness.T, strict=True):
        counts.append(blank_padding(((x - level) * slope + 0.5).clamp(0, 1), length, 0).sum(dim=1))
    return torch.stack(counts, dim=-1).flatten(1) / length[:, None]


def part_means(x, parts, length=None):
    """The mean of each of so many equal parts of a sequence."""
    length = (np.full(len(x), x.shape[1]) if length is None else length.astype(int))[:, None]
    first = np.arange(parts) * length // parts
    last = (np.arange(1, parts + 1) * length - 1) // parts
    rows = np.arange(len(x))[:, None]
    totals = x.cumsum(axis=1, dtype=float)
    return (totals[rows, last] - totals[rows, first] + x[rows, first]) / (last - first + 1)[..., None]


def adaptive_pool(x, parts, length=None):
    """The mean of each of so many equal parts of a sequence."""
    real = x if length is None else [steps[: int(count)] for steps, count in zip(x, length, strict=True)]
    return torch.stack([torch.nn.functional.adaptive_avg_pool1d(steps.T, parts).T for steps in real])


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


def read_each(table, column, read, what):
    """Words such as "refused" are missing. A cell with digits may hold a real value, so it must be read."""
    values = []
    for row, cell in enumerate(cells_in(table, column), start=1):
        try:
            values.append(read(cell))
        except ValueError:
            fault = f"In row {row} of the column {column['name']!r}, {cell!r} is not {what}."
            if re.search(r"\d", str(cell)):
                raise ValueError(fault) from None
            print(fault, "It is taken as missing.", file=sys.stderr)
            values.append(np.nan)
    return np.where(np.isin(values, column.get("missing", [])), np.nan, np.array(values, float))


def limit_in(cell):
    """The sign and the number of a value such as <5 or 90+. Any other has no sign."""
    if found := re.fullmatch(r"(?i)(?:[<\u2264]=?|=<|less than|under|below)(.+)", str(cell)):
        return "<", found[1]
    if found := re.fullmatch(r"(?i)(?:[>\u2265]=?|=>|more than|greater than|over|above)(.+)|(.+)\+", str(cell)):
        return ">", found[1] or found[2]
    return "", cell


def numbers_in(table, column):
    def number(cell):
        if not isinstance(cell, str):
            return cell
        if cell.lower() in MISSING | NOT_A_NUMBER:
            return np.nan
        digits = cell if "refuses_limits" in column else limit_in(cell)[1]
        digits = digits.removesuffix(column.get("unit", ""))
        bare, comma = re.sub(r"[\s$\xa3\u20ac%]", "", digits), column.get("decimal") == ","
        whole, *fraction = bare.split("," if comma else ".")
        if re.fullmatch(r"-?[1-9]\d{0,2}([.,]\d{3})+", whole):  # thousands
            whole = re.sub("[.,]", "", whole)
        return float(".".join([whole, *fraction]))

    return read_each(table, column, number, "a plain number")


def day_of(text, column):
    """As year-month-day, from that or from 29/03/2024, 29 March 2024, 2024 Q1, 2024-W13 or a spreadsheet's 45380."""
    if not re.search(r"\d{4}", text) and (year := re.search(r"(?<=\D)\d\d$", text)):
        century = "19" if 2000 + int(year[0]) > column.get("latest_year", 2035) else "20"
        text = text[:-2] + century + year[0]
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return np.datetime64("1899-12-30") + np.timedelta64(round(float(text) * 86_400_000), "ms")
    if found := re.fullmatch(r"(\d{4})(?:[-/.m](\d\d?)(?:[-/.](\d\d?))?|(\d\d)(\d\d))", text):
        return f"{found[1]}-{found[2] or found[4]:0>2}-{found[3] or found[5] or 1:0>2}"
    if "day_first" in column and (found := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})", text)):
        day, month = (found[1], found[2]) if column["day_first"] else (found[2], found[1])
        return f"{found[3]}-{month:0>2}-{day:0>2}"
    years, others = re.findall(r"\d{4}", text), re.findall(r"\d+", re.sub(r"\d{4}", " ", text))
    words = re.findall(r"[^\W\d]+", re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))
    english = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    names = {**{name: place + 1 for place, name in enumerate(english)}, **column.get("months", {})}
    months = [names.get(word) or names.get(word[:3]) for word in words if word in names or word[:3] in english]
    if len(years) == 1 and months and len(others) <= 1:
        return f"{years[0]}-{months[-1]:02}-{others[0] if others else 1:0>2}"
    if len(years) == len(others) == 1 and re.search(r"(?<![a-z])(q|t|kv|k(?![a-z]))", text):
        return f"{years[0]}-{3 * int(others[0]) - 2:02}-01"
    if len(years) == len(others) == 1 and re.search(r"(?<![a-z])([kc]?w|sem|sett|u[gk]e|vecka)", text):
        monday = np.busday_offset(f"{years[0]}-01-04", int(others[0]) - 1, roll="backward", weekmask="Mon")
        return str(monday)
    raise ValueError(f"Write the date {text!r} as year-month-day.")


def days_in(table, column):
    """Days since 1970. A time keeps its own clock: any zone after it is dropped."""

    def days(cell):
        if (text := str(cell).lower()) in MISSING | NOT_A_NUMBER:
            return np.nan
        hours = 0
        text = re.sub(r"(\d\d,? (?:\S+ ){0,2}\d\d?)(?:\.| ?h ?)(\d\d)(?!\d)", r"\1:\2", text)  # 11.30 or 11h30
        text = re.sub(r"( \d\d?:\d\d)\.(\d\d)", r"\1:\2", re.sub(r"( \d\d?) ?h$", r"\1:00", text))
        if clock := re.search(r"(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s?(?:([ap])\.?m\b)?.*", text):
            hours = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
            hours += int(clock[2]) / 60 + float(clock[3] or 0) / 3600
            text = text[: clock.start()]
        return np.datetime64(day_of(text, column), "ms").astype(float) / 86_400_000 + hours / 24

    return read_each(table, column, days, "a date: write it as year-month-day")


def softened(values):
    """Past 4, a value grows only as its logarithm."""
    return values.clip(-4, 4) + np.sign(values) * np.log1p(np.abs(values - values.clip(-4, 4)))


def scaled(values, centre, scale):
    """A value that is missing becomes 0."""
    return softened(np.nan_to_num((values - centre) / scale))


def from_numbers(table, column):
    values = numbers_in(table, column)
    inputs = [scaled(values, *column["spread"]), *([np.isnan(values)] if "marks_missing" in column else [])]
    for sign in column.get("limits", []):
        inputs.append(np.array([limit_in(cell)[0] == sign for cell in cells_in(table, column)]))
    return inputs


def from_pairs(table, column):
    """Two numbers from each cell, such as 126/83."""
    form = r"(?i)(-?\d+(?:[.,]\d+)?)\s*(?:[-/\\x\xd7:]|over)\s*(-?\d+(?:[.,]\d+)?)\s*[a-z ]*"
    found = [re.fullmatch(form, str(cell)) for cell in cells_in(table, column)]
    pairs = np.array([[float(pair[side].replace(",", ".")) if pair else np.nan for side in (1, 2)] for pair in found])
    pairs[np.isin(pairs, column.get("missing", [])).any(axis=1)] = np.nan
    inputs = []
    for values, spread in zip(pairs.T, column["spreads"], strict=True):
        inputs += [scaled(values, *spread), *([np.isnan(values)] if "marks_missing" in column else [])]
    return inputs


def from_lists(table, column):
    """One input for each option, from cells such as cough;fever. An option that training never saw sets none."""
    item = rf"(?:\([^()]*\)|[^{re.escape(column['separators'])}])+"
    cells = [re.sub(r"(?s)^[\[{](.*)[\]}]$", r"\1", str(cell)) for cell in cells_in(table, column)]
    known = {option.lower() for option in column["options"]}

    def options(text):
        words = re.split(r"[\s;|,/+.]+", text)
        return words if text not in known and known.issuperset(words) else [text]

    items = [[one.strip().strip("\"'").lower() for one in re.findall(item, cell)] for cell in cells]
    ticked = [{plain(option) for one in some for option in options(one)} for some in items]
    halves = [{plain(half) for half in re.findall(item, option)} for option in column["options"]]  # if it has a comma
    return [np.array([bool(own & ticks) for ticks in ticked]) for own in halves]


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


def texts_in(table, column):
    """As much of each as there is room for."""
    cells = ["" if cell != cell else str(cell) for cell in cells_in(table, column)]  # NaN is a blank
    return [cell.encode(errors="replace")[: column["room"]].decode(errors="ignore").strip() for cell in cells]


def from_texts(table, column):
    """Whether each is missing. Its words are read by `term_ids`."""
    return [np.array([not text and "marks_missing" in column for text in texts_in(table, column)])]


def term_ids(table, column):
    """Of each text's words, pairs of words and pieces of words. They are filled out with an id that no term has."""
    ids = {term: place for place, term in enumerate(W[column["terms"]].tobytes().decode().split("\n"))}
    texts = texts_in(table, column)
    rows = np.full((len(texts), column["slots"]), len(ids))
    for row, text in zip(rows, texts, strict=True):
        words = re.findall(column["word"], unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'"))
        terms = {*words, *(" ".join(words[start : start + 2]) for start in range(len(words) - 1))}
        for edged in (f"<{word}>" for word in words if len(word) > 1):
            for size in column["pieces"]:
                terms |= {"##" + edged[start : start + size] for start in range(len(edged) - size + 1)}
        known = sorted(ids[term] for term in terms if term in ids)[: len(row)]
        row[: len(known)] = known
    return rows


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
    values = np.clip(values, target.get("lowest", -np.inf), target.get("highest", np.inf))
    if values.shape[1] == 1 and "has_no_target" not in target:
        return {f"predicted_{target['name']}": values[:, 0]}
    return {f"predicted_{target['name']}_{number}": column for number, column in enumerate(values.T)}


def risk_columns(neurons, target):
    """The neuron is the log of a hazard ratio. The baseline's hazard at any other time gives the risk by that time."""
    hazard = np.interp(target["horizon"], target["times"], target["hazards"])
    return {f"risk_{target['name']}": -np.expm1(-np.exp(neurons[:, 0].astype(float)) * hazard)}


def events_and_exposures(answers, target):
    """Each answer is a time, and 1 for an event or else 0. The exposure is the baseline's hazard up to that time."""
    times, events = np.asarray(answers, float).T
    lasted = np.maximum(times - events * target["tick"] / 2, target["tick"] / 2)
    least = 1e-3 * np.interp(target["horizon"], target["times"], target["hazards"])
    exposures = np.interp(lasted, target["times"], target["hazards"]).clip(least)
    return np.column_stack([events, exposures]).astype(np.float32)


def hazard_loss(log_ratios, wanted):
    events, exposures = wanted.T
    log_expected = log_ratios[:, 0] + exposures.log()
    return (log_expected.exp() - events - events * log_expected).mean()


def load(path):
    if path.lower().endswith((".npy", ".npz")):
        return np.load(path)["x"] if path.lower().endswith("z") else np.load(path)
    return read_csv(path)


def print_csv(columns):
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    sys.stdout.reconfigure(encoding="utf-8")  # Windows gives a pipe a code page that lacks most letters
    for row in [columns, *zip(*(values.tolist() for values in columns.values()), strict=True)]:
        cells = ["'" + cell if isinstance(cell, str) and re.match(r"[-=+@]", cell) else cell for cell in row]
        csv.writer(sys.stdout, lineterminator="\n").writerow(cells)
