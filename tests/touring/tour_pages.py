"""Reading a tour's page without a browser."""

import io
import json
import re
from contextlib import redirect_stdout
from pathlib import Path

from bs4 import BeautifulSoup


def html_of(tour):
    return Path(tour.page).read_text("utf-8")


def soup_of(tour):
    """Without the embedded models, which only slow the parser."""
    return BeautifulSoup(
        re.sub(r'<script type="text/plain">[^<]*</script>', "", html_of(tour)), "html.parser"
    )


def data_of(tour):
    return json.loads(re.search(r'id="tour-data">(.*?)</script>', html_of(tour))[1])


def check_snippets(soup):
    """Each runs by itself, as a reader would paste it, and prints what the page says."""
    snippets = soup.select("details.code")
    assert len(snippets) == 12
    for snippet in snippets:
        code, shown = (part.get_text() for part in snippet.select("pre"))
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, {})
        assert shown.strip()
        assert printed.getvalue() == shown
