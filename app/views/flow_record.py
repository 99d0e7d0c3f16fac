"""The user's own inflows: what was understood of their files, to correct before it is used."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from nile.basin.futures import Futures, monthly_means_m3s, repeated_means_m3s
from nile.basin.inflow_mapping import FlowFile
from nile.basin.inflows import template_csv
from nile.basin.reading import UNIT_LABELS, Reading
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.basin.understanding import (
    LEFT_OUT,
    FoundColumn,
    Understanding,
    corrected,
    found_in,
    sheets_of,
    understand,
    years_of,
)
from nile.charts.series import season_chart
from nile.errors import InputError
from nile.language import _, month_name, named, plural
from nile.tables.reading import LIMIT_MB, WORKBOOKS

from .. import setting
from ..downloads import download_button
from ..widgets import bound, chart_grid, plain

_KINDS = [".csv", ".tsv", ".txt", ".dat", ".prn", ".day", ".mon", ".gz", ".zip", ".bz2", ".xz", *WORKBOOKS]


@dataclass
class _Upload:
    """Files, what the user has said about them, and what was last made of both."""

    name: str
    files: list[FlowFile]
    sheets: list[str]
    reading: Reading = field(default_factory=Reading)
    choices: dict[tuple[str, str], str] = field(default_factory=dict)
    mistake: str = ""
    """Why the last thing typed was not taken."""
    found: list[FoundColumn] = field(default_factory=list)
    found_for: object = None
    unreadable: str = ""
    understanding: Understanding = field(default_factory=lambda: Understanding(None))
    understood_for: object = None

    @property
    def columns(self) -> list[FoundColumn]:
        return corrected(self.found, self.choices)

    def read(self, basin: Basin) -> None:
        """Only as far as something has changed, since a large file takes seconds."""
        layout = basin.inflows, self.reading.sheets, self.reading.water_year
        if layout != self.found_for:
            try:
                self.found, self.unreadable = found_in(self.files, basin, self.reading), ""
            except InputError as error:  # the last columns stay on the screen
                self.unreadable = str(error)
            self.found_for = layout
        question = layout, self.reading, self.columns
        if question != self.understood_for:
            if self.unreadable:
                self.understanding = Understanding(None, self.unreadable)
            else:
                self.understanding = understand(self.files, basin, self.reading, self.columns)
            self.understood_for = question

    def bound(self, name: str, shown: object, meant: Callable[[Any], object] = lambda value: value) -> dict[str, Any]:
        """For the widget of a reading's field, which is the first word of `name`."""

        def changed(value: object) -> None:
            try:
                self.adopt(self.reading.changed(**{name.split()[0]: meant(value)}))
            except InputError as error:
                self.mistake = str(error).removeprefix("Reading: ")

        return bound(f"{self.name}-{name}", shown, changed)

    def adopt(self, reading: Reading) -> None:
        self.reading, self.mistake = reading, ""


def own_inflows(scenario: Scenario, uploader_key: str, take: Callable[[Scenario], None]) -> None:
    basin = scenario.basin
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            _(
                "Monthly, ten-daily or daily rows, or one row a year with twelve months across. "
                "Give each river a column, a sheet or a file, and add a trace column for several futures."
            )
        )
        download_button(_("Download a template"), partial(template_csv, basin), "inflows.csv")
    files = st.file_uploader(
        _("Text files, compressed or not, or workbooks"),
        _KINDS,
        accept_multiple_files=True,
        key=uploader_key,
        max_upload_size=LIMIT_MB,
    )
    if files:
        _review(_upload_of(files, basin), basin, take)
        return
    st.session_state.pop("upload", None)
    if scenario.record is not None:
        if st.button(plain(_("Stop using {record}", record=scenario.record.label))):
            take(Scenario.of(basin))
        _preview(scenario.record, basin)


def _upload_of(files: Sequence[UploadedFile], basin: Basin) -> _Upload:
    """What was said of other files, or for other rivers, is dropped."""
    name = f"upload{hash((*(file.file_id for file in files), *(inflow.name for inflow in basin.inflows)))}"
    upload: _Upload | None = st.session_state.get("upload")
    if upload is None or upload.name != name:
        flow_files = [FlowFile(file.getvalue(), file.name) for file in files]
        upload = st.session_state.upload = _Upload(name, flow_files, sheets_of(flow_files))
    return upload


def _review(upload: _Upload, basin: Basin, take: Callable[[Scenario], None]) -> None:
    if upload.reading.window_years:  # the horizon may have changed since
        upload.reading = upload.reading.changed(window_years=_horizon_years(basin))
    with st.container(), st.spinner(_("Reading the flows")):
        upload.read(basin)
    with st.container(border=True, gap="xsmall", key="mapping"):
        st.markdown(f"**{_('Which inflow is which')}**")
        _mapping(upload, basin)
    with st.container(border=True, gap="xsmall", key="reading"):
        st.markdown(f"**{_('How to read it')}**")
        _options(upload, basin)
    record = upload.understanding.record
    with st.container(key="verdict"):
        if upload.understanding.refusal:
            _refusal(upload)
        elif record is not None:
            _offer(record, basin, take)
    if record is not None:
        _preview(record, basin)


def _month(month: int) -> str:
    return f"{month_name(month % 12 + 1, short=True)} {month // 12}"


def _horizon_years(basin: Basin) -> int:
    return -(-basin.horizon_months // 12)


def _mapping(upload: _Upload, basin: Basin) -> None:
    labels = {inflow.name: named(inflow.label) for inflow in basin.inflows} | {LEFT_OUT: _("Leave out")}
    row, reading = st.container(horizontal=True), upload.reading
    if not upload.found:
        st.caption(_("No columns have been read yet."))
    for number, each in enumerate(upload.columns):
        place = each.file, each.key
        cell = row.container(width=200, gap="xxsmall")
        cell.selectbox(
            plain(f"{each.file}: {each.key}" if len(upload.files) > 1 else each.key or _("No heading")),
            list(labels),
            None if each.inflow is None else list(labels).index(each.inflow),
            labels.__getitem__,
            placeholder=_("Choose"),
            **bound(f"{upload.name}-{number}-{hash(place)}", each.inflow, partial(_choose, upload, place)),
        )
        if each.inflow != LEFT_OUT:
            origin = _("as the file says") if each.unit else _("as chosen") if reading.unit else _("assumed")
            first, last = (_month(month + reading.shift_months) for month in each.months)
            span = _("{first} to {last}", first=first, last=last)
            cell.caption(f"{_(UNIT_LABELS[each.unit or reading.unit or 'm3s'])}, {origin}  \n{span}")


def _choose(upload: _Upload, place: tuple[str, str], inflow: str | None) -> None:
    upload.choices[place] = inflow or LEFT_OUT


def _codes(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(code) for code in re.split(r",?[;\s]+", text.strip(" ,;")) if code)
    except ValueError as error:
        raise InputError(_("Codes are numbers with spaces between them, such as 9999 -1 999.9")) from error


def _codes_in_words(codes: Sequence[float]) -> str:
    return " ".join(f"{code:.12g}" for code in codes)


def _options(upload: _Upload, basin: Basin) -> None:
    reading, row = upload.reading, st.container(horizontal=True, vertical_alignment="bottom")
    if len(upload.sheets) > 1:
        sheets = list(reading.sheets)
        row.multiselect(
            _("Sheets"),
            upload.sheets,
            sheets,
            placeholder=_("All visible"),
            width=300,
            **upload.bound("sheets", sheets),
        )
    units = {"": _("Not chosen")} | {str(unit): _(label) for unit, label in UNIT_LABELS.items()}
    row.selectbox(
        _("Unit, if the file names none"),
        list(units),
        list(units).index(reading.unit or ""),
        units.__getitem__,
        width=190,
        **upload.bound("unit", reading.unit or "", lambda unit: unit or None),
    )
    span = years_of(upload.columns, reading) if upload.found else None
    if span:
        first, last = reading.years or span

        def chosen(first: int, last: int) -> tuple[int, int] | None:
            return None if (first, last) == span else (first, last)

        from_year = upload.bound("years from", first, lambda year: chosen(year, (upload.reading.years or span)[1]))
        to_year = upload.bound("years to", last, lambda year: chosen((upload.reading.years or span)[0], year))
        row.number_input(_("First year"), value=first, width=130, **from_year)
        row.number_input(_("Last year"), value=last, width=130, **to_year)
    row.selectbox(
        _("Water years begin in"),
        range(13),
        reading.water_year or 0,
        [_("As the file shows"), *(month_name(month, short=True) for month in range(1, 13))].__getitem__,
        help=_("Each water year is taken to be named after its start. If after its end, shift by -12 months."),
        width=190,
        **upload.bound("water_year", reading.water_year or 0, lambda month: month or None),
    )
    row.number_input(
        _("Shift, months"),
        -12,
        12,
        reading.shift_months,
        help=_("Each flow belongs this much later than its date."),
        width=130,
        **upload.bound("shift_months", reading.shift_months),
    )
    codes = _codes_in_words(reading.missing)
    hint = _(
        "Numbers that stand for no measurement, with spaces between them. 0 stays a flow where the river may be dry."
    )
    row.text_input(_("Missing-value codes"), codes, help=hint, width=190, **upload.bound("missing", codes, _codes))

    row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    hint = _("A gap gets its month's mean, scaled by how wet the months on either side are.")
    row.checkbox(_("Fill gaps"), reading.fill_gaps, help=hint, **upload.bound("fill_gaps", reading.fill_gaps))
    hint = _("Volumes, seasons, zeros and likely codes are then no longer questioned.")
    row.checkbox(_("Trust the figures"), reading.trust, help=hint, **upload.bound("trust", reading.trust))
    years = _horizon_years(basin)
    if reading.window_years or (span and span[1] - span[0] >= years):
        windows = bool(reading.window_years)
        row.radio(
            _("Use the record"),
            [False, True],
            int(windows),
            {False: _("Use it whole"), True: _("Use every {years}-year window as a future", years=years)}.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            **upload.bound("window_years", windows, lambda windows: years if windows else None),
        )
    if upload.mistake:
        st.error(plain(upload.mistake))


def _remedy_in_words(before: Reading, after: Reading) -> str:
    if codes := [code for code in after.missing if code not in before.missing]:
        return _("Treat {codes} as missing", codes=_codes_in_words(codes))
    if after.unit and after.unit != before.unit:
        return _("Read it as {unit}", unit=_(UNIT_LABELS[after.unit]))
    if after.water_year and after.water_year != before.water_year:
        return _("Read it as water years from {month}", month=month_name(after.water_year, short=True))
    if (months := after.shift_months - before.shift_months) > 0:
        return plural("Move the flows {count} month later", "Move the flows {count} months later", months)
    if months < 0:
        return plural("Move the flows {count} month earlier", "Move the flows {count} months earlier", -months)
    return _("Fill the gaps") if after.fill_gaps != before.fill_gaps else _("Read it that way")


def _refusal(upload: _Upload) -> None:
    understanding, reading = upload.understanding, upload.reading
    st.error(plain(understanding.refusal))
    with st.container(horizontal=True):
        if remedy := understanding.remedy:
            st.button(plain(_remedy_in_words(reading, remedy)), on_click=upload.adopt, args=(remedy,))
        if understanding.trust_helps:
            st.button(_("The figures are true"), on_click=upload.adopt, args=(reading.changed(trust=True),))


def _offer(record: Futures, basin: Basin, take: Callable[[Scenario], None]) -> None:
    try:
        setting.checked(Scenario(basin, record, record))
    except InputError as error:
        st.error(
            plain(
                _(
                    "That is too much: {record}. {error}. Here, choose fewer years or fewer traces.",
                    record=record.label,
                    error=error,
                )
            )
        )
        return
    if st.button(plain(_("Use {record}", record=record.label)), type="primary"):
        take(Scenario.of(basin, record))


def _preview(record: Futures, basin: Basin) -> None:
    size = {"futures": f"{len(record):,}", "months": f"{record.months:,}"}
    if len(record) > 1 and record.traces:
        ends = {"first": record.traces[0], "last": record.traces[-1]}
        st.caption(plain(_("{futures} futures of {months} months, from “{first}” to “{last}”.", **size, **ends)))
    elif len(record) > 1:
        st.caption(_("{futures} futures of {months} months.", **size))
    else:
        ends = {"first": _month(12 * record.first_year), "last": _month(12 * record.first_year + record.months - 1)}
        st.caption(_("{months} months, from {first} to {last}.", **size, **ends))
    if record.notes:
        st.warning("  \n".join(plain(named(note)) for note in record.notes))
    usual = dict(zip((inflow.name for inflow in basin.inflows), repeated_means_m3s(basin, 12).T, strict=True))
    seasons = zip(record.given, monthly_means_m3s(record.flows_m3s).T, strict=True)
    chart_grid([season_chart(basin.labels[name], season, usual[name]) for name, season in seasons if name], "season")
