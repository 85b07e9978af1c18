"""Checking text through the public interface, and what the tests compare of the report."""

import symcausal as sc


def check(tmp_path, text, suffix=".md", graph=None, **options):
    path = tmp_path / f"notes{suffix}"
    path.write_text(text, encoding="utf-8")
    return sc.check_file(path, graph, keep_going=True, **options)


def letters(report):
    """Each verdict's first letter, with ? for unreadable and C for a need that the text doesn't state."""

    def letter(step):
        if step["verdict"] == "conditional" and not all(need["stated"] for need in step["needs"]):
            return "C"
        return "?" if step["verdict"] == "unreadable" else step["verdict"][0]

    return "".join(map(letter, report.steps))


def readings(report):
    return [step["left"] and f"{step['left']} {step['relation']} {step['right']}" for step in report.steps]


def needs(report):
    return [need["claim"] for step in report.steps for need in step["needs"]]


def premises(report):
    return [premise["claim"] for premise in report.to_dict()["files"][0]["premises"]]
