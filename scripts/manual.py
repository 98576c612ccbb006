"""MkDocs's hooks. The README is the site's first page, and its table of pages is the navigation."""

import posixpath
import re
import sys
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "CONTRIBUTING.md": "contributing.md"}
"""The pages that are not under docs/, and their names in the site."""

_LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")

sys.path.insert(0, str(ROOT))


def _page_for(path: str) -> str:
    """The page that shows a file of the repository."""
    return path.removeprefix("docs/") if path.startswith("docs/") else OUTSIDE.get(path, f"source/{path}.md")


def _linked(text: str, page: str) -> dict[str, str]:
    """Each link of a page, and the path in the repository that it leads to."""
    return {link: posixpath.normpath(posixpath.join(posixpath.dirname(page), link)) for link in _LINK.findall(text)}


def on_config(config: Any) -> None:
    from scripts import reference

    rows = re.findall(r"^\| \[(.+?)\]\((.+?)\) \|", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    config.nav = [{"Levada": "index.md"}, *({title: _page_for(path)} for title, path in rows)]
    config.nav.append({"Reference": [{title: f"reference/{name}.md"} for name, title in reference.TITLES.items()]})


def on_files(files: Files, config: Any) -> Files:
    from scripts import reference

    shown = set()
    for page in [*OUTSIDE, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]:
        text = (ROOT / page).read_text("utf-8")
        links = _linked(text, page)
        shown |= {path for path in links.values() if _page_for(path).startswith("source/")}
        text = _LINK.sub(lambda link, links=links: _page_for(links[link[0]]), text)
        if page not in OUTSIDE:
            files.remove(files.get_file_from_path(_page_for(page)))
        files.append(File.generated(config, _page_for(page), content=text))
    for path in sorted(path for path in shown if (ROOT / path).is_file()):
        text = f"# {path}\n\n````{Path(path).suffix[1:]}\n{(ROOT / path).read_text('utf-8')}````\n"
        files.append(File.generated(config, _page_for(path), content=text, inclusion=InclusionLevel.NOT_IN_NAV))
    for name, text in reference.pages().items():
        files.append(File.generated(config, f"reference/{name}.md", content=text))
    return files
