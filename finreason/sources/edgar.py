"""A company's periodic filings from the SEC's EDGAR, within the SEC's rules of fair access.

edgartools paces its requests within one process, and tries again after a refusal. Here the pace
and the stop hold for every worker that shares a home folder.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

import httpx
from filelock import FileLock

from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.settings import home, source_setting
from finreason.core.text import MEGABYTE

CONTACT_SETTING = "FINREASON_CONTACT"
SECONDS_BETWEEN_REQUESTS = 0.125
SECONDS_BLOCKED = 600
MAX_BYTES = 100 * MEGABYTE

_ANNUAL = ("10-K", "10-K405", "10-KT", "20-F")
_QUARTERLY = ("10-Q", "10-QT")
_CONTACT = re.compile(r"[ -~]*[A-Za-z][ -~]* <?[\w.+'-]+@[\w-]+(\.[\w-]+)+>?", re.ASCII)
_DOCUMENT = re.compile(r"\w[\w.-]*\.(htm|html|txt|pdf)", re.ASCII | re.IGNORECASE)
_YEAR_END_DRIFT = timedelta(15)  # a year of 52 or 53 weeks ends on another date each year


class EdgarSubmission(NamedTuple):
    period_end: date
    filed: date
    form: str  # `10-K`, or `10-K/A` for its amendment
    accession: str
    document: str

    @property
    def is_annual(self) -> bool:
        return self.form.removesuffix("/A") in _ANNUAL

    @property
    def is_amendment(self) -> bool:
        return self.form.endswith("/A")


class MissingDocumentError(FinreasonError):
    """EDGAR has nothing at an address."""


class Edgar:
    """Sends `contact`, the user's name and email, with each request."""

    def __init__(self, contact: str) -> None:
        if not _CONTACT.fullmatch(contact[:200]):
            raise InputError(
                "The SEC asks for your own name and email with each request. Give them in plain "
                f'letters, as in --contact "Ann Lee ann@example.com", or set {CONTACT_SETTING}.'
            )
        mirror = (source_setting("edgar") or "").rstrip("/")
        if mirror and not mirror.startswith(("http://", "https://")):
            raise InputError("FINREASON_EDGAR must be a URL, such as http://127.0.0.1:8000.")
        self._www, self._data = mirror or "https://www.sec.gov", mirror or "https://data.sec.gov"
        self._client = httpx.Client(headers={"User-Agent": contact[:200]}, timeout=30)
        self._numbers: dict[str, int] = {}

    def close(self) -> None:
        self._client.close()

    def company_number(self, ticker: str) -> int:
        """The CIK. One that is given in place of a ticker finds a company that is not listed."""
        if ticker.isdecimal():
            return int(ticker)
        if not self._numbers:
            with _expecting("list of tickers"):
                listed = json.loads(self._get(f"{self._www}/files/company_tickers.json"))
                self._numbers = {own["ticker"]: int(own["cik_str"]) for own in listed.values()}
        if ticker not in self._numbers:
            raise InputError(
                f"The SEC lists no ticker {ticker}. Check it, or give the company's CIK number."
            )
        return self._numbers[ticker]

    def submissions(self, cik: int, years: int) -> list[EdgarSubmission]:
        """For the latest `years` fiscal years that have ended and the one under way, in order."""
        with _expecting("list of filings"):
            filings = self._submissions_page(f"CIK{cik:010}.json")["filings"]
            found = list(_periodic(filings["recent"]))
            for page in sorted(filings["files"], key=lambda own: own["filingTo"], reverse=True):
                if date.fromisoformat(page["filingTo"]) < _first_day(found, years):
                    break
                if re.fullmatch(r"[\w-]+\.json", page["name"]):
                    found += _periodic(self._submissions_page(page["name"]))
        start = _first_day(found, years)
        return sorted(own for own in found if own.period_end >= start)

    def document(self, cik: int, submission: EdgarSubmission) -> bytes:
        folder = f"{self._www}/Archives/edgar/data/{cik}/{submission.accession.replace('-', '')}"
        return self._get(f"{folder}/{submission.document}")

    def _submissions_page(self, name: str) -> Any:
        return json.loads(self._get(f"{self._data}/submissions/{name}"))

    def _get(self, url: str) -> bytes:
        _await_turn()
        content = bytearray()
        try:
            with self._client.stream("GET", url) as response:
                _check_status(response)
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_BYTES:
                        limit = MAX_BYTES // MEGABYTE
                        raise MissingDocumentError(f"{response.url.path} is over {limit} MB.")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(
                f"EDGAR cannot be reached ({type(error).__name__}). What was downloaded is kept, "
                "so run it again later."
            ) from error
        return bytes(content)


@contextmanager
def _expecting(what: str) -> Iterator[None]:
    """A reply of another shape is the service's fault, such as a page about maintenance."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnavailableError(f"EDGAR's {what} cannot be read. Try later.") from error


def _periodic(columns: dict[str, list[str]]) -> Iterator[EdgarSubmission]:
    """Filings from before 2001 name no main document, and are left out."""
    names = ("reportDate", "filingDate", "form", "accessionNumber", "primaryDocument")
    for end, filed, form, accession, document in zip(*(columns[n] for n in names), strict=True):
        is_periodic = form.removesuffix("/A") in _ANNUAL + _QUARTERLY
        if is_periodic and _DOCUMENT.fullmatch(document) and re.fullmatch(r"[\d-]+", accession):
            days = date.fromisoformat(end or filed), date.fromisoformat(filed)
            yield EdgarSubmission(*days, form, accession, document)


def _first_day(found: list[EdgarSubmission], years: int) -> date:
    ends = [own.period_end for own in found if own.is_annual and not own.is_amendment]
    return max(ends) - timedelta(365.25 * years) + _YEAR_END_DRIFT if ends else date.min


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status in (403, 429):
        (home() / "edgar" / "refused").write_text(str(time.time()))
        # Not an UnavailableError, which a worker would try again.
        raise FinreasonError(
            f"EDGAR refused a request ({status}), so nothing more is asked of it for ten minutes. "
            "What was downloaded is kept. Check your name and email, and run it again then."
        )
    if status == 404:
        raise MissingDocumentError(f"EDGAR has nothing at {response.url.path}.")
    if status != 200:
        raise UnavailableError(f"EDGAR answered {status} for {response.url.path}. Try later.")


def _await_turn() -> None:
    """Whoever holds the lock waits out the interval, so no clocks need agree on the pace."""
    folder = home() / "edgar"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "turn.lock"):
        time.sleep(SECONDS_BETWEEN_REQUESTS)
    with suppress(OSError, ValueError):
        left = float((folder / "refused").read_text()) + SECONDS_BLOCKED - time.time()
        if 0 < left <= SECONDS_BLOCKED:
            raise FinreasonError(
                f"EDGAR refused a request a short while ago. Wait {left // 60 + 1:.0f} min more."
            )
