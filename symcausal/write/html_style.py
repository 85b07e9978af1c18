"""The style sheet of every page."""

# Each rule is scoped to our own element, since in a notebook the page is someone else's.
_RULES = {
    "": "font: 15px/1.45 system-ui, sans-serif; color: #222; background: white; padding: 0.5em 1em",
    "math": "font-family: 'Latin Modern Math', 'STIX Two Math', 'Cambria Math', math; font-size: 1.15em",
    "h2": "font-size: 1.2em; margin: 1.5em 0 0.3em; border-bottom: 1px solid #ccc",
    "h3": "font-size: 1.05em; margin: 1.4em 0 0.3em",
    "h2, h3, p, li": "overflow-wrap: anywhere",
    "p": "margin: 0.4em 0",
    "pre": "overflow-x: auto; margin: 0.4em 0",
    "ul": "margin: 0.2em 0; padding-left: 1.2em",
    "table": "border-collapse: collapse",
    "td, th": "padding: 0.25em 0.6em; text-align: left; vertical-align: baseline",
    "tr": "background: none",
    ".aligned td": "padding: 0.25em 0.1em",
    ".aligned td:first-child": "text-align: right",
    ".aligned td:nth-child(4)": "padding-left: 2em; color: #555",
    ".grades tr": "border-bottom: 1px solid #ddd",
    "mtd": "padding: 0.15em 0.5em",
    "mtr:first-child mtd": "border-bottom: 1px solid #888",
    ".overline": "border-top: 1px solid; padding-top: 1px; margin-right: 2px",
    ".underline": "border-bottom: 1px solid; padding-bottom: 1px",
    ".mathbf": "font-weight: bold",
    ".mathcal": "font-family: cursive",
    ".mathsf": "font-family: sans-serif",
    ".wide": "overflow-x: auto; overflow-y: hidden; padding: 0.3em 0; max-width: 100%",
    ".side": "display: flex; flex-wrap: wrap; gap: 0.3em 2em; align-items: flex-start",
    "figure": "margin: 0.3em 0; max-width: 100%; font-size: 0.85em; color: #555",
    "figure svg": "max-height: 16em; width: auto",
    ".chain": "margin: 1em 0",
    ".step": "display: flex; flex-wrap: wrap; gap: 0 1em; padding: 0.4em 0.7em; margin: 3px 0;"
    " border-left: 4px solid var(--mark, #ccc); background: var(--tint, none)",
    ".place": "flex: 0 0 7.5em; color: #555; padding-top: 0.4em",
    ".body": "flex: 1 1 22em; min-width: 0",
    ".mark": "display: block; font-weight: 600; color: var(--mark)",
    ".step figure svg": "max-height: 11em",
    ".step figure": "width: 13em",
    ".proved": "--mark: #00714f",
    ".refuted, .wrong-reason, .unfinished, .error": "--mark: #b3401a; --tint: #fdf4f0",
    ".conditional": "--mark: #1f5fa8",
    ".likely-slip, .warning, .skips-steps, .carried": "--mark: #a85400; --tint: #fef6ec",
    ".undecided, .unreadable": "--mark: #7d6200; --tint: #fdfaec",
    ".item": "margin: 0.3em 0; padding: 0.3em 0.7em; border-left: 4px solid #ccc; overflow: auto hidden",
    ".item ul": "list-style: none; padding-left: 1.5em; color: #555; font-size: 0.92em",
    ".item li": "margin: 0.2em 0",
    "code": "background: #f2f2f2; padding: 0.1em 0.3em; user-select: all; white-space: pre-wrap;"
    " display: inline-block; vertical-align: top",
    "summary": "cursor: pointer; color: #1f5fa8; margin: 0.4em 0",
    ".remark": "color: #555",
}
STYLE = "\n".join(
    f"{', '.join(f'.symcausal {selector}' for selector in selectors.split(', '))} {{ {rule} }}"
    for selectors, rule in _RULES.items()
)
