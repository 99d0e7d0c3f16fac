"""The time to read a century of daily flows for eight rivers, as CSV and as a workbook."""

import io
import time

import numpy as np
import pandas as pd

from nile.basin.files import load_basin
from nile.basin.inflow_mapping import FlowFile
from nile.basin.inflows import parse_inflows
from nile.basin.reading import Reading
from nile.basin.schema import Basin


def century(basin: Basin, first_year: int) -> pd.DataFrame:
    days = pd.date_range(f"{first_year}-01-01", f"{first_year + 99}-12-31", name="Date")
    means_m3s = np.array([inflow.mean_m3s for inflow in basin.inflows]).T[days.month - 1]
    flows_m3s = means_m3s * np.random.default_rng(0).uniform(0.7, 1.3, means_m3s.shape)
    return pd.DataFrame(flows_m3s.round(2), days, [inflow.name for inflow in basin.inflows])


def main() -> None:
    basin = load_basin()
    # Other years for each, since the reader remembers the last dates that it parsed.
    century(basin, 1901).to_excel(workbook := io.BytesIO())
    files = [FlowFile(century(basin, 1902).to_csv().encode(), "daily.csv"), FlowFile(workbook.getvalue(), "daily.xlsx")]
    for file in files:
        began_s, began_cpu_s = time.perf_counter(), time.process_time()
        futures = parse_inflows([file], basin, Reading())
        wall_s, cpu_s = time.perf_counter() - began_s, time.process_time() - began_cpu_s
        print(f"{file.source}: {futures.months:,} months in {cpu_s:.2f} s of CPU ({wall_s:.2f} s on the clock)")


if __name__ == "__main__":
    main()
