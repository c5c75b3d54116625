"""The one Jinja environment that every page is rendered in."""

from jinja2 import Environment


def render_page(title: str, lines: list[str]) -> str:
    page = "<!doctype html><meta charset=utf-8><title>{{ title }}</title>{% for l in lines %}<p>{{ l }}{% endfor %}"
    return Environment(autoescape=True).from_string(page).render(title=title, lines=lines)
