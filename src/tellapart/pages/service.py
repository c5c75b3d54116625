"""The service's docs page, drawn from its OpenAPI description."""

from collections.abc import Mapping
from typing import Any

from tellapart.pages.rendering import render_page


def service_page(openapi: Mapping[str, Any], *, needs_token: bool) -> str:
    schemas = openapi["components"]["schemas"]
    return render_page(
        "service.html",
        styles=["service.css"],
        scripts=["service.js"],
        info=openapi["info"],
        paths=openapi["paths"],
        # A request's form is described with its route.
        schemas={name: schema for name, schema in schemas.items() if not name.startswith("Body_")},
        needs_token=needs_token,
    )
