"""Data Docs written beside format 1 load scripts from public hosts, until they are forbidden to."""

from finreason.core.files import write_text
from finreason.core.settings import home

_POLICY = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
style-src 'unsafe-inline'">"""


def forbid_other_hosts() -> None:
    for page in (home() / "data_docs").rglob("*.html"):
        if "Content-Security-Policy" not in (text := page.read_text("utf-8", "replace")):
            write_text(page, text.replace("<head>", f"<head>{_POLICY}", 1))
