from contextlib import contextmanager

import httpx

from tellapart.web.listening import running


@contextmanager
def serving(app):
    with running(app) as address, httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
        yield client
