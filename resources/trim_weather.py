"""Make greensboro_noon.csv from the TMY3 file for station 723170: `python resources/trim_weather.py FILE`."""

import csv
import sys
from pathlib import Path

_station, *lines = Path(sys.argv[1]).read_text("utf-8").splitlines()
rows = ["temperature_c,humidity_percent,wind_speed_m_per_s,cloud_cover_percent"] + [
    f"{hour['Dry-bulb (C)']},{hour['RHum (%)']},{hour['Wspd (m/s)']},{10 * int(hour['TotCld (tenths)'])}"
    for hour in csv.DictReader(lines)
    if hour["Time (HH:MM)"] == "12:00"
]
(Path(__file__).parent / "neurowire_resources/data/greensboro_noon.csv").write_text("\n".join(rows) + "\n", "utf-8")
